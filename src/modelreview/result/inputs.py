"""The inputs among the rows of each class."""

from modelreview.result.base import Record


class InputRow(Record):
    """A number, or one value of a category. Each list follows `InputsByOutcome.classes`."""

    column: str
    value: str | None = None  # None for a number
    quartiles: list[tuple[float, float, float] | None] = []  # rounded; None where too few rows have a value
    rows: list[int] = []  # that have the value
    shares: list[float] = []  # of the class, weighted
    difference: float | None = None  # two classes: the standardised mean difference, positive minus negative


class InputsByOutcome(Record):
    classes: dict[str, int]  # the rows of each
    rows: list[InputRow]
    left_out: list[str] = []  # columns of dates, text or values that may not be named
