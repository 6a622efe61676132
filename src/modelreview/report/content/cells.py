"""Values as the cells of a table."""

import re
from collections.abc import Sequence
from dataclasses import replace

from modelreview.core.estimate import Estimate
from modelreview.core.metric_info import MetricInfo
from modelreview.core.wording import (
    NO_VALUE,
    SHARE,
    clear_of_bounds,
    count_text,
    decimals_for,
    difference_decimals,
    difference_text,
    figure_text,
    interval_text,
    share_decimals,
    shared_decimals,
    value_text,
)
from modelreview.report.charts.plot import span
from modelreview.report.content.blocks import Cell, Column, Gauge, Number
from modelreview.report.content.gate_words import standing_of
from modelreview.result.verdict import GateResult

_BILLIONS = re.compile(r"\d{1,3}(?:,\d{3}){3,}(?![.\d])")
STATUS = {
    "pass": Cell("✓ Pass", tone="pass"),
    "fail": Cell("✗ Fail", tone="fail"),
    "skipped": Cell("– Skipped", tone="muted"),
    "none": Cell("No verdict", tone="muted"),
}


def gate_cell(gate: GateResult) -> Cell:
    """A pass that is not settled is amber, and says why."""
    if gate.status == "pass" and gate.needs_attention:
        return replace(STATUS["pass"], tone="warning", note=standing_of(gate).lower())
    return STATUS[gate.status]


def numeric(*headings: str, width: float = 0) -> list[Column]:
    return [Column(heading, width, numeric=True) for heading in headings]


def count_cell(count: float | None) -> Cell:
    return Cell("") if count is None else Cell(count_text(count), count)


def share_cell(share: float | None) -> Cell:
    return value_cell(share, SHARE, None if share is None else share_decimals(share))


def value_cell(value: float | None, info: MetricInfo, decimals: int | None = None) -> Cell:
    decimals = decimals_for(Estimate(value), info) if decimals is None else clear_of_bounds(value, info, decimals)
    return _number_cell(Number(Estimate(value), info, decimals), value)


def figure_cell(figure: Estimate | None, info: MetricInfo, decimals: int | None = None) -> Cell:
    """A figure over its interval."""
    figure = figure or Estimate(None)
    decimals = decimals_for(figure, info) if decimals is None else clear_of_bounds(figure.value, info, decimals)
    return _number_cell(Number(figure, info, decimals, "figure"), figure)


def figure_cells(figures: Sequence[Estimate | None], info: MetricInfo, like: Estimate | None = None) -> list[Cell]:
    """A column of figures over their intervals, all to the same digits: those of `like`, if it is given."""
    decimals = shared_decimals([like] if like else figures, info)
    return [figure_cell(figure, info, decimals) for figure in figures]


def figure_beside_interval(figure: Estimate, info: MetricInfo) -> list[Cell]:
    """The same in two cells."""
    number = Number(figure, info, decimals_for(figure, info))
    if figure.value is None:
        return [_number_cell(number, None), Cell("")]
    return [replace(_number_cell(number, figure), tone="strong"), _number_cell(replace(number, form="interval"), None)]


def difference_cell(difference: Estimate | None, info: MetricInfo) -> Cell:
    """Percentages differ by points, and a small difference is not rounded to none."""
    difference = difference or Estimate(None)
    number = Number(difference, replace(info, lowest=0.0), difference_decimals(difference, info), "difference")
    return _number_cell(number, difference)


def _number_cell(number: Number, raw: float | Estimate | None) -> Cell:
    if number.figure.value is None:
        return Cell(NO_VALUE, tone="muted")
    return with_decimals(Cell("", raw, number=number), number.decimals)


def with_decimals(cell: Cell, decimals: int) -> Cell:
    assert cell.number and cell.number.figure.value is not None
    figure, value, info, form = cell.number.figure, cell.number.figure.value, cell.number.info, cell.number.form
    interval = _in_billions(interval_text(figure, info, decimals, unit=form != "difference"), decimals)
    if form == "interval":
        return replace(cell, text=interval)
    text = _in_billions((difference_text if form == "difference" else value_text)(value, info, decimals), decimals)
    if form == "value":
        return replace(cell, text=text)
    two_ends = value_text(figure.low, info, decimals) != value_text(figure.high, info, decimals)
    return replace(cell, text=text, note=interval * two_ends)


def _in_billions(text: str, decimals: int) -> str:
    """Ten digits are wider than a column, and would be broken in mid-number."""
    return _BILLIONS.sub(lambda n: f"{int(n[0].replace(',', '')) / 1e9:,.{max(9 + decimals, 0)}f} billion", text)


def ends_of(figures: Sequence[Estimate], *others: float | None) -> tuple[float, float]:
    return span([*others, *(end for figure in figures for end in (figure.value, figure.low, figure.high))])


def gauge(figure: Estimate, info: MetricInfo, tick: float | None, ends: tuple[float, float]) -> Gauge | None:
    def place(value: float) -> float:
        return min(max((value - ends[0]) / (ends[1] - ends[0]), 0), 1)

    if figure.value is None:
        return None
    low, high, mark = (None if value is None else place(value) for value in (figure.low, figure.high, tick))
    return Gauge(place(figure.value), low, high, mark, f"{info.label}: {figure_text(figure, info)}")
