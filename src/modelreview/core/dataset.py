"""The table under review, typed, with each column in its role."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import polars as pl

from modelreview.core.arrays import Array, Floats, Ints
from modelreview.core.names import ColumnKind, Task
from modelreview.core.predictions import Output, Predictions, take

TRAIN, VALIDATION, TEST = 0, 1, 2


@dataclass(frozen=True)
class SideTable:
    """Rows beside the labelled ones, typed as they are. A file of its own may lack some columns."""

    table: pl.DataFrame
    target: Array | None = None  # as Dataset.target, with -1 or NaN where it is missing
    outputs: Mapping[str, Output] = field(default_factory=dict)  # as Dataset.outputs, with -1 or NaN for a gap


@dataclass(frozen=True)
class Dataset:
    """The rows that have a target (in clustering, all rows), in the file's order.

    `table` holds the features and every other column that the spec names for a slice, a metric or a period, under the
    spec's spelling; with a saved model, every column but the target. A number is Float64, a date is Datetime("us"),
    and a category is an Enum whose sorted levels all the tables share. A gap is null, never NaN.
    """

    task: Task
    table: pl.DataFrame
    features: tuple[str, ...]
    row: Ints  # 0-based among the data's rows before any was left out; a test file continues the count
    target: Array | None  # positions in `classes`, or numbers in regression; in clustering None, or -1 for a gap
    classes: tuple[str, ...] = ()  # in the order of `sorted_labels`
    positive: int | None = None  # a position in `classes`
    idle: tuple[str, ...] = ()  # in `table` for drift, but no features: constant or empty in these rows
    weight: Floats | None = None
    group: Ints | None = None  # numbered from 0
    time: Floats | None = None  # orders the rows: seconds since 1970 for dates, else the column's own numbers
    stated_part: Ints | None = None  # TRAIN, VALIDATION or TEST, from split.column or split.test_path
    # Of the models that are read from columns. Only stated training rows can have gaps, as in a SideTable.
    outputs: Mapping[str, Output] = field(default_factory=dict)
    unlabelled: SideTable | None = None  # rows with no target yet
    reference: SideTable | None = None
    trained_on: Mapping[str, SideTable] = field(default_factory=dict)  # a saved model's training data, where given
    # Columns that look like ids but repeat, numbered from 0 with -1 for a gap: a group the spec does not name.
    repeated_ids: Mapping[str, Ints] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.row)

    def kind(self, column: str) -> ColumnKind:
        dtype = self.table[column].dtype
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
        )
