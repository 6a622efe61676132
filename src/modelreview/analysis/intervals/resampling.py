"""A metric's value in each resample. Two samples of the same rows get the same resamples, so they can be paired."""

import numpy as np

from modelreview.analysis.intervals.functions import function_resamples
from modelreview.analysis.intervals.sample import Sample
from modelreview.core.arrays import Floats, stretches
from modelreview.metrics.counts import ascending
from modelreview.metrics.definition import (
    Coefficient,
    Metric,
    OfConfusion,
    OfPredictions,
    OfRanks,
    RowMean,
    RowMedian,
    RowRatio,
    Share,
)


def resampled(sample: Sample, metric: Metric, value: float, stream: int = 0) -> Floats:
    """NaN where the metric is undefined. A pair takes two streams, so that their unseen outcomes do not cancel."""
    units = sample.units
    match formula := metric.formula:
        case OfConfusion() | Share():
            return formula.function(sample.resampled_counts(stream))
        case OfRanks():
            pairs = (sample.resampled_ranks(label) for label in sample.tally.ranked_classes(formula.only))
            return value + np.mean([formula.function(drawn) - formula.function(seen) for seen, drawn in pairs], axis=0)
        case RowMean() | RowRatio():
            part, whole = bundle_sums(sample, formula)
            return formula.finish(units.draws @ part / (units.draws @ whole))
        case Coefficient():
            weights = sample.bundle_weights
            pull = units.totals(sample.tally.recalibration(formula).influence())[:, 0]
            return value + units.draws @ pull * weights.sum() / (units.draws @ weights)
        case RowMedian():
            return _medians(sample, formula)
        case OfPredictions():
            if formula not in sample.function_values:
                sample.function_values[formula] = function_resamples(sample, formula, value)
            return sample.function_values[formula]
    raise TypeError(f"{metric.name} is not a metric of predictions")


def bundle_sums(sample: Sample, formula: RowMean | RowRatio) -> tuple[Floats, Floats]:
    """The numerator and the denominator of the mean, for each bundle."""
    p = sample.predictions
    if isinstance(formula, RowRatio):
        part, whole = formula.terms(p)
        return sample.by_bundle(part), sample.by_bundle(whole)
    part, whole = (
        np.sum([sample.by_bundle(term(p.subset(some)), some) for some in stretches(len(p))], axis=0)
        if term
        else sample.bundle_weights
        for term in (formula.values, formula.relative_to)
    )
    return part, whole


def _medians(sample: Sample, formula: RowMedian) -> Floats:
    values = formula.values(sample.predictions)
    order = ascending(values)
    values, rows = values[order], len(values)
    middle = (
        rows // 2 if sample.weight is None else np.searchsorted(sample.weight[order].cumsum(), sample.units.rows / 2)
    )
    # Levels are single rows near the median, where every resample's median falls, and widen away from it.
    steps = np.geomspace(1, rows, sample.units.effort.levels).astype(int)
    first_rows = np.unique(np.clip(np.concatenate([[0, middle], middle - steps, middle + steps]), 0, rows - 1))
    sizes = np.diff(first_rows, append=rows)
    totals = sample.by_bundle_and(np.repeat(np.arange(len(sizes), dtype=np.int16), sizes), len(sizes), order)
    reached = np.cumsum(sample.units.draws @ totals, axis=1)
    medians = values[first_rows + sizes // 2][(reached < reached[:, -1:] / 2).sum(1)]
    return np.where(reached[:, -1] > 0, medians, np.nan)
