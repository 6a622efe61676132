"""An alert budget: every model flags the same number of rows, its highest scores."""

from dataclasses import replace

import numpy as np
import polars as pl

from modelreview.core.arrays import Floats, Ints
from modelreview.core.plan import SplitPlan
from modelreview.core.predictions import Predictions, take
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


def _like_by_like(p: Predictions, some: Ints) -> Ints:
    """Sorts by class, slices and weight. Numbers come late, as they leave little for a later column to sort."""
    columns = [] if p.grouping is None else sorted(p.grouping[p.rows[some]], key=lambda c: c.dtype != pl.Enum)
    keys = [p.actual[some], *(column.to_physical().to_numpy() for column in columns), take(p.weight, some)]
    return np.lexsort([key for key in reversed(keys) if key is not None])


def within_budget(p: Predictions, top: float, stands_for: Floats | None = None) -> Predictions:
    """Rows that tie at the threshold share what is left of the budget.

    Each class gets its share of those places, and within it each slice, which is what drawing lots gives on average.
    The file's order then moves no figure.
    """
    assert p.score is not None
    if stands_for is not None:  # the same share of all rows is another number of these
        order = np.lexsort([np.random.default_rng(0).random(len(p)), -p.score])
        top = int(np.searchsorted(np.cumsum(stands_for[order]), top * stands_for.sum(), side="right")) or 1
    threshold = budget_threshold(p, top)
    flagged, tied = p.score > threshold, np.flatnonzero(p.score == threshold)
    places = _alerts(len(p), top) - int(np.count_nonzero(flagged))
    tied = tied[_like_by_like(p, tied)]
    flagged[tied[((np.arange(places) + 0.5) * len(tied) / places).astype(int)]] = True
    return replace(p.at_threshold(threshold), predicted=(flagged if p.positive == 1 else ~flagged).view(np.int8))
