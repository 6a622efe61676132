"""Gates on this run's test figures: limits, limits in each slice, gaps between slices and leads over a model."""

from dataclasses import replace

from modelreview.core.estimate import Estimate
from modelreview.core.limits import SMALLEST_SHOWN
from modelreview.core.names import POOLED
from modelreview.core.wording import counted
from modelreview.gates.judging import OVERALL, Observed, distance_from, info_of, judged, not_computable
from modelreview.result.root import Result
from modelreview.result.verdict import GateResult
from modelreview.spec.gates import BeatsGate, GapGate, LimitGate, NotWorseGate

_ABSENT = Estimate(None, reason="there are no labelled test rows")


def tested_figure(metric: str, result: Result) -> Estimate:
    return result.model.test.get(metric, _ABSENT)


def limit_gate(gate: LimitGate, result: Result) -> GateResult:
    observed = _in_slices(gate, result) if gate.each else Observed({OVERALL: tested_figure(gate.metric, result)})
    if not observed.figures.keys() - {POOLED}:
        reason = f"no slice has {SMALLEST_SHOWN} labelled test rows"
        return not_computable(gate, reason, skipped_slices=observed.skipped_slices)
    if gate.by_size(info_of(gate, result)):
        observed = replace(observed, figures={place: distance_from(0, f) for place, f in observed.figures.items()})
    return judged(gate, observed, result)


def gap_gate(gate: GapGate, result: Result) -> GateResult:
    observed = _in_slices(gate, result)
    if len(observed.figures) < 2:
        reason = f"fewer than two slices have {SMALLEST_SHOWN} labelled test rows"
        return not_computable(gate, reason, skipped_slices=observed.skipped_slices)
    figures = {place: figure for place, figure in observed.figures.items() if figure.value is None}
    if not figures:
        gap = result.model.slice_summary[gate.slicing].gaps[gate.metric]
        figures = {f"{gap.highest} and {gap.lowest}": gap.figure}
    return judged(gate, replace(observed, figures=figures), result)


def paired_gate(gate: BeatsGate | NotWorseGate, result: Result) -> GateResult:
    if gate.rival == result.selected:
        return not_computable(gate, f"'{gate.rival}' is itself the selected model")
    wanted = (result.selected, gate.rival, gate.metric, "test")
    paired = next((item for item in result.comparisons if (item.a, item.b, item.metric, item.part) == wanted), None)
    if paired is None:
        reason = tested_figure(gate.metric, result).reason
        return not_computable(gate, reason or f"the paired comparison with '{gate.rival}' cannot be computed")
    info = info_of(gate, result)
    low, high = sorted((info.lead(paired.low), info.lead(paired.high)))
    lead = Estimate(info.lead(paired.difference), low, high)
    return judged(gate, Observed({OVERALL: lead}, exact=True, shows_worse_end=False), result)


def _in_slices(gate: LimitGate | GapGate, result: Result) -> Observed:
    """Slices that are too small to show are tested as one, if together they have enough rows."""
    slices, summary = dict(result.model.slices.get(gate.slicing, {})), result.model.slice_summary.get(gate.slicing)
    untested = []
    if summary and summary.pooled:
        slices[POOLED] = summary.pooled
    elif summary and summary.skipped:
        untested = [f"{counted(summary.skipped, 'slice')} of under {SMALLEST_SHOWN} rows"]
    figures = {value: part.metrics.get(gate.metric, _ABSENT) for value, part in slices.items()}
    return Observed(figures, untested, summary.skipped if summary else 0)
