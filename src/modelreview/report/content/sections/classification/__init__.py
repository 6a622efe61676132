"""What a classifier gets right and wrong, how it ranks, and whether its probabilities can be believed."""

from modelreview.report.content.blocks import Blocks
from modelreview.report.content.context import Context
from modelreview.report.content.explanations import worst_errors
from modelreview.report.content.sections.classification import (
    calibration,
    confusion,
    decision_curve,
    ranking,
    threshold,
)

TITLE = "Classification"


def blocks(context: Context) -> Blocks:
    if context.result.task not in ("binary", "multiclass") or not context.measured:
        return
    labels_first = (confusion, ranking, threshold, calibration, decision_curve)
    for part in (
        (ranking, calibration, decision_curve, threshold, confusion) if context.use == "ranking" else labels_first
    ):
        yield from part.blocks(context)
    yield from worst_errors.blocks(context)
