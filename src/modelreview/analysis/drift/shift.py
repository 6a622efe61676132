"""How far one column has moved from its reference, and whether that is more than chance."""

import math
from dataclasses import dataclass

import numpy as np
import polars as pl

from modelreview.analysis.distributions import chi_square_limit, critical
from modelreview.analysis.drift.binning import BINS, Bins, of_categories, of_numbers
from modelreview.analysis.rates import rates_differ
from modelreview.analysis.slices.slicing import by_column
from modelreview.core.arrays import Floats, Ints
from modelreview.core.limits import SMALLEST_SHOWN
from modelreview.result.drift import Drift, DriftBin, Role, Status

MODERATE, LARGE = 0.1, 0.25
_MODERATE_RATIO, _LARGE_RATIO = 4 / 3, 2  # of an outcome's odds
_MANY_OUTSIDE = 0.02


@dataclass(frozen=True)
class Pair:
    """One column, in the reference and now."""

    role: Role
    reference: pl.Series | None
    current: pl.Series
    model: str | None = None
    noisier: float = 1  # how many times its shares vary more than those of independent rows
    matters: bool = True  # a model is known to read it, or gave it
    may_name: bool = True
    look_closer: bool = True

    @property
    def gaps(self) -> tuple[float, float]:
        before = 1.0 if self.reference is None else self.reference.null_count() / len(self.reference)
        return before, self.current.null_count() / len(self.current)


def psi(reference: Ints, current: Ints) -> float:
    """An empty bin counts as half a row, but never as more than the other side's share."""
    before, now = reference / reference.sum(), current / current.sum()
    before = np.where(reference > 0, before, np.minimum(0.5 / reference.sum(), now))
    now = np.where(current > 0, now, np.minimum(0.5 / current.sum(), before))
    return float((now - before) @ np.log(now / before))


def design_effect(column: pl.Series, group: Ints) -> float:
    """How many times noisier a column's shares are for its rows coming in groups."""
    code = by_column(column).code
    code = np.unique(code % BINS if code.max() > 2 * BINS else code, return_inverse=True)[1]
    levels = code.max() + 1
    counts = np.bincount(group.astype(np.int64) * levels + code, minlength=(group.max() + 1) * levels).reshape(
        -1, levels
    )
    shares: Floats = counts.sum(0) / len(code)
    excess = np.square(counts - counts.sum(1, keepdims=True) * shares) / shares
    return max(1.0, float(excess.sum()) / (len(code) * max(levels - 1, 1)))


@dataclass(frozen=True)
class _Test:
    bins: Bins
    psi: float
    noise: float

    @property
    def degree(self) -> int:
        """0 for stable, 1 for a moderate shift and 2 for a large one."""
        if self.psi <= self.noise:
            return 0
        if self.bins.scope == "outside" and self.bins.now[-1] >= _MANY_OUTSIDE * self.bins.now.sum():
            return 2  # a model has nothing to go on there
        return (self.psi >= MODERATE) + (self.psi >= LARGE)


def _tested(bins: Bins, alpha: float, noisier: float) -> _Test:
    bins = bins.used()
    if len(bins.labels) < 2:
        return _Test(bins, 0, 0)
    before, now = bins.before.sum(), bins.now.sum()
    if bins.scope == "outside":
        # With no shift, each of the most extreme values at either end is a current row's with this chance.
        by_chance = min(now, noisier * math.ceil(math.log(alpha / 10) / math.log(now / (before + now))))
        noise = psi(bins.before, np.array([now - by_chance, by_chance]))
    else:
        noise = chi_square_limit(len(bins.labels) - 1, alpha) * (1 / before + 1 / now) * noisier
        # Where a bin expects only a few rows, the PSI has a longer tail than chi-square.
        noise *= 1 + min(0.5, 3 / ((bins.before + bins.now).min() * min(before, now) / (before + now)))
    return _Test(bins, psi(bins.before, bins.now), noise)


def _shares(bins: Bins) -> list[DriftBin]:
    before, now = bins.before / bins.before.sum(), bins.now / bins.now.sum()
    return [DriftBin(label=label, reference=before[at], current=now[at]) for at, label in enumerate(bins.labels)]


def _changed_rate(outcomes: Bins, alpha: float, noisier: float) -> tuple[int, DriftBin | None]:
    """A rare outcome can treble without moving the PSI. Gives the degree of the largest change, and that outcome."""
    before, now = outcomes.before, outcomes.now
    z = rates_differ(now, now.sum(), before, before.sum()) / math.sqrt(noisier)
    ratio = np.exp(
        np.abs(np.log((now + 0.5) / (now.sum() - now + 0.5) * (before.sum() - before + 0.5) / (before + 0.5)))
    )
    ratio[np.abs(z) < critical(alpha=alpha / len(z))] = 1
    if ratio.max() < _MODERATE_RATIO:
        return 0, None
    outcome = int(before.argmin() if len(z) == 2 else ratio.argmax())
    return 1 + int(ratio.max() >= _LARGE_RATIO), _shares(outcomes)[outcome]


def not_testable(pair: Pair, reason: str, *, untested: bool = False, expected: bool = False) -> Drift:
    before, now = pair.gaps
    return Drift(
        role=pair.role,
        model=pair.model,
        status="not_testable",
        psi=None,
        missing_reference=before,
        missing_current=now,
        became_empty=untested and now == 1 > before,
        reason=reason,
        untested=untested and pair.matters,
        expected=expected,
    )


def _empty_on_one_side(pair: Pair, reference: pl.Series, alpha: float) -> Drift:
    """A stray cell or two may all fall on one side."""
    full = max(reference, pair.current, key=pl.Series.count)
    values, share = full.count(), len(full) / (len(reference) + len(pair.current))
    if values < min(SMALLEST_SHOWN, len(full) / 2) or (2 * values < len(full) and share**values > alpha):
        return not_testable(pair, "the column is all but empty on both sides" if values else "the column is empty")
    return not_testable(pair, "the column is empty" + " in the reference" * (full is not reference), untested=True)


def shift(pair: Pair, alpha: float) -> Drift:
    """`alpha` is the chance, with no shift at all, of a PSI above the noise."""
    reference, current = pair.reference, pair.current
    if reference is None:
        return not_testable(pair, f"the reference has no such {'score' if pair.model else 'column'}", untested=True)
    if 1 in pair.gaps:
        return _empty_on_one_side(pair, reference, alpha)
    if current.dtype.is_temporal():
        return not_testable(pair, "dates move on with time", expected=True)
    binned = (of_numbers if current.dtype.is_numeric() else of_categories)(reference, current)
    test = _tested(binned.whole, alpha, pair.noisier)
    for bins in binned.closer if pair.look_closer else []:
        closer = _tested(bins, alpha / 4, pair.noisier)
        if closer.degree > test.degree or (closer.degree == test.degree > 0 and closer.psi > 2 * test.psi):
            test = closer
    if len(test.bins.labels) < 2:
        constant = reference.n_unique() == 1 and reference[0] == current[0]
        reason = "the column is constant" if constant else "no category is common enough to compare"
        return not_testable(pair, reason, untested=not constant)
    degree, rate = 0, None
    if pair.role == "target" and binned.outcomes:
        degree, rate = _changed_rate(binned.outcomes, alpha / 2, pair.noisier)
    means = binned.means if pair.may_name else (None, None)
    statuses: tuple[Status, ...] = ("stable", "moderate", "large")
    return Drift(
        role=pair.role,
        model=pair.model,
        status=statuses[max(degree, test.degree)],
        psi=test.psi,
        noise=test.noise,
        scope=test.bins.scope,
        distance=binned.distance,
        distance_name=binned.distance_name,
        mean_reference=means[0],
        mean_current=means[1],
        missing_reference=pair.gaps[0],
        missing_current=pair.gaps[1],
        new_categories=binned.new_categories,
        new_category_share=binned.new_rows / len(current),
        outside_share=binned.outside_rows / len(current),
        rate=rate,
        bins=_shares(test.bins) if pair.may_name else [],
    )
