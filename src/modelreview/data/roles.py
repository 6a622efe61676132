"""The columns that weigh, group, order and divide the rows."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from modelreview.core.arrays import Bools, Floats, Ints
from modelreview.core.dataset import TEST, TRAIN, VALIDATION
from modelreview.core.errors import InputError, Key, did_you_mean
from modelreview.core.labels import match_labels
from modelreview.data.parsing.categories import levels, numbered, read_keys
from modelreview.data.parsing.cells import gathered
from modelreview.data.parsing.dates import EXCEL, from_serials
from modelreview.data.tables.partitions import Tables
from modelreview.data.target.classes import LabelColumn
from modelreview.spec.protocol import Split
from modelreview.spec.root import Spec

_PART_NAMES = {
    TRAIN: ("train", "training"),
    VALIDATION: ("validation", "valid", "validate", "val"),
    TEST: ("test", "testing", "holdout"),
}
PARTS = {name: part for part, names in _PART_NAMES.items() for name in names}
UNLISTED = -1  # in place of a part


@dataclass(frozen=True)
class UsedRows:
    """The rows of the data and the test file that have a target. With data.count, a row may be listed many times."""

    tables: Tables
    row: Ints
    is_whole: bool  # every row, once

    @property
    def index(self) -> Ints | slice:
        return slice(0, len(self.row)) if self.is_whole else self.row

    def of(self, column: pl.Series) -> pl.Series:
        return column[self.index]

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

    def stated_parts(self, split: Split | None, samples: "Samples | None") -> Ints | None:
        if split and split.test_path:
            return np.where(self.row < self.tables.span("test").start, TRAIN, TEST).astype(np.int8)
        if samples is None:
            return None
        self.complete(("split", "column"), samples.column, samples.values)
        return samples.part[self.index]


@dataclass(frozen=True)
class Samples:
    """The split column, and the part to which it gives each row of the data."""

    column: str
    values: pl.Series
    part: Ints
    names: dict[str, list[str]]  # by the part's name


def read_samples(split: Split, name: str, column: LabelColumn, labelled: Bools) -> Samples:
    """Where only 'train' or only 'test' is listed, the other takes the values that are left."""
    found = list(LabelColumn(column.values.filter(labelled), column.place).counts())
    part_of = {label: PARTS[label.lower()] for label in found if label.lower() in PARTS}
    listed: dict[str, int] = {}
    for key, names in split.samples.items():
        part_of = {label: part for label, part in part_of.items() if part != PARTS[key]}
        known = list(column.counts())
        for label, at in zip(names, match_labels(names, known), strict=True):
            if at is None:
                raise InputError.at(("split", key), f"no row has '{label}' in '{name}'. {did_you_mean(label, known)}")
            if listed.setdefault(known[at], PARTS[key]) != PARTS[key]:
                raise InputError.at(("split", key), f"'{label}' is given to two parts. Keep it in one list.")
    part_of |= listed
    rest = [label for label in found if label not in part_of]
    if rest and not listed:
        message = (
            f"{column.point_to(rest)} is no part. Write train, validation or test, or list the column's own values "
            "in split.train and split.test."
        )
        raise InputError.at(("split", "column"), message)
    if len(lacking := {TRAIN, TEST} - set(part_of.values())) == 1:
        part_of |= dict.fromkeys(rest, *lacking)
    parts = pl.Series([*(part_of.get(label, UNLISTED) for label in levels(column.values)), TRAIN], dtype=pl.Int8)
    of_row = gathered(parts, column.values.to_physical()).fill_null(TRAIN).to_numpy()
    named = {names[0]: [label for label in part_of if part_of[label] == part] for part, names in _PART_NAMES.items()}
    return Samples(name, column.values, of_row, {part: labels for part, labels in named.items() if labels})


def time_column(spec: Spec, column: pl.Series) -> pl.Series:
    """Numbers such as 20240131 are dates."""
    if column.dtype != pl.Float64:
        return column
    if spec.data.date_format == EXCEL and column.is_between(1, 2_958_465).all():
        return from_serials(column)
    if column.head(1000).is_between(19000101, 21001231).all():
        text = column.cast(pl.String).str.strip_suffix(".0")
        dates = text.str.to_datetime("%Y%m%d", strict=False, time_unit="us")
        if dates.null_count() == column.null_count():
            return dates
    if spec.data.period or spec.data.outcome_days is not None:
        message = (
            f"this needs dates, and '{spec.data.time}' holds numbers. Name a date column in 'time' or, if they are a "
            "spreadsheet's day numbers, such as 45352, set data.date_format to excel."
        )
        raise InputError.at(("data", "period" if spec.data.period else "outcome_days"), message)
    return column
