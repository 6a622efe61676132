"""report.xlsx: every table of the report with all its rows, and the figures behind its charts."""

import io
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import xlsxwriter

from modelreview.core.estimate import Estimate
from modelreview.report.content.blocks import Cell, Facts, Table
from modelreview.report.content.outline import Report
from modelreview.report.content.words import printable
from modelreview.report.formats.full_tables import Sheet, Value, full_tables
from modelreview.report.job import Job

_LONGEST_TEXT = 32_767
_MOST_ROWS = 1_048_000


def write(job: Job, path: Path) -> None:
    result, report = job.result, job.report
    sheets = [_summary(report), *_from_report(report), *full_tables(report.context)]
    content = io.BytesIO()
    # Every text goes through write_string, so none can become a formula or a link.
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        book.set_properties({"title": printable(result.title)[:255], "created": result.record.created})
        title, heading = book.add_format({"bold": True, "font_size": 13}), book.add_format({"bold": True, "bottom": 1})
        for number, sheet in enumerate(sheets, start=1):
            page = book.add_worksheet(re.sub(r"[\[\]:*?/\\']", " ", printable(f"{number} {sheet.title}"))[:31].strip())
            page.write_string(0, 0, printable(sheet.title), title)
            rows: list[Sequence[Value]] = [sheet.headings, *sheet.rows[:_MOST_ROWS]]
            if len(sheet.rows) > _MOST_ROWS:
                rows.append(["The sheet is full. The other rows are in result.json."])
            for line, row in enumerate(rows, start=2):
                for column, value in enumerate(row):
                    if isinstance(value, str) and value:
                        text = printable(value)[:_LONGEST_TEXT]
                        page.write_string(line, column, text, heading if line == 2 else None)
                    elif isinstance(value, int | float):
                        page.write_number(line, column, value)
            for column in range(len(sheet.headings)):
                texts = [value for row in rows[:200] for value in row[column : column + 1] if isinstance(value, str)]
                page.set_column(column, column, min(max([10, *map(len, texts)]) + 2, 70))
            page.freeze_panes(3, 1)
    path.write_bytes(content.getvalue())


def _summary(report: Report) -> Sheet:
    result, page = report.context.result, report.front
    rows: list[Sequence[Value]] = [
        ("Title", result.title),
        ("Basis", page.byline),
        ("Marking", result.report.marking),
        ("Verdict", result.verdict),
        ("Light", page.light),
        ("In words", f"{page.banner.headline}. {page.banner.detail}"),
        ("Selected model", result.selected),
        *(("Summary", paragraph) for paragraph in page.story),
        (page.next_label, page.next_step),
    ]
    return Sheet("Summary", ("Item", "Text"), [row for row in rows if row[1]])


def _from_report(report: Report) -> Iterator[Sheet]:
    for block in (block for section in report.sections for block in section.blocks):
        if isinstance(block, Facts):
            yield Sheet(block.title, ("Item", "Text"), block.entries)
        elif isinstance(block, Table):
            parts = [
                part
                for at, column in enumerate(block.columns)
                if column.heading
                for part in _spread(column.heading, [row[at] for row in block.rows])
            ]
            yield Sheet(
                block.title, [name for name, _ in parts], list(zip(*(cells for _, cells in parts), strict=True))
            )


def _spread(heading: str, cells: Sequence[Cell]) -> Iterator[tuple[str, list[Value]]]:
    """A column's values in full, then the ends of its intervals or its notes."""
    raws = [cell.raw for cell in cells]
    values = [raw.value if isinstance(raw, Estimate) else raw for raw in raws]
    yield heading, [cell.text if value is None else value for cell, value in zip(cells, values, strict=True)]
    if any(isinstance(raw, Estimate) and raw.low is not None for raw in raws):
        for end in ("low", "high"):
            yield f"{heading}, {end}", [getattr(raw, end, None) for raw in raws]
    elif any(cell.note for cell in cells):
        yield f"{heading}, note", [cell.note for cell in cells]
