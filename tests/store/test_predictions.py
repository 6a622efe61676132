"""The figures come out of predictions.parquet again, by scikit-learn."""

import numpy as np
import polars as pl
import pytest
from helpers import review
from sklearn import metrics

from modelreview.store import predictions

ROWS = 240
DRAW = np.random.default_rng(0)
X = DRAW.normal(size=ROWS)
NOISY = X + DRAW.normal(size=ROWS)


def reviewed(tmp_path, task, columns, model, data=None, **keys):
    spec = {"task": task, "data": {"target": "y", **(data or {})}, "models": {"m": model}, **keys}
    result, folder = review({**spec, "diagnostics": {"importance": False}}, {"x": X, **columns}, out=tmp_path)
    return result, pl.read_parquet(folder / "predictions.parquet")


def test_two_classes_with_weights_groups_and_repeats(tmp_path, monkeypatch):
    monkeypatch.setattr(predictions, "_BATCH_CELLS", 700)
    labels = [None, *np.where(NOISY > 0.3, "fraud", "ok")[1:].tolist()]
    columns = {"y": labels, "w": DRAW.uniform(0.5, 2, ROWS), "who": [f"c{row // 3}" for row in range(ROWS)]}
    data = {"positive": "fraud", "weight": "w", "group": "who"}
    result, table = reviewed(
        tmp_path, "classification", columns, {"type": "logistic_regression"}, data, cv={"folds": 3, "repeats": 2}
    )
    assert table["actual"].to_list() == [labels[row] for row in table["row"]]
    assert np.allclose(table["weight"], columns["w"][table["row"]])
    assert table["group"].dtype.is_integer()
    assert table.select(pl.col("part").n_unique().over("group").max()).item() == 1

    def precision(rows):
        return metrics.average_precision_score(rows["actual"] == "fraud", rows["score"], sample_weight=rows["weight"])

    for name, model in result["models"].items():
        test, cv = table.filter(model=name, part="test"), table.filter(model=name, part="cv")
        accuracy = metrics.accuracy_score(test["actual"], test["predicted"], sample_weight=test["weight"])
        assert model["test"]["accuracy"]["value"] == pytest.approx(accuracy, abs=1e-9)
        assert model["test"]["average_precision"]["value"] == pytest.approx(precision(test), abs=1e-9)
        folds = [precision(cv.filter(repeat=repeat, fold=fold)) for repeat in range(2) for fold in range(3)]
        assert model["cv"]["average_precision"]["folds"] == pytest.approx(folds, abs=1e-9)


def test_classes_are_text_and_each_has_its_probability(tmp_path):
    columns = {"y": np.array([1, 2, 10])[np.digitize(NOISY, [-0.6, 0.6])]}
    result, table = reviewed(
        tmp_path, "classification", columns, {"type": "logistic_regression"}, split={"validation": 0.2}
    )
    assert table.columns[5:] == ["actual", "predicted", "p_1", "p_2", "p_10"]
    assert {table[name].dtype for name in ("model", "part", "actual", "predicted")} == {pl.String}
    for part in ("validation", "test"):
        rows = table.filter(model="m", part=part)
        loss = metrics.log_loss(rows["actual"].cast(int), rows.select("p_1", "p_2", "p_10"))
        assert result["models"]["m"][part]["log_loss"]["value"] == pytest.approx(loss, abs=1e-9)


def test_regression(tmp_path):
    result, table = reviewed(tmp_path, "regression", {"y": NOISY}, {"type": "ridge"})
    rows = table.filter(model="m", part="cv")
    pooled = metrics.root_mean_squared_error(rows["actual"], rows["predicted"])
    assert result["models"]["m"]["cv"]["rmse"]["pooled"] == pytest.approx(pooled, abs=1e-9)
    assert sorted(table.filter(model="m")["row"]) == list(range(ROWS))


def test_a_score_where_lower_is_positive_and_there_is_no_threshold(tmp_path):
    columns = {"y": (NOISY < 0).astype(int)}
    result, table = reviewed(tmp_path, "classification", columns, {"score": "x", "higher_is": "negative"})
    rows = table.filter(model="m")
    assert rows["predicted"].null_count() == ROWS
    auc = metrics.roc_auc_score(rows["actual"] == "1", rows["score"])
    assert result["models"]["m"]["test"]["roc_auc"]["value"] == pytest.approx(auc, abs=1e-9)


def test_clusters(tmp_path):
    columns = {"y": np.where(X > 0, "high", "low"), "z": NOISY}
    result, table = reviewed(tmp_path, "clustering", columns, {"type": "dbscan", "params": {"eps": 0.2}})
    assert "-1" in table["predicted"]
    assert table["actual"].to_list() == columns["y"].tolist()
    assert table.filter(predicted="-1").height / ROWS == result["models"]["m"]["clustering"]["noise_share"]
