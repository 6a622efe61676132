"""Slices in which the model does worse than chance variation explains."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from modelreview.analysis.checks.check import (
    Check,
    Evidence,
    Found,
    Observed,
    Reports,
    Untested,
    require,
)
from modelreview.analysis.distributions import Z, holm, two_sided_p
from modelreview.core.estimate import Estimate
from modelreview.core.limits import SMALLEST_SHOWN
from modelreview.core.metric_info import once_each
from modelreview.core.predictions import Predictions
from modelreview.core.wording import counted, figure_text, listing, point_text
from modelreview.metrics.definition import Metric
from modelreview.result.models import Slice

_FALSE_ALARMS = 0.02  # two-sided, and only a shortfall counts
# Under this share of the others' rate, a slice is weak even if its own risk accounts for that.
_RATES = {"recall": 0.6, "specificity": 1 / 3}
_GAP_IN_A_RATE = 0.15
_BIAS = 0.25  # of the amount that is predicted


@dataclass(frozen=True)
class _Shortfall:
    slicing: str
    label: str
    metric: Metric
    figure: Estimate
    others: float
    gap: float
    p_value: float
    is_chosen: bool = True  # the spec names the metric


def _shortfalls(slicing: str, slices: Mapping[str, Slice], metric: Metric) -> Iterator[_Shortfall]:
    """Each slice against the others' mean. A figure over pooled rows would also hold the gaps between slices."""
    figures = {label: f for label, s in slices.items() if (f := s.metrics.get(metric.name)) and f.low is not None}
    if len(figures) < 2:
        return
    rows = np.array([slices[label].rows for label in figures], dtype=float)
    values, lows, highs = np.array([(f.value, f.low, f.high) for f in figures.values()], dtype=float).T
    merit = metric.merit(values)
    rises = np.full(len(rows), metric.better == "higher") if metric.ideal is None else values < metric.ideal
    could_gain, could_lose = (np.where(up, highs - values, values - lows) / Z for up in (rises, ~rises))
    rest = rows.sum() - rows
    gaps = (rows @ merit - rows * merit) / rest - merit
    rest_variance = (np.square(rows * could_lose).sum() - np.square(rows * could_lose)).clip(min=0) / np.square(rest)
    others = (rows @ values - rows * values) / rest
    for (label, figure), gap, se, other in zip(
        figures.items(), gaps, np.sqrt(np.square(could_gain) + rest_variance), others, strict=True
    ):
        yield _Shortfall(slicing, label, metric, figure, other, gap, two_sided_p(gap / se) if se else 1)


def _biases(slicing: str, slices: Mapping[str, Slice], e: Evidence, p: Predictions) -> Iterator[_Shortfall]:
    """Slices whose mean error is far from both zero and that of all rows."""
    assert p.predicted is not None
    error = p.predicted - p.actual
    overall, spread = np.average(error, weights=p.weight), float(error.std())
    level = float(np.average(p.predicted, weights=p.weight)) if p.actual.min() >= 0 else 0
    for label, s in slices.items():
        if (
            (bias := s.metrics.get("bias"))
            and bias.value is not None
            and bias.low is not None
            and bias.high is not None
        ):
            gap = min(abs(bias.value), abs(bias.value - overall) / max(1 - s.rows / len(p), 1e-9))
            amount = max(s.mean_predicted or 0, 0) if level > 0 else None
            se = (bias.value - bias.low if bias.value > 0 else bias.high - bias.value) / Z
            # A slice that happens to lack the rare, large errors shows too little spread.
            se = max(se, spread * math.sqrt((amount / level if amount else 1) / s.rows))
            is_material = gap >= spread / 2 or (amount is not None and gap >= _BIAS * amount)
            others = (overall * len(p) - bias.value * s.rows) / max(len(p) - s.rows, 1)
            p_value = two_sided_p(gap / se) if se else 1
            yield _Shortfall(slicing, label, e.metrics["bias"], bias, others, gap * is_material, p_value)


def _is_material(s: _Shortfall) -> bool:
    if s.metric.name == "bias":
        return s.gap > 0
    if not s.is_chosen:
        return s.gap >= max(_GAP_IN_A_RATE, 0.2 * s.others)
    return s.gap > 0 and s.gap >= (0.02 if s.metric.highest == 1 and not s.metric.custom else 0.1 * abs(s.others))


def _follows_from_level(s: _Shortfall, slices: Mapping[str, Slice]) -> bool:
    """Even a perfect model flags more where the risk is higher, and misses by more where the amounts are larger."""
    own, others = slices[s.label], [other for label, other in slices.items() if label != s.label]
    levels = [other.mean_predicted or 0 for other in others]
    if (level := own.mean_predicted) is None or s.figure.value is None or min(level, *levels) <= 0:
        return False
    ratio = level / float(np.average(levels, weights=[other.rows for other in others]))
    actual = own.mean_actual if own.positive_rate is None else own.positive_rate
    by_chance = 0 if own.positive_rate is None else 3 * math.sqrt(level * (1 - level) / own.rows)
    if actual is None or abs(actual - level) > max(_BIAS * level, by_chance):
        return False
    if not s.is_chosen:
        name = s.metric.same_as or s.metric.name
        return (ratio < 0.8 if name == "recall" else ratio > 1.25) and s.figure.value >= _RATES[name] * s.others
    is_loss = s.metric.better == "lower" and s.metric.needs != "labels" and not (s.metric.custom or s.metric.percent)
    return is_loss and s.figure.value <= s.others * ratio ** (2 if s.metric.name == "mse" else 1)


@Check(
    "weak-slice",
    "warning",
    title="The model works about as well in every slice",
    criterion="a slice falls short of the others, materially and beyond chance",
    detection=(
        "Each slice is set against the mean of the others: in the main metric and any that is gated, and in recall "
        "and specificity or the bias. The gap must survive Holm's correction, and be material: 0.02 or, for a metric "
        "with no fixed scale, a tenth; 15 points and a fifth for the two rates; for the bias, a quarter of the "
        "predicted amount or half of the errors' spread. It is only a note where the slice's predictions are right on "
        "average and their level accounts for the gap, unless recall is under 60% of the others' or specificity under "
        "a third. With data.period, the latest period is found if it is the worst, by 0.05 or a quarter. Ungated "
        "slices that are too small to test are a warning where they hold most of the rows."
    ),
    why="A good overall figure can hide a group for which the model fails.",
    remedy="Find out why: too few training rows, or inputs that mean something else there. Limit its use until then.",
    evidence="slices",
)
def weak_slice(e: Evidence) -> Reports:
    model = e.models[e.selected]
    # An average over classes falls in a small slice just because some classes are scarce there.
    main = "accuracy" if e.metric.name.endswith("_macro") else e.metric.name
    tested: list[_Shortfall] = []
    require(e.spec.slicings or len(model.periods) > 1, "the spec names no slices")
    if len(model.periods) > 1:
        yield from _latest_period(e, model.periods, e.metrics[main])
    for by in e.spec.slicings:
        slices, here = model.slices.get(by, {}), []
        chosen = [main, *(gate.metric for gate in e.spec.gates if gate.metric and gate.slicing == by)]
        for name in once_each([name for name in (*chosen, *_RATES) if name in e.metrics], e.metrics):
            if name != "bias" and e.metrics[name].better != "neither":
                here += [replace(s, is_chosen=name in chosen) for s in _shortfalls(by, slices, e.metrics[name])]
        if e.judged and e.dataset.task == "regression" and len(slices) > 1:
            here += _biases(by, slices, e, e.judged)
        compared = {s.label for s in here if s.metric.name == main}
        skipped = model.slice_summary[by].skipped if by in model.slice_summary else 0
        # A gate tests the small slices together. Without one, nothing has looked at them.
        unseen = model.slice_summary[by].skipped_rows if skipped > 1 else 0
        matters = unseen > sum(s.rows for s in slices.values()) and all(gate.slicing != by for gate in e.spec.gates)
        headline = f"Most rows are in slices of {by} that are too small to test." if matters else None
        if not compared:
            yield Untested(f"{by} has no two slices that can be compared in {e.metrics[main].phrase}.", headline)
        elif left_out := skipped + len(slices) - len(compared):
            few = f"{counted(left_out, 'slice')} of {by} had too few rows, or too few of a class, to compare."
            yield Untested(few, headline)
        yield from _weightless(e, by)
        tested += here
    adjusted = holm([s.p_value for s in tested])
    weak = [s for s, p_value in zip(tested, adjusted, strict=True) if p_value < _FALSE_ALARMS and _is_material(s)]
    if tested:
        count, short = (len({(s.slicing, s.label) for s in some}) for some in (tested, weak))
        names = listing(dict.fromkeys(s.metric.phrase for s in tested))
        yield Observed(f"Of {counted(count, 'slice')} compared in {names}, {short or 'none'} fell clearly short.")
    for slicing in e.spec.slicings:
        if here := [s for s in weak if s.slicing == slicing]:
            yield _finding(e, here, model.slices[slicing])


def _weightless(e: Evidence, by: str) -> Reports:
    """Rows of weight 0 are in no figure, so a slice of them alone is in no table, and no gate sees it."""
    weight, slicing = e.dataset.weight, e.slicings[by]
    if weight is None or weight.all():
        return
    rows, totals = np.bincount(slicing.code), np.bincount(slicing.code, weight)
    if labels := [slicing.labels[at] for at in np.flatnonzero((rows >= SMALLEST_SHOWN) & (totals == 0))]:
        where = f"where {by} is {listing(labels, 3, 'or')}"
        yield Untested(f"Every row {where} has a weight of 0.", f"The model was not tested {where}.")


def _latest_period(e: Evidence, periods: Mapping[str, Slice], metric: Metric) -> Reports:
    """A model that has just broken still has a good figure over all periods. Periods always differ a little."""
    period, label = e.spec.data.period, list(periods)[-1]
    shortfalls = {s.label: s for s in _shortfalls("", periods, metric)} if metric.better != "neither" else {}
    if not (latest := shortfalls.get(label)):
        yield Untested(f"The latest {period} cannot be compared with the others in {metric.phrase}.")
        return
    others = point_text(replace(latest.figure, value=latest.others), metric)
    told = f"{metric.label} is {figure_text(latest.figure, metric)} in {label}, against {others} before."
    yield Observed(told)
    usual = max(s.gap for s in shortfalls.values() if s is not latest)
    is_far = _is_material(replace(latest, gap=min(latest.gap / 2.5, latest.gap - usual)))
    if is_far and latest.p_value < _FALSE_ALARMS / 2 and not _follows_from_level(latest, periods):
        yield Found(
            headline=f"Weak in the latest {period}, {label}.", message=told, model=e.selected, evidence="over_time"
        )


def _finding(e: Evidence, weak: list[_Shortfall], slices: Mapping[str, Slice]) -> Found:
    unexplained = [s for s in weak if not _follows_from_level(s, slices)]
    weak = unexplained or weak
    worst = max((s for s in weak if s.metric is weak[0].metric), key=lambda s: s.gap)
    metric, label = worst.metric, worst.label
    figure, others = figure_text(worst.figure, metric), point_text(replace(worst.figure, value=worst.others), metric)
    message = f"{metric.label} is {figure} for {label} ({slices[label].rows:,} rows), against {others} elsewhere."
    if more := list(dict.fromkeys(s.label for s in weak if s.label != label)):
        message += f" It is weak in {counted(len(more), 'other slice')} too: {listing(more, 5)}."
    if not unexplained:
        message += " Its predictions are right on average, and their level accounts for the gap."
    return Found(
        severity="warning" if unexplained else "info",
        headline=f"{'Weak' if unexplained else 'More errors'} where {worst.slicing} is {label}.",
        message=message,
        columns=e.spec.slicings[worst.slicing],
        model=e.selected,
        row=label,
    )
