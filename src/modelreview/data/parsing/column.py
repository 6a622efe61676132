"""The one place where a column's type is decided: over all its rows, in all the files of a review."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
import polars as pl

from modelreview.data.parsing.categories import as_categories, read_labels, read_text
from modelreview.data.parsing.cells import Cells, blanked, cells_of, mask, missing_numbers
from modelreview.data.parsing.dates import DATE_SHAPE, MONTH, Dates
from modelreview.data.parsing.numbers import CURRENCY, Numbers
from modelreview.data.parsing.strays import Tally, refuse_amounts, stray_error
from modelreview.data.tables.partitions import Partition, Tables
from modelreview.data.words import GAPS_AMONG_NUMBERS

Wanted = Literal["any", "number", "date", "category", "time", "text"]
_VALUE_START = rf"(?i)^\W*(?:{CURRENCY}|{MONTH})?\W*[0-9]"
_LARGEST_EXACT = 10**15


def read_column(tables: Tables, name: str, wanted: Wanted = "any") -> pl.Series:
    """Float64, Datetime, Enum or, where text is wanted, String, with null for a gap."""
    if wanted == "text":
        return read_text(tables, name)
    if wanted == "category":
        return read_labels(tables, name)
    column = _Column(tables, name, wanted)
    if wanted == "number":
        return column.parsed(column.attempt(Numbers), pl.Float64())
    if wanted == "date":
        return column.parsed(column.attempt(Dates), pl.Datetime("us"))
    if wanted == "any" and not column.may_hold_values():
        return as_categories([column.cells(index) for index in range(len(tables.parts))])
    numbers = column.attempt(Numbers)
    if wanted == "any" and column.are_codes(numbers):
        return read_labels(tables, name)
    is_dated = wanted == "time" and any(part.request.reading.date_format for part in tables.parts)
    if column.tally(numbers).holds_values and not (is_dated and column.tally(column.attempt(Dates)).holds_values):
        return column.parsed(numbers, pl.Float64())
    dates = column.attempt(Dates)
    if wanted == "time" or column.tally(dates).holds_values:
        return column.parsed(dates, pl.Datetime("us"))
    for attempt in numbers:
        if isinstance(attempt, Numbers):
            refuse_amounts(attempt)
    return read_labels(tables, name)


def may_be_values(sample: Sequence[str]) -> bool:
    """Whether some cells, all different, could open a column of numbers or dates."""
    text = pl.Series(sample, dtype=pl.String).str.strip_chars()
    is_amount = text.str.contains(rf"(?i)^\W*(?:{CURRENCY})?\W*[0-9][0-9.,'\s]*(e[+-]?[0-9]{{1,3}})?\D{{0,12}}$")
    is_code = text.str.contains(r"^(0[0-9]+|[0-9]{16,})$")
    return 2 * int(((is_amount & ~is_code) | text.str.contains(DATE_SHAPE)).sum()) > len(text)


Attempt = Numbers | Dates | pl.Series  # a Series where the file holds the type itself


class _Column:
    def __init__(self, tables: Tables, name: str, wanted: Wanted) -> None:
        self.parts, self.name, self.wanted = tables.parts, name, wanted
        self.raw = [part.column(name) for part in self.parts]
        self._cells: dict[int, Cells] = {}

    def cells(self, index: int) -> Cells:
        if index not in self._cells:
            self._cells[index] = cells_of(self.parts[index], self.name)
        return self._cells[index]

    def may_hold_values(self) -> bool:
        """True also for nothing but gaps. Plain words, and codes such as A11, need no further look."""
        filled = [index for index, raw in enumerate(self.raw) if raw.null_count() < len(raw)]
        if any(not isinstance(self.raw[index].dtype, pl.Categorical | pl.Boolean) for index in filled):
            return True
        columns = [self.cells(index) for index in filled]
        return any(
            cells.matching("[0-9]" if cells.part.request.reading.units else _VALUE_START).any() for cells in columns
        ) or all((cells.among(GAPS_AMONG_NUMBERS) == cells.filled).all() for cells in columns)

    def attempt(self, kind: type[Numbers] | type[Dates]) -> list[Attempt]:
        attempts: list[Attempt] = []
        for index, raw in enumerate(self.raw):
            is_date = raw.dtype.is_temporal() and not self.parts[index].request.reading.missing
            if raw.null_count() == len(raw) or (self._is_number(raw) if kind is Numbers else is_date):
                attempts.append(raw)
            else:
                cells = self.cells(index)
                attempts.append(kind(cells.without(cells.among(GAPS_AMONG_NUMBERS))))
        return attempts

    def _is_number(self, raw: pl.Series) -> bool:
        if self.wanted == "any" and raw.dtype.is_integer():  # a long one is judged as its text would be
            return float(raw.max()) < _LARGEST_EXACT  # type: ignore[arg-type]
        return raw.dtype.is_numeric()

    def are_codes(self, attempts: Sequence[Attempt]) -> bool:
        coded = [a for a in attempts if isinstance(a, Numbers) and a.are_codes]
        for attempt in coded:
            attempt.cells.part.column_remarks.add(("codes", self.name))
        return bool(coded)

    def tally(self, attempts: Sequence[Attempt]) -> Tally:
        texts = [attempt for attempt in attempts if not isinstance(attempt, pl.Series)]
        typed = [attempt for attempt in attempts if isinstance(attempt, pl.Series)]
        strays = [(a.cells, a.cells.filled & ~a.understood) for a in texts]
        word_rows = sum(int(cells.counts[where].sum()) for cells, where in strays)
        value_rows = sum(int(a.cells.counts[a.understood].sum()) for a in texts) + sum(raw.count() for raw in typed)
        if not word_rows:
            return Tally(value_rows, 0, 0, 0)
        values = max([*(int(a.understood.sum()) for a in texts), *(raw.drop_nulls().n_unique() for raw in typed)])
        words = pl.concat([cells.text.filter(where) for cells, where in strays]).n_unique()
        fractions = any(isinstance(a, Numbers) and a.evidence for a in texts)
        return Tally(value_rows, values, word_rows, words, fractions)

    def parsed(self, attempts: Sequence[Attempt], dtype: pl.DataType) -> pl.Series:
        peers: list[Any] = [attempt for attempt in attempts if not isinstance(attempt, pl.Series)]
        pieces = []
        for index, (part, attempt) in enumerate(zip(self.parts, attempts, strict=True)):
            if isinstance(attempt, pl.Series):
                values = attempt.cast(dtype)
            elif (strays := attempt.cells.filled & ~attempt.understood).any():
                raise stray_error(attempt.cells, strays, attempt.noun)
            else:
                spelt = attempt.values(peers)
                if (strays := attempt.understood & spelt.is_null().to_numpy()).any():
                    raise stray_error(attempt.cells, strays, attempt.noun)
                values = attempt.cells.for_rows(spelt)
            pieces.append(self._finite(index, part, values) if dtype == pl.Float64 else values)
        return pl.concat(pieces) if len(pieces) > 1 else pieces[0]

    def _finite(self, index: int, part: Partition, values: pl.Series) -> pl.Series:
        if missing := missing_numbers(part):
            values = blanked(values, mask(values.is_in(missing)))
        if np.isfinite(float(values.sum())):
            return values
        if values.is_infinite().any():
            cells = self.cells(index)
            infinite = np.zeros(len(cells.text), np.bool_)
            infinite[cells.codes.filter(values.is_infinite()).to_numpy()] = True
            raise stray_error(cells, infinite, "finite number")
        return values.fill_nan(None)
