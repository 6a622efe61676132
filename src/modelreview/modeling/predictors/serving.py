"""The program that answers for a model in its own environment: python serving.py MODEL FOLDER...

That environment has neither modelreview nor our versions of NumPy and pandas, so only plain values cross over.
"""

from __future__ import annotations

import os
import pickle
import platform
import sys
import warnings
from typing import IO, Any

import numpy as np


def send(message: Any, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe, protocol=4)
    pipe.flush()


def packed(value: Any) -> tuple[Any, ...]:
    if hasattr(value, "columns"):
        return "frame", [(name, packed(column)) for name, column in value.items()]
    if hasattr(value, "cat"):
        return "category", packed(value.cat.codes), packed(value.cat.categories), bool(value.cat.ordered)
    array = np.asarray(value)
    if array.dtype == object:
        plain = (item.item() if isinstance(item, np.generic) else item for item in array.flat)
        return "objects", array.shape, [np.nan if type(item).__name__ == "NAType" else item for item in plain]
    return "array", array.shape, array.dtype.str, array.tobytes()


def unpacked(message: tuple[Any, ...]) -> Any:
    kind, *parts = message
    if kind == "objects":
        return np.array(parts[1], dtype=object).reshape(parts[0])
    if kind == "array":
        return np.frombuffer(parts[2], parts[1]).reshape(parts[0]).copy()
    import pandas as pd

    if kind == "category":
        return pd.Categorical.from_codes(unpacked(parts[0]), unpacked(parts[1]), ordered=parts[2])
    columns = {name: unpacked(column) for name, column in parts[0]}
    return pd.DataFrame({name: pd.Series(values, dtype=values.dtype) for name, values in columns.items()})


def _load(path: str) -> Any:
    if path.endswith(".skops"):
        import skops.io

        return skops.io.load(path, trusted=skops.io.get_untrusted_types(file=path))
    try:
        from joblib import load
    except ImportError:
        with open(path, "rb") as file:  # noqa: PTH123
            return pickle.load(file)
    return load(path)


def _serve(path: str, *folders: str) -> None:
    from introspection import profile

    sys.path[:] = [*sys.path[1:], *folders]
    requests, replies = os.fdopen(0, "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a model prints must not get among the replies
    warnings.simplefilter("ignore")
    warnings.filterwarnings("error", "Trying to unpickle estimator")  # under yet another scikit-learn
    model: Any = None
    reply: Any
    while requests.peek(1):  # the pipe closes however the review ends
        method, *arguments = pickle.load(requests)
        try:
            model = _load(path) if model is None else model
            if method == "profile":
                found, versions = profile(model), f"Python {platform.python_version()}"
                if "sklearn" in sys.modules:
                    versions += f" and scikit-learn {sys.modules['sklearn'].__version__}"
                levels = {name: tuple(each) for name, each in found.levels.items()}
                reply = versions, tuple(found._replace(levels=levels))
            else:
                reply = packed(np.asarray(getattr(model, method)(unpacked(*arguments))))
        except Exception as error:
            send((f"{type(error).__name__}: {str(error).strip().splitlines()[0] if str(error) else ''}", None), replies)
        else:
            send((None, reply), replies)


if __name__ == "__main__":
    _serve(*sys.argv[1:])
