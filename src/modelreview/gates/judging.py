"""Setting what was observed against a gate's limits. Every kind of gate ends here."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from modelreview.core.estimate import Estimate
from modelreview.core.limits import SMALLEST_SHOWN
from modelreview.core.metric_info import MetricInfo
from modelreview.core.wording import PLAIN, counted
from modelreview.result.root import Result
from modelreview.result.verdict import GateResult
from modelreview.spec.gates import Gate
from modelreview.spec.gates.base import Limits

OVERALL = ""  # the place of a figure that is about all the rows
_ROUNDING = 1e-12
_MOST_ROWS_ASKED = 10**9


@dataclass(frozen=True)
class Mark:
    """The earlier figure that a decline is measured from."""

    figure: Estimate
    run: str | None = None  # None for the reference
    as_of: str | None = None


@dataclass(frozen=True)
class Observed:
    """What a gate covered, and what it could not."""

    figures: Mapping[str, Estimate]  # by place: a slice, a column or OVERALL
    untested: Sequence[str] = ()  # what is too small to test, in words; it keeps a pass from being firm
    skipped_slices: int = 0
    excused: Sequence[str] = ()  # places that pass though they are past the limit, and so are not firm
    remark: str | None = None
    mark: Mark | None = None
    exact: bool = False  # an interval of no width is believed
    shows_worse_end: bool = True  # under `confident`
    unshrinking: float = 0  # how much of the interval's half-width more rows would leave


@dataclass(frozen=True)
class _Reading:
    place: str
    figure: Estimate
    observed: float
    margin: float  # below zero on the wrong side of the limit
    passed: bool
    firm: bool
    growth: float  # by how much the rows must grow for the interval to clear the limit


def info_of(gate: Gate, result: Result) -> MetricInfo:
    return result.metrics.get(gate.metric or "", PLAIN)


def tested_rows(result: Result) -> int:
    part = result.method.parts.get("test")
    return part.rows if part else 0 if result.method.parts and result.task != "clustering" else result.data.rows


def too_few_rows(gate: Gate, result: Result) -> GateResult | None:
    """For a gate that needs outcomes: its result if there are hardly any."""
    rows, data = tested_rows(result), result.data
    if rows >= SMALLEST_SHOWN:
        return None
    if data.waiting:
        return skipped(gate, f"waiting for outcomes: {counted(data.waiting, 'row')} under {data.outcome_days} days old")
    few = f"only {counted(rows, 'test row')} with a label, and a gate needs {SMALLEST_SHOWN}"
    return not_computable(gate, few if rows else "there are no labelled test rows")


def skipped(gate: Gate, reason: str) -> GateResult:
    return GateResult(status="skipped", rule=gate, observed=None, reason=reason)


def not_computable(gate: Gate, reason: str, *, skipped_slices: int = 0, run: str | None = None) -> GateResult:
    """What cannot be shown to hold does not pass."""
    return GateResult(
        status="fail", rule=gate, observed=None, reason=reason, skipped_slices=skipped_slices, earlier_run=run
    )


def judged(gate: Gate, observed: Observed, result: Result) -> GateResult:
    unread = {place: why for place, figure in observed.figures.items() if (why := _why_unreadable(gate, figure))}
    read = (_read(gate, place, observed) for place in observed.figures if place not in unread)
    readings = sorted(read, key=lambda reading: (reading.passed, reading.margin))
    missed = [reading for reading in readings if not reading.passed]
    doubtful = [reading for reading in missed or readings if not reading.firm]
    worst = None if unread and not missed else readings[0]
    place = worst.place if worst else next(iter(unread))
    passed = not missed and not unread
    # One firm miss settles a failure; a pass needs every place.
    firm = len(doubtful) < len(missed) if missed else passed and not doubtful and not observed.untested
    growth = (min if missed else max)((reading.growth for reading in doubtful), default=math.inf)
    warning, mark = gate.warning_limits(info_of(gate, result)), observed.mark
    warned = [reading.place for reading in readings if passed and not within(reading.observed, warning)]
    return GateResult(
        status="pass" if passed else "fail",
        rule=gate,
        observed=worst and worst.observed,
        low=worst and worst.figure.low,
        high=worst and worst.figure.high,
        firm=firm,
        warned=bool(warned),
        rows_to_settle=None if firm or not worst else _round_rows(growth * tested_rows(result)),
        where=(mark and mark.as_of) or place or None,
        reason=observed.remark if worst else unread[place],
        failing=[name for name in (*(reading.place for reading in missed), *unread) if name],
        doubtful=[reading.place for reading in doubtful if reading.place and not firm],
        untested=list(observed.untested),
        skipped_slices=observed.skipped_slices,
        earlier_run=mark and mark.run,
        earlier_value=mark and mark.figure.value,
        earlier_low=mark and mark.figure.low,
        earlier_high=mark and mark.figure.high,
    )


def within(value: float, limits: Limits, scale: float = 0) -> bool:
    """Allows for binary rounding, by which 0.80 - 0.78 exceeds 0.02. `scale` is the size of what was subtracted."""
    slack = _ROUNDING * max(abs(value), abs(scale))
    return limits.low - slack <= value <= limits.high + slack


def distance_from(ideal: float, figure: Estimate) -> Estimate:
    if figure.value is None:
        return figure
    if figure.low is None or figure.high is None:
        return Estimate(abs(figure.value - ideal), reason=figure.reason)
    low, high = figure.low - ideal, figure.high - ideal
    return Estimate(abs(figure.value - ideal), max(low, -high, 0.0), max(-low, high))


def _why_unreadable(gate: Gate, figure: Estimate) -> str | None:
    if figure.value is None:
        return figure.reason or "the figure has no value"
    if gate.caution > 0 and (figure.low is None or figure.high is None):
        return "the figure has no interval" + f": {figure.reason}" * bool(figure.reason)
    return None


def _read(gate: Gate, place: str, observed: Observed) -> _Reading:
    figure, limits = observed.figures[place], gate.limits
    assert figure.value is not None
    value, scale = figure.value, (observed.mark and observed.mark.figure.value) or 0
    low, high = (value if end is None else end for end in (figure.low, figure.high))
    clear = within(low, limits, scale) and within(high, limits, scale)
    touches = within(low, Limits(high=limits.high), scale) and within(high, Limits(low=limits.low), scale)
    passed = {1: clear, 0: within(value, limits, scale), -1: touches}[gate.caution] or place in observed.excused
    under, over = (low, high) if gate.caution > 0 else (value, value)
    margin, end = min((under - limits.low, under), (limits.high - over, over))
    has_interval = low < high or (observed.exact and figure.low is not None)
    growths = [
        _growth(abs(value - limit), value - low if limit < value else high - value, observed.unshrinking)
        for limit in (limits.low, limits.high)
        if low <= limit <= high
    ]
    shown = end if observed.shows_worse_end else value
    firm = has_interval and (clear or not touches)
    return _Reading(place, figure, shown, margin, passed, firm, max(growths, default=math.inf))


def _growth(room: float, half_width: float, unshrinking: float) -> float:
    """An interval narrows with the square root of the rows."""
    if room**2 <= unshrinking**2 or half_width <= unshrinking:
        return math.inf
    return (half_width**2 - unshrinking**2) / (room**2 - unshrinking**2)


def _round_rows(rows: float) -> int | None:
    if not 0 < rows < _MOST_ROWS_ASKED:
        return None
    step = 10 ** max(math.floor(math.log10(rows)) - 1, 0)
    return math.ceil(rows / step) * step
