"""The longest run of boosting holds the shorter ones: its first trees are the very trees that they would grow."""

from collections.abc import Sequence
from typing import Any

from modelreview.core.arrays import Floats
from modelreview.core.predictions import Output
from modelreview.families.effort import Params
from modelreview.families.sharing import Sharing, TrainingSet, answer, from_probabilities, is_count


class Stages(Sharing):
    size = "n_estimators"

    def varies(self, params: Params, rows: int) -> tuple[str, ...]:
        return (self.size,) if is_count(params.get(self.size)) else ()

    def outputs(self, candidates: Sequence[Params], training: TrainingSet, rows: Floats) -> list[Output]:
        sizes = [params[self.size] for params in candidates]
        largest = training.fit({**candidates[0], self.size: max(sizes)})
        if hasattr(largest, "booster_") and largest.booster_.current_iteration() < max(sizes):
            # LightGBM drops a round that finds no split, so its first trees may stem from later rounds.
            fits = (largest if params[self.size] == max(sizes) else training.fit(params) for params in candidates)
            return [answer(fit, rows, classifies=training.classes > 0) for fit in fits]
        return self.staged(largest, sizes, rows, classifies=training.classes > 0)

    def staged(self, largest: Any, sizes: list[int], rows: Floats, *, classifies: bool) -> list[Output]:
        found = {}
        stages = largest.staged_predict_proba(rows) if classifies else largest.staged_predict(rows)
        for size, values in enumerate(stages, start=1):
            if size in sizes:
                found[size] = values.copy()
        # Early stopping ends every candidate that is large enough at the same, last stage.
        return [(from_probabilities if classifies else Output)(found.get(size, values)) for size in sizes]


class BinnedStages(Stages):
    size = "max_iter"


class Rounds(Stages):
    """XGBoost and LightGBM, unless later rounds rescale the earlier ones."""

    def varies(self, params: Params, rows: int) -> tuple[str, ...]:
        plain = params.get("booster", "gbtree") == "gbtree" and params.get("boosting_type", "gbdt") == "gbdt"
        drops = any(params.get(name) for name in ("rate_drop", "one_drop"))
        return super().varies(params, rows) if plain and not drops else ()

    def staged(self, largest: Any, sizes: list[int], rows: Floats, *, classifies: bool) -> list[Output]:
        if hasattr(largest, "get_booster"):
            return [answer(largest, rows, classifies=classifies, iteration_range=(0, size)) for size in sizes]
        return [answer(largest, rows, classifies=classifies, num_iteration=size) for size in sizes]
