"""A metric's value in each resample. Two samples of the same rows get the same resamples, so they can be paired."""

import numpy as np

from modelreview.analysis.intervals.functions import function_resamples
from modelreview.analysis.intervals.sample import Sample
from modelreview.core.arrays import Floats
from modelreview.metrics.counts import ascending, stretches
from modelreview.metrics.definition import Metric, OfConfusion, OfPredictions, OfRanks, RowMean, RowMedian, Share


def resampled(sample: Sample, metric: Metric, value: float, stream: int = 0) -> Floats:
    """NaN where the metric is undefined. A pair takes two streams, so that their unseen outcomes do not cancel."""
    match formula := metric.formula:
        case OfConfusion() | Share():
            return formula.function(sample.resampled_counts(stream))
        case OfRanks():
            pairs = (sample.resampled_ranks(label) for label in sample.tally.ranked_classes(formula.only))
            return value + np.mean([formula.function(drawn) - formula.function(seen) for seen, drawn in pairs], axis=0)
        case RowMean():
            part, whole = bundle_sums(sample, formula)
            return formula.finish(sample.units.draws @ part / (sample.units.draws @ whole))
        case RowMedian():
            return _medians(sample, formula)
        case OfPredictions():
            return function_resamples(sample, formula, value)
    raise TypeError(f"{metric.name} is not a metric of predictions")


def bundle_sums(sample: Sample, formula: RowMean) -> tuple[Floats, Floats]:
    """The numerator and the denominator of the mean, for each bundle."""
    p = sample.predictions
    part = np.sum([sample.by_bundle(formula.values(p.subset(some)), some) for some in stretches(len(p))], axis=0)
    return part, sample.by_bundle(formula.relative_to(p)) if formula.relative_to else sample.bundle_weights


def _medians(sample: Sample, formula: RowMedian) -> Floats:
    values = formula.values(sample.predictions)
    order = ascending(values)
    values, rows = values[order], len(values)
    middle = rows // 2 if sample.weight is None else np.searchsorted(sample.weight[order].cumsum(), rows / 2)
    # Levels are single rows near the median, where every resample's median falls, and widen away from it.
    steps = np.geomspace(1, rows, sample.units.effort.levels).astype(int)
    first_rows = np.unique(np.clip(np.concatenate([[0, middle], middle - steps, middle + steps]), 0, rows - 1))
    sizes = np.diff(first_rows, append=rows)
    totals = sample.by_bundle_and(np.repeat(np.arange(len(sizes), dtype=np.int16), sizes), len(sizes), order)
    reached = np.cumsum(sample.units.draws @ totals, axis=1)
    medians = values[first_rows + sizes // 2][(reached < reached[:, -1:] / 2).sum(1)]
    return np.where(reached[:, -1] > 0, medians, np.nan)
