"""Metrics of scores and probabilities."""

import numpy as np

from modelreview.core.arrays import Floats
from modelreview.core.predictions import Predictions
from modelreview.metrics.counts import Ranks
from modelreview.metrics.definition import BINARY, CLASSIFICATION, MULTICLASS, AreaUnderRoc, Metric, OfRanks, RowMean

_A_CLASS_IS_ABSENT = "a class has no rows"
_EPSILON = float(np.finfo(np.float64).eps)


def _average_precision(r: Ranks) -> Floats:
    flagged = r.positive_above + r.negative_above
    precision = r.positive_above / np.maximum(flagged, np.finfo(np.float64).tiny, out=flagged)
    return np.einsum("...i,...i", r.positive, precision) / r.positives


def _ks(r: Ranks) -> Floats:
    return np.abs(r.positive_above / r.positives[..., None] - r.negative_above / r.negatives[..., None]).max(-1)


def _chance_given_to_truth(p: Predictions) -> Floats:
    assert p.score is not None
    if p.task == "binary":
        return np.abs((p.actual != p.positive) - p.score)
    return p.score[np.arange(len(p)), p.actual]


def _log_loss(p: Predictions) -> Floats:
    chance = _chance_given_to_truth(p).clip(_EPSILON, 1 - _EPSILON)
    return np.negative(np.log(chance, out=chance), out=chance)


def _brier(p: Predictions) -> Floats:
    assert p.score is not None
    if p.task == "binary":
        miss = (p.actual == p.positive) - p.score
        return np.square(miss, out=miss)
    return np.einsum("ij,ij->i", p.score, p.score) - 2 * _chance_given_to_truth(p) + 1


SCORE_METRICS = [
    Metric(
        name="roc_auc",
        label="ROC AUC",
        plain="Ranking quality",
        description="The chance that a row of a class scores above a row outside it: 1 is perfect and 0.5 is chance.",
        tasks=CLASSIFICATION,
        needs="scores",
        formula=AreaUnderRoc(lambda ranks: ranks.area),
        undefined=_A_CLASS_IS_ABSENT,
    ),
    Metric(
        name="roc_auc_ovo",
        label="ROC AUC (one against one)",
        plain="Ranking quality, by pairs",
        description="ROC AUC for each pair of classes, averaged over the pairs.",
        tasks=MULTICLASS,
        needs="scores",
        formula=AreaUnderRoc(lambda ranks: ranks.area, pairwise=True),
        undefined=_A_CLASS_IS_ABSENT,
    ),
    Metric(
        name="average_precision",
        label="Average precision",
        plain="Quality of the top ranks",
        description="Precision averaged over every level of recall; chance gives the share of positive rows.",
        tasks=CLASSIFICATION,
        needs="scores",
        formula=OfRanks(_average_precision),
        undefined=_A_CLASS_IS_ABSENT,
    ),
    Metric(
        name="ks",
        label="KS statistic",
        plain="Separation of the classes",
        description="The widest gap between the two classes' cumulative shares of the scores: 1 is perfect.",
        tasks=BINARY,
        needs="scores",
        formula=OfRanks(_ks),
        undefined=_A_CLASS_IS_ABSENT,
    ),
    Metric(
        name="log_loss",
        label="Log loss",
        plain="Surprise at the outcome",
        description="The mean of minus the log of the probability given to the truth; confident mistakes cost most.",
        tasks=CLASSIFICATION,
        needs="probabilities",
        formula=RowMean(_log_loss),
        better="lower",
        highest=None,
    ),
    Metric(
        name="brier",
        label="Brier score",
        plain="Error in the probabilities",
        description="The mean squared gap between the probabilities and what happened: 0 is perfect.",
        tasks=CLASSIFICATION,
        needs="probabilities",
        formula=RowMean(_brier),
        better="lower",
        highest=2,
    ),
]
