"""Whether counts differ by more than chance, as signed roots of deviances: these hold for rare events too."""

import numpy as np
from numpy.typing import ArrayLike

from modelreview.core.arrays import Floats


def _deviance(events: Floats, expected: Floats, rows: Floats) -> Floats:
    tiny = np.finfo(np.float64).tiny
    sides = ((events, expected), (rows - events, rows - expected))
    first, second = (seen * (np.log(seen.clip(tiny)) - np.log(due.clip(tiny))) for seen, due in sides)
    return 2 * (first + second).clip(0)


def exceeds_expected(events: Floats, expected: Floats, rows: Floats) -> Floats:
    """In standard deviations, for independent rows."""
    return np.sign(events - expected) * np.sqrt(_deviance(events, expected, rows))


def rates_differ(events: ArrayLike, rows: ArrayLike, other_events: ArrayLike, other_rows: ArrayLike) -> Floats:
    """How many standard deviations the first rate lies above the other, for independent rows."""
    k, n, other_k, other_n = (np.asarray(count, dtype=float) for count in (events, rows, other_events, other_rows))
    pooled = (k + other_k) / np.maximum(n + other_n, 1)
    deviance = _deviance(k, pooled * n, n) + _deviance(other_k, pooled * other_n, other_n)
    return np.sign(k * other_n - other_k * n) * np.sqrt(deviance)
