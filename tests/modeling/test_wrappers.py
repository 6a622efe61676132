"""`calibrate` and `transform`."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from modelreview.core.errors import InputError
from modelreview.modeling.execution import jobs

TWO_FOLDS = {"cv": {"folds": 2}}


class LogOdds(LogisticRegression):
    """We calibrate the log-odds. From 1.10, scikit-learn takes probabilities from a model that has them."""

    predict_proba = property()


@pytest.mark.parametrize(
    ("kind", "method", "names", "positive"),
    [
        ("ridge", "sigmoid", ["no", "yes"], "no"),
        ("ridge", "isotonic", ["c", "a", "b"], None),
        ("logistic_regression", "isotonic", ["no", "yes"], "yes"),
        ("logistic_regression", "sigmoid", ["no", "yes"], "no"),
    ],
)
def test_calibration_is_scikit_learns(fitted, synthetic, kind, method, names, positive):
    table, matrix, y = synthetic(200, classes=len(names))
    y, data = np.array(names)[y], {"classes": names} | ({"positive": positive} if positive else {})
    run = fitted(table | {"y": y}, {"type": kind, "calibrate": method}, data=data, **TWO_FOLDS)
    own = make_pipeline(StandardScaler(), RidgeClassifier() if kind == "ridge" else LogOdds())
    own = CalibratedClassifierCV(
        own, method=method, cv=StratifiedKFold(5, shuffle=True, random_state=0), ensemble=False
    )
    columns = np.searchsorted(sorted(names), positive or run.dataset.classes)
    expected = clone(own).fit(matrix[run.plan.train], y[run.plan.train]).predict_proba(matrix[run.plan.test])
    assert run.predictions().test.score == pytest.approx(expected[:, columns], abs=1e-6)
    pipeline, rows = run.fitted.predictor.estimator, pd.DataFrame(table).drop(columns="y").take(run.plan.test)
    assert pipeline.predict_proba(rows) == pytest.approx(expected, abs=1e-6)
    assert list(pipeline.predict(rows)) == list(np.sort(names)[expected.argmax(1)])
    train, held_out = run.folds[0]
    expected = own.fit(matrix[train], y[train]).predict_proba(matrix[held_out])[:, columns]
    assert run.predictions().cv.score[run.predictions().cv.fold == 0] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("role", ["group", "time"])
def test_calibration_learns_from_other_groups_and_the_past(fitted, synthetic, monkeypatch, role):
    unit, seen, fit = np.arange(200) // 5, [], jobs._fit_plainly
    monkeypatch.setattr(jobs, "_fit_plainly", lambda *given: seen.append(given[2]) or fit(*given))
    run = fitted(
        synthetic(200)[0] | {"unit": unit}, {"type": "ridge", "calibrate": "sigmoid"}, data={role: "unit"}, **TWO_FOLDS
    )
    assert len(seen) == 3 * 6 and not any(np.isin(fold.train, run.plan.test).any() for fold in seen)
    for fold in seen:
        assert not np.isin(unit[fold.train], unit[fold.held_out]).any()
        assert role == "group" or fold.train.max() < fold.held_out.min()
    assert f"inner folds {'of whole groups' if role == 'group' else 'in time order'}" in str(run.model().origin)


def test_calibration_is_tuned_and_shares_fits(fitted, synthetic):
    forest, keys = {"type": "random_forest", "params": {"max_depth": 6}}, {"metric": "log_loss", **TWO_FOLDS}
    tuned = forest | {"tune": {"calibrate": ["none", "sigmoid"], "n_estimators": [1, 3]}}
    alone = {"type": "random_forest", "params": {"max_depth": 6, "n_estimators": 1}, "calibrate": "sigmoid"}
    run = fitted(synthetic(200)[0], models={"m": tuned, "alone": alone}, **keys)
    assert run.model().params["calibrate"] == "sigmoid"
    assert run.model().candidates[2].value == pytest.approx(run.cv("log_loss", "alone").value)


@pytest.mark.parametrize(("lowest", "there", "back"), [(0.5, np.log, np.exp), (0, np.log1p, np.expm1)])
def test_a_logged_target_gives_figures_in_its_own_units(fitted, synthetic, lowest, there, back):
    table, matrix, y = synthetic(classes=0)
    y = np.maximum(np.exp(y) - 0.2, lowest)
    run = fitted(table | {"y": y}, {"type": "ridge", "transform": "log"}, task="regression", **TWO_FOLDS)
    own = TransformedTargetRegressor(make_pipeline(StandardScaler(), Ridge()), func=there, inverse_func=back)
    scores = cross_val_score(own, matrix, y, cv=run.folds, scoring="neg_root_mean_squared_error")
    assert run.cv("rmse").folds == pytest.approx(-scores)
    expected = own.fit(matrix[run.plan.train], y[run.plan.train]).predict(matrix[run.plan.test])
    rows = pd.DataFrame(table).drop(columns="y").take(run.plan.test)
    assert run.predictions().test.predicted == pytest.approx(expected)
    assert run.fitted.predictor.estimator.predict(rows) == pytest.approx(expected)


def test_the_logarithm_is_tuned(fitted, synthetic):
    table, matrix, _ = synthetic(classes=0)
    model = {"type": "ridge", "tune": {"transform": [None, "log"]}}
    run = fitted(table | {"y": np.exp(matrix[:, 0])}, model, task="regression", **TWO_FOLDS)
    assert run.model().params == {"transform": "log"} and run.test("r2") > 0.99


@pytest.mark.parametrize(("key", "value", "classes"), [("calibrate", "isotonic", 2), ("transform", "log", 0)])
def test_a_factorys_estimator_is_wrapped_too(fitted, synthetic, tmp_path, key, value, classes):
    name = "RidgeClassifier" if classes else "Ridge"
    (tmp_path / f"wrapped_{key}.py").write_text(f"from sklearn.linear_model import {name}\ndef make(): return {name}()")
    table, _, y = synthetic(classes=classes)
    table["y"] = y if classes else np.exp(y)
    ours = {"type": "ridge", "preprocess": {"scale": False}, key: value}
    models = {"m": {"factory": f"{tmp_path}/wrapped_{key}.py:make", key: value}, "ours": ours}
    task = "classification" if classes else "regression"
    run = fitted(table, models=models, task=task, trust=True, select="m", **TWO_FOLDS)
    answers = (
        run.predictions("ours").test,
        run.fitted.predictor.answer(run.fitted.predictor.frame()[run.plan.test]),
    )
    expected, asked = (answer.score if classes else answer.predicted for answer in answers)
    assert asked == pytest.approx(expected)


@pytest.mark.parametrize(
    ("keys", "classes", "words"),
    [
        ({"transform": "log"}, 0, "below 0 in [0-9]+ training rows"),
        ({"transform": "log"}, 2, "this is for regression"),
        ({"calibrate": "sigmoid"}, 0, "this is for classification"),
        ({"tune": {"calibrate": ["platt"]}}, 2, "expected a list of"),
        ({"calibrate": "sigmoid", "tune": {"calibrate": ["none"]}}, 2, "both fixed and tuned"),
    ],
)
def test_what_cannot_be_wrapped_is_refused(planned, synthetic, keys, classes, words):
    with pytest.raises(InputError, match=words):
        planned(
            synthetic(classes=classes)[0], {"type": "ridge", **keys}, task="classification" if classes else "regression"
        )
