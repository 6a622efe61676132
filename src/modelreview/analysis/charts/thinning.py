"""Chart data whose size does not grow with the rows."""

import numpy as np

from modelreview.core.arrays import Floats, Ints
from modelreview.result.charts import Curve, Density

_DIGITS = 6


def short(values: Floats) -> list[float]:
    """Rounded to what a chart can show of their range, to keep result.json small."""
    reach = float(np.ptp(values) or np.abs(values).max()) if len(values) else 0
    if not reach:
        return values.tolist()
    return [round(value, _DIGITS - int(np.floor(np.log10(reach)))) for value in values.tolist()]


def evenly(length: int, most: int) -> Ints:
    return np.linspace(0, length - 1, min(length, most)).round().astype(int)


def thinned(x: Floats, y: Floats, most: int) -> Curve:
    """Points at even steps along a curve in the unit square, so that steep stretches keep their shape."""
    if len(x) > most:
        travelled = np.cumsum(np.abs(np.diff(x, prepend=x[0])) + np.abs(np.diff(y, prepend=y[0])))
        after = np.searchsorted(travelled, np.linspace(0, travelled[-1], most)).clip(max=len(x) - 1)
        # A long straight stretch, from tied scores, keeps both of its ends.
        jumps = after[1:][after[1:] == after[:-1]]
        kept = np.unique(np.concatenate([[0, len(x) - 1], after, (jumps - 1).clip(min=0)]))
        x, y = x[kept], y[kept]
    return Curve(x=short(x), y=short(y))


def extent(*columns: Floats) -> tuple[float, float]:
    low, high = min(float(c.min()) for c in columns), max(float(c.max()) for c in columns)
    return (low, high) if high > low else (low - 0.5 - abs(low) * 1e-6, high + 0.5 + abs(high) * 1e-6)


def bin_of(values: Floats, ends: tuple[float, float], bins: int) -> Ints:
    scaled = values - ends[0]
    scaled *= bins / (ends[1] - ends[0])
    return scaled.clip(0, bins - 1, out=scaled).astype(np.int16)


def density(x: Floats, y: Floats, x_ends: tuple[float, float], y_ends: tuple[float, float], cells: int) -> Density:
    rows = np.bincount(bin_of(x, x_ends, cells) * cells + bin_of(y, y_ends, cells))
    column, line = np.divmod(np.flatnonzero(rows), cells)
    width, height = (x_ends[1] - x_ends[0]) / cells, (y_ends[1] - y_ends[0]) / cells
    return Density(
        x=short(x_ends[0] + (column + 0.5) * width),
        y=short(y_ends[0] + (line + 0.5) * height),
        rows=rows[rows > 0].tolist(),
        width=width,
        height=height,
    )
