import pickle
import pickletools
from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, TargetEncoder

from modelreview.core.errors import InputError
from modelreview.core.plan import Fold
from modelreview.modeling.execution.workload import Workload
from modelreview.modeling.recipe import Steps
from modelreview.modeling.training import requirements, selection

LOGISTIC = {"type": "logistic_regression"}
BOOSTING = {"type": "hist_gradient_boosting", "params": {"max_iter": 15}}
QUICK = {"split": {"validation": 0.05}}


def awkward(rows=700, classes=2):
    """Gaps in every kind of column, a category of over 100 values, and values that the training rows lack."""
    random = np.random.default_rng(0)

    def gappy(values):
        return [None if random.random() < 0.1 else value for value in values]

    return {
        "x": gappy(random.normal(size=rows).round(1).tolist()),
        "colour": gappy(random.choice(["red", "green", "blue"], rows - 3).tolist()) + ["mauve"] * 3,
        "size": random.choice(["S", "L"], rows).tolist(),
        "day": gappy([date(2024, 1, 1) + timedelta(int(days)) for days in random.integers(300, size=rows)]),
        "town": gappy([f"t{int(number)}" for number in random.exponential(50, rows)]),
        "note": gappy([" ".join(random.choice(["late", "paid", "call", "back"], 3)) for _ in range(rows)]),
        "w": random.uniform(0, 2, rows),
        "y": random.integers(classes, size=rows),
    }


def dense(matrix):
    return matrix.toarray() if sparse.issparse(matrix) else matrix


def towns(rows=4000, count=400):
    random = np.random.default_rng(1)
    town = random.integers(count, size=rows)
    y = random.random(rows) < 1 / (1 + np.exp(-random.normal(0, 2, count)[town]))
    return {"town": [f"t{number}" for number in town], "y": y.astype(int)}


@pytest.mark.filterwarnings("ignore:k=300", "ignore:Features", "ignore:invalid value")
@pytest.mark.parametrize(("classes", "weighted"), [(2, False), (3, True)])
def test_a_fold_gets_the_matrices_that_the_final_pipeline_gives(planned, classes, weighted):
    data = {"text": ["note"], "categorical": ["town"]} | ({"weight": "w"} if weighted else {})
    workload = Workload.of(planned(awkward(classes=classes), LOGISTIC, data=data).dataset, 0, None, {})
    fold = Fold(np.arange(600), np.arange(600, 700))
    for steps in [
        Steps(),
        Steps(sparse=True, ngrams=2, impute="most_frequent"),
        Steps(encode="ordinal", scale="minmax", impute="mean", terms=2, polynomial=2),
        Steps(encode="native", impute=None, scale=None),
        Steps(encode="target"),
        Steps(polynomial=2, select=20),
    ]:
        quick, final = workload.prepared(steps, fold), workload.prepared(steps, fold, final=True)
        rows = workload.frames["labelled"].take(fold.held_out)
        assert quick.categorical == final.categorical and sparse.issparse(quick.train) == steps.sparse
        assert np.allclose(dense(quick.train), dense(final.train), equal_nan=True), steps
        for frame in (rows, rows.astype(dict.fromkeys(["colour", "size", "town"], object))):
            assert np.allclose(dense(quick.held_out), dense(final.preprocessor.transform(frame)), equal_nan=True), steps


def test_boosting_takes_categories_as_scikit_learn_does(fitted):
    table = {name: values for name, values in awkward().items() if name in ("colour", "x", "y")}
    run = fitted(table, BOOSTING, **QUICK)
    frame = pd.DataFrame({"x": table["x"], "colour": pd.Categorical(table["colour"])})
    own = HistGradientBoostingClassifier(max_iter=15).fit(frame.take(run.plan.train), table["y"][run.plan.train])
    assert run.predictions().test.score == pytest.approx(own.predict_proba(frame.take(run.plan.test))[:, 1])
    assert any("left to the model" in words for words in run.model().origin.preprocessing)


@pytest.mark.parametrize("path", ["xgboost.XGBClassifier", "lightgbm.LGBMClassifier"])
def test_the_boosting_libraries_split_on_sets_of_values(fitted, path):
    colour = np.random.default_rng(0).integers(10, size=2500)
    table = {"colour": [f"c{number}" for number in colour], "y": colour % 2}
    stump = {"type": path, "params": {"n_estimators": 1, "max_depth": 1}}
    models = {encode: stump | {"preprocess": {"encode": encode}} for encode in ("native", "ordinal")}
    run = fitted(table, models=models, **QUICK)
    assert run.test("roc_auc", "native") == 1 and run.test("roc_auc", "ordinal") < 0.7


def test_towns_that_carry_the_signal_are_not_pooled_away(fitted):
    table = towns()
    run = fitted(table, models={"m": LOGISTIC, "b": BOOSTING | {"preprocess": {"encode": "target"}}}, **QUICK)
    town, train, test = np.array(table["town"])[:, None], run.plan.train, run.plan.test
    own = make_pipeline(OneHotEncoder(handle_unknown="ignore"), LogisticRegression()).fit(
        town[train], table["y"][train]
    )
    reach = roc_auc_score(table["y"][test], own.predict_proba(town[test])[:, 1])
    assert run.test("roc_auc") > reach - 0.005 and run.test("roc_auc", "b") > reach - 0.03 and reach > 0.8


@pytest.mark.parametrize("model", [LOGISTIC, BOOSTING, {"type": "decision_tree"}], ids=lambda model: model["type"])
def test_an_unseen_value_among_very_many_is_a_rare_one(fitted, model):
    shop = [f"common{number % 99}" for number in range(1980)] + [f"rare{number // 3}" for number in range(600)]
    table = {"shop": shop, "y": [name.startswith("rare") for name in shop]}
    pipeline = fitted(table, model, **QUICK).fitted.predictor.estimator
    new, common = pipeline.predict_proba(pd.DataFrame({"shop": ["new", "common1"]}))[:, 1]
    assert new > 0.75 > 0.25 > common


def test_target_means_are_scikit_learns_and_never_hold_a_rows_own_outcome(planned):
    table = towns(600, 40)
    workload = Workload.of(planned(table, LOGISTIC).dataset, 0, None, {})
    fold, steps = Fold(np.arange(500), np.arange(500, 600)), Steps(encode="target", scale=None)
    prepared, town, y = workload.prepared(steps, fold), np.array(table["town"])[:, None], table["y"]
    assert prepared.held_out == pytest.approx(TargetEncoder().fit(town[:500], y[:500]).transform(town[500:]))
    changed = replace(workload, target=np.where(np.arange(600) == 7, 1 - y, y)).prepared(steps, fold)
    assert changed.train[7] == prepared.train[7] and (changed.train != prepared.train).any()


def test_target_means_see_neither_a_rows_group_nor_its_future(planned):
    table = towns(600, 40)
    table |= {"customer": table["town"], "step": np.arange(600)}
    fold, steps = Fold(np.arange(600), np.arange(0)), Steps(encode="target", scale=None)
    grouped = Workload.of(
        planned(table, LOGISTIC, data={"group": "customer", "features": ["town"]}).dataset, 0, None, {}
    )
    assert len(np.unique(grouped.prepared(steps, fold).train)) == 5  # every town is new to its fold
    timed = Workload.of(planned(table, LOGISTIC, data={"time": "step", "features": ["town"]}).dataset, 0, None, {})
    later = replace(timed, target=np.where(table["step"] >= 400, 1 - timed.target, timed.target))
    before, after = (workload.prepared(steps, fold).train for workload in (timed, later))
    assert (before[100:500] == after[100:500]).all() and (before[500:] != after[500:]).any()


def test_text_is_tf_idf_of_the_training_rows(fitted):
    random = np.random.default_rng(0)
    y = random.integers(2, size=300)
    words = [[f"word{number}" for number in random.integers(900, size=6)] for _ in y]
    notes = np.array([" ".join(own + ["refund"] * int(flag)) for own, flag in zip(words, y, strict=True)])
    models = {"m": LOGISTIC, "b": BOOSTING | {"tune": {"preprocess.terms": [5, 50]}}}
    run = fitted({"note": notes, "y": y}, models=models, data={"text": ["note"]}, cv={"folds": 2})
    own = make_pipeline(TfidfVectorizer(), LogisticRegression()).fit(notes[run.plan.train], y[run.plan.train])
    assert run.predictions().test.score == pytest.approx(own.predict_proba(notes[run.plan.test])[:, 1])
    assert run.test("roc_auc", "b") == 1 and "TF-IDF of up to 5 words" in run.model("b").origin.preprocessing[-1]


@pytest.mark.parametrize(
    "model",
    [
        LOGISTIC | {"calibrate": "sigmoid"},
        BOOSTING | {"preprocess": {"encode": "target"}},
        BOOSTING | {"transform": "log"},
    ],
)
def test_the_pipeline_holds_nothing_of_ours(fitted, model):
    table = pl.DataFrame(awkward(400)).drop("day")
    keys = {"task": "regression" if "transform" in model else "classification", **QUICK}
    run = fitted(table, model, data={"text": ["note"], "categorical": ["town"], "weight": "w"}, **keys)
    names = [name for _, name, _ in pickletools.genops(pickle.dumps(run.fitted.predictor.estimator))]
    assert not [name for name in names if isinstance(name, str) and name.startswith("modelreview")]


@pytest.mark.parametrize(
    ("model", "task", "words"),
    [
        (LOGISTIC | {"preprocess": {"encode": "native"}}, "classification", "take categories natively"),
        (LOGISTIC | {"tune": {"preprocess.encode": ["onehot", "native"]}}, "classification", "natively"),
        (BOOSTING | {"preprocess": {"encode": "native", "pca": 2}}, "classification", "take the codes"),
        ({"type": "kmeans", "preprocess": {"encode": "target"}}, "clustering", "needs a target"),
        (LOGISTIC | {"preprocess": {"ngrams": 2}}, "classification", "data.text names no column"),
    ],
)
def test_an_encoding_that_cannot_work_is_refused(planned, model, task, words):
    with pytest.raises(InputError, match=words):
        planned(towns(60, 4), model, task=task)


def test_memory_refuses_a_fit_and_limits_how_many_run_at_once(planned, fitted, monkeypatch):
    table, tree = towns(), {"type": "decision_tree", "params": {"max_depth": 1}}
    monkeypatch.setattr(requirements, "spare_bytes", lambda: 4_000_000)
    with pytest.raises(InputError, match=r"a fit on 3,200 rows needs about .* GiB .* \{encode: target\}"):
        planned(table, tree)
    with pytest.raises(InputError, match="Raise min_samples_leaf"):
        planned(table, {"type": "random_forest", "preprocess": {"encode": "target"}})
    planned(table, {"type": "random_forest", "params": {"ccp_alpha": 0.01}, "preprocess": {"encode": "target"}})
    with pytest.raises(InputError, match="Lower hidden_layer_sizes"):
        planned(
            table, {"type": "mlp", "params": {"hidden_layer_sizes": [999, 999]}, "preprocess": {"encode": "target"}}
        )
    planned(table, LOGISTIC)
    settings, started = [], selection.started
    monkeypatch.setattr(selection, "started", lambda *given: settings.append(given[2]) or started(*given))
    for module in (requirements, selection):
        monkeypatch.setattr(module, "spare_bytes", lambda: 10_000_000)
    fitted(table, tree, jobs=4, **QUICK)
    assert settings[0].jobs == 1
