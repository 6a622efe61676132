"""Checks that rest on the explanations: weak segments, gaps that tell, and figures that are only estimated."""

import numpy as np

from modelreview.analysis.checks.check import Check, Evidence, Found, Observed, Reports, Untested, require
from modelreview.analysis.distributions import critical
from modelreview.analysis.explanations.decline import has_fallen
from modelreview.analysis.intervals.units import effective_count
from modelreview.analysis.rates import rates_differ
from modelreview.core.arrays import sampled
from modelreview.core.estimate import Estimate
from modelreview.core.limits import SMALLEST_SHOWN
from modelreview.core.predictions import take
from modelreview.core.wording import counted, figure_text, listing, point_text, rate_text, stated_text, value_text
from modelreview.metrics.definition import Metric
from modelreview.spec.gates import LimitGate

_RATIO, _AT_STAKE = 1.25, 0.01
_GAP_RATIO = 2
_GAPS_TOLD = 3
_ROWS_ON_A_SIDE = 100_000
_FALSE_ALARMS = 0.005


@Check(
    "weak-segment",
    "warning",
    title="No group of rows has unusually large errors",
    criterion="a rule of one or two inputs marks rows with errors well above what is expected",
    detection=(
        "Rules of one or two inputs are searched on half of the held-out rows. On the other half, the error under a "
        f"rule must be {_RATIO} times that of other rows with the same predictions, beyond chance, and the excess "
        f"must be {rate_text(_AT_STAKE)} of all the error."
    ),
    why="A good overall figure can hide a group that nobody thought to look at.",
    remedy="Find out what differs there: a missing input, few training rows or bad data. Limit its use until then.",
    evidence="segments",
)
def weak_segment(e: Evidence) -> Reports:
    model = e.models[e.selected]
    search = require(
        model.segment_search, "diagnostics.segments is off" if e.supervised else "a clustering has no errors"
    )
    require(not search.reason, search.reason or "")
    weak = [each for each in model.segments if (each.error_ratio.value or 0) >= _RATIO and each.at_stake >= _AT_STAKE]
    yield Observed(
        f"Rules on {counted(search.inputs, 'input')} were searched on {search.searched:,} rows and measured on "
        f"{search.measured:,} others; {len(weak) or 'none'} marked a weak segment."
    )
    if search.inputs_left_out:
        yield Untested(f"{counted(search.inputs_left_out, 'further input was', 'further inputs were')} not searched.")
    if weak:
        weak = [each for each in weak if not each.may_be_hard] or weak[:1]
        worst, sliced = weak[0], [f for f in e.findings if f.code == "weak-slice"]
        more = f" {counted(len(weak) - 1, 'other segment is', 'other segments are')} weak too." * (len(weak) > 1)
        hard = (
            " The model does not say how sure it is, so these rows may merely be hard to predict." * worst.may_be_hard
        )
        is_known = not more and any(f"{f.columns[0]} is {f.row}" == worst.rule for f in sliced)
        yield Found(
            severity="info" if is_known or worst.may_be_hard else None,
            headline=f"Weak where {worst.rule}.",
            message=(
                f"In these {counted(worst.covers, 'row')} ({rate_text(worst.share)}), the error is "
                f"{value_text(worst.error_ratio.value, decimals=1)} times that of other rows with the same "
                f"predictions. The excess is {rate_text(worst.at_stake)} of all the error.{hard}{more}"
            ),
            columns=worst.columns,
            model=e.selected,
            figure=worst.error_ratio,
            row=worst.rule,
        )


@Check(
    "telling-gap",
    "info",
    title="Missing values say nothing about the outcome",
    criterion="the outcome is twice or half as common where an input is missing",
    detection=(
        "Where an input is missing, a class is at least twice or at most half as common as elsewhere, or a number's "
        "mean is half a standard deviation away, beyond chance."
    ),
    why="A gap is then a value in its own right. Filling it in loses that, and it may only arise after the outcome.",
    remedy="Find out why the values are missing. If that is known when the model is used, give the model the gap.",
    evidence="errors-by-input",
)
def telling_gap(e: Evidence) -> Reports:
    dataset = e.dataset
    require(e.supervised, "a clustering has no outcome")
    assert dataset.target is not None
    gaps = {}
    for name in (name for name in dataset.features if dataset.table[name].has_nulls()):
        gap = dataset.table[name].is_null().to_numpy()
        sides = [sampled(np.flatnonzero(side), _ROWS_ON_A_SIDE, e.spec.seed) for side in (gap, ~gap)]
        if min(map(dataset.records, sides)) >= SMALLEST_SHOWN:
            gaps[name] = sides
    require(gaps, f"no input is missing in {SMALLEST_SHOWN} rows or more")
    target, weight = dataset.target, np.broadcast_to(1.0, len(dataset)) if dataset.weight is None else dataset.weight
    units = 1 if dataset.group is None else (dataset.group.max() + 1) / len(dataset)
    limit, told = critical(alpha=_FALSE_ALARMS / len(gaps) / max(len(dataset.classes) - 1, 1)), []
    for name, sides in gaps.items():
        if not all(weight[side].any() for side in sides):
            continue
        rows = [units * effective_count(weight[side], take(dataset.count, side)) for side in sides]
        if dataset.classes:
            there, other = (np.bincount(target[s], weight[s], len(dataset.classes)) / weight[s].sum() for s in sides)
            score = np.abs(rates_differ(there * rows[0], rows[0], other * rows[1], rows[1]))
            score *= np.maximum(there, other) >= _GAP_RATIO * np.minimum(there, other)
            at = int(score.argmax()) if dataset.positive is None or not score[dataset.positive] else dataset.positive
            words = f"“{dataset.classes[at]}” is {rate_text(there[at])} of the outcomes, against {rate_text(other[at])}"
            told.append((score[at], name, words))
        elif spread := float(target.std()):
            there, other = (np.average(target[side], weights=weight[side]) for side in sides)
            apart = abs(there - other) / spread
            words = f"the mean outcome is {value_text(there)}, against {value_text(other)}"
            told.append((apart / np.sqrt(1 / rows[0] + 1 / rows[1]) * (apart >= 0.5), name, words))
    told = sorted((each for each in told if each[0] > limit), reverse=True)
    yield Observed(
        f"Of {counted(len(gaps), 'input')} with gaps, {len(told) or 'none'} had a very different outcome there."
    )
    if told:
        names = [name for _, name, _ in told]
        yield Found(
            headline=f"The outcome is different where {listing(names, 4, 'or')} is missing.",
            message=" ".join(f"Where {name} is missing, {words} elsewhere." for _, name, words in told[:_GAPS_TOLD]),
            columns=names,
        )


@Check(
    "estimated-shortfall",
    "warning",
    title="The rows with no outcome yet are not expected to do worse",
    criterion="an estimated figure misses a limit, or is clearly below the reference's",
    detection=(
        "The estimate of a gated figure is past the gate's limit; or that of the main figure is below the reference's "
        "beyond chance, and by 0.02 or, for a metric with no fixed scale, a tenth."
    ),
    why="These rows are harder for the model than those of the reference, and the real figure is likely to show it.",
    remedy="Find out why the rows have changed. Treat the model's answers with caution until the outcomes are known.",
    evidence="estimates",
)
def estimated_shortfall(e: Evidence) -> Reports:
    model = e.models[e.selected]
    basis = require(model.estimation, "this needs a classifier, a reference, and rows that have no outcome yet")
    require(not basis.reason, basis.reason or "")
    main = e.metrics[e.metric.name if e.metric.name in model.estimated else next(iter(model.estimated))]
    figure, before = model.estimated[main.name], model.reference.get(main.name, Estimate(None))
    told = (
        f"{main.label} is estimated at {figure_text(figure, main)} for {counted(basis.rows, 'row')} with no outcome yet"
    )
    yield Observed(f"{told}, and was {point_text(before, main)} on the reference.")
    # A part of a batch may miss a limit that the whole meets.
    where = " where outcomes are still to come" * any(each.value is not None for each in model.test.values())
    for gate in e.spec.gates:
        if isinstance(gate, LimitGate) and not gate.each and (own := model.estimated.get(gate.metric)):
            metric, limits = e.metrics[gate.metric], gate.limits
            value = abs(own.value or 0) if gate.by_size(metric) else own.value or 0
            if not limits.low <= value <= limits.high:
                side, limit = ("least", limits.low) if value < limits.low else ("most", limits.high)
                yield Found(
                    headline=f"{metric.label} is expected to miss its requirement{where}.",
                    message=f"For the rows with no outcome yet, {metric.phrase} is estimated at "
                    f"{figure_text(own, metric)}, and it must be at {side} {stated_text(limit, metric)}.",
                    model=e.selected,
                    figure=own,
                )
                return
    if has_fallen(figure, before, main) and _is_material(figure, before, main):
        yield Found(
            headline=f"{main.label} is expected to be worse than on the reference{where}.",
            message=f"{told}, against {figure_text(before, main)} on the reference.",
            model=e.selected,
            figure=figure,
        )


def _is_material(figure: Estimate, before: Estimate, metric: Metric) -> bool:
    return abs((figure.value or 0) - (before.value or 0)) >= (
        0.02 if metric.highest == 1 else 0.1 * abs(before.value or 0)
    )
