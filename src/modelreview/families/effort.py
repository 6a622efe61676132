"""Rough guesses at how long a fit takes. They order the work, choose threads or processes, and price a race's fits."""

from collections.abc import Callable, Mapping
from math import log2, log10, sqrt
from typing import Any, NamedTuple

Params = Mapping[str, Any]


class Effort(NamedTuple):
    """Seconds in the interpreter, which threads must take turns at, and in compiled code, which they need not."""

    python: float
    compiled: float


Guess = Callable[[Params, int, int], Effort]  # from the parameters, the rows and the columns


def _size(params: Params, name: str, default: float) -> float:
    value = params.get(name)
    return value if isinstance(value, int | float) and 1 <= value < 1e12 else default


def linear(_: Params, rows: int, width: int) -> Effort:
    return Effort(0.003, rows * width * 3e-8)


def tree(params: Params, rows: int, width: int) -> Effort:
    return Effort(0.001, rows * width * min(_size(params, "max_depth", 99), log2(rows + 1)) * 1e-8)


def forest(params: Params, rows: int, width: int) -> Effort:
    trees, share = _size(params, "n_estimators", 100), params.get("max_features")
    tried = share * width if isinstance(share, float) and 0 < share <= 1 else _size(params, "max_features", sqrt(width))
    return Effort(trees * 0.0007, trees * 2 * tree(params, rows, 1).compiled * tried)


def boosting(params: Params, rows: int, width: int) -> Effort:
    trees = _size(params, "n_estimators", 100)
    return Effort(trees * 0.0015, trees * tree({"max_depth": 3, **params}, rows, width).compiled)


def binned_boosting(params: Params, rows: int, width: int) -> Effort:
    trees = _size(params, "max_iter", 100)
    leaves = min(_size(params, "max_leaf_nodes", 31), 2 ** min(_size(params, "max_depth", 20), 20), 1 + rows / 20)
    return Effort(trees * (1e-4 + leaves * 4e-5), trees * width * (rows * 3e-9 + leaves * 2e-6))


def native_boosting(params: Params, rows: int, width: int) -> Effort:
    return Effort(0.005, _size(params, "n_estimators", 100) * (0.0003 + rows * width * 3e-9))


def pairwise(_: Params, rows: int, width: int) -> Effort:
    return Effort(0.003, rows * rows * (width + 30) * 1e-10)


def svm(params: Params, rows: int, width: int) -> Effort:
    return Effort(0.002, rows * rows * (width + 20) * 4e-10 * (1 + log10(_size(params, "C", 1))))


def network(params: Params, rows: int, width: int) -> Effort:
    passes = min(_size(params, "max_iter", 200), 300)
    return Effort(passes * (1 + rows / 200) * 4e-4, passes * rows * width * 2e-8)


def centres(params: Params, rows: int, width: int) -> Effort:
    count = _size(params, "n_clusters", _size(params, "n_components", 8))
    return Effort(0.02, rows * width * count * 1e-7 + min(rows, 10_000) ** 2 * 1e-8)


def unknown(_: Params, rows: int, width: int) -> Effort:
    return Effort(0.02 + rows * width * 2e-7, 0)
