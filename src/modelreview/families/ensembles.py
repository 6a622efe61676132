"""The largest ensemble holds the smaller ones: its first trees are the very trees that they would grow."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from modelreview.core.arrays import Array, Floats
from modelreview.core.predictions import Output
from modelreview.families.effort import Params
from modelreview.families.sharing import Answers, Sharing, Training, answer, from_probabilities, is_count


class Stages(Sharing):
    size = "n_estimators"

    def varies(self, params: Params, rows: int) -> tuple[str, ...]:
        return (self.size,) if is_count(params.get(self.size)) else ()

    def fit(self, candidates: Sequence[Params], training: Training) -> Answers:
        sizes = [params[self.size] for params in candidates]
        largest = training.fit({**candidates[0], self.size: max(sizes)})
        return lambda rows: self.answers(largest, sizes, rows, classifies=training.classes > 0)

    def answers(self, largest: Any, sizes: list[int], rows: Floats, *, classifies: bool) -> list[Output]:
        found = {}
        for size, values in enumerate(self.stages(largest, rows, classifies=classifies), start=1):
            if size in sizes:
                found[size] = values.copy()
        # Early stopping ends every candidate that is large enough at the same, last stage.
        return [(from_probabilities if classifies else Output)(found.get(size, values)) for size in sizes]

    def stages(self, largest: Any, rows: Floats, *, classifies: bool) -> Iterator[Array]:
        return largest.staged_predict_proba(rows) if classifies else largest.staged_predict(rows)


class BinnedStages(Stages):
    size = "max_iter"


class Forest(Stages):
    def stages(self, largest: Any, rows: Floats, *, classifies: bool) -> Iterator[Array]:
        narrow = np.ascontiguousarray(rows, dtype=np.float32)
        if np.isinf(narrow).any():
            raise ValueError("a number is too large for a tree")
        total: Any = 0.0
        for size, tree in enumerate(largest.estimators_, start=1):
            total = total + (tree.predict_proba if classifies else tree.predict)(narrow, check_input=False)
            yield total / size


class Rounds(Stages):
    """XGBoost and LightGBM, unless later rounds rescale the earlier ones."""

    def varies(self, params: Params, rows: int) -> tuple[str, ...]:
        plain = params.get("booster", "gbtree") == "gbtree" and params.get("boosting_type", "gbdt") == "gbdt"
        drops = any(params.get(name) for name in ("rate_drop", "one_drop"))
        return super().varies(params, rows) if plain and not drops else ()

    def answers(self, largest: Any, sizes: list[int], rows: Floats, *, classifies: bool) -> list[Output]:
        if hasattr(largest, "get_booster"):
            return [answer(largest, rows, classifies=classifies, iteration_range=(0, size)) for size in sizes]
        return [answer(largest, rows, classifies=classifies, num_iteration=size) for size in sizes]
