"""The gate on how much worse a figure is than in an earlier run, or on the reference."""

from collections.abc import Sequence
from math import hypot

from modelreview.core.estimate import Estimate
from modelreview.core.metric_info import MetricInfo
from modelreview.core.wording import date_text
from modelreview.gates.drift import copied_reference
from modelreview.gates.figures import tested_figure
from modelreview.gates.history import EarlierRun, loosenings, standing
from modelreview.gates.judging import OVERALL, Mark, Observed, distance_from, info_of, judged, not_computable, skipped
from modelreview.result.root import Result
from modelreview.result.verdict import GateResult
from modelreview.spec.gates import DeclineGate, Gate


def decline_gate(gate: DeclineGate, result: Result, earlier: Sequence[EarlierRun], gates: Sequence[Gate]) -> GateResult:
    """`earlier` is oldest first, and `gates` are all of this run's."""
    if gate.since == "reference":
        figure = result.model.reference.get(gate.metric)
        if figure is None or figure.value is None:
            why = (figure and figure.reason) or "it needs the target and the selected model's inputs or predictions"
            return not_computable(gate, f"the reference has no such figure: {why}")
        return decline_from(gate, result, Mark(figure))
    runs = standing(earlier, result)
    passes = [run for run in reversed(runs) if _earned(run, gate, gates)] if gate.since == "last_pass" else []
    # Without a pass, the first run is the mark. A damaged run without a date could be the one that is wanted.
    for run in sorted([*passes, *runs], key=lambda run: run.as_of is not None):
        if run.damage:
            reason = f"the earlier run {run.name} is damaged ({run.damage}): restore it, or move it out of the folder"
            return not_computable(gate, reason, run=run.name)
        figure = run.figures.get(gate.metric) or run.figures.get(info_of(gate, result).same_as or "")
        # A run without the figure, such as one made before the labels came, sets no mark.
        if run.as_of and figure is not None and figure.value is not None:
            first = f"no review has passed these gates, so it is compared with the first, of {date_text(run.as_of)}"
            remark = first if gate.since == "last_pass" and run not in passes else None
            return decline_from(gate, result, Mark(figure, run.name, str(run.as_of)), remark)
    return skipped(gate, "no earlier run has this figure" if runs else "there is no earlier run to compare with")


def _earned(run: EarlierRun, gate: DeclineGate, gates: Sequence[Gate]) -> bool:
    """A run that failed, or passed only looser gates, must not excuse the next one."""
    if run.failed or run.damage:
        return not run.failed
    return not any(change.after or change.before == gate for change in loosenings(gates, run.gates))


def decline_from(gate: DeclineGate, result: Result, mark: Mark, remark: str | None = None) -> GateResult:
    info = info_of(gate, result)
    before, now = _as_loss(mark.figure, info), _as_loss(tested_figure(gate.metric, result), info)
    assert before.value is not None
    decline, unshrinking = now, 0.0
    if now.value is not None:
        value = now.value - before.value
        decline = Estimate(value, reason="one of the two figures has none")
        if now.low is not None and now.high is not None and before.low is not None and before.high is not None:
            # Two independent figures, each with its own unequal tails (MOVER).
            low = value - hypot(now.value - now.low, before.high - before.value)
            high = value + hypot(now.high - now.value, before.value - before.low)
            decline = Estimate(value, low, high)
            unshrinking = before.value - before.low if value <= gate.max_decline else before.high - before.value
    untested = copied_reference(result) if gate.since == "reference" else []
    observed = Observed({OVERALL: decline}, untested, mark=mark, remark=remark, unshrinking=unshrinking)
    return judged(gate, observed, result)


def _as_loss(figure: Estimate, info: MetricInfo) -> Estimate:
    """Turned so that higher is worse."""
    if info.ideal is not None:
        return distance_from(info.ideal, figure)
    if info.better != "higher" or figure.value is None:
        return figure
    low, high = (None if end is None else -end for end in (figure.high, figure.low))
    return Estimate(-figure.value, low, high)
