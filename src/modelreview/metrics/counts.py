"""The totals that metrics are computed from. Leading axes are free: resamples, thresholds or groups."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from modelreview.core.arrays import STRETCH, Array, Bools, Floats, Ints, stretches

_FEW_CELLS = 8
_WORTH_PACKING = 50_000  # rows


def total_by(cell: Ints, cells: int, weight: Array | None) -> Floats:
    total = np.zeros(cells)
    compares = weight is None and cells <= _FEW_CELLS and len(cell) > STRETCH  # which is several times as fast
    for some in stretches(len(cell)) if cells < STRETCH else [slice(None)]:
        if compares:
            total += [np.count_nonzero(cell[some] == each) for each in range(cells)]
        else:
            total += np.bincount(cell[some], None if weight is None else weight[some], minlength=cells)
    return total


@dataclass(frozen=True)
class ConfusionCounts:
    """For each class, on the last axis: its rows that were found, those missed, and others' rows mistaken for it."""

    hit: Floats
    missed: Floats
    mistaken: Floats
    positive: int = 0
    threshold: float = np.nan  # the probability at which two classes were parted

    @classmethod
    def of_matrix(cls, confusion: Floats, positive: int = 0, threshold: float = np.nan) -> Self:
        hit = np.diagonal(confusion, axis1=-2, axis2=-1)
        off_diagonal = confusion * (1 - np.eye(confusion.shape[-1]))
        return cls(hit, off_diagonal.sum(-1), off_diagonal.sum(-2), positive, threshold)

    def against_rest(self, label: int) -> "ConfusionCounts":
        """One class as the positive one of two."""
        tp, fn, fp = (cells[..., label] for cells in (self.hit, self.missed, self.mistaken))
        tn = (self.total - tp - fn - fp).clip(min=0) if self.hit.shape[-1] > 2 else self.hit[..., 1 - label]
        return ConfusionCounts(np.stack([tp, tn], -1), np.stack([fn, fp], -1), np.stack([fp, fn], -1), positive=0)

    @property
    def actual(self) -> Floats:
        return self.hit + self.missed

    @property
    def predicted(self) -> Floats:
        return self.hit + self.mistaken

    @cached_property
    def total(self) -> Floats:
        return self.actual.sum(-1)

    @property
    def tp(self) -> Floats:
        return self.hit[..., self.positive]

    @property
    def fn(self) -> Floats:
        return self.missed[..., self.positive]

    @property
    def fp(self) -> Floats:
        return self.mistaken[..., self.positive]

    @property
    def tn(self) -> Floats:
        """Two classes only."""
        return self.hit[..., 1 - self.positive]


@dataclass(frozen=True)
class Ranks:
    """The weight of one class, and of the rest, at each level of score. Levels ascend on the last axis."""

    positive: Floats
    negative: Floats

    @cached_property
    def positive_above(self) -> Floats:
        """At this level or above it."""
        return np.cumsum(self.positive[..., ::-1], axis=-1)[..., ::-1]

    @cached_property
    def negative_above(self) -> Floats:
        return np.cumsum(self.negative[..., ::-1], axis=-1)[..., ::-1]

    @cached_property
    def area(self) -> Floats:
        """Under the ROC curve."""
        pairs = (
            np.einsum("...i,...i", self.negative, self.positive_above)
            - np.einsum("...i,...i", self.negative, self.positive) / 2
        )
        return pairs / (self.positives * self.negatives)

    @property
    def positives(self) -> Floats:
        return self.positive_above[..., 0]

    @property
    def negatives(self) -> Floats:
        return self.negative_above[..., 0]


def stable_order(values: Floats) -> Ints:
    """The index that sorts `values`, with equal ones in their order, so that it is the same on every processor.

    NumPy sorts integers many times as fast as it finds an order. So each value is rounded into the high bits of an
    integer, with its position in the low ones, and only values that round alike are compared again.
    """
    if len(values) < _WORTH_PACKING or not 0 < (span := float(values.max()) - (low := float(values.min()))) < np.inf:
        return np.argsort(values, kind="stable")
    bits, keys = len(values).bit_length(), np.arange(len(values))
    for some in stretches(len(values)):
        keys[some] |= (np.subtract(values[some], low, dtype=float) / span * 2 ** (62 - bits)).astype(np.int64) << bits
    keys.sort()
    order = keys.astype(np.int32)
    order &= 2**bits - 1
    keys >>= bits
    alike = ~_differs_from_last(keys)
    alike[:-1] |= alike[1:]
    rows = order[alike]
    order[alike] = rows[np.argsort(values[rows], kind="stable")]
    return order


def ascending(values: Floats) -> Ints | slice:
    """The index that sorts `values`; free when they are sorted already."""
    return slice(None) if (values[1:] >= values[:-1]).all() else stable_order(values)


def _differs_from_last(values: Array) -> Bools:
    changes = np.ones(len(values), dtype=bool)
    np.not_equal(values[1:], values[:-1], out=changes[1:])
    return changes


def run_starts(values: Array) -> Ints:
    """Where each run of equal values begins."""
    return np.flatnonzero(_differs_from_last(values))


def run_totals(values: Array, starts: Ints) -> Floats:
    """The sum from each of `starts`, which ascend, up to the next. One `reduceat` would copy all values as floats."""
    totals = np.zeros(len(starts))
    for some in stretches(len(values)) if len(starts) else ():
        first, past = starts.searchsorted(np.array([some.start, some.stop], starts.dtype))
        own = starts[first:past] - some.start
        if first and not (len(own) and own[0] == 0):  # a run that goes on from the stretch before
            first, own = first - 1, np.insert(own, 0, 0)
        totals[first:past] += np.add.reduceat(values[some], own, dtype=float)
    return totals


class Ranking:
    """One class against the rest, with the rows sorted by score and cut into levels."""

    def __init__(self, score: Floats, is_positive: Bools, weight: Floats | None, *, every_score: bool = False) -> None:
        self.order = ascending(score)
        self.score = score[self.order]
        self.is_positive = is_positive[self.order]
        self.weight = None if weight is None else weight[self.order]
        begins = _differs_from_last(self.score)
        if not every_score and len(score):
            # Neighbouring scores with no positive row are one level to every rank metric, and far cheaper as one.
            has_positive = (
                self.is_positive if begins.all() else np.logical_or.reduceat(self.is_positive, np.flatnonzero(begins))
            )
            kept = has_positive.copy()
            kept[1:] |= has_positive[:-1]
            kept[0] = True
            begins[begins.copy()] = kept
        self.starts = np.flatnonzero(begins).astype(np.int32)
        self.sizes = np.diff(self.starts, append=np.int32(len(score)))
        if self.weight is None:
            positives = run_totals(self.is_positive, self.starts)
            self.ranks = Ranks(positives, self.sizes - positives)
        else:
            self.ranks = self.weighted(self.weight)

    def weighted(self, weight: Floats) -> Ranks:
        """The totals under other weights, which are in the sorted order."""
        positive = weight * self.is_positive
        return Ranks(run_totals(positive, self.starts), run_totals(weight - positive, self.starts))


def weighted_quantile(values: Floats, weight: Floats | None, share: float) -> float:
    """Of ascending values. Weight 2 counts as a repeated value, and a tie between two values gives their mean."""
    if weight is None:
        below, above = int(np.ceil(share * len(values))) - 1, int(share * len(values))
    else:
        reached = np.cumsum(weight)
        wanted, rounding = share * reached[-1], 1e-12 * reached[-1]
        below = int(np.searchsorted(reached, wanted - rounding))
        above = int(np.searchsorted(reached, wanted + rounding, side="right"))
    return float(values[np.clip([below, above], 0, len(values) - 1)].mean())
