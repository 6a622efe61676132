"""The few fields of result.json that history needs. msgspec skips the rest, so hundreds of runs read in a blink."""

from datetime import date, datetime
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Struct

from modelreview.core.estimate import Estimate
from modelreview.core.labels import label_key
from modelreview.core.names import Light, Task, Verdict
from modelreview.store.migration import gates_and_light


class Identity(Struct, frozen=True):
    """Where a run stands in a history. The manifest repeats it, for the day when result.json is damaged."""

    as_of: date
    created: Annotated[datetime, msgspec.Meta(tz=True)]
    verdict: Verdict
    task: Task
    target: str | None
    positive: str | None

    def differs_from(self, other: "Identity") -> str | None:
        """Why this run's figures are not about the same thing as the other's."""
        if (self.target or "").casefold() != (other.target or "").casefold():
            return f"its target is '{self.target}'" if self.target else "it has no target"
        # A batch that lacks a class can be read as two classes or as more, so only the positive class tells.
        if self.task != other.task and {self.task, other.task} != {"binary", "multiclass"}:
            return f"its task is {self.task}"
        if label_key(self.positive or "") != label_key(other.positive or ""):
            return f"its positive class is '{self.positive}'" if self.positive else "it has no positive class"
        return None


class _Source(Struct):
    role: str
    sha256: str


class _Data(Struct):
    rows: int
    unlabelled: int = 0
    sources: list[_Source] = []
    target: str | None = None
    positive: str | None = None


class _Record(Struct):
    created: Annotated[datetime, msgspec.Meta(tz=True)]


class _Model(Struct):
    test: dict[str, Estimate] = {}
    estimated: dict[str, Estimate] = {}
    batch: str | None = None


class IssueSummary(Struct):
    due: date | None = None


class _About(Struct):
    owner: str | None = None
    model_id: str | None = None
    issues: list[IssueSummary] = []


class FindingSummary(Struct):
    code: str
    severity: str
    headline: str
    waived: str | None = None


class Summary(Struct):
    format: Literal[1, 2]
    title: str
    task: Task
    as_of: date
    verdict: Verdict
    selected: str
    metric: str
    metrics: dict[str, dict[str, Any]]
    data: _Data
    models: dict[str, _Model]
    record: _Record
    light: Light = "grey"
    about: _About = msgspec.field(default_factory=_About)
    gates: list[dict[str, Any]] = []  # as GateResult, whose library is slow to load
    findings: list[FindingSummary] = []

    def __post_init__(self) -> None:
        if self.selected not in self.models or self.metric not in self.metrics:
            raise ValueError("the selected model or its metric is missing")

    @property
    def figures(self) -> dict[str, Estimate]:
        """The selected model's, on the test rows."""
        return self.models[self.selected].test

    @property
    def identity(self) -> Identity:
        return Identity(self.as_of, self.record.created, self.verdict, self.task, self.data.target, self.data.positive)


def summarise(result_json: bytes) -> Summary:
    """Raises ValueError if this is no result."""
    summary = msgspec.json.decode(result_json, type=Summary)
    if summary.format == 1:
        summary.gates, summary.light = gates_and_light(result_json)
    return summary
