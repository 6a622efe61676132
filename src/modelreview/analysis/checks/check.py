"""What a check declares, what it may look at, and what it finds."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np

from modelreview.analysis.context import Review
from modelreview.core.arrays import Ints
from modelreview.core.estimate import Estimate
from modelreview.core.names import Severity
from modelreview.core.plan import Fold
from modelreview.result.drift import Drift
from modelreview.result.models import Comparison, ModelResult

T = TypeVar("T")
NOT_TRAINED = "no model was trained here and judged on held-out rows"
ROWS_OF = {"test": "test rows", "validation": "validation rows", "cv": "cross-validated rows"}


@dataclass(frozen=True)
class Evidence(Review):
    models: Mapping[str, ModelResult]
    comparisons: Sequence[Comparison]
    drift: Mapping[str, Drift]

    @property
    def supervised(self) -> bool:
        return self.dataset.task != "clustering"

    @cached_property
    def trained(self) -> list[str]:
        """The supervised models that were fitted here, the selected one first."""
        names = [name for name, model in self.models.items() if model.origin.source == "trained" and self.supervised]
        return sorted(names, key=lambda name: name != self.selected)

    @cached_property
    def holdout(self) -> Fold | None:
        """The rows that fitted and chose the models, and those that judge them."""
        plan = self.plan
        if len(plan.test):
            return Fold(np.union1d(plan.train, plan.validation) if len(plan.validation) else plan.train, plan.test)
        return Fold(plan.train, plan.validation) if len(plan.validation) else None

    def in_folds_training(self, value: Ints) -> tuple[Ints, Ints]:
        """The first repeat's held-out rows, and how often each one's value is among its own fold's training rows."""
        folds, size = self.plan.folds, int(value.max()) + 1
        if self.spec.cv and self.spec.cv.folds == "loo" and self.dataset.group is None:
            rows = self.plan.train
            return rows, np.bincount(value[rows])[value[rows]] - 1
        first = [fold for fold in folds if fold.repeat == 0]
        counts = [np.bincount(value[fold.train], minlength=size)[value[fold.held_out]] for fold in first]
        return np.concatenate([fold.held_out for fold in first]), np.concatenate(counts)

    def in_training(self, value: Ints) -> tuple[Ints, Ints]:
        """The same for the rows that judge the models: those of the holdout, or else of the folds."""
        if (fold := self.holdout) is None:
            return self.in_folds_training(value)
        return fold.held_out, np.bincount(value[fold.train], minlength=value.max() + 1)[value[fold.held_out]]


class NotApplicable(Exception):
    """The check has nothing to look at, which is not the same as passing."""


@dataclass(frozen=True, kw_only=True)
class Found:
    headline: str
    message: str
    severity: Severity | None = None  # by default the check's
    columns: Sequence[str] = ()
    model: str | None = None
    figure: Estimate | None = None


@dataclass
class Check:
    """Decorates the function that makes the check."""

    code: str
    severity: Severity  # at its worst
    title: str
    detection: str
    why: str
    remedy: str
    evidence: str = ""  # the anchor of the report's section that shows it

    def __call__(self, detect: Callable[[Evidence], Iterator[Found]]) -> "Check":
        self.detect = detect
        return self


def require(needed: T | None, otherwise: str) -> T:
    if not needed:
        raise NotApplicable(otherwise)
    return needed
