"""The tests of observed rates against expected ones. They take the rows as independent, as is usual."""

import math
from collections.abc import Sequence
from statistics import NormalDist

from modelreview.result.backtest import ChiSquare

_POWER = 0.8


def jeffreys_p(rows: float, observed: float, expected: float) -> float:
    from scipy.special import betainc

    return float(betainc(rows * observed + 0.5, rows * (1 - observed) + 0.5, min(max(expected, 0), 1)))


def rows_for_power(expected: float, level: float) -> float:
    """The rows with which the test, at this level, notices four times in five that the odds have doubled."""
    expected = min(max(expected, 1e-9), 1 - 1e-9)
    effect = 2 * (math.asin(math.sqrt(2 * expected / (1 + expected))) - math.asin(math.sqrt(expected)))
    return (max(NormalDist().inv_cdf(1 - level) + NormalDist().inv_cdf(_POWER), 1) / effect) ** 2


def hosmer_lemeshow(grades: Sequence[tuple[float, float, float]]) -> ChiSquare | None:
    """From each grade's rows, observed rate and expected rate. Nothing was fitted here, so no freedom is lost."""
    from scipy.special import chdtrc

    terms = [rows * (seen - rate) ** 2 / (rate * (1 - rate)) for rows, seen, rate in grades if 1e-12 < rate < 1]
    if len(terms) < 2:
        return None
    return ChiSquare(statistic=sum(terms), df=len(terms), p_value=float(chdtrc(len(terms), sum(terms))))
