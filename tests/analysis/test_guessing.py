from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from metric_lists import metrics_for
from scipy.optimize import minimize_scalar
from synthetic import predictions_for

from modelreview.analysis.comparisons import across_folds, paired
from modelreview.analysis.guessing import against_guessing, association, guessed_folds
from modelreview.analysis.intervals.sample import Sample
from modelreview.analysis.intervals.units import LIGHT, Dependence
from modelreview.metrics.custom import mean_of_outcomes
from modelreview.metrics.definition import OfPredictions
from modelreview.metrics.guesses import best_constant, shuffled
from modelreview.metrics.measure import Tally, cross_validated, measure
from modelreview.metrics.table import METRICS

TASKS = ["binary", "multiclass", "regression"]
UNBEATABLE = ("bias", "actual_to_expected", "selection_rate")


def as_function(metric):
    function = OfPredictions(lambda p: value if (value := measure(metric, p).value) is not None else np.nan)
    unknown = {"lowest": None, "highest": None, "guess": None, "best_constant": None, "squares_errors": False}
    return replace(metric, name=f"own {metric.name}", formula=function, custom=True, **unknown)


def beatable(task):
    own = {"binary": ["f1", "recall"], "multiclass": ["f1_macro"], "regression": ["mae"]}[task]
    metrics = [metric for metric in metrics_for(task) if metric.name not in UNBEATABLE]
    if task == "binary":
        profit = mean_of_outcomes({"true_positive": 3, "false_positive": -2})
        metrics.append(replace(METRICS["f1"], name="profit", formula=profit, lowest=-2, highest=3, custom=True))
    return metrics + [as_function(METRICS[name]) for name in own]


def beats(found, metric):
    return found is not None and min(metric.lead(found.low), metric.lead(found.high)) > 0


def sample(p, **dependence):
    return Sample(p, Dependence.among(p.rows, dependence.get("group"), dependence.get("time")), 0, LIGHT)


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("kind", ["rows", "panel"])
def test_a_sound_model_beats_guessing(task, kind):
    p = predictions_for(task, 600, weighted=kind == "panel")
    drawn = sample(p, **({"group": p.rows // 6, "time": p.rows % 6 * 1.0} if kind == "panel" else {}))
    assert [m.name for m in beatable(task) if not beats(against_guessing(drawn, m), m)] == []
    assert association(drawn).low > 0


@pytest.mark.parametrize(
    ("task", "names"),
    [
        ("binary", ["f1", "recall", "precision", "ks", "average_precision", "roc_auc", "own recall"]),
        ("multiclass", ["f1_macro", "balanced_accuracy"]),
        ("regression", ["gini", "mae"]),
    ],
)
def test_noise_seldom_beats_guessing(task, names):
    metrics = [metric for metric in beatable(task) if metric.name in names]
    noise = [sample(shuffled(predictions_for(task, 90, seed), seed)) for seed in range(40)]
    assert max(sum(beats(against_guessing(each, m), m) for each in noise) for m in metrics) <= 2


@pytest.mark.parametrize("name", ["mae", "median_ae", "mape", "wape", "rmsle", "rmse", "r2", "poisson_deviance"])
def test_no_constant_beats_the_best_one(name):
    p, metric = predictions_for("regression", 2000, weighted=True), METRICS[name]
    p = replace(p, actual=np.exp(p.actual / 4))

    def constant(value):
        return replace(p, predicted=np.full(len(p), value))

    found = minimize_scalar(lambda value: -metric.merit(measure(metric, constant(value)).value), bounds=(1, 999))
    assert metric.merit(best_constant(Tally(p), metric)[1]) >= -found.fun - 1e-9
    for each in (metric, as_function(metric)):
        assert not beats(against_guessing(sample(constant(found.x)), each), each)


@given(
    st.sampled_from(TASKS),
    st.integers(1, 30),
    st.integers(0, 99),
    st.sets(st.sampled_from(["weight", "count", "group", "time"])),
)
def test_any_comparison_holds_its_difference(task, rows, seed, roles):
    p = predictions_for(task, rows, seed, weighted="weight" in roles, ties=seed % 3 == 0)
    if "count" in roles:
        count = 1 + p.rows % 4 * 10 ** (seed % 10)
        p = replace(p, count=count, weight=count * (1.0 if p.weight is None else p.weight))
    dependence = {
        role: values for role, values in (("group", p.rows // 3), ("time", p.rows % 4 * 1.0)) if role in roles
    }
    a, b = sample(p, **dependence), sample(shuffled(p, 0), **dependence)
    for metric in metrics_for(task)[seed % 2 :: 2]:
        for found in filter(None, (against_guessing(a, metric), paired(a, b, metric))):
            assert np.isfinite([found.low, found.high, found.rival_value or 0]).all(), metric.name
            assert found.low <= found.difference <= found.high, metric.name
            assert 0 <= found.p_value <= 1, metric.name
            assert max(-found.low, found.high) <= (metric.span or np.inf), metric.name


def test_f1_is_set_against_flagging_every_row():
    found = against_guessing(sample(predictions_for("binary", 400)), METRICS["f1"])
    assert found.rival_value == pytest.approx(2 / 3)


def test_one_lucky_flag_shows_nothing():
    p = predictions_for("binary", 200, seed=1)
    p = replace(p, actual=(p.rows < 20).astype(int), predicted=(p.rows == 0).astype(int))
    found = against_guessing(sample(p), METRICS["precision"])
    assert found.difference == pytest.approx(0.9)
    assert found.low <= 0


@pytest.mark.parametrize("task", TASKS)
def test_folds_are_set_against_their_own_best_guess(task):
    sound = replace(predictions_for(task, 1000), fold=np.arange(1000) % 5)
    for p, expected in ((sound, True), (shuffled(sound, 0), False)):
        for metric in beatable(task):
            found = across_folds(cross_validated(metric, p), guessed_folds(p, metric), metric, 1 / 4)
            assert beats(found, metric) == expected, metric.name
