"""Why a figure fell from the reference: the population changed, or the relationship between inputs and outcome did.

The reference is reweighted to look like the current rows. What that does to its figure is the population's part.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from modelreview.analysis.context import Review
from modelreview.analysis.distributions import chi_square_limit, critical
from modelreview.analysis.explanations.expectation import Errors, confidence, errors_of
from modelreview.analysis.explanations.matching import Paired, paired_inputs, raked, shifted_inputs
from modelreview.analysis.explanations.rows import inputs_of, some_records, units_of
from modelreview.analysis.intervals.independent import difference_of
from modelreview.analysis.intervals.sample import Sample, standard_order
from modelreview.analysis.intervals.units import Dependence
from modelreview.core.arrays import Bools, Floats, Ints
from modelreview.core.estimate import Estimate
from modelreview.core.limits import SMALLEST_SHOWN
from modelreview.core.predictions import Predictions
from modelreview.metrics.definition import Metric
from modelreview.metrics.measure import measure, without_weightless
from modelreview.result.explanations import Cause, Decline, Surprise
from modelreview.result.models import ModelResult

_FEWEST_ROWS = 100
_PARTS = 20  # of the jackknife
_MOST_NAMED = 3
_WORTH_NAMING = 0.15  # of a cause
_FALSE_ALARMS = 0.01
_ANSWER = ""  # the model's own answer, among the inputs' names


def has_fallen(now: Estimate, before: Estimate, metric: Metric) -> bool:
    """Beyond chance."""
    change = difference_of(now, before, metric)
    if now.value is None or before.value is None or change.low is None or change.high is None:
        return False
    return change.low * change.high > 0 and metric.merit(now.value) < metric.merit(before.value)


def fallen_metric(review: Review, model: ModelResult) -> Metric | None:
    """The one that selects, or else one that is gated."""
    names = [review.metric.name, *(gate.metric for gate in review.spec.gates if gate.metric)]
    metrics = (review.metrics[name] for name in names if name in model.test and name in model.reference)
    return next(
        (m for m in metrics if not m.custom and has_fallen(model.test[m.name], model.reference[m.name], m)), None
    )


def split_decline(review: Review, model: ModelResult, metric: Metric, reference: Sample) -> Decline | None:
    test, dataset = review.predictions[review.selected].test, review.dataset
    assert test is not None and dataset.reference is not None
    before, before_part = _in_parts(reference.predictions, reference.dependence, review.spec.seed)
    now, now_part = _in_parts(test, review.dependence(test), review.spec.seed)
    if min(len(before), len(now)) < _FEWEST_ROWS:
        return None
    columns = paired_inputs(dataset, inputs_of(review, model), before.rows, dataset.table[now.rows])
    beyond = {name: column.unmatched for name, column in columns.items()}
    unmatched = [name for name, rows in beyond.items() if rows.mean() > 0.5]
    columns = {name: column for name, column in columns.items() if name not in unmatched}
    answers = Paired.of(_answers(before), _answers(now))
    matched = ~np.logical_or.reduce([answers.unmatched, *(beyond[name] for name in columns)])
    if matched.sum() < _FEWEST_ROWS / 2:
        return None
    weight, weight_now = (np.ones(len(p)) if p.weight is None else p.weight for p in (before, now))
    shifted = shifted_inputs(columns, weight, weight_now * matched)
    raking = [*(columns[name] for name in shifted), answers]

    def merit(p: Predictions, weights: Floats) -> float:
        value = measure(metric, replace(p, weight=weights, count=None)).value
        return np.nan if value is None else float(metric.merit(value))

    def falls(own: Floats, own_now: Floats) -> tuple[float, float]:
        relationship = merit(before, raked(raking, own, own_now * matched)) - merit(now, own_now * matched)
        return merit(before, own) - merit(now, own_now) - relationship, relationship

    population = falls(weight, weight_now)[0]
    parts = min(before_part.max(), now_part.max(), _PARTS - 1) + 1
    without = np.array(
        [falls(weight * (before_part % parts != at), weight_now * (now_part % parts != at)) for at in range(parts)]
    )
    if parts < 2 or not np.isfinite([population, *without.flat]).all():
        return None
    reach = critical(parts - 1) * math.sqrt(parts - 1) * without.std(0)
    then, figure = model.reference[metric.name], model.test[metric.name]
    assert then.value is not None and figure.value is not None
    sizes = population, float(metric.merit(then.value) - metric.merit(figure.value)) - population
    by_population, by_relationship = (
        Estimate(size, size - own, size + own, method="jackknife") for size, own in zip(sizes, reach, strict=True)
    )

    steps = [merit(before, raked(raking[:count], weight, weight_now * matched)) for count in range(len(raking))]
    shares = dict(zip(shifted, (-np.diff(steps)).tolist(), strict=True))
    for name in (name for name in columns if beyond[name].any()):
        shares[name] = shares.get(name, 0) + merit(now, weight_now * ~beyond[name]) - merit(now, weight_now)
    moved = [name for name in sorted(shares, key=lambda name: -shares[name]) if shares[name] > _WORTH_NAMING * sizes[0]]
    alike = replace(before, weight=raked(raking, weight, weight_now * matched))
    changed, surprise = _changed_inputs({**columns, _ANSWER: answers}, alike, replace(now, weight=weight_now * matched))
    is_told = (by_relationship.low or 0) > 0
    return Decline(
        metric=metric.name,
        reference=then,
        current=figure,
        population=Cause(fall=by_population, columns=moved[:_MOST_NAMED] if (by_population.low or 0) > 0 else []),
        relationship=Cause(fall=by_relationship, columns=changed if is_told else []),
        surprise=surprise if is_told else None,
        unmatched=unmatched,
    )


def _in_parts(p: Predictions, dependence: Dependence, seed: int) -> tuple[Predictions, Ints]:
    """Some of the rows, each with the part of the jackknife that it and the rows that belong with it fall in."""
    p = some_records(without_weightless(p), seed)
    p = p.subset(standard_order(p))
    unit = units_of(p, dependence)
    return p, np.random.default_rng([seed, 17]).permutation(unit.max() + 1)[unit]


def _answers(p: Predictions) -> pl.Series:
    if p.score is not None:
        return pl.Series(p.score if p.score.ndim == 1 else confidence(p))
    assert p.predicted is not None
    return pl.Series(p.predicted.astype(float))


def _changed_inputs(
    columns: Mapping[str, Paired], before: Predictions, now: Predictions
) -> tuple[list[str], Surprise | None]:
    """Those along which the outcome, or the size of the error, is no longer what it was.

    The model's own answer competes with them, so that a change across the board is not laid at one input's door.
    """
    assert before.weight is not None and now.weight is not None
    weights = before.weight, now.weight
    errors = errors_of(before, before), errors_of(now, before)
    signals = {"error": [each.excess.copy() for each in errors]}
    if errors[0].residual is not None and errors[1].residual is not None:
        signals["outcome"] = [errors[0].residual.copy(), errors[1].residual.copy()]
    found, surprise, first = list[str](), None, 0.0
    while len(found) < _MOST_NAMED:
        tests = {
            (name, of): _change(column, values, weights, _FALSE_ALARMS / (2 * len(columns)))
            for name, column in columns.items()
            for of, values in signals.items()
            if name not in found
        }
        name, of = max(tests, key=lambda key: tests[key][0], default=(_ANSWER, ""))
        if not tests or tests[name, of][0] <= _WORTH_NAMING * first:
            break
        found.append(name)
        first = first or tests[name, of][0]
        if name != _ANSWER and surprise is None:
            # The outcome is easier to grasp than the size of the error.
            of = "outcome" if "outcome" in signals and tests[name, "outcome"][0] > tests[name, of][0] / 2 else of
            surprise = _surprise(columns[name], tests[name, of][1], of == "outcome", now, errors[1])
        for values in signals.values():
            values[1] -= _change(columns[name], values, weights, _FALSE_ALARMS)[2][columns[name].current]
    return [name for name in found if name != _ANSWER], surprise


def _change(
    column: Paired, values: Sequence[Floats], weights: Sequence[Floats], alpha: float
) -> tuple[float, Floats, Floats]:
    """How far past chance the bands' changes differ from each other; then each band's z-score, and its change."""
    means, variance, enough = [], np.zeros(column.bands.size), np.ones(column.bands.size, dtype=bool)
    for code, own, weight in zip((column.reference, column.current), values, weights, strict=True):
        total, squares = (np.bincount(code, each, len(variance)).clip(1e-100) for each in (weight, weight**2))
        means.append(np.bincount(code, weight * own, len(variance)) / total)
        spread = np.square(weight * (own - means[-1][code]))
        # One typical row more keeps a band with no events from looking certain.
        typical = spread.sum() / np.square(weight).sum() * squares / np.bincount(code, weight > 0, len(total)).clip(1)
        variance += (np.bincount(code, spread, len(variance)) + typical) / np.square(total)
        enough &= np.bincount(code, weight > 0, len(total)) >= SMALLEST_SHOWN
    enough &= variance > 0
    change, score = np.where(enough, means[1] - means[0], 0), np.zeros(len(variance))
    if enough.sum() < 2:
        return -math.inf, score, change
    score[enough] = change[enough] / np.sqrt(variance[enough])
    apart = np.square(change[enough] - np.average(change[enough], weights=1 / variance[enough])) / variance[enough]
    return float(apart.sum() - chi_square_limit(enough.sum() - 1, alpha)), score, change


def _surprise(column: Paired, score: Floats, of_outcome: bool, now: Predictions, errors: Errors) -> Surprise:
    """The band that changed most, with its neighbours if they changed alike."""
    bands = column.bands
    score = score * (np.sign(score[np.abs(score).argmax()]) if of_outcome else 1)
    first = last = int(score.argmax())
    if bands.edges is not None and first < bands.named:
        while first > 0 and score[first - 1] > score.max() / 3:
            first -= 1
        while last < bands.named - 1 and score[last + 1] > score.max() / 3 and (first or last + 2 < bands.named):
            last += 1
    members = bands.only(*range(first, last + 1))
    rows: Bools = members[column.current]
    observed, expected = errors.error, errors.expected
    if of_outcome and errors.residual is not None:
        observed = now.actual if now.task == "regression" else now.actual == now.positive
        expected = observed - errors.residual
    assert now.weight is not None
    seen, due = (np.average(each[rows], weights=now.weight[rows]) for each in (observed, expected))
    return Surprise(rule=bands.condition(members), of="outcome" if of_outcome else "error", observed=seen, expected=due)
