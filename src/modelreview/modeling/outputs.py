"""Bringing an estimator's answers into the review's terms, and joining batches of them."""

from collections.abc import Callable, Sequence

import numpy as np

from modelreview.core.arrays import Array, Ints
from modelreview.core.predictions import Output, take

_NEVER = -1e30  # the score of a class that the model has not met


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


def joined(outputs: Sequence[Output]) -> Output:
    if len(outputs) == 1:
        return outputs[0]

    def join(arrays: list[Array | None]) -> Array | None:
        return None if arrays[0] is None else np.concatenate(arrays)  # type: ignore[arg-type]

    return Output(join([o.predicted for o in outputs]), join([o.score for o in outputs]), outputs[0].is_probability)


def part_of(output: Output, index: Array | slice) -> Output:
    return Output(take(output.predicted, index), take(output.score, index), output.is_probability)


def in_batches(answer: Callable[[slice], Output], rows: int, batch: int) -> Output:
    return joined([answer(slice(start, start + batch)) for start in range(0, rows, batch)])


def sampled(rows: Ints, most: int, seed: int) -> Ints:
    """All of the rows, or a seeded sample in their order."""
    return rows if len(rows) <= most else np.sort(np.random.default_rng([seed, 6]).choice(rows, most, replace=False))
