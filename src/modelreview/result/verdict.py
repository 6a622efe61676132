"""The gates, and the earlier runs that some of them compare with."""

from datetime import date
from typing import Annotated, Literal

from pydantic import PlainSerializer

from modelreview.core.names import Verdict
from modelreview.result.base import Figure, Record
from modelreview.spec.gates import StatedGate


class GateResult(Record):
    status: Literal["pass", "fail", "skipped"]
    rule: Annotated[StatedGate, PlainSerializer(lambda gate: gate.model_dump(exclude_unset=True))]  # as stated
    observed: float | None  # the worst value: a figure, an interval's end, a paired lead, a gap, a decline or a PSI
    # A lead is above zero when the selected model is the better one; a decline, when this run is the worse one.
    where: str | None = None  # the slice, the pair of slices, the column or the earlier run's date that gave it
    reason: str | None = None  # why it was skipped, or cannot be computed
    skipped_slices: int = 0
    failing: list[str] = []  # the slices or columns that miss the rule, worst first
    earlier_run: str | None = None  # max_decline: the folder's name of the run that it was compared with
    earlier_value: float | None = None  # and that run's figure


class PastRun(Record):
    run: str  # its folder's name
    as_of: date
    verdict: Verdict
    selected: str
    rows: int
    figures: dict[str, Figure]  # the selected model's, on the test rows
    not_comparable: str | None = None  # why it must not be joined to this run by a line


class Change(Record):
    area: Literal["spec", "data", "versions", "figures", "findings", "verdict"]
    name: str
    before: str | float | None
    after: str | float | None


class History(Record):
    runs: list[PastRun] = []  # oldest first, without this one
    left_out: int = 0  # older runs that are not listed
    damaged: list[str] = []  # folders' names
    previous: str | None = None  # the run that `changes` starts from
    changes: list[Change] = []
