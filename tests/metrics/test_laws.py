"""What must hold for every metric, and the figures that have no value."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from synthetic import predictions_for

from modelreview.core.predictions import Predictions
from modelreview.metrics.measure import Tally, cross_validated, measure
from modelreview.metrics.table import METRICS

samples = st.builds(
    predictions_for,
    st.sampled_from(["binary", "multiclass", "regression"]),
    st.integers(1, 40),
    st.integers(0, 1000),
    ties=st.booleans(),
)


def values(p):
    tally = Tally(p)
    return {name: tally.measure(metric).value for name, metric in METRICS.items() if p.task in metric.tasks}


@given(samples)
def test_row_order_changes_nothing(p):
    assert values(p.subset(np.random.default_rng(0).permutation(len(p)))) == pytest.approx(values(p))


@given(samples, st.sampled_from([1, 1e-6, 1e6]))
def test_a_weight_counts_as_repeats_whatever_its_scale(p, scale):
    repeats = np.random.default_rng(len(p)).integers(4, size=len(p))
    repeated = p.subset(np.repeat(np.arange(len(p)), repeats))
    assert values(replace(p, weight=repeats * float(scale))) == pytest.approx(values(repeated), abs=1e-9)


@given(samples)
def test_a_figure_is_in_range_or_says_why_there_is_none(p):
    for metric in (metric for metric in METRICS.values() if p.task in metric.tasks):
        figure = measure(metric, p)
        assert bool(figure.reason) == (figure.value is None)
        assert figure.value is None or np.isfinite(figure.value)


def binary(actual, score):
    actual = np.array(actual)
    return Predictions(
        "binary", np.arange(len(actual)), actual, None, np.array(score), True, ("no", "yes"), 1
    ).at_threshold(0.5)


def test_equal_scores_rank_nothing():
    found = values(binary([1] + [0] * 99, [0.3] * 100))
    assert (found["roc_auc"], found["average_precision"]) == pytest.approx((0.5, 0.01))


def test_a_score_at_the_threshold_is_positive():
    assert Tally(binary([0, 1, 0, 1], [0.5, 0.5, 0.5, 0.9])).confusion.tolist() == [[0, 2], [0, 2]]


def test_only_negatives():
    p = binary([0, 0, 0], [0.1, 0.2, 0.7])
    assert Tally(p).confusion.tolist() == [[2, 1], [0, 0]]
    for name in ("roc_auc", "recall", "average_precision", "ks"):
        assert measure(METRICS[name], p).value is None


def test_precision_with_no_flags_is_not_zero():
    assert measure(METRICS["precision"], binary([0, 1], [0.1, 0.2])).reason == "no row is flagged as positive"


def test_scores_that_are_not_probabilities_have_no_log_loss():
    p = replace(binary([0, 1], [-3.0, 2.0]), is_probability=False)
    assert values(p)["roc_auc"] == 1
    assert "no probabilities" in measure(METRICS["log_loss"], p).reason


@pytest.mark.parametrize(
    ("name", "actual", "reason"),
    [("mape", [0, 1, 2], "is 0"), ("r2", [0.1, 0.1, 0.1], "all the same"), ("r2", [4], "all the same")],
)
def test_regression_figures_without_a_value(name, actual, reason):
    actual = np.array(actual, dtype=float)
    figure = measure(METRICS[name], Predictions("regression", np.arange(len(actual)), actual, actual + 1))
    assert figure.value is None
    assert reason in figure.reason


def test_leave_one_out_uses_the_pooled_figure():
    p = predictions_for("regression", 30)
    score = cross_validated(METRICS["r2"], replace(p, fold=np.arange(30)))
    assert score.value == score.pooled == measure(METRICS["r2"], p).value


def test_cross_validation_gives_the_mean_of_the_folds_and_the_pooled_figure():
    p = predictions_for("regression", 30)
    squared, fold = np.square(p.predicted - p.actual), np.arange(30) % 3
    score = cross_validated(METRICS["rmse"], replace(p, fold=fold))
    assert score.folds == pytest.approx([np.sqrt(squared[fold == k].mean()) for k in range(3)])
    assert (score.value, score.pooled) == pytest.approx((np.mean(score.folds), np.sqrt(squared.mean())))
