"""Round values along a column, for grids and rules. They are chosen so that none gives a single record away."""

from datetime import date, timedelta

import numpy as np
import polars as pl

from modelreview.core.arrays import Floats
from modelreview.core.limits import SMALLEST_SHOWN

_EPOCH = date(1970, 1, 1)
_DAY = 86_400e6
_DAYS_FOR_MONTHS = 700
_MOST_CODES = 50  # so few numbers may be codes, which rounding would spoil


def as_floats(column: pl.Series) -> Floats:
    """Numbers, or dates as days since 1970, with NaN for a gap."""
    values = column.to_physical().cast(pl.Float64).to_numpy()
    return values / _DAY if column.dtype.is_temporal() else values


def day_of(days: float) -> date:
    return _EPOCH + timedelta(days)


def round_quantiles(column: pl.Series, shares: Floats) -> Floats:
    """As `as_floats`, distinct and ascending. A very common value is counted less, to leave room for the others."""
    values = as_floats(column)
    distinct, counts = np.unique(values[np.isfinite(values)], return_counts=True)
    if (total := counts.sum()) < 2 * SMALLEST_SHOWN:
        return np.empty(0)
    inner = distinct[np.searchsorted(counts.cumsum(), [SMALLEST_SHOWN, total - SMALLEST_SHOWN + 1])]
    reached = np.minimum(counts, total / len(shares)).cumsum()
    exact = np.unique(distinct[np.searchsorted(reached, shares * reached[-1])].clip(*inner))
    if column.dtype.is_temporal():
        unit = "M" if exact[-1] - exact[0] > _DAYS_FOR_MONTHS else "D"
        days = np.floor(exact).astype(int).astype("M8[D]").astype(f"M8[{unit}]").astype("M8[D]")
        return np.unique(days.astype(float))
    apart = np.diff(exact, prepend=-np.inf, append=np.inf)
    room = np.minimum(apart[:-1], apart[1:]) if len(exact) > 1 else np.abs(exact) / 10 + 1e-300
    digits = -np.floor(np.log10(room / 1.5)).astype(int)
    often = 0 if len(distinct) <= _MOST_CODES else total / len(shares)
    common = counts[np.searchsorted(distinct, exact)] >= max(SMALLEST_SHOWN, often)
    rounded = [round(value, places) for value, places in zip(exact.tolist(), digits.tolist(), strict=True)]
    return np.unique(np.where(common, exact, rounded)) + 0.0
