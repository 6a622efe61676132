"""skore on a file of predictions: figures overall and by slice, and four plots. It gives no intervals."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from skore import EstimatorReport
from skore_page import picture, table


class Column(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        self.classes_ = np.array([0, 1])
        return self

    def predict_proba(self, X):
        return np.column_stack([1 - X["p"], X["p"]])

    def predict(self, X):
        return (X["p"] >= 0.5).to_numpy(dtype=int)


def report_on(rows):
    return EstimatorReport(Column().fit(None, None), X_test=rows[["p"]], y_test=rows["y"], pos_label=1)


frame = pd.read_csv(sys.argv[1])
report = report_on(frame)
metrics = report.metrics
parts = [table(report), *map(picture, (metrics.roc(), metrics.precision_recall(), metrics.confusion_matrix()))]
parts.append(picture(report.inspection.calibration_curve()))
parts += [f"<h2>{name}</h2>{table(report_on(rows))}" for name, rows in frame.groupby("region")]
Path(sys.argv[2]).write_text("\n".join(parts))
