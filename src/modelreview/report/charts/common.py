"""Small plots that several sections use."""

import math
from collections.abc import Sequence
from dataclasses import replace

from modelreview.core.estimate import Estimate
from modelreview.core.metric_info import MetricInfo
from modelreview.core.wording import figure_text, share_text, value_text
from modelreview.report.charts.plot import Plot, Point, Scale, rows_of
from modelreview.report.charts.theme import MARKER, Pen, tint
from modelreview.report.content.blocks import Key
from modelreview.report.content.cells import ends_of
from modelreview.report.content.words import capital, short_names, shorten
from modelreview.result.charts import Density

_SHADES = 4
_MOST_DOTS = 200


def metric_scale(info: MetricInfo, ends: tuple[float, float], title: str = "") -> Scale:
    """An axis for a metric, which stops just past the values that it can take."""
    room = (ends[1] - ends[0]) * 0.02
    low = ends[0] if info.lowest is None else max(ends[0], info.lowest - room)
    high = ends[1] if info.highest is None else min(ends[1], info.highest + room)
    return Scale(title or shorten(info.label, 34), (low, high), percent=info.percent)


def named_rows(x: Scale, title: str, names: Sequence[str], letters: int = 20) -> Plot:
    return Plot(x, rows_of(title, short_names(names, letters)), height=max(48 + 18 * len(names), 110))


def band(pen: Pen) -> Pen:
    """For the interval behind a dot."""
    return Pen(tint(pen.colour, 0.38), width=5)


def dot_with_interval(plot: Plot, row: float, figure: Estimate, pen: Pen, note: str) -> None:
    if figure.low is not None and figure.high is not None:
        plot.rule((figure.low, row), (figure.high, row), band(pen))
    if figure.value is not None:
        plot.point((figure.value, row), pen, note)


def in_order(title: str, labels: Sequence[str]) -> Scale:
    """An axis of periods or runs, which names the last and as many others as fit."""
    step = math.ceil(len(labels) / max(40 // (max(map(len, labels)) + 1), 2))
    shown = range((len(labels) - 1) % step, len(labels), step)
    room = max(0.5, len(labels) * 0.07)
    ends, names = (-room, len(labels) - 1 + room), {float(at): label for at, label in enumerate(labels)}
    return Scale(title, ends, labels=[labels[at] for at in shown], ticks=shown, grid=False, names=names)


def series_plot(
    title: str, labels: Sequence[str], figures: Sequence[Estimate], pens: Sequence[Pen], colour: str, info: MetricInfo
) -> Plot:
    """Figures in order, over their intervals. The line breaks at a hollow point and where a figure is missing."""
    x = in_order(title, labels)
    plot = Plot(x, metric_scale(info, ends_of(figures, info.ideal)), height=175)
    if info.ideal is not None:
        plot.rule((x.domain[0], info.ideal), (x.domain[1], info.ideal), MARKER)
    stretches: list[list[Point]] = [[]]
    for at, (label, figure, pen) in enumerate(zip(labels, figures, pens, strict=True)):
        if figure.value is None or pen.hollow:
            stretches.append([])
        if figure.value is None:
            continue
        if not pen.hollow:
            stretches[-1].append((at, figure.value))
        if figure.low is not None and figure.high is not None:
            plot.rule((at, figure.low), (at, figure.high), replace(band(pen), width=min(5, 150 / len(labels))))
        size = 30 if len(labels) <= 30 else 8
        plot.point((at, figure.value), pen, f"{label}: {info.phrase} {figure_text(figure, info)}", size)
    for stretch in stretches:
        if len(stretch) > 1:
            plot.line(stretch, Pen(colour, width=1.3))
    return plot


def draw_density(plot: Plot, density: Density, colour: str, noun: str) -> list[Key]:
    """Cells in a few shades, on a log scale of their rows; dots, where they are few. Returns the legend."""
    sparse = len(density.rows) <= _MOST_DOTS
    most = max(density.rows)
    floors = sorted({math.ceil(most ** (step / _SHADES)) for step in range(_SHADES)})
    legend = []
    for index, (floor, past) in enumerate(zip(floors, [*floors[1:], most + 1], strict=True)):
        shade = tint(colour, 0.45 + 0.55 * index / (len(floors) - 1) if len(floors) > 1 else 0.8)
        label = f"{floor:,}" if past == floor + 1 else f"{floor:,} to {past - 1:,}"
        cells = [(x, y) for x, y, rows in zip(density.x, density.y, density.rows, strict=True) if floor <= rows < past]
        if sparse:
            for cell in cells:
                plot.point(cell, Pen(shade), size=12, read=False)
        else:
            plot.cells(cells, (density.width, density.height), shade)
        legend += [Key(label, Pen(shade), "point" if sparse else "box")] * bool(cells)
    for x, y, rows in zip(density.x, density.y, density.rows, strict=True):
        plot.spot((x, y), more={f"{capital(noun)} near here": f"{rows:,}"})
    return legend


def draw_bars(plot: Plot, edges: Sequence[float], shares: Sequence[float], colour: str, name: str) -> None:
    for low, high, share in zip(edges, edges[1:], shares, strict=False):
        if share:
            gap = (high - low) * 0.06
            note = f"{name}, {value_text(low)} to {value_text(high)}: {share_text(share)}"
            plot.box((low + gap, high - gap), (0, share), colour, note)
