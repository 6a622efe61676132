"""The normalised Gini coefficient of a regression, as a ratio of two means over pairs of rows.

The area between the Lorenz curve and the diagonal is, but for a factor, the mean over all pairs of the gap between
their actual values, signed by which has the higher prediction. Ties count for nothing, as on a straight stretch of the
curve. The actual values' own order gives the most that it can be.
"""

import numpy as np

from modelreview.core.arrays import Floats
from modelreview.core.predictions import Predictions
from modelreview.metrics.counts import ascending, run_starts


def _signed_gaps(p: Predictions, key: Floats) -> Floats:
    """For each row, the mean over all rows of the gap between the actual values, signed by the order of `key`."""
    order = ascending(key)
    starts = run_starts(key[order])
    sizes = np.diff(starts, append=len(key))
    actual = p.actual[order] - p.actual[0]  # a constant truth gives exact zeros
    share = np.full(len(p), 1 / len(p)) if p.weight is None else p.weight[order] / p.weight.sum()

    def below_less_above(values: Floats) -> Floats:
        level = np.add.reduceat(values, starts)
        return np.repeat(2 * level.cumsum() - level - level.sum(), sizes)

    gaps = np.empty(len(p))
    gaps[order] = actual * below_less_above(share) - below_less_above(share * actual)
    return gaps


def gini_terms(p: Predictions) -> tuple[Floats, Floats]:
    """A numerator and a denominator for each row, whose spread is that of the ratio. A row stands in pairs twice."""
    assert p.predicted is not None
    found, best = _signed_gaps(p, p.predicted), _signed_gaps(p, p.actual)
    gini = np.average(found, weights=p.weight) / np.average(best, weights=p.weight)
    return 2 * found - gini * best, best
