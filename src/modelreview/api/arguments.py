"""From the arguments of `evaluate` to a spec and one table."""

import sys
import warnings
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from modelreview.api.objects import held, is_estimator
from modelreview.core.errors import InputError, Key, quoted
from modelreview.core.labels import find_label, label_key, sorted_labels
from modelreview.families.table import FAMILIES
from modelreview.spec.models import Form, Model

_KINDS = ("type", "factory", "file", "probability", "score", "prediction")
_ROW_ROLES = ("weight", "count", "group", "time", "id")
_MOST_LABELS = 20  # more whole numbers than this, for two classes, are points on a scorecard
_TASKS = {"classifier": "classification", "regressor": "regression"}


class _Table:
    """The caller's frame, which is never changed, with the target and any predictions beside its columns."""

    def __init__(self, rows: Any, names: Any) -> None:
        self.form: Form = "frame"
        if isinstance(rows, pl.LazyFrame):
            rows = rows.collect()
        if not hasattr(rows, "columns"):
            import pandas as pd

            is_sparse = hasattr(rows, "toarray")
            matrix = rows.toarray() if is_sparse else np.asarray(rows)
            if matrix.ndim not in (1, 2):
                raise InputError.at(("X",), "expected a frame, or an array with a row for each record.")
            self.form = "sparse" if is_sparse else "vector" if matrix.ndim == 1 else "array"
            width = 1 if matrix.ndim == 1 else matrix.shape[1]
            named = names is not None and len(names) == width
            rows = pd.DataFrame(matrix, columns=list(names) if named else [f"x{at}" for at in range(width)])
            self.form, rows = "frame" if named else self.form, rows.infer_objects()
        for name, count in Counter(str(label).strip() for label in rows.columns).most_common(1):
            if count > 1:
                message = f"{count} columns are called '{name}', apart from any spaces around it. Rename all but one."
                raise InputError.at(("X",), message)
        self.frame = rows

    def add(self, name: str, values: Any, key: Key) -> str:
        """Row for row, whatever the indexes say. Returns the column's name."""
        if not hasattr(values, "dtype") or getattr(values, "ndim", 1) != 1:
            values = np.asarray(values)
            values = values[:, 0] if values.shape[1:] == (1,) else values
        if len(values.shape) != 1 or len(values) != len(self.frame):
            message = f"expected one value for each of the {len(self.frame):,} rows, and the shape is {values.shape}."
            raise InputError.at(key, message)
        if _is_reordered(getattr(values, "index", None), getattr(self.frame, "index", None)):
            message = f"{key[-1]} has the index of X in another order, and goes with it row for row all the same."
            warnings.warn(f"{message} To match them by index, pass it with .loc[X.index].", stacklevel=2)
        while name.casefold() in {str(label).strip().casefold() for label in self.frame.columns}:
            name += "_"
        if isinstance(self.frame, pl.DataFrame):
            if not isinstance(values, pl.Series):
                values = _plain(values)
            self.frame = self.frame.with_columns(pl.Series(name, values, strict=False))
        else:
            self.frame = self.frame.assign(**{name: values.array if hasattr(values, "array") else np.asarray(values)})
        return name


def _is_reordered(index: Any, other: Any) -> bool:
    """An index that only counts the rows says nothing of them."""
    if not hasattr(index, "equals") or other is None or index.equals(other):
        return False
    return "RangeIndex" not in (type(index).__name__, type(other).__name__) and bool(index.isin(other).all())


def _plain(values: Any) -> Any:
    """Polars reads neither pandas' own types, without pyarrow, nor NaN among text."""
    if isinstance(values.dtype, np.dtype) and values.dtype != object:
        return np.asarray(values)
    pandas = sys.modules.get("pandas")
    return [None if value is None or (pandas and pandas.isna(value)) else value for value in values]


def spec_and_frame(models: Any, rows: Any, y: Any, keys: Mapping[str, Any]) -> tuple[dict[str, Any], Any]:
    if isinstance(models, list | tuple) and models and all(map(is_estimator, models)):
        raise InputError.at(
            ("models",), "several models need names. Pass a dict, such as {'ridge': ..., 'lasso': ...}."
        )
    if "sample_weight" in keys:
        raise InputError.at(("sample_weight",), "there is no such key. Pass data={'weight': weights}.")
    if rows is None and hasattr(y, "__len__") and not isinstance(y, str):  # predictions need no inputs
        rows = np.empty((len(y), 0))
    named = dict(models) if isinstance(models, Mapping) and not _is_one_model(models) else {"model": models}
    stated = {name: _stated(model) for name, model in named.items()}
    estimators = [model["estimator"] for model in stated.values() if model and model.get("estimator") is not None]
    names = next((found for e in estimators if (found := getattr(e, "feature_names_in_", None)) is not None), None)
    if isinstance(rows, str | Path):
        raise InputError.at(("X",), "expected a frame or an array. To review a file, call modelreview.run.")
    table = _Table(rows, None if names is None or str(names[0]) == "Column_0" else names)
    if not isinstance(data := keys.get("data") or {}, Mapping):
        raise InputError.at(("data",), "expected keys of the spec, such as {'positive': 'fraud'}. The rows go in X.")
    data = dict(data) | ({} if y is None else {"target": _target(table, y, data)})
    for role in _ROW_ROLES:
        if np.ndim(data.get(role, "")) == 1:
            data[role] = table.add(role, data[role], ("data", role))
    if "classes" not in data and (classes := _classes_beyond(estimators, table, data)):
        data["classes"] = classes
    for name, model in stated.items():
        if model and model.get("estimator") is not None:
            model["estimator"] = held(model["estimator"], table.form, ("models", name))
    task = keys.get("task") or _task(stated, named)
    for name in (name for name, model in stated.items() if model is None):
        stated[name] = _columns(table, str(name), named[name], task, data)
    return {**keys, "task": task, "data": data, "models": stated}, table.frame


def _classes_beyond(estimators: list[Any], table: _Table, data: Mapping[str, Any]) -> list[str]:
    """A fitted model's three or more classes, where the rows lack one of them."""
    for own in (getattr(estimator, "classes_", ()) for estimator in estimators):
        if np.ndim(own) == 1 and data.get("target") in list(table.frame.columns) and len(listed := list(own)) > 2:
            classes, found = [str(label) for label in listed], _classes(table.frame[data["target"]])
            if len(found) < len(classes) and all(find_label(label, classes) is not None for label in found):
                return classes
    return []


def _is_one_model(keys: Mapping[str, Any]) -> bool:
    is_text = any(isinstance(keys.get(kind), str | Path) for kind in _KINDS)
    return keys.keys() <= Model.model_fields.keys() and (is_text or "estimator" in keys)


def _stated(model: Any) -> dict[str, Any] | None:
    """None for an array of predictions."""
    if isinstance(model, Mapping):
        return dict(model)
    if isinstance(model, str | Path):
        return {"file" if isinstance(model, Path) or _names_a_file(model) else "type": model}
    return {"estimator": model} if is_estimator(model) or not hasattr(model, "__len__") or callable(model) else None


def _names_a_file(text: str) -> bool:
    return text not in FAMILIES and (Path(text).exists() or "/" in text)


def _target(table: _Table, y: Any, data: Mapping[str, Any]) -> str:
    if isinstance(y, str):
        return y
    name = data.get("target") or getattr(y, "name", None)
    if name in list(table.frame.columns):
        if not np.array_equal(np.asarray(table.frame[name]).astype(str), np.asarray(y).astype(str)):
            return table.add("target", y, ("y",))
        return str(name)  # it was left in X, and is no input
    return table.add(name if isinstance(name, str) and name.strip() else "target", y, ("y",))


def _task(stated: Mapping[str, dict[str, Any] | None], named: Mapping[str, Any]) -> str:
    tasks = set()
    for name, model in stated.items():
        if model is None:
            tasks |= {"classification"} if np.shape(named[name])[1:] not in ((), (1,)) else set()
        elif model.get("estimator"):
            tasks.add(_task_of(model["estimator"].value))
        elif (family := FAMILIES.get(str(model.get("type")))) and len(family.tasks) == 1:
            tasks.add(family.tasks[0])
    if len(known := sorted(tasks - {""})) != 1:
        why = f"the models are for {quoted(known)}" if known else "no model says what it is for"
        raise InputError.at(("task",), f"{why}. State task='classification', 'regression' or 'clustering'.")
    return known[0]


def _task_of(estimator: Any) -> str:
    from sklearn.utils import get_tags

    from modelreview.modeling.predictors.loaders.boosters import Booster, as_estimator

    if isinstance(estimator := as_estimator(estimator), Booster):
        return "regression" if estimator.regresses_ else "classification"
    try:
        kind = get_tags(estimator).estimator_type
    except (AttributeError, TypeError):  # it is not built on scikit-learn's classes
        kind = None
    by_name = next((task for word, task in _TASKS.items() if type(estimator).__name__.lower().endswith(word)), "")
    if hasattr(estimator, "fit_predict"):
        return "clustering"
    return _TASKS.get(kind or "", "classification" if hasattr(estimator, "predict_proba") else by_name)


def _columns(table: _Table, name: str, values: Any, task: str, data: Mapping[str, Any]) -> dict[str, Any]:
    """The model that an array of predictions stands for."""
    key, array = ("models", name), np.asarray(values)
    if task == "regression" or array.shape[1:] in ((), (1,)):
        role = "prediction"
        if task != "regression" and array.dtype.kind in "fiu" and (known := array[np.isfinite(array)]).size:
            if (known != np.floor(known)).any():
                role = "probability" if known.min() >= 0 and known.max() <= 1 + 1e-6 else "score"
            elif len(np.unique(known)) > _MOST_LABELS and data.get("target") in list(table.frame.columns):
                role = "score" if len(data.get("classes") or _classes(table.frame[data["target"]])) == 2 else role
        return {role: table.add(name, values, key)}
    if data.get("target") not in list(table.frame.columns):
        raise InputError.at(("y",), "the columns of a matrix of probabilities follow the target's classes. Give y.")
    classes = [str(label) for label in data.get("classes") or _classes(table.frame[data["target"]])]
    headers = [str(label) for label in getattr(values, "columns", ())]
    if headers and all(find_label(header, classes) is not None for header in headers):
        classes = headers
    if array.ndim != 2 or array.shape[1] != len(classes):
        message = f"the shape is {array.shape}, and the target has {quoted(classes)}. Give each class a column, and"
        raise InputError.at(key, f"{message} list any that has no rows, in the columns' order, under data.classes.")
    return {"probability": {c: table.add(f"{name} {c}", array[:, at], key) for at, c in enumerate(classes)}}


def _classes(target: Any) -> list[str]:
    """In scikit-learn's order, which is that of `predict_proba`."""
    known = target.drop_nulls() if isinstance(target, pl.Series) else target.dropna()
    labels = [label for label in set(known.unique()) if label == label]
    if all(isinstance(label, str) for label in labels):
        return sorted(labels)
    return sorted_labels(label_key(str(label)) for label in labels)
