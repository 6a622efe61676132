"""A model's figures on the rows beside those that judge it: its training rows, and the reference."""

import numpy as np

from modelreview.analysis.context import Review
from modelreview.analysis.intervals.estimates import estimate
from modelreview.analysis.intervals.sample import Sample, standard_order
from modelreview.analysis.intervals.units import LIGHT, Dependence
from modelreview.core.estimate import Estimate
from modelreview.core.predictions import Predictions
from modelreview.result.models import FitResult


def score_threshold(fit: FitResult) -> float | None:
    """On the scale of Predictions.score."""
    return fit.threshold and fit.threshold * (-1 if fit.origin.higher_is == "negative" else 1)


def sample_of(review: Review, p: Predictions | None) -> Sample | None:
    return Sample(p.subset(standard_order(p)), review.dependence(p), review.spec.seed, LIGHT) if p else None


def figures_of(review: Review, sample: Sample | None) -> dict[str, Estimate]:
    return {name: estimate(sample, metric) for name, metric in review.metrics.items()} if sample else {}


def reference_sample(review: Review, name: str, fit: FitResult) -> Sample | None:
    """The reference's rows that have both an outcome and an answer."""
    dataset, output = review.dataset, review.predictions[name].reference
    if not (side := dataset.reference) or side.target is None or output is None:
        return None
    known = side.target >= 0 if dataset.classes else ~np.isnan(side.target)
    if output.score is not None:
        known &= ~np.isnan(output.score.reshape(len(known), -1)).any(1)
    elif output.predicted is not None:
        known &= output.predicted >= 0 if dataset.classes else ~np.isnan(output.predicted)
    p = Predictions(
        task=dataset.task,
        rows=np.arange(len(known)),
        actual=side.target,
        classes=dataset.classes,
        positive=dataset.positive,
        weight=side.weight,
        count=side.count,
        **vars(output),
    ).subset(known)
    if not p:
        return None
    if p.task == "binary" and p.score is not None and (threshold := score_threshold(fit)) is not None:
        p = p.at_threshold(threshold)
    return Sample(p.subset(standard_order(p)), _dependence(review, p), review.spec.seed, LIGHT)


def _dependence(review: Review, p: Predictions) -> Dependence:
    assert review.dataset.reference is not None
    data, table = review.spec.data, review.dataset.reference.table
    group, time = (
        table[column].to_physical().rank("dense").fill_null(0).to_numpy() if column and column in table else None
        for column in (data.group, data.time)
    )
    return Dependence.among(p.rows, None if group is None else group.astype(int), None if time is None else 1.0 * time)


def reference_figures(review: Review, sample: Sample | None) -> dict[str, Estimate]:
    unread = {metric.name for metric in review.spec.custom_metrics if metric.columns}
    absent = Estimate(None, reason="its columns are read from the reviewed rows only")
    metrics = review.metrics.items() if sample else ()
    return {name: absent if name in unread or not sample else estimate(sample, metric) for name, metric in metrics}
