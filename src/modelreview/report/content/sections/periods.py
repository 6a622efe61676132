"""The figures from period to period within one file."""

from modelreview.core.limits import SMALLEST_SHOWN
from modelreview.core.wording import counted, figure_text
from modelreview.report.charts.common import in_order, series_plot
from modelreview.report.charts.plot import Plot, Scale, span
from modelreview.report.charts.theme import DASHED, INK, Pen
from modelreview.report.content.blocks import Blocks, Cell, Chart, Column, Heading, Key, Table, Text
from modelreview.report.content.context import Context, direction, merit
from modelreview.report.content.rich import sentences
from modelreview.report.content.sections.slices import slice_columns
from modelreview.report.content.words import capital, shorten

_PERIODS_DRAWN = 120
_ACTUAL = Pen(INK, DASHED, 1.4, "square", hollow=True)


def blocks(context: Context) -> Blocks:
    periods, metrics = context.model.periods, context.headline_metrics(3)
    if context.result.task == "regression" and context.use != "totals":
        # The lean shows a change of level, which the sizes of the errors hide.
        metrics = list(dict.fromkeys([*metrics[:1], "bias", *metrics[1:]]))[: len(metrics)]
    skipped = context.model.periods_skipped
    if not metrics or not (periods or skipped):
        return
    unit = context.result.record.spec.get("data", {}).get("period", "period")
    small = (
        f"{counted(skipped, unit)} with fewer than {SMALLEST_SHOWN} {context.noun} cannot be shown."
        if skipped
        else None
    )
    yield Heading(f"From {unit} to {unit}")
    yield Text(sentences(_range(context, metrics[0]), small))
    if not periods:
        return
    labels = list(periods)[-_PERIODS_DRAWN:]
    levels = [] if context.model.backtest else list(_levels(context, unit, labels))  # a back-test has its own
    yield from levels
    drawn = [metric for metric in metrics if not (context.model.backtest and metric == "actual_to_expected")]
    for metric in drawn[: 2 + len(levels)]:
        info, figures = context.result.metrics[metric], [periods[label].metrics[metric] for label in labels]
        if sum(figure.value is not None for figure in figures) > 1:
            plot = series_plot(capital(unit), labels, figures, [context.pen] * len(labels), context.accent, info)
            caption = f"Each band is a 95% interval; {direction(info)}."
            caption += f" The latest {len(labels)} are drawn." * (len(labels) < len(periods))
            alt = _range(context, metric) or info.label
            yield Chart(f"{shorten(info.label, 24)} by {unit}", caption, alt, plot)
    order = list(periods)[:: 1 if len(periods) <= 12 else -1]
    columns, cells = slice_columns(context, [periods[label] for label in order], metrics)
    rows = list(zip(map(Cell, order), *cells, strict=True))
    title = f"Figures by {unit}" + ", latest first" * (len(periods) > 12)
    caption = (
        f"The drawing shows the first figure and its 95% interval, with a tick at its value for all {context.noun}."
    )
    yield Table(title, [Column(capital(unit)), *columns], rows, caption, most=12)


def _levels(context: Context, unit: str, labels: list[str]) -> Blocks:
    """What happened beside what was predicted."""
    periods, binary = [context.model.periods[label] for label in labels], context.result.task == "binary"
    series = {
        "Actual": ([part.positive_rate if binary else part.mean_actual for part in periods], _ACTUAL),
        "Predicted": ([part.mean_predicted for part in periods], context.pen),
    }
    everything = [value for values, _ in series.values() for value in values]
    if len(periods) < 2 or None in everything:
        return
    measure = "Share that is positive" if binary else f"Mean {shorten(context.result.data.target or '', 20)}"
    plot = Plot(in_order(capital(unit), labels), Scale(measure, span(everything), percent=binary), height=175)
    for name, (values, pen) in series.items():
        points = [(at, value) for at, value in enumerate(values) if value is not None]
        plot.line(points, pen)
        for at, value in points if len(points) <= 30 else []:
            plot.point((at, value), pen, size=16, name=name)
    caption = "Where the lines part, the model predicted too much or too little on average."
    legend = [Key(name, pen) for name, (_, pen) in series.items()]
    yield Chart(f"Actual and predicted by {unit}", caption, f"{measure}, actual and predicted.", plot, legend)


def _range(context: Context, metric: str) -> str | None:
    info = context.result.metrics[metric]
    figures = {
        label: p.metrics[metric] for label, p in context.model.periods.items() if p.metrics[metric].value is not None
    }
    if len(figures) < 2:
        return None
    worst, *_, best = sorted(figures, key=lambda label: merit(figures[label].value, info))
    return (
        f"{info.label} was best in {best}, at {figure_text(figures[best], info)}, and worst in {worst}, "
        f"at {figure_text(figures[worst], info)}."
    )
