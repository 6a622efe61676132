"""A tree that never met a small node is also the tree of every candidate that would not split one."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from modelreview.core.arrays import Floats
from modelreview.core.predictions import Output
from modelreview.families.effort import Params
from modelreview.families.sharing import Sharing, TrainingSet, answer, is_count


class SmallNodes(Sharing):
    """Cutting a larger tree back would not do: each node uses up random numbers, which break later ties."""

    nested = False

    def varies(self, params: Params, rows: int) -> tuple[str, ...]:
        least = params.get("min_samples_split")
        # Pruning hides nodes that were grown, and a limit on leaves grows them in another order.
        plain = not params.get("ccp_alpha") and params.get("max_leaf_nodes") is None
        return ("min_samples_split",) if plain and is_count(least) and least != 1 else ()

    def outputs(self, candidates: Sequence[Params], training: TrainingSet, rows: Floats) -> list[Output]:
        narrow = training.matrix.astype(np.float32)
        trees: list[Any] = []
        serves, holds_up_to = {}, 0.0
        for least in sorted(params["min_samples_split"] for params in candidates):
            if least > holds_up_to:
                trees.append(training.fit({**candidates[0], "min_samples_split": least}, narrow))
                holds_up_to = _smallest_node_tried(trees[-1])
            serves[least] = len(trees) - 1
        found = [answer(tree, rows, classifies=training.classes > 0) for tree in trees]
        return [found[serves[params["min_samples_split"]]] for params in candidates]


def _smallest_node_tried(estimator: Any) -> float:
    nodes = estimator.tree_
    depth = nodes.compute_node_depths() - 1
    tried = (depth < (estimator.max_depth or np.inf)) & (nodes.impurity > 0)
    sizes = nodes.n_node_samples[tried & (nodes.n_node_samples >= estimator.min_samples_split)]
    return float(sizes.min()) if len(sizes) else np.inf
