"""From a spec's gates and the findings to the verdict and the light. Nothing else decides either."""

from collections.abc import Sequence

from modelreview.core.estimate import Estimate
from modelreview.core.light import light_of
from modelreview.core.names import Verdict
from modelreview.gates.backtest import backtest_gate
from modelreview.gates.decline import decline_from, decline_gate
from modelreview.gates.drift import drift_gate
from modelreview.gates.fairness import impact_gate
from modelreview.gates.figures import gap_gate, limit_gate, paired_gate
from modelreview.gates.history import EarlierRun
from modelreview.gates.judging import Mark, too_few_rows
from modelreview.gates.waivers import with_waivers
from modelreview.result.root import Result
from modelreview.result.verdict import GateResult
from modelreview.spec.gates import BacktestGate, DeclineGate, DriftGate, GapGate, Gate, LimitGate
from modelreview.spec.root import Spec


def with_verdict(result: Result, spec: Spec, earlier: Sequence[EarlierRun] = ()) -> Result:
    """Apply the spec's waivers and gates. `earlier` is oldest first."""
    return _concluded(result, spec, [_evaluate(gate, result, earlier, spec.gates) for gate in spec.gates])


def with_verdict_again(result: Result, spec: Spec, stored: Result) -> Result:
    """For recomputed figures, without the history."""
    return _concluded(result, spec, [_judged_again(then, result) for then in stored.gates])


def _judged_again(then: GateResult, result: Result) -> GateResult:
    """A decline is from the figure that the run recorded."""
    if not isinstance(then.rule, DeclineGate) or not then.earlier_run:
        return _evaluate(then.rule, result, (), ())
    if then.earlier_value is None:  # that run was damaged
        return then
    figure = Estimate(then.earlier_value, then.earlier_low, then.earlier_high)
    return decline_from(then.rule, result, Mark(figure, then.earlier_run, then.where), then.reason)


def _concluded(result: Result, spec: Spec, gates: list[GateResult]) -> Result:
    result = with_waivers(result, spec.waive)
    severities = {finding.severity for finding in result.findings if finding.waived is None}
    statuses = {gate.status for gate in gates}
    verdict: Verdict = "pass" if "pass" in statuses else "none"
    if "fail" in statuses or (gates and "critical" in severities):
        verdict = "fail"
    light = light_of(verdict, severities, settled=not any(gate.needs_attention for gate in gates))
    return result.model_copy(update={"gates": gates, "verdict": verdict, "light": light})


def _evaluate(gate: Gate, result: Result, earlier: Sequence[EarlierRun], gates: Sequence[Gate]) -> GateResult:
    if not isinstance(gate, DriftGate) and (unmeasured := too_few_rows(gate, result)):
        return unmeasured
    match gate:
        case DriftGate():
            return drift_gate(gate, result)
        case BacktestGate():
            return backtest_gate(gate, result)
        case DeclineGate():
            return decline_gate(gate, result, earlier, gates)
        case GapGate():
            return gap_gate(gate, result)
        case LimitGate(metric="impact_ratio"):
            return impact_gate(gate, result)
        case LimitGate():
            return limit_gate(gate, result)
    return paired_gate(gate, result)
