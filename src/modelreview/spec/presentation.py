"""The keys that change the report's words and look, and no figure."""

from datetime import date
from typing import Annotated, Literal

from pydantic import Field

from modelreview.core.documents import Section
from modelreview.spec.base import Count, Keys, SpecPath, Text

Decision = Literal["approved", "conditional", "rejected"]


class Issue(Keys):
    """Something that the reviewer wants done."""

    text: Text
    """What is wrong, or is to be done."""
    severity: Literal["high", "medium", "low"] | None = None
    """How much it matters."""
    owner: Text | None = None
    """Who is to do it."""
    due: date | None = None
    """By when. After this date, as of the review's, it is marked as overdue."""

    def is_overdue(self, as_of: date) -> bool:
        return self.due is not None and self.due < as_of


class About(Keys):
    """People's words, printed as written. The longer texts take Markdown."""

    objective: Text | None = None
    """What the model is for."""
    context: Text | None = None
    """Where and how it is used."""
    metric_rationale: Text | None = None
    """Why this metric was chosen."""
    data_origin: Text | None = None
    """Where the data came from."""
    limitations: Text | None = None
    """What the model or the review does not cover."""
    conclusion: Text | None = None
    """The reviewer's own conclusion."""
    owner: Text | None = None
    """Who answers for the model."""
    rows_are: Text = "rows"
    """The plural noun that the report's sentences use."""
    reviewers: list[Text] = []
    """One sign-off line each."""
    model_id: Text | None = None
    """The model's name or number in your inventory."""
    version: Text | None = None
    """The version that is reviewed."""
    decision: Decision | None = None
    """The reviewer's decision. It replaces the report's advice, and changes neither the verdict nor the light."""
    issues: list[Issue] = []
    """Open issues, such as the conditions of an approval."""


class Report(Keys):
    logo: SpecPath | None = None
    """A PNG, JPEG or SVG file."""
    accent: Annotated[str, Field(pattern=r"^#([0-9a-fA-F]{3}){1,2}$")] = "#1f4e79"
    """The accent colour, in quotes, such as "#1f4e79"."""
    paper: Literal["a4", "letter"] = "a4"
    """The PDF's page size."""
    marking: Text | None = None
    """A word for every page, such as Confidential."""
    sections: list[Section] | None = None
    """The sections after page one, in this order. By default all that apply."""
    templates: SpecPath | None = None
    """A folder of templates that override ours."""
    sample_rows: Annotated[Count, Field(le=100)] = 0
    """Show this many records. The report then holds their inputs."""
    worst_errors: Annotated[Count, Field(le=100)] = 0
    """Show this many of the worst predictions. The report then holds their inputs."""
