"""A metric's value with the interval that suits it."""

import math
from dataclasses import replace

import numpy as np

from modelreview.analysis.distributions import ALPHA, Z
from modelreview.analysis.intervals.bootstrap import (
    logit_interval,
    median_interval,
    percentile_interval,
    studentised_interval,
)
from modelreview.analysis.intervals.delong import auc_interval
from modelreview.analysis.intervals.resampling import resampled
from modelreview.analysis.intervals.sample import Sample
from modelreview.analysis.intervals.wilson import share_interval
from modelreview.core.estimate import Estimate
from modelreview.core.predictions import Predictions
from modelreview.metrics.definition import AreaUnderRoc, Metric, OfRanks, RowMean, RowMedian, Share
from modelreview.metrics.measure import measure, within_range

_UNSEEN = math.ceil(-math.log(ALPHA / 2))  # mistakes that a sample of this size could have had, and shows none of


def estimate(sample: Sample, metric: Metric) -> Estimate:
    point = sample.tally.measure(metric)
    if point.value is None:
        return point
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        found = _interval(sample, metric, point.value)
    if found.low is None or found.high is None:
        return found
    if not np.isfinite([found.low, found.high, found.se or 0]).all():
        return Estimate(point.value, reason="the values are too large to give an interval")
    if found.high - found.low <= 1e-12 * abs(point.value) and not sample.is_uninformed:
        found = _allow_for_unseen_mistakes(sample, metric, found)
    assert found.low is not None and found.high is not None
    low, high = within_range(metric, min(found.low, point.value)), within_range(metric, max(found.high, point.value))
    return replace(found, low=low, high=high)


def _interval(sample: Sample, metric: Metric, value: float) -> Estimate:
    formula = metric.formula
    if isinstance(formula, Share):
        return share_interval(sample, formula, value)
    if sample.units.count < 2:
        return Estimate(value, reason=f"an interval needs at least two {sample.units.kind}")
    match formula:
        case RowMean():
            return studentised_interval(sample, formula, value)
        case RowMedian():
            return median_interval(sample, formula, value)
        case OfRanks() if metric.span is not None:
            return _on_unit_scale(sample, metric, value)
    return percentile_interval(sample.units, value, resampled(sample, metric, value))


def _on_unit_scale(sample: Sample, metric: Metric, value: float) -> Estimate:
    """These methods are for figures from 0 to 1, so the metric's range is mapped onto that and back."""
    lowest, span = metric.lowest or 0, metric.span or 1
    if isinstance(metric.formula, AreaUnderRoc):
        found = auc_interval(sample, metric.formula, (value - lowest) / span)
    else:
        found = logit_interval(sample, (value - lowest) / span, (resampled(sample, metric, value) - lowest) / span)
    low, high = (None if end is None else lowest + span * end for end in (found.low, found.high))
    return replace(found, value=value, low=low, high=high, se=found.se and span * found.se)


def _allow_for_unseen_mistakes(sample: Sample, metric: Metric, found: Estimate) -> Estimate:
    """No resample of flawless rows has a flaw, so the interval reaches to what a few wrong answers would give."""
    spoilt = measure(metric, _with_mistakes(sample)).value
    if spoilt is None or found.value is None or spoilt == found.value:
        return found
    reach = abs(spoilt - found.value)
    low, high = found.value - reach, found.value + reach
    if metric.better != "zero":
        low, high = sorted((spoilt, found.value))
    return Estimate(found.value, low, high, reach / Z, sample.units.named("allowance for unseen mistakes"))


def _with_mistakes(sample: Sample) -> Predictions:
    p = sample.predictions
    candidates = np.arange(len(p))
    if p.task == "binary":
        totals = sample.tally.class_totals
        candidates = np.flatnonzero(p.actual == np.where(totals > 0, totals, np.inf).argmin())
    count = min(math.ceil(_UNSEEN * sample.units.rows / sample.units.count), math.ceil(len(candidates) / 2))
    wrong = candidates[np.linspace(0, len(candidates) - 1, count).astype(int)]
    predicted = None if p.predicted is None else p.predicted.copy()
    score = None if p.score is None else p.score.copy()
    if predicted is not None and p.task == "regression":
        predicted[wrong] += p.actual.std()
    elif predicted is not None:
        predicted[wrong] = (p.actual[wrong] + 1) % len(p.classes)
    if score is not None and score.ndim == 1:
        score[wrong] = score.min() + score.max() - score[wrong]
    elif score is not None:
        score[wrong] = np.roll(score[wrong], 1, axis=1)
    return replace(p, predicted=predicted, score=score)
