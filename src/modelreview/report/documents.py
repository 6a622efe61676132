"""Writes a result in the formats that are asked for."""

from collections.abc import Collection
from html import escape
from importlib import import_module
from pathlib import Path

from modelreview.core.documents import FORMATS
from modelreview.core.errors import import_extra
from modelreview.core.progress import Progress
from modelreview.report.formats.system import check_pango
from modelreview.report.job import Job
from modelreview.result.root import Result


def check_can_render(formats: Collection[str]) -> None:
    """Refuse, before any fitting, a format that this machine cannot write."""
    for name in (name for name in FORMATS if name in formats):
        if "typesetter" in FORMATS[name].engines:
            check_pango()
        if module := FORMATS[name].needs:
            import_extra(module, name, (f"--format {name}",))


def notebook_html(result: Result) -> str:
    """The report in a frame of its own, where its styles and its script cannot reach the page around it."""
    from modelreview.report.formats.pages import for_screen

    page, title = escape(for_screen(Job(result, ["html"]))), escape(result.title)
    size = "width:100%;height:760px;border:1px solid #8884;resize:vertical"
    return f'<iframe title="{title}" sandbox="allow-scripts allow-popups" style="{size}" srcdoc="{page}"></iframe>'


def write_documents(result: Result, folder: Path, formats: Collection[str], progress: Progress) -> None:
    job = Job(result, formats)
    # Those with most engines go first, so that the engines work at the same time.
    for name in sorted((name for name in FORMATS if name in formats), key=lambda name: -len(FORMATS[name].engines)):
        import_module(f"modelreview.report.formats.{name}").write(job, folder / FORMATS[name].file)
    for warning in job.warnings:
        progress.warn(warning)
