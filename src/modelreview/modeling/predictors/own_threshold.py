"""A user's model may cut its score elsewhere than in the middle. At 0.5, the review would be of another model."""

from typing import Any

import numpy as np
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV

from modelreview.core.arrays import Bools, Floats
from modelreview.core.dataset import Dataset
from modelreview.core.errors import InputError
from modelreview.core.labels import find_label
from modelreview.modeling.templates import last_step

_TIE = 1e-6


def cuts_at(threshold: float, score: Floats, flagged: Bools) -> bool:
    """Whether that gives these labels, apart from rows that lie on it."""
    return bool((flagged == (score > threshold))[np.abs(score - threshold) > _TIE].all())


def observed_threshold(score: Floats, flagged: Bools) -> float | None:
    """The roundest one that gives these labels, if any does."""
    below, at = score[~flagged].max(initial=-np.inf), score[flagged].min(initial=np.inf)
    if below >= at:
        return None
    if np.isinf(below) or np.isinf(at):  # it flags every row, or none
        return float(at if np.isinf(below) else np.nextafter(below, np.inf))
    rounded = (float(f"{below / 2 + at / 2:.{digits}g}") for digits in range(1, 18))
    return next((value for value in rounded if below < value <= at), float(at))


def declared_threshold(model: Any, dataset: Dataset) -> float | None:
    """That of one of scikit-learn's two wrappers, on the scale of the positive class's score."""
    last = last_step(getattr(model, "best_estimator_", model))[1]
    value = last.threshold if isinstance(last, FixedThresholdClassifier) else getattr(last, "best_threshold_", None)
    if not isinstance(value, float | int) or dataset.positive is None:
        return None
    label = getattr(last, "pos_label", None)
    if label is None:
        label = last.classes_[1] if hasattr(last, "classes_") else dataset.classes[1]
    if find_label(str(label), dataset.classes) == dataset.positive:
        return float(value)
    # A row that lies on it belongs to the other class.
    return round(hasattr(last, "predict_proba") - float(value) + 1e-9, 12)


def unfitted_threshold(name: str, model: Any, dataset: Dataset) -> float | None:
    last = last_step(model)[1]
    is_fixed = isinstance(last, FixedThresholdClassifier)
    on_other_scale = is_fixed and last.response_method == "decision_function" and hasattr(last, "predict_proba")
    if isinstance(last, TunedThresholdClassifierCV) or on_other_scale:
        message = (
            f"its {type(last).__name__} would cut each fit at another probability. Pass the estimator inside it, and "
            "let the review choose, as with threshold: {maximize: balanced_accuracy}; or fit it first."
        )
        raise InputError.at(("models", name), message)
    return declared_threshold(model, dataset)
