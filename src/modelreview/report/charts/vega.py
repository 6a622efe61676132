"""Draws a plot's marks with Altair and vl-convert, in the one chart theme."""

import functools
from typing import Any

import altair as alt
import vl_convert

from modelreview.core.errors import ReviewError
from modelreview.report.charts.axes import LABEL_SIZE, Frame, frame_of
from modelreview.report.charts.plot import HALF, Plot, Scale, rows_of, unit
from modelreview.report.charts.svg import Drawing, axis_shapes, flatten
from modelreview.report.charts.theme import GREY, GUIDE
from modelreview.report.charts.values import values_json
from modelreview.report.content.blocks import Chart
from modelreview.report.content.words import printable
from modelreview.report.typeface import FONT_FOLDER

_PRINT_PPI = 384  # four dots for each pixel of the page
_THEME = {"background": None, "view": {"stroke": None}}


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
    plot.text((0, 0), "a")
    draw(Chart("", "", "", plot))


def draw_all(charts: list[Chart], screen: bool) -> list[Drawing]:
    return [draw(chart, screen=screen) for chart in charts]


def draw(chart: Chart, *, screen: bool = True) -> Drawing:
    try:
        drawing = _drawn(chart, chart.width)
        return drawing._replace(on_phone=_drawn(chart, HALF).on_screen) if screen and chart.width > HALF else drawing
    except ValueError as error:
        raise ReviewError(f"The chart '{chart.title}' could not be drawn: {error}") from error


def as_png(pictures: list[str]) -> list[bytes]:
    """SVG files, fine enough for print."""
    vl_convert.register_font_directory(str(FONT_FOLDER))
    return [vl_convert.svg_to_png(picture, scale=72 / 96, ppi=_PRINT_PPI) for picture in pictures]


def _drawn(chart: Chart, width: int) -> Drawing:
    frame = frame_of(chart.plot, width)
    drawn = vl_convert.vegalite_to_svg(_vega_lite(chart.plot, frame), allowed_base_urls=[])
    return flatten(
        drawn, axis_shapes(chart.plot, frame), chart.alt, lambda: values_json(chart.plot, chart.legend, frame)
    )


@functools.cache
def _layer(kind: str) -> dict[str, Any]:
    mark, channels = _MARKS[kind]
    layer = alt.Chart(alt.NamedData(name=kind), mark=alt.MarkDef(**mark), encoding=alt.FacetedEncoding(**channels))
    return {key: part for key, part in layer.to_dict(validate=False).items() if key in ("data", "mark", "encoding")}


def _vega_lite(plot: Plot, frame: Frame) -> dict[str, Any]:
    """Each kind of layer is made once. The rows join afterwards, since Altair would walk and hash every one of them."""
    used = {kind: list(map(_printable, plot.layers[kind])) for kind in _MARKS if plot.layers[kind]}
    return {
        "layer": [_layer(kind) for kind in used],
        "encoding": {"x": _position("x", plot.x), "y": _position("y", plot.y)},
        "datasets": used,
        "width": frame.width,
        "height": frame.height,
        "autosize": {"type": "none"},
        "padding": frame.padding,
        "config": _THEME,
    }


def _printable(row: dict[str, Any]) -> dict[str, Any]:
    """vl-convert refuses a text that XML cannot hold."""
    return {key: printable(value) if key in ("note", "words") else value for key, value in row.items() if key != "more"}


def _position(name: str, scale: Scale) -> dict[str, Any]:
    extent = {"type": "log"} if scale.log else {"zero": False}
    scaled = {**extent, "domain": list(scale.domain), "nice": False, "reverse": scale.reverse}
    return {"field": name, "type": "quantitative", "axis": None, "scale": scaled}
