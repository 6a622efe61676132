"""The gate on how much worse a figure is than in an earlier run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

from modelreview.core.estimate import Estimate
from modelreview.gates.figures import by_size, tested_figure, why_no_value
from modelreview.gates.outcome import at_most, not_computable, outcome
from modelreview.result.root import Result
from modelreview.result.verdict import GateResult
from modelreview.spec.gates import DeclineGate


@dataclass(frozen=True)
class EarlierRun:
    """A run with the same target and positive class, or a damaged one that may be such a run."""

    name: str
    as_of: date | None  # None when the damage hides it
    failed: bool = False
    figures: Mapping[str, Estimate] = field(default_factory=dict)
    damage: str | None = None


def decline_gate(gate: DeclineGate, result: Result, earlier: Sequence[EarlierRun]) -> GateResult:
    """`earlier` is oldest first. A run that failed never sets the mark for `last_pass`, so it cannot excuse a rerun."""
    eligible = list(earlier) if gate.since == "first" else [run for run in reversed(earlier) if not run.failed]
    # A damaged run without a date could be the one that is wanted, wherever it stands.
    for run in sorted(eligible, key=lambda run: run.as_of is not None):
        if run.damage:
            reason = f"the earlier run {run.name} is damaged ({run.damage}): restore it, or move it out of the folder"
            return not_computable(gate, reason, earlier_run=run.name)
        figure = run.figures.get(gate.metric)
        # A run without the figure, such as one made before the labels came, sets no mark.
        if figure is not None and figure.value is not None:
            return decline_from(gate, result, run.name, str(run.as_of), figure.value)
    if eligible:
        reason = "no earlier run has this figure"
    else:
        reason = "every earlier run failed" if earlier else "there is no earlier run to compare with"
    return GateResult(status="skipped", rule=gate, observed=None, reason=reason)


def decline_from(gate: DeclineGate, result: Result, run: str, as_of: str, before: float) -> GateResult:
    details = {"where": as_of, "earlier_run": run, "earlier_value": before}
    figure = tested_figure(gate.metric, result)
    if figure.value is None:
        return not_computable(gate, why_no_value(figure), **details)
    if by_size(gate.metric, result):
        decline = abs(figure.value) - abs(before)
    else:
        decline = before - figure.value if result.metrics[gate.metric].better == "higher" else figure.value - before
    return outcome(gate, at_most(decline, gate.max_decline, scale=before), decline, **details)
