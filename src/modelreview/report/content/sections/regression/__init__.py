"""Where a regression's errors lie."""

from modelreview.core.estimate import Estimate
from modelreview.core.wording import PLAIN, figure_text, shared_decimals, stated_text, value_text
from modelreview.report.charts.common import draw_bars, draw_density
from modelreview.report.charts.plot import Plot, Scale, span
from modelreview.report.charts.theme import GUIDE, MARKER, Pen, tint
from modelreview.report.content.blocks import Blocks, Cell, Chart, Column, Key, Table, Text
from modelreview.report.content.cells import count_cell, numeric, value_cell
from modelreview.report.content.context import Context
from modelreview.report.content.explanations import worst_errors
from modelreview.report.content.rich import sentences
from modelreview.report.content.sections.regression import lift
from modelreview.report.content.words import shorten
from modelreview.result.charts import Curve, Density, ErrorBand, Histogram

TITLE = "Regression"
_TREND = Pen("#d55e00", width=2)
_RESIDUAL = "Residual (predicted − actual)"


def blocks(context: Context) -> Blocks:
    charts = context.charts
    if not (charts.predicted_actual and charts.residuals and charts.residual_histogram and charts.residual_quantiles):
        return
    yield from lift.blocks(context)
    overall = context.model.backtest and context.model.backtest.overall
    if overall and overall.events < overall.rows / 2:  # among so many zeros, a single row's residual means nothing
        yield from worst_errors.blocks(context)
        return
    yield Text(_summary(context))
    yield _predicted_against_actual(context, charts.predicted_actual)
    yield _residuals(context, charts.residuals)
    yield _histogram(context, charts.residual_histogram)
    yield _quantiles(context, charts.residual_quantiles)
    if len(charts.error_by_size) > 1:
        yield _by_size(context)
    yield from worst_errors.blocks(context)


def _summary(context: Context) -> str:
    bias, leaning = context.figure("bias"), None
    if bias.low is not None and bias.high is not None:
        side = "too high" if bias.low > 0 else "too low" if bias.high < 0 else None
        reading = f"so the predictions run {side}" if side else "which shows no clear lean either way"
        leaning = f"The mean residual is {figure_text(bias, context.result.metrics['bias'])}, {reading}."
    meaning = f"A residual is the predicted value minus the actual one, here on the {context.shown_rows}."
    far = None
    if ends := context.charts.far_residuals:
        far = (
            f"Residuals reach from about {value_text(ends[0])} to {value_text(ends[1])}, further than the charts show."
        )
    return sentences(meaning, leaning, far)


def _beyond(context: Context, rows: int) -> str:
    return f" {context.many(rows)} {'lies' if rows == 1 else 'lie'} too far out to draw." if rows else ""


def _reach(centres: list[float], size: float, *others: float) -> tuple[float, float]:
    return span([min(centres) - size / 2, max(centres) + size / 2, *others], 0.02)


def _predicted_against_actual(context: Context, density: Density) -> Chart:
    target = shorten(context.result.data.target or "value", 22)
    ends = _reach(density.x + density.y, density.width)
    plot = Plot(Scale(f"Actual {target}", ends), Scale(f"Predicted {target}", ends), height=225)
    legend = draw_density(plot, density, context.accent, context.noun)
    plot.rule((ends[0], ends[0]), (ends[1], ends[1]), MARKER)
    caption = f"Perfect predictions would lie on the diagonal. The shade is the number of {context.noun} at each spot."
    caption += _beyond(context, density.beyond)
    return Chart("Predicted against actual", caption, f"Predicted against actual {target}.", plot, legend)


def _residuals(context: Context, density: Density) -> Chart:
    target = shorten(context.result.data.target or "value", 22)
    ends = _reach(density.x, density.width)
    plot = Plot(Scale(f"Predicted {target}", ends), Scale(_RESIDUAL, _reach(density.y, density.height, 0)), height=225)
    legend = draw_density(plot, density, context.accent, context.noun)
    plot.rule((ends[0], 0), (ends[1], 0), MARKER)
    if (trend := context.charts.residual_trend) and len(trend.x) > 1:
        plot.line(zip(trend.x, trend.y, strict=True), _TREND, "Mean residual")
        legend.append(Key("Mean", _TREND))
    caption = "An even band around zero is healthy. A curve means a missed pattern, and a fan means errors that grow."
    caption += _beyond(context, density.beyond)
    return Chart("Residuals against predicted", caption, "Residuals against the predicted value.", plot, legend)


def _histogram(context: Context, histogram: Histogram) -> Chart:
    shares = next(iter(histogram.shares.values()))
    top = max(shares) * 1.08
    y = Scale(f"Share of {shorten(context.noun, 16)}", (0, top), percent=True)
    plot = Plot(Scale(_RESIDUAL, span([0, *histogram.edges], 0.02), grid=False), y, height=175)
    draw_bars(plot, histogram.edges, shares, tint(context.accent, 0.75), "Residual")
    plot.rule((0, 0), (0, top), MARKER)
    alt = f"Residuals range from {value_text(histogram.edges[0])} to {value_text(histogram.edges[-1])}."
    caption = "One narrow peak at zero is best. A long tail means rare large misses." + _beyond(
        context, histogram.beyond
    )
    return Chart("Histogram of the residuals", caption, alt, plot)


def _quantiles(context: Context, curve: Curve) -> Chart:
    ends = span(curve.x + curve.y)
    plot = Plot(Scale("Expected if normal", ends), Scale("Residual", ends), height=175)
    plot.rule((ends[0], ends[0]), (ends[1], ends[1]), GUIDE)
    points = list(zip(curve.x, curve.y, strict=True))
    for at, point in enumerate(points):
        if min(at, len(points) - 1 - at) < 12 or at % 3 == 0:
            plot.point(point, context.pen, size=7)
    caption = (
        "Dots on the line mean bell-shaped errors. Ends that bend away mean more large misses than that, or fewer."
    )
    caption += " The far residuals are left out." * bool(context.charts.far_residuals)
    return Chart("Q-Q plot of the residuals", caption, "The residuals' quantiles against a normal curve's.", plot)


def _range(band: ErrorBand) -> str:
    if band.low is None or band.high is None:
        return f"under {stated_text(band.high or 0)}" if band.low is None else f"{stated_text(band.low)} and over"
    return f"{stated_text(band.low)} to {stated_text(band.high)}"


def _by_size(context: Context) -> Table:
    bands = context.charts.error_by_size
    decimals = shared_decimals([Estimate(band.mae) for band in bands], PLAIN)
    rows = [
        [
            Cell(_range(band)),
            count_cell(band.rows),
            *(value_cell(value, PLAIN, decimals) for value in (band.mae, band.bias)),
        ]
        for band in bands
    ]
    columns = [
        Column(f"Actual {context.result.data.target}"),
        *numeric("Rows", "Average miss", "Mean residual", width=20),
    ]
    caption = "Most models predict too much for the smallest values and too little for the largest."
    return Table("Error by the size of the target", columns, rows, caption)
