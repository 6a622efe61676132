"""Intervals from resamples, and the median's from its order statistics."""

import math

import numpy as np

from modelreview.analysis.distributions import ALPHA, Z, critical, logistic, logit
from modelreview.analysis.intervals.resampling import bundle_sums
from modelreview.analysis.intervals.sample import Sample
from modelreview.analysis.intervals.units import Units, effective_count
from modelreview.core.arrays import Floats
from modelreview.core.estimate import Estimate
from modelreview.metrics.counts import ascending, weighted_quantile
from modelreview.metrics.definition import RowMean, RowMedian

_TAILS = (ALPHA / 2, 1 - ALPHA / 2)
_FEWEST_FOR_TAILS = 400
_FEWEST_TO_STUDENTISE = 8
TOO_FEW = "there are too few rows to resample"


def small_sample_factor(units: Units) -> float:
    """A bootstrap over few units understates the standard error by this much."""
    return math.sqrt(1 + 1 / min(units.df, units.count - 1))


def percentile_interval(units: Units, value: float, drawn: Floats) -> Estimate:
    kept = drawn[np.isfinite(drawn)]
    if len(kept) < len(drawn) / 2:
        return Estimate(value, reason=TOO_FEW)
    stretch = critical(units.df) / Z * small_sample_factor(units)
    se = float(kept.std())
    if len(kept) < _FEWEST_FOR_TAILS:
        below = above = Z * se
    else:
        low, high = np.quantile(kept, _TAILS)
        below, above = value - low, high - value
    se *= small_sample_factor(units)
    return Estimate(value, value - stretch * below, value + stretch * above, se, units.named("percentile bootstrap"))


def logit_interval(sample: Sample, value: float, drawn: Floats) -> Estimate:
    """For rank metrics between 0 and 1. They run high in small samples, by more than their resamples show."""
    units, kept = sample.units, drawn[np.isfinite(drawn)]
    if len(kept) < len(drawn) / 2 or not 1e-9 < value < 1 - 1e-9:
        return percentile_interval(units, value, drawn)
    bias, se = float(kept.mean()) - value, float(kept.std()) * small_sample_factor(units)
    method = units.named("bootstrap, on the logit scale")
    slope = 1 / (value * (1 - value))
    centre, reach = logit(value) - 1.5 * bias * slope, critical(units.df) * math.hypot(se, bias) * slope
    totals = sample.tally.class_totals
    reach *= 1 + 0.5 / math.sqrt(max(1, units.rows * totals.min() / totals.sum()))  # the rarest class's rows
    return Estimate(value, logistic(centre - reach), logistic(centre + reach), se, method)


def studentised_interval(sample: Sample, formula: RowMean, value: float) -> Estimate:
    """Losses are skewed, and percentiles of their mean fall short on the side of the rare, large ones."""
    units = sample.units
    part, whole = bundle_sums(sample, formula)
    mean = part.sum() / whole.sum()
    excess = part - mean * whole
    spread = math.sqrt(np.square(excess).sum()) / whole.sum()
    if spread <= 1e-12 * abs(mean):
        return Estimate(value, value, value, 0.0, "exact, as every row has the same loss")
    se = spread * small_sample_factor(units)
    if units.bundles < _FEWEST_TO_STUDENTISE:
        method = "Student's t"
        ends = mean + np.array([-1, 1]) * critical(min(units.df, units.count - 1)) * se
    else:
        method = "studentised bootstrap"
        sums = units.draws @ np.column_stack([excess, whole, excess**2, excess * whole, whole**2])
        shift = sums[:, 0] / sums[:, 1]
        t = sums[:, 0] / np.sqrt(sums[:, 2] - 2 * shift * sums[:, 3] + shift**2 * sums[:, 4])
        t = t[np.abs(t) < 1e6]
        if not len(t):
            return Estimate(value, reason=TOO_FEW)
        # The largest losses are the ones that a small sample lacks, so the side of its long tail reaches further.
        skew = float(np.power(excess / (spread * whole.sum()), 3).sum())
        ends = mean - np.quantile(t, _TAILS) * spread * (1 + np.maximum([skew, -skew], 0))
    low, high = np.sort(np.nan_to_num(formula.finish(ends)))
    slope = abs(float(formula.finish(mean + 1e-4 * se) - formula.finish(mean))) * 1e4 / se
    return Estimate(value, float(low), float(high), slope * se, units.named(method))


def median_interval(sample: Sample, formula: RowMedian, median: float) -> Estimate:
    """Woodruff's method: the interval for the share of rows below the median, read back off the sorted values."""
    values, units = formula.values(sample.predictions), sample.units
    rows = len(values) if sample.weight is None else effective_count(sample.weight)
    variance = 0.25 / rows
    if units.of_row is not None:
        below = values <= median
        excess = sample.by_bundle(below - np.average(below, weights=sample.weight))
        variance = max(variance, np.square(excess).sum() / len(values) ** 2 * small_sample_factor(units) ** 2)
    reach = critical(units.df) * math.sqrt(variance) + 0.25 / rows
    order = ascending(values)
    weight = None if sample.weight is None else sample.weight[order]
    low, high = (weighted_quantile(values[order], weight, share) for share in (0.5 - reach, 0.5 + reach))
    return Estimate(median, low, high, (high - low) / (2 * critical(units.df)), units.named("order statistics"))
