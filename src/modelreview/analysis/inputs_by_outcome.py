"""Each input among the rows of each class: the table with which a clinical paper opens."""

import math
from collections.abc import Iterator

import numpy as np

from modelreview.analysis.context import Review
from modelreview.analysis.slices.slicing import by_value
from modelreview.core.arrays import Bools, Floats, Ints
from modelreview.core.dataset import Dataset
from modelreview.core.limits import SMALLEST_SHOWN
from modelreview.core.names import MISSING
from modelreview.core.predictions import take
from modelreview.result.inputs import InputRow, InputsByOutcome

_MOST_CLASSES, _MOST_COLUMNS, _MOST_VALUES = 5, 100, 8
_OTHERS = "(other values)"


def inputs_by_outcome(review: Review) -> InputsByOutcome | None:
    dataset = review.dataset
    if not review.spec.diagnostics.inputs_by_outcome or not len(dataset):
        return None
    counted = np.ones(len(dataset), dtype=bool) if dataset.weight is None else dataset.weight > 0
    members = {name: np.flatnonzero((dataset.target == at) & counted) for at, name in enumerate(dataset.classes)}
    largest = sorted(members, key=lambda name: -dataset.records(members[name]))[:_MOST_CLASSES]
    members = {
        name: rows for name, rows in members.items() if name in largest and dataset.records(rows) >= SMALLEST_SHOWN
    }
    usable = [
        name for name in dataset.features if dataset.kind(name) in ("number", "category") and dataset.may_name(name)
    ]
    table = _Table(dataset, list(members.values()))
    return InputsByOutcome(
        classes={name: dataset.records(rows) for name, rows in members.items()},
        rows=[row for name in usable[:_MOST_COLUMNS] for row in table.rows(name)] if members else [],
        left_out=[name for name in dataset.features if name not in usable[:_MOST_COLUMNS]],
    )


class _Table:
    def __init__(self, dataset: Dataset, classes: list[Ints]) -> None:
        self._dataset, self._classes = dataset, classes

    def rows(self, name: str) -> Iterator[InputRow]:
        column = self._dataset.table[name]
        if column.dtype.is_numeric() and column.drop_nulls().n_unique() > 2:
            values = column.to_numpy().astype(float)
            quartiles = [self._quartiles(values, rows[~np.isnan(values[rows])]) for rows in self._classes]
            yield InputRow(column=name, quartiles=quartiles, difference=self._difference(values))
        else:
            slicing = by_value(column)
            sizes = np.bincount(slicing.code, self._dataset.count, len(slicing.labels))[:-1]
            named = [
                at for at in sorted(np.argsort(-sizes, kind="stable")[:_MOST_VALUES]) if sizes[at] >= SMALLEST_SHOWN
            ]
            others = ~np.isin(slicing.code, [*named, len(sizes)])
            # Of two values, one says all.
            for at in named[1:] if len(named) == 2 and not others.any() and not column.has_nulls() else named:
                yield self._share(name, slicing.labels[at], slicing.code == at)
            yield from [self._share(name, _OTHERS, others)] * bool(others.any())
        if column.has_nulls():
            yield self._share(name, MISSING, column.is_null().to_numpy())

    def _quartiles(self, values: Floats, rows: Ints) -> tuple[float, float, float] | None:
        if self._dataset.records(rows) < SMALLEST_SHOWN:
            return None
        if (weight := take(self._dataset.weight, rows)) is None:
            found = np.quantile(values[rows], [0.25, 0.5, 0.75])
        else:
            found = np.quantile(values[rows], [0.25, 0.5, 0.75], weights=weight, method="inverted_cdf")
        # To a hundredth of their spread or better, and three digits at the least.
        size, spread = float(np.abs(found).max()) or 1, float(found[2] - found[0])
        decimals = 2 - math.floor(math.log10(min(size, 10 * spread or size)))
        low, middle, high = (round(value, decimals) for value in found.tolist())
        return low, middle, high

    def _share(self, name: str, value: str, has_it: Bools) -> InputRow:
        dataset = self._dataset
        return InputRow(
            column=name,
            value=value,
            rows=[dataset.records(rows[has_it[rows]]) for rows in self._classes],
            shares=[float(np.average(has_it[rows], weights=take(dataset.weight, rows))) for rows in self._classes],
            difference=self._difference(has_it.astype(float)),
        )

    def _difference(self, values: Floats) -> float | None:
        known = [rows[~np.isnan(values[rows])] for rows in self._classes]
        if self._dataset.positive is None or len(known) != 2 or min(map(len, known)) < 2:
            return None
        means, variances = [], []
        for rows in known:
            weight = take(self._dataset.weight, rows)
            means.append(float(np.average(values[rows], weights=weight)))
            variances.append(float(np.average(np.square(values[rows] - means[-1]), weights=weight)))
        spread = math.sqrt(sum(variances) / 2)
        return (means[1] - means[0]) * (1 if self._dataset.positive else -1) / spread if spread else None
