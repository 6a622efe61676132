"""The two ends of a final Pipeline: the frame that it takes, and the labels that it gives."""

import re
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
from sklearn.base import BaseEstimator
from sklearn.ensemble import VotingClassifier
from sklearn.frozen import FrozenEstimator

from modelreview.core.arrays import Array
from modelreview.core.labels import label_key
from modelreview.families.imported import package_of
from modelreview.modeling.predictors.interface import Frame
from modelreview.modeling.templates import last_step


def feature_frame(table: pl.DataFrame, features: Collection[str]) -> Frame:
    """Numbers as floats, dates as datetimes, text as it is, and categories with the dataset's own levels."""

    def values(column: pl.Series) -> Any:
        if not isinstance(column.dtype, pl.Enum):
            return column.to_numpy()
        levels = pd.Index(column.dtype.categories.to_list(), dtype=object)
        return pd.Categorical.from_codes(column.to_physical().cast(pl.Int32).fill_null(-1).to_numpy(), levels)

    return pd.DataFrame({name: values(table[name]) for name in features})


def typed_labels(classes: Collection[str]) -> Array:
    """The classes as a reader of the file would have them: whole numbers, truth values, or else text."""
    keys = [label_key(label) for label in classes]
    if len(set(keys)) == len(keys) and set(keys) <= {"false", "true"}:
        return np.array([key == "true" for key in keys])
    if len(set(keys)) == len(keys) and all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", key) for key in keys):
        return np.array([int(key) for key in keys])
    return np.array(list(classes))


def takes_labels(path: str) -> bool:
    """XGBoost needs its classes numbered from 0, and a user's own estimator is promised as much."""
    return package_of(path) in ("sklearn", "lightgbm", "modelreview")


def with_labels(estimator: Any, labels: Array | None, width: int) -> Any:
    """A step that predicts `labels`, from an estimator that was fitted on their numbers."""
    numbered = labels is None or (labels.dtype.kind == "i" and np.array_equal(labels, np.arange(len(labels))))
    if numbered and isinstance(estimator, BaseEstimator) and hasattr(last_step(estimator)[1], "n_features_in_"):
        return estimator
    if labels is not None and package_of(type(last_step(estimator)[1]).__module__) == "xgboost":
        # A vote of one is scikit-learn's own way to map labels.
        vote = VotingClassifier([("model", FrozenEstimator(estimator))], voting="soft")
        return vote.fit(np.zeros((len(labels), width)), labels)
    return Adapter(estimator, labels)


class Adapter(BaseEstimator):
    """Makes a Pipeline's last step of a fitted object that has only `fit` and `predict`."""

    def __init__(self, estimator: Any, labels: Array | None) -> None:
        self.estimator, self.labels, self.fitted_ = estimator, labels, True
        if labels is not None:
            self.classes_ = labels

    def fit(self, rows: Any, y: Any) -> Any:
        raise NotImplementedError("this step is fitted already")

    def predict(self, rows: Any) -> Array:
        predicted = np.asarray(self.estimator.predict(rows)).reshape(len(rows))
        return predicted if self.labels is None else self.labels[predicted.astype(np.intp)]

    def __getattr__(self, name: str) -> Any:
        if name not in ("predict_proba", "decision_function"):
            raise AttributeError(name)
        return getattr(self.estimator, name)
