"""What a metric gives for answers that ignore the inputs: one answer for every row, or a model's own, shuffled."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from modelreview.core.arrays import Array, Floats
from modelreview.core.errors import InputError
from modelreview.core.predictions import Predictions
from modelreview.metrics.counts import ConfusionCounts
from modelreview.metrics.definition import Metric, OfConfusion, Share
from modelreview.metrics.measure import Tally, measure

_STEPS = 11  # of each round in the search for a function's best constant


def value_if_any(metric: Metric, p: Predictions) -> float | None:
    """A user's function need not take answers that no model gave."""
    try:
        return measure(metric, p).value
    except InputError:
        return None


def flawless_value(p: Predictions, metric: Metric) -> float | None:
    score = p.score
    if score is not None and metric.needs != "labels":
        score = (p.actual == p.positive) * 1.0 if score.ndim == 1 else np.eye(len(p.classes))[p.actual]
    return value_if_any(metric, replace(p, predicted=p.actual, score=score))


def shuffled(p: Predictions, seed: int) -> Predictions:
    moved = p.subset(np.random.default_rng([seed, 8]).permutation(len(p)))
    return replace(p, predicted=moved.predicted, score=moved.score)


def unrelated(o: ConfusionCounts) -> ConfusionCounts:
    """The counts to be expected of the same answers, shuffled."""
    return with_hits(o, o.actual * o.predicted / o.total[..., None])


def with_hits(o: ConfusionCounts, hit: Floats) -> ConfusionCounts:
    return replace(o, hit=hit, missed=o.actual - hit, mistaken=o.predicted - hit)


def best_constant(tally: Tally, metric: Metric) -> tuple[Predictions, float] | None:
    """The one answer that scores best on these rows, and its score.

    An answer that scores as well as the truth, as flagging every row does on recall, only shows that the metric tells
    half of the story. No model could beat it, so it does not count.
    """
    p = tally.predictions
    if p.task == "regression":
        return _best(_numbers(p, metric), metric)
    if isinstance(metric.formula, OfConfusion | Share):
        # One row for each class gives the same counts.
        labels = np.arange(len(p.classes))
        p = replace(p.subset(np.zeros_like(labels)), actual=labels, weight=tally.class_totals)
    flawless = flawless_value(p, metric) if metric.needs == "labels" or metric.custom else None
    tried = ((each, value_if_any(metric, each)) for each in _answers(p, tally.class_totals, metric))
    best = _best(((each, value) for each, value in tried if value is None or value != flawless), metric)
    if best is None:
        return None
    assert best[0].predicted is not None and best[0].score is not None
    return _answering(tally.predictions, best[0].predicted[0], best[0].score[0]), best[1]


def _best(tried: Iterator[tuple[Predictions, float | None]], metric: Metric) -> tuple[Predictions, float] | None:
    defined = [(p, value) for p, value in tried if value is not None]
    return max(defined, key=lambda each: metric.merit(each[1]), default=None)


def _answering(p: Predictions, predicted: Array | float, score: Array | None = None) -> Predictions:
    scores = None if score is None else np.broadcast_to(score, (len(p), *score.shape))
    return replace(p, predicted=np.broadcast_to(predicted, len(p)), score=scores)


def _answers(p: Predictions, totals: Floats, metric: Metric) -> Iterator[Predictions]:
    """The classes' shares are the best probabilities for any proper score; a user's function may reward certainty."""
    shares, certain = totals / totals.sum(), np.eye(len(totals))
    column = slice(None) if p.positive is None else p.positive
    commonest = np.argsort(-totals, kind="stable").astype(np.int16)
    labels = commonest if metric.custom else commonest[:2]  # no built-in metric favours a rarer class still
    for label in labels if metric.needs == "labels" else labels[:1]:
        yield _answering(p, np.asarray(label), shares[column])
    for label in labels if metric.custom and metric.needs != "labels" else []:
        yield _answering(p, np.asarray(label), certain[label, column])


def _numbers(p: Predictions, metric: Metric) -> Iterator[tuple[Predictions, float | None]]:
    def tried(constant: float) -> tuple[Predictions, float | None]:
        return (answers := _answering(p, constant)), value_if_any(metric, answers)

    if metric.best_constant:
        yield tried(metric.best_constant(p.actual, p.weight))
        return
    yield tried(float(np.average(p.actual, weights=p.weight)))
    low, high = 0.0, 1.0
    for _ in range(3):  # ever finer quantiles of the target, around the best so far
        shares = np.linspace(low, high, _STEPS)
        found = [tried(constant) for constant in np.quantile(p.actual, shares)]
        yield from found
        at = int(np.argmax([-np.inf if value is None else metric.merit(value) for _, value in found]))
        low, high = shares[max(at - 1, 0)], shares[min(at + 1, _STEPS - 1)]
