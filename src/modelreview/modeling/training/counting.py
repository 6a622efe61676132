"""How many fits a model takes, before candidates share work and before any grid grows."""

from modelreview.core.plan import SplitPlan
from modelreview.modeling.context import choosing_folds
from modelreview.modeling.training.supervised import LEARNING_FOLDS, LEARNING_SHARES
from modelreview.modeling.tuning.config import ModelConfig
from modelreview.modeling.tuning.search import first_candidates, halving_rounds
from modelreview.modeling.tuning.thresholds import ThresholdPolicy
from modelreview.spec.root import Spec


def fits_of(spec: Spec, config: ModelConfig, plan: SplitPlan) -> int:
    candidates = int(first_candidates(config))
    if spec.task == "clustering":
        return candidates
    folds = choosing_folds(plan)

    def searched(rows: int) -> int:
        halved = config.model.search.method == "halving"
        return sum(count for count, _ in halving_rounds(candidates, rows)) if halved else candidates

    fits = searched(len(folds[0].train)) * len(folds) + 1
    if (inner := folds[0].inner) and (config.space or ThresholdPolicy.of(spec, config.name).is_tuned):
        fits += len(folds) * (searched(len(inner[0].train)) * len(inner) + 1)
    # Which model the curve is for may not be known yet, so it is counted with the first.
    first = next(name for name, model in spec.models.items() if model.type)
    if spec.diagnostics.learning_curve and config.name == (spec.select or first):
        one_row_each = len(folds) == len(plan.train)
        fits += len(LEARNING_SHARES) * (len(folds) if one_row_each else min(len(folds), LEARNING_FOLDS))
    return fits
