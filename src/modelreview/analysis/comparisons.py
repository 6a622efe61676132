"""Whether one model's lead over another is more than chance."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from modelreview.analysis.distributions import ALPHA, Z, critical, holm, sign_test_p, two_sided_p
from modelreview.analysis.intervals import delong
from modelreview.analysis.intervals.bootstrap import small_sample_factor
from modelreview.analysis.intervals.estimates import estimate
from modelreview.analysis.intervals.resampling import resampled
from modelreview.analysis.intervals.sample import Sample
from modelreview.core.estimate import CvScore
from modelreview.metrics.definition import AreaUnderRoc, Metric
from modelreview.result.models import Comparison

_RESAMPLING_ERROR = 1.04  # a standard error from resamples is itself uncertain by about this much


@dataclass(frozen=True)
class Difference:
    difference: float
    low: float
    high: float
    p_value: float
    method: str


def _from_standard_error(difference: float, se: float, df: float, method: str) -> Difference:
    p_value = two_sided_p(difference / se, df) if se > 0 else float(difference == 0)
    return Difference(difference, difference - critical(df) * se, difference + critical(df) * se, p_value, method)


def paired(a: Sample, b: Sample, metric: Metric) -> Difference | None:
    """For two models' predictions of the same rows, in the same order. A bias is compared by its size."""
    value_a, value_b = a.tally.measure(metric).value, b.tally.measure(metric).value
    units = a.units
    if value_a is None or value_b is None or units.count < 2:
        return None
    if metric.name == "accuracy" and a.is_plain:
        return _mcnemar(a, b)
    size = np.abs if metric.better == "zero" else np.asarray
    difference = float(size(value_a) - size(value_b))
    df = units.df
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        if isinstance(formula := metric.formula, AreaUnderRoc):
            method = "paired DeLong"
            if b.is_uninformed:
                se = math.sqrt(delong.auc_variance(a, formula))
            else:
                se = math.sqrt(delong.variance(a, delong.influence(a, formula) - delong.influence(b, formula)))
            se *= metric.span or 1
        else:
            method, df = "paired bootstrap", min(df, units.count - 1)
            of_a, of_b = size(resampled(a, metric, value_a)), size(resampled(b, metric, value_b, stream=1))
            drawn = of_a[: len(of_b)] - of_b[: len(of_a)]
            if not np.isfinite(drawn).any():
                return None
            se = float(drawn[np.isfinite(drawn)].std()) * small_sample_factor(units) * _RESAMPLING_ERROR
    if not math.isfinite(se):
        return None
    if se <= 1e-9 * abs(difference) and difference:
        # A flawless model against a constant one: the rows show no spread, but each figure's own interval does.
        method, se = "each model's own interval", math.hypot(*(estimate(s, metric).se or 0 for s in (a, b)))
    return _from_standard_error(difference, se, df, units.named(method))


def _mcnemar(a: Sample, b: Sample) -> Difference:
    """The exact test, with Bonett and Price's interval."""
    right_a, right_b = (s.predictions.predicted == s.predictions.actual for s in (a, b))
    wins, losses = int(np.count_nonzero(right_a & ~right_b)), int(np.count_nonzero(right_b & ~right_a))
    rows = len(a.predictions)
    won, lost = (wins + 1) / (rows + 2), (losses + 1) / (rows + 2)
    reach = Z * math.sqrt((won + lost - (won - lost) ** 2) / (rows + 2))
    difference = (wins - losses) / rows
    low, high = max(-1, min(difference, won - lost - reach)), min(1, max(difference, won - lost + reach))
    return Difference(difference, low, high, sign_test_p(wins, losses), "McNemar")


def corrected_t(differences: Sequence[float], held_out_over_train: float) -> Difference:
    """Nadeau and Bengio's test. Folds share training rows, so their plain variance would be far too small."""
    folds = len(differences)
    se = math.sqrt((1 / folds + held_out_over_train) * np.var(differences, ddof=1))
    return _from_standard_error(float(np.mean(differences)), se, folds - 1, "corrected resampled t-test")


def across_folds(a: CvScore, b: CvScore, metric: Metric, held_out_over_train: float) -> Difference | None:
    if a.reason or b.reason or len(a.folds) < 2:
        return None
    folds = np.array([a.folds, b.folds], dtype=float)
    first, second = np.abs(folds) if metric.better == "zero" else folds
    return corrected_t(first - second, held_out_over_train)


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
        leader = selected if (d.difference > 0) == (metric.better == "higher") else name
        winner = leader if p_adjusted < ALPHA and not d.low <= 0 <= d.high else None
        comparisons.append(
            Comparison(
                a=selected, b=name, metric=metric.name, part=part, p_adjusted=p_adjusted, winner=winner, **vars(d)
            )
        )
    return comparisons
