"""What the checks found."""

from typing import Literal

from modelreview.core.names import Severity
from modelreview.result.base import Figure, Record


class Finding(Record):
    code: str
    severity: Severity
    columns: list[str] = []
    headline: str  # one short sentence for page one, such as "Weak where region is North."
    message: str  # the evidence, in a sentence or two that stand on their own
    model: str | None = None
    figure: Figure | None = None  # duplicate-leak: the selection metric without the repeated rows
    evidence: str = ""  # the anchor of the report's section that shows it
    row: str = ""  # the first cell of the row in question there
    waived: str | None = None  # the spec's reason


class CheckOutcome(Record):
    code: str
    status: Literal["found", "passed", "waived", "not_applicable", "incomplete"]  # incomplete: see `untested`
    title: str
    criterion: str = ""  # of a fault, in a line
    detection: str  # the same in full
    why: str
    remedy: str
    reason: str | None = None  # why it does not apply
    observed: str = ""  # what was covered and seen, in a sentence or two
    untested: list[str] = []  # a sentence for each thing that it could not test
