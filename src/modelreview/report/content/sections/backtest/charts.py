"""The back-test's charts."""

from collections.abc import Mapping

from modelreview.core.wording import PLAIN, SHARE, figure_text
from modelreview.report.charts.common import band, in_order, series_plot
from modelreview.report.charts.plot import Plot, Scale, span
from modelreview.report.charts.theme import DASHED, FAIL, INK, MARKER, Pen
from modelreview.report.content.blocks import Blocks, Chart, Key
from modelreview.report.content.context import Context
from modelreview.report.content.rates import log_shares, rate_texts
from modelreview.report.content.words import capital, short_names, shorten
from modelreview.result.backtest import Tested

_EXPECTED = Pen(INK, DASHED, 1.3)
_RED = Pen(FAIL, shape="diamond")
_MOST_PERIODS = 120


def grade_charts(context: Context, kind: str) -> Blocks:
    grades, binary = context.model.grades, context.result.task == "binary"
    if len(grades) < 2:
        return
    labels = [str(at + 1) for at in range(len(grades))] if kind == "band" else short_names(list(grades), 9)
    x = in_order(capital(kind), labels)
    expected = [(at, grade.expected) for at, grade in enumerate(grades.values()) if grade.expected is not None]
    ranges = {at: ends for at, grade in enumerate(grades.values()) if (ends := _interval(grade))}
    values = [
        *(g.observed for g in grades.values()),
        *(rate for _, rate in expected),
        *(high for _, high in ranges.values()),
    ]
    title = "Rate of events" if binary else f"Mean {shorten(context.result.data.target or '', 20)}"
    least = min((value for value in values if value > 0), default=0)
    on_log = binary and least and max(values) > 30 * least and all(rate > 0 for _, rate in expected)
    y = log_shares(title, least / 2, max(values) * 1.3) if on_log else Scale(title, span([0, *values], 0.03), binary)
    plot, floor = Plot(x, y, height=190), y.domain[0]
    if expected:
        plot.line(expected, _EXPECTED, "Expected")
    for at, (name, grade) in enumerate(grades.items()):
        if ends := ranges.get(at):
            plot.rule((at, max(ends[0], floor)), (at, ends[1]), band(context.pen))
        note = f"{name}: observed {rate_texts([grade.observed], SHARE if binary else PLAIN)[0]}"
        plot.point((at, max(grade.observed, floor)), _RED if grade.light == "red" else context.pen, note, 26)
    legend = [Key("Observed", context.pen, "point"), *[Key("Expected", _EXPECTED)] * bool(expected)]
    legend += [Key("Red light", _RED, "point")] * any(grade.light == "red" for grade in grades.values())
    caption = (
        "The dots should keep to the line; each band is a 95% interval."
        if expected
        else "The dots should keep one direction."
    )
    caption += " The scale is logarithmic, and a rate of 0 lies on its floor." * bool(on_log)
    yield Chart(f"Observed in each {kind}", caption, f"{title}, observed and expected, in each {kind}.", plot, legend)
    if kind == "grade":
        yield _shares(context, x, grades)


def _interval(grade: Tested) -> tuple[float, float] | None:
    if not grade.expected or grade.ratio.low is None or grade.ratio.high is None:
        return None
    low, high = sorted((grade.ratio.low * grade.expected, grade.ratio.high * grade.expected))
    return low, high


def _shares(context: Context, x: Scale, grades: Mapping[str, Tested]) -> Chart:
    of = shorten(context.weight_name or context.noun, 16)
    plot = Plot(
        x, Scale(f"Share of {of}", (0, max(grade.share for grade in grades.values()) * 1.08), percent=True), 190
    )
    for at, (name, grade) in enumerate(grades.items()):
        plot.box(
            (at - 0.38, at + 0.38), (0, grade.share), context.accent, f"{name}: {rate_texts([grade.share], SHARE)[0]}"
        )
    caption = "A scale tells little about those who are crowded into one or two grades."
    return Chart("How the grades are filled", caption, f"The share of {of} in each grade.", plot)


def ratio_trend(context: Context, periods: Mapping[str, Tested], unit: str) -> Blocks:
    labels, info = list(periods)[-_MOST_PERIODS:], context.term("actual_to_expected")
    figures = [periods[label].ratio for label in labels]
    if sum(figure.value is not None for figure in figures) < 2:
        return
    pens = [_RED if periods[label].light == "red" else context.pen for label in labels]
    plot = series_plot(capital(unit), labels, figures, pens, context.accent, info)
    if plot.y.domain[0] < 1 < plot.y.domain[1]:
        plot.rule((plot.x.domain[0], 1), (plot.x.domain[1], 1), MARKER)
    caption = (
        "Above 1, more happened than the model expected. Each band is a 95% interval; a steady climb is a warning."
    )
    alt = f"The ratio was {figure_text(figures[0], info)} at first, and {figure_text(figures[-1], info)} at last."
    legend = [Key("Red light", _RED, "point")] * (_RED in pens)
    yield Chart(f"Actual to expected by {unit}", caption, alt, plot, legend, alone=True)
