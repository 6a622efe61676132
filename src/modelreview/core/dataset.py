"""The table under review, typed, with each column in its role."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import polars as pl

from modelreview.core.arrays import Array, Bools, Floats, Ints
from modelreview.core.errors import InputError
from modelreview.core.names import ColumnKind, Task
from modelreview.core.predictions import Output, Predictions, take

TRAIN, VALIDATION, TEST = 0, 1, 2


@dataclass(frozen=True)
class Original:
    """Rows as they came, for a model that was not made here. They stand row for row with the typed table.

    From a file it is a Polars frame under the file's names. A column has the file's own type or, from a text file,
    its exact spellings; only plain numbers and time stamps may have been parsed.
    """

    frame: Any  # or the caller's own pandas or Polars frame, with all its columns
    from_user: bool
    names: Mapping[str, Any]  # the typed table's name for each column, to its label in `frame`
    clashes: Mapping[str, InputError] = field(default_factory=dict)  # for names that head several columns of a file

    def take(self, rows: Ints | slice) -> "Original":
        frame = self.frame[rows] if isinstance(self.frame, pl.DataFrame) else self.frame.iloc[rows]
        return replace(self, frame=frame)


@dataclass(frozen=True)
class SideTable:
    """Rows beside the labelled ones, typed as they are. A file of its own may lack some columns."""

    table: pl.DataFrame
    target: Array | None = None  # as Dataset.target, with -1 or NaN where it is missing
    outputs: Mapping[str, Output] = field(default_factory=dict)  # as Dataset.outputs, with -1 or NaN for a gap
    weight: Floats | None = None  # as in Dataset; None also where some row lacks one
    count: Ints | None = None
    original: Original | None = None

    @property
    def records(self) -> int:
        return len(self.table) if self.count is None else int(self.count.sum())


@dataclass(frozen=True)
class Dataset:
    """The rows that have a target (in clustering, all rows), in the file's order.

    `table` holds the features and every other column that the spec names for a slice, a metric or a period, under the
    spec's spelling; with a saved model, every column but the target. A number is Float64, a date is Datetime("us"),
    a category is an Enum whose sorted levels all the tables share, and free text is String. A gap is null, never NaN.
    Past five million rows that train nothing, a number is Float32 where that loses no digit.

    With `data.count` each row is repeated, as often as it says. Where that would be huge, `count` is set instead.
    """

    task: Task
    table: pl.DataFrame
    features: tuple[str, ...]
    row: Ints  # 0-based among the data's rows before any was left out; a test file continues the count
    target: Array | None  # positions in `classes`, or numbers in regression; in clustering None, or -1 for a gap
    classes: tuple[str, ...] = ()  # in the order of `sorted_labels`
    positive: int | None = None  # a position in `classes`
    idle: tuple[str, ...] = ()  # in `table` for drift, but no features: constant or empty in these rows
    weight: Floats | None = None  # data.weight times `count`
    count: Ints | None = None  # the records that each row stands for, from 1
    group: Ints | None = None  # numbered from 0
    time: Floats | None = None  # orders the rows: seconds since 1970 for dates, else the column's own numbers
    stated_part: Ints | None = None  # TRAIN, VALIDATION or TEST, from split.column or split.test_path
    # Of the models that are read from columns. Only stated training rows can have gaps, as in a SideTable.
    outputs: Mapping[str, Output] = field(default_factory=dict)
    unlabelled: SideTable | None = None  # rows with no target yet
    waiting: Bools | None = None  # which of those are too young to have one
    reference: SideTable | None = None
    trained_on: Mapping[str, SideTable] = field(default_factory=dict)  # a saved model's training data, where given
    # Columns that look like ids but repeat, numbered from 0 with -1 for a gap: a group the spec does not name.
    repeated_ids: Mapping[str, Ints] = field(default_factory=dict)
    # Likewise, under any name, the text columns that have too many values to be features.
    repeated_codes: Mapping[str, Ints] = field(default_factory=dict)
    # Where models are trained: by category, the spellings that differ from their level, or that mean a gap.
    spellings: Mapping[str, Mapping[str, str | None]] = field(default_factory=dict)
    grouping: pl.DataFrame | None = None  # the columns of `table` by which figures are told apart, such as slices
    private: frozenset[str] = frozenset()  # see `may_name`
    ids: pl.Series | None = None  # data.id as text, where the report is asked for single records
    original: Original | None = None  # where a model of the user's needs it

    def __len__(self) -> int:
        return len(self.row)

    def records(self, rows: Ints | None = None) -> int:
        """How many records these rows, or all, stand for."""
        if self.count is None:
            return len(self if rows is None else rows)
        return int((self.count if rows is None else self.count[rows]).sum())

    def may_name(self, column: str) -> bool:
        """Whether a result may hold values of it: not people's names or addresses, ids, text or many categories."""
        return column not in self.private

    @property
    def text(self) -> tuple[str, ...]:
        """The features that are free text."""
        return tuple(name for name in self.features if self.kind(name) == "text")

    def kind(self, column: str) -> ColumnKind:
        dtype = self.table[column].dtype
        if dtype == pl.String:
            return "text"
        return "number" if dtype.is_numeric() else "date" if dtype.is_temporal() else "category"

    def predictions(self, rows: Ints, output: Output) -> Predictions:
        """Set a model's answers for `rows`, which ascend, beside the truth."""
        assert self.target is not None
        index = slice(None) if len(rows) == len(self) else rows
        return Predictions(
            task=self.task,
            rows=rows,
            actual=self.target[index],
            predicted=output.predicted,
            score=output.score,
            is_probability=output.is_probability,
            classes=self.classes,
            positive=self.positive,
            weight=take(self.weight, index),
            count=take(self.count, index),
            grouping=self.grouping,
        )
