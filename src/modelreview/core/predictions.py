"""What every model yields, whether it was trained here, loaded from a file or read from a column."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from modelreview.core.arrays import Array, Floats, Ints, gathered
from modelreview.core.names import Task

if TYPE_CHECKING:
    import polars as pl


def take(values: Array | None, index: Array | slice) -> Array | None:
    """Some rows of an optional array. One broadcast row, such as a baseline's score, stays broadcast."""
    if values is None:
        return None
    if len(values) and values.strides[0] == 0 and isinstance(index, np.ndarray):
        count = int(index.sum()) if index.dtype == bool else len(index)
        return np.broadcast_to(values[0], (count, *values.shape[1:]))
    return gathered(values, index)


@dataclass(frozen=True)
class Output:
    """A model's answers for some rows, without the truth."""

    # Positions in `classes`, or numbers in regression. None for a score that no threshold has been applied to.
    predicted: Array | None = None
    # Two classes: one number a row, higher for the positive class. More: a column a class, in the order of `classes`.
    score: Floats | None = None
    is_probability: bool = False


def joined(outputs: Sequence[Output]) -> Output:
    if len(outputs) == 1:
        return outputs[0]
    arrays: Any = zip(*((output.predicted, output.score) for output in outputs), strict=True)
    predicted, score = (None if parts[0] is None else np.concatenate(parts) for parts in arrays)
    return Output(predicted, score, outputs[0].is_probability)


def part_of(output: Output, index: Array | slice) -> Output:
    return Output(take(output.predicted, index), take(output.score, index), output.is_probability)


@dataclass(frozen=True)
class Predictions:
    """A model's answers beside the truth. `predicted` and `score` are as in `Output`."""

    task: Task
    rows: Ints  # positions in the Dataset; repeated cross-validation lists a row once a repeat
    actual: Array
    predicted: Array | None
    score: Floats | None = None
    is_probability: bool = False
    classes: tuple[str, ...] = ()
    positive: int | None = None  # a position in `classes`
    weight: Floats | None = None
    repeat: Ints | None = None
    fold: Ints | None = None
    count: Ints | None = None  # the identical records that each row stands for; `weight` is their total
    threshold: float | None = None  # where the score was cut to give `predicted`
    grouping: "pl.DataFrame | None" = None  # as in the Dataset, for all its rows

    def __len__(self) -> int:
        return len(self.rows)

    def subset(self, index: Array | slice) -> Self:
        return replace(
            self,
            rows=gathered(self.rows, index),
            actual=gathered(self.actual, index),
            predicted=take(self.predicted, index),
            score=take(self.score, index),
            weight=take(self.weight, index),
            repeat=take(self.repeat, index),
            fold=take(self.fold, index),
            count=take(self.count, index),
        )

    def beside(self, other: "Predictions", index: Array) -> Self:
        """As `subset`, sharing the truth with `other`: another model's subset by the same `index`."""
        truth = {name: getattr(other, name) for name in ("rows", "actual", "weight", "repeat", "fold", "count")}
        return replace(self, predicted=take(self.predicted, index), score=take(self.score, index), **truth)

    def at_threshold(self, threshold: float) -> Self:
        """Two classes: label as positive every row whose score is at least `threshold`."""
        assert self.score is not None and self.positive is not None
        flagged = self.score >= threshold
        return replace(self, predicted=(flagged if self.positive == 1 else ~flagged).view(np.int8), threshold=threshold)


@dataclass(frozen=True)
class Clusters:
    """A clustering of every row."""

    labels: Ints  # 0, 1, ...; -1 is noise
    matrix: Floats  # the preprocessed features that were clustered
    actual: Ints | None = None  # classes, where the data has a target
    silhouettes: dict[int, Floats] = field(default_factory=dict, init=False)  # by the seed of their sample


@dataclass(frozen=True)
class ModelPredictions:
    """All that one model predicted. Within a part, every model lists the same rows in the same order."""

    train: Predictions | None = None  # the final model on the rows that it was fitted on, or a seeded sample of them
    cv: Predictions | None = None
    validation: Predictions | None = None
    test: Predictions | None = None
    unlabelled: Output | None = None  # for Dataset.unlabelled
    reference: Output | None = None  # for Dataset.reference
    clusters: Clusters | None = None
