"""Effects, coefficients and SHAP values, against scikit-learn and against arithmetic."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from explained import blocks_of
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.inspection import partial_dependence, permutation_importance
from sklearn.linear_model import LinearRegression, LogisticRegression, PoissonRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeRegressor

import modelreview


def loans(rows=400, seed=0):
    draw = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "income": draw.lognormal(10.5, 0.4, rows),
            "age": draw.integers(18, 90, rows),
            "debt": np.where(draw.random(rows) < 0.2, np.nan, draw.normal(size=rows)),
            "region": pd.Series(draw.choice(["north", "south", "west"], rows), dtype=object),
        }
    )
    signal = X.income / 20_000 - X.age / 25 + X.debt.fillna(1) + (X.region == "west")
    return X, (signal + draw.normal(size=rows)).to_numpy()


def fitted(last, X, y):
    numbers = make_pipeline(SimpleImputer(), StandardScaler())
    columns = make_column_transformer((numbers, ["income", "age", "debt"]), (OneHotEncoder(), ["region"]))
    return make_pipeline(columns, last).fit(X, y)


def evaluate(model, X, y, **keys):
    return modelreview.evaluate(model, X, y, jobs=1, **keys)


def by_scikit_learn(model, X, column, grid, weight=None):
    """It is given a table in which the column holds just the grid's values, which makes them its own grid."""
    X = X.astype({"age": float}).assign(**{column: np.resize(np.array(grid, dtype=type(grid[0])), len(X))})
    categorical = [column] if column == "region" else None
    found = partial_dependence(
        model, X, [column], categorical_features=categorical, sample_weight=weight, method="brute"
    )
    assert list(found["grid_values"][0]) == grid
    return found["average"]


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_effects_are_scikit_learns(classes):
    X, y = loans()
    y = pd.qcut(y, classes, labels=False) if classes else y
    model = fitted(LogisticRegression() if classes else DecisionTreeRegressor(max_depth=5, random_state=0), X, y)
    weight = np.random.default_rng(1).uniform(0.5, 2, len(X))
    effects = evaluate(model, X.assign(w=weight), y, data={"weight": "w"}).model.effects
    assert set(effects) == set(X)
    for name, effect in effects.items():
        expected = by_scikit_learn(model, X, name, effect.grid, weight)[int(effect.label or 0)]
        assert effect.average == pytest.approx(expected)
    if not classes:
        gap = effects["debt"].gap
        assert gap.average == pytest.approx(np.average(model.predict(X.assign(debt=np.nan)), weights=weight))
        assert gap.observed == pytest.approx(np.average(y, weights=weight * X.debt.isna()))


def test_the_documented_rows_reproduce_a_trained_models_effects():
    X, y = loans(6_000)
    review = evaluate({"m": {"type": "decision_tree"}}, X, y, task="regression", split={"test": 0.5}, cv={"folds": 2})
    step, test = review.model.effect_basis.step, review.table("predictions").query("model == 'm' and part == 'test'")
    rows = test.sort_values("row").sort_values("predicted", kind="stable").row.iloc[step // 2 :: step]
    effect = review.model.effects["income"]
    assert step > 1
    assert effect.average == pytest.approx(by_scikit_learn(review.estimator, X.iloc[rows], "income", effect.grid)[0])


@pytest.mark.parametrize(
    ("classes", "model"),
    [
        (2, {"type": "svm", "params": {"class_weight": "balanced"}}),
        (2, {"type": "svm", "params": {"kernel": "linear"}}),
        (2, {"type": "svm", "params": {"kernel": "poly"}}),
        (2, {"type": "svm", "params": {"gamma": "auto"}, "preprocess": {"encode": "target"}}),
        (0, {"type": "svm", "preprocess": {"encode": "target"}}),
        (0, {"type": "svm", "params": {"epsilon": 100}}),  # which leaves no support vector
        (2, {"type": "svm", "params": {"gamma": 1}, "preprocess": {"scale": False}}),  # far from 0
        (3, {"type": "svm"}),
        (3, {"type": "random_forest", "params": {"n_estimators": 5}}),
        (2, {"type": "hist_gradient_boosting", "params": {"max_iter": 5}, "calibrate": "sigmoid"}),
    ],
)
def test_a_trained_model_is_inspected_as_its_own_pipeline_would_be(classes, model):
    """The same pipeline, handed over as a fitted one, is asked by its own methods alone."""
    X, y = loans(600)
    X, y = X.astype({"age": float}), pd.qcut(y, classes, labels=False) if classes else y
    keys = {"task": "classification" if classes else "regression", "split": {"test": 0.5}, "cv": {"folds": 2}}
    trained, on_two = (modelreview.evaluate({"m": model}, X, y, jobs=jobs, **keys) for jobs in (1, 2))
    plain = evaluate(trained.estimator, X, y, metric=trained.metric, **keys).model
    assert (trained.model.drivers, trained.model.effects) == (on_two.model.drivers, on_two.model.effects)
    found, expected = ({each.column: each.mean for each in m.drivers.columns} for m in (trained.model, plain))
    assert found == pytest.approx(expected, abs=1e-9)
    for name, effect in trained.model.effects.items():
        assert effect.average == pytest.approx(plain.effects[name].average, abs=1e-9)


def test_a_grid_gives_no_record_away():
    X, y = loans()
    X.loc[:2, "region"] = "atlantis"
    review = evaluate(fitted(LinearRegression(), X, y), X, y)
    told = json.dumps(review.model.model_dump(include={"effects", "coefficients"}))
    assert "atlantis" not in told
    assert not set(review.model.effects["income"].grid) & set(X.income)


def test_a_model_that_refuses_new_numbers_is_asked_about_known_ones():
    draw = np.random.default_rng(0)
    X = pd.DataFrame({"branch": draw.choice(np.arange(70) * 1_013 + 7, 1_500)})
    y = X.branch % 5 + draw.normal(size=len(X))
    model = make_pipeline(OneHotEncoder(), LinearRegression()).fit(X, y)
    assert set(evaluate(model, X, y).model.effects["branch"].grid) <= set(X.branch)


@pytest.mark.parametrize(
    ("last", "link"), [(LinearRegression(), "identity"), (LogisticRegression(), "logit"), (PoissonRegressor(), "log")]
)
def test_coefficients_are_in_the_inputs_own_units(last, link):
    X, y = loans()
    y = {"identity": y, "logit": (y > 1).astype(int), "log": np.exp(y / 3)}[link]
    model = fitted(last, X, y)
    found = evaluate(
        model, pl.DataFrame(X.to_dict("list"), nan_to_null=True) if link == "log" else X, y
    ).model.coefficients
    own, terms = model[-1].coef_.ravel(), {(term.column, term.value): term for term in found.terms}
    slopes = own[:3] / model[0].transformers_[0][1][-1].scale_
    assert found.link == link
    assert [terms[name, None].coefficient for name in ("income", "age", "debt")] == pytest.approx(slopes)
    levels = dict(zip(["north", "south", "west"], own[3:], strict=True))
    for term in (term for term in found.terms if term.value):
        assert term.coefficient == pytest.approx(levels[term.value] - levels[term.against])
    zero = model[:-1].transform(X[:1].assign(income=0, age=0, debt=0, region=term.against))
    assert found.intercept == pytest.approx((zero @ own + model[-1].intercept_).item())
    assert terms["age", None].odds_ratio == (pytest.approx(np.exp(slopes[1])) if link == "logit" else None)


def test_a_model_that_is_not_linear_has_no_coefficients():
    X, y = loans()
    assert evaluate(fitted(DecisionTreeRegressor(max_depth=3), X, y), X, y).model.coefficients is None


def test_shap_names_what_pushed_each_of_the_worst_errors(tmp_path):
    X, y = loans(25)  # so few that all are the background, and a linear model's values are known
    model = fitted(LinearRegression(), X, y)
    table = X.assign(loan=[f"L-{at}" for at in range(len(X))])
    review = evaluate(model, table, y, data={"id": "loan"}, diagnostics={"shap": True}, report={"worst_errors": 3})
    worst = int(np.abs(model.predict(X) - y).argmax())
    assert review.worst_errors.rows[0][:2] == [str(worst), f"L-{worst}"]
    assert review.model.shap.reasons[0]
    for reason in review.model.shap.reasons[0]:
        alike = X.assign(**{reason.column: X[reason.column][worst]})
        assert reason.value == pytest.approx(model.predict(alike).mean() - model.predict(X).mean())
        assert np.sign(reason.value) == np.sign(model.predict(X)[worst] - y[worst])
    (table,) = [each for each in blocks_of(review) if getattr(each, "title", "").startswith("Records on which")]
    assert [row[0].text for row in table.rows] == [row[1] for row in review.worst_errors.rows]
    assert table.columns[-1].heading == "Pushed there by"


@pytest.mark.parametrize(("keys", "scoring"), [({}, "roc_auc"), ({"metric": "log_loss"}, "neg_log_loss")])
@pytest.mark.parametrize("seed", [0, 3])
def test_importance_with_rare_events_is_that_of_all_rows(keys, scoring, seed):
    draw = np.random.default_rng(0)
    X = pd.DataFrame(draw.normal(size=(60_000, 3)), columns=["strong", "weak", "noise"])
    y = draw.random(len(X)) < 1 / (1 + np.exp(8 - 1.5 * X.strong - 0.8 * X.weak))
    model = LogisticRegression().fit(X, y)
    expected = permutation_importance(model, X, y, scoring=scoring, n_repeats=3, random_state=0).importances_mean
    drivers = evaluate(model, X, y, seed=seed, diagnostics={"effects": False, "segments": False}, **keys).model.drivers
    assert [each.column for each in drivers.columns] == list(X)
    assert [each.mean for each in drivers.columns] == pytest.approx(expected, abs=0.15 * expected[0])
