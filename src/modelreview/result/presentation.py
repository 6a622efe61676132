"""The words and the look that the spec gave the report."""

from typing import Literal

from modelreview.core.documents import Section
from modelreview.result.base import Record
from modelreview.spec.presentation import Decision, Issue


class AboutText(Record):
    objective: str | None = None
    context: str | None = None
    metric_rationale: str | None = None
    data_origin: str | None = None
    limitations: str | None = None
    conclusion: str | None = None
    owner: str | None = None
    rows_are: str = "rows"
    reviewers: list[str] = []
    model_id: str | None = None
    version: str | None = None
    decision: Decision | None = None
    issues: list[Issue] = []


class Look(Record):
    logo: str | None = None  # a data: URI
    accent: str = "#1f4e79"
    paper: Literal["a4", "letter"] = "a4"
    marking: str | None = None
    sections: list[Section] | None = None
    templates: dict[str, str] = {}  # the user's overrides, by file name
