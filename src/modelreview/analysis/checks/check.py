"""What a check declares, and what it finds."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from modelreview.analysis.checks.evidence import Evidence
from modelreview.core.estimate import Estimate
from modelreview.core.names import Severity

T = TypeVar("T")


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


Detector = Callable[[Evidence], Iterator[Found]]


@dataclass(frozen=True)
class Check:
    code: str
    severity: Severity  # at its worst
    title: str
    detection: str
    why: str
    remedy: str
    evidence: str  # the anchor of the report's section that shows it
    detect: Detector


def check(
    code: str, severity: Severity, *, title: str, detection: str, why: str, remedy: str, evidence: str = ""
) -> Callable[[Detector], Check]:
    return lambda detect: Check(code, severity, title, detection, why, remedy, evidence, detect)


def require(needed: T | None, otherwise: str) -> T:
    if not needed:
        raise NotApplicable(otherwise)
    return needed
