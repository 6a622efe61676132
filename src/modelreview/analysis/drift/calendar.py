"""Columns that tell the time, such as a month or a season. Later rows cannot but differ in them."""

import re

import numpy as np
import polars as pl

from modelreview.core.arrays import Floats

_CALENDAR_WORD = re.compile(r"(?i)(^|[^a-z])(year|yr|season|quarter|qtr|month|mnth|week|period)($|[^a-z])")
_MOST_ROWS = 200_000
_MOST_STRETCHES = 400  # more, and the column goes round often enough for any split to see it all


def follows_calendar(column: pl.Series, time: Floats) -> bool:
    """The time fixes its value, and it is named after the calendar or moves on at regular steps."""
    step = max(1, len(time) // _MOST_ROWS)
    order = np.argsort(time[::step], kind="stable") * step
    time, values = time[order], column.gather(order).to_physical().cast(pl.Float64).fill_null(np.inf).to_numpy()
    starts = np.flatnonzero(values[1:] != values[:-1]) + 1
    if (time[starts] == time[starts - 1]).any() or not np.isfinite(values).all():
        return False
    if column.dtype.is_numeric() and len(starts) > 12 and np.corrcoef(time, values)[0, 1] > 0.999:
        return True
    if len(starts) > min(_MOST_STRETCHES, len(time) / 3):
        return False
    if _CALENDAR_WORD.search(column.name) and (values == values.round()).all():
        return True
    if len(starts) < 3 or (column.dtype.is_numeric() and np.mean(values[starts] - values[starts - 1] == 1) < 0.6):
        return False
    lengths = np.diff(time[starts])
    return bool(np.mean(np.abs(lengths / np.median(lengths) - 1) <= 0.2) >= 0.8)
