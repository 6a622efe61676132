"""A fit can be reproduced by hand with scikit-learn."""

import gc
import pickle
import subprocess
import sys
import tracemalloc
import weakref
from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import ColumnTransformer, make_column_transformer
from sklearn.decomposition import PCA
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import (
    MinMaxScaler,
    OneHotEncoder,
    PolynomialFeatures,
    RobustScaler,
    StandardScaler,
)
from sklearn.svm import SVC

from modelreview import modeling
from modelreview.core.errors import InputError

LOGISTIC = {"type": "logistic_regression"}
close = {"abs": 1e-9, "rel": 0}


def test_a_mixed_table_is_preprocessed_inside_each_fold(fitted, synthetic):
    table, _, y = synthetic(150)
    random = np.random.default_rng(1)
    table["x0"] = np.where(random.random(150) < 0.2, np.nan, table["x0"])
    table["kind"] = [*random.choice(["a", "b", "c", None], 149), "only once"]
    run = fitted(table, LOGISTIC)
    steps = make_column_transformer(
        (make_pipeline(SimpleImputer(strategy="median"), StandardScaler()), ["x0", "x1", "x2", "x3"]),
        (OneHotEncoder(handle_unknown="ignore"), ["kind"]),
    )
    by_hand = make_pipeline(steps, LogisticRegression(max_iter=1000))
    expected = cross_val_score(by_hand, pd.DataFrame(table), y, cv=run.folds, scoring="neg_log_loss")
    assert run.cv("log_loss").folds == pytest.approx(-expected, **close)


@pytest.mark.parametrize(
    ("preprocess", "steps"),
    [
        ({"scale": False}, []),
        ({"scale": "minmax", "polynomial": 2}, [MinMaxScaler(), PolynomialFeatures(2, include_bias=False)]),
        ({"scale": "robust", "select": 3, "pca": 2}, [RobustScaler(), SelectKBest(k=3), PCA(2)]),
    ],
)
def test_each_step_is_scikit_learns(fitted, synthetic, preprocess, steps):
    table, matrix, y = synthetic()
    run = fitted(table, LOGISTIC | {"preprocess": preprocess})
    by_hand = make_pipeline(*steps, LogisticRegression(max_iter=1000)).fit(matrix[run.plan.train], y[run.plan.train])
    assert run.predictions().test.score == pytest.approx(by_hand.predict_proba(matrix[run.plan.test])[:, 1], **close)


def test_a_forest_gets_the_seed_and_its_rows_in_the_files_order(fitted, synthetic):
    table, matrix, y = synthetic(classes=3)
    run = fitted(table, {"type": "random_forest", "params": {"n_estimators": 7}}, seed=3, jobs=2)
    by_hand = RandomForestClassifier(7, random_state=3).fit(matrix[run.plan.train], y[run.plan.train])
    assert (run.predictions().test.score == by_hand.predict_proba(matrix[run.plan.test])).all()


def test_a_decision_function_is_turned_to_a_positive_class_that_sorts_first(fitted, synthetic):
    table, matrix, y = synthetic()
    labels = table["y"] = np.where(y, "fraud", "ok")
    weights = {"fraud": 3}
    model = {"type": "svm", "params": {"class_weight": weights}, "preprocess": {"scale": False}}
    run = fitted(table, model, data={"positive": "fraud"})
    by_hand = SVC(class_weight=weights).fit(matrix[run.plan.train], labels[run.plan.train])
    tested = run.predictions().test
    assert tested.score == pytest.approx(-by_hand.decision_function(matrix[run.plan.test]), **close)
    assert (np.array(tested.classes)[tested.predicted] == by_hand.predict(matrix[run.plan.test])).all()
    assert (run.model().threshold, run.test("log_loss")) == (0, None)


@pytest.mark.parametrize("kind", ["logistic_regression", "xgboost.XGBClassifier"])
def test_probabilities_are_aligned_when_the_training_rows_lack_a_class(fitted, synthetic, kind):
    table, _, y = synthetic(classes=3, signal=5)
    table["part"] = np.where((y == 1) | (np.arange(120) < 30), "test", "train")
    tested = fitted(table, {"type": kind}, split={"column": "part"}, cv={"folds": 2}).predictions().test
    assert not tested.score[:, 1].any()
    assert (tested.predicted[tested.actual != 1] == tested.actual[tested.actual != 1]).mean() > 0.9


def test_weight_two_trains_as_a_repeated_row(fitted, synthetic):
    table, _, _ = synthetic(80, classes=0)
    table["x1"][::7] = np.nan
    table["part"] = np.array(["train", "train", "validation", "test"] * 20)
    weight = np.random.default_rng(0).integers(0, 4, 80)
    keys = {"task": "regression", "split": {"column": "part"}}
    model = {"type": "ridge", "tune": {"alpha": [1, 30]}}
    weighted = fitted(table | {"w": weight}, model, data={"weight": "w"}, **keys)
    repeated = fitted({name: np.repeat(values, weight) for name, values in table.items()}, model, **keys)
    for name in ("m", "baseline"):
        assert weighted.test("rmse", name) == pytest.approx(repeated.test("rmse", name), **close)
    values = [[candidate.value for candidate in run.model().candidates] for run in (weighted, repeated)]
    assert values[0] == pytest.approx(values[1], **close)


def test_the_baseline_learns_from_each_folds_training_rows(fitted, synthetic):
    table, matrix, y = synthetic(classes=0)
    run = fitted(table, {"type": "linear_regression"}, task="regression")
    expected = cross_val_score(DummyRegressor(), matrix, y, cv=run.folds, scoring="neg_root_mean_squared_error")
    assert run.cv("rmse", "baseline").folds == pytest.approx(-expected, **close)


def test_the_baseline_ranks_at_chance_when_some_folds_lack_a_class(fitted, synthetic):
    table = synthetic()[0] | {"y": [1] * 4 + [0] * 116}
    figure = fitted(table, {"type": "logistic_regression"}).cv("roc_auc", "baseline")
    assert None in figure.folds
    assert figure.value == 0.5


def test_leave_one_out_gives_the_published_errors(fitted, shared_data):
    data = {"path": str(shared_data / "islp-Auto.csv"), "target": "mpg", "features": ["horsepower"]}
    model = {
        "type": "linear_regression",
        "preprocess": {"scale": False},
        "tune": {"preprocess.polynomial": [1, 2, 3, 4]},
    }
    run = fitted(None, model, task="regression", data=data, split={"test": 0}, cv={"folds": "loo"}, metric="mse")
    published = [24.23151352, 19.24821312, 19.33498406, 19.42443030]
    assert [candidate.value for candidate in run.model().candidates] == pytest.approx(published, abs=1e-7)
    assert run.cv("mse").value == pytest.approx(published[1], abs=1e-7)
    assert run.predictions().test is None


def test_a_date_is_a_feature(fitted):
    days = [date(2020, 1, 1) + timedelta(int(day)) for day in np.random.default_rng(0).integers(0, 900, 200)]
    run = fitted({"on": days, "y": [day.weekday() > 4 for day in days]}, {"type": "decision_tree"})
    assert run.test("accuracy") == 1


def test_a_column_that_one_fold_alone_has_is_counted(fitted, synthetic):
    table = synthetic(50)[0] | {"rare": [1e9] + [None] * 49}
    run = fitted(table, {"type": "knn"}, data={"features": ["x0", "rare"]}, split={"test": 0})
    assert run.model().origin.notes == [
        "The column 'rare' was empty in the training rows of 1 of its fits, which left it out."
    ]


def test_a_category_with_very_many_values_takes_little_memory(fitted, synthetic):
    table = synthetic(40_000, columns=2)[0] | {"code": [f"c{row // 2}" for row in range(40_000)]}
    tracemalloc.start()
    run = fitted(table, LOGISTIC, data={"features": ["x0", "code"]}, split={"validation": 0.2})
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 150e6 and run.test("roc_auc") > 0.8


def test_a_fit_that_stops_short_says_so(fitted, synthetic):
    run = fitted(synthetic()[0], LOGISTIC | {"params": {"max_iter": 1}})
    assert run.model().origin.notes[0].startswith("6 of its fits stopped at max_iter")


@pytest.mark.parametrize("path", ["xgboost.XGBClassifier", "lightgbm.LGBMClassifier"])
def test_boosting_libraries_match_their_own_fits(fitted, synthetic, path):
    table, matrix, y = synthetic(200)
    matrix[::9, 0] = np.nan
    run = fitted(table, {"type": path, "tune": {"n_estimators": [3, 10]}}, cv={"folds": 2})
    package, name = path.split(".")
    by_hand = getattr(__import__(package), name)(**run.model().params, random_state=0, n_jobs=1)
    by_hand.fit(matrix[run.plan.train], y[run.plan.train])
    assert run.predictions().test.score == pytest.approx(by_hand.predict_proba(matrix[run.plan.test])[:, 1], **close)


@pytest.mark.parametrize(
    ("model", "keys", "words"),
    [
        ({"type": "sklearn.naive_bayes.GaussianNb"}, {}, "Did you mean 'GaussianNB'"),
        ({"type": "sklearn.naive_bays.GaussianNB"}, {}, "Did you mean 'naive_bayes'"),
        ({"type": "sklearn.naive_bayes.GaussianNB", "params": {"prior": None}}, {}, "Did you mean 'priors'"),
        ({"type": "xgboost.XGBClassifier", "tune": {"max_dept": [1, 2]}}, {}, "Did you mean 'max_depth'"),
        ({"type": "lightgbm.LGBMClassifier", "params": {"forcedsplits_filename": "x"}}, {}, "has no parameter"),
        ({"type": "sklearn.naive_bayes.GaussianNB", "tune": "auto"}, {}, "no usual space"),
        ({"type": "sklearn.linear_model.Lasso"}, {}, "does regression, and the task is classification"),
        ({"type": "sklearn.preprocessing.StandardScaler"}, {}, "no predict method"),
        ({"type": "sklearn.ensemble.VotingClassifier"}, {}, "needs the parameter 'estimators'"),
        ({"type": "sklearn.base.defaultdict"}, {}, "is not an estimator"),
        ({"type": "knn"}, {"data": {"weight": "w"}}, "knn takes no row weights"),
        ({"type": "svm", "tune": {"C": {"log": [1, 2], "steps": 10**9}}}, {}, "candidates, and the most is"),
        ({"type": "svm", "preprocess": {"polynomial": 90}}, {}, "too many columns"),
        ({"type": "svm", "tune": {"preprocess.pca": {"linear": [0.5, 1]}}}, {}, "this range holds 1.0"),
        ({"type": "svm", "preprocess": {"pca": 1.0}}, {}, "pca"),
        ({"score": "x0"}, {"diagnostics": {"learning_curve": True}}, "refits the selected model"),
        ({"score": "x0"}, {"cv": {"folds": 3}}, "every row is a test row"),
    ],
)
def test_a_model_that_cannot_work_is_refused_before_any_fit(planned, synthetic, model, keys, words):
    with pytest.raises(InputError, match=words):
        planned(synthetic()[0] | {"w": np.arange(120) % 3}, model, **keys)


def test_checking_imports_no_foreign_code(planned, synthetic, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "tripwire.py").write_text("raise SystemExit('imported')")
    run = planned(synthetic()[0], {"type": "tripwire.Model", "tune": {"a": [1, 2]}})
    assert "'tripwire.Model'" in str(modeling.untrusted_code(run.spec)[0])
    assert modeling.count_fits(run.spec, run.dataset, run.plan) == {"m": 11}
    with pytest.raises(InputError, match="failed to load: SystemExit"):
        planned(synthetic()[0], {"type": "tripwire.Model"}, trust=True)


def mixed_table(synthetic, labels):
    table, _, y = synthetic(300, columns=2, classes=len(labels), signal=3)
    table["x0"][::9] = np.nan
    kind = np.random.default_rng(1).choice(np.array(["b", "a", np.nan], dtype=object), 300)
    return pd.DataFrame({"kind": kind, **table, "y": np.array(labels)[y], "w": 1 + np.arange(300) % 3})


def test_the_selected_pipeline_predicts_the_users_labels_without_modelreview(fitted, synthetic, tmp_path):
    cases = []
    for kind, labels, preprocess in [
        ("logistic_regression", ["low", "mid", "high"], {"polynomial": 2, "select": 5}),
        ("ridge", [10, 2, 7], {"encode": "ordinal", "pca": 3}),
        ("xgboost.XGBClassifier", ["low", "mid", "high"], {}),
        ("decision_tree", ["2.5", "10.5", "7.25"], {}),
    ]:
        frame = mixed_table(synthetic, labels)
        run = fitted(frame, {"type": kind, "preprocess": preprocess}, data={"weight": "w"}, split={"validation": 0.2})
        pipeline, tested = run.fitted.predictor.estimator, run.predictions().test
        assert type(pipeline) is Pipeline and type(pipeline[0]) is ColumnTransformer and run.test("accuracy") > 0.5
        expected = [type(labels[0])(tested.classes[at]) for at in tested.predicted]
        cases.append((pipeline, frame.iloc[tested.rows].drop(columns=["y", "w"]), expected))
    (tmp_path / "cases.pkl").write_bytes(pickle.dumps(cases))
    script = (
        "import pickle, sys; sys.modules['modelreview'] = None\n"
        "for model, rows, labels in pickle.load(open('cases.pkl', 'rb')): assert list(model.predict(rows)) == labels"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


def test_ordinal_categories_are_numbered_in_order_with_the_gap_last(fitted, synthetic):
    frame = mixed_table(synthetic, [False, True]).drop(columns="w")
    run = fitted(frame, LOGISTIC | {"preprocess": {"encode": "ordinal", "scale": False}})
    rows = pd.DataFrame({"kind": ["a", "b", np.nan, "new"], "x0": 0.0, "x1": np.nan})
    pipeline = run.fitted.predictor.estimator
    assert pipeline[:-1].transform(rows)[:, 0].tolist() == [0, 1, 2, -1] and pipeline.predict(rows).dtype == bool


def test_an_unseen_value_of_a_large_category_is_a_rare_one(fitted):
    towns = [f"t{at % 99}" for at in range(990)] + [f"rare{at}" for at in range(300)]
    table = {"town": towns, "y": [town.startswith("rare") for town in towns]}
    assert fitted(table, LOGISTIC, data={"categorical": ["town"]}, split={"validation": 0.2}).test("roc_auc") == 1


def test_a_finished_fold_is_let_go_and_never_holds_a_whole_forest(fitted, synthetic, monkeypatch):
    trees, alive, fit = weakref.WeakSet(), [], RandomForestClassifier.fit

    def counted(forest, *arguments):
        trees.update(fit(forest, *arguments).estimators_)
        alive.append(len(trees))
        return forest

    monkeypatch.setattr(RandomForestClassifier, "fit", counted)
    monkeypatch.setattr("modelreview.families.forest._BYTES_AT_ONCE", 0)  # as if the trees were large
    gc.disable()  # a cycle must not be what holds them
    try:
        fitted(synthetic(60)[0], {"type": "random_forest", "params": {"n_estimators": 30}}, cv={"folds": 3})
    finally:
        gc.enable()
    assert 30 <= max(alive) <= 30 + 11  # the final forest, and a few trees of one fold
