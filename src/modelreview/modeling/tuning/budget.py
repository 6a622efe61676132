"""An alert budget: every model flags the same number of rows, its highest scores."""

from dataclasses import replace

import numpy as np

from modelreview.core.plan import SplitPlan
from modelreview.core.predictions import Predictions
from modelreview.spec.protocol import Threshold, ThresholdRule
from modelreview.spec.root import Spec


def budgets_as_shares(spec: Spec, plan: SplitPlan) -> Spec:
    """A number of alerts is for the rows that judge the model. Other rows, such as its folds, get the same share."""
    rows = len(plan.test) or len(plan.validation) or len(plan.train) or 1

    def as_share(rule: Threshold | None) -> dict[str, Threshold]:
        if not isinstance(rule, ThresholdRule) or not rule.top or rule.top < 1:
            return {}
        return {"threshold": ThresholdRule(top=min(rule.top / rows, float(np.nextafter(1, 0))))}

    models = {name: model.model_copy(update=as_share(model.threshold)) for name, model in spec.models.items()}
    return spec.model_copy(update={"models": models, **as_share(spec.threshold)})


def _alerts(rows: int, top: float) -> int:
    return int(np.clip(round(top * rows if top < 1 else top), 1, rows))


def budget_threshold(p: Predictions, top: float) -> float:
    """The lowest score that is flagged."""
    assert p.score is not None
    position = len(p) - _alerts(len(p), top)
    return float(np.partition(p.score, position)[position])


def within_budget(p: Predictions, top: float) -> Predictions:
    """Rows that tie at the threshold share what is left of the budget.

    Each class gets its share of those places, which is what drawing lots gives on average. Neither luck nor the
    file's order can then flatter a model.
    """
    assert p.score is not None
    threshold = budget_threshold(p, top)
    flagged, tied = p.score > threshold, np.flatnonzero(p.score == threshold)
    places = _alerts(len(p), top) - int(np.count_nonzero(flagged))
    tied = tied[np.lexsort([key[tied] for key in (p.weight, p.actual) if key is not None])]
    flagged[tied[((np.arange(places) + 0.5) * len(tied) / places).astype(int)]] = True
    return replace(p.at_threshold(threshold), predicted=(flagged if p.positive == 1 else ~flagged).view(np.int8))
