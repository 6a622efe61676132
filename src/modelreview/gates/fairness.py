"""The gate on each group's impact ratio."""

from modelreview.core.estimate import Estimate
from modelreview.core.limits import SMALLEST_SHOWN
from modelreview.core.names import POOLED
from modelreview.core.wording import counted, share_text
from modelreview.gates.judging import Observed, judged, not_computable
from modelreview.result.root import Result
from modelreview.result.verdict import GateResult
from modelreview.spec.gates import LimitGate

_MOST_UNKNOWN = 0.05  # of the rows; more could hide a group's true rate


def impact_gate(gate: LimitGate, result: Result) -> GateResult:
    """Without `each`, it is about the groups of every column."""
    model = result.model
    if not model.fairness_summary:
        return not_computable(gate, "the selected model has no threshold, so it gives no labels")
    names = [gate.slicing] if gate.each else result.record.spec["fairness"]["columns"]
    figures, untested, skipped = dict[str, Estimate](), [], 0
    for name in names:
        summary, before = model.fairness_summary[name], "" if gate.each else f"{name} "
        groups = model.fairness[name] | ({POOLED: summary.pooled} if summary.pooled else {})
        skipped += summary.skipped
        if len(groups) < 2:
            reason = f"fewer than two groups of {name} have {SMALLEST_SHOWN} rows"
            return not_computable(gate, reason, skipped_slices=skipped)
        figures |= {before + label: group.impact_ratio for label, group in groups.items() if label != summary.reference}
        if summary.skipped and not summary.pooled:
            untested.append(f"{counted(summary.skipped, 'group')} of under {SMALLEST_SHOWN} rows")
        if summary.unknown > _MOST_UNKNOWN * summary.rows:
            untested.append(f"the {share_text(summary.unknown / summary.rows)} of rows whose {name} is unknown")
        if summary.refused < SMALLEST_SHOWN:
            untested.append("real use, as hardly anyone is refused at this threshold")
    return judged(gate, Observed(figures, list(dict.fromkeys(untested)), skipped), result)
