"""What counts as independent (rows, groups or blocks of time), and how often each is drawn in a resample."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal, Self

import numpy as np

from modelreview.core.arrays import Array, Floats, Ints

_MOST_BLOCKS = 30
_FEWEST_BLOCKS = 8


@dataclass(frozen=True)
class Effort:
    """Bounds on a bootstrap's work. Past `bundles`, units are pooled at random, which keeps them independent."""

    bundles: int
    resamples: int
    levels: int  # of score or error, for metrics that depend on an order


FULL = Effort(bundles=1000, resamples=2000, levels=128)
LIGHT = Effort(bundles=500, resamples=800, levels=48)  # for each of many slices


@dataclass(frozen=True)
class Dependence:
    """Which of a Dataset's rows belong together."""

    kind: Literal["rows", "groups", "blocks of time"] = "rows"
    cluster: Ints | None = None

    @classmethod
    def among(cls, rows: Ints, group: Ints | None, time: Floats | None) -> Self:
        """Blocks keep equal times together and, with groups too, hold whole groups by when each first appears."""
        if time is not None and len(rows):
            times = time[rows]
            if group is not None:
                first = np.full(group.max() + 1, np.inf)
                np.minimum.at(first, group[rows], times)
                times = first[group[rows]]
            blocks = int(np.clip(math.sqrt(len(rows)), _FEWEST_BLOCKS, _MOST_BLOCKS))
            starts = np.unique(np.quantile(times, np.arange(blocks) / blocks, method="lower"))
            if len(starts) >= _FEWEST_BLOCKS:
                block = np.zeros(len(time), dtype=np.int8)
                block[rows] = np.searchsorted(starts, times, side="right") - 1
                return cls("blocks of time", block)
        return cls() if group is None else cls("groups", group)


class Units:
    """The independent units among some rows."""

    def __init__(self, rows: Ints, weight: Floats | None, dependence: Dependence, effort: Effort, seed: int) -> None:
        self.kind, self.effort, self.seed = dependence.kind, effort, seed
        self.rows = self.count = len(rows)
        self.of_row: Ints | None = None  # None when each row is a unit
        self.df = math.inf
        if dependence.cluster is not None and len(rows):
            cluster = dependence.cluster[rows]
            present = np.bincount(cluster) > 0
            self.of_row = (np.cumsum(present, dtype=np.int32) - 1)[cluster]
            self.count = int(present.sum())
            self.df = max(effective_count(np.bincount(self.of_row, weight)) - 1, 1)
        self.bundles = min(self.count, effort.bundles)

    @cached_property
    def bundle(self) -> Ints:
        """Each row's bundle."""
        if self.count == self.bundles:
            of_unit = np.arange(self.count)
        else:
            of_unit = np.random.default_rng([self.seed, 1]).integers(self.bundles, size=self.count, dtype=np.int16)
        return of_unit if self.of_row is None else of_unit[self.of_row]

    @property
    def draws(self) -> Floats:
        """How often each bundle (a column) is drawn in each resample (a row)."""
        return poisson_draws(self.seed, self.effort)[:, : self.bundles]

    def named(self, method: str) -> str:
        return method if self.of_row is None else f"{method}, by {self.kind}"


def effective_count(sizes: Array) -> float:
    """How many equal units would be as informative as these unequal ones."""
    return float(sizes.sum() ** 2 / np.square(sizes).sum())


@lru_cache(maxsize=2)
def poisson_draws(seed: int, effort: Effort) -> Floats:
    """Poisson(1) counts serve any number of units. They are looked up, which is ten times as fast as drawing them."""
    steps = 2**16
    reached = np.cumsum([math.exp(-1) / math.factorial(count) for count in range(12)])
    table = np.searchsorted(reached, (np.arange(steps) + 0.5) / steps).astype(np.float64)
    shape = (effort.resamples, effort.bundles)
    return table[np.random.default_rng([seed, 0]).integers(steps, size=shape, dtype=np.uint16)]
