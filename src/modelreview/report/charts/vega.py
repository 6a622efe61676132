"""Draws a plot with Altair and vl-convert, in the one chart theme."""

import functools
from typing import Any

import altair as alt
import vl_convert
from markupsafe import Markup

from modelreview.core.errors import ReviewError
from modelreview.report.charts.axes import LABEL_SIZE, TITLE_SIZE, Axis, frame_of
from modelreview.report.charts.plot import Plot, Scale, rows_of, unit
from modelreview.report.charts.svg import flatten
from modelreview.report.charts.theme import GREY, GRID, GUIDE, INK, MUTED
from modelreview.report.content.blocks import Chart
from modelreview.report.content.words import printable

_THEME = {
    "background": None,
    "view": {"stroke": None},
    "axis": {
        "aria": False,
        "domainColor": GREY,
        "domainWidth": 0.75,
        "gridColor": GRID,
        "gridWidth": 0.75,
        "labelFlush": False,
        "labelFontSize": LABEL_SIZE,
        "labelLimit": 0,
        "labelOverlap": False,
        "labelPadding": 5,
        "ticks": False,
        "titleColor": INK,
        "titleFontSize": TITLE_SIZE,
        "titleFontWeight": 400,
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
        {
            "type": "text",
            "aria": False,
            "fontSize": LABEL_SIZE,
            **{key: _of_datum(key) for key in ("align", "dx", "dy")},
        },
        {"text": {"field": "words", "type": "nominal"}, "fill": _literal("colour")},
    ),
}


def warm() -> None:
    plot = Plot(unit("x"), rows_of("y", ["a"]))
    plot.line([(0, 0), (1, 0)], GUIDE)
    plot.rule((0, 0), (1, 0), GUIDE)
    plot.point((0, 0), GUIDE)
    plot.box((0, 1), (0, 0), GREY)
    draw(Chart("", "", "", plot))


def draw_all(charts: list[Chart]) -> list[tuple[Markup, Markup]]:
    return list(map(draw, charts))


def draw(chart: Chart) -> tuple[Markup, Markup]:
    """The chart as inline SVG: for the screen, with values on hover, and for print."""
    try:
        drawn = vl_convert.vegalite_to_svg(_vega_lite(chart.plot, chart.width), allowed_base_urls=[])
        return flatten(printable(drawn), chart.alt)
    except ValueError as error:
        raise ReviewError(f"The chart '{chart.title}' could not be drawn: {error}") from error


@functools.cache
def _layer(kind: str) -> alt.Chart:
    mark, channels = _MARKS[kind]
    return alt.Chart(alt.NamedData(name=kind), mark=alt.MarkDef(**mark), encoding=alt.FacetedEncoding(**channels))


def _vega_lite(plot: Plot, width: int) -> dict[str, Any]:
    frame = frame_of(plot, width)
    used = {kind: rows for kind, rows in plot.layers.items() if rows}
    x = _position("x", plot.x, frame.x, titleY=20)
    y = _position("y", plot.y, frame.y, titleX=11 - frame.padding["left"])
    chart = alt.LayerChart(
        layer=[_layer(kind) for kind in used],
        encoding={"x": x, "y": y},
        width=frame.width,
        height=frame.height,
        autosize={"type": "none"},
        padding=frame.padding,
    )
    # The rows join afterwards, since Altair would walk and hash every one of them.
    spec: dict[str, Any] = chart.to_dict(validate=False)
    labels = [
        {"name": f"{name}labels", "value": {"ticks": list(axis.ticks), "names": list(axis.labels)}}
        for name, axis in (("x", frame.x), ("y", frame.y))
    ]
    return {**spec, "datasets": used, "params": labels, "config": _THEME}


def _position(name: str, scale: Scale, axis: Axis, **more: float) -> dict[str, Any]:
    drawn = {
        "title": axis.title,
        "grid": scale.grid,
        "values": list(axis.ticks),
        "tickCount": len(axis.ticks) * 10,
        "labelExpr": f"{name}labels.names[indexof({name}labels.ticks, datum.value)]",
        "labelColor": INK if scale.reverse else MUTED,
        **more,
    }
    extent = {"type": "log"} if scale.log else {"zero": False}
    scaled = {**extent, "domain": list(scale.domain), "nice": False, "reverse": scale.reverse}
    return {"field": name, "type": "quantitative", "axis": drawn, "scale": scaled}
