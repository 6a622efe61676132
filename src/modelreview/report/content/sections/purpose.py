"""What the model is for, in people's own words."""

from modelreview.report.content.blocks import Blocks, Facts, Text
from modelreview.report.content.context import Context, direction
from modelreview.report.content.rich import from_markdown, styled
from modelreview.report.content.sections.sign_off import model_identity

TITLE = "Purpose"


def blocks(context: Context) -> Blocks:
    about, info = context.result.about, context.info
    measure = f"The main metric is {info.phrase}, for which {direction(info)}."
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
    identity = model_identity(context.result)
    yield Facts(
        "Purpose", [("Model", identity)] * bool(identity) + [(term, written(text)) for term, text in entries.items()]
    )
    yield Text(measure, "note")


def written(text: str | None) -> str:
    return from_markdown(text) if text and text.strip() else styled("Not provided.", "muted")
