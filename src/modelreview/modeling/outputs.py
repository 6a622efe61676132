"""Bringing an estimator's answers into the review's terms, and joining batches of them."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, Literal

import numpy as np
from threadpoolctl import threadpool_limits

from modelreview.core.arrays import Array, Ints
from modelreview.core.predictions import Output, joined
from modelreview.families.sharing import answer

_NEVER = -1e30  # the score of a class that the model has not met
_LONGEST_ERROR = 300


@contextmanager
def on_one_core() -> Iterator[None]:
    """Libraries then sum in one order, whatever the machine, and their warnings stay off the terminal."""
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        # scikit-learn swaps the filters about in every thread, so that they alone would let warnings through.
        warnings.showwarning = lambda *_, **__: None
        yield


def error_text(error: BaseException, *, with_type: bool = True) -> str:
    words = " ".join(str(error).split("\n\n")[0].split())[:_LONGEST_ERROR].rstrip(".")
    return f"{type(error).__name__}: {words}" if with_type else words


def score_kind(output: Output) -> Literal["probability", "score"] | None:
    return None if output.score is None else "probability" if output.is_probability else "score"


def estimator_output(estimator: Any, rows: Any, known: Ints, classes: int, positive: int | None) -> Output:
    """From an estimator that predicts labels of its own. The other arguments are those of `aligned`."""
    return aligned(own_answer(estimator, rows, classifies=classes > 0), known, classes, positive)


def own_answer(estimator: Any, rows: Any, *, classifies: bool) -> Output:
    """As `answer`, with each label turned into its position among the estimator's classes."""
    output = answer(estimator, rows, classifies=classifies)
    if classifies and not output.is_probability and output.predicted is not None:
        return replace(output, predicted=positions_of(output.predicted, estimator.classes_))
    return output


def positions_of(labels: Array, classes: Array) -> Ints:
    classes = np.asarray(classes)
    order = np.argsort(classes)
    return order[np.searchsorted(classes, labels, sorter=order)]


def aligned(output: Output, known: Ints, classes: int, positive: int | None) -> Output:
    """`known` holds the position, among all `classes`, of each class that the estimator has. Regression has none."""
    predicted, score = output.predicted, output.score
    if not all(np.isfinite(values).all() for values in (predicted, score) if values is not None):
        raise ValueError("some of its predictions are not finite numbers")
    if not classes:
        assert predicted is not None
        return Output(predicted.astype(np.float64, copy=False))
    if score is None:
        assert predicted is not None
        return Output(known[predicted.astype(np.intp)].astype(np.int16))
    if score.ndim == 1:
        predicted, score = (score > 0).astype(np.intp), np.column_stack([-score, score])
    if score.shape[1] != len(known):
        raise ValueError(f"it gives {score.shape[1]} scores for {len(known)} classes")
    if output.is_probability:
        if score.min(initial=0) < -1e-6 or score.max(initial=0) > 1 + 1e-6:
            raise ValueError("some of its probabilities are not between 0 and 1")
        score = score.clip(0, 1)
    full = np.full((len(score), classes), 0.0 if output.is_probability else _NEVER)
    full[:, known] = score
    if positive is not None:
        return Output(None, full[:, positive] + 0.0, output.is_probability)
    assert predicted is not None
    return Output(known[predicted.astype(np.intp)].astype(np.int16), full, output.is_probability)


def in_batches(ask: Callable[[slice], Output], rows: int, batch: int) -> Output:
    return joined([ask(slice(start, start + batch)) for start in range(0, rows, batch)])
