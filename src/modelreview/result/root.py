"""The whole of result.json."""

from datetime import date, datetime
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from modelreview.core.metric_info import MetricInfo
from modelreview.core.names import Light, Task, Verdict
from modelreview.result.base import Record
from modelreview.result.data import DataSummary
from modelreview.result.drift import Drift, DriftBasis
from modelreview.result.findings import CheckOutcome, Finding
from modelreview.result.method import Method
from modelreview.result.models import Comparison, ModelResult
from modelreview.result.presentation import AboutText, Look
from modelreview.result.verdict import GateResult, History


class Provenance(Record):
    """How the run was made."""

    created: datetime  # UTC
    seed: int
    versions: dict[str, str]
    spec: dict[str, Any]  # as resolved, with paths cut to file names
    spec_sha256: str
    code: dict[str, str] = {}  # each of the user's Python files, to its SHA-256
    command: str  # repeats the run from inside its folder


class Records(Record):
    """Single records, which a report holds only when the spec asks for them."""

    columns: list[str]
    rows: list[list[str | float | None]]


class Result(Record):
    format: Literal[1, 2] = 2
    title: str
    task: Task
    as_of: date
    verdict: Verdict = "none"
    light: Light = "grey"
    selected: str
    selected_by: Literal["spec", "cv", "validation", "all", "first", "only"]
    metric: str  # tunes and selects
    metrics: dict[str, MetricInfo]  # all that are reported, `metric` first
    about: AboutText = Field(default_factory=lambda: AboutText())
    report: Look = Field(default_factory=lambda: Look())
    data: DataSummary
    method: Method
    models: dict[str, ModelResult]  # in the spec's order, then the baseline
    comparisons: list[Comparison] = []  # `a` is the selected model
    findings: list[Finding] = []  # the most severe first
    checks: list[CheckOutcome] = []
    gates: list[GateResult] = []
    drift: dict[str, Drift] = {}
    drift_basis: DriftBasis | None = None
    history: History = Field(default_factory=lambda: History())
    sample_rows: Records | None = None
    worst_errors: Records | None = None
    record: Provenance

    folder: Path | None = Field(default=None, exclude=True)  # where it was written or read; not part of the file

    @property
    def model(self) -> ModelResult:
        """The selected model."""
        return self.models[self.selected]

    def to_json(self) -> str:
        return self.model_dump_json() + "\n"
