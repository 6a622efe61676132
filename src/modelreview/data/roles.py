"""The columns that weigh, group, order and divide the rows."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from modelreview.core.arrays import Array, Bools, Floats, Ints
from modelreview.core.dataset import TEST, TRAIN, VALIDATION
from modelreview.core.errors import InputError, Key
from modelreview.data.parsing.categories import levels, numbered, read_keys
from modelreview.data.parsing.column import read_column
from modelreview.data.tables.partitions import Tables
from modelreview.data.target.classes import LabelColumn
from modelreview.spec.protocol import Split

_PART_NAMES = {
    TRAIN: ("train", "training"),
    VALIDATION: ("validation", "valid", "validate", "val"),
    TEST: ("test", "testing", "holdout"),
}
PARTS = {name: part for part, names in _PART_NAMES.items() for name in names}


@dataclass(frozen=True)
class UsedRows:
    """The rows of the data and the test file that have a target."""

    tables: Tables
    used: Bools
    row: Ints

    @property
    def index(self) -> Array | slice:
        return slice(0, len(self.row)) if len(self.row) == len(self.used) else self.row

    def of(self, column: pl.Series) -> pl.Series:
        return column if len(column) == len(self.row) else column[self.index]

    def place(self, position: int, column: str) -> str:
        return self.tables.place(int(self.row[position]), column)

    def complete(self, key: Key, name: str, column: pl.Series) -> pl.Series:
        values = self.of(column)
        if gaps := values.null_count():
            others = f", and so are {gaps - 1:,} more" if gaps > 1 else ""
            raise InputError.at(
                key,
                f"{self.place(int(np.argmax(values.is_null().to_numpy())), name)}: this value is missing{others}. "
                f"Every row needs its {'part' if key[0] == 'split' else key[-1]}: fill it in, or remove the row.",
            )
        return values

    def weights(self, name: str, column: pl.Series) -> Floats:
        key = ("data", "weight")
        weights = self.complete(key, name, column).to_numpy()
        if len(negative := np.flatnonzero(weights < 0)):
            place, value = self.place(int(negative[0]), name), weights[negative[0]]
            raise InputError.at(key, f"{place}: the weight {value:g} is negative. Weights must be 0 or more.")
        if len(weights) and not 0 < weights.sum() < np.inf:
            raise InputError.at(key, f"the weights in '{name}' add up to {weights.sum():g}. Name another column.")
        return weights

    def groups(self, name: str) -> Ints:
        return numbered(self.complete(("data", "group"), name, read_keys(self.tables, name)))

    def times(self, name: str, column: pl.Series) -> Floats:
        values = self.complete(("data", "time"), name, column)
        return values.to_physical().to_numpy() / 1e6 if values.dtype.is_temporal() else values.to_numpy()

    def stated_parts(self, split: Split | None) -> Ints | None:
        if split and split.test_path:
            return np.where(self.row < self.tables.span("test").start, TRAIN, TEST).astype(np.int8)
        return self._parts_in(split.column) if split and split.column else None

    def _parts_in(self, name: str) -> Ints:
        key = ("split", "column")
        values = self.complete(key, name, read_column(self.tables, name, "category"))
        column = LabelColumn(values, lambda position: self.place(position, name))
        if strangers := [label for label in column.counts() if label.lower() not in PARTS]:
            raise InputError.at(key, f"{column.point_to(strangers)} is no part. Write train, validation or test.")
        parts = pl.Series([*(PARTS.get(label.lower(), TRAIN) for label in levels(values)), TRAIN], dtype=pl.Int8)
        return parts.gather(values.to_physical()).to_numpy()


def compact_dates(column: pl.Series) -> pl.Series:
    """A time column of numbers such as 20240131 holds dates."""
    if column.dtype != pl.Float64 or not column.count() or not column.is_between(19000101, 21001231).all():
        return column
    text = column.cast(pl.String).str.strip_suffix(".0")
    dates = text.str.to_datetime("%Y%m%d", strict=False, time_unit="us")
    return dates if dates.null_count() == column.null_count() else column
