"""A section's blocks, in Word."""

from collections.abc import Mapping, Sequence
from typing import Any

from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.shared import Pt

from modelreview.report.charts.plot import FULL
from modelreview.report.charts.theme import GREY, MUTED
from modelreview.report.content.blocks import (
    Block,
    Cell,
    Chart,
    Column,
    Diagram,
    Facts,
    Figure,
    Heading,
    Notice,
    Pair,
    Panels,
    Section,
    SignOff,
    Table,
    Text,
)
from modelreview.report.content.rich import bold, sentences, styled
from modelreview.report.formats.docx.images import gauge_image
from modelreview.report.formats.docx.writer import TONES, Writer, add_field, add_image, add_link, add_text, style_cell

Images = Mapping[int, tuple[bytes, float]]  # by the figure's number: the PNG, and its width in pixels
_MARKS = {"fail": "#fbefed", "warning": "#fdf6e4"}
_TEXT_STYLES = {"": "Normal", "note": "Note", "code": "Code"}


def add_section(writer: Writer, section: Section, images: Images) -> None:
    writer.paragraph(f"{section.number}  {section.title}", "Heading 1", anchor=section.name)
    for block, after in zip(section.blocks, [*section.blocks[1:], None], strict=True):
        _add_block(writer, block, images, before_figure=isinstance(after, Figure | Pair))


def _add_block(writer: Writer, block: Block, images: Images, *, before_figure: bool) -> None:
    match block:
        case Text():
            writer.paragraph(block.text, _TEXT_STYLES[block.style], tied=before_figure)
        case Heading():
            writer.paragraph(block.text, "Heading 2", anchor=block.anchor)
        case Table():
            _table(writer, block)
        case Chart() | Panels() | Diagram():
            _figure(writer, block, images, [writer.paragraph() for _ in range(3)], FULL)
        case Pair():
            rows = writer.table([50, 50], 1)
            for chart, cell in zip(block.charts, rows[0], strict=True):
                style_cell(cell, bottom=("#ffffff", 2))
                _figure(writer, chart, images, [cell.paragraphs[0], cell.add_paragraph(), cell.add_paragraph()], 312)
            _gap(writer)
        case Facts():
            rows_of_facts = [[Cell(term, tone="strong"), Cell(text)] for term, text in block.entries]
            add_rows(writer, [Column("", 24), Column("")], rows_of_facts)
            _gap(writer)
        case Notice():
            _notice(writer, block)
        case SignOff():
            columns = [Column("Role"), Column("Name"), Column("Signature"), Column("Date", 16)]
            for cells in add_rows(writer, columns, [[Cell(role), *[Cell("")] * 3] for role in block.roles]):
                cells[0].paragraphs[0].paragraph_format.space_before = Pt(22)
            _gap(writer)


def add_rows(
    writer: Writer,
    columns: Sequence[Column],
    rows: Sequence[Sequence[Cell]],
    marked: Mapping[int, str] | None = None,
    together: int = 3,
) -> list[Sequence[Any]]:
    """A table with at least `together` rows on either side of a page break. Returns the cells under its headings."""
    headed = any(column.heading for column in columns)
    made = writer.table([column.width for column in columns], len(rows) + headed, headed=headed)
    listed = [[Cell(column.heading) for column in columns]] * headed + list(rows)
    for at, (cells, row) in enumerate(zip(made, listed, strict=True), start=-headed):
        tied = at < len(rows) - 1 and (at < together - 1 or at >= len(rows) - together)
        for place, (cell, content, column) in enumerate(zip(cells, row, columns, strict=False)):
            line = cell.paragraphs[0]
            line.paragraph_format.keep_with_next = tied or None
            if column.numeric:
                line.alignment = WD_ALIGN_PARAGRAPH.RIGHT
            elif place and columns[place - 1].numeric:
                line.paragraph_format.left_indent = Pt(10)
            _fill(line, content)
            if fill := content.shade[0] if content.shade else _MARKS.get((marked or {}).get(at, "")):
                style_cell(cell, fill)
    return made[headed:]


def _fill(line: Any, cell: Cell) -> None:
    if cell.pen:
        add_text(line, "● ", cell.pen.colour)
    colour = cell.shade[1] if cell.shade else TONES.get(cell.tone, "")
    add_text(line, cell.text, colour, bold=cell.tone in ("strong", "pass", "fail", "warning"))
    if cell.note:
        add_text(line, f"\n{cell.note}", MUTED, size=7.5)


def _caption(writer: Writer, line: Any, kind: str, block: Table | Figure) -> None:
    line.style = "Caption"
    add_text(line, f"{kind} ", writer.accent)
    add_field(line, rf"SEQ {kind} \* ARABIC", str(block.number), writer.accent)
    add_text(line, f"  {block.title}")


def _table(writer: Writer, table: Table) -> None:
    _caption(writer, writer.paragraph(anchor=table.anchor), "Table", table)
    rows = table.rows[: table.most]
    made = add_rows(writer, table.columns, rows, table.marked, table.rows_kept_together)
    for at in table.marked:
        writer.mark(made[at][0].paragraphs[0], table.row_anchor(at))
    for cells, row in zip(made, rows, strict=True):
        for cell, content in zip(cells, row, strict=False):
            if content.gauge:
                add_image(cell.paragraphs[0], gauge_image(content.gauge, writer.accent), content.gauge.description, 78)
    if note := sentences(table.caption, table.left_out_note):
        for cell in made[-1] if made else ():
            cell.paragraphs[0].paragraph_format.keep_with_next = True
        writer.paragraph(note, "Note")
    else:
        _gap(writer)


def _figure(writer: Writer, figure: Figure, images: Images, lines: list[Any], room: float) -> None:
    title, picture, caption = lines
    image, width = images[figure.number]
    _caption(writer, title, "Figure", figure)
    writer.mark(title, getattr(figure, "anchor", ""))
    add_image(picture, image, figure.alt, min(width, room))
    picture.paragraph_format.keep_with_next, picture.paragraph_format.space_after = True, Pt(0)
    caption.style = "Note"
    add_text(caption, figure.caption)


def _notice(writer: Writer, notice: Notice) -> None:
    colour = TONES.get(notice.tone, GREY)
    ((cell,),) = writer.table([100], 1)
    style_cell(cell, left=(colour, 18), bottom=("#ffffff", 2))
    add_text(cell.paragraphs[0], notice.label, colour, bold=True)
    add_text(cell.paragraphs[0], f" · {notice.code}", MUTED)
    writer.mark(cell.paragraphs[0], notice.anchor)
    details = (sentences(styled(f"{term}:", "muted"), text) for term, text in notice.details)
    for text in (sentences(bold(notice.headline), notice.message), *details):
        add_text(cell.add_paragraph(style="Table Text"), text)
    for anchor, words in notice.links:
        add_link(cell.add_paragraph(style="Table Text"), anchor, words, writer.accent)
    for line in cell.paragraphs:
        line.paragraph_format.left_indent = Pt(6)
    _gap(writer)


def _gap(writer: Writer) -> None:
    """Word joins two tables that have no paragraph between them."""
    spacing = writer.paragraph().paragraph_format
    spacing.line_spacing, spacing.space_after = Pt(6), Pt(0)
