"""The first trees of the largest forest are the smaller forests."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from modelreview.core.arrays import Array, Floats
from modelreview.core.predictions import Output
from modelreview.families.effort import Params
from modelreview.families.sharing import Sharing, TrainingSet, from_probabilities, is_count

_USUAL_SIZE = 100
_FEWEST_AT_ONCE, _BYTES_AT_ONCE = 10, 50_000_000


class Forest(Sharing):
    helps_one = True

    def varies(self, params: Params, rows: int) -> tuple[str, ...]:
        plain = params.get("categorical_features") is None  # else the forest encodes the rows for its trees
        return ("n_estimators",) if plain and is_count(params.get("n_estimators", _USUAL_SIZE)) else ()

    def outputs(self, candidates: Sequence[Params], training: TrainingSet, rows: Floats) -> list[Output]:
        sizes = [params.get("n_estimators", _USUAL_SIZE) for params in candidates]
        rows = np.ascontiguousarray(rows, dtype=np.float32)
        if np.isinf(rows).any():
            raise ValueError("a number is too large for a tree")
        total: Any = 0.0
        found = {}
        for size, tree in enumerate(_trees(candidates[0], max(sizes), training), start=1):
            total += (tree.predict_proba if training.classes else tree.predict)(rows, check_input=False)
            if size in sizes:
                found[size] = (from_probabilities if training.classes else Output)(total / size)
        return [found[size] for size in sizes]

    def fit_one(self, params: Params, training: TrainingSet) -> Any:
        forest = training.make(params).set_params(n_jobs=training.threads)
        forest.fit(_by_column(training), training.target, training.weight)
        return forest.set_params(n_jobs=None)  # threads would add up the trees' answers in any order


def _by_column(training: TrainingSet) -> Array:
    return np.asfortranarray(training.matrix, dtype=np.float32)  # a tree reads one column at a time


def _trees(params: Params, count: int, training: TrainingSet) -> Iterator[Any]:
    """The forest's own trees, a few at a time, so that it is never all in memory: each takes the next random seed."""
    matrix, random = _by_column(training), check_random_state(training.make(params).random_state)
    largest_tree = 2 * len(matrix) * (64 + 8 * max(training.classes, 1))  # two nodes a row, with a value a class
    step = max(_FEWEST_AT_ONCE * training.threads, _BYTES_AT_ONCE // largest_tree)
    for start in range(0, count, step):
        forest = training.make({**params, "n_estimators": min(step, count - start), "random_state": random})
        yield from forest.set_params(n_jobs=training.threads).fit(matrix, training.target, training.weight).estimators_
