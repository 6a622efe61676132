"""Ordinary scikit-learn models in skops files need no trust; anything else, or a broken tree, is refused."""

import numpy as np
import pytest
import skops.io
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import GradientBoostingClassifier, HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from modelreview import InputError
from modelreview.modeling.predictors import loaders
from modelreview.modeling.predictors.loaders.skops_file import runs_no_code

X = np.random.default_rng(0).normal(size=(80, 3))
Y = X[:, 2] > 0


@pytest.fixture
def reloaded(tmp_path):
    def load(model):
        skops.io.dump(model, tmp_path / "model.skops")
        return loaders.load(tmp_path / "model.skops", (), trust=False)

    return load


@pytest.mark.parametrize(
    "model",
    [
        make_pipeline(SimpleImputer(), SelectKBest(k=2), RandomForestClassifier(2)),
        GradientBoostingClassifier(n_estimators=2),
        HistGradientBoostingClassifier(max_iter=2),
        GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [3]}, cv=KFold(2), scoring="roc_auc"),
        CalibratedClassifierCV(SVC(), cv=2),
    ],
    ids=lambda model: type(model).__name__,
)
def test_an_ordinary_model_needs_no_trust(reloaded, model):
    assert reloaded(model.fit(X, Y)).predict_proba(X) == pytest.approx(model.predict_proba(X))


@pytest.mark.parametrize(("field", "value"), [("children_left", 10**6), ("children_right", 0), ("feature", 3)])
def test_a_tree_that_points_outside_itself_is_refused(reloaded, field, value):
    forest = RandomForestClassifier(2, random_state=0).fit(X, Y)
    getattr(forest.estimators_[1].tree_, field)[0] = value
    with pytest.raises(InputError, match="points outside itself"):
        reloaded(make_pipeline(forest))


def test_what_a_vetted_module_imports_is_not_vetted():
    assert runs_no_code("sklearn.metrics._ranking.roc_auc_score")
    assert not any(map(runs_no_code, ["sklearn.metrics._scorer.partial", "sklearn.calibration.Parallel", "os.system"]))
