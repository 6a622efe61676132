"""Excel workbooks: the sheet, its header, and its cells as text."""

import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from datetime import date
from functools import partial
from pathlib import Path
from typing import IO, Literal
from xml.etree.ElementTree import ParseError, fromstring

import fastexcel
import polars as pl

from modelreview.core.errors import did_you_mean, quoted
from modelreview.core.system.hashing import file_sha256
from modelreview.data.readers.files import CHUNK_BYTES, File, as_stream, check_expansion
from modelreview.data.readers.frames import Frame
from modelreview.data.readers.header import HEAD_ROWS, find_header, name_hits
from modelreview.data.words import fold

# A sheet is held as a full rectangle, however few of its cells are filled.
MAX_SHEET_CELLS = 50_000_000
_STATED_CORNER = re.compile(rb'<dimension ref="[A-Z]+\d+:([A-Z]{1,3})(\d{1,9})"')
_FILLED_CELL = re.compile(rb'c r="([A-Z]{1,3})(\d{1,9})"[^>]*(?<!/)>(?!</)')
_FORMULA = re.compile(
    rb'<c r="([A-Z]{1,3})(\d{1,9})"([^>]*)><f(?:[^>]*/>|[^>]*>[^<]*</f>)(?:<v>([^<]*)</v>|<v ?/>)?</c>'
)
_LIKE_THOUSANDS = r"^-?[1-9][0-9]{0,2}\.[0-9]{3}$"


def open_workbook(file: File) -> Frame:
    request, content = file.request, file.expanded()
    try:
        _check_size(file, content)
        book = fastexcel.read_excel(content)
        name, cells = _choose_sheet(file, book)
        header = find_header(_head(cells, file), request, file.name, "row")
        _refuse_uncalculated(file, content, name, range(header.body + 1, len(cells) + 1))
        cells = _exact(
            cells, lambda dtype: book.load_sheet(name, header_row=None, skip_rows=0, dtypes=dtype).to_polars()
        )
        if request.reading.durations:
            cells = cells.select(_as_duration(name) for name in cells.columns)
    except (fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, ParseError) as error:
        raise request.error(
            f"{file.name} cannot be opened as a workbook. If it is an archive, unpack it; if it is damaged or has a "
            "password, save it again as xlsx or CSV."
        ) from error
    return Frame(
        request,
        file.name,
        cells[header.body :, : len(header.names)].lazy(),
        ["Excel", f"sheet '{name}'", *header.read_as],
        header=header.names,
        digest=partial(file_sha256, file.path),
        first_line=header.body + 1,
    )


def _check_size(file: File, content: Path | bytes) -> None:
    with as_stream(content) as stream:
        if stream.read(2) != b"PK":
            return
        archive = zipfile.ZipFile(stream)
        members = archive.infolist()
        check_expansion(file.request, file.name, sum(m.file_size for m in members), file.path.stat().st_size)
        for member in members:
            if "worksheets/" not in member.filename:
                continue
            # The stated corner takes in cells that have only a colour, so a far one calls for a closer look.
            stated = _STATED_CORNER.search(archive.open(member).read(4096))
            if stated and _column_number(stated[1]) * int(stated[2]) <= MAX_SHEET_CELLS:
                continue
            columns, rows = _filled_size(archive.open(member))
            if columns * rows > MAX_SHEET_CELLS:
                raise file.request.error(
                    f"{file.name} has a sheet of {rows:,} rows and {columns:,} columns, past the limit of "
                    f"{MAX_SHEET_CELLS:,} cells. Delete stray cells outside the table, or save it as CSV."
                )


def _refuse_uncalculated(file: File, content: Path | bytes, sheet: str, rows: range) -> None:
    """A library that writes a formula leaves its value empty, or puts 0 and asks for calculation on opening."""
    reading = file.request.reading
    rows = rows[reading.skip_after_header or 0 : len(rows) - (reading.skip_footer or 0)]
    with as_stream(content) as stream:
        if stream.read(2) != b"PK" or "xl/workbook.xml" not in (archive := zipfile.ZipFile(stream)).namelist():
            return
        book = archive.read("xl/workbook.xml")
        path = _sheet_path(archive, book, sheet)
        values: dict[bytes, dict[bytes, bytes]] = {}  # by column, each value with the first row that has it
        for piece in _pieces(archive.open(path)) if path else ():
            for column, row, keys, value in _FORMULA.findall(piece) if b"<f" in piece else ():
                if int(row) in rows:
                    kind = value if value == b"0" else b"some" if value or b't="str"' in keys else b""
                    values.setdefault(column, {}).setdefault(kind, row)
    is_stale = re.search(rb'fullCalcOnLoad="(1|true)"', book)
    for column, found in values.items():
        if row := found.get(b"") or (is_stale and len(found) == 1 and found.get(b"0")):
            raise file.request.error(
                f"{file.name}, sheet '{sheet}', cell {(column + row).decode()}: this formula has never been "
                "calculated, so the file holds no value for it. Open the workbook in a spreadsheet, calculate it, and "
                "save it again."
            )


def _sheet_path(archive: zipfile.ZipFile, book: bytes, sheet: str) -> str | None:
    links = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    stated = [node.attrib for node in fromstring(book).iterfind(".//{*}sheet") if node.get("name") == sheet]
    ids = {value for keys in stated for key, value in keys.items() if key.endswith("}id")}
    target = next((link.get("Target", "") for link in links if link.get("Id") in ids), "")
    path = target[1:] if target.startswith("/") else f"xl/{target}"
    return path if path in archive.namelist() else None


def _pieces(sheet: IO[bytes]) -> Iterator[bytes]:
    """They overlap, so that no cell is lost between two."""
    tail = b""
    while chunk := sheet.read(CHUNK_BYTES):
        yield tail + chunk
        tail = chunk[-10_000:]


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters)))


def _filled_size(sheet: IO[bytes]) -> tuple[int, int]:
    columns, rows = {b"A"}, 0
    for piece in _pieces(sheet):
        if cells := _FILLED_CELL.findall(piece):
            columns.update(letters for letters, _ in cells)
            rows = int(cells[-1][1])
    return max(map(_column_number, columns)), rows


def _head(cells: pl.DataFrame, file: File) -> list[tuple[str, ...]]:
    return cells.head(HEAD_ROWS + min(file.request.reading.skip_rows or 0, len(cells))).fill_null("").rows()


def _choose_sheet(file: File, book: fastexcel.ExcelReader) -> tuple[str, pl.DataFrame]:
    request, stated = file.request, file.request.reading.sheet
    names = book.sheet_names
    if stated is not None:
        names = [name for name in names if fold(name) == fold(stated)]
        if not names:
            message = f"{file.name} has no sheet '{stated}'. {did_you_mean(stated, book.sheet_names)}"
            raise request.ambiguity("sheet", message, book.sheet_names[0])
    loaded = [book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string") for name in names]
    shown = [sheet for sheet in loaded if sheet.height and sheet.visible == "visible"] or loaded[:1]
    if not shown:
        raise request.error(f"{file.name} is empty: it has no sheets.")
    sheets = {sheet.name: sheet.to_polars() for sheet in shown}
    hits = {name: max(name_hits(_head(cells, file), request.expected), default=0) for name, cells in sheets.items()}
    likely = [name for name in sheets if hits[name] == max(hits.values())]
    if len(likely) > 1:
        message = f"{file.name} has several sheets that could be meant: {quoted(likely)}."
        raise request.ambiguity("sheet", f"{message} Name one in {request.setting('sheet')}.", likely[0])
    return likely[0], sheets[likely[0]]


def _exact(cells: pl.DataFrame, load: Callable[[Literal["float", "boolean"]], pl.DataFrame]) -> pl.DataFrame:
    """As text a sheet keeps `007` and words among numbers, but rounds to nine decimals and hides what was a number."""
    exact = []
    truths = None
    for text, number in zip(cells, load("float"), strict=True):
        was_rounded = ((text.cast(pl.Float64, strict=False) != number) & number.is_not_nan()).fill_null(False)
        if was_rounded.any():
            text = number.cast(pl.String).zip_with(was_rounded, text)
        if (doubtful := text.str.contains(_LIKE_THOUSANDS)).any() and not text.str.contains(r"^-?\d+\.\d\d?$").any():
            # Only a cell that holds a number has a truth value. A fourth decimal puts its point beyond doubt.
            truths = load("boolean") if truths is None else truths
            text = (text + "0").zip_with(doubtful.fill_null(False) & truths[text.name].is_not_null(), text)
        exact.append(text.str.strip_prefix("1899-12-31 "))  # how a time of day arrives
    return pl.DataFrame(exact)


def _as_duration(name: str) -> pl.Expr:
    """One of over 24 hours arrives as a date from 1900 on, in a calendar that gives that year a 29 February."""
    text = pl.col(name)
    day = text.str.extract(r"^(190[0-4]-\d\d-\d\d) ").str.to_date("%Y-%m-%d", strict=False)
    days = (day - date(1899, 12, 31)).dt.total_days() + (day >= date(1900, 3, 1)).cast(pl.Int64)
    return pl.coalesce(days.cast(pl.String) + " days" + text.str.slice(10), text).alias(name)
