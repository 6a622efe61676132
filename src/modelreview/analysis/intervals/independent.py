"""The difference and the ratio of two figures from separate rows, recovered from their own intervals (MOVER)."""

import math

from modelreview.core.estimate import Estimate
from modelreview.core.metric_info import MetricInfo

_METHOD = "from the two figures' intervals"


def difference_of(a: Estimate, b: Estimate, info: MetricInfo, correlation: float = 0) -> Estimate:
    if a.value is None or b.value is None:
        return Estimate(None, reason=a.reason or b.reason)
    value, most = a.value - b.value, info.span or math.inf
    if a.low is None or a.high is None or b.low is None or b.high is None:
        return Estimate(value, reason="one of the two figures has no interval")
    below, above = (
        math.sqrt(max(x * x + y * y - 2 * correlation * x * y, 0))
        for x, y in ((a.value - a.low, b.high - b.value), (a.high - a.value, b.value - b.low))
    )
    return Estimate(value, max(value - below, -most), min(value + above, most), method=_METHOD)


def ratio_of(a: Estimate, b: Estimate) -> Estimate:
    """Of figures that are never under 0, by Donner and Zou's method."""
    if a.value is None or not b.value:
        return Estimate(None, reason=a.reason or b.reason or "the figure that it is set against is 0")
    value = a.value / b.value
    if a.low is None or a.high is None or not b.low or b.high is None:
        return Estimate(value, reason="one of the two figures has no interval")
    product = a.value * b.value
    under, over = a.low * (2 * a.value - a.low), b.low * (2 * b.value - b.low)
    low = under / (product + math.sqrt(max(product**2 - under * b.high * (2 * b.value - b.high), 0))) if under else 0
    high = (product + math.sqrt(max(product**2 - over * a.high * (2 * a.value - a.high), 0))) / over
    return Estimate(value, low, high, method=_METHOD)
