"""A metric's value with the interval that suits it."""

import math
from dataclasses import replace

import numpy as np

from modelreview.analysis.distributions import ALPHA, Z
from modelreview.analysis.intervals.bootstrap import logit_interval, mean_interval, median_interval, percentile_interval
from modelreview.analysis.intervals.calibration import coefficient_interval, event_ratio_interval
from modelreview.analysis.intervals.delong import auc_interval
from modelreview.analysis.intervals.periods import across_periods
from modelreview.analysis.intervals.resampling import resampled
from modelreview.analysis.intervals.sample import Sample
from modelreview.analysis.intervals.shapes import around, holding, stretched
from modelreview.analysis.intervals.wilson import share_interval, wilson
from modelreview.core.arrays import Floats, Ints
from modelreview.core.estimate import Estimate
from modelreview.core.predictions import Predictions
from modelreview.metrics.definition import (
    AreaUnderRoc,
    Coefficient,
    EventRatio,
    Metric,
    OfPredictions,
    OfRanks,
    RowMean,
    RowMedian,
    RowRatio,
    Share,
)
from modelreview.metrics.guesses import flawless_value
from modelreview.metrics.measure import measure, within_range

_UNSEEN = math.ceil(-math.log(ALPHA / 2))  # mistakes that a sample of this size could have had, and shows none of
# Each fold's rows train the other folds' models, so out-of-fold errors are not independent.
_OUT_OF_FOLD_WIDENING = 1.5


def estimate(sample: Sample, metric: Metric) -> Estimate:
    metric = metric.on(sample.predictions.task)
    point = sample.tally.measure(metric)
    if (value := point.value) is None:
        return point
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        if views := sample.views:
            found = across_periods(
                views,
                _timeless(views.timeless, metric, value),
                resampled(views.by_time, metric, value),
                lambda: _interval(views.both_ways or sample, metric, value),
                (metric.lowest, metric.highest),
            )
        else:
            found = _timeless(sample, metric, value)
    if found.low is not None and sample.predictions.fold is not None:
        found = replace(stretched(found, _OUT_OF_FOLD_WIDENING), method=f"{found.method}; widened for shared folds")
    if found.low is None or found.high is None:
        return found
    if not np.isfinite([found.low, found.high, found.se or 0]).all():
        return Estimate(value, reason="the values are too large to give an interval")
    low, high = within_range(metric, min(found.low, value)), within_range(metric, max(found.high, value))
    if sample.is_constant and metric.guess is not None and metric.better == "higher":
        high = max(min(high, metric.guess), value)  # no constant does better on any rows
    return replace(found, low=low, high=high)


def _timeless(sample: Sample, metric: Metric, value: float) -> Estimate:
    found = _interval(sample, metric, value)
    if found.low is None or found.high is None or found.high - found.low > 1e-12 * abs(value) or sample.is_uninformed:
        return found
    return _allow_for_unseen_mistakes(sample, metric, found)


def _interval(sample: Sample, metric: Metric, value: float) -> Estimate:
    formula = metric.formula
    if isinstance(formula, Share):
        return share_interval(sample, formula, value)
    if sample.units.count < 2:
        return Estimate(value, reason=f"an interval needs at least two {sample.units.kind}")
    match formula:
        case EventRatio():
            return event_ratio_interval(sample, formula, value)
        case RowMean() if metric.span:
            return _bounded_mean(sample, metric, mean_interval(sample, formula, value))
        case RowMean() | RowRatio():
            return mean_interval(sample, formula, value)
        case Coefficient():
            return coefficient_interval(sample, formula, value)
        case RowMedian():
            return median_interval(sample, formula, value)
        case OfRanks() if metric.span is not None:
            return _on_unit_scale(sample, metric, formula, value)
        case OfPredictions():
            return _of_function(sample, metric, value)
    return percentile_interval(sample.units, value, resampled(sample, metric, value))


def _bounded_mean(sample: Sample, metric: Metric, found: Estimate) -> Estimate:
    """Values within a range vary most when they lie at its ends, as a share's do."""
    lowest, span = metric.lowest or 0, metric.span or 1
    if found.value is None or found.low is None or found.high is None:
        return found
    most = stretched(wilson((found.value - lowest) / span, sample.size_of()), 1.25)
    low, high = (lowest + span * (end or 0) for end in (most.low, most.high))
    return replace(found, low=max(found.low, low), high=min(found.high, high))


def _of_function(sample: Sample, metric: Metric, value: float) -> Estimate:
    """A function that gives 1 for flawless answers, and never leaves 0 to 1, is taken to have that range."""
    drawn = resampled(sample, metric, value)
    found = percentile_interval(sample.units, value, drawn)
    if found.low is None or found.high is None or not 0 <= min(value, *drawn) <= max(value, *drawn) <= 1:
        return found
    if flawless_value(sample.predictions, metric) != 1:
        return found
    found = holding(found, around(value, (found.high - found.low) / 2, 0, 1))
    return replace(found, low=max(found.low or 0, 0), high=min(found.high or 0, 1))


def _on_unit_scale(sample: Sample, metric: Metric, formula: OfRanks, value: float) -> Estimate:
    """These methods are for figures from 0 to 1, so the metric's range is mapped onto that and back."""
    lowest, span = metric.lowest or 0, metric.span or 1
    if isinstance(formula, AreaUnderRoc):
        found = auc_interval(sample, formula, (value - lowest) / span)
    else:
        drawn = (resampled(sample, metric, value) - lowest) / span
        found = logit_interval(sample, formula, (value - lowest) / span, drawn)
    low, high = (None if end is None else lowest + span * end for end in (found.low, found.high))
    return replace(found, value=value, low=low, high=high, se=found.se and span * found.se)


def _allow_for_unseen_mistakes(sample: Sample, metric: Metric, found: Estimate) -> Estimate:
    """No resample of flawless rows has a flaw, so the interval reaches to what a few wrong answers would give."""
    spoilt = measure(metric, _with_mistakes(sample)).value
    if spoilt is None or found.value is None or spoilt == found.value:
        is_exact = isinstance(metric.formula, RowMedian) or (sample.is_constant and metric.guess == found.value)
        return found if is_exact else Estimate(found.value, reason="the rows show no spread to give an interval from")
    reach = abs(spoilt - found.value)
    low, high = found.value - reach, found.value + reach
    if metric.ideal is None:
        low, high = sorted((spoilt, found.value))
    return Estimate(found.value, low, high, reach / Z, sample.units.named("allowance for unseen mistakes"))


def _with_mistakes(sample: Sample) -> Predictions:
    p = sample.predictions
    candidates = np.arange(len(p))
    if p.task == "binary":
        totals = sample.tally.class_totals
        candidates = np.flatnonzero(p.actual == np.where(totals > 0, totals, np.inf).argmin())
    count = min(math.ceil(_UNSEEN * len(p) / sample.units.count), math.ceil(len(candidates) / 2))
    wrong = candidates[np.linspace(0, len(candidates) - 1, count).astype(int)]
    if (repeats := sample.units.repeats) is not None and p.weight is not None:
        p, wrong = _split_off(p, wrong, np.minimum(_UNSEEN / count, repeats[wrong] / 2) / repeats[wrong])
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


def _split_off(p: Predictions, rows: Ints, part: Floats) -> tuple[Predictions, Ints]:
    """With that part of each of `rows` as a row of its own, and the positions of those."""
    longer = p.subset(np.append(np.arange(len(p)), rows))
    assert longer.weight is not None
    longer.weight[rows] *= 1 - part
    longer.weight[len(p) :] *= part
    return longer, np.arange(len(p), len(longer))
