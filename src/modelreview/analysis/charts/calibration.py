"""Whether probabilities mean what they say."""

import math
from dataclasses import replace

import numpy as np

from modelreview.analysis.distributions import critical
from modelreview.analysis.intervals.estimates import estimate
from modelreview.analysis.intervals.sample import Sample
from modelreview.analysis.intervals.units import LIGHT, Dependence, Units
from modelreview.core.arrays import Floats, Ints
from modelreview.core.estimate import Estimate
from modelreview.core.predictions import Predictions
from modelreview.metrics.counts import ascending, run_starts
from modelreview.metrics.label_metrics import SELECTION_RATE
from modelreview.result.charts import Calibration, CalibrationBin

_BINS = 10
_ROWS_IN_A_BIN = 20
_NEAREST_TO_CERTAIN = 1e-6
_LEVELS = 20_000  # past this many rows, neighbouring probabilities are pooled for the regression


def calibration(sample: Sample, dependence: Dependence) -> Calibration | None:
    p = sample.predictions
    if not p.is_probability or p.score is None or len(p) < 2:
        return None
    if p.score.ndim == 1:
        chance, happened = p.score, p.actual == p.positive
    else:
        chance, happened = p.score.max(1), p.score.argmax(1) == p.actual
    # As predictions that flag the rows where it happened, so that the observed rate is a selection rate.
    outcome = happened.view(np.int8)
    events = replace(
        p, task="binary", classes=("no", "yes"), positive=1, actual=outcome, predicted=outcome, score=chance
    )
    events = replace(events, weight=sample.weight).subset(ascending(chance))
    assert events.score is not None

    bins, shares = [], []
    for members in _even_bins(events.score):
        part = events.subset(members)
        assert part.score is not None
        observed = estimate(Sample(part, dependence, sample.units.seed, LIGHT), SELECTION_RATE)
        bins.append(
            CalibrationBin(rows=len(part), predicted=np.average(part.score, weights=part.weight), observed=observed)
        )
        shares.append(len(part) if part.weight is None else part.weight.sum())
    predicted, rates = np.array([(b.predicted, b.observed.value) for b in bins], dtype=float).T
    regression = _Regression(events, Units(events.rows, events.weight, dependence, LIGHT, sample.units.seed))
    return Calibration(
        bins=bins,
        slope=regression.coefficient(with_slope=True),
        intercept=regression.coefficient(with_slope=False),
        mean_predicted=np.average(predicted, weights=shares),
        mean_observed=np.average(rates, weights=shares),
        error=np.average(np.abs(predicted - rates), weights=shares),
    )


def _even_bins(chance: Floats) -> list[slice]:
    """Equal probabilities share a bin, and no bin is left with only a few rows."""
    count = int(np.clip(len(chance) // _ROWS_IN_A_BIN, 1, _BINS))
    at = chance[np.arange(1, count) * len(chance) // count]
    starts = [0]
    for sides in zip(np.searchsorted(chance, at), np.searchsorted(chance, at, side="right"), strict=True):
        start = next((side for side in sides if side - starts[-1] >= _ROWS_IN_A_BIN / 2), len(chance))
        if len(chance) - start >= _ROWS_IN_A_BIN / 2:
            starts.append(int(start))
    return [slice(start, end) for start, end in zip(starts, [*starts[1:], len(chance)], strict=True)]


def _log_odds(chance: Floats) -> Floats:
    chance = chance.clip(_NEAREST_TO_CERTAIN, 1 - _NEAREST_TO_CERTAIN)
    return np.log(chance / (1 - chance))


class _Regression:
    """The logistic regression of the outcome on the log odds that the model gave. Rows are sorted by those."""

    def __init__(self, events: Predictions, units: Units) -> None:
        assert events.score is not None
        self._events, self._units = events, units
        chance, weight = events.score, events.weight
        starts: Ints
        if len(chance) <= _LEVELS:
            starts = run_starts(chance)
        else:
            lowest, highest = _log_odds(chance[[0, -1]])
            steps = np.linspace(lowest, highest, _LEVELS)[1:-1]
            starts = np.union1d(0, np.searchsorted(chance, 1 / (1 + np.exp(-steps))).clip(max=len(chance) - 1))
        self._sizes = np.diff(starts, append=len(chance))
        self._log_odds = _log_odds(np.add.reduceat(chance, starts) / self._sizes)
        self._rows = self._sizes.astype(float) if weight is None else np.add.reduceat(weight, starts)
        self._happened = np.add.reduceat(
            events.actual if weight is None else events.actual * weight, starts, dtype=float
        )

    def coefficient(self, *, with_slope: bool) -> Estimate:
        """The slope or, with the slope held at 1, the intercept."""
        x, rows, happened = self._log_odds, self._rows, self._happened
        yes, no = x[happened > 0], x[rows - happened > 1e-9]
        if not len(yes) or not len(no):
            return Estimate(None, reason="every row has the same outcome")
        if with_slope and (yes.min() >= no.max() or no.min() >= yes.max()):
            return Estimate(None, reason="the probabilities do not overlap between the outcomes, or are all the same")
        design = np.column_stack([np.ones(len(x)), x][: 1 + with_slope])
        offset = 0 if with_slope else x

        def deviance(coefficients: Floats) -> float:
            log_odds = design @ coefficients + offset
            return float(rows @ np.logaddexp(0, log_odds) - happened @ log_odds)

        coefficients = np.zeros(design.shape[1])
        for _ in range(100):
            fitted = (1 + np.tanh((design @ coefficients + offset) / 2)) / 2
            inverse = np.linalg.pinv(design.T * (rows * fitted * (1 - fitted)) @ design)
            step = inverse @ (design.T @ (happened - rows * fitted))
            if np.abs(step).max() < 1e-8:
                break
            current = deviance(coefficients)
            while deviance(coefficients + step) > current * (1 + 1e-12) and np.abs(step).max() > 1e-12:
                step /= 2
            coefficients = coefficients + step
        else:
            return Estimate(None, reason="the regression does not settle")
        value, se = float(coefficients[-1]), math.sqrt(self._variance(design @ inverse[-1], fitted, inverse[-1, -1]))
        reach = critical(self._units.df) * se
        return Estimate(value, value - reach, value + reach, se, self._units.named("Wald, from a logistic regression"))

    def _variance(self, leverage: Floats, fitted: Floats, model_based: float) -> float:
        """With weights or groups, the sandwich estimate."""
        events, units = self._events, self._units
        if events.weight is None and units.of_row is None:
            return model_based
        pull = np.repeat(leverage, self._sizes) * (events.actual - np.repeat(fitted, self._sizes))
        pull *= 1 if events.weight is None else events.weight
        if units.of_row is None:
            return float(pull @ pull)
        return max(float(np.square(np.bincount(units.of_row, pull)).sum() * (1 + 1 / units.df)), model_based)
