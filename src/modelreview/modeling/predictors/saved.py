"""Opening a model that was trained elsewhere. Code that the file could run is refused unless it is trusted."""

import io
import warnings
import zipfile
from pathlib import Path
from typing import Any

from modelreview.core.errors import InputError, Key, import_extra, quoted
from modelreview.modeling.predictors.skops_types import is_sound, runs_no_code

_TYPES_OF_ITS_OWN = "this skops file holds types that could run code: {}. If you trust it, add --trust."
_A_PICKLE = "'{}' is a pickle or joblib file, and loading one runs code. If you trust it, add --trust."


def _is_skops(path: Path) -> bool:
    return path.suffix.lower() == ".skops" or zipfile.is_zipfile(path)


def why_untrusted(path: Path, key: Key) -> str | None:
    """Looks at the file without loading it."""
    if not path.is_file():
        return None
    if not _is_skops(path):
        return _A_PICKLE.format(path.name)
    return _why_risky(_untrusted_types(path, _content(path, key), key))


def _why_risky(types: list[str]) -> str | None:
    risky = [name for name in types if not runs_no_code(name)]
    return _TYPES_OF_ITS_OWN.format(quoted(risky)) if risky else None


def _untrusted_types(path: Path, content: bytes, key: Key) -> list[str]:
    skops = import_extra("skops.io", "skops", key)
    try:
        return skops.get_untrusted_types(data=content)
    except Exception as error:
        raise _unreadable(path, key, error) from error


def _content(path: Path, key: Key) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        message = f"'{path.name}' cannot be read: {error.strerror}. The path is relative to the spec."
        raise InputError.at(key, message) from error


def _unreadable(path: Path, key: Key, error: BaseException) -> InputError:
    return InputError.at(
        key,
        f"'{path.name}' could not be loaded as a model: {type(error).__name__}: {str(error).rstrip('.')}. Save it "
        "again with skops, joblib or pickle, or write its predictions to a column and name that in the spec.",
    )


def load(path: Path, key: Key, *, trust: bool) -> tuple[Any, bytes]:
    """The estimator, and the very bytes that it came from."""
    import joblib
    from sklearn.exceptions import InconsistentVersionWarning

    content, is_skops = _content(path, key), _is_skops(path)
    types = _untrusted_types(path, content, key) if is_skops else []
    if not trust and (why := _why_risky(types) if is_skops else _A_PICKLE.format(path.name)):
        raise InputError.at(key, why)
    try:
        with warnings.catch_warnings(action="ignore"):
            warnings.simplefilter("error", InconsistentVersionWarning)
            if is_skops:
                model = import_extra("skops.io", "skops").loads(content, trusted=types)
                if not is_sound(model):
                    raise ValueError("one of its trees points outside itself")
                return model, content
            return joblib.load(io.BytesIO(content)), content
    except InconsistentVersionWarning as other:
        raise InputError.at(
            key,
            f"'{path.name}' was saved under scikit-learn {other.original_sklearn_version}, and this is "
            f"{other.current_sklearn_version}, where it may predict differently. Save it again under this version, or "
            "write its predictions to a column where it was made and name that under 'probability' or 'prediction'.",
        ) from other
    except (Exception, SystemExit) as error:
        raise _unreadable(path, key, error) from error
