"""Pickle and joblib files."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import joblib
from sklearn.exceptions import InconsistentVersionWarning

from modelreview.core.errors import InputError, Problem
from modelreview.modeling.predictors.loaders.boosters import as_estimator


def recognises(path: Path) -> bool:
    return True


def why_untrusted(path: Path) -> str | None:
    return f"'{path.name}' is a pickle or joblib file, and loading one runs code"


def load(path: Path) -> Any:
    with same_scikit_learn(path):
        return as_estimator(joblib.load(path))


@contextmanager
def same_scikit_learn(path: Path) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="error", category=InconsistentVersionWarning):
            yield
    except InconsistentVersionWarning as other:
        message = (
            f"'{path.name}' was saved under scikit-learn {other.original_sklearn_version}, and this is "
            f"{other.current_sklearn_version}, where it may predict differently. Ask it where it was made, with the "
            "model's key 'python', such as python: old-env/bin/python; or write its predictions to a column there."
        )
        raise InputError(Problem(message)) from other
