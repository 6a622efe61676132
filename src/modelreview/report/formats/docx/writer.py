"""A Word document with the report's styles, and the pieces for which python-docx has no call of its own."""

import io
import itertools
from collections.abc import Sequence
from typing import Any

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_TAB_ALIGNMENT
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Emu, Mm, Pt, RGBColor

from modelreview.core.wording import date_text
from modelreview.report.charts.theme import FAIL, INK, MUTED
from modelreview.report.content.rich import spans_of
from modelreview.report.content.words import printable, shorten
from modelreview.result.root import Result

TEXT_WIDTH = Mm(170)
TONES = {"pass": "#1d6b45", "fail": FAIL, "warning": "#8a5a00", "muted": MUTED, "small": MUTED}
RULE = "#d9dde3"
_PAPERS = {"a4": (Mm(210), Mm(297)), "letter": (Mm(215.9), Mm(279.4))}
_FONT = "Arial"  # Inter is not on readers' machines
_EMU_A_PIXEL = 9525
# Size, bold, colour (the accent if empty), and the points before and after.
_STYLES = {
    "Normal": (10, False, INK, 0, 6),
    "Title": (24, True, INK, 0, 4),
    "Heading 1": (14, True, "", 20, 6),
    "Heading 2": (11, True, INK, 12, 4),
    "TOC Heading": (14, True, "", 20, 6),
    "Caption": (9, True, INK, 10, 4),
    "Header": (8, False, MUTED, 0, 0),
    "Footer": (8, False, MUTED, 0, 0),
    "Kicker": (9, True, "", 0, 2),
    "Verdict": (14, True, INK, 6, 2),
    "Key Figure": (20, True, "", 0, 0),
    "Note": (8, False, MUTED, 4, 8),
    "Code": (8, False, INK, 0, 6),
    "Table Text": (8.5, False, INK, 2, 2),
    "Table Heading": (8, True, MUTED, 2, 2),
    "toc 1": (10, False, INK, 0, 2),
    "toc 2": (10, False, INK, 0, 2),
}


def element(tag: str, *children: Any, **attributes: object) -> Any:
    made = OxmlElement(f"w:{tag}", {qn(f"w:{name}"): str(value) for name, value in attributes.items()})
    made.extend(children)
    return made


def add_text(paragraph: Any, text: str, colour: str = "", *, bold: bool = False, size: float = 0) -> list[Any]:
    """Every text goes through here, as the content of a run, so none can become a field or markup."""
    runs = []
    for words, style in spans_of(text):
        run = paragraph.add_run(printable(words))
        run.bold, run.italic = (bold or style == "bold") or None, style == "italic" or None
        run.font.size = Pt(size) if size else None
        if shade := MUTED if style == "muted" else colour:
            run.font.color.rgb = RGBColor.from_string(shade[1:].upper())
        runs.append(run)
    return runs


def field_mark(paragraph: Any, kind: str, instruction: str = "") -> None:
    """A field begins, has its instruction, is separated from what it shows, and ends."""
    paragraph.add_run().element.append(element("fldChar", fldCharType=kind))
    if instruction:
        code = element("instrText")
        code.text = instruction
        paragraph.add_run().element.append(code)
        field_mark(paragraph, "separate")


def add_field(paragraph: Any, instruction: str, shown: str, colour: str = "") -> None:
    field_mark(paragraph, "begin", instruction)
    add_text(paragraph, shown, colour)
    field_mark(paragraph, "end")


def add_link(paragraph: Any, anchor: str, text: str, colour: str = "") -> None:
    runs = [run.element for run in add_text(paragraph, text, colour)]
    link = element("hyperlink", anchor=_bookmark(anchor))
    runs[0].addprevious(link)
    link.extend(runs)


def _bookmark(anchor: str) -> str:
    return anchor.replace("-", "_")[:40]


def style_cell(cell: Any, fill: str = "", **borders: tuple[str, int]) -> None:
    """Each border is a colour and a width in eighths of a point."""
    properties = cell._tc.get_or_add_tcPr()
    sides = [element(side, val="single", sz=width, color=colour[1:]) for side, (colour, width) in borders.items()]
    properties.extend([element("tcBorders", *sides)] * bool(sides))
    properties.extend([element("shd", val="clear", color="auto", fill=fill[1:])] * bool(fill))


def add_image(paragraph: Any, image: bytes, description: str, width: float) -> None:
    shape = paragraph.add_run().add_picture(io.BytesIO(image), width=Emu(round(width * _EMU_A_PIXEL)))
    shape._inline.docPr.set("descr", printable(description))


class Writer:
    def __init__(self, result: Result, accent: str) -> None:
        self.document: Any = docx.Document()
        self.accent = accent
        self._bookmarks = itertools.count(1)
        self._set_styles()
        self._set_page(result)
        properties = self.document.core_properties
        properties.title, properties.author = printable(result.title)[:255], printable(result.about.owner or "")[:255]
        properties.created = properties.modified = result.record.created
        properties.comments, properties.last_modified_by, properties.language = "", "modelreview", "en-GB"

    def paragraph(self, text: str = "", style: str = "Normal", *, tied: bool = False, anchor: str = "") -> Any:
        paragraph = self.document.add_paragraph(style=style)
        paragraph.paragraph_format.keep_with_next = tied or None
        add_text(paragraph, text)
        self.mark(paragraph, anchor)
        return paragraph

    def mark(self, paragraph: Any, anchor: str) -> None:
        """Makes the paragraph a place that a link can lead to."""
        if anchor:
            number, run = next(self._bookmarks), paragraph.add_run().element
            run.addprevious(element("bookmarkStart", id=number, name=_bookmark(anchor)))
            run.addnext(element("bookmarkEnd", id=number))

    def table(self, percentages: Sequence[float], rows: int, *, headed: bool = False) -> list[Sequence[Any]]:
        """The cells of a new table, row by row. Columns of no stated width share the rest."""
        rest = max(100 - sum(percentages), 8 * percentages.count(0)) / max(percentages.count(0), 1)
        shares = [share or rest for share in percentages]
        table = self.document.add_table(0, len(shares), "Report Table")
        table.autofit = False
        for column, share in zip(table.columns, shares, strict=True):
            column.width = Emu(round(TEXT_WIDTH * share / sum(shares)))
        made = [table.add_row() for _ in range(rows)]
        for at, row in enumerate(made):
            heads = headed and at == 0
            row._tr.get_or_add_trPr().extend([element("cantSplit"), *[element("tblHeader")] * heads])
            for cell in row.cells:
                cell.paragraphs[0].style = self._heading_style if heads else self._cell_style
                if heads:
                    style_cell(cell, bottom=(INK, 6))
        return [row.cells for row in made]

    def _set_styles(self) -> None:
        styles = self.document.styles
        for name, (size, bold, colour, before, after) in _STYLES.items():
            if name not in styles:
                builtin = name.startswith("toc")
                styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH, builtin).base_style = styles["Normal"]
            style = styles[name]
            # The default template's own fonts, rules and tabs would win over ours.
            for old in style.element.xpath("w:rPr | w:pPr/w:pBdr | w:pPr/w:tabs"):
                old.getparent().remove(old)
            style.font.name, style.font.size, style.font.bold = _FONT, Pt(size), bold
            style.font.color.rgb = RGBColor.from_string((colour or self.accent)[1:].upper())
            spacing = style.paragraph_format
            spacing.space_before, spacing.space_after, spacing.line_spacing = Pt(before), Pt(after), 1.1
        styles["Code"].font.name = "Courier New"
        styles["Caption"].paragraph_format.keep_with_next = True
        styles["toc 2"].paragraph_format.left_indent = Mm(6)
        for name in ("toc 1", "toc 2"):
            styles[name].paragraph_format.tab_stops.add_tab_stop(TEXT_WIDTH, WD_TAB_ALIGNMENT.RIGHT)
        self._cell_style, self._heading_style = styles["Table Text"], styles["Table Heading"]
        rules = (element(side, val="single", sz=4, color=RULE[1:]) for side in ("bottom", "insideH"))
        margins = (element(side, w=50, type="dxa") for side in ("left", "right"))
        ruled = element("tblPr", element("tblBorders", *rules), element("tblCellMar", *margins))
        styles.add_style("Report Table", WD_STYLE_TYPE.TABLE).element.append(ruled)

    def _set_page(self, result: Result) -> None:
        page = self.document.sections[0]
        page.page_width, page.page_height = _PAPERS[result.report.paper]
        page.left_margin = page.right_margin = Emu((page.page_width - TEXT_WIDTH) // 2)
        page.top_margin, page.bottom_margin = Mm(22), Mm(20)
        header, footer = page.header.paragraphs[0], page.footer.paragraphs[0]
        for line in (header, footer):
            line.style.paragraph_format.tab_stops.add_tab_stop(TEXT_WIDTH, WD_TAB_ALIGNMENT.RIGHT)
        add_text(header, f"{shorten(result.title, 64)}\t{shorten(result.report.marking or '', 140)}")
        add_text(footer, f"Model review as of {date_text(result.as_of)}\tPage ")
        add_field(footer, "PAGE", "1")
        add_text(footer, " of ")
        add_field(footer, "NUMPAGES", "1")
        # Otherwise Word opens it in the mode for old documents.
        for mode in self.document.settings.element.xpath("//w:compatSetting[@w:name='compatibilityMode']"):
            mode.set(qn("w:val"), "15")
