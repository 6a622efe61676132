"""The gate on how far the inputs and the score have moved."""

from math import sqrt

from modelreview.core.estimate import Estimate
from modelreview.core.wording import listing
from modelreview.gates.judging import Observed, judged, not_computable, within
from modelreview.result.drift import Drift, DriftBasis
from modelreview.result.root import Result
from modelreview.result.verdict import GateResult
from modelreview.spec.gates import DriftGate

_MOST_EXCUSED = 0.5  # or twice the limit; without a bound, a small enough batch would pass whatever its shift
_HARDLY_REACHED = 5  # a column that has mostly left its range stays below this
_Z = 1.96


def drift_gate(gate: DriftGate, result: Result) -> GateResult:
    if result.drift_basis is None:
        return not_computable(gate, "there is nothing to measure drift against")
    covered = _covered(gate, result)
    # Dates, and columns that are one constant on both sides, cannot drift; only a stated column must be testable.
    figures = {
        name: _psi(drift, result.drift_basis)
        for name, drift in covered.items()
        if gate.columns or drift is None or drift.psi is not None or drift.untested or drift.became_empty
    }
    expected = [name for name, drift in covered.items() if drift and drift.expected]
    if not figures:
        return not_computable(gate, "no feature or score can be tested for drift")
    above = {name: f.value for name, f in figures.items() if f.value is not None and not within(f.value, gate.limits)}
    noisy = [name for name in above if figures[name].low == 0]
    excused = [name for name in noisy if above[name] <= max(_MOST_EXCUSED, 2 * gate.max)]
    remark = f"{listing(expected, 3)} left out, as a split by time must move them" if expected else None
    if above and len(noisy) == len(above):
        chance = "above the limit, but no more than sampling alone could give on so few rows"
        remark = chance if noisy == excused else "it may be chance, but these rows are too few to show that"
    untested = [f"any usual shift, since a PSI of {gate.max:g} is hardly ever reached"] * (gate.max >= _HARDLY_REACHED)
    untested += copied_reference(result)
    return judged(gate, Observed(figures, untested, excused=excused, remark=remark, exact=True), result)


def copied_reference(result: Result) -> list[str]:
    """What a gate leaves untested when it sets the data against itself."""
    basis = result.drift_basis
    if basis is None or basis.against != "reference" or basis.reference_rows != basis.current_rows:
        return []
    # A model that was trained here scores the same rows differently on the two sides.
    trained = result.model.origin.source == "trained"
    compared = [d for d in result.drift.values() if d.psi is not None and not (trained and d.role == "score")]
    is_copy = any(d.mean_current is not None for d in compared) and not any(d.distance for d in compared)
    return ["any new data, since the reference holds the same rows"] * is_copy


def _covered(gate: DriftGate, result: Result) -> dict[str, Drift | None]:
    if gate.columns:
        spelt = {name.strip().casefold(): drift for name, drift in result.drift.items()}
        return {name: result.drift.get(name) or spelt.get(name.strip().casefold()) for name in gate.columns}
    return {
        name: drift
        for name, drift in result.drift.items()
        if drift.role == "feature" or (drift.role == "score" and drift.model in (None, result.selected))
    }


def _psi(drift: Drift | None, basis: DriftBasis) -> Estimate:
    """A PSI is a scaled chi-square, so its root has about one spread whatever the shift, and noise only adds to it."""
    if drift is None:
        return Estimate(None, reason="it is no feature, score or target, so its drift is not measured")
    if drift.became_empty or drift.untested or drift.psi is None:
        return Estimate(None, reason="the column has become empty" if drift.became_empty else drift.reason)
    spread = _Z * sqrt(1 / basis.reference_rows + 1 / basis.current_rows)
    low = max(sqrt(drift.psi) - sqrt(drift.noise or 0), 0) ** 2
    return Estimate(drift.psi, min(low, drift.psi), (sqrt(drift.psi) + spread) ** 2)
