"""XGBoost's and LightGBM's own files, and their bare boosters, with the methods of a scikit-learn estimator."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

from modelreview.core.arrays import Array
from modelreview.modeling.imports import import_library
from modelreview.modeling.predictors.inputs import as_category
from modelreview.modeling.predictors.introspection import levels_of

_XGBOOST = re.compile(rb'\{(\s*"|L\0{7}\x07)learner|binf')
_LIGHTGBM = re.compile(rb"tree\r?\nversion=")


def head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(200)


def recognises(path: Path) -> bool:
    return bool(_XGBOOST.match(start := head(path)) or _LIGHTGBM.match(start))


def why_untrusted(path: Path) -> str | None:
    return None


def load(path: Path) -> Any:
    if _LIGHTGBM.match(head(path)):
        return as_estimator(import_library("lightgbm").Booster(model_str=path.read_text(encoding="utf-8")))
    return as_estimator(import_library("xgboost").Booster(model_file=bytearray(path.read_bytes())))


def as_estimator(model: Any) -> Any:
    """Anything but a bare booster is returned as it is."""
    kind = type(model).__module__.partition(".")[0], type(model).__name__
    if kind == ("xgboost", "Booster"):
        return _of_xgboost(model)
    return _of_lightgbm(model) if kind == ("lightgbm", "Booster") else model


def _of_xgboost(booster: Any) -> "Booster":
    learner = json.loads(booster.save_config())["learner"]
    objective, classes = learner["objective"]["name"], int(learner["learner_model_param"]["num_class"])
    # Saved from the scikit-learn interface, it stops at its best round, as that does.
    rounds = int(booster.attr("best_iteration") or -1) + 1 if booster.attr("scikit_learn") else 0
    link = {"multi:softmax": lambda margin: softmax(margin, axis=1), "binary:logitraw": expit}.get(objective)

    def ask(rows: Any) -> Array:
        matrix = import_library("xgboost").DMatrix(rows, enable_categorical=True, nthread=1)
        values = booster.predict(matrix, output_margin=link is not None, iteration_range=(0, rounds))
        return link(values) if link else values

    classes = classes or 2 * objective.startswith("binary:")
    return Booster("XGBoost model", booster, ask, booster.feature_names, booster.num_features(), classes)


def _of_lightgbm(booster: Any) -> "Booster":
    about = booster.dump_model(num_iteration=1)
    classes = about["num_class"] if about["num_class"] > 1 else 2 * about.get("objective", "").startswith("binary")

    def ask(rows: Any) -> Array:
        return booster.predict(rows, num_threads=1)

    return Booster("LightGBM model", booster, ask, booster.feature_name(), booster.num_feature(), classes)


class Booster:
    numbers_its_classes = True

    def __init__(
        self, label: str, booster: Any, ask: Callable[[Any], Array], names: list[str] | None, width: int, classes: int
    ) -> None:
        self.label_, self.booster, self._ask = label, booster, ask
        self.feature_names_in_, self.n_features_in_, self.levels_ = names, width, levels_of(booster, names)
        self.regresses_ = not classes
        if classes:
            self.classes_, self.predict_proba = np.arange(classes), self._probabilities

    def __reduce__(self) -> tuple[Any, ...]:
        return as_estimator, (self.booster,)

    def _values(self, rows: Any) -> Array:
        known = {name: levels.known for name, levels in self.levels_.items() if levels.known is not None}
        if known and isinstance(rows, pd.DataFrame):
            rows = rows.assign(**{name: as_category(rows[name], known[name]) for name in known if name in rows})
        return np.asarray(self._ask(rows))

    def _probabilities(self, rows: Any) -> Array:
        values = self._values(rows)
        return values if values.ndim == 2 else np.column_stack([1 - values, values])

    def predict(self, rows: Any) -> Array:
        return self._values(rows) if self.regresses_ else self._probabilities(rows).argmax(1)
