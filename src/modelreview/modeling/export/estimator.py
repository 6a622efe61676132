"""The selected model as its user takes it home. What is added to it is scikit-learn's and pandas' alone."""

from contextlib import suppress
from typing import Any, get_args

import numpy as np
import pandas as pd
import polars as pl
from sklearn.compose import ColumnTransformer
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer

from modelreview.core.dataset import Dataset
from modelreview.core.labels import find_label
from modelreview.core.names import ColumnKind
from modelreview.modeling.predictors.remote import RemoteModel
from modelreview.modeling.predictors.trained import TrainedPredictor
from modelreview.modeling.stage import Fitted


def selected_estimator(fitted: Fitted, dataset: Dataset) -> Any:
    """One that came fitted is returned as it came. One that was trained here predicts at the review's threshold."""
    predictor = fitted.predictor
    if not isinstance(predictor, TrainedPredictor):
        return None if predictor is None or isinstance(predictor.estimator, RemoteModel) else predictor.estimator
    model, threshold = predictor.estimator, fitted.cutoff.value
    if threshold is not None and threshold != (0.5 if hasattr(model, "predict_proba") else 0):
        if type(model) is Pipeline:
            name, last = model.steps[-1]
            model = Pipeline([*model.steps[:-1], (name, _at_threshold(last, threshold, dataset))])
        else:
            model = _at_threshold(model, threshold, dataset)
    if predictor.recipe.steps and (spellings := _spellings(dataset)):
        model = Pipeline([("spellings", _respelling(spellings, dataset, predictor.frame())), *model.steps])
    return model


def _respelling(spellings: dict[str, dict[Any, Any]], dataset: Dataset, rows: Any) -> Pipeline:
    kinds = {kind: [n for n in dataset.features if dataset.kind(n) == kind] for kind in get_args(ColumnKind)}
    # It takes a Polars frame too, a kind at a time so that each keeps its type.
    as_pandas = ColumnTransformer([(k, "passthrough", names) for k, names in kinds.items() if names])
    as_pandas.set_params(verbose_feature_names_out=False).set_output(transform="pandas")
    as_objects = FunctionTransformer(pd.DataFrame.astype, kw_args={"dtype": dict.fromkeys(spellings, object)})
    respelt = FunctionTransformer(pd.DataFrame.replace, kw_args={"to_replace": spellings})
    steps = [("pandas", as_pandas), ("objects", as_objects), ("respelt", respelt), ("objects again", as_objects)]
    return Pipeline(steps).fit(rows.head(1))


def _at_threshold(estimator: Any, threshold: float, dataset: Dataset) -> Any:
    classes = np.asarray(estimator.classes_)
    positive = next(label for label in classes if find_label(str(label), dataset.classes) == dataset.positive)
    fixed = FixedThresholdClassifier(FrozenEstimator(estimator), threshold=threshold, pos_label=positive)
    return fixed.fit(np.zeros((2, 1)), classes)


def _spellings(dataset: Dataset) -> dict[str, dict[Any, Any]]:
    """By category, the other values that its levels may come as. An encoder would take them for unknown ones."""
    found: dict[str, dict[Any, Any]] = {}
    for name in dataset.features:
        if isinstance(dtype := (column := dataset.table[name]).dtype, pl.Enum):
            levels = {level: level for level in dtype.categories} | dict(dataset.spellings.get(name, {}))
            others: dict[Any, Any] = {None: np.nan} if column.has_nulls() else {}
            for text, level in reversed(levels.items()):
                for value in {text, _parsed(text)} - {level}:
                    others[value] = np.nan if level is None else level
            found |= {name: others} if others else {}
    return found


def _parsed(text: str) -> Any:
    with suppress(ValueError):
        if np.isfinite(number := float(text)):
            return number
    return {"true": True, "false": False}.get(text.casefold(), text)
