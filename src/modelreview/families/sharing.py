"""How an estimator is asked for its answers, and how several candidates get theirs from one piece of work."""

import importlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from modelreview.core.arrays import Array, Floats
from modelreview.core.predictions import Output
from modelreview.families.effort import Params


@dataclass(frozen=True)
class TrainingSet:
    """Preprocessed rows, and the way to make an estimator for them."""

    matrix: Floats
    target: Array | None  # classes are numbered from 0 without a gap, except in a final fit
    weight: Floats | None
    classes: int  # 0 unless this is classification
    make: Callable[[Params], Any]
    threads: int = 1  # spare cores, for where they cannot change a result

    def fit(self, params: Params, matrix: Array | None = None) -> Any:
        estimator = self.make(params)
        weights = {} if self.weight is None else {"sample_weight": self.weight}
        estimator.fit(self.matrix if matrix is None else matrix, self.target, **weights)
        return estimator


def from_probabilities(probabilities: Array) -> Output:
    return Output(probabilities.argmax(1), probabilities.astype(np.float64, copy=False), is_probability=True)


def answer(estimator: Any, rows: Any, *, classifies: bool, **options: Any) -> Output:
    """Probabilities where the estimator has them, or else its decision function, or else labels alone."""
    if classifies and hasattr(estimator, "predict_proba"):
        return from_probabilities(np.asarray(estimator.predict_proba(rows, **options)))
    score = None
    if classifies and hasattr(estimator, "decision_function"):
        score = np.asarray(estimator.decision_function(rows), dtype=np.float64)
        if score.ndim == 1:
            return Output(None, score)
    count = rows.shape[0] if hasattr(rows, "shape") else len(rows)  # a sparse matrix has no length
    return Output(np.asarray(estimator.predict(rows, **options)).reshape(count), score)


def is_count(value: Any) -> bool:
    return type(value) is int and value >= 1


def is_positive(value: Any) -> bool:
    return type(value) in (int, float) and 0 < value < np.inf


class Sharing(ABC):
    """Gives the same answers as separate fits. If it raises, the candidates are fitted separately."""

    helps_one = False  # whether it is the quicker or leaner way for a lone candidate too
    nested = True  # whether the costliest candidate's work holds all the others'

    @abstractmethod
    def varies(self, params: Params, rows: int) -> tuple[str, ...]:
        """The parameters in which this candidate may differ from those that it shares with; empty if it cannot."""

    @abstractmethod
    def outputs(self, candidates: Sequence[Params], training: TrainingSet, rows: Floats) -> list[Output]:
        """Each candidate's answers for `rows`, over the classes that the training rows have."""

    def fit_one(self, params: Params, training: TrainingSet) -> Any:
        """The estimator itself, for a final fit."""
        return training.fit(params)


@cache
def sharing_named(name: str) -> Sharing:
    module, _, attribute = name.partition(".")
    return getattr(importlib.import_module(f"{__package__}.{module}"), attribute)()
