"""Whether the probabilities mean what they say."""

from dataclasses import replace

from modelreview.core.wording import PLAIN, SHARE, figure_text, rate_text
from modelreview.report.charts.common import band
from modelreview.report.charts.plot import Plot, Scale
from modelreview.report.charts.theme import GUIDE, Pen
from modelreview.report.content.blocks import Blocks, Chart, Heading, Text
from modelreview.report.content.context import Context
from modelreview.report.content.rates import log_shares, rate_texts
from modelreview.report.content.rich import sentences
from modelreview.result.charts import Calibration

_RARE = 0.05
_COEFFICIENT = replace(PLAIN, highest=1.0)


def blocks(context: Context) -> Blocks:
    if calibration := context.charts.calibration:
        yield Heading("Can the probabilities be believed?", "calibration")
        yield Text(sentences(_on_average(context, calibration), *_coefficients(context, calibration), _brier(context)))
        yield _reliability(context, calibration)


def _on_average(context: Context, calibration: Calibration) -> str:
    said, seen = rate_texts([calibration.mean_predicted, calibration.mean_observed], SHARE)
    if context.result.task == "binary":
        return f"On average the model gives a probability of {said}, and {seen} of the {context.noun} are positive."
    return f"On average the model is {said} sure of the class that it names, and is right {seen} of the time."


def _coefficients(context: Context, calibration: Calibration) -> list[str]:
    slight = all(finding.code != "miscalibrated" for finding in context.result.findings)
    told = []
    for name, figure, ideal, below, above in (
        ("slope", calibration.slope, 1, "too extreme", "too cautious"),
        ("intercept", calibration.intercept, 0, "too high overall", "too low overall"),
    ):
        if figure.low is None or figure.high is None:
            told.append(f"The calibration {name} has no value: {figure.reason}.")
            continue
        fault = below if figure.high < ideal else above if figure.low > ideal else None
        reading = f"within chance of the ideal {ideal}"
        if fault:
            reading = f"against an ideal {ideal}, so the probabilities run {'somewhat ' * slight}{fault}"
        told.append(f"The calibration {name} is {figure_text(figure, _COEFFICIENT)}, {reading}.")
    return told


def _brier(context: Context) -> str | None:
    figure = context.figure("brier")
    return (
        None if figure.value is None else f"The Brier score is {figure_text(figure, context.result.metrics['brier'])}."
    )


def _reliability(context: Context, calibration: Calibration) -> Chart:
    bins = [(each.predicted, each.observed) for each in calibration.bins]
    reach = [max(said, seen.high or seen.value or 0) for said, seen in bins]
    top = min(1.02, 1.1 * max(reach + (calibration.smoothed.x if calibration.smoothed else [])) or 1)
    ends = (-0.02 * top, top)
    observed = "Share that is positive" if context.result.task == "binary" else "Share that is right"
    x, y, floor = Scale("Predicted probability", ends, percent=True), Scale(observed, ends, percent=True), 0.0
    # Rare events would be crushed into the corner.
    if calibration.mean_predicted < _RARE and 0 < (least := min(said for said, _ in bins)) < top / 20:
        floor = min(least, *(seen.value or 1 for _, seen in bins)) / 2
        x, y = (log_shares(scale.title, floor, min(1.3 * top, 1.1)) for scale in (x, y))
    plot, smoothed = Plot(x, y, height=190), None if floor else calibration.smoothed
    plot.rule((floor, floor), (min(top, 1), min(top, 1)), GUIDE)
    if smoothed:
        points = [point for point in zip(smoothed.x, smoothed.y, strict=True) if max(point) <= top]
        plot.line(points, Pen(context.accent, width=1.4), "Smoothed")
    else:
        plot.line([(said, max(seen.value or 0, floor)) for said, seen in bins], Pen(context.accent, width=1.2))
    for said, seen in bins:
        if seen.low is not None and seen.high is not None:
            plot.rule((said, max(seen.low, floor)), (said, seen.high), band(context.pen))
        note = f"Predicted {rate_text(said)}, observed {figure_text(seen, SHARE)}"
        plot.point((said, max(seen.value or 0, floor)), context.pen, note, 24)
    caption = (
        f"Each dot is a group of {context.noun} with similar probabilities, and its band a 95% interval. On the "
        "diagonal, things happen as often as the model says. Below it the model overstates, and above it understates."
    )
    caption += " The line is smoothed over all of them, by LOWESS." * bool(smoothed)
    caption += " Both scales are logarithmic, and a share of 0 lies on the floor." * bool(floor)
    alt = f"Observed against predicted probability. The mean gap is {rate_text(calibration.error)}."
    return Chart("Calibration: predicted against observed", caption, alt, plot, alone=True)
