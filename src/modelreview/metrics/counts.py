"""The totals that metrics are computed from. Leading axes are free: resamples, thresholds or groups."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from modelreview.core.arrays import Array, Bools, Floats, Ints


def total_by(cell: Ints, cells: int, weight: Array | None) -> Floats:
    return np.bincount(cell, weight, minlength=cells).astype(np.float64, copy=False)


@dataclass(frozen=True)
class Outcomes:
    """For each class, on the last axis: its rows that were found, those missed, and others' rows mistaken for it."""

    hit: Floats
    missed: Floats
    mistaken: Floats
    positive: int = 0

    @classmethod
    def of_matrix(cls, confusion: Floats, positive: int = 0) -> Self:
        hit = np.diagonal(confusion, axis1=-2, axis2=-1)
        off_diagonal = confusion * (1 - np.eye(confusion.shape[-1]))
        return cls(hit, off_diagonal.sum(-1), off_diagonal.sum(-2), positive)

    @property
    def actual(self) -> Floats:
        return self.hit + self.missed

    @property
    def predicted(self) -> Floats:
        return self.hit + self.mistaken

    @property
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

    @property
    def positives(self) -> Floats:
        return self.positive_above[..., 0]

    @property
    def negatives(self) -> Floats:
        return self.negative_above[..., 0]


def ascending(values: Floats) -> Ints | slice:
    """The index that sorts `values`; free when they are sorted already."""
    return slice(None) if (values[1:] >= values[:-1]).all() else np.argsort(values)


def run_starts(values: Array) -> Ints:
    """Where each run of equal values begins."""
    changes = np.empty(len(values), dtype=bool)
    changes[:1] = True
    np.not_equal(values[1:], values[:-1], out=changes[1:])
    return np.flatnonzero(changes)


class Ranking:
    """One class against the rest, with the rows sorted by score and cut into levels."""

    def __init__(self, score: Floats, is_positive: Bools, weight: Floats | None, *, every_score: bool = False) -> None:
        self.order = ascending(score)
        self.score = score[self.order]
        self.is_positive = is_positive[self.order]
        self.weight = None if weight is None else weight[self.order]
        self.starts = run_starts(self.score)
        positives = self._per_level(self.is_positive, np.int32)
        if not every_score:
            # Neighbouring scores with no positive row are one level to every rank metric, and far cheaper as one.
            kept = positives > 0
            kept[1:] |= kept[:-1].copy()
            kept[0] = True
            kept_at = np.flatnonzero(kept)
            self.starts, positives = self.starts[kept_at], positives[kept_at]
        self.sizes = np.diff(self.starts, append=len(score))
        if self.weight is None:
            self.ranks = Ranks(positives.astype(np.float64), np.subtract(self.sizes, positives, dtype=np.float64))
        else:
            self.ranks = self.weighted(self.weight)

    def _per_level(self, values: Array, dtype: type) -> Array:
        return values if len(self.starts) == len(values) else np.add.reduceat(values, self.starts, dtype=dtype)

    def weighted(self, weight: Floats) -> Ranks:
        """The totals under other weights, which are in the sorted order."""
        positive = weight * self.is_positive
        return Ranks(self._per_level(positive, np.float64), self._per_level(weight - positive, np.float64))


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
