"""All that decides one fit, apart from the rows."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from modelreview.families.imported import family_of, package_of
from modelreview.families.table import Family
from modelreview.modeling.imports import default_parameters, estimator_class


@dataclass(frozen=True)
class Steps:
    """Preprocessing, in the order in which it is done."""

    impute: str | None = "median"
    scale: str | None = "standard"
    encode: str = "onehot"
    polynomial: int = 1
    select: int | None = None
    pca: float | None = None


@dataclass(frozen=True)
class Recipe:
    path: str
    params: Mapping[str, Any]
    steps: Steps

    @property
    def family(self) -> Family:
        return family_of(self.path)

    @property
    def draws_globally(self) -> bool:
        """LIBLINEAR, and LIBSVM for probabilities, keep one random state for all the threads of a process."""
        liblinear = self.params.get("solver") == "liblinear" or self.path.endswith(("LinearSVC", "LinearSVR"))
        return liblinear or self.params.get("probability") is True


def make_estimator(path: str, params: Mapping[str, Any], seed: int) -> Any:
    estimator = estimator_class(path)
    accepted = default_parameters(estimator)
    quiet = {"verbose": -1} if package_of(path) == "lightgbm" and "verbosity" not in params else {}
    usual = {name: value for name, value in {"random_state": seed, **quiet}.items() if name in accepted}
    # The review shares out the cores itself, and it needs one column of scores for each class.
    forced: dict[str, Any] = {"decision_function_shape": "ovr"} if "decision_function_shape" in accepted else {}
    if "n_jobs" in accepted and (package_of(path) != "sklearn" or "n_jobs" in params):
        forced["n_jobs"] = 1
    return estimator(**{**usual, **params, **forced})
