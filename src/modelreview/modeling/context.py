"""What every model of a review is made against, and what each comes to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np

from modelreview.core.dataset import Dataset
from modelreview.core.plan import Fold, SplitPlan
from modelreview.core.predictions import ModelPredictions, Output, Predictions, part_of
from modelreview.metrics.definition import Metric
from modelreview.metrics.measure import cross_validated, measure
from modelreview.modeling.predictors.interface import Predictor
from modelreview.modeling.tuning.thresholds import Cutoff
from modelreview.result.clusters import ElbowPoint
from modelreview.result.method import Candidate, LearningPoint, Origin, Tuning
from modelreview.spec.root import Spec


@dataclass(frozen=True)
class Settings:
    """How the fits are to be run. None of it changes a figure."""

    jobs: int | None = None  # by default all cores
    cache: Path | None = None
    cluster: str | None = None
    trust: bool = False


class HeldOut:
    """The rows that some folds hold out, by repeat and then in the file's order."""

    def __init__(self, dataset: Dataset, folds: Sequence[Fold]) -> None:
        self.folds = folds
        rows, repeats, numbers = zip(*((fold.held_out, fold.repeat, fold.number) for fold in folds), strict=True)
        sizes = [len(part) for part in rows]
        listed, repeat = np.concatenate(rows), np.repeat(np.array(repeats, dtype=np.int32), sizes)
        self._order = np.lexsort((listed, repeat))
        self.rows = listed[self._order]
        assert dataset.target is not None
        self._truth = Predictions(
            task=dataset.task,
            rows=self.rows,
            actual=dataset.target[self.rows],
            predicted=None,
            classes=dataset.classes,
            positive=dataset.positive,
            weight=None if dataset.weight is None else dataset.weight[self.rows],
        )
        if len(folds) > 1:
            number = np.repeat(np.array(numbers, dtype=np.int32), sizes)
            self._truth = replace(self._truth, repeat=repeat[self._order], fold=number[self._order])

    def in_order(self, output: Output) -> Predictions:
        """From answers for `rows`."""
        return replace(self._truth, **vars(output))

    def fold_by_fold(self, output: Output) -> Predictions:
        """From the folds' answers, one fold after another."""
        return self.in_order(part_of(output, self._order))

    def value(self, metric: Metric, predictions: Predictions) -> tuple[float | None, str | None]:
        """The figure as the report will give it, or the reason why there is none."""
        pooled = len(self.folds) in (1, len(self.rows))
        found = measure(metric, predictions) if pooled else cross_validated(metric, predictions)
        return found.value, found.reason


@dataclass(frozen=True)
class Context:
    spec: Spec
    dataset: Dataset
    plan: SplitPlan
    metrics: Mapping[str, Metric]
    metric: Metric

    @property
    def part(self) -> Literal["cv", "validation"]:
        """The rows that tune and select."""
        return "validation" if len(self.plan.validation) else "cv"

    @cached_property
    def choosing(self) -> HeldOut | None:
        folds = choosing_folds(self.plan)
        return HeldOut(self.dataset, folds) if folds else None


def choosing_folds(plan: SplitPlan) -> Sequence[Fold]:
    """A validation set is one fold."""
    return [Fold(plan.train, plan.validation)] if len(plan.validation) else plan.folds


def model_predictions(
    cutoff: Cutoff, parts: Mapping[str, Predictions], sides: Mapping[str, Output | None]
) -> ModelPredictions:
    cut = {part: cutoff.apply(predictions) for part, predictions in parts.items()}
    train, cv, validation, test = map(cut.get, ("train", "cv", "validation", "test"))
    return ModelPredictions(train, cv, validation, test, sides.get("unlabelled"), sides.get("reference"))


@dataclass(frozen=True)
class SearchSummary:
    params: dict[str, Any] = field(default_factory=dict)
    candidates: list[Candidate] = field(default_factory=list)
    tuning: Tuning | None = None


@dataclass(frozen=True)
class ReviewedModel:
    """The parts of one model's result."""

    origin: Origin
    predictions: ModelPredictions
    cutoff: Cutoff = field(default_factory=Cutoff)
    search: SearchSummary = field(default_factory=SearchSummary)
    predictor: Predictor | None = None  # None where it cannot be asked about other rows, or will not be
    learning_curve: list[LearningPoint] = field(default_factory=list)
    elbow: list[ElbowPoint] = field(default_factory=list)
