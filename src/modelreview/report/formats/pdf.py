"""report.pdf: the HTML under its print stylesheet, with the result and the spec attached."""

from pathlib import Path

from modelreview.report.content.yaml_text import yaml_text
from modelreview.report.engines import submit
from modelreview.report.formats.html import page
from modelreview.report.formats.system import missing_glyphs_message
from modelreview.report.job import Job


def write(job: Job, path: Path) -> None:
    record = job.result.record
    attached = {"result.json": (job.result.to_json(), "Data"), "spec.yaml": (yaml_text(record.spec), "Source")}
    pdf, missing = submit("typesetter", "typeset", page(job.drawn, printing=True), attached, record.created)()
    path.write_bytes(pdf)
    if missing:
        job.progress.warn(missing_glyphs_message(missing))
