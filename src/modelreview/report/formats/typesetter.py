"""The engine that sets HTML as tagged PDF/A-3a."""

import contextlib
import functools
import logging
import re
import threading
from collections.abc import Iterator
from datetime import datetime
from itertools import pairwise
from typing import Any

from modelreview.core.errors import ReviewError
from modelreview.report import typeface
from modelreview.report.formats.system import no_pango

try:
    import weasyprint
    from weasyprint.text.fonts import FontConfiguration
    from weasyprint.urls import URLFetcher, URLFetcherResponse
except OSError as error:
    raise no_pango() from error

_VARIANT = "pdf/a-3a"
_LEAST_FILLED = 0.675  # of the paper's height
_MOST_ADDED = 70  # pixels, above a block
_STAND_IN = "□"
_NO_GLYPH = re.compile(r"^\.notdef glyph .*\(U\+([0-9A-F]+)\)$", re.DOTALL)
_PRIVATE_USE = re.compile("[\ue000-\uf8ff\U000f0000-\U0010ffff]")  # PDF/A forbids them, as they have no meaning
_one_at_a_time = threading.Lock()


class _Fetcher(URLFetcher):
    """Serves our fonts and inline data, and nothing else."""

    def __init__(self) -> None:
        super().__init__(allowed_protocols={"data"})

    def fetch(self, url: str, headers: Any = None) -> Any:
        if font := typeface.linked_files().get(url):
            return URLFetcherResponse(url, font.read_bytes())
        return super().fetch(url, headers)


def warm() -> None:
    _write('<html lang="en"><title>a</title><h1>a</h1><p><b>b</b><svg><text>c</text></svg>', [])


def typeset(page: str, attached: dict[str, tuple[str, str]], created: datetime) -> tuple[bytes, str]:
    """The PDF, and the characters that no font covers. `attached` gives each file's text and relationship."""
    missing = set(_PRIVATE_USE.findall(page))
    while True:
        attachments = [
            weasyprint.Attachment(string=text, name=name, created=created, modified=created, relationship=relationship)
            for name, (text, relationship) in attached.items()
        ]
        with _complaints() as complaints:
            pdf = _write(page.translate(dict.fromkeys(map(ord, missing), _STAND_IN)) if missing else page, attachments)
        # WeasyPrint only logs that it dropped a picture or a glyph.
        if errors := [record.getMessage() for record in complaints if record.levelno >= logging.ERROR]:
            raise ReviewError(f"Part of the PDF could not be drawn: {errors[0][:300]}")
        found = {chr(int(match[1], 16)) for record in complaints if (match := _NO_GLYPH.match(record.getMessage()))}
        if found <= missing:
            return pdf, "".join(sorted(missing))
        # The empty glyph is not valid PDF/A, so the pages are set again with a stand-in.
        missing |= found


def whole_on_first_page(page: str) -> set[str]:
    """The ids of the elements that begin and end on the first page."""
    with _complaints():
        first, *others = _laid_out(_parsed(page)).pages
    return set(first.anchors).difference(*(other.anchors for other in others))


def _parsed(page: str) -> Any:
    return weasyprint.HTML(string=page, url_fetcher=_Fetcher())


def _laid_out(html: Any, more_css: str = "") -> Any:
    fonts, faces = _fonts()
    sheets = [faces, weasyprint.CSS(string=more_css)] if more_css else [faces]
    return html.render(font_config=fonts, stylesheets=sheets, pdf_variant=_VARIANT)


def _write(page: str, attachments: list[Any]) -> bytes:
    html = _parsed(page)
    document = _laid_out(html)
    if spacing := "".join(_spread(each, after) for each, after in pairwise(document.pages[1:])):
        document = _laid_out(html, spacing)
    pdf: bytes = document.write_pdf(attachments=attachments, pdf_variant=_VARIANT, finisher=_without_smoothing)
    return pdf


def _spread(page: Any, after: Any) -> str:
    """A page that ends early, because what follows must stay together, shares some of that room among its blocks."""
    blocks = {name: box for name, box in page.anchors.items() if name.startswith(("block-", "free-"))}
    top = min((box[1] for box in page.anchors.values()), default=0)
    lacking = _LEAST_FILLED * page.height - max((box[3] for box in blocks.values()), default=page.height)
    free = [name for name, box in blocks.items() if name.startswith("free-") and box[1] > top + 30]
    if lacking <= 0 or not free or not blocks.keys().isdisjoint(after.anchors):
        return ""
    return (
        ",".join(f"#{name}" for name in free) + f"{{padding-top:{min((lacking + 70) / len(free), _MOST_ADDED):.0f}px}}"
    )


def _without_smoothing(_: Any, pdf: Any) -> None:
    """WeasyPrint asks viewers to smooth a logo or a colour emoji, which PDF/A forbids."""
    for item in pdf.objects:
        getattr(item, "extra", {}).pop("Interpolate", None)


@functools.cache
def _fonts() -> tuple[Any, Any]:
    fonts = FontConfiguration()
    return fonts, weasyprint.CSS(string=typeface.linked_faces(), font_config=fonts, url_fetcher=_Fetcher())


@contextlib.contextmanager
def _complaints() -> Iterator[list[logging.LogRecord]]:
    """What WeasyPrint logs meanwhile, which is kept from the user's own log."""
    records: list[logging.LogRecord] = []
    logger = logging.getLogger("weasyprint")

    def keep(record: logging.LogRecord) -> bool:
        records.append(record)
        return False

    with _one_at_a_time:
        level, disabled = logger.level, logger.disabled
        logger.setLevel(logging.WARNING)
        logger.disabled = False
        logger.addFilter(keep)
        try:
            yield records
        finally:
            logger.removeFilter(keep)
            logger.setLevel(level)
            logger.disabled = disabled
