"""Which files are written, and what they need."""

from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING

from modelreview.core.errors import import_extra
from modelreview.core.names import Format
from modelreview.core.progress import Progress
from modelreview.report.formats import background
from modelreview.report.formats.system import check_pango, missing_glyphs_message

if TYPE_CHECKING:
    from modelreview.result.root import Result

_HTML = "modelreview.report.formats.html"
_PDF = "modelreview.report.formats.pdf"


def check_can_render(formats: Collection[Format]) -> None:
    """Refuse, before any fitting, a format that this machine cannot write."""
    if "pdf" in formats:
        check_pango()
    if "xlsx" in formats:
        import_extra("xlsxwriter", "xlsx", ("--format xlsx",))


def warm_up(formats: Collection[Format]) -> None:
    """Load the chart and PDF engines in the background. It returns at once, and calling it is optional."""
    if "html" in formats or "pdf" in formats:
        background.start(_HTML)
    if "pdf" in formats:
        background.start(_PDF)


def write_documents(result: "Result", folder: Path, formats: Collection[Format], progress: Progress) -> None:
    """Write report.html, report.pdf, report.md, report.xlsx and junit.xml, as asked."""
    if "html" in formats or "pdf" in formats:
        stored = result.to_json()
        for_screen, for_print = background.make(_HTML, stored, "html" in formats, "pdf" in formats)
        if "html" in formats:
            (folder / "report.html").write_bytes(for_screen.encode())
        if "pdf" in formats:
            pdf, missing = background.make(_PDF, for_print, stored, result.record.spec, result.record.created)
            (folder / "report.pdf").write_bytes(pdf)
            if missing:
                progress.warn(missing_glyphs_message(missing))
    if "md" in formats:
        from modelreview.report.formats.md import summary_markdown

        (folder / "report.md").write_bytes(summary_markdown(result).encode())
    if "xlsx" in formats:
        from modelreview.report.formats.xlsx import workbook

        (folder / "report.xlsx").write_bytes(workbook(result))
    if "junit" in formats:
        from modelreview.report.formats.junit import junit_xml

        (folder / "junit.xml").write_bytes(junit_xml(result))
