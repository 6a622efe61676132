"""Nadaraya-Watson kernel smoothing, which scikit-learn lacks."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from modelreview.core.arrays import Array, Floats
from modelreview.core.predictions import Output
from modelreview.families.effort import Params
from modelreview.families.sharing import Sharing, TrainingSet, from_probabilities, is_positive

_CELLS = 500_000  # distances held at once


class _KernelSmoothing(BaseEstimator):
    """A training row at distance d counts exp(-d² / (2 bandwidth²)), times its weight."""

    def __init__(self, bandwidth: float = 1.0) -> None:
        self.bandwidth = bandwidth

    def fit(self, rows: Any, y: Any, sample_weight: Any = None) -> Self:
        if not self.bandwidth > 0:
            raise ValueError(f"bandwidth must be above 0, and is {self.bandwidth}")
        rows, y = validate_data(self, rows, y, dtype=np.float64)
        weight = np.ones(len(y)) if sample_weight is None else np.asarray(sample_weight, dtype=np.float64)
        kept = weight > 0
        self.rows_, self.weight_, self.values_ = rows[kept], weight[kept], self._values(y)[kept]
        return self

    def _values(self, y: Array) -> Floats:
        return y.astype(np.float64)[:, None]

    def smoothed(self, rows: Any, bandwidths: Sequence[float]) -> Floats:
        """The weighted means, by bandwidth, row and column of the values."""
        check_is_fitted(self)
        rows = validate_data(self, rows, dtype=np.float64, reset=False)
        means = np.empty((len(bandwidths), len(rows), self.values_.shape[1]))
        totals = np.vstack([self.values_.T * self.weight_, self.weight_])
        step = max(_CELLS // len(self.rows_), 1)
        for start in range(0, len(rows), step):
            squared = cdist(rows[start : start + step], self.rows_, "sqeuclidean")
            # Measured from the nearest row, so that far from all rows the kernel cannot vanish into 0 / 0.
            squared -= squared.min(1, keepdims=True)
            for index, bandwidth in enumerate(bandwidths):
                sums = np.einsum("ij,kj->ik", np.exp(squared * (-0.5 / bandwidth**2)), totals)
                means[index, start : start + step] = sums[:, :-1] / sums[:, -1:]
        return means


class KernelSmoothingRegressor(RegressorMixin, _KernelSmoothing):
    def predict(self, rows: Any) -> Floats:
        return self.smoothed(rows, [self.bandwidth])[0, :, 0]


class KernelSmoothingClassifier(ClassifierMixin, _KernelSmoothing):
    def _values(self, y: Array) -> Floats:
        self.classes_, position = np.unique(y, return_inverse=True)
        return np.eye(len(self.classes_))[position]

    def predict_proba(self, rows: Any) -> Floats:
        return self.smoothed(rows, [self.bandwidth])[0]

    def predict(self, rows: Any) -> Array:
        best = self.predict_proba(rows).argmax(1)
        return self.classes_[best]


class Bandwidths(Sharing):
    """One matrix of distances serves every bandwidth."""

    def varies(self, params: Params, rows: int) -> tuple[str, ...]:
        return ("bandwidth",) if is_positive(params.get("bandwidth")) else ()

    def outputs(self, candidates: Sequence[Params], training: TrainingSet, rows: Floats) -> list[Output]:
        smoother, bandwidths = training.fit(candidates[0]), [params["bandwidth"] for params in candidates]
        return [
            from_probabilities(means) if training.classes else Output(means[:, 0])
            for means in smoother.smoothed(rows, bandwidths)
        ]
