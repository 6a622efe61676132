"""Predictions with their units, and the totals of each bundle, from which every resample is one matrix product."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from modelreview.analysis.intervals.units import FULL, Dependence, Effort, Units
from modelreview.core.arrays import Array, Floats, Ints
from modelreview.core.predictions import Predictions
from modelreview.metrics.counts import ConfusionCounts, Ranks, total_by
from modelreview.metrics.error_metrics import errors
from modelreview.metrics.measure import Tally, without_weightless

_MOST_ROWS_FULLY_ORDERED = 50_000


def standard_order(p: Predictions) -> Ints:
    """The one sort that rank metrics and their slices need. It also keeps the file's order out of the resamples."""
    if p.task == "regression":
        keys = [np.abs(errors(p)), p.actual, p.predicted]
    elif p.score is None:
        keys = [p.actual, p.predicted]
    else:
        keys = [p.score, p.actual] if p.score.ndim == 1 else [p.score[:, 0], p.actual, *p.score.T[1:4]]
    if len(p) > _MOST_ROWS_FULLY_ORDERED:
        assert keys[0] is not None
        return np.argsort(keys[0]).astype(np.int32)
    return np.lexsort([key for key in (p.weight, *reversed(keys)) if key is not None])


class Sample:
    def __init__(self, predictions: Predictions, dependence: Dependence, seed: int, effort: Effort = FULL) -> None:
        p = without_weightless(predictions)
        self.predictions = p
        self.tally = Tally(p)
        # Only the weights' proportions may shape an interval.
        equal = p.weight is None or (p.weight == p.weight[:1]).all()
        self.weight: Floats | None = None if p.weight is None or equal else p.weight / p.weight.mean()
        self.units = Units(p.rows, self.weight, dependence, effort, seed)
        self._counts: dict[int, ConfusionCounts] = {}
        self._ranks: dict[int, tuple[Ranks, Ranks]] = {}

    @property
    def is_plain(self) -> bool:
        """Rows are independent and count the same."""
        return self.weight is None and self.units.of_row is None

    @cached_property
    def is_uninformed(self) -> bool:
        """One score for every row, as from a baseline: there is nothing about the model left to learn."""
        score = self.predictions.score
        return score is not None and bool((score[-1] == score[0]).all() and (score == score[0]).all())

    def by_bundle(self, values: Array, some: slice = slice(None)) -> Floats:
        """Each bundle's weighted sum of `values`, which are for `some` of the rows."""
        weighted = values if self.weight is None else values * self.weight[some]
        return total_by(self.units.bundle[some], self.units.bundles, weighted)

    @cached_property
    def bundle_weights(self) -> Floats:
        return total_by(self.units.bundle, self.units.bundles, self.weight)

    def by_bundle_and(self, cell: Ints, cells: int, order: Ints | slice = slice(None)) -> Floats:
        """The weight in each bundle (a row) and cell (a column). `cell` lists the rows in `order`."""
        weight = None if self.weight is None else self.weight[order]
        place = self.units.bundle[order].astype(np.int32)
        place *= cells
        place += cell
        return total_by(place, self.units.bundles * cells, weight).reshape(-1, cells)

    @cached_property
    def bundle_counts(self) -> ConfusionCounts:
        p = self.predictions
        assert p.predicted is not None
        classes, positive = len(p.classes), p.positive or 0
        wrong = (p.actual != p.predicted) * classes
        by_actual = self.by_bundle_and(wrong + p.actual, 2 * classes)
        by_predicted = self.by_bundle_and(wrong + p.predicted, 2 * classes)
        return ConfusionCounts(by_actual[:, :classes], by_actual[:, classes:], by_predicted[:, classes:], positive)

    def resampled_counts(self, stream: int) -> ConfusionCounts:
        if stream not in self._counts:
            self._counts[stream] = self._draw_counts(stream)
        return self._counts[stream]

    def _draw_counts(self, stream: int) -> ConfusionCounts:
        """With Jeffreys' half a row of each outcome, so that one which never occurred still could."""
        o, units = self.bundle_counts, self.units
        drawn = units.draws @ np.hstack([o.hit, o.missed, o.mistaken])
        hit, missed, mistaken = np.split(drawn, 3, axis=1)
        if not self.is_uninformed:
            classes = o.hit.shape[1]
            seen = np.arange(2) if classes == 2 else np.flatnonzero((o.actual + o.predicted).any(0))
            extra = np.random.default_rng([units.seed, 2, stream]).gamma(1 / len(seen), size=(2, len(drawn), len(seen)))
            extra *= 1 if o.missed.any() else units.rows / units.count
            hit[:, seen] += extra[0]
            missed[:, seen] += extra[1]
            mistaken[:, np.roll(seen, 1)] += extra[1]
        return replace(o, hit=hit, missed=missed, mistaken=mistaken)

    def resampled_ranks(self, label: int) -> tuple[Ranks, Ranks]:
        """One class's ranks on fewer levels: as observed, and in each resample."""
        if label not in self._ranks:
            ranking, most = self.tally.ranking(label), self.units.effort.levels
            # A level starts at a positive row, so that precision is exact there.
            starts = np.flatnonzero(ranking.ranks.positive)
            if len(starts) > most:
                starts = starts[np.linspace(0, len(starts), most, endpoint=False).astype(int)]
            first_rows = np.union1d(0, ranking.starts[starts])
            levels = len(first_rows)
            cell = np.repeat(np.arange(0, 2 * levels, 2, dtype=np.int16), np.diff(first_rows, append=self.units.rows))
            totals = self.by_bundle_and(cell + ranking.is_positive, 2 * levels, ranking.order)
            negative, positive = np.ascontiguousarray(totals[:, ::2]), np.ascontiguousarray(totals[:, 1::2])
            draws = self.units.draws
            self._ranks[label] = Ranks(positive.sum(0), negative.sum(0)), Ranks(draws @ positive, draws @ negative)
        return self._ranks[label]
