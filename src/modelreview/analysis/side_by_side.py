"""The selected model in each sample, under the file's own names, and whether it has fallen since the first."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from modelreview.analysis.backtest.figures import is_asked_for
from modelreview.analysis.context import HeldOutModel, Review
from modelreview.analysis.distributions import Z, two_sided_p
from modelreview.analysis.intervals.estimates import estimate
from modelreview.analysis.intervals.independent import difference_of
from modelreview.analysis.intervals.sample import Sample
from modelreview.analysis.samples import reference_sample, sample_of
from modelreview.analysis.slices.figures import Members
from modelreview.analysis.slices.slicing import by_value
from modelreview.core.estimate import Estimate
from modelreview.core.limits import SMALLEST_SHOWN
from modelreview.metrics.definition import Metric
from modelreview.metrics.table import METRICS
from modelreview.result.backtest import NamedSample

_Part = Literal["train", "reference", "validation", "test"]
_NAMES: dict[_Part, str] = {"train": "Training", "validation": "Validation", "test": "Test"}


def side_by_side(model: HeldOutModel) -> list[NamedSample]:
    review, split = model.review, model.review.spec.split
    is_named = (split and split.samples) or review.is_named("gini") or review.is_named("ks")
    if not (is_named or is_asked_for(review) or model.fit.origin.source == "column"):
        return []
    if len(samples := list(_samples(model))) < 2:
        return []
    metrics, found = _metrics(model), list[NamedSample]()
    for name, part, sample in samples:
        p, figures = sample.predictions, {metric.name: estimate(sample, metric) for metric in metrics}
        if (rows := len(p) if p.count is None else int(p.count.sum())) < SMALLEST_SHOWN:
            continue
        lead = metrics[0]
        fall, p_value = fall_from(found[0].metrics[lead.name], figures[lead.name], lead) if found else (None, None)
        outcome = p.actual == p.positive if p.task == "binary" else p.actual
        observed = None if p.task == "multiclass" else float(np.average(outcome, weights=p.weight))
        found.append(
            NamedSample(name=name, part=part, rows=rows, observed=observed, metrics=figures, fall=fall, p_value=p_value)
        )
    return found if len(found) > 1 else []


def _metrics(model: HeldOutModel) -> list[Metric]:
    review, task = model.review, model.review.dataset.task
    names = {"binary": ["gini", "ks"], "regression": ["gini"] * review.is_tariff}.get(task, [])
    metrics = [METRICS[name].on(task) for name in names if not model.sample.tally.lacks(METRICS[name].on(task))]
    if not metrics or task == "regression":
        usable = (metric for metric in review.metrics.values() if metric.better in ("higher", "lower"))
        metrics.append(next(metric for metric in usable if not metric.custom and metric.name not in names))
    ratio = METRICS["actual_to_expected"].on(task)
    return [*metrics, ratio] if task in ratio.tasks and not model.sample.tally.lacks(ratio) else metrics


def _samples(model: HeldOutModel) -> Iterator[tuple[str, _Part, Sample]]:
    review = model.review
    yield from _of_part(review, "train", sample_of(review, review.predictions[model.name].train))
    if reference := reference_sample(review, model.name, model.fit):
        yield "Reference", "reference", reference
    yield from _of_part(review, "validation", sample_of(review, review.predictions[model.name].validation))
    yield from _of_part(review, "test", model.sample if model.part == "test" else None)


def _of_part(review: Review, part: _Part, sample: Sample | None) -> Iterator[tuple[str, _Part, Sample]]:
    column = review.spec.split and review.spec.split.column
    if sample and column and column in review.dataset.table:
        members = dict(Members(by_value(review.dataset.table[column]), sample.predictions))
        for name, positions in members.items():
            own = sample if len(members) == 1 else sample_of(review, sample.predictions.subset(positions))
            yield from [(name, part, own)] if own else []
    elif sample:
        yield _NAMES[part], part, sample


def fall_from(before: Estimate, now: Estimate, metric: Metric) -> tuple[Estimate, float | None]:
    fall = difference_of(before, now, metric) if metric.better == "higher" else difference_of(now, before, metric)
    if fall.value is None or fall.low is None or fall.high is None or fall.low == fall.high:
        return fall, None
    # From the side of the interval that faces zero, so that the test and the interval agree.
    reach = fall.value - fall.low if fall.value > 0 else fall.high - fall.value
    tail = two_sided_p(Z * fall.value / reach) / 2 if reach else 0.0
    return fall, tail if fall.value > 0 else 1 - tail
