"""A column as its distinct spellings, so that each is parsed once however many rows have it."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from modelreview.core.arrays import Bools, Ints
from modelreview.data.readers.frames import levels_of
from modelreview.data.tables.partitions import Partition
from modelreview.data.words import GAPS

_LONGEST_SHOWN = 60
_FEW = 100
_PIECE = 1_000_000  # rows
_DIRECTLY_NUMBERED = 1_000
# Marks without width, which come along when a value is pasted from a web page.
_INVISIBLE = "\u200b\u200e\u200f\u202a\u202c\u202d\u2060\ufeff"
# Exports write ="007" or '-12 to keep a spreadsheet from changing a number.
_GUARDED_NUMBER = r"""^(?:="([+-]?[0-9][0-9.,]*)"|'([+-]?[0-9][0-9.,]*))$"""


def mask(test: pl.Series) -> Bools:
    return (test.fill_null(False) if test.has_nulls() else test).to_numpy()


def blanked(values: pl.Series, where: Bools) -> pl.Series:
    return values.zip_with(pl.Series(~where), values.clear(1)) if where.any() else values


def gathered(values: pl.Series, codes: pl.Series) -> pl.Series:
    """In pieces, since Polars first makes a wide copy of narrow codes."""
    if len(codes) <= _PIECE:
        return values.gather(codes)
    pieces = [values.gather(codes.slice(start, _PIECE)) for start in range(0, len(codes), _PIECE)]
    return pl.concat(pieces, rechunk=True)


def shown(value: object) -> str:
    text = " ".join(str(value).split())
    return f"'{text}'" if len(text) <= _LONGEST_SHOWN else f"'{text[:_LONGEST_SHOWN]}...'"


@dataclass(frozen=True)
class Cells:
    part: Partition
    name: str
    text: pl.Series  # the spellings, without spaces around them; null for those that mean a gap
    counts: Ints  # the rows with each spelling
    codes: pl.Series  # each row's position in `text`

    @property
    def filled(self) -> Bools:
        return self.text.is_not_null().to_numpy()

    def matching(self, pattern: str) -> Bools:
        return mask(self.text.str.contains(pattern))

    def among(self, words: Collection[str]) -> Bools:
        if len(self.text) <= _FEW:  # thousands of columns would add up Polars' cost for each call
            return np.array([text is not None and text.lower() in words for text in self.text.to_list()], np.bool_)
        return mask(self.text.str.to_lowercase().is_in(list(words)))

    def without(self, gaps: Bools) -> Self:
        return replace(self, text=blanked(self.text, gaps))

    def for_rows(self, values: pl.Series) -> pl.Series:
        """From a value for each spelling to a value for each row."""
        return gathered(values, self.codes) if len(values) else values.extend_constant(None, len(self.codes))

    def first_row(self, where: Bools) -> int:
        return int(np.argmax(mask(self.for_rows(pl.Series(where)))))

    def at(self, row: int) -> str:
        return self.text[self.codes[row]]

    def point_to(self, where: Bools) -> str:
        """The start of a message about the first of these spellings: its place and its text."""
        row = self.first_row(where)
        return f"{self.part.place(row, self.name)}: {shown(self.at(row))}"


def cells_of(part: Partition, name: str, kept: Collection[str] = ()) -> Cells:
    """Words in `kept`, which are in lower case, are no gaps unless `missing` says so."""
    text, codes = _spellings(part.column(name))
    counts = np.zeros(len(text), np.int64)
    for start in range(0, len(codes), _PIECE):  # bincount makes a wide copy of what it is given
        counts += np.bincount(codes.slice(start, _PIECE).drop_nulls().to_numpy(), minlength=len(text))
    text = text.str.strip_chars().str.strip_chars(f" {_INVISIBLE}").str.replace(_GUARDED_NUMBER, "${1}${2}")
    cells = Cells(part, name, text, counts, codes)
    stated = [word.strip().lower() for word in part.request.reading.missing]
    gaps = (counts == 0) | cells.among(GAPS.difference(kept).union(stated))
    if numbers := missing_numbers(part):
        gaps |= mask(cells.text.str.replace(r",(\d{1,2}|\d{4,})$", ".$1").cast(pl.Float64, strict=False).is_in(numbers))
    return cells.without(gaps)


def missing_numbers(part: Partition) -> list[float]:
    stated = [word.strip().replace(",", ".") for word in part.request.reading.missing]
    return pl.Series(stated).cast(pl.Float64, strict=False).drop_nulls().to_list() if stated else []


def _spellings(column: pl.Series) -> tuple[pl.Series, pl.Series]:
    if isinstance(column.dtype, pl.Categorical):
        return levels_of(column), column.to_physical()
    if column.dtype == pl.Boolean:
        return pl.Series(["false", "true"]), column.cast(pl.UInt8)
    if column.null_count() == len(column):
        return pl.Series(dtype=pl.String), column.cast(pl.UInt32)
    if column.dtype.is_integer():
        low, high = column.min(), column.max()
        if isinstance(low, int) and isinstance(high, int) and low >= 0 and high < _DIRECTLY_NUMBERED:
            return pl.Series(np.arange(high + 1)).cast(pl.String), column.cast(pl.UInt8 if high < 256 else pl.UInt16)
    distinct = column.drop_nulls().unique().sort()
    text = distinct.cast(pl.String).str.replace(r"( 00:00:00)?\.0+$", "")
    return text, blanked(distinct.search_sorted(column), column.is_null().to_numpy())
