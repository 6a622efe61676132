"""The figures of a clinical paper, and those of a review with no test set."""

import numpy as np
import polars as pl
import pytest
from helpers import review
from reported import report_of, words_of
from sklearn.metrics import roc_auc_score
from synthetic import scored_spec, scored_table


@pytest.fixture(scope="module")
def table():
    return scored_table(1500)


@pytest.fixture(scope="module")
def reviewed(table, tmp_path_factory):
    diagnostics = {"decision_curve": True, "inputs_by_outcome": True}
    spec = scored_spec(diagnostics=diagnostics, slices=[{"column": "x", "at": [-1, 0.5]}], threshold=0.3)
    result, folder = review(spec | {"metrics": ["sensitivity", "ppv"]}, table, out=tmp_path_factory.mktemp("run"))
    return result["models"]["vendor"], words_of(report_of(folder))


def test_the_decision_curve(reviewed):
    # From dcurves 1.1.7: dca(data, outcome="y", modelnames=["p"], thresholds=...).
    expected = {0.02: 0.312204082, 0.1: 0.258740741, 0.3: 0.162761905, 0.5: 0.085333333, 0.8: 0.005333333}
    curve = reviewed[0]["charts"]["net_benefit"]
    found = dict(zip(curve["x"], curve["y"], strict=True))
    assert {at: found[at] for at in expected} == pytest.approx(expected, abs=1e-6)


def test_the_smoothed_calibration_curve(reviewed, table):
    from statsmodels.nonparametric.smoothers_lowess import lowess

    curve = reviewed[0]["charts"]["calibration"]["smoothed"]
    assert curve["y"] == pytest.approx(lowess(table["y"], table["p"], it=0, xvals=curve["x"]).clip(0, 1), abs=1e-4)


def test_the_inputs_by_outcome(reviewed, table):
    found, y = reviewed[0]["inputs_by_outcome"], table["y"] == 1
    rows = {(row["column"], row["value"]): row for row in found["rows"]}
    assert found["classes"] == {"0": (~y).sum(), "1": y.sum()}
    yes, no = table["x"][y], table["x"][~y]
    assert rows["x", None]["quartiles"][1] == pytest.approx(np.percentile(yes, [25, 50, 75]), abs=0.005)
    assert rows["x", None]["difference"] == pytest.approx(
        (yes.mean() - no.mean()) / np.sqrt((yes.var() + no.var()) / 2)
    )
    assert rows["region", "east"]["rows"] == [(table["region"][among] == "east").sum() for among in (~y, y)]


def test_the_users_own_cut_points_and_words(reviewed, table):
    model, words = reviewed
    sizes = np.histogram(table["x"], [-np.inf, -1, 0.5, np.inf])[0].tolist()
    labels = ["under -1", "-1 to under 0.5", "0.5 and over"]
    assert {label: part["rows"] for label, part in model["slices"]["x"].items()} == dict(
        zip(labels, sizes, strict=True)
    )
    assert "PPV against sensitivity" in words
    assert "'Recall'" not in words


def test_with_no_test_rows_the_folds_give_slices_and_intervals(table, tmp_path):
    spec = scored_spec(models={"fitted": {"type": "logistic_regression"}}, split={"test": 0}, slices=["region"])
    spec |= {"data": {"target": "y", "features": ["x"]}, "cv": {"folds": 3, "nested": True}}
    result, folder = review(spec | {"threshold": {"maximize": "f1"}}, table, out=tmp_path)
    model = result["models"]["fitted"]
    score = (
        pl.read_parquet(folder / "predictions.parquet")
        .filter(model="fitted", part="cv")
        .sort("row")["score"]
        .to_numpy()
    )
    east, area = table["region"] == "east", model["out_of_fold"]["roc_auc"]
    assert area["low"] < area["value"] == pytest.approx(roc_auc_score(table["y"], score))
    in_slice = model["slices"]["region"]["east"]["metrics"]["roc_auc"]["value"]
    assert in_slice == pytest.approx(roc_auc_score(table["y"][east], score[east]))
    words = words_of(report_of(folder))
    assert "these out-of-fold figures" in words
    assert "each fold chose its own threshold in" in words
