from functools import partial

import numpy as np
import pytest
from scipy.stats import ks_2samp
from sklearn import metrics as sk
from synthetic import predictions_for

from modelreview.core.predictions import Clusters
from modelreview.metrics.clustering import measure_clusters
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


EITHER = {
    "accuracy": of_labels(sk.accuracy_score),
    "balanced_accuracy": of_labels(sk.balanced_accuracy_score),
    "mcc": of_labels(sk.matthews_corrcoef),
    "kappa": of_labels(sk.cohen_kappa_score),
    "log_loss": of_scores(sk.log_loss),
    "brier": of_scores(sk.brier_score_loss),
    "average_precision": of_scores(sk.average_precision_score),
    "roc_auc": of_scores(sk.roc_auc_score, multi_class="ovr"),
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
    },
}


@pytest.mark.parametrize("task", ORACLES)
def test_every_metric_has_an_oracle(task):
    assert set(ORACLES[task]) == {name for name, metric in METRICS.items() if task in metric.tasks}


@pytest.mark.parametrize(("task", "name"), [(task, name) for task in ORACLES for name in ORACLES[task]])
def test_metric_equals_its_oracle(task, name):
    for seed in range(4):
        # scikit-learn takes no weights one against one; the law of repeated rows covers that.
        p = predictions_for(task, seed=seed, weighted=seed > 1 and name != "roc_auc_ovo", ties=seed in (1, 2))
        assert measure(METRICS[name], p).value == pytest.approx(ORACLES[task][name](p), abs=1e-12)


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
