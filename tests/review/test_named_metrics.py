"""Metrics as a spec names them."""

import numpy as np
import pytest
from helpers import review
from sklearn import metrics as sk
from synthetic import scored_spec, scored_table

from modelreview import InputError


def claims(rows=1500):
    generator = np.random.default_rng(0)
    risk = generator.normal(size=rows)
    tariff = 100 * np.exp(0.8 * risk)
    return {
        "risk": risk,
        "y": generator.gamma(generator.poisson(tariff / 1000), 1000),
        "fair": tariff,
        "half": tariff / 2,
    }


def tariffs(**keys):
    models = {name: {"prediction": name} for name in ("fair", "half")}
    return {"task": "regression", "data": {"target": "y"}, "models": models, **keys}


def test_other_names_stand_beside_the_usual_ones(tmp_path):
    gates = [{"metric": "sensitivity", "min": 0.3, "each": "region"}, {"metric": "ppv", "beats": "baseline"}]
    result, folder = review(scored_spec(metric="auc", gates=gates), scored_table(600), out=tmp_path, formats=["html"])
    test = result["models"]["vendor"]["test"]
    assert [test[name] for name in ("auc", "sensitivity", "ppv")] == [
        test[n] for n in ("roc_auc", "recall", "precision")
    ]
    assert [gate["status"] for gate in result["gates"]] == ["pass", "pass"]
    assert result["metrics"]["recall"]["label"] == "Sensitivity"
    assert "Sensitivity" in (folder / "report.html").read_text(encoding="utf-8")


def test_claims_are_judged_by_deviance(tmp_path):
    table = claims()
    spec = tariffs(metrics=[{"name": "tweedie_deviance", "power": 1.3}])
    result, _ = review(spec, table, out=tmp_path)
    fair, half = ({name: f["value"] for name, f in result["models"][m]["test"].items()} for m in ("fair", "half"))
    assert result["metric"] == "poisson_deviance"
    assert half["mae"] < fair["mae"]
    assert half["poisson_deviance"] > fair["poisson_deviance"]
    assert (half["actual_to_expected"], half["gini"]) == pytest.approx((2 * fair["actual_to_expected"], fair["gini"]))
    assert fair["tweedie_deviance"] == pytest.approx(sk.mean_tweedie_deviance(table["y"], table["fair"], power=1.3))


def test_a_model_that_may_predict_under_zero_is_selected_by_rmse(tmp_path):
    table = claims(300)
    result, _ = review(tariffs(), table | {"half": table["half"] - 20}, out=tmp_path)
    assert result["metric"] == "rmse"


def test_a_recovery_leaves_claims_their_metrics(tmp_path):
    table = claims(300)
    table["y"][0] = -50
    result, _ = review(tariffs(), table, out=tmp_path)
    assert list(result["metrics"])[:3] == ["rmse", "actual_to_expected", "gini"]


def test_a_metric_that_is_best_at_one_tunes(tmp_path):
    model = {"type": "logistic_regression", "tune": {"C": [0.002, 1]}}
    spec = scored_spec(metric="calibration_slope", data={"target": "y", "features": ["x"]}, models={"m": model})
    result, _ = review(spec, scored_table(600), out=tmp_path)
    assert result["models"]["m"]["params"]["C"] == 1


def test_a_domain_metric_may_take_a_seldom_reported_name(tmp_path):
    spec = scored_spec(metrics=[{"name": "npv", "values": {"true_positive": 50}}], gates=[{"metric": "npv", "min": 5}])
    assert review(spec, scored_table(200), out=tmp_path)[0]["verdict"] == "pass"


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        (scored_spec(metric="selection_rate"), "cannot select"),
        (scored_spec(threshold={"maximize": "selection_rate"}), "cannot set a threshold"),
        (scored_spec(threshold={"maximize": "net_benefit"}), "takes the threshold as given"),
        (scored_spec(metrics=[{"name": "d", "power": 1.5}]), "for regression"),
        (scored_spec(metrics=[{"name": "recall", "values": {"true_positive": 1}}]), "is taken"),
        (tariffs(metrics=[{"name": "tweedie_deviance", "power": 0.5}]), "0, or 1 or more"),
    ],
)
def test_a_metric_that_cannot_do_the_job_is_refused(tmp_path, spec, words):
    with pytest.raises(InputError, match=words):
        review(spec, scored_table(50), out=tmp_path)
