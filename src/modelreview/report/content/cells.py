"""Values as the cells of a table."""

from collections.abc import Sequence

from modelreview.core.estimate import Estimate
from modelreview.core.metric_info import MetricInfo
from modelreview.core.wording import (
    NO_VALUE,
    clear_of_bounds,
    count_text,
    difference_decimals,
    difference_text,
    figure_text,
    interval_text,
    share_text,
    shared_decimals,
    value_text,
)
from modelreview.report.charts.plot import span
from modelreview.report.content.blocks import Cell, Column, Gauge

STATUS = {
    "pass": Cell("✓ Pass", tone="pass"),
    "fail": Cell("✗ Fail", tone="fail"),
    "skipped": Cell("– Skipped", tone="muted"),
    "none": Cell("No verdict", tone="muted"),
}


def numeric(*headings: str, width: float = 0) -> list[Column]:
    return [Column(heading, width, numeric=True) for heading in headings]


def count_cell(count: float | None) -> Cell:
    return Cell("") if count is None else Cell(count_text(count), count)


def share_cell(share: float | None) -> Cell:
    return Cell(share_text(share), share)


def value_cell(value: float | None, info: MetricInfo, decimals: int | None = None) -> Cell:
    if value is None:
        return Cell(NO_VALUE, tone="muted")
    return Cell(
        value_text(value, info, decimals if decimals is None else clear_of_bounds(value, info, decimals)), value
    )


def figure_cells(figures: Sequence[Estimate | None], info: MetricInfo, like: Estimate | None = None) -> list[Cell]:
    """A column of figures over their intervals, all to the same digits: those of `like`, if it is given."""
    decimals = shared_decimals([like] if like else figures, info)
    return [
        Cell(
            value_cell(figure.value, info, decimals).text,
            figure,
            interval_text(figure, info, decimals) if figure.low != figure.high else "",
        )
        if figure and figure.value is not None
        else value_cell(None, info)
        for figure in figures
    ]


def difference_cell(difference: Estimate | None, info: MetricInfo) -> Cell:
    """Percentages differ by points, and a small difference is not rounded to none."""
    if difference is None or difference.value is None:
        return value_cell(None, info)
    decimals = difference_decimals(difference, info)
    interval = interval_text(difference, info, decimals, unit=False)
    return Cell(difference_text(difference.value, info, decimals), difference, interval)


def ends_of(figures: Sequence[Estimate], *others: float | None) -> tuple[float, float]:
    return span([*others, *(end for figure in figures for end in (figure.value, figure.low, figure.high))])


def gauge(figure: Estimate, info: MetricInfo, tick: float | None, ends: tuple[float, float]) -> Gauge | None:
    def place(value: float) -> float:
        return min(max((value - ends[0]) / (ends[1] - ends[0]), 0), 1)

    if figure.value is None:
        return None
    low, high, mark = (None if value is None else place(value) for value in (figure.low, figure.high, tick))
    return Gauge(place(figure.value), low, high, mark, f"{info.label}: {figure_text(figure, info)}")
