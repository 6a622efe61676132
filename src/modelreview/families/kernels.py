"""One kernel matrix serves a support vector machine at every C."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from sklearn import config_context

from modelreview.core.arrays import Floats, Ints
from modelreview.core.predictions import Output
from modelreview.families.effort import Params
from modelreview.families.sharing import Sharing, TrainingSet, answer, is_positive

_MOST_ROWS = 6_000  # 300 MB for each core, which is near the size of LIBSVM's own cache
_BLOCK = 64  # rows of the matrix that stay in the processor's cache


class Kernel(Sharing):
    helps_one = True

    def varies(self, params: Params, rows: int) -> tuple[str, ...]:
        kernel, gamma = params.get("kernel", "rbf"), params.get("gamma", "scale")
        if rows > _MOST_ROWS or kernel not in ("rbf", "linear") or params.get("max_iter", -1) != -1:
            return ()
        if gamma not in ("scale", "auto") and not is_positive(gamma):
            return ()
        return ("C", "epsilon", "gamma") if kernel == "linear" else ("C", "epsilon")

    def outputs(self, candidates: Sequence[Params], training: TrainingSet, rows: Floats) -> list[Output]:
        classifies = training.classes > 0
        if training.weight is not None and not training.weight.all():
            # LIBSVM drops rows of weight 0, and would then read the wrong columns of a given kernel matrix.
            separate = [training.fit(params) for params in candidates]
            return [answer(svm, rows, classifies=classifies) for svm in separate]
        known, gamma = training.matrix, _gamma(candidates[0], training.matrix)
        if not np.isfinite(np.square(known).sum()):
            raise ValueError("a number is missing, or too large for a kernel")
        gram = _gram(known, gamma)
        settings = [{**params, "kernel": "precomputed", "gamma": "auto"} for params in candidates]
        with config_context(assume_finite=True):
            machines = {name: training.fit(params, gram) for name, params in {repr(p): p for p in settings}.items()}
        # Equal rows must get equal scores, which a matrix product does not promise for rows in different places.
        distinct, position = np.unique(rows, axis=0, return_inverse=True)
        parts: dict[str, list[Output]] = {name: [] for name in machines}
        for similar in _kernel_blocks(distinct, known, gamma):
            for name, svm in machines.items():
                parts[name].append(_answer(svm, similar, training.classes))
        return [_in_order(parts[repr(params)], position) for params in settings]


def _answer(svm: Any, similar: Floats, classes: int) -> Output:
    """With one decision function, a matrix product does what LIBSVM does a row at a time."""
    if classes > 2 or hasattr(svm, "predict_proba"):
        return answer(svm, similar, classifies=True)
    coefficients = np.zeros(similar.shape[1])
    coefficients[svm.support_] = svm.dual_coef_[0]
    values = similar @ coefficients + svm.intercept_[0]
    if not np.isfinite(values).all():
        raise ValueError("a number is missing, or too large for a kernel")
    return Output(None, values) if classes else Output(values)


def _in_order(parts: list[Output], position: Ints) -> Output:
    predicted, score = ([getattr(part, name) for part in parts] for name in ("predicted", "score"))
    joined = (None if blocks[0] is None else np.concatenate(blocks)[position] for blocks in (predicted, score))
    return Output(next(joined), next(joined), parts[0].is_probability)


def _gamma(params: Params, matrix: Floats) -> float | None:
    if params.get("kernel") == "linear":
        return None
    gamma = params.get("gamma", "scale")
    if gamma == "scale":
        return 1 / (matrix.shape[1] * float(matrix.var())) if matrix.var() else 1.0
    return 1 / matrix.shape[1] if gamma == "auto" else gamma


def _factors(rows: Floats, known: Floats, gamma: float | None) -> tuple[Floats, Floats]:
    """Their product is the linear kernel or, for the radial one, its exponent."""
    if gamma is None:
        return rows, known
    own, theirs = (np.einsum("ij,ij->i", matrix, matrix) for matrix in (rows, known))
    left = np.column_stack([rows, own, np.ones(len(rows))])
    return left, gamma * np.column_stack([2 * known, -np.ones(len(known)), -theirs])


def _kernel(left: Floats, right: Floats, gamma: float | None) -> Floats:
    block = left @ right.T
    return block if gamma is None else np.exp(np.minimum(block, 0, out=block), out=block)


def _kernel_blocks(rows: Floats, known: Floats, gamma: float | None) -> Iterator[Floats]:
    left, right = _factors(rows, known, gamma)
    for start in range(0, len(rows), 4 * _BLOCK):
        yield _kernel(left[start : start + 4 * _BLOCK], right, gamma)


def _gram(known: Floats, gamma: float | None) -> Floats:
    """Half is worked out, and the other half mirrored."""
    left, right = _factors(known, known, gamma)
    gram = np.empty((len(known), len(known)))
    for start in range(0, len(known), _BLOCK):
        block = _kernel(left[start : start + _BLOCK], right[start:], gamma)
        gram[start : start + _BLOCK, start:], gram[start:, start : start + _BLOCK] = block, block.T
    if gamma is not None:
        np.fill_diagonal(gram, 1)
    return gram
