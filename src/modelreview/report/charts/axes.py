"""Ticks, labels and margins for a plot.

Vega could find and draw these itself, but it would measure every label, which is most of a chart's cost, and with
whatever fonts the machine has.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from modelreview.report.charts.plot import Plot, Point, Scale
from modelreview.report.content.words import breadth, shorten
from modelreview.report.typeface import text_width

LABEL_SIZE = 9.5
TITLE_SIZE = 10
_SUFFIXES = ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k"))


@dataclass(frozen=True)
class Axis:
    title: str
    ticks: Sequence[float]
    labels: Sequence[str]


@dataclass(frozen=True)
class Frame:
    x: Axis
    y: Axis
    padding: dict[str, float]
    width: float  # inside the padding
    height: float


def frame_of(plot: Plot, width: int) -> Frame:
    top, bottom = 6, 34
    height = plot.height - top - bottom
    y = _axis(plot.y, height, upright=True, title_room=height + 2 * top)
    left = math.ceil(max((text_width(label, LABEL_SIZE) for label in y.labels), default=0)) + 26
    x = _axis(plot.x, width - left - 10, upright=False, title_room=width - left)
    overhangs = (
        text_width(label, LABEL_SIZE) / 2 - (1 - _share_along(plot.x, tick)) * (width - left - 30)
        for tick, label in zip(x.ticks, x.labels, strict=True)
    )
    right = math.ceil(max([5, *overhangs]))
    return Frame(x, y, {"left": left, "right": right, "top": top, "bottom": bottom}, width - left - right, height)


def _axis(scale: Scale, length: float, *, upright: bool, title_room: float) -> Axis:
    if scale.labels is not None:
        ticks, labels = list(scale.ticks or range(len(scale.labels))), list(scale.labels)
    else:
        ticks = list(
            scale.ticks or _round_ticks(*scale.domain, most=int(min(max(length / (27 if upright else 42), 3), 7)))
        )
        labels = _labels(ticks, percent=scale.percent)
    kept: list[tuple[float, str]] = []
    free = -math.inf
    for tick, label in zip(ticks, labels, strict=True):
        at, reach = (
            _share_along(scale, tick) * length,
            LABEL_SIZE / 2 if upright else text_width(label, LABEL_SIZE) / 2 + 2,
        )
        if at - reach >= free:
            kept.append((tick, label))
            free = at + reach
    title = scale.title
    if (needed := text_width(title, TITLE_SIZE)) > title_room:
        title = shorten(title, int(breadth(title) * title_room / needed))
    return Axis(title, [tick for tick, _ in kept], [label for _, label in kept])


def pixels(plot: Plot, frame: Frame, at: Point) -> Point:
    """From the chart's top left corner."""
    across, up = _share_along(plot.x, at[0]), _share_along(plot.y, at[1])
    down = up if plot.y.reverse else 1 - up
    return frame.padding["left"] + across * frame.width, frame.padding["top"] + down * frame.height


def _share_along(scale: Scale, value: float) -> float:
    at, low, high = (math.log(each) if scale.log else each for each in (value, *scale.domain))
    return (at - low) / (high - low)


def _round_ticks(low: float, high: float, most: int) -> list[float]:
    power = 10.0 ** math.floor(math.log10((high - low) / most))
    options = (
        [count * step for count in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)]
        for step in (power, 2 * power, 2.5 * power, 5 * power, 10 * power)
    )
    chosen: list[float] = []
    for ticks in options:
        chosen = ticks if len(ticks) > 1 or not chosen else chosen
        if len(ticks) <= most:
            break
    return chosen


def _labels(ticks: Sequence[float], *, percent: bool) -> list[str]:
    values = [tick * 100 if percent else tick for tick in ticks]
    largest = max(map(abs, values))
    if largest >= 1e15 or 0 < largest < 1e-4:
        return [f"{value:.6g}".replace("-", "−") + "%" * percent for value in values]
    unit, suffix = next((pair for pair in _SUFFIXES if largest >= max(pair[0], 1e5)), (1, ""))
    values = [value / unit for value in values]
    exact = (d for d in range(12) if all(math.isclose(round(v, d), v, rel_tol=1e-13, abs_tol=1e-13) for v in values))
    decimals = next(exact, 12)
    return [(f"{v:,.{decimals}f}{suffix}".replace("-", "−") if v else "0") + "%" * percent for v in values]
