"""The encodings of categories."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, TargetEncoder

from modelreview.core.arrays import Floats, Ints
from modelreview.modeling.preprocessing.branch import Branch, Matrix

MOST_LEVELS = 100  # beyond them, the rarer values and the unseen ones are pooled
_MOST_NATIVE_LEVELS = 255
_FEWEST_NATIVE_ROWS = 10  # boosting does not split on a rarer value


class Levels:
    """One column's values as codes, of which the gap is the last, and their counts in the training rows."""

    def __init__(self, column: Any, train: Ints) -> None:
        self._names = column.array.categories
        self.gap = len(self._names)
        self.codes: Ints = np.where(column.array.codes < 0, self.gap, column.array.codes.astype(np.int32))
        self.counts = np.bincount(self.codes[train], minlength=self.gap + 1)
        self.seen = np.flatnonzero(self.counts)
        self.many = len(self.seen) > MOST_LEVELS

    def commonest(self, count: int) -> Ints:
        return np.sort(self.seen[np.argsort(self.counts[self.seen], kind="stable")[-count:]])

    def named(self, codes: Ints) -> list[Any]:
        return [*self._names[codes[codes < self.gap]], *[np.nan] * (self.gap in codes)]

    def positions(self, kept: Ints, other: float) -> Any:
        """For each code, its place among the kept ones."""
        table = np.full(self.gap + 1, other)
        table[kept] = np.arange(len(kept))
        return table


@dataclass
class Categories(Branch):
    levels: list[Levels]


class OneHot(Categories):
    """For columns that all have many values, or none of which has."""

    def transformer(self) -> Any:
        return OneHotEncoder(
            categories=[each.named(each.seen) for each in self.levels],
            max_categories=MOST_LEVELS if self.levels[0].many else None,
            handle_unknown="infrequent_if_exist",
            sparse_output=self.steps.sparse,
        )

    def _layout(self, levels: Levels) -> tuple[Ints, int]:
        """The codes that have a column of their own, and the column for the others, or -1."""
        return (levels.commonest(MOST_LEVELS - 1), MOST_LEVELS - 1) if levels.many else (levels.seen, -1)

    def matrices(self, held_out: Ints) -> tuple[Matrix, Matrix]:
        places, width = [], 0
        for levels in self.levels:
            kept, other = self._layout(levels)
            table = levels.positions(kept, other)
            places.append(np.where(table < 0, -1, table + width).astype(np.int32)[levels.codes])
            width += len(kept) + (other >= 0)
        hot = np.column_stack(places)
        return _indicators(hot[self.rows.train], width), _indicators(hot[held_out], width)


def _indicators(hot: Ints, width: int) -> Matrix:
    known = hot >= 0
    ends = np.concatenate([[0], np.cumsum(known.sum(1))])
    return sparse.csr_matrix((np.ones(ends[-1]), hot[known], ends), shape=(len(hot), width))


class RareValues(OneHot):
    """Where columns are cheap, a pooled value that recurs has its own as well: it starts from the pool's effect."""

    @staticmethod
    def recurring(levels: Levels) -> Ints:
        return np.setdiff1d(np.flatnonzero(levels.counts > 1), levels.commonest(MOST_LEVELS - 1))

    def transformer(self) -> Any:
        categories = [each.named(self.recurring(each)) for each in self.levels]
        return OneHotEncoder(categories=categories, handle_unknown="ignore")

    def _layout(self, levels: Levels) -> tuple[Ints, int]:
        return self.recurring(levels), -1


class Ordinal(Categories):
    """For one column."""

    def transformer(self) -> Any:
        (levels,) = self.levels
        encoder = OrdinalEncoder(
            categories=[levels.named(levels.seen)], handle_unknown="use_encoded_value", unknown_value=-1
        )
        if levels.counts[levels.gap]:
            encoder.set_params(encoded_missing_value=len(levels.seen) - 1)
        return self.chained([("encode", encoder), *self.scaler()])

    def matrices(self, held_out: Ints) -> tuple[Matrix, Matrix]:
        (levels,) = self.levels
        numbers = levels.positions(levels.seen, -1.0)[levels.codes, None]
        return self.through(self.scaler(), numbers[self.rows.train], numbers[held_out])


class Native(Categories):
    """Codes, for an estimator that splits on sets of values. For one column with many values, or several without."""

    def _layout(self, levels: Levels) -> tuple[Ints, float]:
        """The codes that are kept, and the number for the others. Without a pool, an unseen value is as a gap."""
        if not levels.many:
            return levels.seen[levels.seen < levels.gap], np.nan
        common = np.count_nonzero(levels.counts >= _FEWEST_NATIVE_ROWS)
        kept = levels.commonest(int(np.clip(common, MOST_LEVELS - 1, _MOST_NATIVE_LEVELS - 1)))
        return kept[kept < levels.gap], int(np.count_nonzero(kept < levels.gap))

    def transformer(self) -> Any:
        categories = [[*each.named(self._layout(each)[0]), np.nan] for each in self.levels]
        other = self._layout(self.levels[0])[1]
        return OrdinalEncoder(categories=categories, handle_unknown="use_encoded_value", unknown_value=other)

    def matrices(self, held_out: Ints) -> tuple[Matrix, Matrix]:
        columns = []
        for levels in self.levels:
            kept, other = self._layout(levels)
            table = levels.positions(kept, float(other))
            table[levels.gap] = np.nan
            columns.append(table[levels.codes])
        numbers = np.column_stack(columns)
        return numbers[self.rows.train], numbers[held_out]


class TargetMeans(Categories):
    """scikit-learn's own inner folds would let a row see its group, or its future, so the review's are used."""

    def _encoder(self) -> Any:
        assert self.rows.target is not None
        many_classes = self.rows.classifies and len(np.unique(self.rows.target)) > 2
        return TargetEncoder(target_type="multiclass" if many_classes else "continuous")

    @cached_property
    def _codes(self) -> Ints:
        return np.column_stack([levels.codes for levels in self.levels])

    @cached_property
    def _target(self) -> Floats:
        """A column for each class or, with two classes or none, just one."""
        target = self.rows.target
        assert target is not None
        if self._encoder().target_type == "multiclass":
            return (target[:, None] == np.unique(target)).astype(float)
        return target[:, None].astype(float)

    def _means(self, learnt: Ints, asked: Ints) -> Floats:
        """`learnt` are positions among the training rows."""
        codes = self._codes[self.rows.train[learnt]]
        encoders = (TargetEncoder(target_type="continuous").fit(codes, y[learnt]) for y in self._target.T)
        return np.stack([encoder.transform(self._codes[asked]) for encoder in encoders], 2).reshape(len(asked), -1)

    @cached_property
    def _cross_fitted(self) -> Floats:
        """No row's own outcome is in its means. The earliest rows, which have no past, get the overall mean."""
        train = self.rows.train
        means = np.tile(self._target.mean(0), (len(train), len(self.levels)))
        for fold in self.rows.inner_folds(train):
            means[np.searchsorted(train, fold.held_out)] = self._means(
                np.searchsorted(train, fold.train), fold.held_out
            )
        return means

    @cached_property
    def _scaled(self) -> tuple[Any, Floats]:
        scaler = self.scaler()
        return scaler, self.through(scaler, self._cross_fitted, self._cross_fitted[:0])[0]

    @property
    def training_matrix(self) -> Floats:
        """What the estimator is to learn from, in place of the transformer's output."""
        return self._scaled[1]

    def transformer(self) -> Any:
        assert self.rows.target is not None
        encoder = self._encoder().fit(self.training_frame, self.rows.target.astype(float))
        return FrozenEstimator(Pipeline([("encode", encoder), *self._scaled[0]]))

    def matrices(self, held_out: Ints) -> tuple[Matrix, Matrix]:
        if not len(held_out):
            return self.training_matrix, self.training_matrix[:0]
        means = self._means(np.arange(len(self.rows.train)), held_out)
        for _, scaler in self._scaled[0]:
            means = scaler.transform(means)
        return self.training_matrix, means
