"""How large each row's error should be, going by the model's own answer for it.

A row that gets 50% is hard to predict, and a large prediction misses by more. Neither is a weakness.
"""

from dataclasses import dataclass

import numpy as np

from modelreview.analysis.explanations.calibrator import Calibrator
from modelreview.core.arrays import Floats
from modelreview.core.predictions import Predictions
from modelreview.result.explanations import Error

_QUANTILES = np.linspace(0.005, 0.995, 100)
_STEPS = 30


@dataclass(frozen=True)
class Errors:
    error: Floats
    expected: Floats
    excess: Floats  # the error beyond what is expected, scaled so that rows can be summed
    residual: Floats | None  # the outcome minus what is expected of it; none with 3+ classes


def error_kind(p: Predictions) -> Error:
    return "miss" if p.task == "regression" else "brier" if p.task == "binary" and p.score is not None else "mistakes"


def errors_of(p: Predictions, like: Predictions) -> Errors:
    """What is expected is learnt from the rows `like`."""
    kind = error_kind(p)
    if kind == "miss":
        residual, expected = p.actual - p.predicted, _expected_miss(p, like)
        return Errors(np.abs(residual), expected, np.abs(residual) / expected - 1, residual)
    if kind == "brier":
        assert p.score is not None and like.score is not None
        calibrator = Calibrator(like.score, like.actual == like.positive, like.weight, is_probability=p.is_probability)
        return _squared_errors(p, calibrator.chance(p.score))
    wrong, expected = (p.actual != p.predicted).astype(float), _expected_mistakes(p, like)
    return Errors(wrong, expected, wrong - expected, None)


def errors_as_stated(p: Predictions, calibrated: Errors) -> Errors | None:
    """With the probabilities taken at their word, where calibrating changes them: it may have absorbed a segment."""
    if error_kind(p) != "brier" or not p.is_probability or p.score is None:
        return None
    stated = _squared_errors(p, p.score)
    return stated if stated.error.sum() > 1.01 * calibrated.error.sum() else None


def _squared_errors(p: Predictions, chance: Floats) -> Errors:
    residual, expected = (p.actual == p.positive) - chance, chance * (1 - chance)
    return Errors(np.square(residual), expected, np.square(residual) - expected, residual)


def confidence(p: Predictions) -> Floats:
    """3+ classes: how sure the model is of its answer."""
    assert p.score is not None
    if p.is_probability:
        return p.score.max(1)
    second, first = np.partition(p.score, -2, axis=1)[:, -2:].T
    return first - second


def _expected_mistakes(p: Predictions, like: Predictions) -> Floats:
    assert p.predicted is not None and like.predicted is not None
    wrong = like.actual != like.predicted
    if p.score is not None:
        return Calibrator(confidence(like), wrong, like.weight, is_probability=p.is_probability).chance(confidence(p))
    weight = np.ones(len(like)) if like.weight is None else like.weight / like.weight.mean()
    totals, mistakes = (np.bincount(like.predicted, each, len(p.classes)) for each in (weight, weight * wrong))
    return ((mistakes + 0.5) / (totals + 1))[p.predicted]


def _expected_miss(p: Predictions, like: Predictions) -> Floats:
    """A gamma regression on the prediction, too stiff to follow a step, which is what a weak segment would be."""
    assert p.predicted is not None and like.predicted is not None
    miss = np.abs(like.actual - like.predicted)
    if not miss.any():
        return np.ones(len(p))
    quantiles, sizes = np.quantile(like.predicted, _QUANTILES), np.abs(like.predicted)
    floor = 0.05 * np.quantile(sizes, 0.5) or 0.05 * sizes.mean() or 1

    def design(predicted: Floats) -> Floats:
        rank = np.interp(predicted, quantiles, _QUANTILES)
        place = np.log(rank / (1 - rank)) / 2
        return np.column_stack([np.ones(len(rank)), place, np.square(place) / 2, np.log(np.abs(predicted) / floor + 1)])

    known = design(like.predicted)
    solver = np.linalg.solve(known.T @ known + np.diag([0.0, 1, 1, 1]), known.T)
    coefficients = np.array([np.log(miss.mean()), 0, 0, 0])
    for _ in range(_STEPS):
        step = solver @ (np.minimum(miss / np.exp(known @ coefficients), 20) - 1)
        coefficients += step / max(1, 2 * np.abs(step).max())
        if np.abs(step).max() < 1e-3:
            break
    return np.exp(design(p.predicted) @ coefficients).clip(min=1e-3 * miss.mean())
