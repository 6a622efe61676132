"""Predictions with their units, and the totals of each bundle, from which every resample is one matrix product."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from modelreview.analysis.intervals.units import FEWEST_PERIODS, FULL, Dependence, Effort, Units, effective_count
from modelreview.core.arrays import Array, Bools, Floats, Ints
from modelreview.core.predictions import Predictions, take
from modelreview.metrics.counts import ConfusionCounts, Ranks, stable_order
from modelreview.metrics.definition import OfPredictions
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
        return stable_order(keys[0])
    return np.lexsort([key for key in (p.weight, *reversed(keys)) if key is not None])


class Sample:
    def __init__(self, predictions: Predictions, dependence: Dependence, seed: int, effort: Effort = FULL) -> None:
        p = without_weightless(predictions)
        self.predictions = p
        self.tally = Tally(p)
        # Only the weights' proportions may shape an interval, so a record weighs 1 on average.
        self.weight: Floats | None = None
        if p.weight is not None and len(p) and (p.count is not None or (p.weight != p.weight[0]).any()):
            self.weight = p.weight * ((len(p) if p.count is None else p.count.sum()) / p.weight.sum())
        self.dependence = dependence
        self.units = Units(p.rows, self.weight, dependence, effort, seed, p.count)
        if self.units.kind == "blocks of time" and self.units.count < FEWEST_PERIODS:
            self.dependence = dependence.without_time
            self.units = Units(p.rows, self.weight, self.dependence, effort, seed, p.count)
        self._counts: dict[int, ConfusionCounts] = {}
        self._ranks: dict[int, tuple[Ranks, Ranks]] = {}
        self.function_values: dict[OfPredictions, Floats] = {}  # in each resample

    def _under(self, dependence: Dependence, units: Units | None = None) -> "Sample":
        """The same rows and answers, resampled in another way."""
        view = Sample(self.predictions, Dependence(), self.units.seed, self.units.effort)
        view.tally, view.dependence, view.weight = self.tally, dependence, self.weight
        p = self.predictions
        view.units = units or Units(p.rows, self.weight, dependence, self.units.effort, self.units.seed, p.count)
        return view

    @cached_property
    def ungrouped(self) -> "Sample":
        return self._under(Dependence())

    @cached_property
    def views(self) -> "Views | None":
        """Where time matters, the same rows under each of the ways in which they belong together."""
        if self.units.kind != "blocks of time":
            return None
        dependence, rows = self.dependence, self.predictions.rows
        both_ways = None if dependence.group is None else self._under(dependence.both_ways(rows))
        return Views(
            self._under(dependence.without_time), self._under(dependence, self.units.left_out_in_turn()), both_ways
        )

    def answering(self, predicted: Array | None, score: Floats | None) -> "Sample":
        """The same rows with other answers."""
        other = replace(self.predictions, predicted=predicted, score=score)
        sample = Sample(other, self.dependence, self.units.seed, self.units.effort)
        sample.units = self.units
        return sample

    @cached_property
    def is_even(self) -> bool:
        """Records are independent and count the same, though a row may stand for several."""
        repeats = self.units.repeats
        return self.is_plain or (repeats is not None and self.weight is not None and np.allclose(self.weight, repeats))

    @cached_property
    def class_sizes(self) -> Floats:
        """The number of independent, equal units that each class is worth."""
        p = self.predictions
        if self.is_plain:
            return self.tally.class_totals / (1 if p.weight is None else p.weight[0])
        return np.array([self.size_of(p.actual == label) for label in range(len(p.classes))])

    def size_of(self, members: Bools | slice = slice(None)) -> float:
        """The number of independent, equal units that some rows are worth."""
        units = self.units
        weight = np.broadcast_to(1.0, len(self.predictions)) if self.weight is None else self.weight
        if not len(weight := weight[members]):
            return 0
        if units.of_row is not None:
            return effective_count(np.bincount(units.of_row[members], weight))
        return len(weight) if self.weight is None else effective_count(weight, take(units.repeats, members))

    @property
    def is_plain(self) -> bool:
        """Rows are independent and count the same."""
        return self.weight is None and self.units.of_row is None

    @cached_property
    def is_uninformed(self) -> bool:
        """One score for every row, as from a baseline: there is nothing about the model left to learn."""
        score = self.predictions.score
        return score is not None and bool((score[-1] == score[0]).all() and (score == score[0]).all())

    @cached_property
    def is_constant(self) -> bool:
        """One answer for every row."""
        p = self.predictions
        if p.task != "regression" or p.predicted is None:
            return self.is_uninformed
        return bool(p.predicted[-1] == p.predicted[0] and (p.predicted == p.predicted[0]).all())

    def by_bundle(self, values: Array, some: slice = slice(None)) -> Floats:
        """Each bundle's weighted sum of `values`, which are for `some` of the rows."""
        weighted = values if self.weight is None else values * self.weight[some]
        return self.units.totals(weighted, at=some)[:, 0]

    @cached_property
    def bundle_weights(self) -> Floats:
        return self.units.totals(self.weight)[:, 0]

    def by_bundle_and(self, cell: Ints, cells: int, order: Ints | slice = slice(None)) -> Floats:
        """The weight in each bundle (a row) and cell (a column). `cell` lists the rows in `order`."""
        return self.units.totals(None if self.weight is None else self.weight[order], cell, cells, order)

    @cached_property
    def bundle_counts(self) -> ConfusionCounts:
        p = self.predictions
        assert p.predicted is not None
        classes = len(p.classes)
        wrong = (p.actual != p.predicted) * np.min_scalar_type(-2 * classes).type(classes)
        by_actual = self.by_bundle_and(wrong + p.actual, 2 * classes)
        by_predicted = self.by_bundle_and(wrong + p.predicted, 2 * classes)
        hit, missed = np.split(by_actual, 2, axis=1)
        return replace(self.tally.counts, hit=hit, missed=missed, mistaken=by_predicted[:, classes:])

    def resampled_counts(self, stream: int) -> ConfusionCounts:
        if stream not in self._counts:
            self._counts[stream] = self._draw_counts(stream)
        return self._counts[stream]

    def _draw_counts(self, stream: int) -> ConfusionCounts:
        """With Jeffreys' half a row of each outcome, so that one which never occurred still could."""
        o, units = self.bundle_counts, self.units
        drawn = units.draws @ np.hstack([o.hit, o.missed, o.mistaken])
        hit, missed, mistaken = np.split(drawn, 3, axis=1)
        if not self.is_uninformed and not units.is_jackknife:
            classes = o.hit.shape[1]
            seen = np.arange(2) if classes == 2 else np.flatnonzero((o.actual + o.predicted).any(0))
            extra = np.random.default_rng([units.seed, 2, stream]).gamma(1 / len(seen), size=(2, len(drawn), len(seen)))
            extra *= 1 if self.tally.counts.missed.any() else units.rows / units.count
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
            sizes = np.diff(first_rows, append=len(self.predictions))
            cell = np.repeat(np.arange(0, 2 * levels, 2, dtype=np.int16), sizes)
            cell += ranking.is_positive
            totals = self.by_bundle_and(cell, 2 * levels, ranking.order)
            negative, positive = np.ascontiguousarray(totals[:, ::2]), np.ascontiguousarray(totals[:, 1::2])
            draws = self.units.draws
            self._ranks[label] = Ranks(positive.sum(0), negative.sum(0)), Ranks(draws @ positive, draws @ negative)
        return self._ranks[label]


@dataclass(frozen=True)
class Views:
    timeless: Sample  # by rows or by groups
    by_time: Sample  # each resample lacks one block
    both_ways: Sample | None  # by group within block
