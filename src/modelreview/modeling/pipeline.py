"""A recipe as a scikit-learn Pipeline: a ColumnTransformer, any further steps, and the estimator."""

import math
import re
from collections.abc import Collection
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
from sklearn import preprocessing as prep
from sklearn.base import BaseEstimator
from sklearn.compose import ColumnTransformer
from sklearn.decomposition import PCA
from sklearn.ensemble import VotingClassifier
from sklearn.feature_selection import SelectKBest, f_classif, f_regression
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline

from modelreview.core.arrays import Array, Floats
from modelreview.core.dataset import Dataset
from modelreview.core.labels import label_key
from modelreview.core.limits import MAX_MATRIX_CELLS
from modelreview.families.imported import package_of
from modelreview.metrics.counts import weighted_quantile
from modelreview.modeling.predictors.interface import Frame
from modelreview.modeling.recipe import Steps
from modelreview.modeling.templates import last_step

MOST_LEVELS = 100  # columns for one category; the rarest values share the last
_MOST_TERMS = 100_000
_DATE_PARTS = 4
_SCALERS = {"standard": prep.StandardScaler, "minmax": prep.MinMaxScaler, "robust": prep.RobustScaler}

Named = list[tuple[str, Any]]


def feature_frame(table: pl.DataFrame, features: Collection[str]) -> Frame:
    """Numbers as floats, dates as datetimes, and categories with the dataset's own levels."""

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


def encoded_width(dataset: Dataset) -> int:
    """About how many columns one-hot encoding gives."""
    fixed = {"number": 1, "date": _DATE_PARTS}
    return sum(fixed.get(dataset.kind(n)) or min(dataset.table[n].n_unique(), MOST_LEVELS) for n in dataset.features)


def is_too_wide(rows: int, numbers: int, others: int, degree: int) -> bool:
    width = others + math.comb(numbers + min(degree, 10_000), numbers) - 1
    return rows * width > MAX_MATRIX_CELLS or (degree > 1 and width > _MOST_TERMS)


def preprocessor(
    steps: Steps, train: Frame, weight: Floats | None, gappy: Collection[str], *, classifies: bool, seed: int
) -> tuple[Pipeline, list[str]]:
    """The steps before the estimator, to be fitted on `train`, and the columns that it leaves out as empty.

    Only numbers beside a `gappy` one are imputed. Columns keep their order, except that a polynomial's terms lead.
    """
    categories = {name for name, dtype in train.dtypes.items() if isinstance(dtype, pd.CategoricalDtype)}
    empty = [name for name in gappy if name not in categories and train[name].isna().all()]
    names = [name for name in train.columns if name not in empty]
    if not names:
        raise ValueError("every feature is empty in the training rows")
    onehot, terms = steps.encode == "onehot", prep.PolynomialFeatures(steps.polynomial, include_bias=False)
    if steps.polynomial > 1:
        if is_too_wide(len(train), len(names) - onehot * len(categories), 0, steps.polynomial):
            raise ValueError(f"a polynomial of degree {steps.polynomial} has too many columns to fit in memory")
        names.sort(key=lambda name: onehot and name in categories)
    polynomial: Named = [("polynomial", terms)] if steps.polynomial > 1 else []
    branches = []
    for is_category, run in groupby(names, categories.__contains__):
        columns = list(run)
        if not is_category:
            impute = steps.impute if not set(gappy).isdisjoint(columns) else None
            branch = _numbers(train[columns], impute, weight) + _scaler(steps) + polynomial * onehot
            branches.append(("numbers", branch, columns))
        elif onehot:
            branches.append(("categories", _one_hot(train[columns]), columns))
        else:
            branches += [("categories", _ordinal(train[name]) + _scaler(steps), [name]) for name in columns]
    transformers = [
        (f"{kind}_{number}", _branch(branch, train, columns, weight), columns)
        for number, (kind, branch, columns) in enumerate(branches, start=1)
    ]
    named: Named = [("columns", ColumnTransformer(transformers, sparse_threshold=0)), *polynomial * (not onehot)]
    if steps.select:
        named.append(("select", SelectKBest(f_classif if classifies else f_regression, k=steps.select)))
    if steps.pca:
        named.append(("pca", PCA(steps.pca, random_state=seed)))
    return Pipeline(named), empty


def _branch(steps: Named, train: Frame, columns: list[str], weight: Floats | None) -> Any:
    """A ColumnTransformer hands no weights on, so a branch that needs them is fitted beforehand."""
    if weight is not None and isinstance(dict(steps).get("scale"), prep.StandardScaler):
        return FrozenEstimator(Pipeline(steps).fit(train[columns], scale__sample_weight=weight))
    return Pipeline(steps) if steps else "passthrough"


def _scaler(steps: Steps) -> Named:
    return [("scale", _SCALERS[steps.scale]())] if steps.scale else []


def _numbers(train: Frame, impute: str | None, weight: Floats | None) -> Named:
    dates = list(train.select_dtypes("datetime").columns)
    named: Named = [("dates", prep.FunctionTransformer(date_parts, kw_args={"dates": dates}))] if dates else []
    if impute and weight is None:
        named.append(("impute", SimpleImputer(strategy=impute)))
    elif impute and weight is not None:  # SimpleImputer takes no weights, so it is shown one row: the weighted values
        numbers = date_parts(train, dates)
        fills = [_weighted_fill(column, weight, impute) for column in numbers.to_numpy().T]
        named.append(("impute", FrozenEstimator(SimpleImputer().fit(pd.DataFrame([fills], columns=numbers.columns)))))
    return named


def date_parts(frame: Frame, dates: list[str]) -> Frame:
    """Each date becomes the days since 1970, the month, the weekday and the hour."""
    columns = {}
    for name, column in frame.items():
        if name not in dates:
            columns[name] = column
            continue
        date = pd.to_datetime(column, utc=True).dt.tz_localize(None).dt.as_unit("us")
        days = (date - np.datetime64(0, "us")) / np.timedelta64(1, "D")
        parts = {"days": days, "month": date.dt.month, "weekday": date.dt.weekday + 1, "hour": date.dt.hour}
        columns |= {f"{name} ({part})": values.astype(float) for part, values in parts.items()}
    return pd.DataFrame(columns)


def _weighted_fill(column: Floats, weight: Floats, method: str) -> float:
    known = ~np.isnan(column)
    weight = weight if weight[known].any() else np.ones(len(column))
    values, weight = column[known & (weight > 0)], weight[known & (weight > 0)]
    if method == "mean":
        return float(np.average(values, weights=weight))
    if method == "most_frequent":
        distinct, position = np.unique(values, return_inverse=True)
        return float(distinct[np.bincount(position, weight).argmax()])
    order = np.argsort(values)
    return float(weighted_quantile(values[order], weight[order], 0.5))


def _levels(column: Any) -> list[Any]:
    """Those that these rows have, in the dataset's order, with the gap as the last of them."""
    seen = np.flatnonzero(np.bincount(column.array.codes.astype(np.intp) + 1))
    return [*column.cat.categories[seen[seen > 0] - 1], *[np.nan] * int(seen[0] == 0)]


def _one_hot(train: Frame) -> Named:
    levels = [_levels(column) for _, column in train.items()]
    most = MOST_LEVELS if max(map(len, levels)) > MOST_LEVELS else None
    encoder = prep.OneHotEncoder(categories=levels, max_categories=most, handle_unknown="infrequent_if_exist")
    return [("encode", encoder.set_params(sparse_output=False))]


def _ordinal(column: Any) -> Named:
    levels = _levels(column)
    gap = {"encoded_missing_value": len(levels) - 1} if column.hasnans else {}
    return [
        (
            "encode",
            prep.OrdinalEncoder(categories=[levels], handle_unknown="use_encoded_value", unknown_value=-1, **gap),
        )
    ]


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
