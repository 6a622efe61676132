"""What every part of the analysis is given."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Literal

from modelreview.analysis.intervals.sample import Sample
from modelreview.analysis.intervals.units import Dependence
from modelreview.analysis.slices.slicing import Slicing, by_columns, by_period
from modelreview.core.dataset import Dataset
from modelreview.core.plan import SplitPlan
from modelreview.core.predictions import ModelPredictions, Predictions
from modelreview.metrics.definition import Metric
from modelreview.result.models import FitResult
from modelreview.spec.metric_rules import named_metrics
from modelreview.spec.root import Spec

HeldOut = Literal["test", "validation", "cv"]


@dataclass(frozen=True)
class Review:
    spec: Spec
    dataset: Dataset
    plan: SplitPlan
    predictions: Mapping[str, ModelPredictions]
    selected: str
    metrics: Mapping[str, Metric]
    map: Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]  # the built-in one, or a pool's

    @property
    def metric(self) -> Metric:
        """The one that tunes and selects."""
        return next(iter(self.metrics.values()))

    def is_named(self, metric: str) -> bool:
        """Whether the spec asks for it, rather than its being reported unasked."""
        named = any(name == metric for _, name in named_metrics(self.spec))
        return named and not self.metrics[metric].custom

    @property
    def is_tariff(self) -> bool:
        """A regression that is judged by its totals and its order, as its target is mostly zeros or the spec asks."""
        return self.dataset.task == "regression" and "gini" in self.metrics and not self.metrics["gini"].custom

    def dependence(self, p: Predictions) -> Dependence:
        return Dependence.among(p.rows, self.dataset.group, self.dataset.time)

    def held_out(self, model: str) -> tuple[HeldOut, Predictions] | None:
        """The rows that charts and checks are about: the test rows or, without any, other rows that were held out."""
        parts: tuple[HeldOut, ...] = ("test", "validation", "cv")
        for part in parts:
            if p := getattr(self.predictions[model], part):
                return part, p if p.repeat is None else p.subset(p.repeat == 0)
        return None

    @cached_property
    def slicings(self) -> dict[str, Slicing]:
        stated, sliced = self.spec.slicings, partial(by_columns, self.dataset.table, cut_points=self.spec.cut_points)
        return dict(zip(stated, self.map(sliced, stated.values()), strict=True))

    @cached_property
    def periods(self) -> Slicing | None:
        data = self.spec.data
        return by_period(self.dataset.table[data.time], data.period) if data.period and data.time else None


@dataclass(frozen=True)
class HeldOutModel:
    """One model, on the rows that judge it."""

    review: Review
    name: str
    fit: FitResult
    part: HeldOut
    sample: Sample  # in standard order, and not empty
    dependence: Dependence

    @property
    def is_selected(self) -> bool:
        return self.name == self.review.selected

    @property
    def every_row(self) -> Predictions:
        """Those of weight 0 too, which the sample lacks and a budget counts."""
        held_out = self.review.held_out(self.name)
        assert held_out is not None
        return held_out[1]

    @property
    def has_budget(self) -> bool:
        return self.fit.threshold_choice is not None and self.fit.threshold_choice.rule == "top"
