"""Excel workbooks: the sheet, its header, and its cells as text."""

import re
import zipfile
import zlib
from functools import partial
from pathlib import Path

import fastexcel
import polars as pl

from modelreview.core.errors import did_you_mean, quoted
from modelreview.core.hashing import file_sha256
from modelreview.data.sources.files import File, as_stream, check_expansion
from modelreview.data.sources.frames import Frame
from modelreview.data.sources.header import HEAD_ROWS, find_header, name_hits
from modelreview.data.words import fold

# A sheet is held as a full rectangle, however few of its cells are filled.
MAX_SHEET_CELLS = 100_000_000
_LAST_CELL = re.compile(rb'<dimension ref="[A-Z]+\d+:([A-Z]{1,3})(\d{1,9})"')


class _Sheet(Frame):
    writes_points = True


def open_workbook(file: File) -> Frame:
    request, content = file.request, file.expanded()
    try:
        _check_size(file, content)
        book = fastexcel.read_excel(content)
        name, cells = _choose_sheet(file, book)
        numbers = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="float").to_polars()
    except (fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
        raise request.error(
            f"{file.name} cannot be opened as a workbook. If it is an archive, unpack it; if it is damaged or has a "
            "password, save it again as xlsx or CSV."
        ) from error
    header = find_header(_head(cells, file), request, file.name, "row")
    cells = _in_full_precision(cells, numbers)[header.body :, : len(header.names)]
    return _Sheet(
        request,
        file.name,
        cells.lazy(),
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
            if "worksheets/" in member.filename and (corner := _LAST_CELL.search(archive.open(member).read(4096))):
                width = sum((letter - 64) * 26**power for power, letter in enumerate(reversed(corner[1])))
                if width * int(corner[2]) > MAX_SHEET_CELLS:
                    raise file.request.error(
                        f"{file.name} has a sheet that reaches to cell {(corner[1] + corner[2]).decode()}, past the "
                        f"limit of {MAX_SHEET_CELLS:,} cells. Delete the rows and columns outside the table."
                    )


def _head(cells: pl.DataFrame, file: File) -> list[tuple[str, ...]]:
    return cells.head(HEAD_ROWS + min(file.request.reading.skip_rows or 0, len(cells))).fill_null("").rows()


def _choose_sheet(file: File, book: fastexcel.ExcelReader) -> tuple[str, pl.DataFrame]:
    request, stated = file.request, file.request.reading.sheet
    names = book.sheet_names
    if stated is not None:
        names = [name for name in names if fold(name) == fold(stated)]
        if not names:
            message = f"{file.name} has no sheet '{stated}'. {did_you_mean(stated, book.sheet_names)}"
            raise request.doubt("sheet", message, book.sheet_names[0])
    loaded = [book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string") for name in names]
    shown = [sheet for sheet in loaded if sheet.height and sheet.visible == "visible"] or loaded[:1]
    if not shown:
        raise request.error(f"{file.name} is empty: it has no sheets.")
    sheets = {sheet.name: sheet.to_polars() for sheet in shown}
    hits = {name: max(name_hits(_head(cells, file), request.expected), default=0) for name, cells in sheets.items()}
    likely = [name for name in sheets if hits[name] == max(hits.values())]
    if len(likely) > 1:
        message = f"{file.name} has several sheets that could be meant: {quoted(likely)}."
        raise request.doubt("sheet", f"{message} Name one in {request.setting('sheet')}.", likely[0])
    return likely[0], sheets[likely[0]]


def _in_full_precision(cells: pl.DataFrame, numbers: pl.DataFrame) -> pl.DataFrame:
    """Text keeps `007` and words among numbers, but rounds a number to nine decimals: put those digits back."""

    def restored(name: str) -> pl.Expr:
        text, number = pl.col(name), pl.col(f"{name} as number")
        was_rounded = (text.cast(pl.Float64, strict=False) != number) & number.is_not_nan()
        without_day_zero = text.str.strip_prefix("1899-12-31 ")  # how a time of day arrives
        return pl.when(was_rounded).then(number.cast(pl.String)).otherwise(without_day_zero).alias(name)

    return cells.hstack(numbers.rename(lambda name: f"{name} as number")).select(map(restored, cells.columns))
