"""What time adds to an interval: whole periods may be good or bad, and there are often only a few of them."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from modelreview.analysis.distributions import Z, critical
from modelreview.analysis.intervals.sample import Views
from modelreview.analysis.intervals.shapes import around, holding
from modelreview.core.arrays import Floats
from modelreview.core.estimate import Estimate


def across_periods(
    views: Views,
    timeless: Estimate,
    left_out: Floats,
    both_ways: Callable[[], Estimate],
    bounds: tuple[float | None, float | None] = (None, None),
) -> Estimate:
    """`left_out` is the figure without each block in turn. Groups add what their rows share beyond one block."""
    kept = left_out[np.isfinite(left_out)]
    if timeless.value is None or timeless.low is None or len(kept) < 2:
        return timeless
    between = (len(kept) - 1) * float(kept.var())
    across = 0.0 if views.both_ways is None else max((timeless.se or 0) ** 2 - (both_ways().se or 0) ** 2, 0)
    reach = math.sqrt(critical(views.by_time.units.df) ** 2 * between + Z * Z * across)
    found = holding(timeless, around(timeless.value, reach, *bounds), f"{timeless.method}; jackknife by blocks of time")
    return replace(found, se=max(found.se or 0, math.sqrt(between + across)))
