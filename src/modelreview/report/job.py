"""What a format is handed: one result, whose report is built and drawn once for all the formats."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from modelreview.report.engines import submit
from modelreview.result.root import Result

if TYPE_CHECKING:
    from modelreview.report.content.outline import Report


@dataclass
class Job:
    result: Result
    formats: Collection[str]
    warnings: list[str] = field(default_factory=list)
    _drawings: Callable[[], Any] | None = None

    @cached_property
    def report(self) -> "Report":
        from modelreview.report.content.outline import build_report  # a worker may be the only one to need it

        return build_report(self.result)

    def start_drawing(self) -> Callable[[], Any]:
        """For a format that has other work to do before it reads `drawn`."""
        self._drawings = self._drawings or submit("charts", "draw_all", self.report.charts, "html" in self.formats)
        return self._drawings

    @cached_property
    def drawn(self) -> "Report":
        """The report with its charts as SVG. A format that reads this names the engine "charts"."""
        drawings = self.start_drawing()
        for chart, drawing in zip(self.report.charts, drawings(), strict=True):
            chart.on_screen, chart.in_print, chart.bare, chart.on_phone = drawing
        return self.report
