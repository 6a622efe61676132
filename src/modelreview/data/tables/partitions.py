"""The files of a review, read and set one below another, so that a column is typed once for all of them."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import polars as pl

from modelreview.core.errors import InputError
from modelreview.core.wording import counted, listing
from modelreview.data.readers.frames import is_plain, levels_of
from modelreview.data.readers.source import ReadRequest, Rows, Selection, Source
from modelreview.data.tables.naming import match_names
from modelreview.data.words import fold


@dataclass
class Partition:
    """One source's rows."""

    source: Source
    rows: Rows
    columns: dict[str, pl.Series]  # as they were read, under the review's names
    clashes: dict[str, list[int]]  # names that head several columns which differ, to their positions
    column_remarks: set[tuple[Literal["joined", "codes", "recoded", "serials"], str]] = field(default_factory=set)

    def __len__(self) -> int:
        return self.rows.count

    @property
    def request(self) -> ReadRequest:
        return self.source.request

    def place(self, row: int, column: str | None = None) -> str:
        line = f"{self.source.name}, {self.source.unit} {self.rows.lines[row]}"
        return line if column is None else f"{line}, column '{column}'"

    def clash(self, name: str) -> InputError:
        return self.request.error(
            f"{self.source.name} has several columns called '{name}' (numbers "
            f"{listing(str(at + 1) for at in self.clashes[name])}), and they differ. Rename all but one or, if none is "
            "needed, list the name in data.exclude."
        )

    def column(self, name: str) -> pl.Series:
        """All gaps, where this source lacks the column."""
        if name in self.clashes:
            raise self.clash(name)
        if name not in self.columns:
            return pl.repeat(None, len(self), dtype=pl.Float64, eager=True)
        if not is_plain(self.columns[name].dtype):
            raise self.request.error(
                f"{self.source.name}: column '{name}' holds lists, records or bytes. Give each value a column of its "
                "own, or list it in data.exclude."
            )
        return self.columns[name]


def read_partition(
    source: Source, names: Sequence[str], as_text: Collection[str] = (), hashed: Collection[str] = ()
) -> Partition:
    """Those of `names` that the source has."""
    exact = set(names).intersection(source.names)
    matched = {name: own for name, own in match_names(names, source.names).items() if own == name or own not in exact}
    positions: dict[str, list[int]] = {}
    for position, own in enumerate(source.names):
        positions.setdefault(own, []).append(position)

    def where(chosen: Collection[str]) -> set[int]:
        return {at for name in chosen if name in matched for at in positions[matched[name]]}

    repeated = [name for name, own in matched.items() if len(positions[own]) > 1]
    # Without any column the rows could not be counted.
    selection = Selection(sorted(where(matched)) or [0], where([*as_text, *repeated]), where(hashed))
    rows = source.read(selection) if source.names else Rows({}, 0, range(0), ())
    rows = _without_headers(source, rows)
    copies = {name: [rows.columns.pop(at) for at in positions[own]] for name, own in matched.items()}
    clashes = {name: positions[matched[name]] for name in repeated if not _equal(copies[name])}
    return Partition(source, rows, {name: columns[0] for name, columns in copies.items()}, clashes)


def _without_headers(source: Source, rows: Rows) -> Rows:
    """Appending one export to another repeats its header."""
    named = {
        at: column for at, column in rows.columns.items() if at not in source.unnamed and column.dtype != pl.UInt64
    }
    if len(named) < 2 or not all(isinstance(column.dtype, pl.Categorical) for column in named.values()):
        return rows
    position = {fold(name): at for at, name in reversed(list(enumerate(source.names)))}
    named = dict(sorted(named.items(), key=lambda item: item[1].head(100).n_unique()))  # the cheap ones first
    own = [position[fold(source.names[at])] for at in named]
    headings = []  # for each cell, the position of the column that it names
    for column in named.values():
        found = [position.get(fold(text.lstrip("\ufeff").strip('"'))) for text in levels_of(column)]
        if all(at is None for at in found):
            return rows
        headings.append(pl.Series([*found, None], dtype=pl.Int16).gather(column.to_physical()).fill_null(-1).to_numpy())
    cells = np.column_stack(headings)
    repeats = (cells == own).all(axis=1)
    if (shuffled := (np.sort(cells, axis=1) == sorted(own)).all(axis=1) & ~repeats).any():
        raise source.request.error(
            f"{source.name}, {source.unit} {rows.lines[int(np.argmax(shuffled))]}: the header is repeated here, with "
            "its columns in another order. Keep the exports apart, and name them with a pattern such as 'part-*.csv'."
        )
    if not repeats.any():
        return rows
    source.remarks.add(f"{counted(int(repeats.sum()), 'repeat')} of the header left out")
    kept = np.flatnonzero(~repeats)
    return Rows({at: cut[kept] for at, cut in rows.columns.items()}, len(kept), np.asarray(rows.lines)[kept], rows.last)


def _equal(copies: Sequence[pl.Series]) -> bool:
    if not all(is_plain(copy.dtype) for copy in copies):
        return False
    first, *others = (copy.cast(pl.String).str.strip_chars() for copy in copies)
    return all(first.equals(other) for other in others)


@dataclass(frozen=True)
class Tables:
    parts: Sequence[Partition]

    def __len__(self) -> int:
        return sum(map(len, self.parts))

    def spans(self) -> Iterator[tuple[Partition, slice]]:
        start = 0
        for part in self.parts:
            yield part, slice(start, start + len(part))
            start += len(part)

    def span(self, *roles: str) -> slice:
        """The rows of these roles, which lie together."""
        spans = [span for part, span in self.spans() if part.request.role in roles]
        return slice(spans[0].start, spans[-1].stop) if spans else slice(0, 0)

    def only(self, *roles: str) -> "Tables":
        return Tables([part for part in self.parts if part.request.role in roles])

    def locate(self, row: int) -> tuple[Partition, int]:
        return next((part, row - span.start) for part, span in self.spans() if row < span.stop)

    def place(self, row: int, column: str | None = None) -> str:
        part, row = self.locate(row)
        return part.place(row, column)

    def release(self, name: str) -> None:
        for part in self.parts:
            part.columns.pop(name, None)


def empty_error(source: Source) -> InputError:
    if not source.names:
        return source.request.error(f"{source.name} is empty: it has no header and no rows. Export the table again.")
    return source.request.error(f"{source.name} has a header but no rows. Check the export or query that made it.")
