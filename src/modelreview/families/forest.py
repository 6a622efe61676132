"""The first trees of the largest forest are the smaller forests."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn import config_context

from modelreview.core.arrays import Array, Floats
from modelreview.core.predictions import Output
from modelreview.families.effort import Params
from modelreview.families.sharing import Answers, Sharing, Training, from_probabilities, is_count

_USUAL_SIZE = 100
_SMALL_CELLS = 500_000


class Forest(Sharing):
    speeds_up_one = True

    def varies(self, params: Params, rows: int) -> tuple[str, ...]:
        plain = params.get("categorical_features") is None  # else the forest encodes the rows for its trees
        return ("n_estimators",) if plain and is_count(params.get("n_estimators", _USUAL_SIZE)) else ()

    def fit(self, candidates: Sequence[Params], training: Training) -> Answers:
        sizes = [params.get("n_estimators", _USUAL_SIZE) for params in candidates]
        narrow = np.asfortranarray(training.matrix, dtype=np.float32)  # a tree reads one column at a time
        small = training.threads == 1 and narrow.size < _SMALL_CELLS
        trees = _grown_directly(candidates[0], max(sizes), narrow, training) if small else None
        if trees is None:
            largest = training.make({**candidates[0], "n_estimators": max(sizes)}).set_params(n_jobs=training.threads)
            trees = largest.fit(narrow, training.target, training.weight).estimators_

        def answers(rows: Floats) -> list[Output]:
            given = np.ascontiguousarray(rows, dtype=np.float32)
            if np.isinf(given).any():
                raise ValueError("a number is too large for a tree")
            total: Any = 0.0
            found = {}
            for size, tree in enumerate(trees, start=1):
                total += (tree.predict_proba if training.classes else tree.predict)(given, check_input=False)
                if size in sizes:
                    found[size] = (from_probabilities if training.classes else Output)(total / size)
            return [found[size] for size in sizes]

        return answers


def _grown_directly(params: Params, size: int, matrix: Array, training: Training) -> list[Any] | None:
    """On a small table, a forest spends more time on cloning and checking its trees than on growing them.

    So scikit-learn grows only the first. If the same tree grown here is not identical, this gives None.
    """
    special = any(params.get(name) is not None for name in ("class_weight", "max_samples", "monotonic_cst"))
    if special or training.weight is not None or not np.isfinite(matrix).all():
        return None
    forest = training.fit({**params, "n_estimators": 1}, matrix)
    (first,) = forest.estimators_
    seeds = np.random.RandomState(forest.random_state).randint(np.iinfo(np.int32).max, size=size).tolist()
    settings, rows, random = first.get_params(), len(matrix), np.random.RandomState()

    def grow(seed: int) -> Any:
        random.seed(seed)
        drawn = np.bincount(random.randint(0, rows, rows), minlength=rows) if forest.bootstrap else None
        random.seed(seed)  # far quicker than the new generator that a tree would make from the number
        tree = type(first)(**settings | {"random_state": random})
        return tree.fit(matrix, training.target, sample_weight=drawn, check_input=False)

    with config_context(skip_parameter_validation=True, assume_finite=True):
        mine, theirs = grow(seeds[0]).tree_, first.tree_
        same = all(np.array_equal(getattr(mine, part), getattr(theirs, part)) for part in ("threshold", "value"))
        return [first, *map(grow, seeds[1:])] if same else None
