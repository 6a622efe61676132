"""The keys that divide the rows for figures of their own: at cut-points, into grades, and into groups of people."""

from itertools import combinations
from typing import Annotated

from pydantic import Field

from modelreview.core.names import CROSSED
from modelreview.spec.base import Keys, Number, Text

MOST_GRADES = 100


class CutColumn(Keys):
    """A column of numbers, sliced at points of your own."""

    column: Text
    """The column."""
    at: Annotated[list[Number], Field(min_length=1, max_length=100)]
    """Ascending numbers, each the start of a slice. They hold wherever the column is sliced, as in a gate."""


class Grades(Keys):
    column: Text
    """The column that holds each row's grade."""
    order: Annotated[list[Text], Field(min_length=2)] | None = None
    """Every grade, from one end of the scale to the other. By default by their mean prediction."""


class Fairness(Keys):
    columns: Annotated[list[Text], Field(min_length=1, max_length=6)]
    """The columns whose groups are compared. Each pair of them is also crossed."""
    favourable: Text
    """The prediction that a person would want: `positive`, `negative` or a class."""
    reference: dict[Text, Text] = {}
    """For a column, the group that the others are compared with. By default the most favoured."""

    @property
    def groupings(self) -> dict[str, list[str]]:
        crossed = [*([column] for column in self.columns), *map(list, combinations(self.columns, 2))]
        return {CROSSED.join(columns): columns for columns in crossed}


StatedSlices = Text | Annotated[list[Text], Field(min_length=1)] | CutColumn
StatedGrades = Annotated[int, Field(ge=2, le=MOST_GRADES, strict=True)] | Grades
