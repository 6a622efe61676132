"""index.html: a spec's runs, with the trend of its metric."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from modelreview.core.estimate import Estimate
from modelreview.core.metric_info import MetricInfo
from modelreview.core.names import Light
from modelreview.core.system.resources import bundled
from modelreview.core.wording import (
    PLAIN,
    agreed_decimals,
    count_text,
    counted,
    date_text,
    decimals_for,
    figure_text,
    interval_text,
    value_text,
)
from modelreview.report.charts.axes import frame_of
from modelreview.report.charts.plot import FULL, Plot, Scale, span, unit
from modelreview.report.content.words import printable
from modelreview.report.typeface import text_width

if TYPE_CHECKING:
    from jinja2 import Template

_TOP, _BOTTOM = 30, 222  # of the plot, in pixels
_RUNS_DRAWN = 60


@dataclass(frozen=True)
class HistoryRow:
    run: str
    as_of: date | None
    verdict: str  # or "damaged"
    title: str = ""
    selected: str = ""
    rows: int | None = None
    metric: MetricInfo | None = None
    figure: Estimate | None = None
    comparable: bool = False  # with the latest run
    notes: Sequence[str] = ()
    files: Sequence[str] = ()
    light: Light | None = None


@cache
def index_template() -> "Template":
    from jinja2 import Environment, FileSystemLoader, StrictUndefined  # the `history` command needs only the rows

    loader = FileSystemLoader(bundled("templates"))
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    words = (count_text, counted, date_text, figure_text, interval_text, value_text)
    environment.globals.update({function.__name__: function for function in words})
    return environment.get_template("index.html.j2")


def index_page(rows: Sequence[HistoryRow]) -> str:
    """`rows` is oldest first, and has a run that is whole."""
    latest = next(row for row in reversed(rows) if row.metric)
    metric, dated = latest.metric or PLAIN, [row for row in rows if row.as_of][-_RUNS_DRAWN:]
    figures = [(row.figure, metric, decimals_for(row.figure, metric)) for row in rows if row.figure]
    decimals = max(agreed_decimals(figures), default=0)
    return printable(index_template().render(rows=rows, latest=latest, decimals=decimals, trend=_trend(dated, metric)))


def _trend(rows: Sequence[HistoryRow], metric: MetricInfo) -> dict[str, Any] | None:
    """Plain SVG geometry: the page is rewritten by every run, which should not wait for a chart engine."""
    spans = {place: ends for place, row in enumerate(rows) if (ends := _span(row))}
    if len(spans) < 2:
        return None
    low, high = span(end for ends in spans.values() for end in ends)
    levels = frame_of(Plot(unit(""), Scale("", (low, high), metric.percent), _BOTTOM), FULL).y

    def y(value: float) -> float:
        return round(_BOTTOM - (value - low) / (high - low) * (_BOTTOM - _TOP), 1)

    step = round(100 / len(rows), 3)
    points = {
        place: {"x": round((place + 0.5) * step, 2), "y": [y(end) for end in ends], "row": rows[place]}
        for place, ends in spans.items()
    }
    return {
        "points": list(points.values()),
        # A run that cannot be compared, or has no figure, breaks the line.
        "links": [(points[a], points[b]) for a, b in pairwise(points) if b == a + 1],
        "levels": zip(map(y, levels.ticks), levels.labels, strict=True),
        "step": step,
        "margin": round(max(text_width(label, 13) for label in levels.labels)) + 8,
        "first": rows[0].as_of,
        "last": rows[-1].as_of,
    }


def _span(row: HistoryRow) -> tuple[float, float, float] | None:
    figure = row.figure
    if not row.comparable or figure is None or figure.value is None:
        return None
    if figure.low is None or figure.high is None:
        return figure.value, figure.value, figure.value
    return figure.low, figure.value, figure.high
