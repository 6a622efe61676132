"""A metric's value in each resample. Two samples of the same rows get the same resamples, so they can be paired."""

import math

import numpy as np

from modelreview.analysis.intervals.sample import Sample
from modelreview.core.arrays import Floats
from modelreview.core.predictions import Predictions
from modelreview.metrics.counts import ascending, stretches
from modelreview.metrics.definition import Metric, OfConfusion, OfPredictions, OfRanks, RowMean, RowMedian, Share

_ROWS_IN_ALL_CALLS = 10_000_000
_FEWEST_CALLS = 100
_ROWS_IN_A_BATCH = 2_000
_FEWEST_BATCHES, _MOST_BATCHES = 5, 100
_BATCH_VALUES = 300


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


def function_resamples(sample: Sample, formula: OfPredictions, value: float) -> Floats:
    """A user's function has to be called for each."""
    units = sample.units
    batches = min(units.rows // _ROWS_IN_A_BATCH, _MOST_BATCHES)
    if batches >= _FEWEST_BATCHES and units.count > units.bundles:
        spread = _from_batches(sample, formula, batches)
        if spread is not None:
            return value + spread
    return _from_whole_resamples(sample, formula)


def _from_whole_resamples(sample: Sample, formula: OfPredictions) -> Floats:
    """Draws exactly as many units as there are, because the function may be a total."""
    p, units = sample.predictions, sample.units
    calls = int(np.clip(_ROWS_IN_ALL_CALLS // len(p), _FEWEST_CALLS, units.effort.resamples // 2))
    generator = np.random.default_rng([units.seed, 3])
    positions = np.arange(len(p), dtype=np.int32)
    values = np.empty(calls)
    for call in range(calls):
        drawn = np.bincount(generator.integers(units.bundles, size=units.bundles), minlength=units.bundles)
        values[call] = formula.function(p.subset(np.repeat(positions, drawn[units.bundle])))
    return values


def _from_batches(sample: Sample, formula: OfPredictions, batches: int) -> Floats | None:
    """Deviations from the spread over separate batches of the rows, which costs a pass where resampling costs hundreds.

    None unless the function is seen to be a rate or a total, and has a value for every batch.
    """
    p, units = sample.predictions, sample.units
    generator = np.random.default_rng([units.seed, 7])
    deviations, scale = [], None
    for _ in range(math.ceil(_BATCH_VALUES / batches)):
        batch = (generator.permutation(units.bundles) % batches).astype(np.uint8)[units.bundle]
        members = np.split(np.argsort(batch, kind="stable"), np.cumsum(np.bincount(batch))[:-1])
        values = np.array([formula.function(p.subset(rows)) for rows in members])
        scale = scale or _scale(formula, p.subset(members[np.abs(values).argmax()]), batches)
        if scale is None or not np.isfinite(values).all():
            return None
        deviations.append((values - values.mean()) * scale / math.sqrt(batches - 1))
    return np.concatenate(deviations)


def _scale(formula: OfPredictions, batch: Predictions, batches: int) -> int | None:
    """Listing every row twice leaves a rate as it is, and doubles a total."""
    once, twice = formula.function(batch), formula.function(batch.subset(np.repeat(np.arange(len(batch)), 2)))
    return 1 if math.isclose(twice, once) else batches if math.isclose(twice, 2 * once) else None
