"""Page one and the contents, in Word."""

import base64
import io
from collections.abc import Sequence
from html import escape

from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.shared import Pt
from PIL import Image

from modelreview.report.charts.theme import MUTED
from modelreview.report.content.blocks import Cell, Column, Section
from modelreview.report.content.links import Link
from modelreview.report.content.page_one.parts import PageOne
from modelreview.report.content.page_one.picture import Picture
from modelreview.report.content.rich import bold, sentences
from modelreview.report.engines import submit
from modelreview.report.formats.docx.body import add_rows
from modelreview.report.formats.docx.images import bar_image, gauge_image
from modelreview.report.formats.docx.writer import (
    TONES,
    Writer,
    add_image,
    add_link,
    add_text,
    field_mark,
    style_cell,
)

# The colour of the words and of the ground.
_LIGHTS = {
    "red": (TONES["fail"], "#fbefed"),
    "amber": (TONES["warning"], "#fdf6e4"),
    "green": (TONES["pass"], "#edf6f0"),
    "grey": (MUTED, "#f2f4f7"),
}
_LOGO_BOX = (150, 52)
_IN_BOX = (
    '<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}">'
    '<image width="{0}" height="{1}" preserveAspectRatio="xMaxYMid" href="{2}"/></svg>'
)


def add_front(writer: Writer, front: PageOne, logo: str | None) -> None:
    front = front.cut()
    if logo:
        _logo(writer, logo)
    writer.paragraph("MODEL REVIEW", "Kicker")
    title = writer.paragraph(style="Title")
    add_text(title, front.title, size={"short": 0, "medium": 18, "long": 14}[front.title_size])
    writer.paragraph(front.byline, "Note")
    _banner(writer, front)
    if front.attention:
        writer.paragraph("What needs attention", "Heading 2")
        rows = [[item.severity, Cell(sentences(bold(item.headline), item.message))] for item in front.attention]
        _linked_rows(writer, [Column("", 13), Column("")], rows, [item.link for item in front.attention])
    writer.paragraph("The checks raised no warning. " * (not front.attention) + front.attention_note, "Note")
    if front.headlines:
        _headlines(writer, front)
    labelled = (("Purpose.", front.purpose), *(("", text) for text in front.story))
    for label, text in (
        *labelled,
        (f"{front.next_label}.", front.next_step),
        ("Reviewer’s conclusion.", front.conclusion),
    ):
        if text:
            writer.paragraph(sentences(bold(label), text))
    if front.picture:
        _picture(writer, front.picture)
    if front.requirements:
        writer.paragraph("Requirements", "Heading 2")
        columns = [Column("Result", 13), Column("Rule"), Column("Observed", 24, numeric=True)]
        rows = [[item.status, Cell(item.rule), Cell(item.observed)] for item in front.requirements]
        _linked_rows(writer, columns, rows, [item.link for item in front.requirements])


def add_contents(writer: Writer, sections: Sequence[Section]) -> None:
    """Word's own table of contents. It gets its page numbers when it is updated, as only Word knows them."""
    if not sections:
        return
    writer.paragraph("Contents", "TOC Heading", tied=True)
    lines = [
        line
        for section in sections
        for line in (
            ("toc 1", section.name, f"{section.number}  {section.title}"),
            *(("toc 2", each.anchor, each.text) for each in section.listed if each.anchor),
        )
    ]
    for at, (style, anchor, text) in enumerate(lines):
        line = writer.paragraph(style=style, tied=at < len(lines) - 1)
        if at == 0:
            field_mark(line, "begin", r'TOC \o "1-2" \h')
        add_link(line, anchor, text)
    field_mark(line, "end")


def _logo(writer: Writer, address: str) -> None:
    kind, _, encoded = address.partition(",")
    image = base64.b64decode(encoded)
    if "svg" in kind:
        # Inside a drawing of the right size, since its own may be anything.
        (image,) = submit("charts", "as_png", [_IN_BOX.format(*_LOGO_BOX, escape(address))])()
    with Image.open(io.BytesIO(image)) as opened:
        width = min(_LOGO_BOX[0], _LOGO_BOX[1] * opened.width / opened.height)
    line = writer.paragraph()
    line.alignment = WD_ALIGN_PARAGRAPH.RIGHT
    add_image(line, image, "Logo", width)


def _banner(writer: Writer, front: PageOne) -> None:
    colour, ground = _LIGHTS[front.light]
    ((cell,),) = writer.table([100], 1)
    style_cell(cell, ground, left=(colour, 24), bottom=(ground, 4))
    headline, detail = cell.paragraphs[0], cell.add_paragraph()
    headline.style = "Verdict"
    add_text(headline, f"{front.light.title()}: {front.banner.headline}", colour)
    add_text(detail, front.banner.detail)
    headline.paragraph_format.left_indent = detail.paragraph_format.left_indent = Pt(10)


def _headlines(writer: Writer, front: PageOne) -> None:
    (cells,) = writer.table([0] * 4, 1)
    for cell, figure in zip(cells, front.headlines, strict=False):
        add_text(cell.paragraphs[0], figure.plain, bold=True)
        add_text(cell.add_paragraph(style="Table Text"), figure.label, MUTED)
        add_text(cell.add_paragraph(style="Key Figure"), figure.value, size=14 * (len(figure.value) > 8))
        if figure.gauge:
            line = cell.add_paragraph(style="Table Text")
            add_image(line, gauge_image(figure.gauge, writer.accent), figure.gauge.description, 110)
        for text in filter(None, (figure.interval, figure.beside)):
            add_text(cell.add_paragraph(style="Table Text"), text, MUTED)
    writer.paragraph(front.headline_note, "Note")


def _picture(writer: Writer, picture: Picture) -> None:
    writer.paragraph(picture.title, "Heading 2")
    rows = [[Cell(bar.label), Cell(""), Cell(bar.note)] for bar in picture.bars]
    for bar, cells in zip(
        picture.bars, add_rows(writer, [Column("", 23), Column(""), Column("", 37)], rows), strict=True
    ):
        add_image(cells[1].paragraphs[0], bar_image(bar, writer.accent), bar.note, 240)


def _linked_rows(writer: Writer, columns: list[Column], rows: list[list[Cell]], links: list[Link | None]) -> None:
    see = Column("See" * any(column.heading for column in columns), 17, numeric=True)
    for cells, link in zip(add_rows(writer, [*columns, see], [[*row, Cell("")] for row in rows]), links, strict=True):
        if link:
            add_link(cells[-1].paragraphs[0], link.anchor, link.section, writer.accent)
