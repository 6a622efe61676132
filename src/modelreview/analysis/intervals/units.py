"""What counts as independent (rows, groups or blocks of time), and how often each is drawn in a resample."""

import copy
import math
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal, Self

import numpy as np

from modelreview.core.arrays import Array, Floats, Ints, stretches
from modelreview.core.predictions import take
from modelreview.metrics.counts import total_by

Index = Ints | slice

_FEWEST_BLOCKS, _MOST_BLOCKS = 8, 30
FEWEST_PERIODS = 3  # two show next to nothing of how periods differ
_FEWEST_MONTHS = 5
_LATEST_DATE = 1e11  # in seconds since 1970
_PIECES = 200_000


@dataclass(frozen=True)
class Effort:
    """Bounds on a bootstrap's work. Past `bundles`, units are pooled at random, which keeps them independent."""

    bundles: int
    resamples: int
    levels: int  # of score or error, for metrics that depend on an order
    calls: tuple[int, int]  # of a user's function: the fewest and the most
    rows_in_calls: int


FULL = Effort(bundles=1000, resamples=2000, levels=128, calls=(100, 500), rows_in_calls=2_000_000)
LIGHT = Effort(bundles=500, resamples=800, levels=48, calls=(15, 100), rows_in_calls=30_000)  # for each of many slices


@dataclass(frozen=True)
class Dependence:
    """Which of a Dataset's rows belong together."""

    kind: Literal["rows", "groups", "blocks of time"] = "rows"
    cluster: Ints | None = None
    group: Ints | None = None  # beside blocks of time, which they may cross

    @classmethod
    def among(cls, rows: Ints, group: Ints | None, time: Floats | None) -> Self:
        if time is not None and len(rows) and len(starts := _block_starts(times := time[rows])) >= FEWEST_PERIODS:
            block = np.zeros(len(time), dtype=np.int8)
            block[rows] = np.searchsorted(starts, times, side="right") - 1
            return cls("blocks of time", block, group)
        return cls() if group is None else cls("groups", group)

    @property
    def without_time(self) -> "Dependence":
        if self.kind != "blocks of time":
            return self
        return Dependence() if self.group is None else Dependence("groups", self.group)

    def both_ways(self, rows: Ints) -> "Dependence":
        """Those of `rows` that share a block of time and a group."""
        assert self.group is not None and self.cluster is not None
        cells, cluster = (
            self.group[rows].astype(np.int64) * _MOST_BLOCKS + self.cluster[rows],
            np.zeros_like(self.group, np.int32),
        )
        cluster[rows] = np.unique(cells, return_inverse=True)[1]
        return Dependence("groups", cluster)


def _block_starts(times: Floats) -> Floats:
    """Equal times share a block and so, where there are several, does a calendar month: a shock often lasts one."""
    blocks = int(np.clip(math.sqrt(len(times)), _FEWEST_BLOCKS, _MOST_BLOCKS))
    starts = np.unique(np.quantile(times, np.arange(blocks) / blocks, method="lower"))
    if np.abs(starts).max() < _LATEST_DATE:
        months = np.unique(np.floor(starts).astype("datetime64[s]").astype("datetime64[M]"))
        if len(months) >= _FEWEST_MONTHS:
            return months.astype("datetime64[s]").astype(np.float64)
    return starts


class Units:
    """The independent units among some rows. `repeats` says how many identical records each row stands for."""

    def __init__(
        self,
        rows: Ints,
        weight: Floats | None,
        dependence: Dependence,
        effort: Effort,
        seed: int,
        repeats: Ints | None = None,
    ) -> None:
        self.kind, self.effort, self.seed = dependence.kind, effort, seed
        self.rows = self.count = len(rows) if repeats is None else int(repeats.sum())
        self.of_row: Ints | None = None  # None when each record is a unit
        self.df = math.inf
        if dependence.cluster is not None and len(rows):
            cluster = dependence.cluster[rows]
            sizes = total_by(cluster, int(cluster.max()) + 1, weight)
            self.of_row = (np.cumsum(sizes > 0, dtype=np.int32) - 1)[cluster]
            self.count = int(np.count_nonzero(sizes))
            self.df = max(effective_count(sizes) - 1, 1)
        self.bundles = min(self.count, effort.bundles)
        self.repeats = repeats if self.of_row is None else None  # within a unit, repeats are only weight
        self.is_jackknife = False

    def left_out_in_turn(self) -> Self:
        """The same units, whose resamples each lack one."""
        units = copy.copy(self)
        units.is_jackknife = True
        return units

    def _dealt(self, count: int) -> Ints:
        if count == self.bundles:
            return np.arange(count)
        return np.random.default_rng([self.seed, 1]).integers(self.bundles, size=count, dtype=np.int16)

    @cached_property
    def bundle(self) -> Ints:
        """Each row's bundle, where no row stands for several units."""
        assert self.repeats is None
        return self._dealt(self.count) if self.of_row is None else self._dealt(self.count)[self.of_row]

    def totals(self, values: Array | None, cell: Ints | None = None, cells: int = 1, at: Index = slice(None)) -> Floats:
        """The sum of `values`, or the rows, in each bundle (a row) and cell (a column). Both list the rows `at`."""
        if self.repeats is not None:
            assert values is not None
            return self._totals_of_repeats(values, np.zeros(len(values), int) if cell is None else cell, cells, at)
        bundle = self.bundle[at]
        if cell is None:
            return total_by(bundle, self.bundles, values)[:, None]
        total = np.zeros(self.bundles * cells)
        for some in stretches(len(bundle)):
            place = bundle[some].astype(np.intp) * cells + cell[some]
            total += np.bincount(place, take(values, some), len(total))
        return total.reshape(-1, cells)

    @cached_property
    def _pieces(self) -> tuple[Ints, Ints, Floats]:
        """Each row's records in a few equal pieces: each piece's row and bundle, and the part of the row that it moves.

        A piece of k records varies as the root of k of them would together, so only that much goes to its bundle.
        """
        assert self.repeats is not None
        most = max(_PIECES // len(self.repeats), 1) if self.count > _PIECES else self.count
        pieces = np.minimum(self.repeats, most)
        row = np.repeat(np.arange(len(pieces)), pieces)
        return row, self._dealt(len(row)), (1 / np.sqrt(pieces * self.repeats.astype(np.float64)))[row]

    def _totals_of_repeats(self, values: Array, cell: Ints, cells: int, at: Index) -> Floats:
        assert self.repeats is not None
        row, bundle, part = self._pieces
        value_of, cell_of = np.zeros(len(self.repeats)), np.zeros(len(self.repeats), dtype=np.int32)
        value_of[at], cell_of[at] = values, cell
        place = bundle.astype(np.int32) * cells + cell_of[row]
        moved = total_by(place, self.bundles * cells, value_of[row] * part).reshape(-1, cells)
        return moved + (total_by(cell, cells, values) - moved.sum(0)) / self.bundles

    @property
    def draws(self) -> Floats:
        """How often each bundle (a column) is drawn in each resample (a row)."""
        if self.is_jackknife:
            return 1 - np.eye(self.bundles)
        return poisson_draws(self.seed, self.effort, 1 << self.bundles.bit_length())[:, : self.bundles]

    def variance(self, pull: Floats) -> float:
        """Of a figure on which each row has this pull."""
        if self.of_row is not None:
            return float(np.square(np.bincount(self.of_row, pull)).sum() * (1 + 1 / self.df))
        return float(pull @ (pull if self.repeats is None else pull / self.repeats))

    def named(self, method: str) -> str:
        return method if self.of_row is None else f"{method}, by {self.kind}"


def effective_count(sizes: Array, repeats: Ints | None = None) -> float:
    """How many equal units would be as informative as these unequal ones, each the total of its `repeats`."""
    return float(sizes.sum() ** 2 / (np.square(sizes) / (1 if repeats is None else repeats)).sum())


@lru_cache(maxsize=12)
def poisson_draws(seed: int, effort: Effort, most_bundles: int) -> Floats:
    """Poisson(1) counts serve any number of units. They are looked up, which is ten times as fast as drawing them."""
    steps = 2**16
    reached = np.cumsum([math.exp(-1) / math.factorial(count) for count in range(12)])
    table = np.searchsorted(reached, (np.arange(steps) + 0.5) / steps).astype(np.float64)
    shape = (effort.resamples, effort.bundles)
    return table[np.random.default_rng([seed, 0]).integers(steps, size=shape, dtype=np.uint16)[:, :most_bundles]]
