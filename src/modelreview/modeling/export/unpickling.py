"""Loading a model that a review saved, without trust: its pickle may name only the parts of ordinary pipelines."""

import pickle
from pathlib import Path
from typing import Any

import pandas as pd
from sklearn.base import BaseEstimator

from modelreview.modeling.predictors.loaders.skops_file import refuse_broken_trees, runs_no_code

_ESTIMATOR_MODULES = ("sklearn.", "xgboost.sklearn", "lightgbm.sklearn", "modelreview.")
_NAMES = {
    "builtins": "bytearray complex float frozenset int object range set slice str",
    "collections": "defaultdict",
    "numpy": "float32 float64 int32 int64 ndarray",
    "numpy._core.multiarray": "_reconstruct scalar",
    "numpy._core.numeric": "_frombuffer",
    "numpy.random._mt19937": "MT19937",
    "numpy.random._pcg64": "PCG64",
    "numpy.random._pickle": "__bit_generator_ctor __generator_ctor __randomstate_ctor",
    "numpy.random.bit_generator": "SeedSequence __pyx_unpickle_SeedSequence",
    "scipy.sparse._csr": "csr_array csr_matrix",
    "sklearn.metrics._dist_metrics": "newObj",
    "sklearn.neighbors._ball_tree": "newObj",
    "sklearn.neighbors._kd_tree": "newObj",
    "sklearn.utils._bunch": "Bunch",
    "sklearn.utils.validation": "check_array",
    "functools": "partial",
    "xgboost.core": "Booster",
    "lightgbm.basic": "Booster",
    "modelreview.modeling.preprocessing.numbers": "date_parts",
    "modelreview.modeling.predictors.loaders.boosters": "as_estimator",
}
_NUMERIC_MODULES = ("sklearn._loss._loss", "sklearn._loss.link", "sklearn._loss.loss", "_loss")
_ARITHMETIC_MODULES = (
    "numpy",
    "numpy._core._multiarray_umath",
    "scipy.special",
    "scipy.special._ufuncs",
    "scipy.special._special_ufuncs",
)
_ARITHMETIC = ("clip", "exp", "expm1", "log", "log1p", "logit")
_FRAME_METHODS = (pd.DataFrame.astype, pd.DataFrame.fillna, pd.DataFrame.replace, pd.DataFrame.squeeze)


class NeedsTrustError(pickle.UnpicklingError):
    """Its argument is the first name that is not allowed."""


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if module.startswith("pandas.") or module == "pandas":
            for method in _FRAME_METHODS:
                if name == method.__qualname__:
                    return method
        elif name in _NAMES.get(module, "").split() or (module in _ARITHMETIC_MODULES and name in _ARITHMETIC):
            return super().find_class(module, name)
        elif "." not in name and "__main__" not in module and ".tests" not in module and "conftest" not in module:
            if runs_no_code(f"{module}.{name}"):
                return super().find_class(module, name)
            if module in _NUMERIC_MODULES or module.startswith(_ESTIMATOR_MODULES):
                found = super().find_class(module, name)
                is_part = module in _NUMERIC_MODULES or (isinstance(found, type) and issubclass(found, BaseEstimator))
                if is_part and getattr(found, "__module__", None) == module:  # a module also holds what it imports
                    return found
        raise NeedsTrustError(f"{module}.{name}")


def load_without_trust(path: Path) -> Any:
    with path.open("rb") as file:
        model = _Unpickler(file).load()
    refuse_broken_trees(model)
    return model
