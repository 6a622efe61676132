"""CSV and its relatives: the separator and the header, from the head of the file alone."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from modelreview.core.system.hashing import file_sha256
from modelreview.data.readers.files import File
from modelreview.data.readers.header import HEAD_ROWS, find_header, name_hits, usual
from modelreview.data.readers.source import Rows, Selection, Source

MAX_LINE_CHARACTERS = 8 * 1024**2
_HEAD_CHARACTERS = 512 * 1024
_FEWEST_HEAD_LINES = 12
_LARGE_BYTES = 2_000_000
_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}
_SPELT_OUT = {"tab": "\t", "\\t": "\t", "space": " "}


def records(lines: Iterable[str], separator: str, *, strict: bool = False, quotes: bool = True) -> Iterator[list[str]]:
    """Split lines into cells, forgiving spaces around quotes and, between columns of spaces, any run of them."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))
    if separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    elif quotes:
        after_quote = re.compile(f'" +(?={re.escape(separator)}|\\r|$)')
        lines = (after_quote.sub('"', line) if '" ' in line else line for line in lines)
    return csv.reader(
        lines, delimiter=separator, quotechar='"' if quotes else None, skipinitialspace=True, strict=strict
    )


class Delimited(Source):
    unit = "line"
    separator: str

    def __init__(self, file: File) -> None:
        request = file.request
        self.file = file
        self.head = _head(file)
        last_lines = [line for line in self.head if line.strip()][-3:] or [""]
        # Before any line is split, which at such a width would itself take long.
        request.check_width(file.name, 1 + max(min(line.count(sign) for line in last_lines) for sign in ",;\t"))
        self.separator = _stated_separator(file) or _likeliest_separator(self.head, file)
        # A row a line, so that a quotation mark in a title cannot swallow the header.
        self.quotes = request.reading.quotes is not False
        rows = [next(records([line], self.separator, quotes=self.quotes), []) for line in self.head]
        ends = list(range(1, len(rows) + 1))
        if self.quotes:
            rows, ends = _join_quoted_lines(self.head, rows, self.separator)
        header = find_header(rows, request, file.name, self.unit)
        self.lines_above = ends[header.body - 1] if header.body else 0
        sample = [row for row in rows[header.body :] if any(map(str.strip, row))]
        names = header.names
        if self.separator in " \t" and _has_row_names(names, sample):
            names = ["", *names]
        read_as = ["text", _SEPARATORS.get(self.separator, f"'{self.separator}' between fields")]
        read_as += file.read_as + [file.encoding] * (file.encoding != "utf-8")
        super().__init__(request, file.name, names, read_as + header.read_as)
        self._sample = sample[request.reading.skip_after_header or 0 :]

    @property
    def sample(self) -> Sequence[Sequence[str]]:
        return self._sample

    @property
    def is_large(self) -> bool:
        return self.file.path.stat().st_size > _LARGE_BYTES

    def read(self, selection: Selection) -> Rows:
        from modelreview.data.readers.delimited_rows import read_rows

        return read_rows(self, selection)

    def sha256(self) -> str:
        return file_sha256(self.file.path)


def _head(file: File) -> list[str]:
    lines: list[str] = []
    size, skipped = 0, file.request.reading.skip_rows or 0
    with file.text() as stream:
        while line := stream.readline(MAX_LINE_CHARACTERS):
            if len(line) == MAX_LINE_CHARACTERS:
                raise file.request.error(
                    f"{file.name}, line {len(lines) + 1}: the line is past the limit of {MAX_LINE_CHARACTERS:,} "
                    "characters. Is this a table?"
                )
            if "\0" in line:
                raise file.not_text(len(lines) + 1)
            lines.append(line)
            size += len(line)
            if len(lines) - skipped >= (HEAD_ROWS if size < _HEAD_CHARACTERS else _FEWEST_HEAD_LINES):
                break
    return lines


def _join_quoted_lines(lines: list[str], rows: list[list[str]], separator: str) -> tuple[list[list[str]], list[int]]:
    """The records, and the line on which each ends. A cell goes on over lines only where its quotes close properly."""
    joined, ends, start = [], [], 0
    while start < len(lines):
        row, length = rows[start], 1
        if lines[start].count('"') % 2:
            rest = iter(lines[start:])
            with suppress(csv.Error):
                row = next(records(rest, separator, strict=True))
                length = len(lines) - start - sum(1 for _ in rest)
        start += length
        joined.append(row)
        ends.append(start)
    return joined, ends


def _stated_separator(file: File) -> str | None:
    stated = file.request.reading.separator
    if stated is None:
        return None
    separator = _SPELT_OUT.get(stated, stated)
    if len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0':
        message = f"{stated!r} cannot separate fields. Give one character, such as ';', or the word tab or space."
        raise file.request.ambiguity("separator", message, ";")
    return separator


def _likeliest_separator(head: list[str], file: File) -> str:
    """The one that splits the rows evenly and brings out the names that the spec expects."""
    lines = [line for line in head[file.request.reading.skip_rows or 0 :] if line.strip()][:60]

    def merit(separator: str) -> tuple[bool, int, float, bool, bool]:
        rows = [next(records([line], separator), []) for line in lines]
        widths = [len(row) for row in rows]
        width = usual(widths)
        full = [row for row in rows if len(row) > 1]
        hits = max(name_hits(full, file.request.expected), default=0)
        even = widths.count(width) / len(widths)
        # Commas and spaces also occur inside values, so at a tie they yield.
        return width > 1 and (separator != " " or even > 0.8), hits, even, separator != " ", separator != ","

    merits = {separator: merit(separator) for separator in _SEPARATORS if any(separator in line for line in lines)}
    best = max(merits, key=merits.__getitem__, default=",")
    return "," if best == " " and not merits[best][0] else best


def _has_row_names(names: list[str], sample: list[list[str]]) -> bool:
    """R's write.table gives the column of row names no heading."""
    one_more = all(len(row) == len(names) + 1 and row[-1].strip() for row in sample)
    return len(sample) > 1 and one_more and len({row[0] for row in sample}) == len(sample)
