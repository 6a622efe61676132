"""Intervals for the figures that say whether probabilities mean what they say."""

import math
from dataclasses import replace

import numpy as np

from modelreview.analysis.distributions import critical
from modelreview.analysis.intervals.bootstrap import Excess, small_sample_factor
from modelreview.analysis.intervals.sample import Sample
from modelreview.analysis.intervals.shapes import around
from modelreview.analysis.intervals.wilson import wilson
from modelreview.core.arrays import stretches
from modelreview.core.estimate import Estimate
from modelreview.metrics.definition import Coefficient, EventRatio


def coefficient_interval(sample: Sample, formula: Coefficient, value: float) -> Estimate:
    """With weights or groups, by the sandwich estimate where that is the larger."""
    p, units, fit = sample.predictions, sample.units, sample.tally.recalibration(formula)
    variance = fit.variance * sample.tally.class_totals.sum() / units.rows
    if not sample.is_even:
        if p.weight is not None and sample.weight is not None:
            variance *= float(sample.weight @ (sample.weight / (1 if p.count is None else p.count))) / units.rows
        variance = max(variance, units.variance(fit.influence()))
    se = math.sqrt(variance)
    found = around(value, critical(units.df) * se)
    return replace(found, se=se, method=units.named("Wald, from a logistic regression"))


def event_ratio_interval(sample: Sample, formula: EventRatio, ratio: float) -> Estimate:
    """A score interval, as for a count: the variance grows with the true ratio, so 0 events have a width too."""
    p, units = sample.predictions, sample.units
    assert p.score is not None
    expected = squares = 0.0
    for some in stretches(len(p)):
        chance, weight = p.score[some], 1.0 if sample.weight is None else sample.weight[some]
        expected += float((weight * chance).sum())
        each = np.square(weight) / (1 if p.count is None else p.count[some])
        squares += float((each * chance * (1 - np.minimum(chance * min(ratio, 1), 1))).sum())
    if ratio == 0:
        rows = sample.size_of()
        high = (wilson(0, rows).high or 1) * units.rows / expected
        return Estimate(0.0, 0.0, high, high / critical(), units.named("score interval"))
    # The rows' own spread is too small when they hold fewer surprises than their probabilities foretell.
    seen = float(np.linalg.norm(Excess.of(sample, formula).pull)) * small_sample_factor(units)
    se = max(seen, math.sqrt(ratio * squares) / expected * (ratio <= 1))
    found = around(ratio, critical(units.df) * se, 0, units.rows / expected)
    return replace(found, se=se, method=units.named("score interval"))
