"""A Pipeline in GridSearchCV on all cores, for the one model of a spec: five folds, a refit and a holdout."""

import importlib
import json
import sys
from pathlib import Path

import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, StratifiedKFold, train_test_split
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

ESTIMATORS = {
    "knn": ("neighbors", "KNeighborsClassifier", True),
    "decision_tree": ("tree", "DecisionTreeClassifier", False),
    "svm": ("svm", "SVC", True),
    "random_forest": ("ensemble", "RandomForestClassifier", False),
    "gradient_boosting": ("ensemble", "GradientBoostingClassifier", False),
    "hist_gradient_boosting": ("ensemble", "HistGradientBoostingClassifier", False),
}

spec = json.loads(Path(sys.argv[1]).read_text())
(model,) = spec["models"].values()
module, name, scaled = ESTIMATORS[model["type"]]
estimator = getattr(importlib.import_module(f"sklearn.{module}"), name)()
if "random_state" in estimator.get_params():
    estimator.set_params(random_state=0)

X = pd.read_csv(spec["data"]["path"])
y = X.pop("y")
numbers = list(X.select_dtypes("number"))
prepare = ColumnTransformer(
    [
        (
            "numbers",
            make_pipeline(SimpleImputer(strategy="median"), StandardScaler() if scaled else "passthrough"),
            numbers,
        ),
        ("categories", OneHotEncoder(handle_unknown="ignore", sparse_output=False), [c for c in X if c not in numbers]),
    ]
)
search = GridSearchCV(
    Pipeline([("prepare", prepare), ("model", estimator)]),
    {f"model__{parameter}": values for parameter, values in model["tune"].items()},
    scoring="roc_auc",
    cv=StratifiedKFold(5, shuffle=True, random_state=0),
    n_jobs=-1,
)
X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.2, stratify=y, random_state=0)
print(search.fit(X_train, y_train).best_params_, search.best_score_, search.score(X_test, y_test))
