"""report.html: one file that needs nothing else."""

from pathlib import Path

from modelreview.report.engines import submit
from modelreview.report.job import Job


def write(job: Job, path: Path) -> None:
    path.write_bytes(submit("pages", "for_screen", job)().encode())
