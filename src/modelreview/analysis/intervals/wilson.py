"""Intervals for proportions."""

import math

import numpy as np

from modelreview.analysis.distributions import critical
from modelreview.analysis.intervals.sample import Sample
from modelreview.analysis.intervals.units import effective_count
from modelreview.core.estimate import Estimate
from modelreview.metrics.counts import ConfusionCounts, total_by
from modelreview.metrics.definition import Share


def wilson(share: float, rows: float, df: float = math.inf, method: str = "Wilson") -> Estimate:
    z = critical(df)
    pull = z * z / rows
    centre = (share + pull / 2) / (1 + pull)
    reach = z * math.sqrt(share * (1 - share) / rows + pull / (4 * rows)) / (1 + pull)
    se = math.sqrt(share * (1 - share) / rows) or reach * 2 / z
    return Estimate(share, max(0.0, min(share, centre - reach)), min(1.0, max(share, centre + reach)), se, method)


def share_interval(sample: Sample, formula: Share, share: float) -> Estimate:
    """Wilson's interval at the number of independent, equal rows that would be as informative."""
    p = sample.predictions
    if sample.weight is None:
        _, whole = formula.terms(sample.tally.counts)
        rows = float(whole) / (1 if p.weight is None else float(p.weight[0]))
    else:
        assert p.weight is not None
        classes = len(p.classes)
        of_records = np.square(p.weight) / (1 if p.count is None else p.count)
        squares = total_by(sample.tally.cell, classes**2, of_records).reshape(classes, classes)
        part_squares, whole_squares = formula.terms(ConfusionCounts.of_matrix(squares, p.positive or 0))
        _, whole = formula.terms(sample.tally.counts)
        variance = (part_squares * (1 - share) ** 2 + (whole_squares - part_squares) * share**2) / whole**2
        rows = min(float(whole**2 / whole_squares), _rows_for(share, float(variance)))
    if sample.units.of_row is None:
        return wilson(share, rows, method="Wilson" if sample.is_even else "Wilson, at the effective sample size")

    part, whole = formula.terms(sample.bundle_counts)
    count, effective = np.count_nonzero(whole), effective_count(whole)
    if count > 1 and 0 < share < 1:
        variance = np.square(part - share * whole).sum() / whole.sum() ** 2 * effective / max(effective - 1, 1)
        rows = min(rows, _rows_for(share, float(variance)))
        return wilson(share, rows, max(effective - 1, 1), sample.units.named("Wilson"))
    # Nothing shows how alike a unit's rows are, so each unit counts as one row.
    pooled = sample.units.count / sample.units.bundles
    return wilson(share, min(rows, effective * pooled), method=sample.units.named("Wilson"))


def _rows_for(share: float, variance: float) -> float:
    return share * (1 - share) / variance if variance > 0 and 0 < share < 1 else math.inf
