"""Estimators in a spec that is a dict. Only a spec that holds one loads scikit-learn here."""

import hashlib
import pickle
from collections.abc import Mapping
from contextlib import suppress
from types import SimpleNamespace
from typing import Any

import numpy as np

from modelreview.core.errors import InputError, Key
from modelreview.modeling.imports import class_path
from modelreview.modeling.predictors.introspection import changed_parameters
from modelreview.spec.models import Form, Held


def is_estimator(value: Any) -> bool:
    return any(callable(getattr(type(value), name, None)) for name in ("fit", "predict"))


def with_objects_held(spec: Any) -> Any:
    if not isinstance(spec, Mapping) or not isinstance(models := spec.get("models"), Mapping):
        return spec
    _refuse_frame(spec.get("reference"), ("reference",), "{'path': 'rows.parquet'}")
    return {**spec, "models": {name: _model(model, ("models", name)) for name, model in models.items()}}


def _refuse_frame(value: Any, key: Key, example: str) -> None:
    if hasattr(value, "shape"):
        raise InputError.at(key, f"these rows must be in a file. Save them, and name it, as in {example}.")


def _model(model: Any, key: Key) -> Any:
    keys = {"estimator": model} if is_estimator(model) else model
    if not isinstance(keys, Mapping):
        return model
    _refuse_frame(keys.get("trained_on"), (*key, "trained_on"), "'rows.parquet'")
    made = {name: _as_written(keys[name], (*key, name)) for name in ("params", "tune") if name in keys}
    if keys.get("estimator") is not None:
        made["estimator"] = held(keys["estimator"], "frame", key)
    return {**keys, **made}


def _as_written(value: Any, key: Key) -> Any:
    """As a YAML spec would have it, so that the run can be recorded, cached and repeated."""
    if is_estimator(value) and hasattr(value, "get_params"):
        return {"type": class_path(value), "params": _as_written(changed_parameters(value, plain=False), key)}
    if isinstance(value, Mapping):
        return {name: _as_written(item, (*key, name)) for name, item in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, list | tuple | range):
        items = [_as_written(item, key) for item in value]
        return tuple(items) if isinstance(value, tuple) and items == list(value) else items
    if callable(value) or type(value).__module__.partition(".")[0] in ("sklearn", "numpy", "scipy"):
        message = (
            f"a {type(value).__name__} cannot be recorded here. Build the whole model, and pass it as 'estimator'."
        )
        raise InputError.at(key, message)
    return value


def held(estimator: Any, form: Form, key: Key) -> Held:
    if isinstance(estimator, Held):
        return estimator
    if not is_estimator(estimator):
        what = f"the class {estimator.__name__}" if isinstance(estimator, type) else f"a {type(estimator).__name__}"
        raise InputError.at(key, f"expected an estimator, such as LogisticRegression(), and found {what}.")
    params = changed_parameters(estimator, deep=True)
    return Held(estimator, _is_fitted(estimator), form, class_path(estimator), params, _sha256(estimator))


def _is_fitted(estimator: Any) -> bool:
    """Refitting a fitted model would review another one, so any sign of a fit counts."""
    from sklearn.base import clone
    from sklearn.utils.validation import check_is_fitted

    if not hasattr(estimator, "fit") or not hasattr(estimator, "get_params"):
        return True
    if hasattr(estimator, "is_fitted"):  # CatBoost's
        return bool(estimator.is_fitted())
    if isinstance(getattr(estimator, "steps", None), list):
        return _is_fitted(estimator.steps[-1][1])
    with suppress(Exception):
        check_is_fitted(estimator)
        return True
    with suppress(Exception):
        fresh = vars(clone(estimator))
        return any(not name.startswith("_") and name not in fresh for name in vars(estimator))
    return False


def _sha256(estimator: Any) -> str:
    """Of its pickle."""
    from joblib import wrap_non_picklable_objects

    for wrapped in (False, True):  # cloudpickle can take a lambda
        with suppress(Exception):
            digest = hashlib.sha256()
            portable = wrap_non_picklable_objects(estimator, keep_wrapper=False) if wrapped else estimator
            pickle.Pickler(SimpleNamespace(write=digest.update), protocol=4).dump(portable)
            return digest.hexdigest()
    return hashlib.sha256(repr(estimator).encode()).hexdigest()
