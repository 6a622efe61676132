"""Dividing the rows, and getting every model's predictions. Importing this loads neither scikit-learn nor pandas."""

from modelreview.modeling.context import Settings
from modelreview.modeling.splits.plan import plan_splits
from modelreview.modeling.stage import Fitted, count_fits, fit_models
from modelreview.modeling.validation import check_models, untrusted_code

__all__ = ["Fitted", "Settings", "check_models", "count_fits", "fit_models", "plan_splits", "untrusted_code"]
