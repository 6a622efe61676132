"""Weak segments: rules are found on half of the held-out rows, and measured on the other half."""

import math

import numpy as np

from modelreview.analysis.context import Review
from modelreview.analysis.distributions import critical, differs_from
from modelreview.analysis.explanations.bands import Bands
from modelreview.analysis.explanations.expectation import Errors, error_kind
from modelreview.analysis.explanations.rows import FEWEST_UNITS, StudiedRows, inputs_of, units_of
from modelreview.analysis.explanations.rules import Rule, best_rule
from modelreview.analysis.intervals.estimates import estimate
from modelreview.core.arrays import Bools, Floats, Ints
from modelreview.core.estimate import Estimate
from modelreview.core.limits import SMALLEST_SHOWN
from modelreview.core.predictions import Predictions
from modelreview.result.explanations import Segment, SegmentSearch
from modelreview.result.models import ModelResult

_FEWEST_ROWS = 200
_MOST_INPUTS = 100
_MOST_RULES = 3
_BANDS = 20
_FALSE_ALARMS = 0.02  # the chance that any rule is confirmed where none is weak
_SMALLEST_RATIO = 1.1


def weak_segments(
    review: Review, model: ModelResult, studied: StudiedRows | None
) -> tuple[list[Segment], SegmentSearch]:
    dataset, names = review.dataset, inputs_of(review, model)
    if not names:
        return [], SegmentSearch(reason="the data has no inputs to make rules of")
    if studied is None or dataset.records(studied.held_out.rows) < _FEWEST_ROWS:
        return [], SegmentSearch(reason=f"a search needs at least {_FEWEST_ROWS} held-out rows")
    p, dependence = studied.predictions, studied.dependence
    unit = units_of(p, dependence)
    if unit.max() + 1 < FEWEST_UNITS:
        return [], SegmentSearch(reason=f"a search needs at least {FEWEST_UNITS} groups")
    searched = (np.random.default_rng([review.spec.seed, 19]).permutation(unit.max() + 1) % 2 == 0)[unit]
    errors, weight = studied.errors, np.ones(len(p)) if p.weight is None else p.weight / p.weight.mean()
    inputs = {}
    for column in dataset.table.select(names[:_MOST_INPUTS])[p.rows]:
        bands = Bands.of(column, _BANDS, may_name=dataset.may_name(column.name))
        code = bands.code(column)
        if model.origin.source != "column" or not _follows_from_outcome(bands, code, p):
            inputs[column.name] = bands, code

    def meets(rule: Rule) -> Bools:
        return np.logical_and.reduce([each.members[inputs[each.bands.name][1]] for each in rule])

    rules, free = list[Rule](), searched.copy()
    while len(rules) < _MOST_RULES and free.any():
        excess = weight[free] * (errors.excess[free] - np.average(errors.excess[free], weights=weight[free]))
        if not (rule := best_rule([(bands, code[free]) for bands, code in inputs.values()], excess)):
            break
        rules.append(rule)
        free &= ~meets(rule)

    segments, unclaimed = [], ~searched
    for rule in rules:
        inside = meets(rule) & ~searched
        # A later rule must hold for rows that the earlier ones have not explained.
        own = _ratio(errors, weight, unit, inside & unclaimed, unclaimed & ~inside)
        alpha = _FALSE_ALARMS * (1 if rule is rules[0] else 0.5)
        if (own.value or 0) >= _SMALLEST_RATIO and differs_from(own, 1, alpha):
            ratio = _ratio(errors, weight, unit, inside, unclaimed & ~inside)
            stake = (weight * errors.error)[inside].sum() / (weight * errors.error)[~searched].sum()
            segments.append(_segment(studied, rule, inside, ratio, stake))
            unclaimed &= ~inside
    return sorted(segments, key=lambda segment: -segment.at_stake), SegmentSearch(
        error=error_kind(p),
        pooled=studied.pooled,
        searched=searched.sum(),
        measured=(~searched).sum(),
        inputs=len(inputs),
        inputs_left_out=max(len(names) - _MOST_INPUTS, 0),
    )


def _follows_from_outcome(bands: Bands, code: Ints, p: Predictions) -> bool:
    """An export may hold the outcome again, or the error itself. A rule on that would be true and useless."""
    if p.task == "regression":
        residual = p.actual - p.predicted
        copies = [p.actual, residual, np.abs(residual)] if bands.named > 4 and bands.edges is not None else []
    else:
        copies = [p.actual, *([] if p.predicted is None else [p.actual != p.predicted])]
    counts = np.maximum(np.bincount(code), 1)
    centred = (copy - copy.mean() for copy in copies)
    return any((np.square(np.bincount(code, each)) / counts).sum() > 0.9 * (each @ each) > 0 for each in centred)


def _ratio(errors: Errors, weight: Floats, unit: Ints, inside: Bools, outside: Bools) -> Estimate:
    """Error over expected error inside, against the same outside. The interval is the delta method's, on logs."""
    error, expected = weight * errors.error, weight * errors.expected
    if min(inside.sum(), outside.sum()) < SMALLEST_SHOWN or not error[inside].any() or not expected[inside].any():
        return Estimate(None)
    ratios, pulls = [], []
    for side in (inside, outside):
        # A flawless side counts as half a row's error, which keeps the ratio finite.
        total = max(error[side].sum(), 0.5 * error.max() * (not error[side].any()))
        ratios.append(total / max(expected[side].sum(), 1e-300))
        pulls.append(np.bincount(unit, side * (error - ratios[-1] * expected)) / total)
    units = min(int(np.count_nonzero(np.bincount(unit[side]))) for side in (inside, outside))
    if units < 3:
        return Estimate(None)
    se = math.sqrt(np.square(pulls[0] - pulls[1]).sum() * units / (units - 1))
    value, reach = ratios[0] / ratios[1], math.exp(min(critical(units - 1) * se, 50))
    return Estimate(value, value / reach, value * reach, method="delta method, on the log scale")


def _segment(studied: StudiedRows, rule: Rule, measured: Bools, ratio: Estimate, share_of_error: float) -> Segment:
    review, held_out, sample = studied.review, studied.held_out, studied.sample(studied.predictions.subset(measured))
    table, rows = review.dataset.table, held_out.rows
    for each in rule:
        rows = rows[each.members[each.bands.code(table[each.bands.name][rows])]]
    return Segment(
        rule=" and ".join(each.bands.condition(each.members) for each in rule),
        columns=[each.bands.name for each in rule],
        rows=len(sample.predictions),
        metrics={name: estimate(sample, metric) for name, metric in review.metrics.items()},
        covers=review.dataset.records(rows),
        share=review.dataset.records(rows) / review.dataset.records(held_out.rows),
        error_ratio=ratio,
        at_stake=max(share_of_error * (1 - 1 / (ratio.value or 1)), 0),
    )
