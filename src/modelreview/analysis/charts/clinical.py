"""The curves of a clinical paper: net benefit, and smoothed calibration."""

import numpy as np

from modelreview.analysis.charts.thinning import short
from modelreview.core.arrays import Floats
from modelreview.core.predictions import Predictions
from modelreview.metrics.counts import Ranking
from modelreview.result.charts import Curve

_SPAN = 2 / 3
_POINTS = 40
_MOST_CELLS = 20_000


def net_benefit(ranking: Ranking) -> Curve:
    """Vickers and Elkin's decision curve, at thresholds up to a few times the rate of events."""
    weight = np.ones(len(ranking.score)) if ranking.weight is None else ranking.weight
    found, flagged = (np.append(np.cumsum(each[::-1])[::-1], 0) for each in (weight * ranking.is_positive, weight))
    top = next((end for end in (0.01, 0.05, 0.1, 0.25, 0.5) if found[0] / flagged[0] * 3 <= end), 1)
    thresholds = np.round(np.arange(1, 50 + (top < 1)) * top / 50, 6)
    first = np.searchsorted(ranking.score, thresholds)
    benefit = (found[first] - (flagged[first] - found[first]) * thresholds / (1 - thresholds)) / flagged[0]
    return Curve(x=thresholds.tolist(), y=short(benefit))


def smoothed(events: Predictions) -> Curve | None:
    """Cleveland's LOWESS, without the steps that would take every event for an outlier. The rows ascend by score."""
    assert events.score is not None
    weight = np.ones(len(events)) if events.weight is None else events.weight
    starts = np.arange(0, len(events), -(-len(events) // _MOST_CELLS))
    mass = np.add.reduceat(weight, starts)
    x, y = (np.add.reduceat(values * weight, starts) / mass for values in (events.score, events.actual))
    low, high = np.quantile(x, [0.01, 0.99])
    if len(np.unique(x)) < _POINTS or high <= low:
        return None
    grid = np.array(short(np.linspace(low, high, _POINTS)))
    return Curve(x=grid.tolist(), y=short(np.array([_local_line(x - at, y, mass) for at in grid]).clip(0, 1)))


def _local_line(offset: Floats, y: Floats, mass: Floats) -> float:
    distance = np.abs(offset)
    reach = np.quantile(distance, _SPAN, weights=mass, method="inverted_cdf") or distance.max()
    weight = mass * (1 - (distance / reach).clip(max=1) ** 3) ** 3
    if not weight.any():
        weight = mass * (distance <= reach)
    centre, level = (float(np.average(values, weights=weight)) for values in (offset, y))
    spread = float(weight @ np.square(offset - centre))
    return level - centre * float(weight @ ((offset - centre) * y)) / spread if spread > 1e-20 else level
