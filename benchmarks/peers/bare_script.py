"""The fits of a drafted spec and nothing else: two models in five folds on all cores, then on a holdout."""

import sys

import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import get_scorer
from sklearn.model_selection import StratifiedKFold, cross_val_score, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

X = pd.read_csv(sys.argv[1])
y = X.pop("y")
numbers = list(X.select_dtypes("number"))
categories = [name for name in X if name not in numbers]
X = X.astype(dict.fromkeys(categories, "category"))
prepare = ColumnTransformer(
    [
        ("numbers", make_pipeline(SimpleImputer(strategy="median"), StandardScaler()), numbers),
        ("categories", OneHotEncoder(handle_unknown="ignore"), categories),
    ]
)
scoring = "roc_auc" if y.nunique() == 2 else "accuracy"
X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.2, stratify=y, random_state=0)
for model in (
    make_pipeline(prepare, LogisticRegression(max_iter=1000)),
    HistGradientBoostingClassifier(random_state=0),
):
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    scores = cross_val_score(model, X_train, y_train, cv=folds, scoring=scoring, n_jobs=-1)
    print(scores.mean(), get_scorer(scoring)(model.fit(X_train, y_train), X_test, y_test))
