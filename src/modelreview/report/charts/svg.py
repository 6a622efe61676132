"""A chart as a flat list of paths and texts, with no ids that could collide: its axes, then the marks of Vega's SVG.

WeasyPrint pays for every element and every group, so neighbours that look alike become one path.
"""

import html
import itertools
import re
import unicodedata
from collections.abc import Callable, Iterator
from typing import NamedTuple
from xml.etree import ElementTree

from markupsafe import Markup, escape

from modelreview.report.charts.axes import LABEL_SIZE, TITLE_SIZE, Frame, pixels
from modelreview.report.charts.plot import UNSEEN, Plot
from modelreview.report.charts.theme import GREY, GRID, INK, MUTED
from modelreview.report.content.words import printable

_STYLE = ("fill", "stroke", "stroke-width", "stroke-dasharray", "stroke-linejoin", "font-size", "text-anchor")
_TRANSLATE = re.compile(r"translate\(([^,]+),([^)]+)\)")
_ANCHORS = {"end": ("right", -300), "middle": ("center", -150)}  # in a box 300 pixels wide
_COMMAND = re.compile(r"([MLAChvZ])([^MLAChvZ]*)")


class _Shape(NamedTuple):
    style: str
    outline: str  # a path's data, or a text's position
    text: str | None = None
    note: str = ""


class Drawing(NamedTuple):
    on_screen: str  # with its values, and with each mark's note for a browser that runs no script
    in_print: str
    bare: str
    on_phone: str = ""


def axis_shapes(plot: Plot, frame: Frame) -> list[_Shape]:
    """Lines stand half a pixel off the grid of pixels, where they are sharp."""
    left, top = frame.padding["left"] + 0.5, frame.padding["top"] + 0.5
    right, bottom = left + frame.width, top + frame.height
    across = [pixels(plot, frame, (tick, plot.y.domain[0]))[0] for tick in frame.x.ticks]
    down = [pixels(plot, frame, (plot.x.domain[0], tick))[1] for tick in frame.y.ticks]
    x_colour, y_colour = (INK if scale.reverse else MUTED for scale in (plot.x, plot.y))

    def line(colour: str, *ends: float) -> _Shape:
        return _Shape(f' stroke="{colour}" stroke-width="0.75"', "M{},{}L{},{}".format(*map(_short, ends)))

    def text(words: str, x: float, y: float, colour: str, size: float, anchor: str, turn: str = "") -> _Shape:
        style = f' fill="{colour}" font-size="{size}px" text-anchor="{anchor}"'
        return _Shape(style, _placed(x, y, turn), printable(words).strip())

    shapes = [
        *(line(GRID, int(x + 0.5) + 0.5, top, int(x + 0.5) + 0.5, bottom) for x in across if plot.x.grid),
        *(line(GRID, left, int(y + 0.5) + 0.5, right, int(y + 0.5) + 0.5) for y in down if plot.y.grid),
        *(
            text(label, x + 0.5, bottom + 13, x_colour, LABEL_SIZE, "middle")
            for x, label in zip(across, frame.x.labels, strict=True)
        ),
        line(GREY, left, bottom, right, bottom),
        text(frame.x.title, (left + right) / 2, bottom + 28, INK, TITLE_SIZE, "middle"),
        *(
            text(label, left - 5, y + 3.5, y_colour, LABEL_SIZE, "end")
            for y, label in zip(down, frame.y.labels, strict=True)
        ),
        text(frame.y.title, 9.5, (top + bottom) / 2, INK, TITLE_SIZE, "middle", " rotate(-90)"),
    ]
    return [shape for shape in shapes if shape.text != ""]


def flatten(svg: str, axes: list[_Shape], description: str, values: Callable[[], str]) -> Drawing:
    try:
        root = ElementTree.fromstring(svg)
    except ElementTree.ParseError as error:
        raise ValueError(error) from error
    if not (marks := list(_shapes(root, 0, 0))):
        raise ValueError("it has no marks")
    shapes = axes + marks
    if any("nan" in shape.outline or "inf" in shape.outline for shape in shapes):
        raise ValueError("a mark has no position")
    size = f'viewBox="{root.get("viewBox")}" width="{root.get("width")}" height="{root.get("height")}"'
    start = f'<svg class="chart" {size} font-family="Inter, sans-serif" fill="none" role="img"'
    bare = [shape._replace(note="") for shape in shapes]
    printed = [shape for shape in bare if not _needs_shaping(shape)]
    shaped = "".join(_as_html(shape) for shape in shapes if _needs_shaping(shape))
    # In single quotes, JSON's own many quotes need no escape.
    data = html.escape(values(), quote=False).replace("'", "&#39;")
    return Drawing(
        Markup(f"{start} aria-label=\"{escape(description)}\" data-values='{data}'>{_elements(shapes)}</svg>"),
        Markup(f"{shaped}{start}><title>{escape(description)}</title>{_elements(printed)}</svg>"),
        Markup(f"{start}>{_elements(bare)}</svg>"),
    )


def _needs_shaping(shape: _Shape) -> bool:
    """WeasyPrint sets an SVG's text one letter at a time, which garbles Arabic, Hebrew, Thai and Indic scripts."""
    return any(
        unicodedata.bidirectional(letter) in ("R", "AL") or unicodedata.category(letter) in ("Mn", "Mc", "Cf")
        for letter in shape.text or ""
    )


def _as_html(shape: _Shape) -> str:
    """The text laid over the chart, from the same corner."""
    moves = _TRANSLATE.sub(r"translate(\1px,\2px) ", shape.outline.split('"')[1])
    moves = re.sub(r"rotate\(([^)]+)\)", r"rotate(\1deg) ", moves)
    side, back = next((pair for anchor, pair in _ANCHORS.items() if f'"{anchor}"' in shape.style), ("left", 0))
    style = f"text-align:{side};transform:{moves}translate({back}px,-10px)"
    return f'<span class="shaped" style="{style}">{escape(shape.text)}</span>'


def _elements(shapes: list[_Shape]) -> str:
    elements = []
    for (style, note, is_text), alike in itertools.groupby(shapes, lambda s: (s.style, s.note, s.text is not None)):
        if is_text:
            elements += [f"<text {shape.outline}{style}>{escape(shape.text)}</text>" for shape in alike]
        else:
            path = f'<path d="{"".join(shape.outline for shape in alike)}"{style}'
            elements.append(f"{path}><title>{escape(note)}</title></path>" if note else f"{path}/>")
    return "".join(elements)


def _shapes(element: ElementTree.Element, x: float, y: float) -> Iterator[_Shape]:
    tag, classes = element.tag.rpartition("}")[2], element.get("class", "")
    if classes in ("background", "foreground") or element.get("opacity") == "0":
        return
    transform = element.get("transform", "")
    if moved := _TRANSLATE.match(transform):
        x, y, transform = x + float(moved[1]), y + float(moved[2]), transform[moved.end() :]
    if tag in ("svg", "g"):
        for child in element:
            yield from _shapes(child, x, y)
        return
    stated = {name: value for name in _STYLE if (value := element.get(name)) and value != UNSEEN}
    style = "".join(f' {name}="{escape(value)}"' for name, value in stated.items())
    if tag == "text" and element.text:
        yield _Shape(style, _placed(x, y, transform), element.text)
    elif tag in ("line", "path"):
        data = element.get("d", "") if tag == "path" else f"M0,0L{element.get('x2')},{element.get('y2')}"
        if data:
            yield _Shape(style, _moved(data, x, y), None, element.get("aria-label", ""))


def _placed(x: float, y: float, transform: str) -> str:
    return f'transform="translate({_short(x)},{_short(y)}){transform}"'


def _moved(data: str, x: float, y: float) -> str:
    commands = []
    for letter, listed in _COMMAND.findall(data):
        numbers = [float(number) for number in listed.split(",") if number]
        first = {"M": 0, "L": 0, "C": 0, "A": 5}.get(letter, len(numbers))
        for index in range(first, len(numbers), 2):
            numbers[index] += x
            numbers[index + 1] += y
        if letter == "A":
            # Rounding must not leave the radius longer than half the chord, or a circle would turn into two.
            numbers[0] = numbers[1] = max(numbers[0] - 0.1, 0.1)
        commands.append(letter + ",".join(map(_short, numbers)))
    return "".join(commands)


def _short(number: float) -> str:
    return f"{number:.1f}".removesuffix(".0")
