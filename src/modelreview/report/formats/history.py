"""index.html: a spec's runs, with the trend of its metric."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import pairwise
from typing import Any

from modelreview.core.estimate import Estimate
from modelreview.core.metric_info import MetricInfo
from modelreview.core.resources import bundled
from modelreview.core.wording import PLAIN, date_text, figure_text, interval_text, point_text, value_text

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
    spans = {place: span for place, row in enumerate(rows) if (span := _span(row))}
    if len(spans) < 2:
        return None
    levels, decimals = _levels(min(span[0] for span in spans.values()), max(span[2] for span in spans.values()))
    decimals = max(decimals - 2 * metric.percent, 0)

    def y(value: float) -> float:
        return round(_BOTTOM - (value - levels[0]) / (levels[-1] - levels[0]) * (_BOTTOM - _TOP), 1)

    step = (_RIGHT - _LEFT) / len(rows)
    points = {
        place: {"x": round(_LEFT + (place + 0.5) * step, 1), "y": [y(end) for end in span], "row": rows[place]}
        for place, span in spans.items()
    }
    return {
        "points": list(points.values()),
        # A run that cannot be compared, or has no figure, breaks the line.
        "links": [(points[a], points[b]) for a, b in pairwise(points) if b == a + 1],
        "levels": [(y(value), value_text(value, metric, decimals)) for value in levels],
        "first": rows[0].as_of,
        "last": rows[-1].as_of,
    }


def _levels(lowest: float, highest: float) -> tuple[list[float], int]:
    """A few round values that enclose the range, and the decimals that they need."""
    least_step = max(highest - lowest, abs(highest) / 1000, 1e-6) / 5
    power = math.floor(math.log10(least_step))
    step = next(times * 10.0**power for times in (1, 2, 5, 10) if times * 10.0**power >= least_step)
    first = math.floor(lowest / step)
    last = max(math.ceil(highest / step), first + 1)
    return [number * step for number in range(first, last + 1)], -math.floor(math.log10(step) + 1e-9)


def _span(row: HistoryRow) -> tuple[float, float, float] | None:
    figure = row.figure
    if not row.comparable or figure is None or figure.value is None:
        return None
    if figure.low is None or figure.high is None:
        return figure.value, figure.value, figure.value
    return figure.low, figure.value, figure.high
