"""One query for the most neighbours answers every smaller number, under either weighting."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from modelreview.core.arrays import Array, Floats
from modelreview.core.predictions import Output
from modelreview.families.effort import Params
from modelreview.families.sharing import Sharing, TrainingSet, from_probabilities, is_count


class Neighbours(Sharing):
    def varies(self, params: Params, rows: int) -> tuple[str, ...]:
        count = params.get("n_neighbors", 5)
        # From half the rows up, scikit-learn changes its algorithm, and with it the rounding of the distances.
        usable = is_count(count) and count < rows // 2 and params.get("weights", "uniform") in ("uniform", "distance")
        return ("n_neighbors", "weights") if usable else ()

    def outputs(self, candidates: Sequence[Params], training: TrainingSet, rows: Floats) -> list[Output]:
        counts = [params.get("n_neighbors", 5) for params in candidates]
        index = training.fit({**candidates[0], "n_neighbors": max(counts)})
        distances, nearest = index.kneighbors(rows, max(counts) + 1)

        @cache
        def first(count: int) -> tuple[Floats, Array]:
            near, chosen = distances[:, :count].copy(), nearest[:, :count].copy()
            # Which of several equally near rows is taken depends on how many are asked for.
            tied = np.isclose(distances[:, count - 1], distances[:, count], rtol=1e-9, atol=1e-7)
            if tied.any():
                near[tied], chosen[tied] = index.kneighbors(rows[tied], count)
            return near, chosen

        weighted = [params.get("weights") == "distance" for params in candidates]
        return [_vote(*first(k), training, by_distance=w) for k, w in zip(counts, weighted, strict=True)]


def _vote(distances: Floats, nearest: Array, training: TrainingSet, *, by_distance: bool) -> Output:
    assert training.target is not None
    values = training.target[nearest]
    weights: Any = np.ones(nearest.shape)
    if by_distance:
        exact = distances == 0
        weights = np.where(exact.any(1, keepdims=True), exact, 1 / np.where(exact, 1, distances))
    if not training.classes:
        return Output((values * weights).sum(1) / weights.sum(1))
    cells = np.arange(len(values))[:, None] * training.classes + values
    votes = np.bincount(cells.ravel(), weights.ravel(), len(values) * training.classes).reshape(len(values), -1)
    return from_probabilities(votes / votes.sum(1, keepdims=True))
