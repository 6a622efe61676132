"""Weights under which the reference's rows look like the current ones, found by raking."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from modelreview.analysis.distributions import chi_square_limit
from modelreview.analysis.explanations.bands import Bands
from modelreview.analysis.intervals.units import effective_count
from modelreview.core.arrays import Bools, Floats, Ints
from modelreview.core.dataset import Dataset
from modelreview.core.limits import SMALLEST_SHOWN
from modelreview.metrics.counts import total_by

_MOST_INPUTS, _MOST_RAKED = 100, 6
_SWEEPS = 4
_FEWEST_TO_MATCH = 3  # reference rows in a band
_FALSE_ALARMS = 0.01


@dataclass(frozen=True)
class Paired:
    """One column on both sides, in the same bands."""

    bands: Bands
    reference: Ints
    current: Ints

    @classmethod
    def of(cls, reference: pl.Series, current: pl.Series, *, may_name: bool = True) -> "Paired":
        most = 20 if len(reference) >= 2_000 else 10
        bands = Bands.of(pl.concat([reference.cast(current.dtype), current]), most, may_name=may_name)
        return cls(bands, bands.code(reference), bands.code(current))

    def totals(self, reference: Floats | None, current: Floats | None) -> tuple[Floats, Floats]:
        size = self.bands.size
        return total_by(self.reference, size, reference), total_by(self.current, size, current)

    @property
    def unmatched(self) -> Bools:
        """The current rows that have nothing like them in the reference."""
        before, now = self.totals(None, None)
        return ((before < _FEWEST_TO_MATCH) & (now >= SMALLEST_SHOWN))[self.current]


def raked(columns: Sequence[Paired], reference: Floats, current: Floats) -> Floats:
    """From the weights of both sides."""
    for column in list(columns) * (_SWEEPS if len(columns) > 1 else 1):
        before, now = column.totals(reference, current)
        factor = np.divide(now, before, out=np.zeros(len(now)), where=before > 0)
        # Bands that cannot be matched must not take the last rows with them.
        reference = reference * factor[column.reference] if factor.any() else reference
    return reference


def shifted_inputs(columns: Mapping[str, Paired], reference: Floats, current: Floats) -> list[str]:
    """The one that moved most first, and then each that moved by more than those before it explain."""
    chosen: list[str] = []
    weight = reference
    while len(chosen) < _MOST_RAKED:
        alpha, noise = _FALSE_ALARMS / max(len(columns), 1), 1 / effective_count(weight) + 1 / effective_count(current)
        beyond = {}
        for name in columns.keys() - chosen:
            before, now = columns[name].totals(weight / weight.sum(), current / current.sum())
            if (used := before + now > 0).sum() > 1:
                distance = (np.square(now - before)[used] / ((before + now)[used] / 2)).sum()
                beyond[name] = distance / noise - chi_square_limit(used.sum() - 1, alpha)
        if not beyond or beyond[most := max(sorted(beyond), key=beyond.__getitem__)] <= 0:
            break
        chosen.append(most)
        weight = raked([columns[name] for name in chosen], weight, current)
    return chosen


def paired_inputs(
    dataset: Dataset, names: Sequence[str], reference_rows: Ints, current: pl.DataFrame
) -> dict[str, Paired]:
    """Those that both sides have. Dates move on with time, so they cannot be matched."""
    assert dataset.reference is not None
    reference = dataset.reference.table
    names = [name for name in names if name in reference and name in current and dataset.kind(name) != "date"]
    return {
        name: Paired.of(reference[name][reference_rows], current[name], may_name=dataset.may_name(name))
        for name in names[:_MOST_INPUTS]
    }
