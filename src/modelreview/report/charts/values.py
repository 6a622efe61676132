"""The values that a chart gives on hover, tap and keyboard. They come from its marks, so every chart has them."""

import itertools
import json
import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

from modelreview.core.wording import PLAIN, SHARE, value_text
from modelreview.report.charts.axes import Frame, pixels
from modelreview.report.charts.plot import Plot, Point, Scale
from modelreview.report.content.blocks import Key

_MOST_ON_LINES = 400
_MOST_MARKS = 800
T = TypeVar("T")


class Reading(NamedTuple):
    series: str
    at: Point
    values: dict[str, str]  # by their names; a mark's own note has none


def values_json(plot: Plot, legend: Sequence[Key], frame: Frame) -> str:
    """A list of [series, names of the values, [[x, y, value, ...], ...]], with x and y in pixels."""
    grouped: dict[tuple[str, tuple[str, ...]], list[tuple[int | str, ...]]] = {}
    for series, at, values in readings(plot, legend):
        grouped.setdefault((series, tuple(values)), []).append((*map(round, pixels(plot, frame, at)), *values.values()))
    listed = [[series, names, rows] for (series, names), rows in grouped.items()]
    return json.dumps(listed, ensure_ascii=False, separators=(",", ":"))


def readings(plot: Plot, legend: Sequence[Key]) -> list[Reading]:
    """A mark with a note reads as that. Any other has its series' name and both its coordinates."""
    marks = _thinned(list(_marks(plot, legend)), _MOST_MARKS)
    noted = {mark.at for mark in marks}
    lines = [list(rows) for _, rows in itertools.groupby(plot.layers["line"], lambda row: row["series"])]
    along = [
        _placed(plot, row["note"] or _in_legend(legend, row), row)
        for line in reversed(lines)  # the line on top comes first
        for row in _thinned(line, max(_MOST_ON_LINES // len(lines), 12))
        if row["read"] and (row["x"], row["y"]) not in noted
    ]
    return along + marks


def _marks(plot: Plot, legend: Sequence[Key]) -> Iterator[Reading]:
    for kind in ("spot", "point", "box", "rule"):
        for row in plot.layers[kind]:
            middle = _middle(plot.x, row["x"], row.get("x2")), _middle(plot.y, row["y"], row.get("y2"))
            name = row.get("name") or _in_legend(legend, row)
            if not row.get("read", True):
                continue
            if row["note"]:
                yield Reading("", middle, {"": row["note"]})
            elif kind == "box":
                ranges = {s.title: _range(s, row[end], row[f"{end}2"]) for s, end in ((plot.x, "x"), (plot.y, "y"))}
                yield Reading(name, middle, ranges)
            elif kind != "rule":  # a rule without a note is a guide, or the interval of a point
                yield _placed(plot, name, row)
    for _, shape in itertools.groupby(plot.layers["area"], lambda row: row["series"]):
        rows = [row for row in shape if row["x"] is not None and row["note"]]
        if rows:
            at = rows[len(rows) // 2]
            yield Reading("", (at["x"], at["y"]), {"": at["note"]})


def _placed(plot: Plot, name: str, row: dict[str, Any]) -> Reading:
    across, up = plot.x.title, plot.y.title + " " * (plot.x.title == plot.y.title)
    values = {across: coordinate_text(plot.x, row["x"]), up: coordinate_text(plot.y, row["y"])}
    return Reading(name, (row["x"], row["y"]), values | row.get("more", {}))


def coordinate_text(scale: Scale, value: float) -> str:
    """A place's name, or its number to about a thousandth of the axis."""
    named = scale.names or dict(zip(scale.ticks or itertools.count(), scale.labels or (), strict=False))
    if name := next((name for at, name in named.items() if math.isclose(at, value, rel_tol=1e-9)), None):
        return name
    if value == round(value) and not scale.percent:
        return value_text(value, PLAIN, 0)
    reach = (abs(value) if scale.log else scale.domain[1] - scale.domain[0]) * (100 if scale.percent else 1)
    decimals = 2 - math.floor(math.log10(reach * 0.9))
    return value_text(value, SHARE if scale.percent else PLAIN, max(decimals, 0))


def _range(scale: Scale, start: float, end: float) -> str:
    if scale.labels:
        return coordinate_text(scale, round((start + end) / 2))
    ends = (coordinate_text(scale, value) for value in (start, end))
    return coordinate_text(scale, end) if start == 0 else " to ".join(ends)


def _middle(scale: Scale, start: float, end: float | None) -> float:
    return start if end is None else math.sqrt(start * end) if scale.log else (start + end) / 2


def _in_legend(legend: Sequence[Key], row: dict[str, Any]) -> str:
    """The label of the key that is drawn like this mark."""
    alike = [key for key in legend if key.pen.colour == row.get("edge", row.get("colour"))]
    exact = [key for key in alike if list(key.pen.dash) == row.get("dash") or key.pen.shape == row.get("shape")]
    return next((key.label for key in (*exact, *alike)), "")


def _thinned(items: list[T], most: int) -> list[T]:
    """At even steps, with both ends."""
    return items if len(items) <= most else [items[at * (len(items) - 1) // (most - 1)] for at in range(most)]
