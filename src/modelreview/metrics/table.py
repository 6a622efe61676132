"""Every built-in metric, and the ones that each task reports unasked."""

from dataclasses import replace

from modelreview.core.names import Task
from modelreview.metrics.clustering import CLUSTER_METRICS
from modelreview.metrics.definition import Metric
from modelreview.metrics.error_metrics import ERROR_METRICS
from modelreview.metrics.label_metrics import LABEL_METRICS
from modelreview.metrics.score_metrics import SCORE_METRICS

METRICS: dict[str, Metric] = {m.name: m for m in (*LABEL_METRICS, *SCORE_METRICS, *ERROR_METRICS, *CLUSTER_METRICS)}
METRICS |= {
    name: replace(METRICS[other], name=name, label=label, in_text=in_text, same_as=other)
    for name, label, in_text, other in [
        ("sensitivity", "Sensitivity", "sensitivity", "recall"),
        ("ppv", "PPV", "", "precision"),
        ("auc", "AUC", "", "roc_auc"),
    ]
}

# The first of each tunes and selects by default.
USUAL: dict[Task, tuple[str, ...]] = {
    "binary": (
        *("roc_auc", "average_precision", "accuracy", "balanced_accuracy", "precision", "recall", "specificity"),
        *("f1", "mcc", "log_loss", "brier"),
    ),
    "multiclass": (
        *("f1_macro", "accuracy", "balanced_accuracy", "precision_macro", "recall_macro", "f1_weighted", "mcc"),
        *("roc_auc", "log_loss", "brier"),
    ),
    "regression": ("rmse", "mae", "median_ae", "mape", "r2", "bias", "mse"),
    "clustering": ("silhouette", "inertia", "davies_bouldin", "calinski_harabasz"),
}
