"""A text file that Polars would misread or refuse, checked a record at a time and written again as a regular one."""

import csv
import io
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from modelreview.core.arrays import Ints
from modelreview.core.errors import InputError
from modelreview.core.wording import counted
from modelreview.data.readers.delimited import Delimited, records
from modelreview.data.readers.header import used_width

Record = tuple[int, list[str]]  # the line on which it starts, and its cells
_LONGEST_FOOTER = 10


def rewritten(source: Delimited) -> tuple[bytes, Ints, list[str]]:
    """The content, each row's line, and the last row."""
    width = len(source.names)
    shorts = _ShortRows(source, max(set(range(width)) - source.unnamed, default=0) + 1)
    buffer = io.StringIO()
    writer = csv.writer(buffer, delimiter=source.separator)
    writer.writerow(range(width))  # so that no first cell can pass for the mark of a compressed file
    lines: list[int] = []
    row: list[str] = []
    for line, row in _body(source, shorts):
        if len(row) > width and used_width(row) > width:
            raise source.request.error(
                f"{_width_message(source, line, row, shorts.needed)}, the last being '{source.names[-1]}'. Put quotes "
                f"around a value that holds the separator or, if {source.separator!r} is not the separator, set "
                f"{source.request.setting('separator')}."
            )
        shorts.add(len(lines), line, row)
        writer.writerow(row[:width] + [""] * (width - len(row)))
        lines.append(line)
    shorts.check(len(lines))
    return buffer.getvalue().encode(), np.array(lines, np.int64), row


def _body(source: Delimited, shorts: "_ShortRows") -> Iterator[Record]:
    reading = source.request.reading
    waiting: deque[Record] = deque()
    for record in islice(_filled_records(source, shorts), reading.skip_after_header or 0, None):
        waiting.append(record)
        if len(waiting) > (reading.skip_footer or 0):
            yield waiting.popleft()


def _filled_records(source: Delimited, shorts: "_ShortRows") -> Iterator[Record]:
    request, line = source.request, source.lines_above + 1
    plain_text = f"If quotation marks are plain text in this file, set {request.setting('quotes')} to false."
    spanned: list[str] = []

    def lines() -> Iterator[str]:
        with source.file.text() as stream:
            for text in islice(stream, source.lines_above, None):
                spanned.append(text)
                yield text

    try:
        for row in records(lines(), source.separator, strict=True, quotes=source.quotes):
            if len(spanned) > 1 and request.reading.quotes is None and _are_records(source, spanned, row):
                column = next(
                    name for name, cell in zip(source.names, row, strict=True) if "\n" in cell or "\r" in cell
                )
                raise request.ambiguity(
                    "quotes",
                    f"{source.name}, line {line}, column '{column}': a quotation mark opens a value that runs to line "
                    f"{line + len(spanned) - 1}, though each of these lines looks like a row. {plain_text} If it is "
                    "one value, set it to true.",
                    False,
                    "quotation marks are plain text: taken as quotes, they would join rows",
                )
            if any(map(str.strip, row)):
                shorts.unended = None if spanned[-1].endswith(("\n", "\r")) else line
                yield line, row
            line += len(spanned)
            spanned.clear()
    except csv.Error as error:
        raise request.ambiguity(
            "quotes",
            f"{source.name}, line {line}: a quotation mark opens a value and does not close it. Close it, and write "
            f'a quotation mark inside a quoted value twice (""). {plain_text}',
            False,
        ) from error


def _are_records(source: Delimited, lines: list[str], row: list[str]) -> bool:
    """Each has the header's fields, and its separators are not the commas of prose."""
    separator, width = source.separator, len(source.names)
    filled = [line for line in lines if line.strip()]
    is_prose = separator != "\t" and all(f"{separator} " in cell for cell in row if separator in cell)
    are_whole = 10 * sum(line.count(separator) == width - 1 for line in filled) > 9 * len(filled)
    return len(row) == width > 1 and are_whole and not (is_prose and len(filled) < 10)


@dataclass
class _ShortRows:
    """Some programs leave off a row's last fields where they are empty. A damaged row has no such peers."""

    source: Delimited
    needed: int
    rows: list[tuple[int, Record]] = field(default_factory=list)  # with their positions among all rows
    ending_empty: int = 0  # of the whole rows
    unended: int | None = None  # the file's last line, if it has no line end

    def add(self, position: int, line: int, row: list[str]) -> None:
        if len(row) < self.needed:
            self.rows.append((position, (line, row)))
        else:
            self.ending_empty += not row[self.needed - 1].strip()

    def check(self, total: int) -> None:
        if not self.rows:
            return
        positions = [position for position, _ in self.rows]
        is_scattered = len(positions) >= 3 and positions[-1] - positions[0] >= len(positions)
        is_usual = 2 * self.ending_empty > total - len(positions) or (self.ending_empty and len(positions) >= 3)
        is_habit = (is_scattered or is_usual) and self.source.separator != " "
        widths = np.bincount([len(row) for _, (_, row) in self.rows])
        for at, (position, (line, row)) in enumerate(self.rows):
            has_peers = widths[len(row)] > 1 or len(row) == self.needed - 1
            follows_peer = at and positions[at - 1] == position - 1 and len(self.rows[at - 1][1][1]) == len(row)
            if not is_habit or not has_peers or _is_a_note(row) or (line == self.unended and not follows_peer):
                raise self._error(line, row, total - position, len(positions) - at)
        self.source.remarks.add(f"{counted(len(positions), 'short row')} filled up with empty fields")

    def _error(self, line: int, row: list[str], rows_left: int, shorts_left: int) -> InputError:
        request = self.source.request
        message = f"{_width_message(self.source, line, row, self.needed)}, so it stops before "
        message += f"'{self.source.names[len(row)]}'."
        if rows_left != shorts_left or rows_left > _LONGEST_FOOTER:
            return request.error(f"{message} Mend the row, or check {request.setting('separator')}.")
        footer = (request.reading.skip_footer or 0) + rows_left
        message += (
            f" If the file was cut short, copy it again. If it ends in notes, set {request.setting('skip_footer')}"
        )
        guess = "notes end the file" if _is_a_note(row) else None
        return request.ambiguity("skip_footer", f"{message} to {footer}.", footer, guess)


def _is_a_note(row: list[str]) -> bool:
    return len(row) == 1 and " " in row[0].strip()


def _width_message(source: Delimited, line: int, row: list[str], width: int) -> str:
    return f"{source.name}, line {line}: this row has {counted(len(row), 'field')}, but the table has {width} columns"
