"""Reads what a spec says about the report's words and look into the result, so that rendering needs no file."""

import base64
import io
import re
from pathlib import Path
from typing import TYPE_CHECKING
from xml.etree import ElementTree

from modelreview.core.errors import InputError, Key, Problem

# The `history` command loads this package, and must stay quick.
if TYPE_CHECKING:
    from modelreview.result.presentation import AboutText, Look
    from modelreview.spec.root import Spec

_LOGO: Key = ("report", "logo")
_TEMPLATES: Key = ("report", "templates")
_MOST_BYTES = 200_000  # which keeps the HTML under 1 MB
_LOGO_PIXELS = (600, 208)
_NOT_INLINE = r"""\s*["']?\s*(?![\s"']|#|data:|\{\{)"""
_LOADS = re.compile(
    rf"""(?:\b(?:src|srcset|poster|background)\s*=|<object\b[^>]*\bdata\s*=|<(?!a\b)[\w:]+\b[^>]*\bhref\s*=|url\()"""
    rf"""{_NOT_INLINE}[^\s>)]*|@import|<!ENTITY|<\?xml-stylesheet""",
    re.IGNORECASE,
)


def presentation(spec: "Spec") -> tuple[str, "AboutText", "Look"]:
    from modelreview.result.presentation import AboutText, Look

    report = spec.report
    problems: list[Problem] = []
    logo, templates = None, {}
    try:
        logo = _read_logo(report.logo) if report.logo else None
    except InputError as error:
        problems += error.problems
    try:
        templates = _read_templates(report.templates) if report.templates else {}
    except InputError as error:
        problems += error.problems
    if problems:
        raise InputError(*problems)
    stated = report.model_dump(include=set(Look.model_fields) - {"logo", "templates"})
    return spec.title, AboutText(**dict(spec.about)), Look(logo=logo, templates=templates, **stated)


def _read_logo(path: Path) -> str:
    content = _read(path, _LOGO)
    if path.suffix.lower() == ".svg":
        _check_svg(path.name, content)
        kind = "svg+xml"
    else:
        kind, content = _shrunk(path.name, content)
    if len(content) > _MOST_BYTES:
        message = f"'{path.name}' takes {len(content):,} bytes, and a logo may take {_MOST_BYTES:,}. Use a smaller one."
        raise InputError.at(_LOGO, message)
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def _check_svg(name: str, content: bytes) -> None:
    _refuse_loads(name, content.decode(errors="replace"), _LOGO)
    try:
        root = ElementTree.fromstring(content)
    except ElementTree.ParseError as error:
        raise InputError.at(_LOGO, f"'{name}' is not valid SVG: {error}. Export it again, or use a PNG.") from error
    if root.tag != "{http://www.w3.org/2000/svg}svg":
        raise InputError.at(_LOGO, f"'{name}' is not an SVG image with its xmlns. Export it again, or use a PNG.")


def _shrunk(name: str, content: bytes) -> tuple[str, bytes]:
    """The picture at a logo's size, in the RGB that PDF/A asks for, and without its metadata."""
    from PIL import Image, ImageOps

    try:
        with Image.open(io.BytesIO(content), formats=["PNG", "JPEG"]) as opened:
            kind = "png" if opened.format == "PNG" else "jpeg"
            image = ImageOps.exif_transpose(opened).convert("RGBA" if kind == "png" else "RGB")
    except (OSError, Image.DecompressionBombError) as error:
        raise InputError.at(_LOGO, f"'{name}' is not a PNG, JPEG or SVG image. Save it as one of those.") from error
    image.thumbnail(_LOGO_PIXELS)
    image.info.clear()
    saved = io.BytesIO()
    image.save(saved, kind, quality=92)
    return kind, saved.getvalue()


def _read_templates(folder: Path) -> dict[str, str]:
    from modelreview.report.formats.templating import check_overrides

    paths = sorted(folder.glob("*.j2"))
    if not paths:
        message = (
            f"'{folder.name}' is not a folder with templates. Put a report.html.j2 in it, with the blocks to replace."
        )
        raise InputError.at(_TEMPLATES, message)
    templates = {}
    for path in paths:
        if path.resolve().parent != folder.resolve():
            raise InputError.at(_TEMPLATES, f"'{path.name}' links to a file outside the folder. Copy that file in.")
        try:
            templates[path.name] = _read(path, _TEMPLATES).decode("utf-8-sig")
        except UnicodeDecodeError as error:
            raise InputError.at(_TEMPLATES, f"'{path.name}' is not UTF-8 text. Save it as UTF-8.") from error
    check_overrides(templates)
    for name, source in templates.items():
        _refuse_loads(name, source, _TEMPLATES)
    return templates


def _read(path: Path, key: Key) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        message = f"cannot read '{path.name}': {error.strerror}. Paths are relative to the spec."
        raise InputError.at(key, message) from error


def _refuse_loads(name: str, source: str, key: Key) -> None:
    """An early and clear word. What holds the line is the page's content policy and the PDF's fetcher."""
    if found := _LOADS.search(source):
        line = source.count("\n", 0, found.start()) + 1
        message = (
            f"'{name}', line {line}, points to another file or address, and a report loads nothing. "
            "Remove that, or embed the content as a data: address."
        )
        raise InputError.at(key, message)
