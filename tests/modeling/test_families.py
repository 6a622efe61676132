import warnings

import numpy as np
import pytest
from helpers import ROOT
from threadpoolctl import threadpool_limits

from modelreview.core.errors import InputError
from modelreview.families.imported import family_of
from modelreview.families.sharing import TrainingSet, answer, sharing_named
from modelreview.families.smoothing import KernelSmoothingClassifier, KernelSmoothingRegressor
from modelreview.families.table import FAMILIES
from modelreview.modeling.imports import default_parameters, estimator_class
from modelreview.modeling.recipe import make_estimator
from modelreview.modeling.tuning.space import grid

ESTIMATORS = [(family, task) for family in FAMILIES.values() for task in family.tasks]
IN_SOME_VERSIONS = {
    "logistic_regression": {"alpha", "penalty", "n_jobs", "multi_class"},
    "linear_regression": {"tol"},
    "decision_tree": {"categorical_features"},
    "random_forest": {"categorical_features"},
}
SIZES = [1, 4, 9]
SHARED = [
    ("sklearn.neighbors.KNeighbors", {"n_neighbors": [1, 2, 7], "weights": ["uniform", "distance"]}),
    ("sklearn.neighbors.KNeighbors", {"n_neighbors": [1, 4, 7], "algorithm": ["brute"]}),
    ("sklearn.tree.DecisionTree", {"min_samples_split": [2, 3, 5, 10, 20, 40, 500], "max_depth": [3]}),
    ("sklearn.tree.DecisionTree", {"min_samples_split": [30, 2, 3, 4, 5, 6, 7, 8], "max_features": [1]}),
    ("sklearn.ensemble.RandomForest", {"n_estimators": [1, 4, 13]}),
    ("sklearn.ensemble.ExtraTrees", {"n_estimators": SIZES}),
    ("sklearn.ensemble.GradientBoosting", {"n_estimators": SIZES, "subsample": [0.7]}),
    ("sklearn.ensemble.GradientBoosting", {"n_estimators": [2, 30, 40], "n_iter_no_change": [1], "tol": [0.02]}),
    ("sklearn.ensemble.HistGradientBoosting", {"max_iter": SIZES}),
    ("sklearn.ensemble.HistGradientBoosting", {"max_iter": [2, 30], "early_stopping": [True], "tol": [0.1]}),
    ("sklearn.svm.SV", {"C": [0.1, 10], "gamma": [0.3]}),
    ("sklearn.svm.SV", {"C": [0.1, 1]}),
    ("sklearn.svm.SV", {"C": [0.1, 1], "kernel": ["linear"], "gamma": [0.1, 1]}),
    ("modelreview.families.smoothing.KernelSmoothing", {"bandwidth": [0.01, 0.5, 3]}),
    ("xgboost.XGB", {"n_estimators": SIZES, "subsample": [0.7]}),
    ("lightgbm.LGBM", {"n_estimators": SIZES, "colsample_bytree": [0.7]}),
    ("lightgbm.LGBM", {"n_estimators": [9, 14, 40], "min_split_gain": [6], "subsample": [0.5], "subsample_freq": [1]}),
]


@pytest.mark.parametrize(("family", "task"), ESTIMATORS, ids=lambda value: getattr(value, "name", value))
def test_the_table_lists_the_estimators_own_parameters(family, task):
    estimator = family.estimators[task]
    installed = set(default_parameters(estimator_class(estimator.path)))
    newer = {"loss"} if estimator.path.endswith("MLPRegressor") else set()
    assert set(family.parameters(task)) == installed | IN_SOME_VERSIONS.get(family.name, set()) | newer
    assert {name for name in estimator.auto if "." not in name} <= set(family.parameters(task))


def test_a_parameter_of_another_scikit_learn_is_refused_by_name(fitted, synthetic):
    installed = default_parameters(estimator_class("sklearn.linear_model.LogisticRegression"))
    absent = min(IN_SOME_VERSIONS["logistic_regression"] - set(installed))
    with pytest.raises(InputError, match=f"installed LogisticRegression has no parameter '{absent}'"):
        fitted(synthetic(80)[0], {"type": "logistic_regression", "params": {absent: 1}})


def test_an_svm_names_a_class_that_has_no_weight(fitted, synthetic):
    table, _, y = synthetic(90, classes=3)
    with pytest.raises(InputError, match="every row of the class '1' has weight 0"):
        fitted(table | {"w": (y != 1) * 1.0}, {"type": "svm"}, data={"weight": "w"})


@pytest.mark.parametrize(("family", "task"), ESTIMATORS, ids=lambda value: getattr(value, "name", value))
def test_every_family_learns(fitted, synthetic, family, task):
    table, _, y = synthetic(150, columns=2, classes=0 if task == "regression" else 2, signal=4)
    quick = {"n_estimators": 25, "max_iter": 60, "learning_rate_init": 0.01, "n_clusters": 2, "n_components": 2}
    params = {name: value for name, value in quick.items() if name in family.parameters(task) and family.name != "svm"}
    model = {"type": family.name, "params": params}
    if task == "clustering":
        labels = fitted(table | {"x0": table["x0"] + 60 * y, "x1": table["x1"] + 60 * y}, model, task=task)
        assert (labels.predictions().clusters.labels == (y != y[0])).all()
    else:
        run = fitted(table, model, task=task, split={"validation": 0.2})
        assert run.test("r2") > 0.5 if task == "regression" else run.test("roc_auc") > 0.75


@pytest.mark.parametrize(("classes", "weighted"), [(0, True), (2, False), (3, True)])
@pytest.mark.parametrize(("stem", "values"), SHARED)
def test_shared_work_equals_separate_fits(synthetic, stem, values, classes, weighted):
    special = {"sklearn.svm.SV": ("R", "C")}
    path = stem + special.get(stem, ("Regressor", "Classifier"))[classes > 0]
    _, matrix, y = synthetic(160, columns=3, classes=classes)
    matrix = matrix.round()  # so that rows and distances tie
    weight = np.random.default_rng(0).uniform(0.5, 2, 120) if weighted and "Neighbors" not in path else None
    training = TrainingSet(matrix[:120], y[:120], weight, classes, lambda params: make_estimator(path, params, 0))
    estimator_class(path)
    sharing, candidates = sharing_named(family_of(path).sharing), grid(values)
    assert all({name for name in values if len(values[name]) > 1} <= set(sharing.varies(p, 120)) for p in candidates)
    with warnings.catch_warnings(action="ignore"), threadpool_limits(1):
        for params, shared in zip(candidates, sharing.outputs(candidates, training, matrix[120:]), strict=True):
            alone = answer(training.fit(params), matrix[120:], classifies=classes > 0)
            for mine, theirs in ((shared.score, alone.score), (shared.predicted, alone.predicted)):
                assert mine is theirs or np.allclose(mine, theirs, rtol=0, atol=1e-9)


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_a_search_over_c_allows_for_rows_without_weight(fitted, synthetic, classes):
    table = synthetic(classes=classes)[0] | {"w": np.arange(120) % 3}
    keys = {"task": "classification" if classes else "regression", "data": {"weight": "w"}, "cv": {"folds": 2}}
    models = {f"alone{c}": {"type": "svm", "params": {"C": c}} for c in (1, 10)}
    run = fitted(table, models=models | {"m": {"type": "svm", "tune": {"C": [1, 10]}}}, **keys)
    alone = [run.cv(next(iter(run.metrics)), name).value for name in models]
    assert [candidate.value for candidate in run.model().candidates] == pytest.approx(alone, abs=1e-9)


def test_kernel_smoothing_is_the_nadaraya_watson_mean():
    rows, y = np.array([[0.0], [1.0], [3.0]]), np.array([1.0, 2.0, 6.0])
    kernel = np.exp(-((rows[:, 0] - 1.5) ** 2) / (2 * 0.8**2))
    smoother = KernelSmoothingRegressor(0.8).fit(rows, y)
    assert smoother.predict([[1.5], [1e6]]) == pytest.approx([kernel @ y / kernel.sum(), 6])
    classifier = KernelSmoothingClassifier(0.8).fit(rows, ["a", "b", "a"], sample_weight=[1, 2, 1])
    assert classifier.predict_proba([[1.5]])[0, 1] == pytest.approx(2 * kernel[1] / (kernel.sum() + kernel[1]))


@pytest.mark.parametrize("family", FAMILIES.values(), ids=lambda family: family.name)
def test_the_manual_describes_each_family_as_it_is(family):
    lines = (ROOT / "docs" / "models.md").read_text(encoding="utf-8").splitlines()
    row = next(line for line in lines if line.startswith(f"| `{family.name}` |"))
    _, tasks, scaled, varies, shares = (cell.strip() for cell in row.strip("|").split("|"))
    assert tasks == ("both" if len(family.tasks) == 2 else family.tasks[0])
    assert (scaled == "yes", bool(shares)) == (family.scale, bool(family.sharing))
    assert varies == ", ".join(f"`{name}`" for name in family.estimators[family.tasks[0]].auto)
