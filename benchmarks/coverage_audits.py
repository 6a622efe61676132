"""Trials for the coverage benchmark: each gives one of an audit's figures on synthetic rows, and its true value."""

from functools import partial
from statistics import NormalDist

import numpy as np

from modelreview.analysis.fairness import impact_ratio
from modelreview.analysis.intervals.estimates import estimate
from modelreview.analysis.intervals.sample import Sample
from modelreview.analysis.intervals.units import LIGHT, Dependence
from modelreview.analysis.intervals.wilson import wilson
from modelreview.analysis.side_by_side import fall_from
from modelreview.analysis.slices.gaps import widest_gap
from modelreview.core.predictions import Predictions
from modelreview.metrics.table import METRICS


def _figure(metric, actual, values):
    rows = np.arange(len(actual))
    p = Predictions("regression", rows, actual, values)
    if actual.dtype == bool:
        p = Predictions("binary", rows, actual.astype(np.int8), None, values, True, ("no", "yes"), 1)
    return estimate(Sample(p, Dependence(), 0, LIGHT), METRICS[metric])


def _rate(generator, rows, share):
    return wilson(generator.binomial(rows, share) / rows, rows)


def grade(generator, rows, rate):
    expected = rate * generator.uniform(0.7, 1.3, rows)
    return _figure("actual_to_expected", generator.random(rows) < 1.2 * expected, expected), 1.2


def band(generator, rows):
    frequency = generator.uniform(0.04, 0.06, rows)
    return _figure("actual_to_expected", generator.gamma(2 * generator.poisson(frequency), 900), 1800 * frequency), 1


def impact(generator, rows, share, reference):
    return impact_ratio(_rate(generator, rows, share), _rate(generator, 4 * rows, reference), 1), share / reference


def least_against_most_favoured(generator):
    rates = sorted((_rate(generator, 200, 0.5) for _ in range(5)), key=lambda rate: rate.value)
    return impact_ratio(rates[0], rates[-1], 10), 1


def fall(generator, rows):
    def gini(area):
        actual = generator.random(rows) < 0.05
        return _figure("gini", actual, generator.normal(size=rows) + actual * 2**0.5 * NormalDist().inv_cdf(area))

    return fall_from(gini(0.8), gini(0.75), METRICS["gini"])[0], 0.1


def gap(generator, shares):
    figures = {str(at): _rate(generator, 200, share) for at, share in enumerate(shares)}
    return widest_gap(figures).figure, max(shares) - min(shares)


TRIALS = {
    "Actual to expected in a grade that expects 3 events": partial(grade, rows=600, rate=0.005),
    "Actual to expected in a grade that expects 30 events": partial(grade, rows=300, rate=0.1),
    "Actual to expected in a band of 1,000 policies, 95% zeros": partial(band, rows=1000),
    "Impact ratio, 17% of 100 against 30%": partial(impact, rows=100, share=0.17, reference=0.3),
    "Impact ratio, 85% of 30 against 95%": partial(impact, rows=30, share=0.85, reference=0.95),
    "Impact ratio, the lowest of five equal groups against the highest": least_against_most_favoured,
    "Fall in Gini between two samples of 1,000 rows, 5% positive": partial(fall, rows=1000),
    "Widest gap among five equal slices": partial(gap, shares=[0.8] * 5),
    "Widest gap among five unequal slices": partial(gap, shares=[0.6, 0.75, 0.8, 0.8, 0.82]),
}
