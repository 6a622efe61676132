"""What a classifier gets right and wrong, how it ranks, and whether its probabilities can be believed."""

from modelreview.report.content.blocks import Blocks, Heading
from modelreview.report.content.context import Subject
from modelreview.report.content.sections import calibration, confusion, ranking, threshold
from modelreview.report.content.sections.data import record_tables


def blocks(subject: Subject) -> Blocks:
    if subject.result.task not in ("binary", "multiclass") or not subject.measured:
        return
    for part in (confusion, ranking, threshold, calibration):
        yield from part.blocks(subject)
    yield from worst_errors(subject)


def worst_errors(subject: Subject) -> Blocks:
    if subject.result.worst_errors:
        yield Heading("The worst errors")
        yield from record_tables("Records on which the model was most wrong", subject.result.worst_errors)
