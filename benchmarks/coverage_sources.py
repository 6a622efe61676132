"""Synthetic predictions for interval_coverage.py. Each source yields two equally good models of the same rows."""

from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np

from modelreview.analysis.intervals.units import Dependence
from modelreview.core.predictions import Predictions

DAY = 86_400


@dataclass(frozen=True)
class Layout:
    """How rows belong together. Each share is of the variance of every random term."""

    group_size: int = 0
    group_share: float = 0.5
    months: int = 0
    month_share: float = 0.05
    daily: bool = False  # dates within the months, in place of the months themselves
    memory: int = 0  # rows over which half of the variance is carried on

    def noise(self, generator, rows):
        """Standard normal values."""
        parts = []
        if self.group_size:
            parts.append((self.group_share, generator.normal(size=rows)[np.arange(rows) // self.group_size]))
        if self.months:
            parts.append((self.month_share, generator.normal(size=rows)[self._month(rows)]))
        if self.memory:
            kernel = np.full(self.memory, self.memory**-0.5)
            parts.append((0.5, np.convolve(generator.normal(size=rows + self.memory - 1), kernel, "valid")))
        parts.append((1 - sum(share for share, _ in parts), generator.normal(size=rows)))
        return sum(np.sqrt(share) * values for share, values in parts)

    def _month(self, rows):
        return np.arange(rows) % self.months

    def dependence(self, rows):
        at = np.arange(rows)
        time = at * 1.0 if self.memory else None
        if self.months:
            first = (
                (np.datetime64("2025-01") + self._month(rows).astype("timedelta64[M]"))
                .astype("datetime64[s]")
                .astype(float)
            )
            time = first + self.daily * DAY * (at // self.months % 28)
        return Dependence.among(at, at // self.group_size if self.group_size else None, time)


INDEPENDENT = Layout()


def _flagged(actual, score, threshold):
    p = Predictions("binary", np.arange(len(actual)), actual.astype(np.int8), None, score, True, ("no", "yes"), 1)
    return p.at_threshold(threshold)


def _logistic(log_odds):
    return 1 / (1 + np.exp(-log_odds))


def two_classes(generator, rows, layout, share):
    """A ROC AUC near 0.85, with about as many rows flagged as are positive."""
    cut = NormalDist().inv_cdf(1 - share)
    risk = layout.noise(generator, rows)
    actual = 0.75 * risk + 0.66 * layout.noise(generator, rows) > cut
    for _ in range(2):
        seen = 0.95 * risk + 0.31 * layout.noise(generator, rows)
        yield _flagged(actual, _logistic(2.5 * (0.71 * seen - cut)), float(_logistic(-0.725 * cut)))


def few_events(generator, rows, _, area, blind=0.0):
    """One row in 40 is an event. The first model is `blind` to that share of them, and sharper on the rest."""
    actual = generator.random(rows) < 1 / 40
    shared = generator.normal(size=rows)
    for missed in (blind, 0):
        lift = np.sqrt(2) * NormalDist().inv_cdf((area - missed / 2) / (1 - missed))
        seen = actual & (generator.random(rows) >= missed)
        score = lift * seen + 0.7 * shared + 0.714 * generator.normal(size=rows)
        yield _flagged(actual, _logistic(lift * score - lift**2 / 2 - np.log(39)), 0.1)


def four_classes(generator, rows, _):
    actual = generator.choice(4, rows, p=[0.4, 0.3, 0.2, 0.1])
    signal = 1.7 * np.eye(4)[actual] + generator.normal(size=(rows, 4))
    for _ in range(2):
        odds = np.exp(1.4 * (signal + 0.4 * generator.normal(size=(rows, 4))))
        score = odds / odds.sum(1, keepdims=True)
        yield Predictions("multiclass", np.arange(rows), actual, score.argmax(1), score, True, tuple("abcd"))


def numbers(generator, rows, layout, skew):
    """With a skew, the errors are log-normal with that sigma."""
    signal, error = 20 + 2 * layout.noise(generator, rows), layout.noise(generator, rows)
    if skew:
        error = (np.exp(skew * error) - np.exp(skew**2 / 2)) / skew
    for _ in range(2):
        yield Predictions("regression", np.arange(rows), signal + error, signal + 0.4 * layout.noise(generator, rows))


def unequal_tails(generator, rows, _):
    """Equal RMSE, but one in a hundred of the first model's errors is tenfold."""
    actual = 3 * generator.normal(size=rows)
    for scale in (np.where(generator.random(rows) < 0.01, 10, 1) / np.sqrt(1.99), 1):
        yield Predictions("regression", np.arange(rows), actual, actual + scale * generator.normal(size=rows))


def claims(generator, rows, _):
    """Amounts per unit of exposure, of which about nine in ten are 0."""
    risk, exposure = generator.normal(size=rows), generator.uniform(0.2, 1, rows)
    amount = generator.gamma(2 * generator.poisson(0.15 * np.exp(0.7 * risk) * exposure), 500) / exposure
    for _ in range(2):
        tariff = 150 * np.exp(0.7 * risk + 0.2 * generator.normal(size=rows))
        yield Predictions("regression", np.arange(rows), amount, tariff, weight=exposure)


def useless(p, generator):
    """The same answers, dealt to the rows at random."""
    moved = p.subset(generator.permutation(len(p)))
    return replace(p, predicted=moved.predicted, score=moved.score)


def out_of_fold(generator, rows, inputs, strength):
    """Five folds of a ridge classifier, and the predictions for new rows of the one that is fitted on all the rows."""

    def drawn(count):
        x = generator.normal(size=(count, inputs))
        return x, generator.random(count) < _logistic(strength * x[:, :4].sum(1) / 2)

    def fitted(x, y):
        return 5 * np.linalg.solve(x.T @ x + 10 * np.eye(inputs), x.T @ (y - 0.5))

    (x, y), (new_x, new_y), fold = drawn(rows), drawn(20_000), np.arange(rows) % 5
    log_odds = np.empty(rows)
    for held_out in (fold == each for each in range(5)):
        log_odds[held_out] = x[held_out] @ fitted(x[~held_out], y[~held_out])
    return replace(_flagged(y, _logistic(log_odds), 0.5), fold=fold), _flagged(
        new_y, _logistic(new_x @ fitted(x, y)), 0.5
    )
