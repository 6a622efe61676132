"""Cuts Vega's SVG down to a flat list of paths and texts, with no ids that could collide.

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

from modelreview.report.charts.plot import UNSEEN

_STYLE = ("fill", "stroke", "stroke-width", "stroke-dasharray", "stroke-linejoin", "font-size", "text-anchor")
_TRANSLATE = re.compile(r"translate\(([^,]+),([^)]+)\)")
_ANCHORS = {"end": ("right", -300), "middle": ("center", -150)}  # in a box 300 pixels wide
_COMMAND = re.compile(r"([MLAChvZ])([^MLAChvZ]*)")


class _Shape(NamedTuple):
    style: str
    outline: str  # a path's data, or a text's position
    text: str | None
    note: str
    is_mark: bool


class Drawing(NamedTuple):
    on_screen: str  # with its values, and with each mark's note for a browser that runs no script
    in_print: str
    bare: str
    on_phone: str = ""


def flatten(svg: str, description: str, values: Callable[[], str]) -> Drawing:
    try:
        root = ElementTree.fromstring(svg)
    except ElementTree.ParseError as error:
        raise ValueError(error) from error
    shapes = list(_shapes(root, 0, 0, is_mark=False))
    if not any(shape.is_mark for shape in shapes):
        raise ValueError("it has no marks")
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


def _shapes(element: ElementTree.Element, x: float, y: float, is_mark: bool) -> Iterator[_Shape]:
    tag, classes = element.tag.rpartition("}")[2], element.get("class", "")
    if classes in ("background", "foreground") or element.get("opacity") == "0":
        return
    transform = element.get("transform", "")
    if moved := _TRANSLATE.match(transform):
        x, y, transform = x + float(moved[1]), y + float(moved[2]), transform[moved.end() :]
    if tag in ("svg", "g"):
        for child in element:
            yield from _shapes(child, x, y, is_mark or "role-mark" in classes)
        return
    stated = {name: value for name in _STYLE if (value := element.get(name)) and value != UNSEEN}
    style = "".join(f' {name}="{escape(value)}"' for name, value in stated.items())
    if tag == "text" and element.text:
        place = f'transform="translate({_short(x)},{_short(y)}){transform}"'
        yield _Shape(style, place, element.text, "", is_mark)
    elif tag in ("line", "path"):
        data = element.get("d", "") if tag == "path" else f"M0,0L{element.get('x2')},{element.get('y2')}"
        if data:
            yield _Shape(style, _moved(data, x, y), None, element.get("aria-label", ""), is_mark)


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
