"""The keys that say what is measured and what is required of it."""

from typing import Literal

from modelreview.core.names import CROSSED
from modelreview.spec.base import Keys, Number, Text


class CustomMetric(Keys):
    """A domain metric: `values` or `python`."""

    name: Text
    """What the spec and the report call it."""
    values: dict[Text, Number | dict[Text, Number]] | None = None
    """The worth of each outcome, or of each actual class and then predicted class. The figure is the mean per row."""
    python: Text | None = None
    """`file.py:function`, relative to the spec. It runs only with `--trust`."""
    columns: list[Text] = []
    """Columns that the function needs."""
    better: Literal["higher", "lower"] = "higher"
    """Which way is better."""


class Gate(Keys):
    """A requirement on the selected model's test figures."""

    metric: Text | None = None
    """The metric that is tested."""
    drift: Literal["psi"] | None = None
    """In place of `metric`: test the drift of every feature and score against `max`."""
    min: Number | None = None
    """The lowest value that passes."""
    max: Number | None = None
    """The highest value that passes."""
    confident: bool = False
    """The whole interval must clear `min` or `max`."""
    each: Text | list[Text] | None = None
    """`min` or `max` must hold in every slice of this column."""
    beats: Text | None = None
    """The paired interval against this model must lie wholly on the better side of zero."""
    max_gap: Number | None = None
    """The widest gap that passes between the slices of `between`."""
    between: Text | list[Text] | None = None
    """The column whose slices `max_gap` compares."""
    max_decline: Number | None = None
    """The most that the figure may have worsened since an earlier run."""
    since: Literal["first", "last_pass"] = "last_pass"
    """The run that `max_decline` compares with."""

    @property
    def slicing(self) -> str | None:
        """The name, in the result, of the slices that it is about."""
        columns = self.each or self.between
        return CROSSED.join(columns) if isinstance(columns, list) else columns


class Waiver(Keys):
    reason: Text
    """Why the finding is accepted. The report prints it."""
    columns: list[Text] | None = None
    """Waive only findings about these columns."""
