"""Permutation importance: how much worse the metric gets when one original column is shuffled."""

from dataclasses import replace

import numpy as np

from modelreview.core.arrays import Floats, Ints, sampled
from modelreview.core.predictions import Output, part_of
from modelreview.metrics.definition import OfPredictions
from modelreview.metrics.measure import measure
from modelreview.modeling.context import Context
from modelreview.modeling.inspection.questions import answer_budget, inspected_part
from modelreview.modeling.outputs import in_batches
from modelreview.modeling.predictors.interface import Predictor, mixed_rows
from modelreview.modeling.tuning.thresholds import Cutoff
from modelreview.result.method import Drivers, Importance

_MOST_ROWS, _FEWEST_ROWS = 2_000, 200
_RARE = 10  # a class with under a tenth of an even share of the sample
_BATCH_CELLS = 4_000_000
_SCREENING_CELLS = 50_000_000  # a wide table is screened on fewer rows


def permutation_importance(context: Context, predictor: Predictor, cutoff: Cutoff) -> Drivers | None:
    """None where the rows are too few, or the metric has no value on them."""
    plan, metric, seed, features = context.plan, context.metric, context.spec.seed, len(predictor.columns)
    part = inspected_part(plan)
    if len(rows := getattr(plan, part)) < 2 or not features:
        return None
    budget = answer_budget(predictor, context.dataset)
    repeats = 5 if budget >= 5 * features * min(len(rows), _FEWEST_ROWS) else 3
    measured = features if features <= 100 and repeats == 5 else min(features, 50, budget // (3 * _FEWEST_ROWS))
    drawn = sampled(rows, min(max(budget // (repeats * measured), _FEWEST_ROWS), _MOST_ROWS), seed)
    rows, stands_for = _with_rare_classes(context, rows, drawn)

    random = np.random.default_rng([seed, 7])
    shuffled = np.arange(features)
    if measured < features:
        shuffled = np.sort(_by_movement(predictor, drawn, random, seed)[:measured])
    donors = np.concatenate([np.resize(random.permutation(drawn), len(rows)) for _ in range(repeats)])
    output = _shuffled(predictor, rows, shuffled, donors)
    truth = context.dataset.predictions(rows, Output())
    if stands_for is not None:
        truth = replace(truth, weight=stands_for * (1 if truth.weight is None else truth.weight))

    def merit(block: int) -> float:
        answers = replace(truth, **vars(part_of(output, slice(block * len(rows), (block + 1) * len(rows)))))
        value = measure(metric, cutoff.apply(answers, stands_for)).value
        return np.nan if value is None else metric.merit(value)

    if np.isnan(unshuffled := merit(0)):
        return None
    losses = unshuffled - np.array([merit(1 + block) for block in range(measured * repeats)])
    columns = [
        Importance(column=predictor.columns[at], mean=known.mean(), low=known.min(), high=known.max())
        for at, own in zip(shuffled, losses.reshape(measured, -1), strict=True)
        if len(known := own[np.isfinite(own)])
    ]
    return Drivers(
        metric=metric.name,
        part=part,
        rows=len(rows),
        repeats=repeats,
        columns=sorted(columns, key=lambda column: -column.mean),
        not_measured=features - len(columns),
    )


def _with_rare_classes(context: Context, rows: Ints, drawn: Ints) -> tuple[Ints, Floats | None]:
    """`drawn`, with more rows of each class that it has few of and, if there are such, the rows each stands for."""
    dataset = context.dataset
    # A user's function need not take weights.
    if not dataset.classes or dataset.target is None or isinstance(context.metric.formula, OfPredictions):
        return drawn, None
    target, classes = dataset.target, len(dataset.classes)
    present, held = (np.bincount(target[some], minlength=classes) for some in (rows, drawn))
    lacking = np.minimum(present, len(drawn) // (_RARE * classes)) - held
    if lacking.max() <= 0:
        return drawn, None
    for label in np.flatnonzero(lacking > 0):
        others = np.setdiff1d(rows[target[rows] == label], drawn)
        drawn = np.union1d(drawn, sampled(others, lacking[label], context.spec.seed))
    return drawn, present[target[drawn]] / (held + lacking.clip(min=0))[target[drawn]]


def _shuffled(predictor: Predictor, rows: Ints, features: Ints, donors: Ints) -> Output:
    """The answers for the rows as they are, and then for each feature, with its values taken from the donors."""
    frame = predictor.frame()
    listed = np.tile(rows, 1 + len(features) * len(donors) // len(rows))
    swapped = np.concatenate([np.full(len(rows), -1), np.repeat(features, len(donors))])
    sources = np.concatenate([rows, np.tile(donors, len(features))])
    return in_batches(
        lambda at: predictor.answer(mixed_rows(frame, listed[at], swapped[at], sources[at])),
        len(listed),
        max(_BATCH_CELLS // len(predictor.columns), 1),
    )


def inputs_by_movement(predictor: Predictor, rows: Ints, seed: int) -> list[str]:
    """A rough order of importance, which needs no metric."""
    return [predictor.columns[at] for at in _by_movement(predictor, rows, np.random.default_rng([seed, 7]), seed)]


def _by_movement(predictor: Predictor, rows: Ints, random: np.random.Generator, seed: int) -> Ints:
    """The features, those that move the answers for a few rows most first."""
    features = len(predictor.columns)
    few = sampled(rows, min(max(_SCREENING_CELLS // features**2, 6), 32), seed)
    output = _shuffled(predictor, few, np.arange(features), random.choice(rows, len(few)))
    values = output.predicted if output.score is None else output.score
    assert values is not None
    blocks = values.reshape(features + 1, -1).astype(np.float64)
    return np.argsort(-np.abs(blocks[1:] - blocks[0]).sum(1), kind="stable")
