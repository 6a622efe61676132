"""Two classes: the outcomes at every threshold."""

import numpy as np

from modelreview.core.arrays import Floats
from modelreview.core.predictions import Predictions
from modelreview.metrics.counts import ConfusionCounts, Ranking
from modelreview.metrics.definition import Metric, OfConfusion, Share
from modelreview.metrics.measure import measure

_MOST_CALLS = 200


class ThresholdSweep:
    """`thresholds` holds every distinct score, ascending, and then one above them all."""

    def __init__(self, predictions: Predictions) -> None:
        assert predictions.score is not None
        self._predictions = predictions
        is_positive = predictions.actual == predictions.positive
        ranking = Ranking(predictions.score, is_positive, predictions.weight, every_score=True)
        ranks = ranking.ranks
        self.thresholds = np.append(ranking.score[ranking.starts], np.nextafter(ranking.score[-1], np.inf))
        self.true_positive = np.append(ranks.positive_above, 0)
        self.false_positive = np.append(ranks.negative_above, 0)
        self.false_negative = ranks.positives - self.true_positive
        self.true_negative = ranks.negatives - self.false_positive

    def values(self, metric: Metric) -> Floats:
        """NaN where the metric is undefined. A user's function is tried at evenly spread thresholds only."""
        if isinstance(metric.formula, OfConfusion | Share):
            missed = np.stack([self.false_negative, self.false_positive], axis=-1)
            hit = np.stack([self.true_positive, self.true_negative], axis=-1)
            with np.errstate(divide="ignore", invalid="ignore"):
                return metric.formula.function(ConfusionCounts(hit, missed, missed[:, ::-1], positive=0))
        values = np.full(len(self.thresholds), np.nan)
        for index in np.unique(np.linspace(0, len(values) - 1, _MOST_CALLS).round().astype(int)):
            value = measure(metric, self._predictions.at_threshold(float(self.thresholds[index]))).value
            values[index] = np.nan if value is None else value
        return values
