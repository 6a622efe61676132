"""One kernel matrix serves a support vector machine at every C."""

from collections.abc import Sequence

import numpy as np
from sklearn import config_context

from modelreview.core.arrays import Floats
from modelreview.core.predictions import Output
from modelreview.families.effort import Params
from modelreview.families.sharing import Answers, Sharing, Training, answer, is_positive

_MOST_ROWS = 6_000  # 300 MB for each core, which is near the size of LIBSVM's own cache
_BLOCK = 64  # rows of the matrix that stay in the processor's cache


class Kernel(Sharing):
    def varies(self, params: Params, rows: int) -> tuple[str, ...]:
        kernel, gamma = params.get("kernel", "rbf"), params.get("gamma", "scale")
        if rows > _MOST_ROWS or kernel not in ("rbf", "linear") or params.get("max_iter", -1) != -1:
            return ()
        if gamma not in ("scale", "auto") and not is_positive(gamma):
            return ()
        return ("C", "epsilon", "gamma") if kernel == "linear" else ("C", "epsilon")

    def fit(self, candidates: Sequence[Params], training: Training) -> Answers:
        if training.weight is not None and not training.weight.all():
            raise ValueError("LIBSVM drops rows of weight 0, and then reads the wrong columns of a given kernel matrix")
        known, gamma = training.matrix, _gamma(candidates[0], training.matrix)
        gram = _kernel(known, known, gamma)
        if gamma is not None:
            np.fill_diagonal(gram, 1)
        settings = [{**params, "kernel": "precomputed", "gamma": "auto"} for params in candidates]
        distinct = {repr(params): params for params in settings}
        if not np.isfinite(gram.sum()):
            raise ValueError("the kernel matrix is not finite")
        with config_context(assume_finite=True):
            machines = {name: training.fit(params, gram) for name, params in distinct.items()}

        def answers(rows: Floats) -> list[Output]:
            if len(rows) > 4 * _MOST_ROWS:
                raise MemoryError("the kernel matrix would be too large")
            similar = _kernel(rows, known, gamma)
            found = {name: answer(svm, similar, classifies=training.classes > 0) for name, svm in machines.items()}
            return [found[repr(params)] for params in settings]

        return answers


def _gamma(params: Params, matrix: Floats) -> float | None:
    if params.get("kernel") == "linear":
        return None
    gamma = params.get("gamma", "scale")
    if gamma == "scale":
        return 1 / (matrix.shape[1] * float(matrix.var())) if matrix.var() else 1.0
    return 1 / matrix.shape[1] if gamma == "auto" else gamma


def _kernel(rows: Floats, known: Floats, gamma: float | None) -> Floats:
    # Equal rows must get equal scores, which a matrix product does not promise for rows in different places.
    distinct, position = (rows, None) if rows is known else np.unique(rows, axis=0, return_inverse=True)
    kernel = distinct @ known.T
    if gamma is not None:
        own, theirs = np.einsum("ij,ij->i", distinct, distinct), np.einsum("ij,ij->i", known, known)
        for start in range(0, len(kernel), _BLOCK):
            block = kernel[start : start + _BLOCK]
            block *= -2
            block += own[start : start + _BLOCK, None] + theirs
            np.maximum(block, 0, out=block)
            block *= -gamma
            np.exp(block, out=block)
    return kernel if position is None else kernel[position]
