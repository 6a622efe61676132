"""Draws a plot with Altair and vl-convert, in the one chart theme."""

import functools
from typing import Any

import altair as alt
import vl_convert
from markupsafe import Markup

from modelreview.core.errors import ReviewError
from modelreview.render import typeface
from modelreview.render.blocks import Chart
from modelreview.render.plot import Plot, Scale, rows_of, unit
from modelreview.render.svg import flatten
from modelreview.render.theme import GREY, GRID, GUIDE, INK, MUTED
from modelreview.render.words import printable

_THEME = {
    "font": "Inter",
    "background": None,
    "view": {"stroke": None},
    "axis": {
        "aria": False,
        "domainColor": GREY,
        "domainWidth": 0.75,
        "gridColor": GRID,
        "gridWidth": 0.75,
        "labelColor": MUTED,
        "labelFontSize": 9.5,
        "labelLimit": 400,
        "labelPadding": 5,
        "ticks": False,
        "titleColor": INK,
        "titleFontSize": 10,
        "titleFontWeight": 400,
        "titlePadding": 7,
    },
    "axisY": {"domain": False},
}


def _literal(name: str) -> dict[str, Any]:
    return {"field": name, "type": "nominal", "scale": None}


def _of_datum(name: str) -> dict[str, str]:
    return {"expr": f"datum.{name}"}


_NOTE = {"description": {"field": "note", "type": "nominal"}}
_ENDS = {"x2": {"field": "x2"}, "y2": {"field": "y2"}}
_PATH = {"detail": {"field": "series", "type": "nominal"}, "order": {"field": "order", "type": "quantitative"}}
_STROKE = {"stroke": _of_datum("colour"), "strokeDash": _of_datum("dash"), "strokeWidth": _of_datum("width")}
_FILL = {"fill": _literal("colour"), "stroke": _literal("edge")}
_MARKS: dict[str, tuple[dict[str, Any], dict[str, Any]]] = {
    "area": ({"type": "line", "strokeWidth": 0.6, "invalid": "break-paths-filter-domains"}, _PATH | _FILL | _NOTE),
    "box": ({"type": "rect"}, _ENDS | {"fill": _literal("colour")} | _NOTE),
    "rule": ({"type": "rule", **_STROKE}, _ENDS | _NOTE),
    "line": ({"type": "line", "strokeJoin": "round", **_STROKE}, _PATH | _NOTE),
    "point": (
        {"type": "point", "opacity": 1, "strokeWidth": 1.1, "size": _of_datum("size"), "shape": _of_datum("shape")},
        _FILL | _NOTE,
    ),
    "text": (
        {"type": "text", "aria": False, "fontSize": 9.5, **{key: _of_datum(key) for key in ("align", "dx", "dy")}},
        {"text": {"field": "words", "type": "nominal"}, "fill": _literal("colour")},
    ),
}


def warm() -> None:
    plot = Plot(unit("x"), rows_of("y", ["a"]))
    plot.line([(0, 0), (1, 0)], GUIDE)
    plot.rule((0, 0), (1, 0), GUIDE)
    plot.point((0, 0), GUIDE)
    draw(Chart("", "", "", plot))


def draw(chart: Chart) -> tuple[Markup, Markup]:
    """The chart as inline SVG: for the screen, with values on hover, and for print."""
    _register_font()
    try:
        drawn = vl_convert.vegalite_to_svg(_vega_lite(chart.plot, chart.width), allowed_base_urls=[])
        return flatten(printable(drawn), chart.alt)
    except ValueError as error:
        raise ReviewError(f"The chart '{chart.title}' could not be drawn: {error}") from error


@functools.cache
def _register_font() -> None:
    vl_convert.register_font_directory(str(typeface.FOLDER))


@functools.cache
def _layer(kind: str) -> alt.Chart:
    mark, channels = _MARKS[kind]
    return alt.Chart(alt.NamedData(name=kind), mark=alt.MarkDef(**mark), encoding=alt.FacetedEncoding(**channels))


def _vega_lite(plot: Plot, width: int) -> dict[str, Any]:
    used = {kind: rows for kind, rows in plot.layers.items() if rows}
    chart = alt.LayerChart(
        layer=[_layer(kind) for kind in used],
        encoding={"x": _position("x", plot.x), "y": _position("y", plot.y)},
        width=width,
        height=plot.height,
        autosize={"type": "fit", "contains": "padding"},
        padding={"left": 1, "right": 4, "top": 4, "bottom": 2},
    )
    # The rows join afterwards, since Altair would walk and hash every one of them.
    spec: dict[str, Any] = chart.to_dict(validate=False)
    labels = [{"name": f"{name}labels", "value": _labels(scale)} for name, scale in (("x", plot.x), ("y", plot.y))]
    return {**spec, "datasets": used, "params": labels, "config": _THEME}


def _position(name: str, scale: Scale) -> dict[str, Any]:
    axis: dict[str, Any] = {"title": scale.title or None, "grid": scale.grid, "tickCount": 4}
    if scale.labels is not None:
        axis |= {
            "values": _ticks(scale),
            "tickCount": len(scale.labels) * 10,
            "labelExpr": f"{name}labels.names[indexof({name}labels.ticks, datum.value)]",
            "labelFlush": False,
            "labelOverlap": "greedy",
            "labelSeparation": 6 if name == "x" else -2,
        }
        if scale.reverse:
            axis["labelColor"] = INK
    else:
        axis |= {"format": _format(scale), "labelSeparation": 6}
        if scale.ticks is not None:
            axis |= {"values": list(scale.ticks), "tickCount": len(scale.ticks) * 10}
    extent: dict[str, Any] = {"type": "log"} if scale.log else {"zero": scale.zero}
    extent |= {"domain": list(scale.domain), "nice": False} if scale.domain else {"nice": 4}
    return {"field": name, "type": "quantitative", "axis": axis, "scale": extent | {"reverse": scale.reverse}}


def _format(scale: Scale) -> str:
    if scale.percent:
        return ".6~%"
    largest = max(map(abs, scale.domain or [1]))
    return ".6~s" if largest >= 1e6 else ".4~e" if largest < 1e-4 else ",.8~f"


def _ticks(scale: Scale) -> list[float]:
    return list(scale.ticks or range(len(scale.labels or [])))


def _labels(scale: Scale) -> dict[str, Any]:
    return {"ticks": _ticks(scale), "names": list(scale.labels or [])}
