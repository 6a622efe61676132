"""The model to beat: the classes' shares, or the mean, whatever the row."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from modelreview.core.arrays import Array, Ints
from modelreview.core.dataset import Dataset
from modelreview.core.errors import InputError
from modelreview.core.plan import SplitPlan
from modelreview.core.predictions import ModelPredictions, Output, Predictions, joined, take
from modelreview.metrics.counts import total_by
from modelreview.modeling.context import Context, ReviewedModel, model_predictions
from modelreview.modeling.splits.splitters import LeaveOneOut
from modelreview.modeling.tuning.thresholds import Cutoff, ThresholdPolicy
from modelreview.result.method import Origin


def _learnt(dataset: Dataset, rows: Ints) -> Output:
    """One row of answers."""
    assert dataset.target is not None
    index = slice(None) if len(rows) == len(dataset) else rows
    target, weight = dataset.target[index], take(dataset.weight, index)
    weight = weight if weight is not None and weight.any() else None
    if dataset.task == "regression":
        return Output(np.array([np.average(target, weights=weight)]))
    totals = total_by(target, len(dataset.classes), weight)
    shares = totals[None] / totals.sum()
    if dataset.positive is not None:
        return Output(None, shares[:, dataset.positive], is_probability=True)
    return Output(shares.argmax(1).astype(np.int16), shares, is_probability=True)


def _repeated(one: Output, rows: int) -> Output:
    def spread(values: Array | None) -> Array | None:
        return None if values is None else np.broadcast_to(values[0], (rows, *values.shape[1:]))

    return Output(spread(one.predicted), spread(one.score), one.is_probability)


def baseline(context: Context, selected: str) -> ReviewedModel:
    dataset, plan = context.dataset, context.plan
    source = "train" if len(plan.train) else "validation" if len(plan.validation) else "test"
    trained = source == "train" or not len(dataset)
    origin = Origin(
        source="baseline",
        description="The mean of the target" if dataset.task == "regression" else "The share of each class",
        score=None if dataset.task == "regression" else "probability",
        notes=[] if trained else [f"With no training rows, it is taken from the {source} rows themselves."],
    )
    if not len(dataset):
        return ReviewedModel(origin, ModelPredictions())
    one = _learnt(dataset, getattr(plan, source))

    def answers(rows: Ints) -> Predictions:
        return dataset.predictions(rows, _repeated(one, len(rows)))

    parts = {part: answers(rows) for part in ("train", "test") if len(rows := getattr(plan, part))}
    if held_out := context.choosing:
        if context.part == "validation" or _is_pooled(dataset, plan):
            parts[context.part] = held_out.in_order(_repeated(one, len(held_out.rows)))
        else:
            by_fold = [_repeated(_learnt(dataset, fold.train), len(fold.held_out)) for fold in plan.folds]
            parts[context.part] = held_out.fold_by_fold(joined(by_fold))
    cutoff = _cutoff(context, selected, parts[source]) if dataset.task == "binary" else Cutoff()
    return ReviewedModel(origin, model_predictions(cutoff, parts, {}), cutoff)


def _is_pooled(dataset: Dataset, plan: SplitPlan) -> bool:
    """Whether AUC is pooled over the folds. Each fold's own shares tip against its rows, and rank them below chance."""
    if isinstance(plan.folds, LeaveOneOut):
        return bool(dataset.classes)
    if dataset.task != "binary" or dataset.time is not None:  # in time, the shares of all rows would hold the future
        return False
    assert dataset.target is not None
    return any(np.ptp(dataset.target[fold.held_out]) == 0 for fold in plan.folds)


def _cutoff(context: Context, selected: str, learnt_on: Predictions) -> Cutoff:
    """It plays by the selected model's rule, under which it can only flag every row or none."""
    policy, model = ThresholdPolicy.of(context.spec, selected), context.spec.models[selected]
    if policy.top or policy.stated == "none":  # it spends the same budget, at random
        return replace(policy, sign=1).described(policy.choose(learnt_on, context.metrics), None)
    if policy.is_tuned:
        with suppress(InputError):  # such as a metric that no constant answer defines
            chosen = policy.choose(learnt_on, context.metrics)
            assert chosen.value is not None and learnt_on.score is not None
            value = 0.0 if learnt_on.score[0] >= chosen.value and not chosen.shortfall else 1.0
            return replace(policy, sign=1).described(Cutoff(value), None)
    if not (isinstance(policy.stated, float) and 0 < policy.stated < 1 and model.score is None):
        policy = ThresholdPolicy(None, ("threshold",))
    return policy.described(policy.fixed(is_probability=True), None)
