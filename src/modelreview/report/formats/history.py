"""index.html: a spec's runs, with the trend of its metric."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import pairwise
from typing import Any

from modelreview.core.estimate import Estimate
from modelreview.core.metric_info import MetricInfo
from modelreview.core.names import Light
from modelreview.core.resources import bundled
from modelreview.core.wording import PLAIN, date_text, figure_text, interval_text, point_text
from modelreview.report.charts.axes import frame_of
from modelreview.report.charts.plot import Plot, Scale, span, unit

# The plot's area within a drawing of 760 by 230.
_LEFT, _RIGHT, _TOP, _BOTTOM = 84, 740, 14, 196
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


def index_page(rows: Sequence[HistoryRow]) -> str:
    """`rows` is oldest first, and has a run that is whole."""
    from jinja2 import Environment, StrictUndefined  # the `history` command needs only the rows

    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.globals.update(
        date_text=date_text, figure_text=figure_text, point_text=point_text, interval_text=interval_text
    )
    template = environment.from_string((bundled("templates") / "index.html.j2").read_text(encoding="utf-8"))
    latest = next(row for row in reversed(rows) if row.metric)
    dated = [row for row in rows if row.as_of][-_RUNS_DRAWN:]
    return template.render(rows=rows, latest=latest, trend=_trend(dated, latest.metric or PLAIN))


def _trend(rows: Sequence[HistoryRow], metric: MetricInfo) -> dict[str, Any] | None:
    """Plain SVG geometry: the page is rewritten by every run, which should not wait for a chart engine."""
    spans = {place: ends for place, row in enumerate(rows) if (ends := _span(row))}
    if len(spans) < 2:
        return None
    low, high = span(end for ends in spans.values() for end in ends)
    levels = frame_of(Plot(unit(""), Scale("", (low, high), metric.percent), _BOTTOM), _RIGHT).y

    def y(value: float) -> float:
        return round(_BOTTOM - (value - low) / (high - low) * (_BOTTOM - _TOP), 1)

    step = (_RIGHT - _LEFT) / len(rows)
    points = {
        place: {"x": round(_LEFT + (place + 0.5) * step, 1), "y": [y(end) for end in ends], "row": rows[place]}
        for place, ends in spans.items()
    }
    return {
        "points": list(points.values()),
        # A run that cannot be compared, or has no figure, breaks the line.
        "links": [(points[a], points[b]) for a, b in pairwise(points) if b == a + 1],
        "levels": zip(map(y, levels.ticks), levels.labels, strict=True),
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
