"""What a check declares, what it may look at, and what it reports."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

import numpy as np

from modelreview.analysis.context import Review
from modelreview.core.arrays import Ints
from modelreview.core.estimate import Estimate
from modelreview.core.names import Severity
from modelreview.core.plan import Fold
from modelreview.core.predictions import Predictions
from modelreview.result.drift import Drift
from modelreview.result.findings import CheckOutcome, Finding
from modelreview.result.models import Comparison, ModelResult

T = TypeVar("T")
NOT_TRAINED = "no model was trained here and judged on held-out rows"
ROWS_OF = {"test": "test rows", "validation": "validation rows", "cv": "cross-validated rows"}


@dataclass(frozen=True)
class Evidence(Review):
    models: Mapping[str, ModelResult]
    comparisons: Sequence[Comparison]
    drift: Mapping[str, Drift]
    findings: list[Finding] = field(default_factory=list)  # of the checks that have run

    @property
    def supervised(self) -> bool:
        return self.dataset.task != "clustering"

    @cached_property
    def trained(self) -> list[str]:
        """The supervised models that were fitted here, the selected one first."""
        names = [name for name, model in self.models.items() if model.origin.source == "trained" and self.supervised]
        return sorted(names, key=lambda name: name != self.selected)

    @cached_property
    def inputs(self) -> list[str]:
        """The features that are not free text."""
        return [name for name in self.dataset.features if self.dataset.kind(name) != "text"]

    @cached_property
    def judged(self) -> Predictions | None:
        """The selected model's held-out predictions."""
        shown = self.held_out(self.selected) if self.supervised else None
        return shown[1] if shown else None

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


@dataclass(frozen=True)
class Observed:
    """What was covered and seen, in a short sentence."""

    sentence: str


@dataclass(frozen=True)
class Untested:
    """Something that the check is about and could not test, in a sentence. With one, a check never passes."""

    sentence: str
    headline: str | None = None  # where the gap could hide a fault that is likely or grave: it is then a warning


@dataclass(frozen=True, kw_only=True)
class Found:
    headline: str
    message: str
    severity: Severity | None = None  # by default the check's
    columns: Sequence[str] = ()
    model: str | None = None
    figure: Estimate | None = None
    evidence: str | None = None  # by default the check's
    row: str = ""


Reports = Iterator[Observed | Untested | Found]


@dataclass
class Check:
    """Decorates the function that makes the check."""

    code: str
    severity: Severity  # at its worst
    title: str
    criterion: str  # of a fault, in a line for the report
    detection: str  # the same in full
    why: str
    remedy: str
    evidence: str = ""  # the anchor of the report's section that shows it

    def __call__(self, detect: Callable[[Evidence], Reports]) -> "Check":
        self.detect = detect
        return self

    def conclude(
        self, reports: Iterable[Observed | Untested | Found], reason: str | None = None
    ) -> tuple[list[Finding], CheckOutcome]:
        """A check passes only if it says what it observed, found nothing and left nothing untested."""
        reports = list(reports)
        gaps = dict.fromkeys(report for report in reports if isinstance(report, Untested))
        reports += [Found(severity="warning", headline=g.headline, message=g.sentence) for g in gaps if g.headline]
        findings = [self._finding(found) for found in reports if isinstance(found, Found)]
        observed = " ".join(dict.fromkeys(report.sentence for report in reports if isinstance(report, Observed)))
        untested = [gap.sentence for gap in gaps]
        is_whole = bool(observed) and not untested
        return findings, CheckOutcome(
            code=self.code,
            status="not_applicable" if reason else "found" if findings else "passed" if is_whole else "incomplete",
            title=self.title,
            criterion=self.criterion,
            detection=self.detection,
            why=self.why,
            remedy=self.remedy,
            reason=reason,
            observed=observed or (findings[0].message if findings else ""),
            untested=untested,
        )

    def _finding(self, found: Found) -> Finding:
        return Finding(
            code=self.code,
            severity=found.severity or self.severity,
            columns=list(found.columns),
            headline=found.headline,
            message=found.message,
            model=found.model,
            figure=found.figure,
            evidence=found.evidence or self.evidence,
            row=found.row,
        )


def require(needed: T | None, otherwise: str) -> T:
    if not needed:
        raise NotApplicable(otherwise)
    return needed
