"""figures/: each of the report's figures as SVG and as PNG, for a paper or a slide."""

import re
from pathlib import Path

from modelreview.report.charts.pictures import picture_of
from modelreview.report.engines import submit
from modelreview.report.job import Job


def write(job: Job, path: Path) -> None:
    figures = job.drawn.figures
    pictures = [picture_of(figure, titled=True).svg for figure in figures]
    path.mkdir()
    for figure, svg, png in zip(figures, pictures, submit("charts", "as_png", pictures)(), strict=True):
        # A title can hold a user's words, and only these characters are safe in a name on every system.
        name = "-".join([f"{figure.number:02}", *re.findall("[a-z0-9]+", figure.title.lower())])[:64].rstrip("-")
        (path / f"{name}.svg").write_bytes(svg.encode())
        (path / f"{name}.png").write_bytes(png)
