"""How often each group of people gets the favourable outcome."""

from modelreview.result.base import Figure, Record


class Group(Record):
    rows: int
    rate: Figure  # the share that gets the favourable prediction
    impact_ratio: Figure  # that, over the reference group's
    actual_rate: float | None = None  # the share whose actual outcome was the favourable one
    wrongly_refused: Figure | None = None  # of those, the share that did not get the favourable prediction
    wrongly_favoured: Figure | None = None  # of the others, the share that got it


class Grouping(Record):
    favourable: str  # a class
    reference: str | None  # None when no group has enough rows
    is_stated: bool  # whether the spec named the reference, which is otherwise the most favoured group
    rows: int
    refused: int  # rows that did not get the favourable prediction
    unlabelled: int = 0  # of `rows`, those with a prediction and no outcome; they count in `rate` alone
    unknown: int = 0  # rows whose group is not known
    skipped: int = 0  # groups with too few rows to show
    pooled: Group | None = None  # those as one, if together they have enough
