"""Imputing, scaling, encoding and the like, learnt from one fold's training rows."""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from modelreview.core.arrays import Array, Bools, Floats, Ints
from modelreview.core.limits import MAX_MATRIX_CELLS
from modelreview.metrics.counts import weighted_quantile
from modelreview.modeling.recipe import Steps

MOST_LEVELS = 100  # columns for one category; the rarest values share the last
_MOST_TERMS = 100_000


@dataclass(frozen=True)
class Layout:
    """For each column of a raw matrix. A category is held as its level's number, and a gap as NaN."""

    feature: Ints  # a position in Dataset.features; a date has several columns
    is_category: Bools
    has_gaps: Bools


class _Levels:
    """The values of a category that the training rows have, in sorted order, with the gap as the last of them."""

    def __init__(self, column: Floats, most: int | None) -> None:
        gaps = np.isnan(column)
        counts = np.append(np.bincount(column[~gaps].astype(np.intp)), [0, np.count_nonzero(gaps)])
        seen = np.flatnonzero(counts)
        self.count = len(seen) if most is None else min(len(seen), most)
        # The last two entries stand for any higher value, and for the gap.
        self._place = np.where(counts > 0, self.count - 1, -1)
        if len(seen) > self.count:
            seen = np.sort(np.argsort(-counts, kind="stable")[: self.count - 1])
        self._place[seen] = np.arange(len(seen))

    def of(self, column: Floats) -> Ints:
        """-1 for a value that the training rows lack."""
        higher = len(self._place) - 2
        return self._place[np.nan_to_num(np.minimum(column, higher), nan=higher + 1).astype(np.intp)]


class Preprocessor:
    """Columns keep the features' order. With a polynomial, its terms come first and the categories follow."""

    def __init__(self, steps: Steps, layout: Layout, seed: int) -> None:
        self._steps, self._layout, self._seed = steps, layout, seed
        self._on_numbers: list[Any] = []
        self._on_all: list[Any] = []

    def fit_transform(self, raw: Floats, target: Array | None, weight: Floats | None, *, classifies: bool) -> Floats:
        steps, layout = self._steps, self._layout
        onehot = steps.encode == "onehot"
        categories = np.flatnonzero(layout.is_category).tolist()
        self._levels = {column: _Levels(raw[:, column], MOST_LEVELS if onehot else None) for column in categories}
        self._hot = categories if onehot else []
        gappy = np.flatnonzero(layout.has_gaps & ~layout.is_category).tolist()
        self.empty = [column for column in gappy if np.isnan(raw[:, column]).all()]
        self._numbers = np.setdiff1d(np.arange(raw.shape[1]), [*self._hot, *self.empty])
        if not len(self._numbers) and not self._hot:
            raise ValueError("every feature is empty in the training rows")
        filled = [column for column in gappy if column not in self.empty] if steps.impute else []
        self._fills = {column: _fill(raw[:, column], weight, steps.impute) for column in filled}

        if is_too_wide(len(raw), len(self._numbers), 0, steps.polynomial):
            raise ValueError(f"a polynomial of degree {steps.polynomial} has too many columns to fit in memory")
        numbers = self._as_numbers(raw)
        for step in self._number_steps() if len(self._numbers) else []:
            weighted = weight is not None and type(step).__name__ == "StandardScaler"
            numbers = step.fit_transform(numbers, **({"sample_weight": weight} if weighted else {}))
            self._on_numbers.append(step)
        matrix = self._joined(raw, numbers)
        for step in self._reductions(matrix.shape[1], classifies=classifies):
            matrix = step.fit_transform(matrix, target)
            self._on_all.append(step)
        return np.ascontiguousarray(matrix)

    def transform(self, raw: Floats) -> Floats:
        numbers = self._as_numbers(raw)
        for step in self._on_numbers:
            numbers = step.transform(numbers)
        matrix = self._joined(raw, numbers)
        for step in self._on_all:
            matrix = step.transform(matrix)
        return np.ascontiguousarray(matrix)

    def _as_numbers(self, raw: Floats) -> Floats:
        """Takes over `raw` where it can, as callers pass a copy."""
        numbers = raw if len(self._numbers) == raw.shape[1] else raw.take(self._numbers, axis=1)
        for at, column in enumerate(self._numbers.tolist() if self._fills or self._levels else ()):
            if column in self._fills:
                numbers[np.isnan(numbers[:, at]), at] = self._fills[column]
            elif column in self._levels:
                numbers[:, at] = self._levels[column].of(numbers[:, at])
        return numbers

    def _joined(self, raw: Floats, numbers: Floats) -> Floats:
        if not self._hot:
            return numbers
        widths = np.zeros(raw.shape[1], dtype=int)
        widths[self._hot] = [self._levels[column].count for column in self._hot]
        leading = numbers.shape[1] if self._steps.polynomial > 1 else 0
        widths[self._numbers] = not leading
        starts = leading + np.cumsum(widths) - widths
        matrix = np.zeros((len(raw), leading + widths.sum()))
        places = np.arange(leading) if leading else starts[self._numbers]
        firsts = np.flatnonzero(np.diff(places, prepend=-2) > 1)
        for first, end in pairwise([*firsts, len(places)]):  # neighbouring columns are copied as one block
            matrix[:, places[first] : places[first] + end - first] = numbers[:, first:end]
        for column in self._hot:
            level = self._levels[column].of(raw[:, column])
            seen = np.flatnonzero(level >= 0)
            matrix[seen, starts[column] + level[seen]] = 1
        return matrix

    def _number_steps(self) -> list[Any]:
        from sklearn.preprocessing import MinMaxScaler, PolynomialFeatures, RobustScaler, StandardScaler

        scalers = {"standard": StandardScaler, "minmax": MinMaxScaler, "robust": RobustScaler}
        steps = [scalers[self._steps.scale](copy=False)] if self._steps.scale else []
        if self._steps.polynomial > 1:
            steps.append(PolynomialFeatures(self._steps.polynomial, include_bias=False))
        return steps

    def _reductions(self, width: int, *, classifies: bool) -> list[Any]:
        steps = []
        if self._steps.select and self._steps.select < width:
            from sklearn.feature_selection import SelectKBest, f_classif, f_regression

            steps.append(SelectKBest(f_classif if classifies else f_regression, k=self._steps.select))
        if self._steps.pca:
            from sklearn.decomposition import PCA

            steps.append(PCA(self._steps.pca, random_state=self._seed))
        return steps


def is_too_wide(rows: int, numbers: int, others: int, degree: int) -> bool:
    width = others + math.comb(numbers + min(degree, 10_000), numbers) - 1
    return rows * width > MAX_MATRIX_CELLS or (degree > 1 and width > _MOST_TERMS)


def _fill(column: Floats, weight: Floats | None, method: str | None) -> float:
    known = ~np.isnan(column)
    if weight is not None and not (weight[known] > 0).any():
        weight = None
    known = known if weight is None else known & (weight > 0)
    values, weight = column[known], None if weight is None else weight[known]
    if method == "mean":
        return float(np.average(values, weights=weight))
    if method == "most_frequent":
        distinct, position = np.unique(values, return_inverse=True)
        return float(distinct[np.bincount(position, weight).argmax()])
    if weight is None:
        return float(np.median(values))
    order = np.argsort(values)
    return float(weighted_quantile(values[order], weight[order], 0.5))


def in_words(steps: Steps, *, numbers: bool, categories: bool, dates: bool, gaps: bool) -> list[str]:
    scalings = {
        "standard": "Numbers are standardised",
        "minmax": "Numbers are scaled to lie between 0 and 1",
        "robust": "Numbers are scaled by their median and quartiles",
    }
    encodings = {
        "onehot": f"Categories are one-hot encoded, in at most {MOST_LEVELS} columns each",
        "ordinal": "Categories are numbered in sorted order",
    }
    pca = steps.pca or 0
    words = [
        dates and "Dates become a count of days, a month, a weekday and an hour",
        gaps and steps.impute and f"Gaps in numbers are filled with the {steps.impute.replace('_', ' ')} value",
        gaps and not steps.impute and "Gaps in numbers are left to the model",
        (numbers or dates) and steps.scale and scalings[steps.scale],
        steps.polynomial > 1 and f"Powers and products of numbers are added, up to degree {steps.polynomial}",
        categories and encodings[steps.encode],
        steps.select and f"The {steps.select:,} strongest columns by an F-test are kept",
        pca >= 1 and f"The first {pca:,} principal components are kept",
        0 < pca < 1 and f"Principal components with {pca:.0%} of the variance are kept",
    ]
    return [phrase for phrase in words if isinstance(phrase, str)]
