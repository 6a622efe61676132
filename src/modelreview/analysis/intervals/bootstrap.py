"""Intervals from resamples, and the median's from its order statistics."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from modelreview.analysis.distributions import ALPHA, Z, critical, logistic, logit
from modelreview.analysis.intervals.delong import class_sizes, has_few_events
from modelreview.analysis.intervals.resampling import bundle_sums
from modelreview.analysis.intervals.sample import Sample
from modelreview.analysis.intervals.shapes import holding
from modelreview.analysis.intervals.units import Units, effective_count
from modelreview.analysis.intervals.wilson import wilson
from modelreview.core.arrays import Floats
from modelreview.core.estimate import Estimate
from modelreview.metrics.counts import ascending, weighted_quantile
from modelreview.metrics.definition import OfRanks, RowMean, RowMedian, RowRatio

_TAILS = (ALPHA / 2, 1 - ALPHA / 2)
_FEWEST_FOR_TAILS = 400
_FEWEST_TO_STUDENTISE = 8
_FURTHEST = 25.0  # standard errors; a resample that lacks the one large loss has next to no spread
TOO_FEW = "there are too few rows to resample"


def small_sample_factor(units: Units) -> float:
    """A bootstrap over few units understates the standard error by this much."""
    return math.sqrt(1 + 1 / min(units.df, units.count - 1))


def percentile_interval(units: Units, value: float, drawn: Floats) -> Estimate:
    kept = drawn[np.isfinite(drawn)]
    if len(kept) < len(drawn) / 2:
        return Estimate(value, reason=TOO_FEW)
    stretch = critical(units.df) / Z * small_sample_factor(units)
    se = float(kept.std(ddof=1))
    if len(kept) < _FEWEST_FOR_TAILS:
        below = above = critical(len(kept) - 1) * se
    else:
        low, high = np.quantile(kept, _TAILS)
        below, above = value - low, high - value
    se *= small_sample_factor(units)
    return Estimate(value, value - stretch * below, value + stretch * above, se, units.named("percentile bootstrap"))


def logit_interval(sample: Sample, formula: OfRanks, value: float, drawn: Floats) -> Estimate:
    """For rank metrics between 0 and 1. They run high in small samples, by more than their resamples show."""
    units, kept = sample.units, drawn[np.isfinite(drawn)]
    sizes = class_sizes(sample, formula)
    events = max(float(sizes.min()), 1)
    if len(kept) < len(drawn) / 2 or not 1e-9 < value < 1 - 1e-9:
        found = percentile_interval(units, value, drawn)
    else:
        bias, se = float(kept.mean()) - value, float(kept.std()) * small_sample_factor(units)
        slope = 1 / (value * (1 - value))
        centre, reach = logit(value) - 1.5 * bias * slope, critical(units.df) * math.hypot(se, bias) * slope
        reach *= 1 + 0.5 / math.sqrt(events)
        method = units.named("bootstrap, on the logit scale")
        found = Estimate(value, logistic(centre - reach), logistic(centre + reach), se, method)
    if sample.is_uninformed or not has_few_events(sizes, max(value, 0.5)):
        return found
    # Each such figure is in effect a share of the events.
    return holding(found, wilson(value, events * (len(sizes) - 1)), units.named("bootstrap, widened for few events"))


@dataclass(frozen=True)
class Excess:
    """How far each bundle pulls a mean, and its share of the mean's denominator."""

    mean: float
    pull: Floats
    share: Floats
    slope: float  # of the metric, against the mean

    @classmethod
    def of(cls, sample: Sample, formula: RowMean | RowRatio) -> Self:
        part, whole = bundle_sums(sample, formula)
        mean = part.sum() / whole.sum()
        step = 1e-6 * abs(mean) or 1e-6
        slope = float(formula.finish(mean + step) - formula.finish(mean)) / step
        return cls(mean, (part - mean * whole) / whole.sum(), whole / whole.sum(), slope)


def studentised(units: Units, pull: Floats, share: Floats) -> tuple[float, float, float, str]:
    """The reach below and above, the standard error and the method, for a figure with this pull from each bundle.

    Losses are skewed, and percentiles of their mean fall short on the side of the rare, large ones.
    """
    spread = math.sqrt(np.square(pull).sum())
    se = spread * small_sample_factor(units)
    if units.bundles >= _FEWEST_TO_STUDENTISE and spread > 0:
        sums = units.draws @ np.column_stack([pull, share, pull**2, pull * share, share**2])
        shift = sums[:, 0] / sums[:, 1]
        t = sums[:, 0] / np.sqrt(np.abs(sums[:, 2] - 2 * shift * sums[:, 3] + shift**2 * sums[:, 4]))
        if len(t := t[~np.isnan(t)].clip(-_FURTHEST, _FURTHEST)):
            # The largest losses are the ones that a small sample lacks, so the side of its long tail reaches further.
            skew = float(np.power(pull / spread, 3).sum())
            low, high = np.quantile(t, _TAILS)
            below, above = max(high, 1) * (1 + max(-skew, 0)), max(-low, 1) * (1 + max(skew, 0))
            return below * spread, above * spread, se, units.named("studentised bootstrap")
    reach = critical(min(units.df, units.count - 1)) * se
    return reach, reach, se, units.named("Student's t")


def mean_interval(sample: Sample, formula: RowMean | RowRatio, value: float) -> Estimate:
    excess = Excess.of(sample, formula)
    if np.linalg.norm(excess.pull) <= 1e-12 * abs(excess.mean):
        return Estimate(value, value, value, 0.0, "exact, as every row has the same loss")
    below, above, se, method = studentised(sample.units, excess.pull, excess.share)
    low, high = np.sort(np.nan_to_num(formula.finish(excess.mean + np.array([-below, above]))))
    return Estimate(value, float(low), float(high), abs(excess.slope) * se, method)


def median_interval(sample: Sample, formula: RowMedian, median: float) -> Estimate:
    """Woodruff's method: the interval for the share of rows below the median, read back off the sorted values."""
    values, units = formula.values(sample.predictions), sample.units
    rows = len(values) if sample.weight is None else effective_count(sample.weight, sample.predictions.count)
    variance = 0.25 / rows
    if units.of_row is not None:
        below = values <= median
        excess = sample.by_bundle(below - np.average(below, weights=sample.weight))
        variance = max(variance, np.square(excess).sum() / units.rows**2 * small_sample_factor(units) ** 2)
    reach = critical(units.df) * math.sqrt(variance) + 0.25 / rows
    order = ascending(values)
    weight = None if sample.weight is None else sample.weight[order]
    low, high = (weighted_quantile(values[order], weight, share) for share in (0.5 - reach, 0.5 + reach))
    return Estimate(median, low, high, (high - low) / (2 * critical(units.df)), units.named("order statistics"))
