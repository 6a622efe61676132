"""Finding the header among the first rows of a text file or a sheet."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from modelreview.data.readers.source import ReadRequest
from modelreview.data.words import NUMBER_LIKE, fold, is_numbered_name

HEAD_ROWS = 200
_SEARCHED_ROWS = 60

Cells = Sequence[str]


@dataclass(frozen=True)
class Header:
    names: list[str]
    body: int  # the position of the first row below it
    read_as: list[str]


def filled(row: Cells) -> int:
    return sum(1 for cell in row if cell.strip())


def used_width(row: Cells) -> int:
    return next((end for end in range(len(row), 0, -1) if row[end - 1].strip()), 0)


def usual(widths: Sequence[int]) -> int:
    """The commonest width, and at a tie the larger."""
    counts = Counter(widths)
    return max(counts, key=lambda width: (counts[width], width), default=0)


def name_hits(rows: Sequence[Cells], expected: Sequence[str]) -> list[int]:
    """How many of the expected names each row holds."""
    wanted = {fold(name) for name in expected}
    return [len(wanted.intersection(map(fold, row))) if wanted else 0 for row in rows[:_SEARCHED_ROWS]]


def find_header(rows: Sequence[Cells], request: ReadRequest, name: str, unit: str) -> Header:
    reading = request.reading
    skipped = reading.skip_rows or 0
    candidates = [index for index in range(skipped, len(rows)) if any(map(str.strip, rows[index]))]
    if not candidates:
        if skipped:
            raise request.error(f"{name} has nothing below {unit} {skipped}. Lower {request.setting('skip_rows')}.")
        return Header([], len(rows), [])
    if not reading.header:
        width = max(used_width(rows[index]) for index in candidates)
        width = max(width, min(len(reading.columns or ()), len(rows[candidates[0]])))  # a named column may be empty
        return Header(_stated_names(request, name, width), candidates[0], ["no header"])
    if reading.columns is not None:
        message = f"{request.setting('columns')} names the columns of a file without a header: add 'header: false'."
        raise request.ambiguity("header", message, False)
    index = candidates[0]
    if reading.skip_rows is None:
        index = candidates[_likeliest([rows[index] for index in candidates[:_SEARCHED_ROWS]], request.expected)]
    if "header" not in reading.model_fields_set and _is_a_record(rows[index], request.expected):
        raise request.ambiguity(
            "header",
            f"{name}, {unit} {index + 1}: this looks like a record, not like column names. If the file has no header, "
            f"set {request.setting('header')} to false: its columns are then column_1 to column_{len(rows[index])}. "
            "If these are the names, set it to true.",
            False,
            "the first row is a record" if any(map(is_numbered_name, request.expected)) else None,
        )
    return Header(list(rows[index]), index + 1, [f"header on {unit} {index + 1}"] if index else [])


def _stated_names(request: ReadRequest, name: str, width: int) -> list[str]:
    names = request.reading.columns
    if names is None:
        return [f"column_{number}" for number in range(1, width + 1)]
    if len(names) != width:
        raise request.error(f"{name} has {width} columns, but {request.setting('columns')} lists {len(names)}.")
    return list(names)


def _likeliest(rows: Sequence[Cells], expected: Sequence[str]) -> int:
    """The first row that has the expected names and is about as full as the rest, which a title is not."""
    hits = name_hits(rows, expected)
    fullness = [filled(row) for row in rows]
    width = usual(fullness)
    named = [index for index, count in enumerate(hits) if count == max(hits)]
    first = next((index for index in named if 2 * fullness[index] > width), named[0])
    # A group's name may also be a column's. A class may be too, but then it comes again further down.
    if named[named.index(first) :] == [first, first + 1] and fullness[first + 1] > fullness[first]:
        below = rows[first + 1]
        return first if any(NUMBER_LIKE.fullmatch(cell.strip()) for cell in below) else first + 1
    return first


def _is_a_record(row: Cells, expected: Sequence[str]) -> bool:
    cells = [cell.strip() for cell in row if cell.strip()]
    if name_hits([row], expected)[0] or cells == [str(position) for position in range(len(cells))]:
        return False
    return 3 * sum(1 for cell in cells if NUMBER_LIKE.fullmatch(cell)) >= len(cells)
