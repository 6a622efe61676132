"""The chance of an event as a smooth function of a score."""

import numpy as np

from modelreview.analysis.intervals.units import effective_count
from modelreview.core.arrays import Bools, Floats
from modelreview.metrics.counts import total_by

_KNOTS = np.array([0.05, 0.15, 0.3, 0.5, 0.7, 0.85, 0.95])
_CELLS = 1_000
_STEPS = 50
_LINE_SD, _BEND_SD = 10.0, 0.5  # of the prior: the line is all but free, and bends need evidence
_SURE = 1e-6


def expit(log_odds: Floats) -> Floats:
    return (1 + np.tanh(log_odds / 2)) / 2


class Calibrator:
    """A logistic regression on a broken line in the score's log-odds."""

    def __init__(
        self, score: Floats, event: Bools, weight: Floats | None, *, is_probability: bool, units: float | None = None
    ) -> None:
        """`units` is how many independent rows these are worth, where that is not their effective number."""
        self._is_probability = is_probability
        some = score[:: len(score) // 10_000 + 1]
        self._centre, self._spread = float(np.median(some)), float(some.std()) or 1.0
        weight = np.ones(len(score)) if weight is None else weight
        weight = weight * ((units or effective_count(weight)) / weight.sum())
        place = self._place(score)
        cell = ((place - place.min()) / (np.ptp(place) or 1) * _CELLS).astype(np.intp)
        sums = (total_by(cell, _CELLS + 1, each) for each in (weight, weight * event, weight * place))
        totals, events, places = sums
        events, places, totals = events[totals > 0], places[totals > 0] / totals[totals > 0], totals[totals > 0]
        balanced = (events / (events.sum() or 1) + totals / totals.sum()).cumsum()
        self._knots = np.unique(places[np.searchsorted(balanced, _KNOTS * balanced[-1])])
        design = self._design(places)
        prior = np.diag(1 / np.square([_LINE_SD, _LINE_SD, *[_BEND_SD] * len(self._knots)]))

        def cost(coefficients: Floats) -> float:
            log_odds = design @ coefficients
            return float(
                totals @ np.logaddexp(0, log_odds) - events @ log_odds + coefficients @ prior @ coefficients / 2
            )

        self.coefficients = fitted = np.zeros(len(prior))
        for _ in range(_STEPS):
            chance = expit(design @ fitted)
            self._information = design.T * (totals * chance * (1 - chance)) @ design + prior
            step = np.linalg.solve(self._information, design.T @ (events - totals * chance) - prior @ fitted)
            while cost(fitted + step) > cost(fitted) + 1e-9:
                step /= 2
            fitted += step
            if np.abs(step).max() < 1e-7:
                break

    def chance(self, score: Floats) -> Floats:
        place = self._place(score)
        log_odds = self.coefficients[0] + self.coefficients[1] * place
        for knot, bend in zip(self._knots, self.coefficients[2:], strict=True):
            log_odds += bend * np.maximum(place - knot, 0)
        return expit(log_odds)

    def drawn_chances(self, score: Floats, draws: int, generator: np.random.Generator) -> Floats:
        """A row for each of some curves that the evidence allows."""
        root = np.linalg.cholesky(np.linalg.inv(self._information))
        curves = self.coefficients + generator.standard_normal((draws, len(root))) @ root.T
        return expit(curves @ self._design(self._place(score)).T)

    def _place(self, score: Floats) -> Floats:
        if not self._is_probability:
            return 2 * np.arcsinh((score - self._centre) / self._spread)
        chance = score.clip(_SURE, 1 - _SURE)
        return np.log(chance / (1 - chance))

    def _design(self, place: Floats) -> Floats:
        return np.column_stack([np.ones(len(place)), place, np.maximum(place[:, None] - self._knots, 0)])
