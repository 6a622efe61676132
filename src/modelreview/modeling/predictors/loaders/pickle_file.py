"""Pickle and joblib files."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import joblib
from sklearn.exceptions import InconsistentVersionWarning

from modelreview.core.errors import InputError, Problem


def recognises(path: Path) -> bool:
    return True


def why_untrusted(path: Path) -> str | None:
    return f"'{path.name}' is a pickle or joblib file, and loading one runs code"


def load(path: Path) -> Any:
    with same_scikit_learn(path):
        return joblib.load(path)


@contextmanager
def same_scikit_learn(path: Path) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="error", category=InconsistentVersionWarning):
            yield
    except InconsistentVersionWarning as other:
        message = (
            f"'{path.name}' was saved under scikit-learn {other.original_sklearn_version}, and this is "
            f"{other.current_sklearn_version}, where it may predict differently. Save it again under this version, or "
            "write its predictions to a column where it was made and name that under 'probability' or 'prediction'."
        )
        raise InputError(Problem(message)) from other
