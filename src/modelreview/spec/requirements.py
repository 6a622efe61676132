"""The keys that say what is measured, and which findings are accepted."""

from typing import Literal

from modelreview.spec.base import Keys, Number, Text


class CustomMetric(Keys):
    """A domain metric: `values`, `python` or `power`."""

    name: Text
    """What the spec and the report call it."""
    values: dict[Text, Number | dict[Text, Number]] | None = None
    """The worth of each outcome, or of each actual class and then predicted class. The figure is the mean per row."""
    python: Text | None = None
    """`file.py:function`, relative to the spec. It runs only with `--trust`."""
    power: Number | None = None
    """Regression: the Tweedie deviance at this power, such as 1.5. It is 0, or 1 or more."""
    columns: list[Text] = []
    """Columns that the function needs."""
    better: Literal["higher", "lower"] = "higher"
    """Which way is better."""


class Waiver(Keys):
    reason: Text
    """Why the finding is accepted. The report prints it."""
    columns: list[Text] | None = None
    """Waive only findings about these columns."""
