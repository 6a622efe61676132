"""Permutation importance: how much worse the metric gets when one original column is shuffled."""

from dataclasses import replace
from typing import Literal

import numpy as np

from modelreview.core.arrays import Ints
from modelreview.core.plan import SplitPlan
from modelreview.core.predictions import Output
from modelreview.metrics.measure import measure
from modelreview.modeling.context import Context
from modelreview.modeling.inspection.shuffling import Shuffling, plan_shuffling
from modelreview.modeling.outputs import part_of
from modelreview.modeling.tuning.thresholds import Cut
from modelreview.result.method import Drivers, Importance


def _part(plan: SplitPlan) -> Literal["test", "validation", "train"]:
    return "test" if len(plan.test) else "validation" if len(plan.validation) else "train"


def shuffling_for(context: Context, features: int, products_a_row: int = 0) -> Shuffling | None:
    rows: Ints = getattr(context.plan, _part(context.plan))
    if not context.spec.diagnostics.importance or len(rows) < 2 or not features:
        return None
    return plan_shuffling(rows, features, len(context.dataset.classes), products_a_row, context.spec.seed)


def drivers(context: Context, shuffling: Shuffling, names: list[str], answers: Output, cut: Cut) -> Drivers | None:
    """`names` are those of the columns that were shuffled. None where the metric has no value on these rows."""
    metric, count = context.metric, len(shuffling.rows)
    truth = context.dataset.predictions(shuffling.rows, Output())

    def merit(block: int) -> float:
        output = part_of(answers, slice(block * count, (block + 1) * count))
        value = measure(metric, cut.apply(replace(truth, **vars(output)))).value
        return np.nan if value is None else metric.merit(value)

    if np.isnan(unshuffled := merit(0)):
        return None
    losses = unshuffled - np.array([merit(1 + block) for block in range(len(names) * shuffling.repeats)])
    columns = [
        Importance(column=name, mean=known.mean(), low=known.min(), high=known.max())
        for name, own in zip(names, losses.reshape(len(names), -1), strict=True)
        if len(known := own[np.isfinite(own)])
    ]
    return Drivers(
        metric=metric.name,
        part=_part(context.plan),
        rows=count,
        repeats=shuffling.repeats,
        columns=sorted(columns, key=lambda column: -column.mean),
        not_measured=shuffling.features - len(columns),
    )
