"""The logistic regression of the outcome on the log odds that a model gave."""

import numpy as np

from modelreview.core.arrays import Floats, stretches
from modelreview.core.predictions import Predictions
from modelreview.metrics.definition import BINARY, Coefficient, Metric

_NEAREST_TO_CERTAIN = 1e-6
_LEVELS = 20_000  # past this many rows, neighbouring log odds are pooled

CALIBRATION_INTERCEPT = Metric(
    name="calibration_intercept",
    label="Calibration intercept",
    in_text="calibration intercept",
    plain="Level of the probabilities",
    description="The shift in the log odds that would make the probabilities right on average.",
    tasks=BINARY,
    needs="probabilities",
    formula=Coefficient(with_slope=False),
    undefined="every row has the same outcome",
    better="zero",
    lowest=None,
    highest=None,
)


def _log_odds(chance: Floats) -> Floats:
    chance = chance.clip(_NEAREST_TO_CERTAIN, 1 - _NEAREST_TO_CERTAIN)
    return np.log(chance / (1 - chance))


def log_odds_levels(p: Predictions) -> Floats:
    """Three rows: each level's log odds, its weight, and the weight of its events."""
    assert p.score is not None
    lowest, highest = _log_odds(np.array([p.score.min(), p.score.max()]))
    totals = np.zeros((3, _LEVELS))
    for some in map(p.subset, stretches(len(p))):
        assert some.score is not None
        x, weight = _log_odds(some.score), np.ones(len(some)) if some.weight is None else some.weight
        happened = weight * (some.actual == p.positive)
        if len(p) <= _LEVELS:
            return np.array([x, weight, happened])
        level = ((x - lowest) * ((_LEVELS - 1) / (highest - lowest or 1))).astype(np.intp)
        totals += [np.bincount(level, values, _LEVELS) for values in (x * weight, weight, happened)]
    totals = totals[:, totals[1] > 0]
    totals[0] /= totals[1]
    return totals


class Recalibration:
    """`value` is the slope or, with the slope held at 1, the intercept. It is NaN where there is no such fit."""

    def __init__(self, predictions: Predictions, levels: Floats, *, with_slope: bool) -> None:
        self._predictions, self._with_slope = predictions, with_slope
        self.value = self.variance = np.nan  # the variance that holds for weights that count records
        x, rows, happened = levels
        yes, no = x[happened > 0], x[happened < rows * (1 - 1e-12)]
        if len(yes) and len(no) and not (with_slope and (yes.min() >= no.max() or no.min() >= yes.max())):
            self._fit(x, rows, happened)

    def _terms(self, x: Floats) -> tuple[Floats, Floats | float]:
        """The design, and the offset."""
        return (np.column_stack([np.ones(len(x)), x]), 0.0) if self._with_slope else (np.ones((len(x), 1)), x)

    def _fit(self, x: Floats, rows: Floats, happened: Floats) -> None:
        design, offset = self._terms(x)

        def deviance(coefficients: Floats) -> float:
            log_odds = design @ coefficients + offset
            return float(rows @ np.logaddexp(0, log_odds) - happened @ log_odds)

        coefficients = np.zeros(design.shape[1])
        current = deviance(coefficients)
        for _ in range(100):
            fitted = (1 + np.tanh((design @ coefficients + offset) / 2)) / 2
            inverse = np.linalg.pinv(design.T * (rows * fitted * (1 - fitted)) @ design)
            step = inverse @ (design.T @ (happened - rows * fitted))
            if np.abs(step).max() < 1e-8:
                self._coefficients, self._leverage = coefficients + step, inverse[-1]
                self.value, self.variance = float(self._coefficients[-1]), float(inverse[-1, -1])
                return
            while (next_ := deviance(coefficients + step)) > current * (1 + 1e-12) and np.abs(step).max() > 1e-12:
                step /= 2
            coefficients, current = coefficients + step, next_

    def influence(self) -> Floats:
        """Each row's pull on the value."""
        p = self._predictions
        assert p.score is not None
        pull = np.empty(len(p))
        for some in stretches(len(p)):
            design, offset = self._terms(_log_odds(p.score[some]))
            fitted = (1 + np.tanh((design @ self._coefficients + offset) / 2)) / 2
            pull[some] = design @ self._leverage * ((p.actual[some] == p.positive) - fitted)
        return pull if p.weight is None else pull * p.weight
