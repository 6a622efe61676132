"""One kernel matrix serves a support vector machine at every C."""

from collections.abc import Sequence
from concurrent.futures import Executor
from typing import Any

import numpy as np
from sklearn.metrics.pairwise import linear_kernel, rbf_kernel
from sklearn.svm import SVC, SVR

from modelreview.core.arrays import Floats, Ints
from modelreview.core.predictions import Output, joined, part_of
from modelreview.families.effort import Params
from modelreview.families.sharing import Sharing, TrainingSet, answer, is_positive

_MOST_ROWS = 6_000  # 300 MB for each core, which is near the size of LIBSVM's own cache
_LARGEST_PRODUCT = 1e6
_BLOCK = 400  # rows that are answered at once


class Kernel(Sharing):
    helps_one = True
    nested = False

    def varies(self, params: Params, rows: int) -> tuple[str, ...]:
        kernel, gamma = params.get("kernel", "rbf"), params.get("gamma", "scale")
        if rows > _MOST_ROWS or kernel not in ("rbf", "linear") or params.get("max_iter", -1) != -1:
            return ()
        if gamma not in ("scale", "auto") and not is_positive(gamma):
            return ()
        return ("C", "epsilon", "gamma") if kernel == "linear" else ("C", "epsilon")

    def outputs(self, candidates: Sequence[Params], training: TrainingSet, rows: Floats) -> list[Output]:
        classifies = training.classes > 0
        known, gamma = training.matrix, _gamma(candidates[0], training.matrix)
        # LIBSVM drops rows of weight 0, and would then read the wrong columns of a given kernel matrix.
        if (training.weight is not None and not training.weight.all()) or _loses_digits(known, gamma):
            separate = [training.fit(params) for params in candidates]
            return [answer(svm, rows, classifies=classifies) for svm in separate]
        gram = _kernel(known, known, gamma)
        settings = [{**params, "kernel": "precomputed", "gamma": "auto"} for params in candidates]
        machines = {name: training.fit(params, gram) for name, params in {repr(p): p for p in settings}.items()}
        blocks, position = _distinct_blocks(rows)
        parts: dict[str, list[Output]] = {name: [] for name in machines}
        for block in blocks:
            similar = _kernel(block, known, gamma)
            for name, svm in machines.items():
                parts[name].append(_answer(svm, similar))
        return [part_of(joined(parts[repr(params)]), position) for params in settings]


def _loses_digits(known: Floats, gamma: float | None) -> bool:
    """Far from 0, what is left of a sum of products depends on the order of adding, and only LIBSVM has its own."""
    return float(np.einsum("ij,ij->i", known, known).max()) * (gamma or 1) > _LARGEST_PRODUCT


def _distinct_blocks(rows: Floats) -> tuple[list[Floats], Ints]:
    """Equal rows must get equal scores, which a matrix product does not promise for rows in different places."""
    rows = np.add(rows, 0.0, order="C")  # as -0 has other bytes than 0
    _, first, position = np.unique(rows.view(f"V{rows[0].nbytes}").ravel(), return_index=True, return_inverse=True)
    return [rows[first[start : start + _BLOCK]] for start in range(0, len(first), _BLOCK)], position


def _is_one_function(svm: Any) -> bool:
    """Then a matrix product does what LIBSVM does a row at a time."""
    return len(svm.intercept_) == 1 and not hasattr(svm, "predict_proba")


def _answer(svm: Any, similar: Floats) -> Output:
    if not _is_one_function(svm):
        return answer(svm, similar, classifies=True)
    coefficients = np.zeros(similar.shape[1])
    coefficients[svm.support_] = svm.dual_coef_[0]
    return _as_output(svm, similar @ coefficients)


def _as_output(svm: Any, sums: Floats) -> Output:
    values = sums + svm.intercept_[0]
    return Output(None, values) if isinstance(svm, SVC) else Output(values)


def takes_products(estimator: Any, rows: Any) -> bool:
    """Whether `by_products` can answer for it, and the rows are enough to gain by that."""
    if type(estimator) not in (SVC, SVR) or estimator.kernel not in ("rbf", "linear"):
        return False
    are_many = isinstance(rows, np.ndarray) and len(rows) > _BLOCK
    return are_many and len(estimator.support_) > 0 and _is_one_function(estimator)


def by_products(svm: Any, training: Floats, rows: Floats, pool: Executor) -> Output | None:
    """The answers of a machine that was fitted on `training`, several times as fast as its own, if they are alike."""
    if _loses_digits(svm.support_vectors_, gamma := _gamma(svm.get_params(), training)):
        return None
    blocks, position = _distinct_blocks(rows)
    sums = pool.map(lambda block: _kernel(block, svm.support_vectors_, gamma) @ svm.dual_coef_[0], blocks)
    return _as_output(svm, np.concatenate(list(sums))[position])


def _gamma(params: Params, matrix: Floats) -> float | None:
    if params.get("kernel") == "linear":
        return None
    gamma = params.get("gamma", "scale")
    if gamma == "scale":
        return 1 / (matrix.shape[1] * float(matrix.var())) if matrix.var() else 1.0
    return 1 / matrix.shape[1] if gamma == "auto" else gamma


def _kernel(rows: Floats, known: Floats, gamma: float | None) -> Floats:
    return linear_kernel(rows, known) if gamma is None else rbf_kernel(rows, known, gamma=gamma)
