"""The gates, and the earlier runs that some of them compare with."""

from datetime import date
from typing import Annotated, Literal

from pydantic import PlainSerializer

from modelreview.core.names import Light, Verdict
from modelreview.result.base import Figure, Record
from modelreview.spec.gates import StatedGate

Rule = Annotated[StatedGate, PlainSerializer(lambda gate: gate.model_dump(exclude_unset=True))]  # as it was stated


class GateResult(Record):
    status: Literal["pass", "fail", "skipped"]
    rule: Rule
    # The worst value: a figure, an interval's end, a paired lead, a gap, a decline, a PSI or a p-value.
    # A lead is above zero when the selected model is the better one; a decline, when this run is the worse one.
    observed: float | None
    low: float | None = None  # its 95% interval
    high: float | None = None
    firm: bool = False  # chance could not change the status, and a pass left nothing untested
    warned: bool = False  # it passed, but not its `warn` limit
    rows_to_settle: int | None = None  # test rows with which it would be firm, if the figures stayed as they are
    where: str | None = None  # the slice, the pair of slices, the column or the earlier run's date that gave it
    reason: str | None = None  # why it was skipped or cannot be computed, or a remark on what was observed
    skipped_slices: int = 0  # too small to show; they are tested together, or else are among `untested`
    failing: list[str] = []  # the slices or columns that miss the rule or cannot be tested, worst first
    doubtful: list[str] = []  # those whose interval holds the limit
    untested: list[str] = []  # in words
    earlier_run: str | None = None  # max_decline: the folder's name of the run that it was compared with
    earlier_value: float | None = None  # and that run's figure, or the reference's
    earlier_low: float | None = None
    earlier_high: float | None = None

    @property
    def needs_attention(self) -> bool:
        return self.status != "pass" or self.warned or not self.firm


class Loosening(Record):
    before: Rule
    after: Rule | None  # None: the gate is gone


class PastRun(Record):
    run: str  # its folder's name
    as_of: date
    verdict: Verdict
    light: Light | None = None  # format 1 did not keep it
    selected: str
    rows: int
    figures: dict[str, Figure]  # the selected model's, on the test rows
    estimated: dict[str, Figure] = {}  # for its rows that had no labels yet
    batch: str | None = None  # a hash of their scores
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
    loosened: list[Loosening] = []  # since the previous run
    passed_loosely: date | None = None  # the previous run's date, if it passed only under looser limits than these
