"""Models that were made elsewhere: saved in a file, or read from a column."""

import hashlib
import pickle
import subprocess
import sys

import joblib
import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn
import skops.io
from helpers import review
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.svm import SVC

from modelreview import modeling
from modelreview.core.errors import InputError

close = {"abs": 1e-9, "rel": 0}


@pytest.fixture
def frame(synthetic):
    return pd.DataFrame(synthetic(150, columns=2)[0])


@pytest.fixture
def save(tmp_path):
    def saved(model, name="model.joblib"):
        (skops.io.dump if name.endswith(".skops") else joblib.dump)(model, tmp_path / name)
        return {"file": str(tmp_path / name)}

    return saved


def test_a_model_gives_the_same_figures_trained_here_loaded_or_read(frame, save, tmp_path):
    frame["part"] = ["train", "train", "test"] * 50
    train = frame[frame.part == "train"]
    model = make_pipeline(StandardScaler(), LogisticRegression()).fit(train[["x0", "x1"]], train.y)
    frame["p"] = model.predict_proba(frame[["x0", "x1"]])[:, 1]
    models = {"here": {"type": "logistic_regression"}, "file": save(model, "m.skops"), "column": {"probability": "p"}}
    spec = {"task": "classification", "data": {"target": "y"}, "split": {"column": "part"}, "models": models}
    result = review(spec, frame[["x1", "p", "part", "y", "x0"]], out=tmp_path / "out")[0]["models"]
    for name in ("file", "column"):
        for metric, figure in result["here"]["test"].items():
            assert result[name]["test"][metric] == pytest.approx(figure, abs=1e-9)
    assert result["file"]["origin"]["sha256"] == hashlib.sha256((tmp_path / "m.skops").read_bytes()).hexdigest()
    assert result["file"]["origin"]["training_overlap"] == "unknown"


def test_importance_is_on_the_original_columns_and_alike_for_a_saved_model(fitted, synthetic, save):
    table, _, y = synthetic(400, columns=3, classes=0)
    table["kind"] = np.random.default_rng(1).choice(["a", "b", "c"], 400)
    table["y"] = y + 9 * (table["kind"] == "b")
    keys = {"task": "regression", "diagnostics": {"importance": True}, "split": {"test": 0.5}}
    run = fitted(table, {"type": "linear_regression"}, **keys)
    here = run.model().drivers
    assert [column.column for column in here.columns] == ["kind", "x0", "x1", "x2"]
    assert abs(here.columns[-1].mean) < 0.02 and (here.part, here.rows) == ("test", 200)
    train = pd.DataFrame(table).iloc[run.plan.train]
    steps = make_column_transformer((OneHotEncoder(), ["kind"]), remainder="passthrough")
    model = make_pipeline(steps, LinearRegression()).fit(train.drop(columns="y"), train.y)
    there = fitted(table, save(model), trust=True, **keys).model().drivers
    assert [c.mean for c in there.columns] == pytest.approx([c.mean for c in here.columns], abs=1e-6)


def test_of_very_many_columns_the_strongest_are_measured(fitted, synthetic):
    table = dict(reversed(synthetic(600, columns=150, classes=0)[0].items()))
    keys = {"task": "regression", "diagnostics": {"importance": True}, "split": {"validation": 0.1}}
    drivers = fitted(table, {"type": "ridge"}, **keys).model().drivers
    assert ([column.column for column in drivers.columns[:2]], drivers.not_measured) == (["x0", "x1"], 100)


@pytest.mark.parametrize("through_csv", [False, True])
def test_a_saved_encoder_gets_the_types_that_it_was_fitted_on(fitted, save, tmp_path, through_csv):
    random = np.random.default_rng(0)
    choices = {
        "flag": [True, False],
        "zone": [1, 2, 10],
        "code": ["007", "7a"],
        "digits": ["1", "2"],
        "on": [True, False],
    }
    inputs = pd.DataFrame({name: random.choice(values, 200) for name, values in choices.items()})
    inputs["gappy"] = pd.Series(random.choice(["a", "b", None], 200), dtype="str")
    y = random.normal(size=200) + inputs.flag * 3 + inputs.zone
    encoder = (OneHotEncoder(handle_unknown="ignore"), ["flag", "zone", "code", "digits", "gappy"])
    model = make_pipeline(make_column_transformer(encoder, remainder="passthrough"), LinearRegression()).fit(inputs, y)
    table, data = inputs.assign(y=y), {"categorical": ["zone"]}
    if through_csv:
        table.to_csv(tmp_path / "rows.csv", index=False)
        table, data = None, data | {"path": str(tmp_path / "rows.csv")}
    run = fitted(table, save(model), task="regression", data=data, trust=True)
    assert run.predictions().test.predicted == pytest.approx(model.predict(inputs), **close)


def test_a_model_with_its_own_way_for_categories_gets_them(fitted, save):
    inputs = pd.DataFrame({"kind": pd.Categorical(["b", "a", "c"] * 50, ["c", "b", "a"]), "x": np.arange(150.0) % 7})
    y = inputs.kind.cat.codes * 2.0 + inputs.x
    for model in (
        HistGradientBoostingRegressor(max_iter=5),
        __import__("lightgbm").LGBMRegressor(n_jobs=1, verbose=-1),
    ):
        run = fitted(inputs.assign(y=y), save(model.fit(inputs, y)), task="regression", trust=True)
        assert run.predictions().test.predicted == pytest.approx(model.predict(inputs), **close)


def test_a_saved_models_classes_are_matched_by_name(fitted, synthetic, save):
    frame = pd.DataFrame(synthetic(classes=3)[0])
    frame["y"] = np.array(["1", "2", "10"])[frame.y]
    inputs = frame.drop(columns="y")
    model = SVC().fit(inputs, frame.y)
    tested = fitted(frame, save(model), trust=True).predictions().test
    assert tested.score == pytest.approx(model.decision_function(inputs)[:, [0, 2, 1]], **close)
    assert (np.array(tested.classes)[tested.predicted] == model.predict(inputs)).all()


def test_a_saved_threshold_is_used_unless_the_spec_states_one(fitted, frame, save):
    model = FixedThresholdClassifier(LogisticRegression(), threshold=0.2).fit(frame[["x0", "x1"]], frame.y)
    assert fitted(frame, save(model), trust=True).model().threshold == 0.2
    assert fitted(frame, save(model), trust=True, threshold=0.4).model().threshold == 0.4


class Tripwire:
    def __reduce__(self):
        return exec, ("raise AssertionError('the pickle ran')",)


def test_files_that_could_run_code_need_trust(planned, fitted, frame, save, tmp_path):
    (tmp_path / "model.pkl").write_bytes(pickle.dumps(Tripwire()))
    with_function = make_pipeline(FunctionTransformer(abs), LogisticRegression()).fit(frame[["x0"]], frame.y)
    for model, words in (({"file": str(tmp_path / "model.pkl")}, "pickle"), (save(with_function, "f.skops"), "abs")):
        assert words in str(modeling.untrusted_code(planned(frame, model).spec)[0])
        with pytest.raises(InputError, match="add --trust"):
            fitted(frame, model)
    assert fitted(frame, model, trust=True).predictions().test.score == pytest.approx(
        with_function.predict_proba(frame[["x0"]])[:, 1]
    )
    (tmp_path / "disguised.skops").write_bytes(pickle.dumps(Tripwire()))
    with pytest.raises(InputError, match="could not be loaded as a model: BadZipFile"):
        fitted(frame, {"file": str(tmp_path / "disguised.skops")})


@pytest.mark.parametrize("name", ["old.joblib", "old.skops"])
def test_a_model_from_another_version_is_refused(fitted, frame, save, monkeypatch, name):
    with monkeypatch.context() as patched:
        patched.setattr(sklearn.base, "__version__", "1.2.3")
        model = save(LogisticRegression().fit(frame[["x0"]], frame.y), name)
    with pytest.raises(InputError, match=rf"scikit-learn 1\.2\.3, and this is {sklearn.__version__}.*to a column"):
        fitted(frame, model, trust=True)


def test_a_saved_model_that_does_not_fit_the_data_is_refused(fitted, frame, save):
    inputs = frame[["x0", "x1"]]
    cases = {
        "needs the column 'x_1', which is missing. Is it 'x1'": LogisticRegression().fit(
            inputs.rename(columns={"x1": "x_1"}), frame.y
        ),
        "without names": LogisticRegression().fit(inputs.to_numpy(), frame.y),
        "predicts the classes 'a', 'b'": LogisticRegression().fit(inputs, np.where(frame.y, "a", "b")),
        "takes the target": LogisticRegression().fit(frame, frame.y),
        "not a fitted classifier": LinearRegression().fit(inputs, frame.y),
        "holds a dict": {},
    }
    for words, model in cases.items():
        with pytest.raises(InputError, match=words):
            fitted(frame, save(model), trust=True)
    run = fitted(frame, save(cases["without names"]), data={"features": ["x0", "x1"]}, trust=True)
    assert run.test("accuracy") == cases["without names"].score(inputs.to_numpy(), frame.y)


def test_unlabelled_and_reference_rows_are_answered(fitted, frame, save, tmp_path):
    model = LogisticRegression().fit(frame[["x0", "x1"]], frame.y)
    frame["p"] = model.predict_proba(frame[["x0", "x1"]])[:, 1]
    frame[:20].to_csv(tmp_path / "reference.csv", index=False)
    models = {"file": save(model), "column": {"probability": "p"}}
    keys = {"reference": {"path": str(tmp_path / "reference.csv")}, "trust": True}
    table = pl.DataFrame({name: frame[name].to_numpy() for name in frame})
    late = table.with_columns(y=pl.when(pl.int_range(150) >= 30).then("y"))
    run = fitted(late, models=models | {"here": {"type": "logistic_regression"}}, **keys)
    for name, tolerance in (("file", 1e-9), ("column", 1e-9), ("here", 0.2)):
        assert run.predictions(name).unlabelled.score == pytest.approx(frame.p[:30], abs=tolerance)
        assert run.predictions(name).reference.score == pytest.approx(frame.p[:20], abs=tolerance)
    run = fitted(table.with_columns(y=pl.lit(None, pl.Int64)), models=models, data={"positive": "1"}, **keys)
    for name in models:
        assert run.predictions(name).test is None and run.model(name).threshold == 0.5
        assert run.predictions(name).unlabelled.score == pytest.approx(frame.p, **close)


def test_a_column_that_scores_only_the_test_rows_has_no_cross_validated_figures(fitted, synthetic):
    table = synthetic()[0] | {"part": ["train", "test"] * 60, "p": [None, 0.3, None, 0.6] * 30}
    keys = {"models": {"here": {"type": "knn"}, "m": {"probability": "p"}}, "split": {"column": "part"}}
    assert fitted(table, **keys).predictions().cv is None
    with pytest.raises(InputError, match="gaps in the training rows"):
        fitted(table, threshold={"maximize": "f1"}, **keys)


def test_a_review_of_columns_copies_none_and_imports_no_scikit_learn(fitted, tmp_path):
    table = {"p": [0.2, 0.7, 0.4, 0.9] * 5, "y": [0, 1, 1, 0] * 5}
    run = fitted(table, {"probability": "p"})
    assert np.shares_memory(run.predictions().test.score, run.dataset.outputs["m"].score)
    assert run.predictions("baseline").test.score.strides == (0,)
    spec = {"task": "classification", "data": {"target": "y"}, "models": {"m": {"probability": "p"}}}
    spec |= {"split": {"test": 0.5}, "threshold": {"maximize": "f1"}}
    script = (
        f"import sys, modelreview, polars; modelreview.run({spec}, data=polars.DataFrame({table}), formats=['json']); "
        "print([name for name in ('sklearn', 'scipy.stats', 'joblib') if name in sys.modules])"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert done.stdout.strip() == "[]"
