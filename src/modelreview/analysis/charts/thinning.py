"""Chart data whose size does not grow with the rows."""

import math

import numpy as np

from modelreview.core.arrays import Bools, Floats, Ints
from modelreview.result.charts import Density

_DIGITS = 6
_SAMPLED = 20_000


def short(values: Floats) -> list[float]:
    """Rounded to what a chart can show of their range, to keep result.json small."""
    reach = float(np.ptp(values) or np.abs(values).max()) if len(values) else 0
    if not reach:
        return values.tolist()
    return [round(value, _DIGITS - int(np.floor(np.log10(reach)))) for value in values.tolist()]


def evenly(length: int, most: int) -> Ints:
    return np.linspace(0, length - 1, min(length, most)).round().astype(int)


def spaced(x: Floats, y: Floats, most: int) -> Ints:
    """The points at even steps along a curve in the unit square, so that steep stretches keep their shape."""
    if len(x) <= most:
        return np.arange(len(x))
    travelled = np.cumsum(np.abs(np.diff(x, prepend=x[0])) + np.abs(np.diff(y, prepend=y[0])))
    after = np.searchsorted(travelled, np.linspace(0, travelled[-1], most)).clip(max=len(x) - 1)
    # A long straight stretch, from tied scores, keeps both of its ends.
    jumps = after[1:][after[1:] == after[:-1]]
    return np.unique(np.concatenate([[0, len(x) - 1], after, (jumps - 1).clip(min=0)]))


def extent(*columns: Floats) -> tuple[float, float]:
    """Rounded outwards, since the least and the most are single records."""
    low, high = min(float(c.min()) for c in columns), max(float(c.max()) for c in columns)
    if high - low <= 1e-13 * abs(high) + 1e-300:
        return low - 0.5 - abs(low) * 1e-6, high + 0.5 + abs(high) * 1e-6
    decimals = 1 - math.floor(math.log10(high - low))
    step = 10.0**-decimals
    return min(round(math.floor(low / step) * step, decimals), low), max(
        round(math.ceil(high / step) * step, decimals), high
    )


def without_outliers(values: Floats) -> Bools:
    """All but the few that lie so far from the rest that a chart of all would be flat."""
    low, high = np.quantile(values[:: max(1, len(values) // _SAMPLED)], [0.05, 0.95])
    reach = 1.5 * (high - low) or np.inf
    return np.asarray((values >= low - reach) & (values <= high + reach))


def bin_of(values: Floats, ends: tuple[float, float], bins: int) -> Ints:
    scaled = values - ends[0]
    scaled *= bins / (ends[1] - ends[0])
    return scaled.clip(0, bins - 1, out=scaled).astype(np.int16)


def density(
    x: Floats,
    y: Floats,
    x_ends: tuple[float, float],
    y_ends: tuple[float, float],
    cells: int,
    of_rows: int = 0,
    count: Ints | None = None,
) -> Density:
    """`of_rows` is how many records there were, if some are left out; `count`, how many each row stands for."""
    rows = np.bincount(bin_of(x, x_ends, cells) * cells + bin_of(y, y_ends, cells), count).astype(int)
    column, line = np.divmod(np.flatnonzero(rows), cells)
    width, height = (x_ends[1] - x_ends[0]) / cells, (y_ends[1] - y_ends[0]) / cells
    return Density(
        x=short(x_ends[0] + (column + 0.5) * width),
        y=short(y_ends[0] + (line + 0.5) * height),
        rows=rows[rows > 0].tolist(),
        width=width,
        height=height,
        beyond=max(of_rows - int(rows.sum()), 0),
    )
