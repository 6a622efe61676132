"""The score over two parameters: contours between numbers, and a grid of cells where one is a list of choices."""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np
from contourpy import FillType, contour_generator

from modelreview.core.arrays import Floats
from modelreview.core.metric_info import MetricInfo
from modelreview.core.wording import setting_text, value_text
from modelreview.report.charts.plot import Plot
from modelreview.report.charts.search import Parameter, Search
from modelreview.report.charts.theme import BEST, EDGE, FAIL, INK, WHITE, Pen, tint
from modelreview.report.content.blocks import Key
from modelreview.result.method import Candidate

_STEPS = {
    "start": ("Tried", Pen(INK)),
    "expand": ("Added by expanding", Pen(INK, shape="triangle-up", hollow=True)),
    "refine": ("Added by refining", Pen(INK, shape="square", hollow=True)),
    "halve": ("Kept for a later round", Pen(INK, shape="square", hollow=True)),
}
STOPPED = "Stopped early"
_STOPPED = Pen(INK, hollow=True)
_FAILED = Pen(FAIL, shape="cross")
_BANDS = 6
_FINE = 70
_MOST_POINTS = 250

Scores = Mapping[tuple[float, ...], float]


def surface(search: Search, x: Parameter, y: Parameter, colour: str) -> tuple[Plot, list[Key]]:
    scores = {place: best.value for place, best in search.best_by(x, y).items() if best.value is not None}
    levels = _levels(list(scores.values()))
    shades = [tint(colour, 0.08 + 0.7 * band / max(len(levels) - 2, 1)) for band in range(len(levels) - 1)]
    if search.info.merit(levels[0]) > search.info.merit(levels[-1]):
        shades.reverse()
    labels = _band_labels(levels, search.info)
    plot = Plot(x.scale(), y.scale(), height=270)
    if x.numeric and y.numeric:
        _contours(plot, x, y, scores, levels, shades)
    else:
        _cells(plot, x, y, scores, levels, shades)
    legend = [Key(label, Pen(shade), "box") for label, shade in zip(labels, shades, strict=True)]
    return plot, legend + _points(plot, search, x, y) + _edges(plot, x, y)


def _levels(scores: list[float]) -> list[float]:
    """At quantiles, so that a few very poor candidates do not flatten the region that matters."""
    low, high = min(scores), max(scores)
    if high - low <= 1e-12 * abs(high):
        return [low - 1e-9 - abs(low) * 1e-9, high + 1e-9 + abs(high) * 1e-9]
    levels = [low]
    for level in np.quantile(np.unique(scores), np.arange(1, _BANDS) / _BANDS).tolist():
        if min(level - levels[-1], high - level) > (high - low) / 200:
            levels.append(level)
    return [low - (high - low) * 1e-9, *levels[1:], high + (high - low) * 1e-9]


def _band_labels(levels: list[float], info: MetricInfo) -> list[str]:
    if len(levels) == 2 and levels[1] - levels[0] < 1e-8 * (1 + abs(levels[0])):
        return [value_text(sum(levels) / 2, info)]
    decimals = 0
    scale = 100 if info.percent else 1
    while decimals < 14 and len({round(level * scale, decimals) for level in levels}) < len(levels):
        decimals += 1
    decimals = max(decimals, 1 if info.percent else 2 if info.highest == 1 else 0)
    return [
        f"{value_text(low, info, decimals)} to {value_text(high, info, decimals)}" for low, high in pairwise(levels)
    ]


def _contours(plot: Plot, x: Parameter, y: Parameter, scores: Scores, levels: list[float], shades: list[str]) -> None:
    if not (grid := _on_a_grid(scores)):
        return
    generator = contour_generator(*grid, fill_type=FillType.OuterOffset, quad_as_tri=len(grid[0]) < _FINE)
    for (low, high), shade in zip(pairwise(levels), shades, strict=True):
        for points, offsets in zip(*generator.filled(low, high), strict=True):
            outline = [(x.unplaced(across), y.unplaced(up)) for across, up in np.asarray(points).tolist()]
            rings = [outline[start:end] for start, end in pairwise(np.asarray(offsets).tolist())]
            plot.area(rings, shade, WHITE)
    if len(grid[0]) * len(grid[1]) > len(scores):
        _blank_the_untried(plot, x, y, np.array(list(scores)))


def _blank_the_untried(plot: Plot, x: Parameter, y: Parameter, points: Floats) -> None:
    """Covers all that lies outside the points, where a contour would be a guess."""
    from scipy.spatial import ConvexHull  # slow to load, and a predictions review has no search

    (left, bottom), (right, top) = points.min(0).tolist(), points.max(0).tolist()
    clockwise = [(left, bottom), (left, top), (right, top), (right, bottom), (left, bottom)]
    hull = points[ConvexHull((points - points.min(0)) / np.ptp(points, axis=0)).vertices].tolist()
    plot.area(
        [[(x.unplaced(a), y.unplaced(b)) for a, b in ring] for ring in (clockwise, hull + hull[:1])], WHITE, WHITE
    )


def _on_a_grid(scores: Scores) -> tuple[Floats, Floats, Floats] | None:
    """The grid that was searched or, for scattered points, a fine one that is interpolated between them."""
    points = np.array(list(scores))
    across, up = np.unique(points[:, 0]), np.unique(points[:, 1])
    if len(across) * len(up) == len(points):
        return across, up, np.array([[scores[a, b] for a in across.tolist()] for b in up.tolist()])
    unit = (points - points.min(0)) / np.ptp(points, axis=0)
    if np.linalg.matrix_rank(unit - unit[0], tol=1e-6) < 2:
        return None
    from scipy.interpolate import griddata

    steps = np.linspace(0, 1, _FINE)
    between, nearest = (
        griddata(unit, list(scores.values()), tuple(np.meshgrid(steps, steps)), method)
        for method in ("linear", "nearest")
    )
    heights = np.where(np.isnan(between), nearest, between)
    return across[0] + steps * np.ptp(across), up[0] + steps * np.ptp(up), heights


def _cells(plot: Plot, x: Parameter, y: Parameter, scores: Scores, levels: list[float], shades: list[str]) -> None:
    def reach(parameter: Parameter, places: list[float]) -> dict[float, tuple[float, float]]:
        room = (places[-1] - places[0]) * 0.05 if parameter.numeric else 0.5
        cuts = [places[0] - room, *((a + b) / 2 for a, b in pairwise(places)), places[-1] + room]
        return dict(zip(places, pairwise(map(parameter.unplaced, cuts)), strict=True))

    across, up = (reach(parameter, sorted({place[at] for place in scores})) for at, parameter in enumerate((x, y)))
    for (a, b), score in scores.items():
        plot.box(across[a], up[b], shades[int(np.searchsorted(levels, score)) - 1], read=False)


def _points(plot: Plot, search: Search, x: Parameter, y: Parameter) -> list[Key]:
    def note(candidate: Candidate) -> str:
        where = ", ".join(f"{each.name}={setting_text(candidate.params[each.name])}" for each in (x, y))
        stopped = ", estimated" * bool(candidate.stopped_after)
        return f"{where}: {search.info.phrase} {value_text(candidate.value, search.info)}{stopped}"

    best = search.best_by(x, y)
    first: dict[tuple[float, ...], Candidate] = {}
    for candidate in search.candidates:
        first.setdefault((x.place(candidate), y.place(candidate)), candidate)
    legend = {}
    for place, candidate in list(first.items())[:: -(-len(first) // _MOST_POINTS)]:
        step = search.tuning.steps[candidate.step]
        label, pen = _STEPS[step] if place in best else ("No score", _FAILED)
        if place in best and search.tuning.method == "race":
            label, pen = (STOPPED, _STOPPED) if best[place].stopped_after else ("Ran every fold", pen)
        legend[label] = Key(label, pen, "point")
        size = 9 if label == "Tried" else 24
        plot.point((x.at(candidate), y.at(candidate)), pen, note(best.get(place, candidate)), size)
    _outline_steps(plot, search, x, y)
    plot.point((x.at(search.best), y.at(search.best)), BEST, f"Best: {note(search.best)}", 110)
    return [*legend.values(), Key("Best", BEST, "point")]


def _outline_steps(plot: Plot, search: Search, x: Parameter, y: Parameter) -> None:
    """The grid as it stood before each time that it grew."""
    for step, kind in enumerate(search.tuning.steps):
        if kind == "expand" and (before := [each for each in search.candidates if each.step < step]):
            (left, *_, right), (bottom, *_, top) = (sorted([p.at(each) for each in before] * 2) for p in (x, y))
            corners = [(left, bottom), (right, bottom), (right, top), (left, top), (left, bottom)]
            plot.line(corners, Pen(INK, (2, 2), 0.8), read=False)


def _edges(plot: Plot, x: Parameter, y: Parameter) -> list[Key]:
    across, up = ([parameter.unplaced(end) for end in parameter.ends] for parameter in (x, y))
    if x.edge:
        side = across[x.edge == "high"]
        plot.rule((side, up[0]), (side, up[1]), EDGE)
    if y.edge:
        side = up[y.edge == "high"]
        plot.rule((across[0], side), (across[1], side), EDGE)
    return [Key("Edge of the search", EDGE)] if x.edge or y.edge else []
