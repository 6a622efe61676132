"""MLflow's folders. One that wraps a file of another format is read as that file, without MLflow."""

import os
from pathlib import Path
from typing import Any

import numpy as np
from ruamel.yaml import YAML

from modelreview.core.errors import import_extra
from modelreview.modeling.imports import look_in
from modelreview.modeling.predictors import loaders

_FILE_KEYS = {"sklearn": "pickled_model", "xgboost": "data", "lightgbm": "data", "catboost": "data", "onnx": "data"}


def recognises(path: Path) -> bool:
    return path.is_dir()


def why_untrusted(path: Path) -> str | None:
    _flavours(path)
    return f"'{path.name}' is an MLflow model, and loading one can run code"


def _flavours(path: Path) -> dict[str, Any]:
    if not (path / "MLmodel").is_file():
        raise ValueError("it is a folder without the file MLmodel")
    return YAML(typ="safe").load(path / "MLmodel")["flavors"]


def wrapped_file(path: Path) -> Path | None:
    flavours = _flavours(path)
    files = (path / flavours[name][key] for name, key in _FILE_KEYS.items() if key in flavours.get(name, ()))
    return next(files, None)


def load(path: Path) -> Any:
    if (path / "code").is_dir():
        look_in(path / "code")
    if file := wrapped_file(path):
        return loaders.load(file, (), trust=True)
    os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")
    return PythonFunction(import_extra("mlflow.pyfunc", "mlflow").load_model(str(path)))


class PythonFunction:
    """MLflow's generic model, which has `predict` alone."""

    label_ = "MLflow model"

    def __init__(self, model: Any) -> None:
        self._model, schema = model, model.metadata.get_input_schema()
        named = schema is not None and not schema.is_tensor_spec() and schema.has_input_names()
        self._decimals = {c.name: c.type.to_numpy() for c in schema.inputs if _is_decimal(c.type)} if named else {}
        if named:
            self.feature_names_in_ = schema.input_names()

    def predict(self, rows: Any) -> Any:
        """Its signature refuses whole numbers for decimals, and a file does not tell the two apart."""
        return np.asarray(self._model.predict(rows.astype(self._decimals) if self._decimals else rows))


def _is_decimal(kind: Any) -> bool:
    return getattr(kind, "name", None) in ("float", "double")
