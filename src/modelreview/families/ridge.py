"""One pass over the rows gives the normal equations of ridge regression, which every penalty then solves."""

from collections.abc import Sequence

import numpy as np
from scipy import linalg

from modelreview.core.arrays import Floats
from modelreview.core.predictions import Output
from modelreview.families.effort import Params
from modelreview.families.sharing import Sharing, TrainingSet, is_positive


class Penalties(Sharing):
    def varies(self, params: Params, rows: int) -> tuple[str, ...]:
        return ("alpha",) if set(params) == {"alpha"} and is_positive(params["alpha"]) else ()

    def outputs(self, candidates: Sequence[Params], training: TrainingSet, rows: Floats) -> list[Output]:
        matrix, target, weight = training.matrix, training.target, training.weight
        assert target is not None
        if matrix.shape[1] > len(matrix):
            raise ValueError("with more columns than rows, the dual problem is the smaller one")
        if training.classes:
            target = np.where(target[:, None] == np.arange(training.classes), 1.0, -1.0)
            target = target[:, 1] if training.classes == 2 else target
        centre, level = np.average(matrix, 0, weight), np.average(target, 0, weight)
        matrix, target = matrix - centre, target - level
        if weight is not None:
            matrix, target = matrix * np.sqrt(weight)[:, None], (target.T * np.sqrt(weight)).T
        gram, moments, unit = matrix.T @ matrix, matrix.T @ target, np.eye(matrix.shape[1])
        solved = [linalg.solve(gram + params["alpha"] * unit, moments, assume_a="pos") for params in candidates]
        values = [rows @ slopes + (level - centre @ slopes) for slopes in solved]
        if not training.classes:
            return [Output(value) for value in values]
        return [Output(score.argmax(1) if score.ndim == 2 else None, score) for score in values]
