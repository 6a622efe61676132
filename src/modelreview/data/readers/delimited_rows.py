"""The rows of a text file. Polars reads a regular file directly; any other is first rewritten as a regular one."""

import io
import re
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np
import polars as pl

from modelreview.core.arrays import Ints
from modelreview.data.readers.delimited import Delimited, records
from modelreview.data.readers.files import CHUNK_BYTES, as_stream
from modelreview.data.readers.frames import filled_rows, hashed, own_categories
from modelreview.data.readers.irregular import rewritten
from modelreview.data.readers.plain_columns import plain_columns, strictly_parsed
from modelreview.data.readers.source import Rows, Selection


def read_rows(source: Delimited, selection: Selection) -> Rows:
    content = source.file.utf8()
    if _starts_regularly(source):
        with suppress(pl.exceptions.PolarsError, OSError):
            if rows := _read_regular(source, content, selection):
                return rows
    content, lines, last = rewritten(source)
    if not len(lines):
        return Rows({at: pl.Series(dtype=own_categories()) for at in selection.positions}, 0, lines, last)
    frame = _collect(source, content, 1, selection)
    return Rows(dict(zip(selection.positions, frame, strict=True)), len(lines), lines, last)


def _starts_regularly(source: Delimited) -> bool:
    reading, head = source.request.reading, "".join(source.head)
    return not (
        reading.skip_after_header
        or reading.skip_footer
        or source.separator == " "
        or not source.quotes
        or len(source.names) == 1
        or f'{source.separator} "' in head
        or re.search("\r(?!\n)", head)
    )


def _scan(source: Delimited, content: Path | bytes, skip: int, types: dict[int, pl.DataType]) -> pl.LazyFrame:
    return pl.scan_csv(
        content,
        has_header=False,
        separator=source.separator,
        skip_lines=skip,
        schema={str(position): types.get(position, pl.String()) for position in range(len(source.names))},
        raise_if_empty=False,
        glob=False,
    )


def _collect(source: Delimited, content: Path | bytes, skip: int, selection: Selection) -> pl.DataFrame:
    def attempt(plain: Mapping[int, str], *, among_gaps: bool = False) -> pl.DataFrame:
        types: dict[int, pl.DataType] = {}
        columns = []
        for at in selection.positions:
            column = pl.col(str(at))
            if at in selection.hashed:
                column = hashed(column)
            elif at not in plain:
                types[at] = own_categories()
            elif plain[at] == "." and not among_gaps:
                types[at] = pl.Float64()
            else:
                column = strictly_parsed(column, plain[at], among_gaps=among_gaps)
            columns.append(column)
        return _scan(source, content, skip, types).select(columns).collect()

    if plain := plain_columns(source, selection):
        for among_gaps in (False, True):
            with suppress(pl.exceptions.PolarsError):
                frame = attempt(plain, among_gaps=among_gaps)
                source.remarks.update(["decimal commas"] * ("," in plain.values()))
                return frame
    return attempt({})


def _read_regular(source: Delimited, content: Path | bytes, selection: Selection) -> Rows | None:
    """None unless every line that is not blank is one record of the header's width, which Polars does not check."""
    with ThreadPoolExecutor(1) as pool:
        shape = pool.submit(_shape, source, content)
        frame = _collect(source, content, source.lines_above, selection)
        count, uneven = shape.result()
    if count != len(frame):
        return None
    kept = filled_rows(frame, _scan(source, content, source.lines_above, {}))
    if len(uneven) and (kept is None or np.isin(uneven, kept).any()):
        return None
    first = source.lines_above + 1
    lines = range(first, first + count) if kept is None else kept + first
    frame = frame if kept is None else frame[kept]
    return Rows(dict(zip(selection.positions, frame, strict=True)), len(lines), lines, _last_row(source, content))


def _shape(source: Delimited, content: Path | bytes) -> tuple[int | None, Ints]:
    """The number of lines, or None if a quoted value runs over several, and those of another width than the header."""
    separator, width = source.separator.encode(), len(source.names)
    others = bytes(set(range(256)) - set(separator + b'"\n'))
    regular = separator * (width - 1) + b"\n"
    count, uneven = 0, [np.empty(0, np.int64)]
    with as_stream(content) as stream:
        for _ in range(source.lines_above):
            stream.readline()
        while chunk := stream.read(CHUNK_BYTES) + stream.readline():
            marks = chunk.translate(None, others) + (b"" if chunk.endswith(b"\n") else b"\n")
            lines = marks.count(b"\n")
            outside_quotes = b"".join(marks.replace(b'""', b"").split(b'"')[::2])
            if len(outside_quotes) != lines * width or outside_quotes != regular * lines:
                ends = np.flatnonzero(np.frombuffer(outside_quotes, np.uint8) == ord("\n"))
                if len(ends) != lines:
                    return None, uneven[0]
                uneven.append(count + np.flatnonzero(np.diff(ends, prepend=-1) != width))
            count += lines
    return count, np.concatenate(uneven)


def _last_row(source: Delimited, content: Path | bytes) -> list[str]:
    with as_stream(content) as stream:
        stream.seek(max(0, stream.seek(0, io.SEEK_END) - CHUNK_BYTES // 8))
        tail = stream.read().decode(errors="replace").rstrip(f"\r\n\t {source.separator}")
    return next(records(tail.splitlines()[-1:], source.separator), [])
