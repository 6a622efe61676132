import numpy as np
import pytest
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from modelreview import modeling
from modelreview.core.errors import InputError
from modelreview.families.bounds import Bounds
from modelreview.modeling.tuning.config import model_config
from modelreview.modeling.tuning.space import Dimension

close = {"abs": 1e-9, "rel": 0}
RIDGE = {"type": "ridge", "tune": {"alpha": {"log": [0.01, 10_000]}}}


def scaled_search(estimator, tune, cv):
    pipeline = Pipeline([("scale", StandardScaler()), ("m", estimator)])
    grid = {f"m__{name}": values for name, values in tune.items()}
    return GridSearchCV(pipeline, grid, cv=cv, scoring="roc_auc", return_train_score=True)


@pytest.mark.parametrize(
    ("kind", "estimator", "tune"),
    [
        ("knn", KNeighborsClassifier(), {"weights": ["uniform", "distance"], "n_neighbors": [1, 4, 40]}),
        ("svm", SVC(), {"C": [0.1, 10], "gamma": [0.01, 1]}),
        ("decision_tree", DecisionTreeClassifier(random_state=0), {"max_depth": [1, 3, None]}),
        ("random_forest", RandomForestClassifier(random_state=0), {"n_estimators": [2, 6], "max_features": [1, 3]}),
        (
            "gradient_boosting",
            GradientBoostingClassifier(random_state=0),
            {"n_estimators": [2, 6], "max_depth": [1, 2]},
        ),
    ],
)
def test_grid_scores_equal_grid_search_cvs(fitted, synthetic, kind, estimator, tune):
    table, matrix, y = synthetic()
    run = fitted(table, {"type": kind, "tune": tune, "preprocess": {"scale": True}}, cv={"folds": 3})
    oracle, candidates = scaled_search(estimator, tune, run.folds).fit(matrix, y), run.model().candidates
    assert [c.value for c in candidates] == pytest.approx(oracle.cv_results_["mean_test_score"], **close)
    assert [c.train for c in candidates] == pytest.approx(oracle.cv_results_["mean_train_score"], **close)
    assert run.model().params == {name[3:]: value for name, value in oracle.best_params_.items()}
    assert run.cv("roc_auc").value == candidates[run.model().tuning.best].value


def test_nested_scores_equal_scikit_learns_nested_loop(fitted, synthetic, jobs_run):
    table, matrix, y = synthetic()
    tune = {"n_neighbors": [1, 3, 9, 15]}
    run = fitted(table, {"type": "knn", "tune": tune}, cv={"folds": 3, "nested": True})
    inner = scaled_search(KNeighborsClassifier(), tune, StratifiedKFold(3, shuffle=True, random_state=0))
    expected = cross_val_score(inner, matrix, y, cv=run.folds, scoring="roc_auc")
    assert run.cv("roc_auc").folds == pytest.approx(expected, **close)
    assert modeling.count_fits(run.spec, run.dataset, run.plan) == {"m": sum(job.fits for job in jobs_run)}


@pytest.mark.parametrize(("kind", "name"), [("decision_tree", "max_depth"), ("gradient_boosting", "n_estimators")])
def test_a_bad_candidate_fails_alone_and_cannot_win(fitted, synthetic, kind, name):
    model = fitted(synthetic()[0], {"type": kind, "tune": {name: [-10, 3, 4]}}).model()
    assert [candidate.value is None for candidate in model.candidates] == [True, False, False]
    assert name in model.candidates[0].error and model.params[name] > 0
    with pytest.raises(InputError, match=f"none of its 2 candidates could be fitted: The '{name}' parameter"):
        fitted(synthetic()[0], {"type": kind, "tune": {name: [-10, -3]}})


def test_a_metric_that_the_model_cannot_give_does_not_tune(fitted, synthetic):
    with pytest.raises(InputError, match="log_loss cannot tune 'm', as the model gives scores"):
        fitted(synthetic()[0], {"type": "svm", "tune": {"C": [1, 2]}}, metric="log_loss")


def test_an_svm_grid_in_the_wrong_corner_is_flagged_and_expands_to_the_good_region(fitted, shared_data, jobs_run):
    features = ["Pclass", "Sex", "Age", "SibSp", "Fare"]
    keys = {"data": {"path": str(shared_data / "titanic.csv"), "target": "Survived", "features": features}}
    keys |= {"metric": "accuracy", "cv": {"folds": 3}}
    model = {"type": "svm", "tune": {"C": [0.001, 0.01], "gamma": [0.0001, 0.001]}}
    stuck = fitted(None, model, **keys)
    assert stuck.cv("accuracy").value < 0.65 and all(axis.edge for axis in stuck.model().tuning.axes.values())
    jobs_run.clear()
    grown = fitted(None, model | {"search": {"expand": 3}}, **keys)
    tuning, candidates = grown.model().tuning, grown.model().candidates
    assert grown.cv("accuracy").value > 0.8 and not any(axis.edge for axis in tuning.axes.values())
    assert (tuning.steps[1], tuning.steps[-1]) == ("expand", "refine")
    assert sum(job.fits for job in jobs_run) == 3 * len({str(c.params) for c in candidates}) + 1


@pytest.mark.parametrize(
    ("kind", "name", "values", "best", "edge"),
    [
        ("knn", "n_neighbors", [1, 3, 5], 1, None),
        ("knn", "n_neighbors", [3, 5, 7], 3, "low"),
        ("knn", "n_neighbors", [3, 5, 7], 5, None),
        ("decision_tree", "min_samples_split", [2, 20], 2, None),
        ("decision_tree", "max_depth", [2, 8, None], 8, None),
        ("decision_tree", "max_features", [2, 4], 4, None),
        ("decision_tree", "max_features", [0.5, 1.0], 1.0, None),
        ("decision_tree", "ccp_alpha", [0, 0.1], 0, None),
        ("decision_tree", "criterion", ["gini", "entropy"], "gini", None),
        ("svm", "C", [1, 10], 1, "low"),
        ("svm", "C", [1, 10], 10, "high"),
    ],
)
def test_a_legal_limit_is_no_edge(planned, synthetic, kind, name, values, best, edge):
    run = planned(synthetic()[0], {"type": kind, "tune": {name: values}})
    assert model_config(run.spec, "m", run.dataset, run.plan).space[name].edge(best) == edge


def test_a_grid_grows_at_its_own_pace_and_stays_legal():
    assert Dimension((0.1, 1), "log", bounds=Bounds(open=True)).grown("high").numbers == [0.1, 1, 10, 100]
    assert Dimension((4, 6), "linear", True, Bounds(low=1)).grown("low").numbers == [1, 2, 4, 6]
    assert Dimension((0.1, 0.3), "linear", bounds=Bounds(open=True)).grown("low").numbers == [0.025, 0.05, 0.1, 0.3]


@pytest.mark.parametrize("method", ["random", "halving", "bayes"])
def test_a_sampled_search_is_seeded_and_finds_a_good_point(fitted, synthetic, method):
    table = synthetic(300, classes=0)[0]
    model = RIDGE | {"search": {"method": method, "trials": 9}}
    first, again, other = (fitted(table, model, task="regression", seed=seed).model() for seed in (0, 0, 1))
    alphas = [candidate.params["alpha"] for candidate in first.candidates]
    assert len(set(alphas)) == 9 and all(0.01 <= alpha <= 10_000 for alpha in alphas) and first.params["alpha"] < 30
    assert first == again and alphas != [candidate.params["alpha"] for candidate in other.candidates]
    if method == "halving":
        assert sorted(candidate.rows for candidate in first.candidates) == [64] * 6 + [192] * 3
        assert first.candidates[first.tuning.best].rows == 192


@pytest.mark.parametrize("method", ["random", "bayes"])
def test_a_small_space_is_tried_once_and_a_range_of_counts_stays_whole(fitted, synthetic, method):
    tune = {"max_depth": {"linear": [1, 3]}, "criterion": ["gini", "entropy"]}
    model = fitted(synthetic()[0], {"type": "decision_tree", "tune": tune, "search": {"method": method}}).model()
    assert sorted(candidate.params["max_depth"] for candidate in model.candidates) == [1, 1, 2, 2, 3, 3]


def test_auto_leaves_out_what_is_fixed_and_what_the_rows_are_too_few_for(fitted, synthetic):
    model = fitted(synthetic(40)[0], {"type": "knn", "tune": "auto", "params": {"weights": "distance"}}).model()
    assert [candidate.params for candidate in model.candidates] == [{"n_neighbors": k} for k in (1, 3, 5, 9, 15)]


def test_a_domain_metric_tunes_and_selects(fitted, synthetic, tmp_path):
    (tmp_path / "contrary.py").write_text("def wrong(actual, predicted, x2):\n    return (actual != predicted).mean()")
    metric = {"name": "wrong", "python": f"{tmp_path}/contrary.py:wrong", "columns": ["x2"], "better": "higher"}
    models = {"good": {"type": "logistic_regression"}, "m": {"type": "knn", "tune": {"n_neighbors": [15, 1]}}}
    run = fitted(synthetic(200)[0], models=models, metric="wrong", metrics=[metric], trust=True)
    assert (run.fitted.selected, run.fitted.selected_by, run.model().params) == ("m", "cv", {"n_neighbors": 1})


def test_only_a_model_with_a_type_is_selected_by_default(fitted, synthetic):
    table, _, y = synthetic()
    run = fitted(table | {"oracle": y * 1.0}, models={"column": {"probability": "oracle"}, "m": {"type": "knn"}})
    assert run.fitted.selected == "m" and run.test("roc_auc") < 1
    assert np.array_equal(run.predictions("column").cv.rows, run.predictions().cv.rows)


def test_the_learning_curve_ends_at_the_cross_validated_figure(fitted, synthetic):
    run = fitted(synthetic(200)[0], {"type": "logistic_regression"}, diagnostics={"learning_curve": True})
    curve = run.model().learning_curve
    assert [point.rows for point in curve] == [13, 26, 51, 77, 102, 128]
    assert curve[-1].held_out == run.cv("roc_auc").value > curve[0].held_out


def test_two_spellings_of_one_candidate_score_alike(fitted, synthetic):
    model = {"type": "logistic_regression", "tune": {"preprocess.scale": [True, "standard"]}}
    first, second = fitted(synthetic()[0], model).model().candidates
    assert first.value == second.value > 0.7
