"""--save-model and predict, and models whose code is the user's own."""

import json
import pickle
import subprocess
import sys

import joblib
import numpy as np
import pandas as pd
import polars as pl
import pytest
from awkward import awkward, encoded
from helpers import command
from sklearn.linear_model import LogisticRegression

import modelreview
from modelreview import InputError
from modelreview.core.progress import Progress
from modelreview.families.table import FAMILIES
from modelreview.modeling.export.unpickling import NeedsTrustError, load_without_trust
from modelreview.runner.options import RunOptions
from modelreview.runner.predict import predict
from modelreview.runner.verify import verify_run

X, NUMBER, Y = awkward()
X = X.drop(columns="month").assign(flag=NUMBER > 5)
PLAIN = {"importance": False, "effects": False, "segments": False}
COLUMNS = ["word", "code", "zone", "digits"]


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    loaded = set(sys.modules)

    def saved(model, y=Y, *, trust=False, jobs=1, rows=X, text=(), **keys):
        (rows if y is None else rows.assign(y=y)).to_csv(tmp_path / "rows.csv", index=False)
        task = "clustering" if y is None else "regression" if y.dtype == float else "classification"
        data = {"path": "rows.csv", "target": None if y is None else "y", "categorical": ["zone", "code"], "text": text}
        spec = {"task": task, "data": data, "models": {"m": model}, "diagnostics": PLAIN, **keys}
        spec |= {} if y is None or "file" in model else {"split": {"validation": 0.2}}
        (tmp_path / "spec.yaml").write_text(json.dumps(spec))
        options = {"formats": ["json"], "jobs": jobs, "trust": trust, "save_model": True}
        return modelreview.run(tmp_path / "spec.yaml", out=tmp_path / "runs", **options)

    yield saved
    for name in {"mine", "models", "lib", "lib.prep"} - loaded:
        sys.modules.pop(name, None)


def assert_predicts_as_in_the_run(review, folder, trust=False, rows=X):
    tested = review.table("predictions").query("model == 'm' and part == 'test'")
    rows.iloc[tested.row, ::-1].to_csv(folder / "new.csv", index=False)
    predict(review.folder, folder / "new.csv", folder / "scored.parquet", trust=trust)
    scored = pl.read_parquet(folder / "scored.parquet")
    assert scored.columns[1:] == [name for name in tested if name in ("predicted", "score") or name.startswith("p_")]
    for name in scored.columns[1:]:
        assert scored[name].to_list() == pytest.approx(tested[name].tolist(), abs=1e-9)
    return tested


THREE = np.array([10, 2, 7])[np.searchsorted(np.quantile(NUMBER, [0.3, 0.7]), NUMBER)]
QUICK = {"n_estimators": 3, "n_clusters": 3, "n_components": 2}
# One of each kind of pickle.
KINDS = ("knn", "random_forest", "gradient_boosting", "mlp", "kernel_smoothing", "kmeans")
SAVED = [(name, FAMILIES[name].tasks[0]) for name in KINDS]


@pytest.mark.parametrize(
    ("kind", "task"), [*SAVED, ("xgboost.XGBClassifier", "three"), ("lightgbm.LGBMClassifier", "three")]
)
def test_predict_gives_the_runs_own_predictions_without_trust(run, tmp_path, kind, task):
    known = FAMILIES[kind].parameters(task) if kind in FAMILIES else ["n_estimators"]
    params = {name: value for name, value in QUICK.items() if name in known}
    params |= {"max_iter": 5} if kind == "mlp" else {}
    y = {"classification": Y, "regression": NUMBER, "clustering": None, "three": THREE}[task]
    assert_predicts_as_in_the_run(run({"type": kind, "params": params}, y), tmp_path)


@pytest.mark.parametrize(
    ("model", "y"),
    [
        ({"type": "hist_gradient_boosting", "params": {"max_iter": 3}, "preprocess": {"encode": "native"}}, THREE),
        ({"type": "svm", "calibrate": "sigmoid", "threshold": 0.3, "preprocess": {"encode": "target"}}, Y),
        ({"type": "logistic_regression", "calibrate": "isotonic", "preprocess": {"select": 9}}, Y),
        ({"type": "ridge", "transform": "log"}, np.exp(NUMBER / 4)),
    ],
    ids=["native", "target", "isotonic", "log"],
)
def test_every_step_is_saved_with_dates_and_text(run, tmp_path, model, y):
    notes = [None if row % 17 == 0 else f"call {row % 7} went {label} today" for row, label in enumerate(Y)]
    towns = [f"t{row % 140}" for row in range(len(X))]
    rows = X.assign(
        town=towns, note=notes, day=pd.date_range("2024-01-01", periods=len(X), freq="37h")[np.arange(len(X)) * 7 % 100]
    )
    assert_predicts_as_in_the_run(run(model, y, rows=rows, text=["note"]), tmp_path, rows=rows)


def test_the_saved_pipeline_takes_the_raw_file_and_keeps_its_threshold_without_modelreview(run, tmp_path):
    for _ in range(2):  # the second run comes from the cache
        review = run({"type": "logistic_regression"}, threshold={"min_recall": 0.99})
    tested = assert_predicts_as_in_the_run(review, tmp_path)
    assert review.model.threshold < 0.4
    script = (
        "import json, pickle, sys, pandas; sys.modules['modelreview'] = None\n"
        "model, rows = pickle.load(open(sys.argv[1], 'rb')), pandas.read_csv('new.csv', dtype={'code': str})\n"
        "print(json.dumps([list(model.predict(rows)), list(model.predict_proba(rows)[:, 1])]))"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, review.folder / "model.pkl"], cwd=tmp_path, capture_output=True
    )
    labels, scores = json.loads(done.stdout)
    assert labels == tested.predicted.tolist() and scores == pytest.approx(tested.score.tolist(), abs=1e-9)


def test_predict_names_what_is_wrong(run, tmp_path):
    folder, new, output = run({"type": "ridge"}).folder, tmp_path / "new.csv", tmp_path / "scored.csv"
    X.drop(columns="amount").to_csv(new, index=False)
    done = command("predict", folder, new, "--output", output)
    assert done.returncode == 2 and "'amount'" in done.stderr and not output.exists()
    for wrong, words in ((new, "would replace"), (folder / "a.csv", "inside a run"), (tmp_path / "a.txt", "no format")):
        with pytest.raises(InputError, match=words):
            predict(folder, new, wrong, trust=False)
    (folder / "model.pkl").write_bytes(pickle.dumps(None))
    with pytest.raises(InputError, match=r"model\.pkl was changed"):
        predict(folder, new, output, trust=True)
    plain = modelreview.run(tmp_path / "spec.yaml", out=tmp_path / "runs", formats=["json"], jobs=1).folder
    assert not list(plain.glob("model*"))
    with pytest.raises(InputError, match="--save-model"):
        predict(plain, new, output, trust=False)


@pytest.mark.parametrize("value", [print, getattr, pd.read_csv, np.load, joblib.Memory, pd.DataFrame.to_csv])
def test_a_saved_pickle_that_names_anything_else_needs_trust(tmp_path, value):
    (tmp_path / "model.pkl").write_bytes(pickle.dumps(value))
    with pytest.raises(NeedsTrustError):
        load_without_trust(tmp_path / "model.pkl")


def test_a_model_from_a_file_is_kept_too(run, tmp_path):
    joblib.dump(encoded(LogisticRegression(), COLUMNS).fit(X, Y), tmp_path / "m.joblib")
    review = run({"file": "m.joblib", "threshold": 0.3}, trust=True)
    (tmp_path / "m.joblib").unlink()
    assert_predicts_as_in_the_run(review, tmp_path, trust=True)


FACTORY = """
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer


def flags(rows):
    from lib.prep import SPELLING

    return (rows[["word", "code"]] == [SPELLING, "1"]).to_numpy(float)


def make():
    return Pipeline([("flags", FunctionTransformer(flags)), ("model", LogisticRegression())])
"""
ESTIMATOR = """
import numpy as np
from lib import prep


class Constant:
    def fit(self, rows, y):
        return self

    def predict(self, rows):
        return np.full(len(rows), len(prep.SPELLING))
"""


@pytest.mark.parametrize(
    ("model", "y", "jobs"),
    [({"factory": "models.py:make", "tune": {"model__C": [0.1, 1]}}, Y, 2), ({"type": "mine.Constant"}, NUMBER, 1)],
    ids=["factory", "type"],
)
def test_the_users_code_is_trusted_recorded_found_again_and_never_stale(run, tmp_path, model, y, jobs):
    (tmp_path / "lib").mkdir()
    files = {"models.py": FACTORY, "mine.py": ESTIMATOR, "lib/prep.py": "SPELLING = 'a'"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match="add --trust"):
        run(model, y)
    first = run(model, y, trust=True, jobs=jobs)
    assert sorted(first.record.code) == ["lib/prep.py", "models.py" if "factory" in model else "mine.py"]
    with pytest.raises(InputError, match="add --trust"):
        assert_predicts_as_in_the_run(first, tmp_path)
    assert_predicts_as_in_the_run(first, tmp_path, trust=True)
    if "type" in model:  # a process of its own has not loaded the module yet
        assert command("verify", first.folder, "--rerun", "--trust", "--jobs", 1).returncode == 0
    else:
        assert not verify_run(first.folder, RunOptions(trust=True, jobs=1), Progress()).faults

    (tmp_path / "lib/prep.py").write_text("SPELLING = ' a'")
    assert "prep.py (code) has changed" in verify_run(first.folder, RunOptions(trust=True), Progress()).faults[0]
    for name in ("mine", "lib", "lib.prep"):  # as in a new process
        sys.modules.pop(name, None)
    assert run(model, y, trust=True).model.test != first.model.test
