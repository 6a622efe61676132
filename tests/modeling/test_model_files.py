"""For each format, with the real library, our answers are the model's own."""

import json
import os
import subprocess
import sys

import joblib
import numpy as np
import pandas as pd
import psutil
import pytest
from awkward import CATEGORIES, awkward, encoded
from sklearn import linear_model
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline

from modelreview import modeling
from modelreview.core.errors import InputError

X, NUMBER, Y = awkward()
NATIVE = X.astype(dict.fromkeys(CATEGORIES, "category"))
THREE = np.array(["high", "low", "mid"])[np.searchsorted(np.quantile(NUMBER, [0.3, 0.7]), NUMBER)]
BATCH = (X.word != "a") & (X.zone != 3)  # a later batch, which lacks some categories


@pytest.fixture
def check(fitted, tmp_path):
    def same(file, expected, y=Y, rows=X, *, trust=False, model=None, **keys):
        rows.assign(y=y)[BATCH].to_csv(tmp_path / "rows.csv", index=False)
        task = "regression" if y is NUMBER else "classification"
        data = {"path": str(tmp_path / "rows.csv"), **keys.pop("data", {})}
        run = fitted(None, {"file": str(tmp_path / file), **(model or {})}, task=task, data=data, trust=trust, **keys)
        tested, expected = run.predictions().test, np.asarray(expected)[BATCH]
        found = tested.predicted if y is NUMBER else tested.score
        assert found == pytest.approx(expected[:, 1] if expected.shape[1:] == (2,) else expected, abs=1e-6, rel=1e-6)
        return run

    return same


class Stateless(TransformerMixin, BaseEstimator):
    def fit(self, rows, y=None):
        return self

    def transform(self, rows):
        return np.column_stack([rows.word == " a", rows.word == "N/A", rows.code == "01", rows.month.str[-1] == "2"])


@pytest.mark.parametrize(
    ("model", "rows"),
    [
        (encoded(LogisticRegression()), X),
        (make_pipeline(Stateless(), LogisticRegression()), X),
        (HistGradientBoostingClassifier(max_iter=5), NATIVE),
    ],
    ids=["encoder", "stateless", "native"],
)
def test_a_pickle_gets_each_category_as_it_knows_it(check, fitted, tmp_path, model, rows):
    joblib.dump(model.fit(rows, Y), tmp_path / "m.pkl")
    check("m.pkl", model.predict_proba(rows), trust=True, diagnostics={"importance": True})
    from_frame = fitted(rows.assign(y=Y), {"file": str(tmp_path / "m.pkl")}, trust=True).predictions().test
    assert (from_frame.score == model.predict_proba(rows)[:, 1]).all()


def test_categories_that_look_like_decimals_keep_their_spelling(check, tmp_path):
    rows = X.assign(month=X.month.map({"2024-01": "1.1", "2024-02": "1.10", "2024-03": "2.0"}))
    joblib.dump(model := encoded(LogisticRegression()).fit(rows, Y), tmp_path / "m.pkl")
    check("m.pkl", model.predict_proba(rows), rows=rows, trust=True)


@pytest.mark.parametrize("taken", [["x"], [" x"], ["x", " x"]])
def test_a_name_that_heads_two_columns_is_refused_only_where_the_model_takes_it(check, tmp_path, taken):
    rows = pd.DataFrame({" x": -NUMBER, "x": NUMBER, "z": NUMBER**2})
    joblib.dump(model := LogisticRegression().fit(rows[["z"]], Y), tmp_path / "m.pkl")
    check("m.pkl", model.predict_proba(rows[["z"]]), rows=rows, trust=True)
    joblib.dump(model := LogisticRegression().fit(rows[taken], Y), tmp_path / "m.pkl")
    with pytest.raises(InputError, match=r"several columns called 'x' \(numbers 1 and 2\)"):
        check("m.pkl", model.predict_proba(rows[taken]), rows=rows, trust=True)


def test_rows_with_a_category_that_the_model_does_not_know_are_counted(check, tmp_path):
    model = encoded(LogisticRegression()).fit(X[X.word != "A"], Y[X.word != "A"])
    joblib.dump(model, tmp_path / "m.pkl")
    origin = check("m.pkl", model.predict_proba(X), trust=True).model().origin
    assert (origin.unknown_categories.rows, origin.unknown_categories.columns) == (
        (X.word[BATCH] == "A").sum(),
        ["word"],
    )
    assert f"In {origin.unknown_categories.rows} of the {BATCH.sum()} rows, word held" in origin.notes[0]


def test_gap_words_among_numbers_reach_a_model_in_a_form_that_it_takes(fitted, tmp_path):
    rows = pd.DataFrame({"x": [1.5, np.nan, 4, 2] * 10, "y": np.arange(40.0)})
    model = HistGradientBoostingClassifier(max_iter=2, min_samples_leaf=2).fit(rows[["x"]], rows.y % 4 == 1)
    joblib.dump(model, tmp_path / "m.pkl")
    rows.assign(y=rows.y % 4 == 1).to_csv(tmp_path / "rows.csv", index=False, na_rep="?")
    run = fitted(None, {"file": str(tmp_path / "m.pkl")}, data={"path": str(tmp_path / "rows.csv")}, trust=True)
    assert run.predictions().test.score == pytest.approx(model.predict_proba(rows[["x"]])[:, 1])


def numbered(y):
    return y if y is NUMBER else np.unique(y, return_inverse=True)[1]


@pytest.mark.parametrize(("y", "file"), [(Y, "m.json"), (THREE, "m.ubj"), (NUMBER, "m.json")], ids=["2", "3", "number"])
def test_xgboost(check, fitted, tmp_path, y, file):
    import xgboost

    kind = xgboost.XGBRegressor if y is NUMBER else xgboost.XGBClassifier
    model = kind(n_estimators=5, enable_categorical=True, n_jobs=1).fit(NATIVE, numbered(y))
    model.save_model(tmp_path / file)
    expected = model.predict(NATIVE) if y is NUMBER else model.predict_proba(NATIVE)
    if hasattr(model.get_booster(), "get_categories"):
        check(file, expected, y)
        model.get_booster().save_model(tmp_path / "old.json")
        keys = json.loads((tmp_path / "old.json").read_text())
        keys["learner"]["gradient_booster"]["model"]["cats"] = {"enc": [], "feature_segments": [], "sorted_idx": []}
        (tmp_path / (file := "old.json")).write_text(json.dumps(keys))
    with pytest.raises(InputError, match="only by their numbers"):  # as before 3.1
        check(file, expected, y)
    if y is Y:
        reordered = NATIVE.assign(zone=NATIVE.zone.cat.reorder_categories([12, 3, 7]), y=y)
        with pytest.raises(InputError, match="only by their numbers"):
            fitted(reordered, {"file": str(tmp_path / file)})


@pytest.mark.parametrize("y", [Y, THREE, NUMBER], ids=["2", "3", "number"])
def test_lightgbm(check, tmp_path, y):
    import lightgbm

    kind = lightgbm.LGBMRegressor if y is NUMBER else lightgbm.LGBMClassifier
    model = kind(n_estimators=5, n_jobs=1, verbose=-1, min_data_per_group=5)
    rows = NATIVE.assign(month=NATIVE.month.cat.as_ordered()) if y is THREE else NATIVE
    model.fit(rows, y)
    model.booster_.save_model(tmp_path / "m.txt")
    joblib.dump(model, tmp_path / "m.pkl")
    expected = model.predict(rows) if y is NUMBER else model.predict_proba(rows)
    check("m.txt", expected, y)
    check("m.pkl", expected, y, trust=True)
    if y is Y:
        with pytest.raises(InputError, match="Say which is which"):
            check("m.txt", expected, data={"positive": "no"})
        check("m.txt", expected[:, 0], data={"positive": "no"}, model={"classes": ["no", "yes"]})


@pytest.mark.parametrize(("y", "form"), [(Y, "cbm"), (THREE, "cbm"), (NUMBER, "json")], ids=["2", "3", "number"])
def test_catboost(check, tmp_path, y, form):
    import catboost

    rows, kind = X.fillna({"word": ""}), catboost.CatBoostRegressor if y is NUMBER else catboost.CatBoostClassifier
    model = kind(iterations=8, cat_features=CATEGORIES, verbose=0, thread_count=1, allow_writing_files=False)
    model.fit(rows, y).save_model(tmp_path / f"m.{form}", form)
    check(f"m.{form}", model.predict(rows) if y is NUMBER else model.predict_proba(rows), y, rows)


@pytest.mark.parametrize("form", [bool, str])
def test_catboost_gets_truth_values_and_padded_numbers_as_it_met_them(check, tmp_path, form):
    import catboost

    rows = pd.DataFrame({"flag": np.median(NUMBER) < NUMBER, "zone": X.zone.astype(str).str.zfill(2)})
    met = rows.astype({"flag": form, "zone": int if form is bool else str})
    model = catboost.CatBoostRegressor(
        iterations=8, cat_features=["flag", "zone"], verbose=0, thread_count=1, allow_writing_files=False
    )
    model.fit(met, NUMBER).save_model(tmp_path / "m.cbm")
    check("m.cbm", model.predict(met), NUMBER, rows)


@pytest.fixture
def to_onnx(monkeypatch):
    """The converter imports two classes that scikit-learn 1.10 has dropped, and that no test converts."""
    for name in {"PassiveAggressiveClassifier", "PassiveAggressiveRegressor"} - set(dir(linear_model)):
        monkeypatch.setattr(linear_model, name, type(name, (), {}), raising=False)
    from skl2onnx import to_onnx

    return to_onnx


@pytest.mark.parametrize(("y", "zipmap"), [(Y, True), (THREE, False), (NUMBER, None)], ids=["2", "3", "number"])
def test_onnx(to_onnx, check, tmp_path, y, zipmap):
    rows = X.astype({"amount": np.float32})
    model = encoded(LinearRegression() if y is NUMBER else LogisticRegression()).fit(rows, y)
    options = None if zipmap is None else {LogisticRegression: {"zipmap": zipmap}}
    graph = to_onnx(
        model, rows[1:2].astype(dict.fromkeys(["word", "code", "month", "digits"], object)), options=options
    )
    (tmp_path / "m.onnx").write_bytes(graph.SerializeToString())
    run = check("m.onnx", model.predict(rows) if y is NUMBER else model.predict_proba(rows), y)
    assert run.model().origin.unknown_categories.rows == 0


def test_onnx_with_one_matrix_needs_its_columns_in_order(to_onnx, check, tmp_path):
    rows = X[["amount", "zone"]].fillna(0)
    model = LogisticRegression().fit(rows.to_numpy(np.float32), Y)
    (tmp_path / "m.onnx").write_bytes(to_onnx(model, rows.to_numpy(np.float32)).SerializeToString())
    expected = model.predict_proba(rows.to_numpy())
    with pytest.raises(InputError, match="2 columns without names"):
        check("m.onnx", expected, Y, rows)
    check("m.onnx", expected, Y, rows[["zone", "amount"]], data={"features": ["amount", "zone"]})


def test_mlflow(check, planned, tmp_path, monkeypatch):
    monkeypatch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
    monkeypatch.chdir(tmp_path)
    import mlflow

    model = encoded(LogisticRegression()).fit(X, Y)
    mlflow.sklearn.save_model(model, "plain", pip_requirements=[], serialization_format="cloudpickle")
    assert "--trust" in str(modeling.untrusted_code(planned(X.assign(y=Y), {"file": "plain"}).spec)[0])
    assert len(check("plain", model.predict_proba(X), trust=True).model().origin.sha256) == 64

    class Scorecard(mlflow.pyfunc.PythonModel):
        def predict(self, context, model_input, params=None):
            return 1 / (1 + np.exp(-model_input.amount.fillna(0) - (model_input.word == " a")))

    mlflow.pyfunc.save_model("own", python_model=Scorecard(), pip_requirements=[])
    check("own", Scorecard().predict(None, X), trust=True)


TRAIN = """
import sys, joblib, sklearn, numpy as np
from sklearn.linear_model import LogisticRegression
sys.path.insert(0, sys.argv[1])
from awkward import awkward, encoded
X, _, y = awkward()
model = encoded(LogisticRegression()).fit(X, y)
joblib.dump(model, "m.joblib")
np.savetxt("expected.txt", model.predict_proba(X))
print(sklearn.__version__)
"""


def test_a_pipeline_from_scikit_learn_1_5_is_asked_in_its_own_environment(check, tmp_path):
    python = os.environ.get("MODELREVIEW_OLD_PYTHON") or pytest.skip(
        "MODELREVIEW_OLD_PYTHON names no interpreter with scikit-learn 1.5 and pandas"
    )
    arguments = [python, "-c", TRAIN, os.path.dirname(sys.modules["awkward"].__file__)]  # noqa: PTH120
    assert subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True, check=True).stdout.startswith("1.5")
    expected, before = np.loadtxt(tmp_path / "expected.txt"), set(psutil.Process().children())
    with pytest.raises(InputError, match=r"saved under scikit-learn 1\.5.*key 'python'"):
        check("m.joblib", expected, trust=True)
    with pytest.raises(InputError, match="add --trust"):
        check("m.joblib", expected, model={"python": python})
    run = check("m.joblib", expected, trust=True, model={"python": python}, diagnostics={"importance": True})
    assert "scikit-learn 1.5" in run.model().origin.description and len(run.model().drivers.columns) == 6
    assert set(psutil.Process().children()) <= before


@pytest.mark.parametrize(("python", "words"), [("absent/python", "cannot be run"), (sys.executable, "could not load")])
def test_an_environment_that_cannot_answer_is_told(check, tmp_path, python, words):
    (tmp_path / "m.pkl").write_text("no pickle")
    with pytest.raises(InputError, match=words):
        check("m.pkl", NUMBER, trust=True, model={"python": python})
