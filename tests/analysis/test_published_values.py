"""Figures that pROC, yardstick and scikit-learn's documentation publish."""

import polars as pl
import pytest
from helpers import review

from modelreview.analysis.comparisons import corrected_t
from modelreview.analysis.distributions import critical


def test_proc(shared_data, tmp_path):
    spec = {
        "task": "classification",
        "data": {"path": str(shared_data / "aSAH.csv"), "target": "outcome", "positive": "Poor"},
        "models": {name: {"score": name} for name in ("wfns", "s100b", "ndka")},
    }
    result, _ = review(spec, out=tmp_path)
    areas = [result["models"][name]["test"]["roc_auc"] for name in spec["models"]]
    assert [area["value"] for area in areas] == pytest.approx(
        [0.823678861789, 0.731368563686, 0.611957994580], abs=1e-11
    )
    assert [area["se"] ** 2 for area in areas] == pytest.approx(
        [0.001469914709, 0.002668682457, 0.003190810549], abs=1e-11
    )
    p_values = {c["b"]: c["p_value"] for c in result["comparisons"] if c["metric"] == "roc_auc"}
    assert (p_values["s100b"], p_values["ndka"]) == pytest.approx((0.027175782229, 0.005145579707), abs=1e-11)


def test_yardstick(shared_data, tmp_path):
    spec = {
        "task": "classification",
        "data": {"path": str(shared_data / "two_class_example.csv"), "target": "truth", "positive": "Class1"},
        "models": {"model": {"probability": "Class1"}},
        "metrics": ["kappa"],
    }
    test = {name: figure["value"] for name, figure in review(spec, out=tmp_path)[0]["models"]["model"]["test"].items()}
    assert (test["accuracy"], test["kappa"], test["log_loss"]) == pytest.approx((0.838, 0.675, 0.328), abs=5e-4)
    assert (test["roc_auc"], test["brier"]) == pytest.approx((0.939313857390, 0.10561859), abs=1e-8)


def test_corrected_resampled_t(shared_data):
    folds = pl.read_csv(shared_data / "moons-fold-auc.csv")
    found = corrected_t((folds["rbf"] - folds["linear"]).to_list(), 10 / 90)
    se = (found.high - found.difference) / critical(99)
    assert (found.difference / se, found.p_value / 2) == pytest.approx((0.750, 0.227), abs=5e-4)
