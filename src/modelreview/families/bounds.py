"""The values that a parameter may legally take, which tell a true edge of a grid from the end of the road."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import inf
from typing import Any


@dataclass(frozen=True)
class Bounds:
    low: float = 0
    high: float = inf
    open: bool = False  # the lower end can be neared, and not reached


def _each(names: str, bounds: Bounds) -> dict[str, Bounds]:
    return dict.fromkeys(names.split(), bounds)


# For parameters that take any real number, however the spec writes it.
REAL = {
    **_each("C bandwidth eps learning_rate learning_rate_init tol var_smoothing intercept_scaling", Bounds(open=True)),
    **_each("scale_pos_weight eta", Bounds(open=True)),
    **_each("alpha gamma epsilon ccp_alpha l2_regularization min_impurity_decrease reg_covar", Bounds()),
    **_each("reg_alpha reg_lambda lambda lambda_l1 lambda_l2 min_child_weight min_split_gain", Bounds()),
    **_each("subsample colsample_bytree colsample_bylevel colsample_bynode nu", Bounds(high=1, open=True)),
    **_each("feature_fraction bagging_fraction validation_fraction quantile", Bounds(high=1, open=True)),
    **_each("l1_ratio momentum shrinkage reg_param", Bounds(high=1)),
    "min_weight_fraction_leaf": Bounds(high=0.5),
    "p": Bounds(low=1),
    "coef0": Bounds(low=-inf),
}
_WHOLE = {
    **_each("min_samples_split max_leaf_nodes num_leaves n_clusters min_cluster_size max_bin", Bounds(low=2)),
    **_each("subsample_freq bagging_freq", Bounds()),
    "max_bins": Bounds(2, 255),
}
_SHARES = ("max_features", "max_samples", "min_samples_leaf", "min_samples_split")
_UP_TO_THE_WIDTH = ("max_features", "preprocess.pca", "preprocess.select")
UNORDERED = ("random_state", "n_jobs", "verbose")


def bounds_of(name: str, *, whole: bool, rows: int, width: int, clustering: bool) -> Bounds:
    if not whole and name == "preprocess.pca":
        return Bounds(high=0.999, open=True)
    if not whole:
        return Bounds(high=1, open=True) if name in _SHARES else REAL.get(name, Bounds())
    if name in _UP_TO_THE_WIDTH:
        return Bounds(1, width)
    if name == "n_components" and clustering:
        return Bounds(low=2)
    return Bounds(1, rows) if name == "n_neighbors" else _WHOLE.get(name, Bounds(low=1))


def is_idle(name: str, params: Mapping[str, Any]) -> bool:
    """Whether the other parameters leave this one without effect."""
    kernels = {"gamma": ("rbf", "poly", "sigmoid"), "degree": ("poly",), "coef0": ("poly", "sigmoid")}
    return name in kernels and params.get("kernel") in ("linear", "rbf") and params["kernel"] not in kernels[name]
