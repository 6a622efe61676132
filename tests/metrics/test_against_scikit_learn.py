from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from metric_lists import metrics_for
from scipy.stats import ks_2samp
from sklearn import metrics as sk
from synthetic import predictions_for, scored_table

from modelreview.analysis.intervals.estimates import estimate
from modelreview.analysis.intervals.sample import Sample
from modelreview.analysis.intervals.units import Dependence
from modelreview.core.predictions import Clusters, Predictions
from modelreview.metrics.calibration import CALIBRATION_INTERCEPT
from modelreview.metrics.clustering import measure_clusters
from modelreview.metrics.error_metrics import deviance
from modelreview.metrics.measure import measure
from modelreview.metrics.sweep import ThresholdSweep
from modelreview.metrics.table import METRICS


def of_labels(function, **options):
    return lambda p: function(p.actual, p.predicted, sample_weight=p.weight, **options)


def of_flags(function, **options):
    return lambda p: function(p.actual == p.positive, p.predicted == p.positive, sample_weight=p.weight, **options)


def of_scores(function, **options):
    return lambda p: function(
        p.actual if p.positive is None else p.actual == p.positive, p.score, sample_weight=p.weight, **options
    )


def ks(p):
    false_alarms, found, _ = of_scores(sk.roc_curve, drop_intermediate=False)(p)
    return np.abs(found - false_alarms).max()


def brier(p):
    """scikit-learn 1.6 takes two classes only."""
    by_class = {p.positive: p.score} if p.task == "binary" else dict(enumerate(p.score.T))
    return sum(sk.brier_score_loss(p.actual == k, score, sample_weight=p.weight) for k, score in by_class.items())


def lorenz_gini(p):
    """From the curve itself: rows of one prediction make one straight stretch."""
    weight = np.ones(len(p)) if p.weight is None else p.weight

    def area(key):
        level = np.unique(key, return_inverse=True)[1]
        exposure, loss = (np.append(0, np.bincount(level, each).cumsum()) for each in (weight, weight * p.actual))
        return 1 - 2 * sk.auc(exposure / exposure[-1], loss / loss[-1])

    return area(p.predicted) / area(p.actual)


def recalibrated(p, *, with_slope=True):
    from statsmodels.genmod import families
    from statsmodels.genmod.generalized_linear_model import GLM

    x, ones = np.log(p.score / (1 - p.score)), np.ones((len(p), 1))
    design, offset = (np.column_stack([ones, x]), None) if with_slope else (ones, x)
    return GLM(p.actual == p.positive, design, families.Binomial(), offset, var_weights=p.weight).fit(tol=1e-14)


def mean(values, p):
    return np.average(values, weights=p.weight)


EITHER = {
    "accuracy": of_labels(sk.accuracy_score),
    "balanced_accuracy": of_labels(sk.balanced_accuracy_score),
    "mcc": of_labels(sk.matthews_corrcoef),
    "kappa": of_labels(sk.cohen_kappa_score),
    "log_loss": of_scores(sk.log_loss),
    "brier": brier,
    "average_precision": of_scores(sk.average_precision_score),
    "roc_auc": of_scores(sk.roc_auc_score, multi_class="ovr"),
    "gini": lambda p: 2 * of_scores(sk.roc_auc_score, multi_class="ovr")(p) - 1,
}
ORACLES = {
    "binary": EITHER
    | {
        "precision": of_flags(sk.precision_score),
        "recall": of_flags(sk.recall_score),
        "specificity": of_flags(sk.recall_score, pos_label=False),
        "fpr": lambda p: 1 - of_flags(sk.recall_score, pos_label=False)(p),
        "fnr": lambda p: 1 - of_flags(sk.recall_score)(p),
        "f1": of_flags(sk.f1_score),
        "ks": ks,
        "npv": of_flags(sk.precision_score, pos_label=False),
        "selection_rate": lambda p: mean(p.score >= 0.5, p),
        "net_benefit": lambda p: mean((p.score >= 0.5) * np.where(p.actual == p.positive, 1, -1), p),
        "actual_to_expected": lambda p: mean(p.actual == p.positive, p) / mean(p.score, p),
        "calibration_slope": lambda p: recalibrated(p).params[1],
    },
    "multiclass": EITHER
    | {"roc_auc_ovo": of_scores(sk.roc_auc_score, multi_class="ovo")}
    | {
        f"{name}_{average}": of_labels(getattr(sk, f"{name}_score"), average=average)
        for name in ("precision", "recall", "f1")
        for average in ("macro", "micro", "weighted")
    },
    "regression": {
        "mse": of_labels(sk.mean_squared_error),
        "rmse": of_labels(sk.root_mean_squared_error),
        "mae": of_labels(sk.mean_absolute_error),
        "median_ae": of_labels(sk.median_absolute_error),
        "mape": of_labels(sk.mean_absolute_percentage_error),
        "r2": of_labels(sk.r2_score),
        "bias": lambda p: np.average(p.predicted - p.actual, weights=p.weight),
        "wape": lambda p: of_labels(sk.mean_absolute_error)(p) / mean(abs(p.actual), p),
        "rmsle": of_labels(sk.root_mean_squared_log_error),
        "poisson_deviance": of_labels(sk.mean_poisson_deviance),
        "gamma_deviance": of_labels(sk.mean_gamma_deviance),
        "tweedie_deviance": of_labels(sk.mean_tweedie_deviance, power=1.5),
        "actual_to_expected": lambda p: mean(p.actual, p) / mean(p.predicted, p),
        "gini": lorenz_gini,
    },
}


@pytest.mark.parametrize("task", ORACLES)
def test_every_metric_has_an_oracle(task):
    assert set(ORACLES[task]) == {m.name for m in metrics_for(task)}


@pytest.mark.parametrize(("task", "name"), [(task, name) for task in ORACLES for name in ORACLES[task]])
def test_metric_equals_its_oracle(task, name):
    for seed in range(4):
        # scikit-learn takes no weights one against one; the law of repeated rows covers that.
        p = predictions_for(task, seed=seed, weighted=seed > 1 and name != "roc_auc_ovo", ties=seed in (1, 2))
        assert measure(METRICS[name], p).value == pytest.approx(ORACLES[task][name](p), abs=1e-11)


def test_net_benefit_equals_dcurves():
    # dcurves 1.1.7, which needs an older pandas: dca(table, outcome="y", modelnames=["p"], thresholds=[0.1, 0.25, 0.6])
    table = scored_table(500)
    p = Predictions("binary", np.arange(500), table["y"], None, table["p"], True, ("0", "1"), 1)
    found = [measure(METRICS["net_benefit"], p.at_threshold(threshold)).value for threshold in (0.1, 0.25, 0.6)]
    assert found == pytest.approx([0.27266666666666667, 0.20866666666666672, 0.079])
    assert measure(METRICS["net_benefit"], replace(p.at_threshold(0.1), is_probability=False)).value is None


@pytest.mark.parametrize("rows", [300, 30_000])
def test_calibration_equals_a_logistic_regression(rows):
    p = predictions_for("binary", rows)
    for metric, with_slope in ((METRICS["calibration_slope"], True), (CALIBRATION_INTERCEPT, False)):
        found, fit = estimate(Sample(p, Dependence(), 0), metric), recalibrated(p, with_slope=with_slope)
        assert (found.low, found.high) == pytest.approx(fit.conf_int()[-1], abs=1e-5)


@pytest.mark.parametrize("power", [0, 1, 1.2, 1.9])
def test_claims_that_are_mostly_zeros(power):
    generator = np.random.default_rng(0)
    tariff = generator.choice([50.0, 100, 400], 300)
    amount = generator.gamma(generator.poisson(tariff / 1000), 1000)
    p = Predictions("regression", np.arange(300), amount, tariff, weight=generator.uniform(0.1, 1, 300))
    assert measure(deviance("d", power), p).value == pytest.approx(of_labels(sk.mean_tweedie_deviance, power=power)(p))
    assert measure(METRICS["gini"], p).value == pytest.approx(lorenz_gini(p))
    for name, wrong in (("gamma_deviance", p), ("poisson_deviance", replace(p, predicted=tariff - 50))):
        assert "0 or less" in measure(METRICS[name], wrong).reason


def test_ks_equals_the_two_sample_statistic():
    p = predictions_for("binary", ties=True)
    expected = ks_2samp(p.score[p.actual == 0], p.score[p.actual == 1]).statistic
    assert measure(METRICS["ks"], p).value == pytest.approx(expected)


@pytest.mark.parametrize("name", ["f1", "mcc", "recall", "balanced_accuracy"])
def test_a_sweep_equals_labelling_at_each_threshold(name):
    p = predictions_for("binary", 40, weighted=True, ties=True)
    sweep = ThresholdSweep(p)
    expected = [ORACLES["binary"][name](p.at_threshold(threshold)) for threshold in sweep.thresholds]
    assert sweep.values(METRICS[name]) == pytest.approx(expected)


def test_clustering_metrics():
    generator = np.random.default_rng(0)
    labels = generator.integers(3, size=90)
    matrix = generator.normal(size=(90, 4)) + labels[:, None]
    actual = np.where(generator.random(90) < 0.7, labels, 0)
    value = partial(measure_clusters, clusters=Clusters(labels, matrix, actual), seed=0)
    inertia = sum(np.square(matrix[labels == k] - matrix[labels == k].mean(0)).sum() for k in range(3))
    assert value(METRICS["inertia"]).value == pytest.approx(inertia)
    assert value(METRICS["adjusted_rand"]).value == pytest.approx(sk.adjusted_rand_score(actual, labels))
    for name in ("silhouette", "davies_bouldin", "calinski_harabasz"):
        assert value(METRICS[name]).value == pytest.approx(getattr(sk, f"{name}_score")(matrix, labels))


def test_noise_points_score_silhouette_zero():
    labels = np.array([0, 0, 0, 1, 1, 1, -1, -1])
    matrix = np.array([0, 1, 2, 10, 11, 13, 5, 40.0])[:, None]
    expected = sk.silhouette_samples(matrix[:6], labels[:6]).sum() / 8
    assert measure_clusters(METRICS["silhouette"], Clusters(labels, matrix), 0).value == pytest.approx(expected)
