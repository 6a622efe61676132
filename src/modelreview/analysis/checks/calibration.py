"""Probabilities that do not mean what they say."""

from collections.abc import Iterator

from modelreview.analysis.checks.check import Check, Evidence, Found, require
from modelreview.analysis.distributions import differs_from
from modelreview.core.wording import listing, rate_text, value_text


@Check(
    "miscalibrated",
    "warning",
    title="Probabilities mean what they say",
    detection=(
        "The calibration slope is under 0.75 or over 1.33, or the intercept is beyond ±0.25, by more than chance, and "
        "the mean gap between predicted and observed rates is material."
    ),
    why="Decisions or prices that take the probabilities at face value will be wrong, even if the ranking is good.",
    remedy="Recalibrate the model on held-out rows, or use its output only to rank.",
    evidence="calibration",
)
def miscalibrated(e: Evidence) -> Iterator[Found]:
    charts = e.models[e.selected].charts
    c = require(charts.calibration if charts else None, "the model gives no probabilities")
    require(c.intercept.value is not None, "every row has the same outcome")
    if c.error < min(0.03, 0.15 * min(c.mean_observed, 1 - c.mean_observed)):
        return
    subject = "probabilities" if e.dataset.task == "binary" else "probabilities of the predicted classes"
    faults = {}
    if abs(c.intercept.value or 0) > 0.25 and differs_from(c.intercept, 0, 0.002):
        kind = "too high" if (c.intercept.value or 0) < 0 else "too low"
        faults[kind] = (
            f"The {subject} average {rate_text(c.mean_predicted)}, but {rate_text(c.mean_observed)} came true."
        )
    if not 0.75 <= (c.slope.value or 0) <= 4 / 3 and differs_from(c.slope, 1, 0.002):
        kind = "too extreme" if (c.slope.value or 0) < 1 else "too cautious"
        faults[kind] = f"The calibration slope is {value_text(c.slope.value)}, where 1 is ideal."
    if faults:
        yield Found(
            headline=f"The probabilities are {listing(faults)}.", message=" ".join(faults.values()), model=e.selected
        )
