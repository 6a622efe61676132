"""Where a two-class score is cut. A rule is only ever shown out-of-fold or validation predictions."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from modelreview.core.arrays import Floats
from modelreview.core.errors import InputError, Key
from modelreview.core.predictions import Output, Predictions
from modelreview.metrics.definition import Metric
from modelreview.metrics.measure import without_weightless
from modelreview.metrics.sweep import ThresholdSweep
from modelreview.metrics.table import METRICS
from modelreview.modeling.tuning.budget import budget_threshold, within_budget
from modelreview.result.method import ThresholdChoice
from modelreview.spec.metric_rules import COST
from modelreview.spec.protocol import Threshold, ThresholdRule, is_tuned
from modelreview.spec.root import Spec

_ROUNDING = 1e-12


@dataclass(frozen=True)
class Cutoff:
    value: float | None = None  # on the scale of Predictions.score; None where there is nothing to cut
    shortfall: str | None = None  # why the rule could not be met, and `value` is only the nearest
    shown: float | None = None  # on the user's scale
    choice: ThresholdChoice | None = None
    top: float | None = None  # a budget, by which any rows are cut where their own scores use it up
    sign: int = 1  # from `value` to `shown`
    is_off: bool = False  # no labels, even where the model gives its own

    def apply(self, predictions: Predictions, stands_for: Floats | None = None) -> Predictions:
        """For an uneven sample, `stands_for` says how many rows each is, as a budget counts them."""
        if self.is_off and predictions.score is not None:
            return replace(predictions, predicted=None, threshold=None)
        if self.top and len(predictions):
            return within_budget(predictions, self.top, stands_for)
        return predictions if self.value is None else predictions.at_threshold(self.value)

    def on(self, tested: Predictions | None) -> Self:
        """A budget's threshold is where the test rows used it up."""
        if not self.top or not tested or self.value is None:
            return self
        value = budget_threshold(tested, self.top)
        return replace(self, value=value, shown=self.sign * value + 0.0)


@dataclass(frozen=True)
class ThresholdPolicy:
    """One model's way to its threshold."""

    stated: Threshold | None
    key: Key
    sign: int = 1  # -1 where the user's scale runs against the score's
    has_default: bool = True  # a score column has no natural middle

    @classmethod
    def of(cls, spec: Spec, name: str) -> Self:
        model = spec.models[name]
        own = model.threshold is not None
        return cls(
            model.threshold if own else spec.threshold,
            ("models", name, "threshold") if own else ("threshold",),
            -1 if model.higher_is == "negative" else 1,
            model.score is None,
        )

    @property
    def is_tuned(self) -> bool:
        return is_tuned(self.stated)

    @property
    def top(self) -> float | None:
        return self.stated.top if isinstance(self.stated, ThresholdRule) else None

    def fixed(self, *, is_probability: bool) -> Cutoff:
        if self.stated == "none" or self.top:
            return Cutoff(top=self.top, is_off=not self.top)
        if self.stated is None or isinstance(self.stated, ThresholdRule):
            return Cutoff((0.5 if is_probability else 0.0) if self.has_default else None)
        if is_probability and not 0 <= self.stated <= 1:
            message = f"{self.stated:g} cannot cut a probability, which lies between 0 and 1. Give such a number"
            raise InputError.at(self.key, f"{message}, or state this threshold under the model that it is for.")
        return Cutoff(self.sign * self.stated)

    def choose(self, held_out: Predictions, metrics: Mapping[str, Metric]) -> Cutoff:
        if held_out.task != "binary" or held_out.score is None:
            if held_out.task == "binary" and self.key != ("threshold",):
                raise InputError.at(
                    self.key, "this model gives labels and no score, so it has no threshold. Remove it."
                )
            return Cutoff()
        rule = self.stated
        if self.top and len(held_out):
            return Cutoff(budget_threshold(held_out, self.top), top=self.top)
        if not isinstance(rule, ThresholdRule) or self.top:
            return self.fixed(is_probability=held_out.is_probability)
        held_out = without_weightless(held_out)
        if not len(held_out) or np.ptp(held_out.actual) == 0:
            message = "the rows that would choose the threshold do not hold both classes. Hold out more of them"
            raise InputError.at(self.key, f"{message}, or give a number.")
        sweep = ThresholdSweep(held_out)
        if rule.min_recall is not None:
            reached = np.flatnonzero(sweep.values(METRICS["recall"]) >= rule.min_recall - _ROUNDING)
            return Cutoff(float(sweep.thresholds[reached[-1]]))
        if rule.min_precision is not None:
            return _at_precision(sweep, rule.min_precision)
        metric = metrics[rule.maximize or COST]
        merit = metric.merit(sweep.values(metric))
        if not np.isfinite(merit).any():
            raise InputError.at(self.key, f"{metric.name} has no value at any threshold. Choose another metric.")
        merit = np.where(np.isfinite(merit), merit, -np.inf)
        best = np.flatnonzero(merit >= merit.max() - _ROUNDING * abs(merit.max()))
        return Cutoff(_just_below(sweep.thresholds, int(best[len(best) // 2])))

    def notes(self, cutoff: Cutoff, answers: Predictions | Output) -> list[str]:
        if cutoff.shortfall:
            return [f"Its threshold is the nearest to the rule, as {cutoff.shortfall}."]
        shared = self.key == ("threshold",) and isinstance(self.stated, float)
        if shared and self.has_default and cutoff.value and not answers.is_probability:
            return [f"It gives no probabilities, so the threshold {cutoff.value:g} cuts its decision function."]
        return []

    def described(self, cutoff: Cutoff, part: Literal["cv", "validation"] | None) -> Cutoff:
        """With what the result says of it."""
        if cutoff.value is None:
            return cutoff
        return replace(cutoff, shown=self.sign * cutoff.value + 0.0, sign=self.sign, choice=self._choice(part))

    def _choice(self, part: Literal["cv", "validation"] | None) -> ThresholdChoice:
        rule = self.stated
        if not isinstance(rule, ThresholdRule):
            return ThresholdChoice(rule="default" if rule is None else "fixed")
        if rule.top:
            return ThresholdChoice(rule="top")
        if rule.costs:
            return ThresholdChoice(rule="costs", costs=rule.costs.model_dump(), part=part)
        if rule.maximize:
            return ThresholdChoice(rule="maximize", metric=rule.maximize, part=part)
        if rule.min_recall is not None:
            return ThresholdChoice(rule="min_recall", floor=rule.min_recall, part=part)
        return ThresholdChoice(rule="min_precision", floor=rule.min_precision, part=part)


def _at_precision(sweep: ThresholdSweep, floor: float) -> Cutoff:
    precision = np.nan_to_num(sweep.values(METRICS["precision"])[:-1])
    best = float(precision.max())
    allowed = np.flatnonzero(precision >= min(floor, best) - _ROUNDING)
    recalled = sweep.true_positive[allowed]
    value = float(sweep.thresholds[allowed[recalled == recalled.max()][-1]])
    if best >= floor - _ROUNDING:
        return Cutoff(value)
    return Cutoff(value, f"no threshold reaches a precision of {floor:g}: the highest on held-out rows is {best:.3g}")


def _just_below(thresholds: Floats, index: int) -> float:
    """Halfway to the next lower score, which cuts these rows alike and leaves new rows a margin."""
    at = float(thresholds[index])
    if index in (0, len(thresholds) - 1):
        return at
    below = float(thresholds[index - 1])
    middle, leeway = below / 2 + at / 2, (at - below) / 4
    # As few digits as will do, since the report prints it in full.
    shortened = (float(f"{middle:.{digits}g}") for digits in range(1, 18))
    return next((value for value in shortened if abs(value - middle) <= leeway and below < value <= at), at)
