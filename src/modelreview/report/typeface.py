"""Inter, for the text and the charts. The files are cut down beforehand, so that no run pays for subsetting."""

import base64
import functools
import re
import unicodedata
from pathlib import Path

from PIL import ImageFont

FONT_FOLDER = Path(__file__).with_name("fonts")
_SCHEME = "font:"
_EM = 2048

_FACES = {"Regular": (400, "normal"), "SemiBold": (600, "normal"), "Bold": (700, "normal"), "Italic": (400, "italic")}
_EXTENDED = ((0x180, 0x24F), (0x300, 0x52F), (0x1E00, 0x1EFF), (0x2070, 0x20AB), (0x20AD, 0x20BF))
_ANY_EXTENDED = re.compile("[" + "".join(f"{chr(low)}-{chr(high)}" for low, high in _EXTENDED) + "]")


def text_width(text: str, size: float, face: str = "Regular") -> float:
    """In pixels, by the font's own widths. The machine's fonts set East Asian letters, which are square."""
    return size * sum(_advance(character, face) for character in text)


@functools.cache
def _advance(character: str, face: str) -> float:
    return 1.0 if unicodedata.east_asian_width(character) in "WF" else _font(face).getlength(character) / _EM


@functools.cache
def _font(face: str) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(FONT_FOLDER / f"Inter-{face}.otf", _EM, layout_engine=ImageFont.Layout.BASIC)


def embedded_faces(page: str) -> str:
    """CSS that holds the faces and alphabets that the page uses."""
    subsets = {"latin": ""}
    if _ANY_EXTENDED.search(page):
        subsets["extended"] = ";unicode-range:" + ",".join(f"U+{low:X}-{high:X}" for low, high in _EXTENDED)
    return "".join(
        _face(face, "data:font/woff2;base64," + _encoded(f"Inter-{face}.{subset}.woff2"), covers)
        for face in _FACES
        if face != "Italic" or "<em>" in page or "<i>" in page or "italic" in page
        for subset, covers in subsets.items()
    )


def linked_faces() -> str:
    """CSS for WeasyPrint, whose fetcher serves these addresses from the package."""
    return "".join(_face(face, f"{_SCHEME}{face}") for face in _FACES)


def linked_files() -> dict[str, Path]:
    return {f"{_SCHEME}{face}": FONT_FOLDER / f"Inter-{face}.otf" for face in _FACES}


def _face(face: str, address: str, more: str = "") -> str:
    weight, style = _FACES[face]
    return f"@font-face{{font-family:Inter;font-weight:{weight};font-style:{style};src:url({address}){more}}}\n"


def _encoded(name: str) -> str:
    return base64.b64encode((FONT_FOLDER / name).read_bytes()).decode()
