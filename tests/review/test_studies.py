"""Whole reviews of public data, checked from predictions.parquet with scikit-learn alone."""

import numpy as np
import polars as pl
import pytest
from helpers import ROOT, review
from sklearn import metrics as sk

STUDIES = {
    "titanic": ("logistic", "roc_auc", 0.85, 0.03),
    "auto-mpg": ("forest", "rmse", 2.7, 0.4),
    "mnist": ("forest", "accuracy", 0.94, 0.02),
}
QUICKER = {"titanic": ["models.forest.tune=", "models.boosting.tune=", "models.svm.tune="], "mnist": ["cv.folds=2"]}


def recomputed(rows, result):
    actual, predicted = rows["actual"].to_numpy(), rows["predicted"].to_numpy()
    if result["task"] == "regression":
        return {
            "rmse": sk.root_mean_squared_error(actual, predicted),
            "mae": sk.mean_absolute_error(actual, predicted),
            "median_ae": sk.median_absolute_error(actual, predicted),
            "mape": sk.mean_absolute_percentage_error(actual, predicted),
            "r2": sk.r2_score(actual, predicted),
        }
    figures = {"accuracy": sk.accuracy_score(actual, predicted), "mcc": sk.matthews_corrcoef(actual, predicted)}
    if result["task"] == "binary":
        positive, score = result["data"]["positive"], rows["score"].to_numpy()
        return figures | {
            "roc_auc": sk.roc_auc_score(actual == positive, score),
            "average_precision": sk.average_precision_score(actual == positive, score),
            "f1": sk.f1_score(actual, predicted, pos_label=positive),
        }
    chances = rows.select(f"p_{label}" for label in result["data"]["classes"]).to_numpy()
    figures["f1_macro"] = sk.f1_score(actual, predicted, average="macro")
    if not np.isnan(chances).any():
        figures |= {
            "roc_auc": sk.roc_auc_score(actual, chances, multi_class="ovr"),
            "log_loss": sk.log_loss(actual, chances),
        }
    return figures


@pytest.mark.parametrize("study", STUDIES)
def test_a_study(study, shared_data, tmp_path):
    name, metric, expected, tolerance = STUDIES[study]
    overrides = ["diagnostics.importance=false", *QUICKER.get(study, [])]
    result, folder = review(shared_data.parent / "studies" / f"{study}.yaml", out=tmp_path, overrides=overrides)
    assert result["models"][name]["cv"][metric]["value"] == pytest.approx(expected, abs=tolerance)
    predictions = pl.read_parquet(folder / "predictions.parquet")
    for (model, part), rows in predictions.group_by("model", "part"):
        stated = {
            name: figure["value" if part == "test" else "pooled"]
            for name, figure in result["models"][model][part].items()
        }
        again = recomputed(rows, result)
        assert {name: stated[name] for name in again} == pytest.approx(again, abs=1e-9)


def test_the_audit_example_passes_and_finds_its_weak_slice(tmp_path):
    result, _ = review(ROOT / "specs" / "loan-audit.yaml", out=tmp_path)
    assert result["verdict"] == "pass"
    assert [finding["headline"] for finding in result["findings"]] == ["Weak where region is Islands."]
