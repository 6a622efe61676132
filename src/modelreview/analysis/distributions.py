"""Critical values and p-values. SciPy is slow to import, so it waits until the normal curve will not do."""

import math
from collections.abc import Sequence
from statistics import NormalDist

from modelreview.core.estimate import Estimate

ALPHA = 0.05
Z = NormalDist().inv_cdf(1 - ALPHA / 2)
_NEARLY_NORMAL = 390  # degrees of freedom from which t's critical value is within 0.4% of Z


def critical(df: float = math.inf, alpha: float = ALPHA) -> float:
    if df >= _NEARLY_NORMAL:
        return NormalDist().inv_cdf(1 - alpha / 2)
    from scipy.special import stdtrit

    return float(stdtrit(df, 1 - alpha / 2))


def differs_from(figure: Estimate, ideal: float, alpha: float) -> bool:
    """Whether the figure's interval, widened to another level, leaves out `ideal`."""
    if figure.value is None or figure.low is None or figure.high is None:
        return False
    reach = figure.value - figure.low if figure.value > ideal else figure.high - figure.value
    return abs(figure.value - ideal) > reach * critical(alpha=alpha) / Z


def two_sided_p(statistic: float, df: float = math.inf) -> float:
    if df >= _NEARLY_NORMAL:
        return math.erfc(abs(statistic) / math.sqrt(2))
    from scipy.special import stdtr

    return float(2 * stdtr(df, -abs(statistic)))


def chi_square_limit(df: int, alpha: float) -> float:
    """The value that is passed with chance `alpha`, by Wilson and Hilferty's cube, which errs on the high side."""
    spread = 2 / (9 * df)
    return df * (1 - spread + NormalDist().inv_cdf(1 - alpha) * math.sqrt(spread)) ** 3


def sign_test_p(wins: int, losses: int) -> float:
    """Exact, until the normal curve with a continuity correction is as good."""
    if wins + losses > 10_000:
        return two_sided_p(max(abs(wins - losses) - 1, 0) / math.sqrt(wins + losses))
    from scipy.special import bdtr

    return min(1.0, 2 * float(bdtr(min(wins, losses), wins + losses, 0.5))) if wins + losses else 1.0


def holm(p_values: Sequence[float]) -> list[float]:
    adjusted = [0.0] * len(p_values)
    floor = 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        floor = adjusted[index] = min(1.0, max(floor, (len(p_values) - rank) * p_values[index]))
    return adjusted


def logit(share: float) -> float:
    return math.log(share / (1 - share))


def logistic(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2
