"""A user's own unfitted estimator, from a factory or handed over in memory. Each fit is of a clone."""

import copy
import importlib.util
import os
import sys
import uuid
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import polars as pl
from sklearn.base import clone
from sklearn.utils import get_tags

from modelreview.core.arrays import Array, Floats
from modelreview.core.errors import InputError, Key, did_you_mean
from modelreview.core.system.hashing import file_sha256
from modelreview.families.imported import TRUSTED_PACKAGES, package_of
from modelreview.modeling.imports import look_in
from modelreview.modeling.outputs import error_text
from modelreview.modeling.predictors.inputs import as_form
from modelreview.modeling.predictors.interface import Frame
from modelreview.modeling.user_code import code_hashes, module_files
from modelreview.spec.models import Form, Model

_WRITING = {"allow_writing_files", "train_dir"}  # without these, CatBoost leaves its logs in the working folder


@dataclass(frozen=True, repr=False, eq=False)
class Template:
    estimator: Any
    digest: str  # of all that decides its fits; never the same twice where that cannot be known
    form: Form = "frame"
    factory: tuple[Path, str, Path] | None = None  # the file, the function, and the folder of its modules
    trusted: bool = False  # it holds nothing but the parts of scikit-learn, XGBoost and LightGBM

    def __repr__(self) -> str:
        return f"Template({self.digest}, {self.form})"

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker calls the factory itself, since what that returns may hold a lambda."""
        if self.factory:
            return _from_factory, self.factory
        return Template, (self.estimator, self.digest, self.form, None, self.trusted)

    @property
    def travels(self) -> bool:
        return self.trusted or self.factory is not None

    @property
    def last_step(self) -> tuple[str, Any]:
        return last_step(self.estimator)

    def make(self, params: Any, seed: int) -> Any:
        """The review shares out the cores itself, and seeds whatever is not seeded."""
        estimator = _cloned(self.estimator).set_params(**clone(dict(params), safe=False))
        usual = {}
        for part in (estimator, *estimator.get_params().values()):
            if package_of(type(part).__module__) == "catboost" and not _WRITING & part.get_params().keys():
                part.set_params(allow_writing_files=False)
        for name, value in estimator.get_params().items():
            if name.rpartition("__")[2] == "random_state" and value is None:
                usual[name] = seed
            elif name.rpartition("__")[2] == "n_jobs" and value is not None:
                usual[name] = 1
        return estimator.set_params(**usual)

    def fit(self, estimator: Any, rows: Frame, target: Array | None, weight: Floats | None) -> Any:
        weights = {} if weight is None else {f"{self.last_step[0]}sample_weight": weight}
        estimator.fit(as_form(rows, self.form), target, **weights)
        return estimator

    def takes(self, rows: Frame) -> bool:
        """False for a bare estimator that is known to refuse these rows, which then gets our preprocessing."""
        estimator = self.estimator
        if hasattr(self.last_step[1], "fit_predict"):  # a clustering is measured on the matrix that we prepare
            return False
        if not self.trusted or any(hasattr(value, "fit") for value in estimator.get_params().values()):
            return True
        params, package = estimator.get_params(), package_of(type(estimator).__module__)
        native = package == "lightgbm" or params.get("enable_categorical") or params.get("categorical_features")
        if isinstance(rows, pl.DataFrame):
            kinds = [(t.is_numeric() or t == pl.Boolean, isinstance(t, pl.Categorical | pl.Enum)) for t in rows.dtypes]
        else:
            kinds = [(dtype.kind in "iufb", dtype.name == "category") for dtype in rows.dtypes]
        if not all(is_number or (native and is_category) for is_number, is_category in kinds):
            return False
        return get_tags(estimator).input_tags.allow_nan or not np.isnan(rows.to_numpy().astype(float)).any()


def _cloned(estimator: Any) -> Any:
    try:
        return clone(estimator)
    except RuntimeError:  # its constructor copies a parameter, as CatBoost's does
        return copy.deepcopy(estimator)


def last_step(estimator: Any) -> tuple[str, Any]:
    """With the prefix that reaches its parameters."""
    prefix = ""
    while isinstance(getattr(estimator, "steps", None), list):
        prefix, estimator = f"{prefix}{estimator.steps[-1][0]}__", estimator.steps[-1][1]
    return prefix, estimator


def template_of(model: Model, key: Key) -> Template:
    if model.estimator:
        estimator = model.estimator.value
        trusted = _is_trusted(estimator)
        digest = joblib.hash(estimator) if trusted else uuid.uuid4().hex
        return Template(estimator, digest, model.estimator.form, trusted=trusted)
    assert model.factory_file is not None and model.factory is not None
    try:
        return _from_factory(Path(os.path.normpath(model.factory_file)), model.factory.rpartition(":")[2], model.folder)
    except InputError as error:
        raise InputError.at((*key, "factory"), error.problems[0].message) from error


def _is_trusted(value: Any) -> bool:
    if isinstance(value, dict | list | tuple):
        return all(map(_is_trusted, value.values() if isinstance(value, dict) else value))
    package = package_of(getattr(value, "__module__", None) or type(value).__module__)
    if hasattr(value, "get_params") and not isinstance(value, type):
        return package in TRUSTED_PACKAGES and _is_trusted(value.get_params(deep=False))
    return package in (*TRUSTED_PACKAGES, "numpy", "builtins")


def _from_factory(file: Path, name: str, folder: Path) -> Template:
    for place in (folder, file.parent):
        look_in(place)
    try:
        module, as_loaded = _module(file, file_sha256(file), folder)
    except (Exception, SystemExit) as error:
        raise InputError.at((), f"'{file.name}' failed to load: {error_text(error)}. Mend it.") from error
    sys.modules[module.__name__] = module  # another review's file may have had the name since
    functions = [other for other, value in vars(module).items() if callable(value)]
    if name not in functions:
        raise InputError.at((), f"'{file.name}' has no function '{name}'. {did_you_mean(name, functions)}")
    try:
        estimator = _cloned(made := getattr(module, name)())
    except (Exception, SystemExit) as error:
        message = f"{name}() gave no estimator that can be cloned: {error_text(error)}. Let it return an unfitted one."
        raise InputError.at((), message) from error
    if not hasattr(made, "fit"):
        raise InputError.at((), f"{name}() gave a {type(made).__name__}. Let it return one unfitted estimator.")
    parts = [estimator, *estimator.get_params().values()]
    packages = sorted({package_of(type(part).__module__) for part in parts})
    versions = [getattr(sys.modules.get(package), "__version__", None) for package in packages]
    # A file that was edited after its import is not the code that runs in this process.
    digest = joblib.hash((name, as_loaded, code_hashes([file], folder), versions, _plain_settings(estimator)))
    return Template(estimator, digest, factory=(file, name, folder))


def _plain_settings(estimator: Any) -> list[str]:
    """Its plain parameters, which a factory may have read from anywhere."""
    plain = (bool, int, float, str, type(None))
    return [f"{name}={value!r}" for name, value in estimator.get_params().items() if isinstance(value, plain)]


@cache
def _module(file: Path, _content: str, folder: Path) -> tuple[Any, dict[str, str]]:
    """Under the name that would import it from `folder`, so that a saved model finds its classes and no other's."""
    inside = file.is_relative_to(folder)
    name = ".".join(file.relative_to(folder).with_suffix("").parts) if inside else ""
    installed = any("site-packages" in other.parts for other in module_files([name.partition(".")[0]]))
    if not all(map(str.isidentifier, name.split("."))) or installed or name in sys.stdlib_module_names:
        name = f"factory_{joblib.hash(str(file))}"
    found = importlib.util.spec_from_file_location(name, file)
    if found is None:
        raise ValueError("it is no Python file")
    module = sys.modules[name] = importlib.util.module_from_spec(found)
    exec(compile(file.read_bytes(), file, "exec"), vars(module))  # never from bytecode, which a quick edit outwits
    return module, code_hashes([file], folder)
