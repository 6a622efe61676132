"""How far the data has moved from its reference."""

from typing import Literal, Self

from modelreview.result.base import Record


class DriftBin(Record):
    label: str
    reference: float  # shares of the rows
    current: float


class Drift(Record):
    role: Literal["feature", "score", "target"]
    status: Literal["stable", "moderate", "large", "not_testable"]
    psi: float | None
    noise: float | None = None  # the PSI that sampling alone could give at these sizes
    distance: float | None = None
    distance_name: str | None = None
    mean_reference: float | None = None  # of a number
    mean_current: float | None = None
    missing_reference: float
    missing_current: float
    became_empty: bool = False
    new_categories: int = 0
    new_category_share: float = 0
    reason: str | None = None  # why it is not testable
    bins: list[DriftBin] = []  # for the columns that moved most

    def without_bins(self) -> Self:
        return self.model_copy(update={"bins": []})


class DriftBasis(Record):
    against: Literal["reference", "train"]
    reference_rows: int
    current_rows: int
