"""How far the data has moved from its reference."""

from typing import Literal, Self

from modelreview.result.base import Record

Role = Literal["feature", "score", "target"]
Status = Literal["stable", "moderate", "large", "not_testable"]
# All rows; those apart from the gaps and the commonest value; the share beyond the reference's range or categories.
Scope = Literal["all", "apart", "outside", "new"]


class DriftBin(Record):
    label: str
    reference: float  # shares of the rows
    current: float


class Drift(Record):
    role: Role
    model: str | None = None  # whose score it is
    status: Status
    psi: float | None
    noise: float | None = None  # the PSI that sampling alone could give at these sizes
    scope: Scope = "all"  # what `psi`, `noise` and `bins` are about
    distance: float | None = None
    distance_name: str | None = None
    mean_reference: float | None = None  # of a number
    mean_current: float | None = None
    missing_reference: float
    missing_current: float
    became_empty: bool = False
    new_categories: int = 0
    new_category_share: float = 0
    outside_share: float = 0  # of the rows, beyond the reference's range
    rate: DriftBin | None = None  # an outcome whose rate has changed
    reason: str | None = None  # why it is not testable
    untested: bool = False  # it is not testable, and a shift in it would matter
    expected: bool = False  # it is not tested, as it follows the calendar
    bins: list[DriftBin] = []  # for the columns that moved most

    @property
    def has_moved(self) -> bool:
        return self.status in ("moderate", "large") or self.became_empty

    def without_bins(self) -> Self:
        return self.model_copy(update={"bins": []})


class DriftBasis(Record):
    against: Literal["reference", "train"]
    reference_rows: int
    current_rows: int
