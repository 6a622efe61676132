"""Metrics of scores and probabilities."""

from functools import partial

import numpy as np

from modelreview.core.arrays import Floats, stretches
from modelreview.core.predictions import Predictions
from modelreview.metrics.counts import Ranks
from modelreview.metrics.definition import (
    BINARY,
    CLASSIFICATION,
    MULTICLASS,
    AreaUnderRoc,
    Coefficient,
    EventRatio,
    Metric,
    OfRanks,
    RowMean,
    RowRatio,
)
from modelreview.metrics.error_metrics import predicted
from modelreview.metrics.lorenz import gini_terms

_EPSILON = float(np.finfo(np.float64).eps)


def _average_precision(r: Ranks) -> Floats:
    def part(some: slice) -> Floats:
        found = r.positive_above[..., some]
        precision = found / np.maximum(found + r.negative_above[..., some], np.finfo(np.float64).tiny)
        return np.einsum("...i,...i", r.positive[..., some], precision)

    return np.sum([part(some) for some in stretches(r.positive.shape[-1])], axis=0) / r.positives


def _ks(r: Ranks) -> Floats:
    def part(some: slice) -> Floats:
        found, alarms = r.positive_above[..., some], r.negative_above[..., some]
        return np.abs(found / r.positives[..., None] - alarms / r.negatives[..., None]).max(-1)

    return np.max([part(some) for some in stretches(r.positive.shape[-1])], axis=0)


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


def _events(p: Predictions) -> Floats:
    return (p.actual == p.positive).astype(np.float64)


def _expected_events(p: Predictions) -> Floats:
    assert p.score is not None
    return p.score


_ranks = partial(Metric, tasks=CLASSIFICATION, needs="scores", undefined="a class has no rows")
_loss = partial(Metric, tasks=CLASSIFICATION, needs="probabilities", better="lower")

SCORE_METRICS = [
    _ranks(
        name="roc_auc",
        label="ROC AUC",
        plain="Ranking quality",
        description="The chance that a row of a class scores above a row outside it: 1 is perfect and 0.5 is chance.",
        formula=AreaUnderRoc(lambda ranks: ranks.area),
        guess=0.5,
    ),
    _ranks(
        name="gini",
        label="Gini",
        plain="Ranking power",
        description="How well the model orders the rows, as a share of the best order: 1 is perfect and 0 is chance.",
        tasks=(*CLASSIFICATION, "regression"),
        formula=AreaUnderRoc(lambda ranks: 2 * ranks.area - 1),
        lowest=-1,
        guess=0,
        variants={
            "regression": {
                "needs": "values",
                "formula": RowRatio(gini_terms),
                "undefined": "the actual values are all the same",
            }
        },
    ),
    _ranks(
        name="roc_auc_ovo",
        label="ROC AUC (one against one)",
        in_text="one against one ROC AUC",
        plain="Ranking quality",
        description="ROC AUC for each pair of classes, averaged over the pairs.",
        tasks=MULTICLASS,
        formula=AreaUnderRoc(lambda ranks: ranks.area, pairwise=True),
        guess=0.5,
    ),
    _ranks(
        name="average_precision",
        label="Average precision",
        in_text="average precision",
        plain="Quality of the top ranks",
        description="Precision averaged over every level of recall; chance gives the share of positive rows.",
        formula=OfRanks(_average_precision),
    ),
    _ranks(
        name="ks",
        label="KS statistic",
        plain="Separation of the classes",
        description="The widest gap between the two classes' cumulative shares of the scores: 1 is perfect.",
        tasks=BINARY,
        formula=OfRanks(_ks),
        guess=0,
    ),
    _loss(
        name="log_loss",
        label="Log loss",
        in_text="log loss",
        plain="Surprise at the outcome",
        description="The mean of minus the log of the probability given to the truth; confident mistakes cost most.",
        formula=RowMean(_log_loss),
        highest=None,
    ),
    _loss(
        name="brier",
        label="Brier score",
        plain="Error in the probabilities",
        description="The mean squared gap between the probabilities and what happened: 0 is perfect.",
        formula=RowMean(_brier),
        highest=2,
        variants={"binary": {"highest": 1}},
    ),
    _loss(
        name="actual_to_expected",
        label="Actual to expected",
        in_text="actual to expected",
        plain="Outcomes against forecast",
        description="The total that happened over the total that was predicted: above 1 the model predicts too little.",
        tasks=(*BINARY, "regression"),
        formula=EventRatio(_events, relative_to=_expected_events),
        undefined="the predictions add up to 0",
        better="one",
        highest=None,
        guess=1,
        variants={
            "regression": {
                "needs": "values",
                "formula": RowMean(lambda p: p.actual, relative_to=predicted),
                "lowest": None,
            }
        },
    ),
    _loss(
        name="calibration_slope",
        label="Calibration slope",
        in_text="calibration slope",
        plain="Spread of the probabilities",
        description="The slope of the outcome on the model's log odds: under 1 the probabilities are too extreme.",
        tasks=BINARY,
        formula=Coefficient(with_slope=True),
        undefined="the probabilities do not overlap between the outcomes, or are all the same",
        better="one",
        lowest=None,
        highest=None,
        guess=0,
    ),
]
