"""What a column's numbers say about whether a model wrote them."""

from collections.abc import Iterable

import numpy as np

from modelreview.core.arrays import Bools, Floats

_BINS = 10


def correlation(one: Floats, other: Floats) -> float:
    """Over the rows that have both; 0 where either is constant."""
    known = ~np.isnan(one + other)
    if known.sum() < 3 or not np.ptp(one[known]) or not np.ptp(other[known]):
        return 0.0
    return float(np.corrcoef(one[known], other[known])[0, 1])


def ranks(values: Floats) -> Floats:
    """From 0 to 1, and equal for ties."""
    ordered = np.sort(values)
    middle = (ordered.searchsorted(values) + ordered.searchsorted(values, "right")) / 2 / len(values)
    return np.where(np.isnan(values), np.nan, middle)


def association(values: Floats, outcome: Floats) -> float:
    """The correlation of the values' ranks with the outcome; 0 where chance could explain it."""
    found = correlation(ranks(values), outcome)
    return found if abs(found) * np.sqrt(len(outcome)) > 3 else 0.0


def _by_band(values: Floats, of: Floats) -> Floats:
    """For each row, the mean of `of` in its band of the values."""
    band = (np.nan_to_num(ranks(values)) * _BINS).astype(int)
    return (np.bincount(band, of) / np.maximum(np.bincount(band), 1))[band]


def is_calibrated(probability: Floats, outcome: Floats) -> bool:
    spread = outcome.std()
    miss = np.abs(_by_band(probability, np.nan_to_num(probability - outcome))).mean()
    return bool(miss < spread * (0.1 + np.sqrt(_BINS / len(outcome))))


def is_on_scale(values: Floats, target: Floats) -> bool:
    """It is about right on average, and a step in it is about a step in the target."""
    known = ~np.isnan(values)
    values, target = values[known], target[known]
    if not values.std() or abs(values.mean() - target.mean()) >= 0.35 * target.std():
        return False
    slope = correlation(values, target) * target.std() / values.std()
    return bool(0.5 < slope < 1.6 and association(values, target) > 0.2)


def sums_up(values: Floats, outcome: Floats, others: Iterable[Floats]) -> bool:
    """A model has used its inputs, so they add little to its output. To one input, the others add much."""
    rest = outcome - _by_band(values, outcome)
    values = np.nan_to_num(values, nan=float(np.nanmean(values)))
    rest -= _trend(values - _by_band(values, values), rest)
    limit = 0.1 + 2.5 / np.sqrt(len(outcome))
    return all(abs(correlation(ranks(other), rest)) < limit for other in others)


def _trend(values: Floats, outcome: Floats) -> Floats:
    return values * (values @ outcome) / (values @ values or 1)


def threshold_between(score: Floats, flagged: Bools) -> float | None:
    """The plainest threshold that flags just these rows, if there is one."""
    known = ~np.isnan(score)
    below, above = score[known & ~flagged], score[known & flagged]
    if not len(below) or not len(above):
        return 0.5 if (below < 0.5).all() and (above >= 0.5).all() else None
    low, high = float(below.max()), float(above.min())
    plain = (0.5, 0.0, *(round((low + high) / 2, digits) for digits in range(16)), high)
    return next((threshold for threshold in plain if low < threshold <= high), None)
