"""What the HTML needs only on a screen: dark colours, links to the glossary, and the room that a table takes."""

import colorsys
import re
from collections.abc import Iterable, Sequence

from markupsafe import Markup

from modelreview.report.charts.theme import WHITE
from modelreview.report.content.blocks import Facts, Section, Table
from modelreview.report.content.rich import Rich, spans_of
from modelreview.report.typeface import text_width

DARK_PAPER = "#14171d"
_TABLE_SIZE, _NOTE_SIZE, _CELL_PADDING, _GAUGE = 13.5, 11.7, 11, 92  # as in screen.css.j2
_WORDS_ROOM = 130  # a narrower column of sentences is hard to read


def on_dark(colour: str) -> str:
    """The same hue, as far from dark paper as it was from white."""
    if colour == WHITE:
        return DARK_PAPER
    hue, lightness, saturation = colorsys.rgb_to_hls(*(channel / 255 for channel in bytes.fromhex(colour[1:])))
    turned = colorsys.hls_to_rgb(hue, 0.12 + 0.83 * (1 - lightness) ** 0.9, saturation * min(1, 1.5 - lightness))
    return "#" + "".join(f"{round(255 * channel):02x}" for channel in turned)


def dark_drawings(page: str) -> str:
    """CSS that gives each colour in the page's drawings its dark counterpart."""
    used = sorted(set(re.findall(r' (fill|stroke)="(#[0-9a-f]{6})"', page)))
    rules = "".join(f'[{paint}="{colour}"]{{{paint}:{on_dark(colour)}}}' for paint, colour in used)
    return f"@media screen and (prefers-color-scheme: dark){{{rules}}}\n"


def least_width(table: Table) -> int:
    """In pixels. With less room, its rows are set as cards, so that no number is cut or broken."""

    def longest_word(text: str, size: float) -> float:
        return max((text_width(word, size, "SemiBold") for word in text.split()), default=0)

    total = 0.0
    for at, column in enumerate(table.columns):
        widths = [min(longest_word(column.heading, _TABLE_SIZE - 1), _WORDS_ROOM)]
        for cell in (row[at] for row in table.rows[: table.most] if at < len(row)):
            # Figures of equal width are a little wider than the font's usual ones.
            whole = 1.08 * max(text_width(cell.text, _TABLE_SIZE, "SemiBold"), text_width(cell.note, _NOTE_SIZE))
            wrapped = min(whole + 16 * bool(cell.pen), _WORDS_ROOM)
            widths.append(_GAUGE if cell.gauge else whole if column.numeric and cell.raw is not None else wrapped)
        total += max(widths) + _CELL_PADDING
    return round(total)


class Glossary:
    """Links a term's first use in each section to its entry."""

    def __init__(self, sections: Iterable[Section]) -> None:
        lists = [block for each in sections for block in each.blocks if isinstance(block, Facts) and block.defines]
        terms = [term.lower() for block in lists for term, _ in block.entries]
        self._anchors = {term: f"term-{number}" for number, term in enumerate(terms, start=1)}
        either = "|".join(map(re.escape, sorted(filter(None, terms), key=len, reverse=True)))
        self._pattern = re.compile(rf"(?<![\w“-])({either or '(?!)'})(?![\w”-])", re.IGNORECASE)
        self._linked: set[tuple[str, str]] = set()

    def anchor(self, term: str) -> str:
        return self._anchors.get(term.lower(), "")

    def linked(self, text: str, section: str) -> str:
        if isinstance(text, Markup) or getattr(text, "html", None):
            return text
        pieces: list[str] = []
        for span in spans_of(text):
            pieces += [Rich([span])] if span.style else self._split(span.text, section)
        return Markup().join(pieces)

    def _split(self, text: str, section: str) -> Sequence[str]:
        pieces = self._pattern.split(text)
        for at in range(1, len(pieces), 2):
            if (anchor := self.anchor(pieces[at])) and (section, anchor) not in self._linked:
                self._linked.add((section, anchor))
                pieces[at] = Markup('<a class="term" href="#{}">{}</a>').format(anchor, pieces[at])
        return pieces
