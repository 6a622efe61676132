"""Whether one model's lead over another is more than chance."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from modelreview.analysis.distributions import ALPHA, Z, critical, holm, sign_test_p, two_sided_p
from modelreview.analysis.intervals import delong
from modelreview.analysis.intervals.bootstrap import Excess, small_sample_factor, studentised
from modelreview.analysis.intervals.estimates import estimate
from modelreview.analysis.intervals.independent import difference_of
from modelreview.analysis.intervals.periods import across_periods
from modelreview.analysis.intervals.resampling import resampled
from modelreview.analysis.intervals.sample import Sample
from modelreview.analysis.intervals.shapes import around, holding
from modelreview.core.arrays import Floats
from modelreview.core.estimate import CvScore, Estimate
from modelreview.metrics.definition import AreaUnderRoc, Metric, OfRanks, RowMean, RowRatio
from modelreview.metrics.error_metrics import errors, predicted
from modelreview.result.models import Comparison

_RESAMPLING_ERROR = 1.04  # a standard error from resamples is itself uncertain by about this much
_RARE_MISSES = 3  # as many as one sample in twenty would show none of
_BEYOND_THE_LARGEST = 3  # times the largest error seen
_GREAT_MISS = (10, 20)  # but within these multiples of the typical error


@dataclass(frozen=True)
class Difference:
    difference: float
    low: float
    high: float
    p_value: float
    method: str
    rival_value: float | None = None  # where the rival is the best guess: its figure

    @classmethod
    def of(cls, found: Estimate, df: float = math.inf, most: float | None = None) -> Self | None:
        """The p-value is the one that the interval implies, by its reach on the side of 0."""
        value, low, high = found.value, found.low, found.high
        if value is None or low is None or high is None or not math.isfinite(high - low):
            return None
        reach, most = value - low if value > 0 else high - value, most or math.inf
        p_value = two_sided_p(critical(df) * value / reach, df) if reach > 0 else float(value == 0)
        return cls(value, max(min(low, value), -most), min(max(high, value), most), p_value, found.method or "")


def _from_standard_error(difference: float, se: float, df: float, method: str) -> Estimate:
    return replace(around(difference, critical(df) * se), se=se, method=method)


def paired(a: Sample, b: Sample, metric: Metric) -> Difference | None:
    """For two models' predictions of the same rows, in the same order. A bias is compared by its size."""
    metric = metric.on(a.predictions.task)
    value_a, value_b = a.tally.measure(metric).value, b.tally.measure(metric).value
    if value_a is None or value_b is None or a.units.count < 2:
        return None
    if value_a == value_b and _answer_alike(a, b):
        return Difference(0, 0, 0, 1, "exact, as the two give the same answers")
    if metric.name == "accuracy" and a.is_even:
        return _mcnemar(a, b)
    pair = _Pair(metric, value_a, value_b)
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        if (of_a := a.views) and (of_b := b.views):
            found = across_periods(
                of_a,
                pair.interval(of_a.timeless, of_b.timeless),
                pair.resampled(of_a.by_time, of_b.by_time),
                lambda: pair.interval(of_a.both_ways or a, of_b.both_ways or b),
            )
        else:
            found = pair.interval(a, b)
    return Difference.of(found, a.units.df, metric.span)


def _answer_alike(a: Sample, b: Sample) -> bool:
    p, q = a.predictions, b.predictions
    return all(
        x is y or (x is not None and y is not None and np.array_equal(x, y))
        for x, y in ((p.predicted, q.predicted), (p.score, q.score))
    )


@dataclass(frozen=True)
class _Pair:
    metric: Metric
    value_a: float
    value_b: float

    @property
    def difference(self) -> float:
        return self.metric.compared(self.value_a) - self.metric.compared(self.value_b)

    def resampled(self, a: Sample, b: Sample) -> Floats:
        of_a, of_b = resampled(a, self.metric, self.value_a), resampled(b, self.metric, self.value_b, stream=1)
        return self.metric.compared(of_a[: len(of_b)]) - self.metric.compared(of_b[: len(of_a)])

    def interval(self, a: Sample, b: Sample) -> Estimate:
        metric, formula = self.metric, self.metric.formula
        if a.units.count < 2:
            return Estimate(self.difference)
        if isinstance(formula, AreaUnderRoc):
            pull = delong.influence(a, formula) - delong.influence(b, formula)
            se = math.sqrt(delong.variance(a, pull)) * (metric.span or 1)
            found = _from_standard_error(self.difference, se, a.units.df, a.units.named("paired DeLong"))
        elif isinstance(formula, RowMean | RowRatio) and metric.ideal is None:
            found = self._of_means(a, b, formula)
        else:
            found = self._bootstrapped(a, b)
        if found.se is None:
            return found
        # A flawless model against a constant one shows no spread, and a few events show too little of it.
        if (self.difference and found.se <= 1e-9 * abs(self.difference)) or self._has_few_events(a):
            own_a, own_b = estimate(a, metric), estimate(b, metric)
            se_a, se_b = own_a.se or 0, own_b.se or 0
            shared = (se_a**2 + se_b**2 - found.se**2) / (2 * se_a * se_b) if se_a and se_b and found.se else 0
            if metric.ideal is None:
                own = difference_of(own_a, own_b, metric, float(np.clip(shared, 0, 1)))
            else:
                own = around(self.difference, Z * math.hypot(se_a, se_b))
            return holding(found, own, f"{found.method}, widened by each model's own interval")
        return found

    def _has_few_events(self, a: Sample) -> bool:
        formula, lowest, span = self.metric.formula, self.metric.lowest or 0, self.metric.span
        if not isinstance(formula, OfRanks) or span is None:
            return False
        return delong.has_few_events(delong.class_sizes(a, formula), (max(self.value_a, self.value_b) - lowest) / span)

    def _of_means(self, a: Sample, b: Sample, formula: RowMean | RowRatio) -> Estimate:
        """One model's losses may have the longer tail, and then so do the differences."""
        of_a, of_b = Excess.of(a, formula), Excess.of(b, formula)
        pull = of_a.slope * of_a.pull - of_b.slope * of_b.pull
        below, above, se, method = studentised(a.units, pull, of_a.share)
        if se > 0:  # where a few rows make most of the difference, they are all the evidence that there is
            least = critical(min(3 / np.power(pull / np.linalg.norm(pull), 4).sum(), a.units.df)) * se
            least *= _RESAMPLING_ERROR
            below, above = max(below, least), max(above, least)
        found = Estimate(self.difference, self.difference - below, self.difference + above, se, f"paired {method}")
        if not self.metric.squares_errors or a.is_constant or b.is_constant:
            return found
        spoilt_a, spoilt_b = (
            float(formula.finish(np.asarray(excess.mean * _with_rare_misses(own, other))))
            for excess, own, other in ((of_a, a, b), (of_b, b, a))
        )
        ends = sorted([spoilt_a - self.value_b, self.value_a - spoilt_b])
        return holding(found, Estimate(self.difference, ends[0], ends[1]))

    def _bootstrapped(self, a: Sample, b: Sample) -> Estimate:
        units, drawn = a.units, self.resampled(a, b)
        if len(drawn := drawn[np.isfinite(drawn)]) < 2:
            return Estimate(self.difference)
        se = float(drawn.std()) * small_sample_factor(units) * _RESAMPLING_ERROR
        df = min(units.df, units.count - 1, len(drawn) - 1)
        if a.predictions.task == "binary":  # the rarer class's rows may be all the evidence that there is
            df = min(df, max(3 * a.class_sizes.min(), 3))
        return _from_standard_error(self.difference, se, df, units.named("paired bootstrap"))


def _with_rare_misses(own: Sample, other: Sample) -> float:
    """How many times larger the squared error would be, with the few great misses that these rows cannot rule out.

    A model that makes them looks the better one until they come. Only errors that the two do not share are in doubt.
    """
    p = own.predictions
    error, apart = np.square(errors(p)), np.square(predicted(p) - predicted(other.predictions)) / 2
    mean_error, mean_apart = (float(np.average(squares, weights=p.weight)) for squares in (error, apart))
    typical, largest = min(mean_error, mean_apart), min(error.max(), apart.max())
    least, most = (times**2 * typical for times in _GREAT_MISS)
    great = float(np.clip(_BEYOND_THE_LARGEST**2 * largest, least, most))
    return 1 + _RARE_MISSES * great / mean_error / own.units.rows if mean_error else 1


def _mcnemar(a: Sample, b: Sample) -> Difference:
    """The exact test, with Bonett and Price's interval."""
    right_a, right_b = (s.predictions.predicted == s.predictions.actual for s in (a, b))
    repeats, rows = a.units.repeats, a.units.rows
    wins, losses = (
        int(np.count_nonzero(only) if repeats is None else repeats[only].sum())
        for only in (right_a & ~right_b, right_b & ~right_a)
    )
    won, lost = (wins + 1) / (rows + 2), (losses + 1) / (rows + 2)
    reach = Z * math.sqrt((won + lost - (won - lost) ** 2) / (rows + 2))
    difference = (wins - losses) / rows
    low, high = max(-1, min(difference, won - lost - reach)), min(1, max(difference, won - lost + reach))
    return Difference(difference, low, high, sign_test_p(wins, losses), "McNemar")


def corrected_t(differences: Sequence[float], held_out_over_train: float) -> Difference | None:
    """Nadeau and Bengio's test. Folds share training rows, so their plain variance would be far too small."""
    folds = len(differences)
    se = math.sqrt((1 / folds + held_out_over_train) * np.var(differences, ddof=1))
    found = _from_standard_error(float(np.mean(differences)), se, folds - 1, "corrected resampled t-test")
    return Difference.of(found, folds - 1)


class GuessedScore(CvScore):
    """The best that ignoring the inputs gives in each fold."""


def across_folds(a: CvScore, b: CvScore, metric: Metric, held_out_over_train: float) -> Difference | None:
    if a.reason or b.reason or len(a.folds) < 2:
        return None
    first, second = metric.compared(np.array([a.folds, b.folds], dtype=float))
    found = corrected_t(first - second, held_out_over_train)
    return found and replace(found, rival_value=b.value if isinstance(b, GuessedScore) else None)


def adjusted(
    selected: str,
    differences: Mapping[str, Difference | None],
    metric: Metric,
    part: Literal["test", "validation", "cv"],
) -> list[Comparison]:
    """The selected model against each other one, as one family of tests."""
    found = {name: difference for name, difference in differences.items() if difference is not None}
    comparisons = []
    for (name, d), p_adjusted in zip(found.items(), holm([d.p_value for d in found.values()]), strict=True):
        leader = selected if metric.lead(d.difference) > 0 else name
        winner = leader if p_adjusted < ALPHA and metric.better != "neither" and not d.low <= 0 <= d.high else None
        comparisons.append(
            Comparison(
                a=selected, b=name, metric=metric.name, part=part, p_adjusted=p_adjusted, winner=winner, **vars(d)
            )
        )
    return comparisons
