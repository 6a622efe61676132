"""report.pdf: the HTML under its print stylesheet, with the result and the spec attached."""

from dataclasses import replace
from pathlib import Path

from modelreview.report.content.outline import Report
from modelreview.report.content.page_one.parts import PageOne
from modelreview.report.content.yaml_text import yaml_text
from modelreview.report.engines import submit
from modelreview.report.formats.pages import for_print
from modelreview.report.formats.system import missing_glyphs_message
from modelreview.report.job import Job


def write(job: Job, path: Path) -> None:
    record = job.result.record
    attached = {"result.json": (job.result.to_json(), "Data"), "spec.yaml": (yaml_text(record.spec), "Source")}
    job.start_drawing()
    front = _fitted(job.report)
    pdf, missing = submit("typesetter", "typeset", for_print(job.drawn, front), attached, record.created)()
    path.write_bytes(pdf)
    if missing:
        job.warnings.append(missing_glyphs_message(missing))


def _fitted(report: Report) -> PageOne:
    """The fullest page one that is still one page when it is laid out."""
    outline = replace(report, sections=[replace(section, blocks=section.listed) for section in report.sections])
    cuts = [replace(cut, has_room_for_contents=True) for cut in report.front.ever_shorter()]
    fitting = None
    low, high = 0, len(cuts)
    while low < high:
        at = low if low < 3 else (low + high) // 2  # nearly always one of the first few
        whole = submit("typesetter", "whole_on_first_page", for_print(outline, cuts[at]))()
        if "summary" in whole:
            fitting, high = replace(cuts[at], has_room_for_contents="contents" in whole), at
        else:
            low = at + 1
    # A house template may fill the page by itself, and then nothing is gained by cutting ours.
    return fitting or report.front.cut()
