"""What a format is handed: one result, whose report is built and drawn once for all the formats."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from modelreview.core.progress import Progress
from modelreview.report.content.outline import Report, build_report
from modelreview.report.engines import submit
from modelreview.result.root import Result


@dataclass
class Job:
    result: Result
    formats: Collection[str]
    progress: Progress

    @cached_property
    def report(self) -> Report:
        return build_report(self.result)

    @cached_property
    def drawn(self) -> Report:
        """The report with its charts as SVG. A format that reads this names the engine "charts"."""
        drawings = submit("charts", "draw_all", self.report.charts)
        for chart, drawing in zip(self.report.charts, drawings(), strict=True):
            chart.on_screen, chart.in_print = drawing
        return self.report
