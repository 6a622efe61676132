"""A metric's value on some predictions."""

from functools import cached_property

import numpy as np

from modelreview.core.arrays import Floats, Ints, stretches
from modelreview.core.estimate import CvScore, Estimate
from modelreview.core.predictions import Predictions
from modelreview.metrics.calibration import Recalibration, log_odds_levels
from modelreview.metrics.counts import (
    ConfusionCounts,
    Ranking,
    Ranks,
    ascending,
    run_starts,
    total_by,
    weighted_quantile,
)
from modelreview.metrics.definition import (
    AreaUnderRoc,
    Coefficient,
    Formula,
    Metric,
    OfConfusion,
    OfPredictions,
    OfRanks,
    RowMean,
    RowMedian,
    RowRatio,
    Share,
)

MOST_FOLDS_LISTED = 1000


def without_weightless(predictions: Predictions) -> Predictions:
    """A row of weight 0 is as good as absent, also where it would leave a metric undefined."""
    weight = predictions.weight
    return predictions if weight is None or weight.all() else predictions.subset(weight > 0)


class Tally:
    """The totals of some predictions, each worked out once for all the metrics that need it."""

    def __init__(self, predictions: Predictions) -> None:
        self.predictions = without_weightless(predictions)
        self._rankings: dict[int, Ranking] = {}
        self._fits: dict[Coefficient, Recalibration] = {}
        self._values: dict[Formula, float] = {}

    @cached_property
    def cell(self) -> Ints:
        """Each row's place in the flattened confusion matrix."""
        p = self.predictions
        assert p.predicted is not None
        dtype = np.int8 if len(p.classes) < 12 else np.int32
        return p.actual.astype(dtype, copy=False) * len(p.classes) + p.predicted.astype(dtype, copy=False)

    @cached_property
    def confusion(self) -> Floats:
        classes = len(self.predictions.classes)
        return total_by(self.cell, classes**2, self.predictions.weight).reshape(classes, classes)

    @cached_property
    def counts(self) -> ConfusionCounts:
        p = self.predictions
        threshold = p.threshold if p.is_probability and p.threshold is not None else np.nan
        return ConfusionCounts.of_matrix(self.confusion, p.positive or 0, threshold)

    @cached_property
    def class_totals(self) -> Floats:
        p = self.predictions
        return total_by(p.actual, len(p.classes), p.weight)

    def ranked_classes(self, only: int | None = None) -> list[int]:
        p = self.predictions
        if only is not None:
            return [only]
        return list(range(len(p.classes))) if p.positive is None else [p.positive]

    def ranking(self, label: int) -> Ranking:
        p = self.predictions
        assert p.score is not None
        if label not in self._rankings:
            score = p.score if p.score.ndim == 1 else p.score[:, label]
            self._rankings[label] = Ranking(score, p.actual == label, p.weight)
        return self._rankings[label]

    def rank_weights(self, formula: OfRanks) -> Floats | None:
        """The rows' weights as the formula sees them."""
        p = self.predictions
        if isinstance(formula, AreaUnderRoc) and formula.pairwise:
            return (1 if p.weight is None else p.weight) / self.class_totals[p.actual]
        return p.weight

    def ranks(self, label: int, weight: Floats | None) -> Ranks:
        ranking = self.ranking(label)
        if weight is None or weight is self.predictions.weight:
            return ranking.ranks
        return ranking.weighted(weight[ranking.order])

    @cached_property
    def _log_odds_levels(self) -> Floats:
        return log_odds_levels(self.predictions)

    def recalibration(self, formula: Coefficient) -> Recalibration:
        if formula not in self._fits:
            self._fits[formula] = Recalibration(self.predictions, self._log_odds_levels, with_slope=formula.with_slope)
        return self._fits[formula]

    def lacks(self, metric: Metric) -> str | None:
        """Why these predictions cannot give the metric at all."""
        p = self.predictions
        if not len(p):
            return "there are no labelled rows"
        if metric.needs == "groups":
            return "it sets one group against another, so it has a value for each group and none for all rows"
        if metric.needs == "labels" and p.predicted is None:
            return "the score has no threshold, so it gives no labels"
        if metric.needs in ("scores", "probabilities") and p.score is None:
            return "the model gives labels, and no scores"
        if metric.needs == "probabilities" and not p.is_probability:
            return "the model gives scores, and no probabilities"
        return None

    def measure(self, metric: Metric) -> Estimate:
        metric = metric.on(self.predictions.task)
        if reason := self.lacks(metric):
            return Estimate(None, reason=reason)
        if metric.formula not in self._values:
            with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
                self._values[metric.formula] = float(self._value(metric))
        return estimate_of(metric, self._values[metric.formula])

    def _value(self, metric: Metric) -> float | Floats:
        p = self.predictions
        match formula := metric.formula:
            case OfConfusion() | Share():
                return formula.function(self.counts)
            case OfRanks():
                if p.positive is None and formula.only is None and not self.class_totals.all():
                    return np.nan
                weight = self.rank_weights(formula)
                return float(
                    np.mean(
                        [formula.function(self.ranks(label, weight)) for label in self.ranked_classes(formula.only)]
                    )
                )
            case RowMean():
                totals = np.sum([_totals(formula, p.subset(some)) for some in stretches(len(p))], axis=0)
                return formula.finish(np.divide(*totals))
            case RowRatio():
                part, whole = (_total(term, p.weight) for term in formula.terms(p))
                return formula.finish(np.divide(part, whole))
            case Coefficient():
                return self.recalibration(formula).value
            case RowMedian():
                values = formula.values(p)
                order = ascending(values)
                return weighted_quantile(values[order], None if p.weight is None else p.weight[order], 0.5)
            case OfPredictions():
                return formula.function(p)
        raise TypeError(f"{metric.name} is not a metric of predictions")


def _totals(formula: RowMean, p: Predictions) -> tuple[float, float]:
    whole = formula.relative_to(p) if formula.relative_to else np.broadcast_to(1.0, len(p))
    return _total(formula.values(p), p.weight), _total(whole, p.weight)


def _total(values: Floats, weight: Floats | None) -> float:
    return float((values if weight is None else values * weight).sum())


def estimate_of(metric: Metric, value: float) -> Estimate:
    if not np.isfinite(value):
        return Estimate(None, reason=metric.undefined)
    return Estimate(within_range(metric, value))


def within_range(metric: Metric, value: float) -> float:
    value = value if metric.lowest is None else max(value, metric.lowest)
    return float(value if metric.highest is None else min(value, metric.highest))


def measure(metric: Metric, predictions: Predictions) -> Estimate:
    return Tally(predictions).measure(metric)


class FoldTallies:
    """Out-of-fold predictions, as a whole and fold by fold."""

    def __init__(self, predictions: Predictions) -> None:
        assert predictions.fold is not None
        key = predictions.fold.astype(np.int64)
        if predictions.repeat is not None:
            key += predictions.repeat.astype(np.int64) * (key.max(initial=0) + 1)
        order = np.argsort(key, kind="stable")
        folds = np.split(order, run_starts(key[order])[1:])
        self.one_row_each = len(folds) == len(predictions)
        listed = [] if self.one_row_each and len(folds) > MOST_FOLDS_LISTED else folds
        self.whole = Tally(predictions)
        self.folds = [Tally(predictions.subset(fold)) for fold in listed]

    def score(self, metric: Metric) -> CvScore:
        pooled = self.whole.measure(metric)
        folds = [fold.measure(metric).value for fold in self.folds]
        values = [value for value in folds if value is not None]
        if values and len(values) == len(folds) and not self.one_row_each:
            return CvScore(float(np.mean(values)), pooled.value, folds)
        why = "each fold is one row" if self.one_row_each else f"in some folds {metric.undefined}"
        return CvScore(pooled.value, pooled.value, folds, pooled.reason or f"the pooled figure is used, as {why}")


def cross_validated(metric: Metric, predictions: Predictions) -> CvScore:
    return FoldTallies(predictions).score(metric)
