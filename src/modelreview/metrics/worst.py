"""The rows on which a model is most wrong."""

import numpy as np

from modelreview.core.predictions import Predictions


def most_wrong(p: Predictions, count: int) -> Predictions:
    """The worst first."""
    if p.task == "regression":
        badness = np.abs(p.predicted - p.actual)
    elif p.score is None:
        badness = np.ones(len(p))
    elif p.score.ndim == 1:
        middle = 0.5 if p.is_probability else np.median(p.score)
        badness = np.where(p.actual == p.positive, middle - p.score, p.score - middle)
    else:
        badness = p.score.max(1) - p.score[np.arange(len(p)), p.actual]
    wrong = np.arange(len(p)) if p.predicted is None else np.flatnonzero(p.predicted != p.actual)
    return p.subset(wrong[np.argsort(-badness[wrong], kind="stable")[:count]])
