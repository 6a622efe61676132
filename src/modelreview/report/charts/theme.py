"""The colours and strokes that the text and the charts share."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass

INK = "#1b1f2a"
MUTED = "#5f6877"
GREY = "#8b93a1"
PALE = "#c3c9d2"
GRID = "#e9ecf0"
FAIL = "#b3322a"
WHITE = "#ffffff"

Dash = tuple[float, ...]
SOLID: Dash = ()
DASHED: Dash = (5, 3)
DOTTED: Dash = (1.5, 2.5)
_DASHES = (DASHED, DOTTED, (7, 2.5, 1.5, 2.5), (10, 3), (3, 3))

# From Okabe and Ito's and Paul Tol's palettes for colour blindness. Classes do not borrow the models' colours.
_FOR_MODELS = (
    *("#d55e00", "#009e73", "#cc79a7", "#56a0d9", "#c99000", "#7b4ea3"),
    *("#882255", "#6b7d1f", "#3aa6b0", "#8c5a2b", "#e0607e", "#332288", "#004d40", "#a50f15"),
)
_FOR_CLASSES = ("#b8860b", "#117733", "#aa4499", "#44aa99", "#cc6677")
_SHAPES = ("circle", "square", "triangle-up", "diamond")
# For a legend: each as a path around the point (8, 5).
SHAPES = {
    "circle": "M5 5a3 3 0 0 0 6 0a3 3 0 0 0-6 0",
    "square": "M5 2h6v6h-6z",
    "diamond": "M8 1l4 4l-4 4l-4-4z",
    "triangle-up": "M8 1.5l3.8 6.5h-7.6z",
    "cross": "M7 2h2v2h2v2h-2v2h-2v-2h-2v-2h2z",
}


@dataclass(frozen=True)
class Pen:
    """How a series is drawn. The dash or the shape tells series apart where colour cannot."""

    colour: str
    dash: Dash = SOLID
    width: float = 1.8
    shape: str = "circle"
    hollow: bool = False


GUIDE = Pen(GREY, DASHED, 1)
MARKER = Pen(INK, DASHED, 1)
BEST = Pen(INK, shape="diamond", hollow=True)
EDGE = Pen(FAIL, (4, 2), 2)


def model_pens(names: list[str], selected: str, baseline: str, accent: str) -> dict[str, Pen]:
    colours = _apart_from(accent, _FOR_MODELS)
    others = [name for name in names if name not in (selected, baseline)]
    pens = {
        name: Pen(colours[index % len(colours)], _DASHES[index % len(_DASHES)], 1.3)
        for index, name in enumerate(others)
    }
    return {**pens, baseline: GUIDE, selected: Pen(accent, width=2)}


def class_pens(accent: str) -> list[Pen]:
    others = zip(_apart_from(accent, _FOR_CLASSES), _DASHES, strict=False)
    return [Pen(accent), *(Pen(colour, dash, 1.5) for colour, dash in others)]


def cluster_pens(accent: str) -> Iterator[Pen]:
    colours = itertools.cycle([accent, *_apart_from(accent, _FOR_CLASSES + _FOR_MODELS[3:])])
    return (Pen(colour, shape=shape) for colour, shape in zip(colours, itertools.cycle(_SHAPES), strict=True))


def readable(accent: str) -> str:
    """The accent, darkened until text in it has a contrast of 4.5 on white."""
    colour = mix(accent, accent, 0)
    while 1.05 / (_luminance(colour) + 0.05) < 4.5:
        colour = mix(colour, "#000000", 0.06)
    return colour


def tint(colour: str, strength: float) -> str:
    """From white at 0 to the colour at 1. Charts use tints, not transparency, which is slow in a PDF."""
    return mix(WHITE, colour, strength)


def text_on(background: str) -> str:
    return INK if _luminance(background) > 0.22 else WHITE


def mix(first: str, second: str, share: float) -> str:
    channels = zip(_channels(first), _channels(second), strict=True)
    return "#" + "".join(f"{round(a + (b - a) * share):02x}" for a, b in channels)


def _apart_from(accent: str, colours: tuple[str, ...]) -> list[str]:
    return [colour for colour in colours if math.dist(_channels(colour), _channels(accent)) > 60]


def _channels(colour: str) -> tuple[int, ...]:
    digits = colour[1:] if len(colour) == 7 else "".join(digit * 2 for digit in colour[1:])
    return tuple(bytes.fromhex(digits))


def _luminance(colour: str) -> float:
    shares = [channel / 255 for channel in _channels(colour)]
    red, green, blue = (share / 12.92 if share <= 0.04045 else ((share + 0.055) / 1.055) ** 2.4 for share in shares)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue
