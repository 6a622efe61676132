"""Metrics of predicted labels."""

from collections.abc import Callable
from functools import partial

import numpy as np

from modelreview.core.arrays import Floats
from modelreview.metrics.counts import ConfusionCounts
from modelreview.metrics.definition import BINARY, CLASSIFICATION, MULTICLASS, Metric, OfConfusion, Share

NO_POSITIVES = "there are no positive rows"
NO_NEGATIVES = "there are no negative rows"
ONE_CLASS = "all rows are of one class"

_labels = partial(Metric, tasks=CLASSIFICATION, needs="labels")
_rate = partial(_labels, tasks=BINARY, percent=True)
_correct = Share(lambda o: (o.hit.sum(-1), o.total))


def _balanced_accuracy(o: ConfusionCounts) -> Floats:
    present = (o.actual > 0).sum(-1)
    return np.nansum(o.hit / o.actual, axis=-1) / np.where(present > 1, present, np.nan)


def _agreement_beyond_chance(o: ConfusionCounts) -> Floats:
    return o.hit.sum(-1) * o.total - (o.actual * o.predicted).sum(-1)


def _spread(totals: Floats) -> Floats:
    return (totals * (totals.sum(-1, keepdims=True) - totals)).sum(-1)


def _mcc(o: ConfusionCounts) -> Floats:
    actual, predicted = _spread(o.actual), _spread(o.predicted)
    # One answer for every row has no covariance with the truth, so 0 is its value and not a stand-in.
    correlation = np.where(predicted > 0, _agreement_beyond_chance(o) / np.sqrt(actual * predicted), 0)
    return np.where(actual > 0, correlation, np.nan)


def _kappa(o: ConfusionCounts) -> Floats:
    disagreement_by_chance = (o.actual * (o.predicted.sum(-1, keepdims=True) - o.predicted)).sum(-1)
    return np.where(disagreement_by_chance > 0, _agreement_beyond_chance(o) / disagreement_by_chance, np.nan)


def _net_benefit(o: ConfusionCounts) -> Floats:
    odds = o.threshold / (1 - o.threshold) if 0 < o.threshold < 1 else np.nan
    return (o.tp - odds * o.fp) / o.total


def _averaged(name: str, label: str, by_class: Callable[[ConfusionCounts], Floats], undefined: str) -> list[Metric]:
    def macro(o: ConfusionCounts) -> Floats:
        seen = o.actual + o.predicted > 0
        return np.where(seen, by_class(o), 0).sum(-1) / seen.sum(-1)

    def weighted(o: ConfusionCounts) -> Floats:
        return np.where(o.actual > 0, by_class(o) * o.actual, 0).sum(-1) / o.total

    averages: list[tuple[str, OfConfusion | Share, str]] = [
        ("macro", OfConfusion(macro), "averaged so that each class counts the same"),
        ("micro", _correct, "over all rows at once, which equals accuracy"),
        ("weighted", OfConfusion(weighted), "averaged so that larger classes count for more"),
    ]
    return [
        _labels(
            name=f"{name}_{average}",
            label=f"{label} ({average})",
            in_text=f"{average} {label if name == 'f1' else name}",
            plain=_PLAIN[name],
            description=f"{_PER_CLASS[name]}, {how}.",
            tasks=MULTICLASS,
            formula=formula,
            undefined=undefined,
            percent=name != "f1",
        )
        for average, formula, how in averages
    ]


_PLAIN = {"precision": "Labels that are right", "recall": "Cases found", "f1": "Balanced score"}
_PER_CLASS = {
    "precision": "The share of the rows given a class's label that belong to it",
    "recall": "The share of a class's rows that the model finds",
    "f1": "The balance of precision and recall for a class",
}


def _f1_by_class(o: ConfusionCounts) -> Floats:
    return 2 * o.hit / (o.actual + o.predicted)


SELECTION_RATE = _rate(
    name="selection_rate",
    label="Selection rate",
    in_text="selection rate",
    plain="Share flagged",
    description="The share of rows that the model flags.",
    formula=Share(lambda o: (o.tp + o.fp, o.total)),
    better="neither",
)

LABEL_METRICS = [
    _labels(
        name="accuracy",
        label="Accuracy",
        in_text="accuracy",
        plain="Answers that are right",
        description="The share of rows that get the right label.",
        formula=_correct,
        percent=True,
    ),
    _labels(
        name="balanced_accuracy",
        label="Balanced accuracy",
        in_text="balanced accuracy",
        plain="Right answers",
        description="The share of each class that gets the right label, averaged so that each class counts the same.",
        formula=OfConfusion(_balanced_accuracy),
        undefined=ONE_CLASS,
        percent=True,
    ),
    _rate(
        name="precision",
        label="Precision",
        in_text="precision",
        plain="Flags that are right",
        description="The share of flagged rows that are truly positive.",
        formula=Share(lambda o: (o.tp, o.tp + o.fp)),
        undefined="no row is flagged as positive",
    ),
    _rate(
        name="recall",
        label="Recall",
        in_text="recall",
        plain="Cases caught",
        description="The share of positive rows that the model flags.",
        formula=Share(lambda o: (o.tp, o.tp + o.fn)),
        undefined=NO_POSITIVES,
    ),
    _rate(
        name="specificity",
        label="Specificity",
        in_text="specificity",
        plain="Rightly left alone",
        description="The share of negative rows that the model leaves unflagged.",
        formula=Share(lambda o: (o.tn, o.tn + o.fp)),
        undefined=NO_NEGATIVES,
    ),
    _rate(
        name="npv",
        label="NPV",
        plain="All-clears that are right",
        description="The negative predictive value: the share of unflagged rows that are truly negative.",
        formula=Share(lambda o: (o.tn, o.tn + o.fn)),
        undefined="every row is flagged as positive",
    ),
    _rate(
        name="fpr",
        label="False positive rate",
        in_text="false positive rate",
        plain="False alarms",
        description="The share of negative rows that the model flags by mistake.",
        formula=Share(lambda o: (o.fp, o.tn + o.fp)),
        undefined=NO_NEGATIVES,
        better="lower",
    ),
    _rate(
        name="fnr",
        label="False negative rate",
        in_text="false negative rate",
        plain="Cases missed",
        description="The share of positive rows that the model misses.",
        formula=Share(lambda o: (o.fn, o.tp + o.fn)),
        undefined=NO_POSITIVES,
        better="lower",
    ),
    _labels(
        name="f1",
        label="F1",
        plain="Balanced score",
        description="The harmonic mean of precision and recall, which is high only when both are.",
        tasks=BINARY,
        formula=OfConfusion(lambda o: _f1_by_class(o)[..., o.positive]),
        undefined="no row is positive, and none is flagged",
    ),
    _labels(
        name="mcc",
        label="MCC",
        plain="Agreement with the truth",
        description="The Matthews correlation between predicted and actual labels: 1 is perfect and 0 is chance.",
        formula=OfConfusion(_mcc),
        undefined=ONE_CLASS,
        lowest=-1,
        guess=0,
    ),
    _labels(
        name="kappa",
        label="Cohen's kappa",
        plain="Agreement beyond chance",
        description="How far accuracy has come from what chance would give (0) towards perfect (1).",
        formula=OfConfusion(_kappa),
        undefined="all rows and all predictions are of one class",
        lowest=-1,
        guess=0,
    ),
    _labels(
        name="net_benefit",
        label="Net benefit",
        in_text="net benefit",
        plain="Gain from acting on it",
        description="True positives per row, less false positives counted at the odds of the threshold.",
        tasks=BINARY,
        formula=OfConfusion(_net_benefit),
        undefined="it needs one threshold on a probability, above 0 and below 1",
        lowest=None,
    ),
    SELECTION_RATE,
    _labels(
        name="impact_ratio",
        label="Impact ratio",
        in_text="impact ratio",
        plain="Parity of outcomes",
        description="A group's rate of the favourable decision, over the reference group's.",
        needs="groups",
        formula=SELECTION_RATE.formula,
        highest=None,
    ),
    *_averaged("precision", "Precision", lambda o: o.hit / o.predicted, "a class is never predicted"),
    *_averaged("recall", "Recall", lambda o: o.hit / o.actual, "a class is predicted that has no rows"),
    *_averaged("f1", "F1", _f1_by_class, "there are no rows"),
]
