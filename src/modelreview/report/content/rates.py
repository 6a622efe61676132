"""Columns of rates or means that may lie orders of magnitude apart, and axes for them."""

import math
from collections.abc import Iterable, Sequence

from modelreview.core.metric_info import MetricInfo
from modelreview.core.wording import value_text
from modelreview.report.charts.plot import Scale
from modelreview.report.content.blocks import Cell
from modelreview.report.content.cells import value_cell


def rate_decimals(values: Iterable[float | None], info: MetricInfo) -> int:
    """Two digits for the smallest, as long as the largest has no more than four."""
    sizes = [math.floor(math.log10(abs(value) * (100 if info.percent else 1))) for value in values if value]
    return max(min(max(1 - min(sizes), 2 - max(sizes)), 3 - max(sizes)), 0) if sizes else 0


def rate_cells(values: Sequence[float | None], info: MetricInfo, beside: Sequence[float | None] = ()) -> list[Cell]:
    """`beside` is a column that is to have the same digits."""
    decimals = rate_decimals([*values, *beside], info)
    return [value_cell(value, info, decimals) for value in values]


def rate_texts(values: Sequence[float], info: MetricInfo) -> list[str]:
    return [value_text(value, info, rate_decimals(values, info)) for value in values]


def percent_label(share: float) -> str:
    return f"{share * 100:.2g}%" if share < 0.995 else "100%"


def log_shares(title: str, low: float, high: float) -> Scale:
    """An axis on which each tenfold step is as long as the next."""
    powers = range(math.floor(math.log10(low)), 1)
    steps = (1,) if high / low > 300 else (1, 3) if high / low > 20 else (1, 2, 5)
    ticks = [tick for power in powers for step in steps if low <= (tick := step * 10.0**power) <= min(high, 1)]
    ticks = ticks or [low, high]
    return Scale(title, (low, high), percent=True, log=True, ticks=ticks, labels=[percent_label(at) for at in ticks])
