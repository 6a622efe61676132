"""The widest gap between slices, with an interval that allows for having picked it from many."""

import math
from collections.abc import Mapping

import numpy as np

from modelreview.analysis.distributions import ALPHA, Z, critical
from modelreview.core.estimate import Estimate
from modelreview.result.models import Gap

_METHOD = "from the slices' own intervals, over every pair"


def widest_gap(figures: Mapping[str, Estimate]) -> Gap | None:
    known = {label: (f.value, f.low, f.high) for label, f in figures.items() if f.value is not None}
    if len(known) < 2:
        return None
    ranked = sorted(known, key=lambda label: known[label][0])
    value, low, high = np.array([known[label] for label in ranked], dtype=float).T
    gap = float(value[-1] - value[0])
    if np.isnan(low).any() or np.isnan(high).any():
        return Gap(highest=ranked[-1], lowest=ranked[0], figure=Estimate(gap, reason="a slice has no interval"))
    down, up = value - low, high - value
    # Any pair could look far apart by chance, so the lower end is widened as Bonferroni's. The upper end need only
    # hold for the pair that truly is the widest, whichever that is.
    widening = critical(alpha=ALPHA / math.comb(len(known), 2)) / Z
    least = most = 0.0
    for at in range(len(value)):
        apart, others = value[at] - value, np.arange(len(value)) != at
        least = max(least, float((apart - widening * np.hypot(down[at], up))[others].max()))
        most = max(most, float((apart + np.hypot(up[at], down))[others].max()))
    return Gap(
        highest=ranked[-1],
        lowest=ranked[0],
        figure=Estimate(gap, least, min(most, float(high.max() - low.min())), method=_METHOD),
    )
