"""The formats of model files, one module each. Code that a file could run is refused unless it is trusted."""

import hashlib
import importlib
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol

from modelreview.core.errors import InputError, Key
from modelreview.core.system.hashing import file_sha256
from modelreview.modeling.outputs import error_text

# Asked in this order, and the last takes any file. Each imports its library only when it must.
LOADERS = ("mlflow_folder", "onnx_file", "boosters", "catboost_file", "skops_file", "pickle_file")


class Loader(Protocol):
    """What a format's module defines."""

    def recognises(self, path: Path) -> bool: ...

    def why_untrusted(self, path: Path) -> str | None:
        """What could run code, found without running any. None for a safe file."""

    def load(self, path: Path) -> Any:
        """The model, with the methods of a fitted scikit-learn estimator."""


def _loader(path: Path) -> Loader:
    modules: Any = (importlib.import_module(f"{__name__}.{name}") for name in LOADERS)
    return next(module for module in modules if module.recognises(path))


def why_untrusted(path: Path, key: Key) -> str | None:
    with _explained(path, key):
        why = _loader(path).why_untrusted(path) if path.exists() else None
    return why and f"{why}. If you trust it, add --trust."


def load(path: Path, key: Key, *, trust: bool) -> Any:
    if not trust and (why := why_untrusted(path, key)):
        raise InputError.at(key, why)
    with _explained(path, key), warnings.catch_warnings(action="ignore"):
        path.stat()
        return _loader(path).load(path)


def sha256(path: Path) -> str:
    """For a folder, of the names and hashes of its files."""
    if not path.is_dir():
        return file_sha256(path)
    files = sorted(file for file in path.rglob("*") if file.is_file() and "__pycache__" not in file.parts)
    listed = "".join(f"{file_sha256(file)}  {file.relative_to(path).as_posix()}\n" for file in files)
    return hashlib.sha256(listed.encode()).hexdigest()


@contextmanager
def _explained(path: Path, key: Key) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(*(replace(problem, key=key) for problem in error.problems)) from error
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        message = f"'{path.name}' cannot be read: {error.strerror}. The path is relative to the spec."
        raise InputError.at(key, message) from error
    except (Exception, SystemExit) as error:
        raise InputError.at(
            key,
            f"'{path.name}' could not be loaded as a model: {error_text(error)}. Name a skops, joblib, pickle, ONNX, "
            "XGBoost, LightGBM or CatBoost file or an MLflow folder; set 'python' to the environment where it was "
            "made; or write its predictions to a column.",
        ) from error
