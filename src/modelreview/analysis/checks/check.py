"""What a check declares."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NotRequired, TypedDict

from modelreview.analysis.checks.evidence import Evidence
from modelreview.core.estimate import Estimate
from modelreview.core.names import FindingCode, Severity


class NotApplicable(Exception):
    """The check has nothing to look at, which is not the same as passing."""


class Found(TypedDict):
    """Fields of a Finding."""

    headline: str
    message: str
    severity: NotRequired[Severity]
    columns: NotRequired[list[str]]
    model: NotRequired[str]
    figure: NotRequired[Estimate]


Detector = Callable[[Evidence], Iterator[Found]]


@dataclass(frozen=True)
class Check:
    code: FindingCode
    severity: Severity  # at its worst
    title: str
    detection: str
    why: str
    remedy: str
    detect: Detector


def check(
    code: FindingCode, severity: Severity, *, title: str, detection: str, why: str, remedy: str
) -> Callable[[Detector], Check]:
    return lambda detect: Check(code, severity, title, detection, why, remedy, detect)


def require(condition: object, otherwise: str) -> None:
    if not condition:
        raise NotApplicable(otherwise)
