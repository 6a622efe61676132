"""Partial dependence, as small charts on one scale."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from itertools import pairwise
from statistics import median

from modelreview.core.metric_info import MetricInfo
from modelreview.core.names import MISSING
from modelreview.core.wording import (
    PLAIN,
    SHARE,
    date_text,
    exact_text,
    rate_text,
    short_dates,
    stated_text,
    value_text,
)
from modelreview.report.charts.axes import frame_of
from modelreview.report.charts.plot import THIRD, Plot, Scale, rows_of, span
from modelreview.report.charts.theme import INK, MUTED, Pen
from modelreview.report.content.blocks import Blocks, Chart, Heading, Key, Panels, Text
from modelreview.report.content.context import Context
from modelreview.report.content.rich import sentences
from modelreview.report.content.words import quote, short_names, shorten
from modelreview.result.explanations import Effect

OBSERVED = Pen(INK, shape="diamond", hollow=True)
_SPREAD = Pen("#dde1e7")
_HEIGHT = 150
_CATEGORIES = 7
_BAR = 0.3  # of the scale, for the tallest


def answer_words(context: Context, of: str, label: str | None = None) -> str:
    """Such as "predicted chance of “fraud”"."""
    data = context.result.data
    name = context.class_name(label or data.positive or "")
    name = f" of {quote(name)}" if label or data.positive else ""
    words = {
        "probability": f"predicted chance{name}",
        "score": f"score{name}",
        "label": f"share given the label{name[3:]}",
    }
    return words.get(of) or f"predicted {shorten(data.target or 'value', 30)}"


def blocks(context: Context) -> Blocks:
    effects, basis = context.model.effects, context.model.effect_basis
    if not effects or not basis:
        return
    info, has_outcome = SHARE if basis.of in ("probability", "label") else PLAIN, basis.of != "score"
    if not has_outcome:  # a raw score is not on the outcome's scale
        effects = {name: _without_outcomes(effect) for name, effect in effects.items()}
    ends = span(
        value for effect in effects.values() for _, average, _, seen in _points(effect) for value in (average, seen)
    )
    title = {"probability": "Chance", "score": "Score", "label": "Share"}.get(basis.of)
    scale = Scale(title or shorten(context.result.data.target or "value", 18), ends, percent=info.percent)
    told = {name: _sentence(context, name, effect, basis.of, info) for name, effect in effects.items()}
    charts = [
        Chart(
            name, "", told[name], (_of_categories if own.kind == "category" else _of_numbers)(context, name, own, scale)
        )
        for name, own in effects.items()
    ]
    strongest = max(effects, key=lambda name: max(effects[name].average) - min(effects[name].average))
    yield Heading("How the answer moves with each input", "effects")
    yield Text(told[strongest])
    legend = [Key("The model", context.pen), *[Key("Observed outcome", OBSERVED, "point")] * has_outcome]
    caption = sentences(
        f"The model's mean answer when each of {basis.rows:,} {context.rows_of(basis.part)} is given that value and "
        "keeps its others (partial dependence). The charts share one scale, so a steeper line matters more.",
        f"The observed outcome is of all the {context.noun} near a value, which differ in other inputs too, so the "
        "two need not agree."
        if has_outcome
        else None,
        f"Only the {_CATEGORIES} commonest categories are drawn."
        if any(len(_points(e)) > _CATEGORIES and e.kind == "category" for e in effects.values())
        else None,
        "Each chart is about the class that its input moves most." if context.result.task == "multiclass" else None,
    )
    yield Panels(
        "Effects of the inputs that matter most", caption, charts, [*legend, Key("Spread of the data", _SPREAD, "box")]
    )


def _without_outcomes(effect: Effect) -> Effect:
    gap = effect.gap and effect.gap.model_copy(update={"observed": None})
    return effect.model_copy(update={"observed": [None] * len(effect.grid), "gap": gap})


def _points(effect: Effect) -> list[tuple[str, float, float, float | None]]:
    """Each value's name, average, share and observed outcome; a gap comes last."""
    names = [_name(effect, value) for value in effect.grid]
    gap = [(MISSING, effect.gap.average, effect.gap.share, effect.gap.observed)] if effect.gap else []
    return [*zip(names, effect.average, effect.share, effect.observed, strict=True), *gap]


def _name(effect: Effect, value: float | str) -> str:
    if isinstance(value, str):
        return date_text(date.fromisoformat(value[:10])) if effect.kind == "date" else value
    value = value if value.is_integer() else float(f"{value:.{3 if abs(value) < 1 else 6}g}")
    return stated_text(value) if abs(value) >= 10_000 else exact_text(value)


def _sentence(context: Context, name: str, effect: Effect, of: str, info: MetricInfo) -> str:
    points = _points(effect)
    (low_at, low, *_), (high_at, high, *_) = (pick(points, key=lambda point: point[1]) for pick in (min, max))
    lowest, highest = (rate_text(value) if info.percent else value_text(value) for value in (low, high))
    answer, name = answer_words(context, of, effect.label), shorten(name, 40)
    if lowest == highest:
        return f"The {answer} hardly moves with {name}."
    low_at, high_at = (shorten(value, 30).replace(MISSING, "missing") for value in (low_at, high_at))
    ends = f"{lowest} where {name} is {low_at}, and {highest} where it is {high_at}"
    return f"Other things equal, the {answer} is {ends}."


def _note(name: str, point: tuple[str, float, float, float | None], scale: Scale) -> str:
    average, observed = (value_text(value, SHARE if scale.percent else PLAIN) for value in point[1::2])
    return f"{name} {point[0]}: model {average}, observed {observed}, {rate_text(point[2])} of the rows"


def _titled(scale: Scale, effect: Effect) -> Scale:
    return replace(scale, title=f"{scale.title}: {shorten(effect.label, 12)}") if effect.label else scale


def _of_categories(context: Context, name: str, effect: Effect, scale: Scale) -> Plot:
    commonest = sorted(_points(effect), key=lambda point: (point[0] != MISSING, -point[2]))[:_CATEGORIES]
    points, (low, high) = sorted(commonest, key=lambda point: -point[1]), scale.domain
    names = short_names([point[0] for point in points], 13)
    plot = Plot(_titled(scale, effect), rows_of(shorten(name, 22), names), _HEIGHT)
    for row, point in enumerate(points):
        length = (high - low) * _BAR * point[2] / max(each[2] for each in points)
        plot.box((low, low + length), (row - 0.3, row + 0.3), _SPREAD.colour, read=False)
        if point[3] is not None:
            plot.point((point[3], row), OBSERVED, size=22, read=False)
        plot.point((point[1], row), context.pen, _note(name, point, scale), 26)
    return plot


def _of_numbers(context: Context, name: str, effect: Effect, scale: Scale) -> Plot:
    points, (low, high) = _points(effect), scale.domain
    places, x = _axis(shorten(name, 30), effect, [point[0] for point in points[: len(effect.grid)]])
    middles = [(a + b) / 2 for a, b in pairwise(places)] or [places[0] + 0.5]
    edges = [2 * places[0] - middles[0], *middles, 2 * places[-1] - middles[-1]][: len(places) + 1]
    bars, room = list(pairwise(edges)), (edges[-1] - edges[0]) / max(len(places), 4)
    if effect.gap:
        places.append(edges[-1] + 1.5 * room)
        bars.append((places[-1] - room / 2, places[-1] + room / 2))
    domain = (edges[0], bars[-1][1] + room * bool(effect.gap))
    plot = Plot(replace(x, domain=domain), _titled(scale, effect), _HEIGHT)
    heights = [point[2] / (right - left) for point, (left, right) in zip(points, bars, strict=True)]
    for place, point, (left, right), height in zip(places, points, bars, heights, strict=True):
        top, inset = low + (high - low) * _BAR * height / (max(heights) or 1), (right - left) * 0.05
        plot.box((left + inset, right - inset), (low, top), _SPREAD.colour, read=False)
        if point[3] is not None:
            plot.point((place, point[3]), OBSERVED, size=22, read=False)
        plot.point((place, point[1]), context.pen, _note(name, point, scale), 26 if point[0] == MISSING else 6)
    plot.line(zip(places, effect.average, strict=False), context.pen, read=False)
    if effect.gap:
        plot.rule((edges[-1] + room / 2, low), (edges[-1] + room / 2, high), Pen(MUTED, (2, 2), 0.6))
        plot.x = _with_gap(plot.x, edges, places[-1])
    return plot


def _axis(title: str, effect: Effect, names: Sequence[str]) -> tuple[list[float], Scale]:
    """Dates, and numbers whose long tail would crush the rest, stand evenly."""
    numbers = [value for value in effect.grid if not isinstance(value, str)]
    if len(numbers) > 4 and median(b - a for a, b in pairwise(numbers)) > (numbers[-1] - numbers[0]) / 30:
        return numbers, Scale(title, (numbers[0], numbers[-1]), grid=False)
    places = [float(at) for at in range(len(names))]
    if effect.kind == "date":
        named = sorted({len(names) // 8, len(names) - 1 - len(names) // 8})
        days = short_dates([date.fromisoformat(str(effect.grid[at])[:10]) for at in named])
        return places, Scale(title, (0, len(names)), labels=days, ticks=named, grid=False)
    return places, Scale(title, (0, len(names)), labels=names, ticks=places[:], grid=False)


def _with_gap(x: Scale, edges: Sequence[float], place: float) -> Scale:
    """Labels that would run into the gap's are left out."""
    named = frame_of(Plot(replace(x, domain=(edges[0], edges[-1])), x), THIRD).x
    free = place - 0.3 * (x.domain[1] - x.domain[0])
    kept = [(tick, label) for tick, label in zip(named.ticks, named.labels, strict=True) if tick < free]
    return replace(x, ticks=[*(tick for tick, _ in kept), place], labels=[*(label for _, label in kept), "missing"])
