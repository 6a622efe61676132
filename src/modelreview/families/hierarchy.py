"""One tree of merges is cut at every number of clusters."""

from collections.abc import Sequence

import numpy as np

from modelreview.core.arrays import Floats, Ints
from modelreview.core.predictions import Output
from modelreview.families.effort import Params
from modelreview.families.sharing import Sharing, TrainingSet, is_count


class Cuts(Sharing):
    def varies(self, params: Params, rows: int) -> tuple[str, ...]:
        count = params.get("n_clusters")
        return ("n_clusters",) if is_count(count) and params["n_clusters"] <= rows else ()

    def outputs(self, candidates: Sequence[Params], training: TrainingSet, rows: Floats) -> list[Output]:
        merges = training.fit({**candidates[0], "compute_full_tree": True}).children_
        return [Output(_cut(merges, params["n_clusters"])) for params in candidates]


def _cut(merges: Ints, clusters: int) -> Ints:
    rows = len(merges) + 1
    done = rows - clusters
    top = np.arange(rows + done)
    top[merges[:done]] = np.arange(rows, rows + done)[:, None]
    while not np.array_equal(higher := top[top], top):
        top = higher
    return np.unique(top[:rows], return_inverse=True)[1]
