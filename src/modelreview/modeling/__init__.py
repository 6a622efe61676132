"""Dividing the rows, and getting every model's predictions. No estimator travels past this package."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from modelreview.modeling.checks import check_models, untrusted_code
    from modelreview.modeling.execution.settings import Settings
    from modelreview.modeling.splits.plan import plan_splits
    from modelreview.modeling.stage import Fitted, count_fits, fit_models

__all__ = ["Fitted", "Settings", "check_models", "count_fits", "fit_models", "plan_splits", "untrusted_code"]

_HOMES = {
    "check_models": "checks",
    "untrusted_code": "checks",
    "Settings": "execution.settings",
    "plan_splits": "splits.plan",
}


def __getattr__(name: str) -> Any:
    """On first use, so that a worker process loads only what a job needs."""
    if name not in __all__:
        raise AttributeError(name)
    return getattr(importlib.import_module(f"{__name__}.{_HOMES.get(name, 'stage')}"), name)
