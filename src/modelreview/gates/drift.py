"""The gate on how far the inputs and scores have moved."""

from modelreview.gates.outcome import at_most, not_computable, outcome
from modelreview.result.root import Result
from modelreview.result.verdict import GateResult
from modelreview.spec.gates import DriftGate

_MOST_EXCUSED = 0.5  # or twice the limit; without a bound, a small enough batch would pass whatever its shift


def drift_gate(gate: DriftGate, result: Result) -> GateResult:
    covered = {name: drift for name, drift in result.drift.items() if drift.role in ("feature", "score")}
    emptied = [name for name, drift in covered.items() if drift.became_empty]
    psi = {name: drift.psi for name, drift in covered.items() if drift.psi is not None and not drift.became_empty}
    ranked = sorted(psi, key=psi.__getitem__, reverse=True)
    above = [name for name in ranked if not at_most(psi[name], gate.max)]
    noisy = [name for name in above if psi[name] <= (covered[name].noise or 0)]
    moved = [name for name in above if name not in noisy or not at_most(psi[name], max(_MOST_EXCUSED, 2 * gate.max))]
    if emptied:
        return not_computable(gate, "the column has become empty", where=emptied[0], failing=[*emptied, *moved])
    if moved:
        doubt = "it may be chance, but these rows are too few to show that" if moved[0] in noisy else None
        return outcome(gate, False, psi[moved[0]], where=moved[0], failing=moved, reason=doubt)
    if not ranked:
        reason = (
            "no feature or score can be tested for drift" if covered else "there is nothing to measure drift against"
        )
        return not_computable(gate, reason)
    excuse = "above the limit, but no more than sampling alone could give on so few rows" if above else None
    return outcome(gate, True, psi[ranked[0]], where=ranked[0], reason=excuse)
