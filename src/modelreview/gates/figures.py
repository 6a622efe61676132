"""Gates on this run's test figures: limits, limits in each slice, gaps between slices and leads over a model."""

from dataclasses import dataclass

from modelreview.core.estimate import Estimate
from modelreview.core.limits import SMALLEST_SHOWN
from modelreview.gates.outcome import at_most, not_computable, outcome
from modelreview.result.root import Result
from modelreview.result.verdict import GateResult
from modelreview.spec.gates import BeatsGate, GapGate, LimitGate

_ABSENT = Estimate(None, reason="there are no labelled test rows")


@dataclass(frozen=True)
class _Reading:
    margin: float  # below zero on the wrong side of the limit
    observed: float
    passed: bool


def tested_figure(metric: str, result: Result) -> Estimate:
    return result.model.test.get(metric, _ABSENT)


def by_size(metric: str, result: Result) -> bool:
    """Whether the metric is best at zero, so that its size is what is tested."""
    return metric in result.metrics and result.metrics[metric].better == "zero"


def why_no_value(figure: Estimate) -> str:
    return figure.reason or "the figure has no value"


def limit_gate(gate: LimitGate, result: Result) -> GateResult:
    reading = _read(gate, tested_figure(gate.metric, result), by_size(gate.metric, result))
    return (
        not_computable(gate, reading) if isinstance(reading, str) else outcome(gate, reading.passed, reading.observed)
    )


def each_gate(gate: LimitGate, result: Result) -> GateResult:
    figures, skipped = _slice_figures(gate, result)
    if not figures:
        return not_computable(gate, f"no slice has {SMALLEST_SHOWN} labelled test rows", skipped_slices=skipped)
    read = {name: _read(gate, figure, by_size(gate.metric, result)) for name, figure in figures.items()}
    unread = {name: reason for name, reason in read.items() if isinstance(reason, str)}
    ranked = sorted(
        ((name, reading) for name, reading in read.items() if isinstance(reading, _Reading)),
        key=lambda pair: pair[1].margin,
    )
    missed = [name for name, reading in ranked if not reading.passed]
    details = {"skipped_slices": skipped, "failing": [*missed, *unread]}
    if unread and not missed:
        name, reason = next(iter(unread.items()))
        return not_computable(gate, reason, where=name, **details)
    name, worst = ranked[0]
    return outcome(gate, not missed, worst.observed, where=name, **details)


def gap_gate(gate: GapGate, result: Result) -> GateResult:
    figures, skipped = _slice_figures(gate, result)
    if len(figures) < 2:
        reason = f"fewer than two slices have {SMALLEST_SHOWN} labelled test rows"
        return not_computable(gate, reason, skipped_slices=skipped)
    values = {name: figure.value for name, figure in figures.items() if figure.value is not None}
    if unread := [name for name in figures if name not in values]:
        reason = why_no_value(figures[unread[0]])
        return not_computable(gate, reason, where=unread[0], failing=unread, skipped_slices=skipped)
    lowest, *_, highest = sorted(values, key=values.__getitem__)
    gap = values[highest] - values[lowest]
    passed = at_most(gap, gate.max_gap, scale=values[highest])
    return outcome(gate, passed, gap, where=f"{highest} and {lowest}", skipped_slices=skipped)


def beats_gate(gate: BeatsGate, result: Result) -> GateResult:
    if gate.beats == result.selected:
        return not_computable(gate, f"'{gate.beats}' is itself the selected model")
    wanted = (result.selected, gate.beats, gate.metric, "test")
    paired = next((item for item in result.comparisons if (item.a, item.b, item.metric, item.part) == wanted), None)
    if paired is None:
        reason = (
            tested_figure(gate.metric, result).reason or f"the paired comparison with '{gate.beats}' cannot be computed"
        )
        return not_computable(gate, reason)
    if result.metrics[paired.metric].better == "higher":
        return outcome(gate, paired.low > 0, paired.difference)
    return outcome(gate, paired.high < 0, -paired.difference)


def _slice_figures(gate: LimitGate | GapGate, result: Result) -> tuple[dict[str, Estimate], int]:
    name = gate.slicing
    slices, summary = result.model.slices.get(name, {}), result.model.slice_summary.get(name)
    figures = {value: part.metrics.get(gate.metric, _ABSENT) for value, part in slices.items()}
    return figures, summary.skipped if summary else 0


def _read(gate: LimitGate, figure: Estimate, size: bool) -> _Reading | str:
    """The figure against the nearer of the gate's limits, or the reason why it cannot be set against them."""
    if figure.value is None:
        return why_no_value(figure)
    low = high = figure.value
    if gate.confident:
        if figure.low is None or figure.high is None:
            return f"the figure has no interval: {figure.reason}" if figure.reason else "the figure has no interval"
        low, high = figure.low, figure.high
    if size:
        low, high = max(low, -high, 0.0), max(-low, high)
    readings = []
    if gate.min is not None:
        readings.append(_Reading(low - gate.min, low, at_most(-low, -gate.min)))
    if gate.max is not None:
        readings.append(_Reading(gate.max - high, high, at_most(high, gate.max)))
    return min(readings, key=lambda reading: reading.margin)
