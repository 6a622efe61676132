"""What the model is for, in people's own words."""

from markupsafe import Markup

from modelreview.report.content.blocks import Blocks, Facts, Text
from modelreview.report.content.context import Subject, direction
from modelreview.report.content.words import from_markdown, in_sentence


def blocks(subject: Subject) -> Blocks:
    about, info = subject.result.about, subject.info
    measure = f"The main metric is {in_sentence(info.label)}, for which {direction(info)}."
    if info.description:
        measure += f" Definition: {info.description}"
    entries = {
        "Objective": about.objective,
        "Context": about.context,
        "Why this metric": about.metric_rationale,
        "Limitations": about.limitations,
    }
    if about.conclusion:
        entries["Reviewer's conclusion"] = about.conclusion
    yield Facts("Purpose", [(term, written(text)) for term, text in entries.items()])
    yield Text(measure, "note")


def written(text: str | None) -> Markup:
    return from_markdown(text) if text and text.strip() else Markup('<span class="muted">Not provided.</span>')
