"""Ways to count a column's rows into bins, in the reference and now. Each shows another kind of shift."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from modelreview.analysis.charts.thinning import evenly
from modelreview.analysis.slices.slicing import bin_labels, number_text, rounded_edges
from modelreview.core.arrays import Floats, Ints
from modelreview.core.limits import SMALLEST_SHOWN
from modelreview.core.names import MISSING
from modelreview.result.drift import Scope

BINS = 10
_SMALLEST_SHARE = 0.005  # of a category that has a bin to itself
_POINTS_FOR_DISTANCE = 50_000


@dataclass(frozen=True)
class Bins:
    scope: Scope
    labels: list[str]
    before: Ints
    now: Ints

    @classmethod
    def of_one_kind(cls, scope: Scope, labels: list[str], counts: tuple[int, int], rows: tuple[int, int]) -> "Bins":
        """The rows that are not of some kind, and those that are."""
        return cls(scope, labels, *(np.array([n - count, count]) for count, n in zip(counts, rows, strict=True)))

    def used(self) -> "Bins":
        kept = np.flatnonzero(self.before + self.now)
        return Bins(self.scope, [self.labels[index] for index in kept], self.before[kept], self.now[kept])


@dataclass(frozen=True)
class Binned:
    whole: Bins
    closer: list[Bins]  # for shifts that the bins of the whole column would hide
    outcomes: Bins | None  # were this the target: the outcomes that have a rate
    distance: float
    distance_name: str
    means: tuple[float | None, float | None] = (None, None)
    new_categories: int = 0
    new_rows: int = 0
    outside_rows: int = 0


def _with_gaps(bins: Bins, reference: pl.Series, current: pl.Series) -> Bins:
    before, now = np.append(bins.before, reference.null_count()), np.append(bins.now, current.null_count())
    return Bins("all", [*bins.labels, MISSING], before, now)


def _by_deciles(scope: Scope, before: Floats, now: Floats) -> Bins:
    """Of ascending values."""
    if before[0] == before[-1]:
        edges = np.array([before[0], np.nextafter(before[0], np.inf)])
        labels = [f"{side}{number_text(before[0])}" for side in ("under ", "", "over ")]
    else:
        edges = rounded_edges(before, BINS)
        labels = bin_labels([f"{edge:,.15g}" if abs(edge) >= 10_000 else number_text(edge) for edge in edges])
    counts = [np.diff(np.searchsorted(values, edges), prepend=0, append=len(values)) for values in (before, now)]
    return Bins(scope, labels, *counts)


def of_numbers(reference: pl.Series, current: pl.Series) -> Binned:
    before, now = (np.sort(c.to_numpy())[: len(c) - c.null_count()] for c in (reference, current))
    rows = len(reference), len(current)
    outside = int(np.searchsorted(now, before[0]) + len(now) - np.searchsorted(now, before[-1], side="right"))
    labels = ["within the range", "outside the range"]
    closer, outcomes = [Bins.of_one_kind("outside", labels, (0, outside), rows)], None

    rest, middle = (before, now), before[len(before) // 2]
    if 2 * (np.searchsorted(before, middle, side="right") - np.searchsorted(before, middle)) >= len(before):
        rest = before[before != middle], now[now != middle]
        labels = [number_text(middle), f"other than {number_text(middle)}"]
        outcomes = Bins.of_one_kind("all", labels, (len(rest[0]), len(rest[1])), (len(before), len(now)))
    if 2 * len(rest[0]) <= rows[0] and min(map(len, rest)) >= SMALLEST_SHOWN:
        closer.append(_by_deciles("apart", *rest))

    points = np.concatenate([values[evenly(len(values), _POINTS_FOR_DISTANCE)] for values in (before, now)])
    below = [np.searchsorted(values, points, side="right") / len(values) for values in (before, now)]
    return Binned(
        whole=_with_gaps(_by_deciles("all", before, now), reference, current),
        closer=closer,
        outcomes=outcomes,
        distance=np.abs(below[0] - below[1]).max(),
        distance_name="Kolmogorov-Smirnov",
        means=(before.mean(), now.mean()) if min(len(before), len(now)) >= SMALLEST_SHOWN else (None, None),
        outside_rows=outside,
    )


def of_categories(reference: pl.Series, current: pl.Series) -> Binned:
    assert isinstance(reference.dtype, pl.Enum)
    levels = reference.dtype.categories
    before, now = (
        np.bincount(c.drop_nulls().to_physical().to_numpy(), minlength=len(levels)) for c in (reference, current)
    )
    # A small batch cannot fill many bins, and a rare category is not named.
    own = before >= max(SMALLEST_SHOWN, before.sum() * max(_SMALLEST_SHARE, 2 / max(now.sum(), 20)))
    # Where most rows are of rare categories, one bin would hide them all, so they are pooled in the order of names.
    pools = BINS // 2 if 2 * before[own].sum() < before.sum() else 1
    rare = np.where(own, 0, before + now)
    pool = (np.cumsum(rare) - rare) * pools // max(rare.sum(), 1)
    counts = [np.append(c[own], np.bincount(pool[~own], c[~own], pools + 1)[:pools]).astype(int) for c in (before, now)]
    pooled = ["(rare or new)"] if pools == 1 else [f"(rare or new, group {index + 1})" for index in range(pools)]

    new = before == 0
    # A reference row whose category is its own would be new to the others: so many are to be expected.
    novel = int(np.count_nonzero(before == 1)), int(now[new].sum())
    return Binned(
        whole=_with_gaps(Bins("all", [*levels.filter(own), *pooled], *counts), reference, current),
        closer=[Bins.of_one_kind("new", ["known category", "new category"], novel, (len(reference), len(current)))],
        outcomes=Bins("all", levels.to_list(), before, now),
        distance=np.abs(before / before.sum() - now / now.sum()).sum() / 2,
        distance_name="total variation",
        new_categories=int(np.count_nonzero(now[new])),
        new_rows=novel[1],
    )
