"""Ways to divide some rows in two, or into folds, that respect classes, groups and time."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, Literal, overload

import numpy as np

from modelreview.core.arrays import Array, Floats, Ints
from modelreview.core.errors import InputError
from modelreview.core.plan import Fold

_FOLDS = ("cv", "folds")


@dataclass(frozen=True)
class Splitter:
    """The arrays cover the whole dataset. Every method takes and gives ascending positions in it."""

    classes: Array | None
    group: Ints | None
    time: Floats | None
    seed: int
    trains: bool = True  # folds that train nothing need not be scikit-learn's, which is slow to import

    @property
    def kind(self) -> Literal["time", "grouped", "stratified", "random"]:
        if self.time is not None:
            return "time"
        return "grouped" if self.group is not None else "random" if self.classes is None else "stratified"

    @property
    def unit_name(self) -> str:
        return {"time": "distinct times", "grouped": "groups"}.get(self.kind, "rows")

    def hold_out(self, rows: Ints, count: int, part: str) -> tuple[Ints, Ints]:
        """The rows that stay, and about `count` that are held out: the latest, or else a draw."""
        place = self._places(rows, np.random.default_rng([self.seed, part == "validation"]))
        if place.max(initial=0) < 1:
            message = f"there are too few {self.unit_name} to hold any out. Bring more data, or set this to 0."
            raise InputError.at(("split", part), message)
        held = place >= _cuts(place, [len(rows) - count])[0]
        return rows[~held], rows[held]

    def apart(self, rows: Ints, tested: Ints) -> Ints:
        """In time order a group can lie on both sides of a cut. Its earlier rows then go."""
        if self.time is None or self.group is None:
            return rows
        return rows[~np.isin(self.group[rows], self.group[tested])]

    def folds(self, rows: Ints, count: int, repeats: int = 1) -> list[Fold]:
        dealt = [
            Fold(train, held_out, index // count, index % count)
            for index, (train, held_out) in enumerate(self._dealt(rows, count, repeats))
        ]
        return [replace(fold, train=self.apart(fold.train, fold.held_out)) for fold in dealt]

    def _dealt(self, rows: Ints, count: int, repeats: int) -> Iterator[tuple[Ints, Ints]]:
        if self.kind in ("stratified", "random") and self.trains:
            yield from self._by_row(rows, count, repeats)
            return
        blocks = count + (self.kind == "time")  # the first block of time only trains
        for repeat in range(repeats):
            place = self._places(rows, np.random.default_rng([self.seed, 2, repeat]))
            self._need(blocks, place.max(initial=-1) + 1, count)
            size = len(rows) // blocks if self.kind == "time" else len(rows) / blocks
            cuts = _cuts(place, [len(rows) - size * later for later in range(blocks - 1, 0, -1)])
            for start, stop in list(pairwise([0, *cuts, len(rows)]))[-count:]:
                held = (place >= start) & (place < stop)
                yield rows[place < start if self.kind == "time" else ~held], rows[held]

    def _by_row(self, rows: Ints, count: int, repeats: int) -> list[tuple[Ints, Ints]]:
        from sklearn.model_selection import RepeatedKFold, RepeatedStratifiedKFold

        self._need(count, len(rows), count)
        labels = None if self.classes is None else self.classes[rows]
        # Where no class has a row for each fold, there is nothing to stratify.
        stratified = labels is not None and np.bincount(labels).max() >= count
        kfold = RepeatedStratifiedKFold if stratified else RepeatedKFold
        with warnings.catch_warnings(action="ignore"):  # of a class with fewer rows than folds
            dealt = kfold(n_splits=count, n_repeats=repeats, random_state=self.seed).split(rows, labels)
            return [(rows[train], rows[held_out]) for train, held_out in dealt]

    def _need(self, needed: int, found: int, folds: int) -> None:
        if found < needed:
            message = f"{folds} folds need at least {needed} {self.unit_name} to divide, and there are {found}."
            raise InputError.at(_FOLDS, f"{message} Use fewer folds, or bring more data.")

    def _places(self, rows: Ints, random: np.random.Generator) -> Ints:
        """Puts the units that cannot be divided in a line, and gives each row its unit's place in it."""
        if self.time is not None:
            return np.unique(self.time[rows], return_inverse=True)[1]
        unit = np.arange(len(rows)) if self.group is None else np.unique(self.group[rows], return_inverse=True)[1]
        return spread_evenly(unit, None if self.classes is None else self.classes[rows], random)[unit]


def spread_evenly(unit: Ints, classes: Array | None, random: np.random.Generator) -> Ints:
    """A random place for each unit, such that any stretch of places has about the class shares of the whole."""
    sizes = np.bincount(unit)
    order = random.permutation(len(sizes))
    if classes is not None and len(sizes):
        rarity = np.argsort(np.argsort(-np.bincount(classes), kind="stable")).astype(np.int16)
        stratum = np.zeros(len(sizes), dtype=np.int16)
        np.maximum.at(stratum, unit, rarity[classes])  # a group counts as the rarest class in it
        order = order[np.argsort(stratum[order], kind="stable")]
        totals = np.bincount(stratum, sizes)
        middle = np.cumsum(sizes[order]) - sizes[order] / 2 - (np.cumsum(totals) - totals)[stratum[order]]
        order = order[np.argsort(middle / totals[stratum[order]], kind="stable")]
    place = np.empty_like(order)
    place[order] = np.arange(len(order))
    return place


def _cuts(place: Ints, wanted: Sequence[float]) -> list[int]:
    """The places before which about `wanted` rows lie. No stretch between them is empty."""
    before = np.cumsum(np.bincount(place))
    cuts = [0]
    for index, rows in enumerate(wanted):
        nearest = int(np.abs(before - rows).argmin()) + 1
        cuts.append(min(max(nearest, cuts[-1] + 1), len(before) - len(wanted) + index))
    return cuts[1:]


@dataclass(frozen=True)
class LeaveOneOut(Sequence[Fold]):
    """Each fold is made when it is asked for, as all of them together would take the square of the rows."""

    rows: Ints
    unit: Ints  # for each row, the number of the fold that holds it out
    numbers: range
    inner: Callable[[Ints], Sequence[Fold]] | None = None

    def __len__(self) -> int:
        return len(self.numbers)

    @overload
    def __getitem__(self, index: int) -> Fold: ...
    @overload
    def __getitem__(self, index: slice) -> "LeaveOneOut": ...
    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return replace(self, numbers=self.numbers[index])
        held = self.unit == self.numbers[index]
        train = self.rows[~held]
        return Fold(train, self.rows[held], 0, self.numbers[index], _Later(self.inner, train) if self.inner else ())


class _Later(Sequence[Fold]):
    """Inner folds that are dealt on first use."""

    def __init__(self, deal: Callable[[Ints], Sequence[Fold]], rows: Ints) -> None:
        self._deal, self._rows = deal, rows
        self._dealt: Sequence[Fold] = ()

    def _folds(self) -> Sequence[Fold]:
        self._dealt = self._dealt or self._deal(self._rows)
        return self._dealt

    def __len__(self) -> int:
        return len(self._folds())

    def __getitem__(self, index: Any) -> Any:
        return self._folds()[index]
