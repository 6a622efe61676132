"""Which slice, or period, each row falls in."""

from collections.abc import Mapping, Sequence
from datetime import date
from decimal import ROUND_FLOOR, ROUND_HALF_EVEN, Context
from itertools import pairwise, product

import numpy as np
import polars as pl

from modelreview.core.arrays import Floats, Ints
from modelreview.core.dataset import Dataset
from modelreview.core.errors import Key, Problem
from modelreview.core.limits import MAX_SLICES, SMALLEST_SHOWN
from modelreview.core.names import CROSSED, MISSING
from modelreview.spec.grouping import CutColumn
from modelreview.spec.root import Spec

_MOST_NUMBERS = 12  # a column with more is binned
_BINS = 5
_PERIODS = {"day": "1d", "week": "1w", "month": "1mo", "quarter": "1q", "year": "1y"}


class Slicing:
    def __init__(self, labels: list[str], code: Ints) -> None:
        """`code` has, for each row of the table, a position in `labels`."""
        self.labels = labels
        self.code: Ints = code.astype(np.min_scalar_type(len(labels)), copy=False)  # narrow integers sort fastest


def number_text(value: float) -> str:
    return f"{value:.15g}"


def rounded_edges(values: Floats, bins: int) -> Floats:
    """Inner quantiles of ascending, unequal values, cut to the fewest digits that keep the bins about even."""
    exact = np.unique(values[np.arange(1, bins) * len(values) // bins])
    if exact[0] == values[0]:  # the lowest value fills a bin by itself
        exact = np.union1d(exact[1:], values[np.searchsorted(values, values[0], side="right")])
    edges = np.array([_shortest_near(edge, values, 0.1 * len(values) / bins) for edge in exact.tolist()])
    return edges[np.unique(np.searchsorted(values, edges), return_index=True)[1]]


def _shortest_near(edge: float, values: Floats, slack: float) -> float:
    """The number with the fewest digits that moves at most `slack` values across the edge."""
    below = values.searchsorted(edge)
    for digits, rounding in product(range(2, 16), (ROUND_HALF_EVEN, ROUND_FLOOR)):
        short = float(Context(digits, rounding).create_decimal(repr(edge)))
        if 0 < (count := values.searchsorted(short)) < len(values) and abs(count - below) <= slack:
            return short
    return edge


def _distinct_labels(values: list[float]) -> list[str]:
    """Whole numbers in full, and others to as few digits, from six, as tell them apart."""
    for digits in range(6, 18):
        labels = [
            f"{value:.0f}" if value.is_integer() and abs(value) < 1e15 else f"{value:.{digits}g}" for value in values
        ]
        if len(set(labels)) == len(labels):
            break
    return labels


def bin_labels(edges: list[str]) -> list[str]:
    return [f"under {edges[0]}", *(f"{low} to under {high}" for low, high in pairwise(edges)), f"{edges[-1]} and over"]


def _of_numbers(column: pl.Series, cut_points: Sequence[float]) -> tuple[list[str], Ints]:
    values = column.to_numpy()
    known = column.drop_nulls()
    if cut_points:
        edges, labels = np.array(cut_points), bin_labels([number_text(edge) for edge in cut_points])
    elif known.head(1000).n_unique() <= _MOST_NUMBERS and len(distinct := known.unique().sort()) <= _MOST_NUMBERS:
        edges, labels = distinct.to_numpy()[1:], _distinct_labels(distinct.to_list())
    else:
        edges = rounded_edges(np.sort(known.to_numpy()), _BINS)
        labels = bin_labels([number_text(edge) for edge in edges])
    code = np.zeros(len(values), dtype=np.uint8)
    for edge in edges:
        code += values >= edge
    if column.has_nulls():
        code[np.isnan(values)] = len(labels)
    return labels, code


def _period_label(start: date, period: str) -> str:
    if period == "quarter":
        return f"{start.year}-Q{(start.month + 2) // 3}"
    return start.strftime({"day": "%Y-%m-%d", "week": "%G-W%V", "month": "%Y-%m", "year": "%Y"}[period])


def by_period(column: pl.Series, period: str) -> Slicing:
    starts = column.dt.date().dt.truncate(_PERIODS[period])
    distinct = starts.drop_nulls().unique().sort()
    code = np.searchsorted(distinct.to_numpy(), starts.to_numpy())  # a gap sorts last
    return Slicing([*(_period_label(start, period) for start in distinct), MISSING], code)


def by_column(column: pl.Series, cut_points: Sequence[float] = ()) -> Slicing:
    """The last label is for gaps."""
    if column.dtype.is_temporal():
        periods = (by_period(column, period) for period in ("day", "month", "quarter"))
        return next((s for s in periods if len(s.labels) <= _MOST_NUMBERS + 1), None) or by_period(column, "year")
    if isinstance(column.dtype, pl.Enum):
        labels = column.dtype.categories.to_list()
        code = column.to_physical().cast(pl.UInt8 if len(labels) < 256 else pl.UInt32).fill_null(len(labels)).to_numpy()
    else:
        labels, code = _of_numbers(column, cut_points)
    return Slicing([*labels, MISSING if MISSING not in labels else "(no value)"], code)


def by_value(column: pl.Series) -> Slicing:
    """As `by_column`, but numbers are never binned."""
    if not column.dtype.is_numeric():
        return by_column(column)
    distinct = column.drop_nulls().unique().sort()
    return Slicing(
        [*_distinct_labels(distinct.to_list()), MISSING], np.searchsorted(distinct.to_numpy(), column.to_numpy())
    )


def by_columns(table: pl.DataFrame, columns: list[str], cut_points: Mapping[str, Sequence[float]] = {}) -> Slicing:
    return crossed([by_column(table[column], cut_points.get(column, ())) for column in columns])


def crossed(slicings: Sequence[Slicing]) -> Slicing:
    slicing = slicings[0]
    for other in slicings[1:]:
        width = len(other.labels)
        pair = slicing.code.astype(np.int64) * width + other.code
        if len(slicing.labels) * width <= MAX_SLICES:
            pairs, code = np.arange(len(slicing.labels) * width), pair
        else:
            pairs, code = np.unique(pair, return_inverse=True)
        labels = [f"{slicing.labels[each // width]}{CROSSED}{other.labels[each % width]}" for each in pairs]
        slicing = Slicing(labels, code)
    return slicing


def slice_problems(spec: Spec, dataset: Dataset) -> list[Problem]:
    problems = []
    if spec.data.period and spec.data.time and dataset.kind(spec.data.time) != "date":
        message = f"periods need dates, and '{spec.data.time}' holds none. Name a date column in 'time', or remove it."
        problems.append(Problem(message, ("data", "period")))
    elif spec.data.period and spec.data.time:
        problems += _too_many(by_period(dataset.table[spec.data.time], spec.data.period), ("data", "period"), "this")
    for index, item in enumerate(spec.slices):
        if isinstance(item, CutColumn) and dataset.kind(item.column) != "number":
            message = f"only numbers can be cut, and '{item.column}' holds none. Remove 'at', or use data.numeric."
            problems.append(Problem(message, ("slices", index, "at")))
    if len(dataset) > MAX_SLICES * SMALLEST_SHOWN:
        for name, columns in spec.slicings.items():
            dtypes = [dataset.table[column].dtype for column in columns]
            most = np.prod([len(d.categories) + 1.0 if isinstance(d, pl.Enum) else _MOST_NUMBERS + 1 for d in dtypes])
            if most > MAX_SLICES:
                problems += _too_many(by_columns(dataset.table, columns, spec.cut_points), ("slices",), f"'{name}'")
    return problems


def _too_many(slicing: Slicing, key: Key, subject: str) -> list[Problem]:
    count = np.count_nonzero(np.bincount(slicing.code) >= SMALLEST_SHOWN)
    message = f"{subject} gives {count:,} slices, and the limit is {MAX_SLICES:,}. Divide the rows more coarsely."
    return [Problem(message, key)] if count > MAX_SLICES else []
