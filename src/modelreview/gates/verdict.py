"""From a spec's gates to the verdict."""

from collections.abc import Sequence

from modelreview.core.names import Verdict
from modelreview.gates.decline import EarlierRun, decline_from, decline_gate
from modelreview.gates.drift import drift_gate
from modelreview.gates.figures import beats_gate, each_gate, gap_gate, limit_gate
from modelreview.gates.waivers import with_waivers
from modelreview.result.findings import Finding
from modelreview.result.root import Result
from modelreview.result.verdict import GateResult
from modelreview.spec.gates import BeatsGate, DeclineGate, DriftGate, GapGate, Gate, LimitGate
from modelreview.spec.root import Spec


def with_verdict(result: Result, spec: Spec, earlier: Sequence[EarlierRun] = ()) -> Result:
    """Apply the spec's waivers and gates. `earlier` is oldest first."""
    return _concluded(result, spec, [_evaluate(gate, result, earlier) for gate in spec.gates])


def with_verdict_again(result: Result, spec: Spec, stored: Sequence[GateResult]) -> Result:
    """For recomputed figures, without the history: a decline is from the figure that the run recorded."""
    judged = [_evaluate(gate, result, ()) for gate in spec.gates]
    for index, (gate, then) in enumerate(zip(spec.gates, stored, strict=False)):
        if not isinstance(gate, DeclineGate):
            continue
        if then.earlier_run and then.where and then.earlier_value is not None:
            judged[index] = decline_from(gate, result, then.earlier_run, then.where, then.earlier_value)
        elif then.status == "fail":  # on a damaged run
            judged[index] = then
    return _concluded(result, spec, judged)


def _concluded(result: Result, spec: Spec, gates: list[GateResult]) -> Result:
    result = with_waivers(result, spec.waive)
    return result.model_copy(update={"gates": gates, "verdict": _verdict(gates, result.findings)})


def _evaluate(gate: Gate, result: Result, earlier: Sequence[EarlierRun]) -> GateResult:
    match gate:
        case DriftGate():
            return drift_gate(gate, result)
        case DeclineGate():
            return decline_gate(gate, result, earlier)
        case BeatsGate():
            return beats_gate(gate, result)
        case GapGate():
            return gap_gate(gate, result)
        case LimitGate():
            return each_gate(gate, result) if gate.each else limit_gate(gate, result)


def _verdict(gates: Sequence[GateResult], findings: Sequence[Finding]) -> Verdict:
    statuses = {gate.status for gate in gates}
    critical = any(finding.severity == "critical" and finding.waived is None for finding in findings)
    if "fail" in statuses or (gates and critical):
        return "fail"
    return "pass" if "pass" in statuses else "none"
