"""All that decides one fit, apart from the rows."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from modelreview.families.imported import family_of, package_of
from modelreview.families.table import Family
from modelreview.modeling.imports import default_parameters, estimator_class, has_source, is_trusted
from modelreview.modeling.templates import Template
from modelreview.spec.models import is_nested_model, nested_models


@dataclass(frozen=True)
class Steps:
    """Preprocessing, in the order in which it is done."""

    impute: str | None = "median"
    scale: str | None = "standard"
    encode: str = "onehot"
    polynomial: int = 1
    select: int | None = None
    pca: float | None = None
    ngrams: int = 1
    terms: int | None = None
    sparse: bool = False  # how the matrix is held

    @property
    def multiplies_numbers_only(self) -> bool:
        """Whether a polynomial leaves categories and text alone."""
        return self.encode in ("onehot", "native")


@dataclass(frozen=True)
class Recipe:
    path: str
    params: Mapping[str, Any]
    steps: Steps | None  # None where the user's estimator takes the rows as they came
    template: Template | None = None  # the user's own estimator, whose last step `path` then names
    calibrate: str | None = None
    logarithm: str | None = None  # of the target: log, or log1p where it has zeros

    @property
    def family(self) -> Family:
        return replace(family_of(self.path), sharing=None) if self.template else family_of(self.path)

    @property
    def paths(self) -> list[str]:
        """The classes that are imported to make it."""
        return [self.path] * (not self.template) + [model["type"] for model in nested_models(dict(self.params))]

    @property
    def trusted(self) -> bool:
        """Whether it runs none of the user's code."""
        return all(map(is_trusted, self.paths)) and (not self.template or self.template.trusted)

    @property
    def travels(self) -> bool:
        """Whether another process can make it."""
        return all(map(has_source, self.paths)) and (not self.template or self.template.travels)

    def make(self, params: Mapping[str, Any], seed: int) -> Any:
        if not self.template:
            return make_estimator(self.path, params, seed)
        return self.template.make({name: _built(value, seed) for name, value in params.items()}, seed)

    @property
    def draws_globally(self) -> bool:
        """LIBLINEAR, and LIBSVM for probabilities, keep one random state for all the threads of a process."""
        liblinear = self.params.get("solver") == "liblinear" or self.path.endswith(("LinearSVC", "LinearSVR"))
        return liblinear or self.params.get("probability") is True


def make_estimator(path: str, params: Mapping[str, Any], seed: int) -> Any:
    estimator = estimator_class(path)
    inner = {name: _built(value, seed) for name, value in params.items() if "__" in name}
    params = {name: _built(value, seed) for name, value in params.items() if name not in inner}
    accepted = default_parameters(estimator)
    quiet = {"verbose": -1} if package_of(path) == "lightgbm" and "verbosity" not in params else {}
    usual = {name: value for name, value in {"random_state": seed, **quiet}.items() if name in accepted}
    # The review shares out the cores itself, and it needs one column of scores for each class.
    forced: dict[str, Any] = {"decision_function_shape": "ovr"} if "decision_function_shape" in accepted else {}
    if "n_jobs" in accepted and (package_of(path) != "sklearn" or "n_jobs" in params):
        forced["n_jobs"] = 1
    made = estimator(**{**usual, **params, **forced})
    return made.set_params(**inner) if inner else made


def _built(value: Any, seed: int) -> Any:
    """A parameter with its estimators made. scikit-learn wants a named one, such as [tree, {type: ...}], as a tuple."""
    if is_nested_model(value):
        return make_estimator(value["type"], value.get("params") or {}, seed)
    if not isinstance(value, list):
        return value
    items = [_built(item, seed) for item in value]
    return tuple(items) if len(value) > 1 and isinstance(value[0], str) and is_nested_model(value[1]) else items
