import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from awkward import awkward, encoded
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.cluster import KMeans
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import log_loss, r2_score, roc_auc_score
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.tree import DecisionTreeClassifier

import modelreview
from modelreview import InputError

X, NUMBER, Y = awkward()
MATRIX = np.column_stack([X.zone, X.amount.fillna(0)])
QUICK = {"jobs": 1, "diagnostics": {"importance": False, "effects": False, "segments": False}}


@pytest.fixture(autouse=True)
def nothing_is_written(tmp_path_factory, monkeypatch):
    monkeypatch.chdir(folder := tmp_path_factory.mktemp("cwd"))
    yield
    assert not list(folder.iterdir())


def evaluate(models, rows=X, y=Y, **keys):
    return modelreview.evaluate(models, rows, y, **QUICK | keys)


def rows_of(review, model, part="test"):
    return review.table("predictions").query("model == @model and part == @part")


def test_a_fitted_pipeline_gets_the_frame_untouched_and_its_own_figure():
    seen, rows = [], X.set_axis(np.arange(300)[::-1]).astype({"month": "category"})
    pipeline = make_pipeline(FunctionTransformer(lambda f: seen.append(f) or f), encoded(LogisticRegression()))
    pipeline.fit(rows, Y)
    before, _ = rows.copy(), seen.clear()
    review = evaluate(pipeline, rows, pd.Series(Y), gates=[{"metric": "roc_auc", "min": 0.7}], slices=["zone"])
    pd.testing.assert_frame_equal(seen[0], before)
    pd.testing.assert_frame_equal(rows, before)
    expected = roc_auc_score(Y, pipeline.predict_proba(rows)[:, 1])
    assert review.model.test["roc_auc"].value == pytest.approx(expected, abs=1e-12)
    assert (review.verdict, review.folder, review.estimator) == ("pass", None, pipeline)
    record = review.record.spec["models"]["model"]["estimator"]
    assert (record["class"], record["sha256"]) == ("sklearn.pipeline.Pipeline", review.model.origin.sha256)
    assert record["params"]["pipeline__logisticregression"] == "LogisticRegression"
    assert repr(review) == str(review) and len(repr(review)) < 120 and "roc_auc" in repr(review)
    assert review.table("gates").status.tolist() == ["pass"]
    assert set(review.table("slices").query("metric == 'roc_auc' and model == 'model'").slice) == {"3", "7", "12"}
    figures = review.table("metrics").set_index(["model", "part", "metric"])
    assert figures.loc["model", "test", "roc_auc"].value == review.model.test["roc_auc"].value
    assert review.table("findings").code.tolist() == [finding.code for finding in review.findings]
    assert pickle.loads(pickle.dumps(review)).to_json() == review.to_json()


def test_unfitted_models_are_cloned_tuned_and_cross_validated_beside_the_others():
    pipeline, forest = encoded(LogisticRegression()), RandomForestClassifier(5)
    models = {
        "mine": {"estimator": pipeline, "tune": {"logisticregression__C": [1e-4, 1]}},
        "bare": forest,  # it cannot take text, and so gets our encoding
        "family": {"type": "decision_tree"},
        "array": np.linspace(0, 1, 300),
    }
    review = evaluate(models, cv={"folds": 2})
    assert not hasattr(pipeline[-1], "coef_") and not hasattr(forest, "estimators_")
    assert review.selected == "mine" and review.models["bare"].test["roc_auc"].value > 0.6
    tested = rows_of(review, "mine")
    train = np.setdiff1d(np.arange(300), tested.row)
    by_hand = encoded(LogisticRegression()).fit(X.iloc[train], Y[train]).predict_proba(X.iloc[tested.row])[:, 1]
    assert tested.score.to_numpy() == pytest.approx(by_hand, abs=1e-9)
    assert review.estimator.predict(X.iloc[tested.row]).tolist() == tested.predicted.tolist()
    assert review.table("candidates").query("best").logisticregression__C.tolist() == [1]


@pytest.mark.parametrize("kind", [np.asarray, pd.DataFrame, pl.DataFrame], ids=["numpy", "pandas", "polars"])
def test_each_kind_of_table_fitted_or_not(kind):
    rows = kind(MATRIX)
    model = Ridge().fit(rows, NUMBER)
    review = evaluate(model, rows, NUMBER, diagnostics={"importance": True})
    assert review.model.test["r2"].value == pytest.approx(r2_score(NUMBER, model.predict(rows)))
    assert len(review.model.drivers.columns) == 2
    review = evaluate(Ridge(), rows, list(NUMBER), split={"validation": 0.2})
    tested = rows_of(review, "model")
    assert review.estimator.predict(rows)[tested.row] == pytest.approx(tested.predicted.to_numpy())


def test_the_winner_takes_the_callers_own_polars_frame():
    rows = pl.DataFrame({name: X[name].astype(object).where(X[name].notna(), None).tolist() for name in X})
    review = evaluate("logistic_regression", rows, data={"categorical": ["zone"]}, split={"validation": 0.2})
    tested = rows_of(review, "model")
    assert review.estimator.predict_proba(rows)[tested.row, 1] == pytest.approx(tested.score.to_numpy(), abs=1e-9)


def test_a_clustering_needs_no_target():
    review = evaluate(KMeans(3), X[["zone"]], None)
    assert review.model.test["silhouette"].value == 1 and len(set(review.estimator.predict(X))) == 3


def test_a_list_of_texts():
    texts = [f"note {row} says {'good' if label == 'yes' else 'poor'} things" for row, label in enumerate(Y)]
    review = evaluate(make_pipeline(TfidfVectorizer(), LogisticRegression()), texts, split={"validation": 0.2})
    assert review.model.test["accuracy"].value == 1


def test_arrays_are_probabilities_scores_or_labels():
    three = np.array([10, 2, 7])[np.arange(300) % 3]
    shares = LogisticRegression().fit(MATRIX, three).predict_proba(MATRIX)
    assert evaluate(shares, None, three).model.test["log_loss"].value == pytest.approx(log_loss(three, shares))
    p = 1 / (1 + np.exp(4 - NUMBER))
    models = {"p": p, "both": np.column_stack([1 - p, p]), "score": NUMBER, "label": pd.Series(Y)}
    found = evaluate(models, pl.DataFrame(MATRIX), pd.Series(Y, dtype="category")).models
    assert [found[name].origin.score for name in models] == ["probability", "probability", "score", None]
    assert found["p"].test["brier"].value == pytest.approx(found["both"].test["brier"].value)


class Threshold(ClassifierMixin, BaseEstimator):
    """It keeps what it learns under a name without scikit-learn's underscore."""

    def fit(self, rows, y):
        self.limit = rows.amount.median()
        return self

    def predict(self, rows):
        return np.where(rows.amount > self.limit, "yes", "no")


def test_a_fitted_model_is_never_refitted_and_the_target_may_be_left_in_the_frame():
    model, whole = Threshold().fit(X, Y), X.assign(label=Y)
    for y in (whole.label, "label"):
        review = evaluate(model, whole, y)
        assert review.model.test["accuracy"].value == pytest.approx((model.predict(X) == Y).mean())
        assert review.model.origin.source == "file" and "label" not in review.data.features


class Cautious(LogisticRegression):
    def predict(self, rows):
        return np.where(self.predict_proba(rows)[:, 1] > 0.7, "yes", "no")


def test_a_model_is_judged_at_its_own_threshold():
    fixed = FixedThresholdClassifier(LogisticRegression(), threshold=0.7)
    other = FixedThresholdClassifier(LogisticRegression(), threshold=0.7, pos_label="no")
    tuned = TunedThresholdClassifierCV(LogisticRegression(), scoring="accuracy", cv=2, thresholds=4)
    own = {"fixed": fixed, "other": other, "tuned": tuned, "class": Cautious()}
    models = {name: clone(model).fit(MATRIX, Y) for name, model in own.items()}
    review = evaluate(models, MATRIX)
    for name, model in models.items():
        assert rows_of(review, name).predicted.tolist() == model.predict(MATRIX).tolist()
    review = evaluate({"fixed": fixed, "other": other}, MATRIX, cv={"folds": 2})
    for name in ("fixed", "other"):
        tested = rows_of(review, name)
        train = np.setdiff1d(np.arange(300), tested.row)
        assert tested.predicted.tolist() == own[name].fit(MATRIX[train], Y[train]).predict(MATRIX[tested.row]).tolist()
    with pytest.raises(InputError, match="cut each fit at another"):
        evaluate(tuned, MATRIX)


def test_an_unfitted_model_gets_labels_that_are_text_as_text():
    y = np.where(Y == "yes", "1", "0")
    review = evaluate(LogisticRegression(), MATRIX, y, cv={"folds": 2})
    assert review.estimator.classes_.tolist() == ["0", "1"]


def test_an_unfitted_catboost_writes_no_logs():
    import catboost

    model = catboost.CatBoostClassifier(iterations=2, verbose=0, thread_count=1)
    evaluate(model, MATRIX, split={"validation": 0.2})
    assert not list(Path.cwd().iterdir()) and "allow_writing_files" not in model.get_params()


def test_weights_may_be_an_array_and_whole_points_are_a_score():
    points, weights = (NUMBER * 100).astype(int), np.arange(300) % 4 + 0.5
    review = evaluate(points, task="classification", data={"weight": weights})
    assert review.model.test["roc_auc"].value == pytest.approx(roc_auc_score(Y, points, sample_weight=weights))


def test_rows_may_lack_a_class_and_names_keep_their_spaces():
    rows, three = pd.DataFrame(MATRIX, columns=[" x", "z"]), np.array([10, 2, 7])[np.arange(300) % 3]
    model, kept = LogisticRegression().fit(rows, three), three != 7
    expected = log_loss(three[kept], model.predict_proba(rows[kept]), labels=model.classes_)
    assert evaluate(model, rows[kept], three[kept]).model.test["log_loss"].value == pytest.approx(expected)


def test_a_target_whose_index_is_in_another_order_is_pointed_out():
    rows = X.set_axis([f"r{row}" for row in range(300)])
    with pytest.warns(UserWarning, match="index of X in another order"):
        evaluate(NUMBER, rows, pd.Series(Y, rows.index).sort_index(), task="classification")


def test_an_estimator_inside_params_is_an_object_or_a_dict():
    inner = (DecisionTreeClassifier(max_depth=2), {"type": "decision_tree", "params": {"max_depth": 2}})
    bagging = {"type": "sklearn.ensemble.BaggingClassifier", "tune": {"estimator__min_samples_leaf": [1, 20]}}
    models = {str(at): bagging | {"params": {"estimator": each, "n_estimators": 3}} for at, each in enumerate(inner)}
    models["vote"] = {"type": "sklearn.ensemble.VotingClassifier", "params": {"estimators": [["a", inner[1]]]}}
    review = evaluate(models, task="classification", split={"validation": 0.2}, select="0")
    assert review.models["0"].test == review.models["1"].test
    assert review.estimator[-1].estimators_[0].get_depth() == 2


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"models": NUMBER}, "State task="),
        ({"models": LogisticRegression}, "found the class LogisticRegression"),
        ({"models": Ridge(), "y": Y[:5]}, "y: expected one value for each of the 300 rows"),
        ({"models": Ridge(), "y": NUMBER, "gate": []}, "Did you mean 'gates'"),
        ({"models": {"estimator": encoded(Ridge()), "tune": {"ridge__alfa": [1]}}, "y": NUMBER}, "mean 'ridge__alpha"),
        ({"models": Ridge(), "y": NUMBER, "sample_weight": NUMBER}, "Pass data={'weight'"),
        ({"models": Ridge(), "y": NUMBER, "reference": X}, "must be in a file"),
        ({"models": "models/absent.skops", "task": "classification"}, "'absent.skops' cannot be read"),
        ({"models": Ridge(), "rows": X.assign(**{" zone": 1})}, "2 columns are called 'zone'"),
        ({"models": Ridge(), "y": NUMBER, "save_model": True}, "Give 'out'"),
        ({"models": {"type": "knn", "params": {"weights": abs}}, "task": "classification"}, "pass it as 'estimator'"),
    ],
)
def test_a_wrong_call_is_told(arguments, words):
    with pytest.raises(InputError, match=words):
        evaluate(**arguments)


def test_documents_are_written_on_request(tmp_path):
    review = evaluate(Ridge().fit(MATRIX, NUMBER), MATRIX, NUMBER, out=tmp_path / "runs", formats=["md"])
    assert review.save(tmp_path / "again.md").read_text() == (review.folder / "report.md").read_text()
    assert review.save(tmp_path / "result.json").read_text() == (review.folder / "result.json").read_text()
    with pytest.raises(InputError, match="names no format"):
        review.save(tmp_path / "report.txt")
