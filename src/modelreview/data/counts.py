"""Rows that each stand for several identical records."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from modelreview.core.arrays import Bools, Ints
from modelreview.core.errors import InputError
from modelreview.data.parsing.cells import mask
from modelreview.data.tables.partitions import Tables
from modelreview.spec.root import Spec

MOST_EXPANDED = 2_000_000  # records; more keep their counts, unless they must be dealt into folds
MOST_DEALT = 50_000_000
_LARGEST = 10**15  # a float holds every whole number up to here
_KEY = ("data", "count")


@dataclass(frozen=True)
class Counts:
    """The records in each row of all tables."""

    of_row: Ints | None = None  # None without data.count
    are_expanded: bool = False

    def records(self, rows: Bools) -> int:
        """In the marked rows, from the first."""
        return int(np.count_nonzero(rows) if self.of_row is None else self.of_row[: len(rows)][rows].sum())

    def expand(self, rows: Ints) -> Ints:
        """A row for each record or, where the counts are kept, each row that has a record."""
        if self.of_row is None:
            return rows
        return np.repeat(rows, self.of_row[rows]) if self.are_expanded else rows[self.of_row[rows] > 0]

    def kept(self, rows: Ints | slice) -> Ints | None:
        return None if self.of_row is None or self.are_expanded else self.of_row[rows]


def read_counts(spec: Spec, tables: Tables, name: str, column: pl.Series) -> Counts:
    """In a reference without the column, each row is one record."""
    counts = np.ones(len(tables), np.int64)
    for part, span in tables.spans():
        if part.request.role in ("data", "test") or name in part.columns:
            values = column[span]
            if (wrong := ~mask((values == values.floor()) & values.is_between(0, _LARGEST))).any():
                row = int(np.argmax(wrong))
                found = "the count is missing" if values[row] is None else f"{values[row]:g} is no count"
                advice = "Counts are whole numbers from 0; other amounts go under data.weight."
                raise InputError.at(_KEY, f"{part.place(row, name)}: {found}. {advice}")
            counts[span] = values.to_numpy()
    total = float(counts.sum(dtype=np.float64))
    if not counts[tables.span("data", "test")].any() or total > _LARGEST:
        raise InputError.at(_KEY, f"the counts in '{name}' add up to {column.sum():g}. Name another column.")
    if _deals_records(spec) and total > MOST_DEALT:
        raise InputError.at(
            _KEY,
            f"the rows stand for {total:,.0f} records, and at most {MOST_DEALT:,} can be dealt into parts and folds. "
            "Train on a sample, or review predictions, on all rows or with split.column.",
        )
    return Counts(counts, _deals_records(spec) or total <= MOST_EXPANDED)


def _deals_records(spec: Spec) -> bool:
    """The records of one row may then fall on both sides of a split."""
    split = spec.split
    return spec.trains or bool(spec.cv or (split and not split.column and (split.validation or not split.test_path)))
