"""report.docx: the report's blocks in Word's own styles, for a committee to edit."""

import io
import zipfile
from pathlib import Path

from modelreview.report.charts.pictures import picture_of
from modelreview.report.engines import submit
from modelreview.report.formats.docx.body import add_section
from modelreview.report.formats.docx.front import add_contents, add_front
from modelreview.report.formats.docx.writer import Writer
from modelreview.report.job import Job


def write(job: Job, path: Path) -> None:
    report = job.drawn
    pictures = [picture_of(figure, titled=False) for figure in report.figures]
    images = submit("charts", "as_png", [picture.svg for picture in pictures])()
    numbered = {f.number: (image, p.width) for f, image, p in zip(report.figures, images, pictures, strict=True)}
    writer = Writer(job.result, report.context.accent)
    add_front(writer, report.front, job.result.report.logo)
    add_contents(writer, report.sections)
    for section in report.sections:
        add_section(writer, section, numbered)
    saved = io.BytesIO()
    writer.document.save(saved)
    # Without the time of writing, the same result gives the same bytes.
    with zipfile.ZipFile(saved) as stamped, zipfile.ZipFile(path, "w") as archive:
        for name in stamped.namelist():
            archive.writestr(zipfile.ZipInfo(name), stamped.read(name), zipfile.ZIP_DEFLATED)
