"""Held-out rows that were made from training rows: repeated, disturbed a little, or interpolated.

Different people match by chance too. Copies are told from them in two ways: their inputs are too rare to match so
well by chance, and they share their source's target far more often than that of the next nearest rows.
"""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
import polars as pl

from modelreview.analysis.checks.leaks.association import (
    as_numbers,
    as_points,
    ranks,
    standardised,
)
from modelreview.analysis.rates import rates_differ
from modelreview.core.arrays import Array, Bools, Floats, Ints
from modelreview.core.predictions import take

_MOST_COLUMNS = 24
_MOST_TRAINING_ROWS = 100_000
_DISTANCES = 20_000_000
_FEWEST_QUERIES, _MOST_QUERIES = 200, 500
_NEIGHBOURS, _ON_A_LINE = 128, 64
_AT_ONCE = 50  # held-out rows, so that their arrays stay in the processor's cache
_GAP = 0.5  # a row's near-copies are at most this share as far away as the rows that come next
_AGREEMENT, _EXACT_AGREEMENT = 4, 10  # times fewer differences in the target
_UNIQUE = 0.002  # equal training rows to be expected by chance
_FEWEST_DIFFERENCES = 8  # that chance would have given


@dataclass(frozen=True)
class Split:
    """Training rows, and then held-out ones."""

    table: pl.DataFrame
    target: Array | None
    training: int
    is_stated: bool  # the user divided them, so that one side can be a copy of the other
    seed: int

    @property
    def held_out(self) -> int:
        return len(self.table) - self.training


@dataclass(frozen=True)
class Copies:
    kind: Literal["repeat", "are near-copies of", "lie on a line between"]
    among: Ints  # the held-out rows that were looked at
    is_copy: Bools
    is_partial: bool = False  # there are likely more than could be recognised


def _row_keys(table: pl.DataFrame) -> Array:
    return table.select(pl.all().to_physical()).hash_rows().to_numpy()


def _first_match(keys: Array, training: int) -> tuple[Ints, Ints, float]:
    """For each held-out row a training row with its key and their number; and the share of repeated training rows."""
    distinct, first, counts = np.unique(keys[:training], return_index=True, return_counts=True)
    at = np.searchsorted(distinct, keys[training:]).clip(max=len(distinct) - 1)
    return first[at], np.where(distinct[at] == keys[training:], counts[at], 0), 1 - np.sum(counts == 1) / training


class Search:
    """Looks at a seeded sample of the columns and, where they are very many, of the rows."""

    def __init__(self, split: Split) -> None:
        self._split, self._random = split, np.random.default_rng([split.seed, 5])
        self._names = self._random.permutation(split.table.columns)[:_MOST_COLUMNS].tolist()
        self._pool = self._some(np.arange(split.training), _MOST_TRAINING_ROWS)
        self._queries = int(np.clip(_DISTANCES // len(self._pool), _FEWEST_QUERIES, _MOST_QUERIES))
        self.matches = 0  # held-out rows with the inputs and the target of a training row, copies or not

    def _some(self, rows: Ints, most: int) -> Ints:
        return rows if len(rows) <= most else np.sort(self._random.choice(rows, most, replace=False))

    def _near(self, held_out: Ints) -> "_Neighbourhood":
        rows = np.concatenate([self._pool, self._split.training + held_out])
        table = self._split.table[self._names][rows]
        return _Neighbourhood(table, take(self._split.target, rows), len(self._pool))

    def repeats(self) -> Copies | None:
        split = self._split
        keys = whole = _row_keys(split.table)
        twin, twins, usual = _first_match(keys, split.training)
        is_same = twins > 0
        if is_same.any() and split.target is not None:
            whole = keys + pl.Series(split.target.astype(np.float64)).hash().to_numpy()
            _, same, usual = _first_match(whole, split.training)
            is_same = same > 0
        self.matches = int(is_same.sum())
        if not self.matches:
            return None
        found = Copies("repeat", np.arange(split.held_out), is_same)
        if split.is_stated and _copied_across(whole, split.training, float(is_same.mean()), usual):
            return found
        # One pattern that fills much of a table, such as a code for "missing" in every column, is not a record.
        matched = np.flatnonzero(twins)
        _, pattern, sizes = np.unique(twin[matched], return_inverse=True, return_counts=True)
        if not len(matched := matched[sizes[pattern] <= max(2, len(matched) / 4)]):
            return None
        among = self._some(found.among, self._queries * split.held_out // len(matched))
        rows = np.intersect1d(among, matched)
        near = self._near(rows)
        expected = near.expected_as_close(np.arange(len(rows)), None) * split.training / len(self._pool)
        # Of the matches that are so rare, chance gives at most a tenth; then fewer still, as inputs go together.
        rarity = expected / (twins[rows] * len(matched) / split.held_out)
        for most in (0.1, 0.01, 0.001):
            rare: Ints = np.flatnonzero(rarity < most)
            rare = (
                self._agreeing(near, rare, twin[rows[rare]], expected[rare])
                if len(rare) >= len(rows) / 20
                else rare[:0]
            )
            if len(rare) >= 0.8 * len(rows):
                return found
            if (is_copy := np.isin(among, rows[rare]) & is_same[among]).any():
                return Copies("repeat", among, is_copy, is_partial=True)
        return None

    def _agreeing(self, near: "_Neighbourhood", queries: Ints, twin: Ints, expected: Floats) -> Ints:
        """The queries if they, or else those of a class, share their twin's target as the next nearest rows do not."""
        if self._split.target is None or near.target is None:
            return queries
        own = near.target[near.pool + queries]
        by_twin = self._split.target[twin] != own
        by_others = (near.target[near.after((near.distance[queries] == 0).sum(1), queries)] != own[:, None]).mean(1)
        classes = [] if own.dtype.kind == "f" else [own == label for label in np.unique(own)]
        for index, members in enumerate([np.ones(len(own), dtype=bool), *classes]):
            is_unique = index == 0 and np.median(expected) < _UNIQUE
            fewest = 0 if is_unique else _FEWEST_DIFFERENCES * (2 if index else 1)
            if by_others[members].sum() >= max(fewest, _EXACT_AGREEMENT * by_twin[members].sum()):
                return queries[members]
        return queries[:0]

    def near_copies(self) -> Copies | None:
        split = self._split
        if split.target is None or len(self._names) < 2 or len(self._pool) < 50:
            return None
        rows = self._some(np.arange(split.held_out), self._queries)
        near = self._near(rows)
        found = [
            Copies("are near-copies of", rows, near.disturbed(), is_partial=True),
            Copies("lie on a line between", rows, near.interpolated(), is_partial=True),
        ]
        return max((copies for copies in found if copies.is_copy.any()), key=lambda c: c.is_copy.sum(), default=None)


def _copied_across(keys: Array, training: int, share: float, usual: float) -> bool:
    """Held-out rows match training rows far more often than those match each other, or they are the same rows."""
    held_out = len(keys) - training
    if held_out == training >= 50 and np.array_equal(np.sort(keys[:training]), np.sort(keys[training:])):
        return True
    excess = rates_differ(share * held_out, held_out, usual * training, training)
    return bool(excess > 5 and share - usual >= 0.5 * (1 - usual))


class _Neighbourhood:
    """Training rows, then some held-out ones, and the nearest training rows to each of those."""

    def __init__(self, table: pl.DataFrame, target: Array | None, pool: int) -> None:
        self.table, self.target, self.pool = table, target, pool
        points = np.hstack([as_points(column) for column in table])
        rough, count = points[:pool].astype(np.float32), min(_NEIGHBOURS, pool)
        half_square = np.einsum("ij,ij->i", rough, rough) / 2
        nearest, distances = [], []
        for block in np.array_split(points[pool:], math.ceil((len(table) - pool) / _AT_ONCE)):
            found = np.argpartition(half_square - block.astype(np.float32) @ rough.T, count - 1)[:, :count]
            exact = np.linalg.norm(points[found] - block[:, None], axis=2)
            order = np.argsort(exact, kind="stable")
            nearest.append(np.take_along_axis(found, order, 1))
            distances.append(np.take_along_axis(exact, order, 1))
        self.nearest, self.distance = np.vstack(nearest), np.vstack(distances)

    def after(self, skipped: Ints, queries: Ints) -> Ints:
        """The three nearest rows after so many."""
        places = (skipped[:, None] + np.arange(3)).clip(max=self.nearest.shape[1] - 1)
        return self.nearest[queries[:, None], places]

    def expected_as_close(self, queries: Ints, partners: Ints | None) -> Floats:
        """The training rows that would be as close in every column, or equal, were the columns independent."""
        expected = np.full(len(queries), float(self.pool))
        for column in self.table:
            values = np.nan_to_num(as_numbers(column), nan=-1e300)
            own, ordered = values[self.pool + queries], np.sort(values[: self.pool])
            reach = np.zeros(len(own)) if partners is None else np.abs(values[partners] - own)
            within = np.searchsorted(ordered, own + reach, side="right") - np.searchsorted(ordered, own - reach)
            is_ordered = column.dtype.is_numeric() or column.dtype.is_temporal()
            expected *= np.where(is_ordered | (reach == 0), within.clip(1) / self.pool, 1)
        return expected

    def disturbed(self) -> Bools:
        """Rows whose nearest neighbours stand apart from the rest, in a clump."""
        places = np.arange(int(self.distance.shape[1] * 0.75))
        gaps = self.distance[:, places] < _GAP * self.distance[:, places + places // 4 + 1]
        queries = np.flatnonzero(gaps.any(1) & (self.distance[:, 0] > 0))
        if len(queries) >= _FEWEST_DIFFERENCES:
            expected = self.expected_as_close(queries, self.nearest[queries, 0])
            queries = queries[expected < len(queries) / len(gaps) / 10]
        clump = gaps[queries].argmax(1)
        return self._sharing_targets(queries, self.nearest[queries, :1], self.after(clump + clump // 4 + 1, queries))

    def interpolated(self) -> Bools:
        """Rows that are in line with two of their neighbours, as SMOTE makes them."""
        measured = [
            c for c in self.table if c.dtype.is_numeric() and not c.has_nulls() and c.head(1000).n_unique() > 40
        ]
        if len(measured) < 2:
            return np.zeros(len(self.nearest), dtype=bool)
        points, nearest = np.hstack([as_points(column) for column in measured]), self.nearest[:, :_ON_A_LINE]

        def straightest(some: Ints) -> tuple[Floats, Ints]:
            steps, distance = points[nearest[some]] - points[self.pool + some, None], self.distance[some, :_ON_A_LINE]
            steps *= (steps != 0).sum(2, keepdims=True) >= min(3, len(measured))  # not along an axis, as ties would be
            steps /= np.linalg.norm(steps, axis=2, keepdims=True).clip(1e-12)
            cosines = steps @ steps.transpose(0, 2, 1)
            # Two copies of one row are in line with any other.
            cosines *= np.abs(distance[:, :, None] - distance[:, None]) > 1e-9
            cosines = np.abs(cosines).reshape(len(some), -1)
            return cosines.max(1), cosines.argmax(1)

        blocks = np.array_split(np.arange(len(nearest)), math.ceil(len(nearest) / _AT_ONCE))
        cosine, place = map(np.concatenate, zip(*map(straightest, blocks), strict=True))
        angle = min(0.03, (0.05 / nearest.shape[1] ** 2) ** (1 / (len(measured) - 1)))  # rarely so small by chance
        queries = np.flatnonzero(cosine > math.cos(angle))
        pair = np.column_stack(np.divmod(place[queries], nearest.shape[1]))
        partners = nearest[queries[:, None], pair]
        return self._sharing_targets(queries, partners, self.after(pair.max(1) + 1, queries))

    def _sharing_targets(self, queries: Ints, partners: Ints, others: Ints) -> Bools:
        """The queries in each class, if they are not a handful, whose partners share their target as others do not."""
        assert self.target is not None
        is_copy = np.zeros(len(self.nearest), dtype=bool)
        is_number = self.target.dtype.kind == "f"
        target = standardised(ranks(self.target)) if is_number else self.target
        own = target[self.pool + queries, None]
        by_partners, by_others = (
            (np.square(target[rows] - own).clip(max=1) if is_number else target[rows] != own).mean(1)
            for rows in (partners, others)
        )
        classes = np.zeros(len(is_copy), dtype=int) if is_number else self.target[self.pool :]
        for label in np.unique(classes[queries]):
            members = classes[queries] == label
            is_many = members.sum() >= 0.1 * np.count_nonzero(classes == label)
            if is_many and by_others[members].sum() >= max(
                _FEWEST_DIFFERENCES, _AGREEMENT * by_partners[members].sum()
            ):
                is_copy[queries[members]] = True
        return is_copy
