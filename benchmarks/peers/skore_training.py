"""skore on the breast cancer data: two models in five folds, then on a holdout, with three plots."""

import sys
from pathlib import Path

from sklearn.datasets import load_breast_cancer
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from skore import ComparisonReport, CrossValidationReport, EstimatorReport
from skore_page import picture, table

X, y = load_breast_cancer(return_X_y=True, as_frame=True)
X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.2, stratify=y, random_state=0)
models = {
    "logistic": make_pipeline(StandardScaler(), LogisticRegression()),
    "forest": RandomForestClassifier(random_state=0),
}
folds = {
    name: CrossValidationReport(model, X_train, y_train, splitter=5, pos_label=0) for name, model in models.items()
}
holdout = {
    name: EstimatorReport(model, X_train=X_train, y_train=y_train, X_test=X_test, y_test=y_test, pos_label=0)
    for name, model in models.items()
}
compared = ComparisonReport(holdout)
plots = compared.metrics.roc(), compared.metrics.precision_recall(), holdout["logistic"].metrics.confusion_matrix()
Path(sys.argv[1]).write_text("\n".join([table(ComparisonReport(folds)), table(compared), *map(picture, plots)]))
