"""A model against the best that ignoring the inputs can do on a metric.

That is the better of one answer for every row and the model's own answers, shuffled. It has to beat both.
"""

import math
from dataclasses import replace

import numpy as np

from modelreview.analysis.comparisons import Difference, GuessedScore, paired
from modelreview.analysis.distributions import ALPHA
from modelreview.analysis.intervals.delong import class_sizes
from modelreview.analysis.intervals.estimates import estimate
from modelreview.analysis.intervals.sample import Sample
from modelreview.analysis.intervals.shapes import stretched
from modelreview.analysis.intervals.units import Dependence
from modelreview.core.arrays import Floats
from modelreview.core.estimate import CvScore, Estimate
from modelreview.core.predictions import Predictions
from modelreview.metrics.counts import Ranks
from modelreview.metrics.definition import AreaUnderRoc, Metric, OfConfusion, OfRanks, Share
from modelreview.metrics.guesses import best_constant, shuffled, unrelated, value_if_any, with_hits
from modelreview.metrics.measure import FoldTallies, Tally
from modelreview.metrics.table import METRICS

_MARGIN = 1.1  # on each reach, so that noise passes at most one time in forty, and not about that often
_SHUFFLES = 1000
_MOST_SHUFFLED = 10**9 - 1  # rows, which is as many as NumPy draws from
_LEVELS = 300
_FEW_ROWS = 10_000  # to shuffle one by one


def association(sample: Sample) -> Estimate:
    """Whether the answers rise with the truth at all, however they are scaled: Gini or, for labels, MCC."""
    p = sample.predictions
    return estimate(sample, METRICS["gini" if p.task == "regression" or p.score is not None else "mcc"])


def against_guessing(sample: Sample, metric: Metric) -> Difference | None:
    metric = metric.on(sample.predictions.task)
    value = sample.tally.measure(metric).value
    if value is None or metric.better == "neither":
        return None
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        found = [each for each in _differences(sample, metric, value) if each]
    if not found:
        return None
    # The lead over the best guess is the least of the leads, and is shown only if each of them is.
    least = min(found, key=lambda each: metric.lead(each.difference))
    low, high = min(each.low for each in found), max(each.high for each in found)
    low, high = (low, least.high) if metric.better == "higher" else (least.low, high)
    p_value = max(each.p_value for each in found) if metric.lead(least.difference) > 0 else least.p_value
    if sample.is_constant and metric.lead(least.difference) >= 0:  # it is a guess, whatever rounding makes of it
        return replace(least, difference=0, low=min(low, 0), high=max(high, 0), p_value=1)
    return replace(least, low=low, high=high, p_value=p_value)


def _differences(sample: Sample, metric: Metric, value: float) -> list[Difference | None]:
    formula, tally = metric.formula, sample.tally
    if isinstance(formula, OfConfusion | Share):
        return [_against_constant(sample, metric), _against_unrelated_labels(sample, metric, formula, value)]
    if isinstance(formula, OfRanks) and not isinstance(formula, AreaUnderRoc):
        guess = _guess(tally, metric, 0)
        if guess is None:
            return []
        by_chance = _shuffled_ranks(sample, formula, _design_effect(sample)) - guess
        return [_against_value(sample, metric, guess, by_chance)]
    if metric.guess is not None and (metric.best_constant is None or metric.ideal is not None):
        return [_against_value(sample, metric, metric.guess)]
    found = [_against_constant(sample, metric)]
    if metric.custom:  # no mix of answers has a better mean loss than the best of them, but a function is any shape
        mixed = shuffled(sample.predictions, sample.units.seed)
        if (guess := value_if_any(metric, mixed)) is not None:
            found.append(_against(sample, metric, mixed, guess, "its own answers, shuffled"))
    return found


def _against(sample: Sample, metric: Metric, guess: Predictions, value: float, words: str) -> Difference | None:
    found = paired(sample, sample.answering(guess.predicted, guess.score), metric)
    return found and replace(found, rival_value=value, method=f"{found.method}, against {words}")


def _against_constant(sample: Sample, metric: Metric) -> Difference | None:
    best = best_constant(sample.tally, metric)
    return best and _against(sample, metric, *best, "the best constant answer")


def _against_value(sample: Sample, metric: Metric, guess: float, by_chance: Floats | None = None) -> Difference | None:
    own = stretched(estimate(sample, metric), _MARGIN)
    if own.value is None or own.low is None or own.high is None:
        return None
    ends = metric.compared(np.clip([own.low, own.high], metric.lowest, metric.highest or math.inf))
    if metric.ideal is not None and own.low < metric.ideal < own.high:
        ends = np.append(ends, 0)
    value, low, high = np.array([metric.compared(own.value), ends.min(), ends.max()]) - metric.compared(guess)
    found = Estimate(float(value), float(low), float(high), method=f"{own.method}, against chance")
    return _beyond_chance(found, metric, guess, by_chance)


def _beyond_chance(found: Estimate, metric: Metric, guess: float, by_chance: Floats | None) -> Difference | None:
    """With few events or flags, shuffling alone often gives a lead that the sample's own spread calls real."""
    if found.value is None or found.low is None or found.high is None:
        return None
    if by_chance is not None and len(by_chance := by_chance[np.isfinite(by_chance)]):
        luck = float(np.quantile(metric.lead(by_chance), 1 - ALPHA / 2, method="higher"))
        end = found.value - metric.lead(luck * _MARGIN)
        found = replace(found, low=min(found.low, end), high=max(found.high, end))
    difference = Difference.of(found, most=metric.span)
    return difference and replace(difference, rival_value=guess)


def _against_unrelated_labels(
    sample: Sample, metric: Metric, formula: OfConfusion | Share, value: float
) -> Difference | None:
    counts = sample.tally.counts
    guess = float(formula.function(unrelated(counts)))
    lead = OfConfusion(lambda o: formula.function(o) - formula.function(unrelated(o)))
    found = estimate(sample, replace(metric, formula=lead, lowest=None, highest=None, guess=None))
    if abs(value - guess) < 1e-12:  # as for one answer throughout, which is its own shuffle
        found = Estimate(0.0, min(found.low or 0, 0), max(found.high or 0, 0), method=found.method or "exact")

    timeless = sample.views.timeless if sample.views else sample
    rows = sample.units.rows if timeless.weight is None else min(timeless.size_of(), _MOST_SHUFFLED)
    rows = max(round(rows), 2)
    actual, flagged = (
        np.ceil(totals * rows / counts.total - 1e-6).astype(np.int64) for totals in (counts.actual, counts.predicted)
    )
    generator = np.random.default_rng([sample.units.seed, 9])
    hit = generator.hypergeometric(actual, rows - actual, flagged, size=(_SHUFFLES, len(actual))) * counts.total / rows
    hit = np.minimum(hit, np.minimum(counts.actual, counts.predicted))
    if len(actual) == 2:  # the rarer class's hits fix the other's
        rare = int(actual.argmin())
        hit[:, 1 - rare] = counts.actual[1 - rare] - counts.predicted[rare] + hit[:, rare]
    found = replace(stretched(found, _MARGIN), method=f"{found.method}, against its own answers, shuffled")
    return _beyond_chance(found, metric, guess, formula.function(with_hits(counts, hit)) - guess)


def _design_effect(sample: Sample) -> float:
    """How many times the variance of independent units the rows show, as time can make it. It is read off the AUC."""
    if not sample.views:
        return 1
    spreads = [estimate(each, METRICS["roc_auc"]) for each in (sample, sample.views.timeless)]
    whole, timeless = ((each.high or 0) - (each.low or 0) for each in spreads)
    return (whole / timeless) ** 2 if timeless else 1


def _shuffled_ranks(sample: Sample, formula: OfRanks, design_effect: float = 1, shuffles: int = _SHUFFLES) -> Floats:
    """The figure for scores in a random order. Levels are single rows at the top, where precision needs them."""
    sample = sample.views.timeless if sample.views else sample
    generator, totals = np.random.default_rng([sample.units.seed, 9]), sample.tally.class_totals
    labels, values = sample.tally.ranked_classes(formula.only), []
    for label in labels:
        events = max(round(class_sizes(sample, replace(formula, only=label))[0] / design_effect), 1)
        rows = max(round(events * totals.sum() / totals[label]), events + 1)
        events, rows = (math.ceil(count * min(_MOST_SHUFFLED / rows, 1)) for count in (events, rows - 1e-3))
        edges = np.union1d(np.geomspace(1, rows, _LEVELS // 5).round(), np.linspace(0, rows, _LEVELS).round())
        sizes = np.diff(edges).astype(np.int64)[::-1]
        positive = generator.multivariate_hypergeometric(
            sizes, events, max(shuffles // len(labels), 100), method="count" if rows < _FEW_ROWS else "marginals"
        )
        values.append(formula.function(Ranks(positive.astype(float), (sizes - positive).astype(float))))
    return np.mean(values, axis=0)


def _guess(tally: Tally, metric: Metric, seed: int) -> float | None:
    """The best guess's figure, without an interval."""
    formula = metric.formula
    if metric.guess is not None and not isinstance(formula, OfConfusion | Share):
        return metric.guess
    values = [best[1]] if (best := best_constant(tally, metric)) else []
    if isinstance(formula, OfConfusion | Share):
        values.append(float(formula.function(unrelated(tally.counts))))
    elif metric.custom and (value := value_if_any(metric, shuffled(tally.predictions, seed))) is not None:
        values.append(value)
    return max(filter(math.isfinite, values), key=metric.merit, default=None)


def guessed_folds(predictions: Predictions | None, metric: Metric) -> CvScore:
    """The best guess's figure in each fold of a model's out-of-fold predictions."""
    assert predictions is not None
    metric, folds = metric.on(predictions.task), list[float | None]()
    formula = metric.formula
    for tally in FoldTallies(predictions).folds:
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            if tally.measure(metric).value is None:
                folds.append(None)
            elif isinstance(formula, OfRanks) and not isinstance(formula, AreaUnderRoc):  # chance lifts these
                sample = Sample(tally.predictions, Dependence(), 0)
                folds.append(float(_shuffled_ranks(sample, formula, shuffles=100).mean()))
            else:
                folds.append(_guess(tally, metric, 0))
    values = [value for value in folds if value is not None]
    if not values or len(values) < len(folds):
        return GuessedScore(None, None, folds, "some folds have no figure")
    return GuessedScore(float(np.mean(values)), None, folds)
