"""How well predicted amounts order the actual ones: the Lorenz curve, and the double-lift chart of two models."""

import numpy as np

from modelreview.analysis.backtest.grading import equal_bands
from modelreview.analysis.charts.thinning import short
from modelreview.core.predictions import Predictions
from modelreview.metrics.counts import run_starts, total_by
from modelreview.result.charts import Curve, DoubleLift

_STEPS = 50
_BANDS = 10
_MOST_NEGATIVE = 0.1  # of the total: a few refunds or recoveries leave shares of it their meaning


def lorenz(p: Predictions) -> Curve | None:
    """Equal predictions are taken together, so that the file's order cannot show."""
    assert p.predicted is not None
    amounts = p.actual if p.weight is None else p.actual * p.weight
    if -amounts.clip(max=0).sum() >= _MOST_NEGATIVE * amounts.sum():
        return None
    order = np.argsort(p.predicted)
    starts, weight = run_starts(p.predicted[order]), np.ones(len(p)) if p.weight is None else p.weight[order]
    x, y = (np.append(0, np.cumsum(np.add.reduceat(each, starts))) for each in (weight, weight * p.actual[order]))
    steps = np.linspace(0, 1, _STEPS + 1)
    return Curve(x=short(steps), y=short(np.interp(steps, x / x[-1], y / y[-1])))


def double_lift(selected: Predictions, own: Predictions) -> DoubleLift | None:
    """For two models' predictions of the same rows, in the same order."""
    assert selected.predicted is not None and own.predicted is not None
    positive = min(selected.predicted.min(), own.predicted.min()) > 0
    apart = np.round(np.log(selected.predicted / own.predicted), 10) if positive else selected.predicted - own.predicted
    band, edges = equal_bands(apart.astype(float), own.weight, _BANDS)
    if len(edges) < 2:
        return None
    weight = np.ones(len(own)) if own.weight is None else own.weight
    actual, first, second = (
        short(total_by(band, len(edges) + 1, values * weight) / total_by(band, len(edges) + 1, weight))
        for values in (own.actual, selected.predicted, own.predicted)
    )
    return DoubleLift(actual=actual, selected=first, own=second)
