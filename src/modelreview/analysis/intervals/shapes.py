"""Ways to shape an interval, and to join two."""

import math
from dataclasses import replace

from modelreview.core.estimate import Estimate


def holding(found: Estimate, other: Estimate, method: str | None = None) -> Estimate:
    """The first interval, widened to hold the second."""
    if found.low is None or found.high is None or other.low is None or other.high is None:
        return replace(other, method=method or other.method) if found.low is None else found
    low, high = min(found.low, other.low), max(found.high, other.high)
    return replace(found, low=low, high=high, se=found.se or other.se, method=method or found.method)


def stretched(found: Estimate, factor: float) -> Estimate:
    if found.value is None or found.low is None or found.high is None:
        return found
    low, high = (found.value + factor * (end - found.value) for end in (found.low, found.high))
    return replace(found, low=low, high=high, se=found.se and factor * found.se)


def around(value: float, reach: float, lowest: float | None = None, highest: float | None = None) -> Estimate:
    """`value` give or take `reach`, where the variance shrinks towards a bound as a share's or a count's does."""
    above = math.inf if lowest is None else value - lowest
    below = math.inf if highest is None else highest - value
    if above <= 0 or below <= 0:
        return Estimate(value, value - reach, value + reach)
    # The shifts s for which s² = reach² (1 + s / above) (1 - s / below).
    square = reach * reach
    a, b = 1 + square / (above * below), square * (1 / above - 1 / below)
    root = math.sqrt(b * b + 4 * a * square)
    return Estimate(value, value + (b - root) / (2 * a), value + (b + root) / (2 * a))
