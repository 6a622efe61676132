"""Writes the sample reports and the README's picture again: python reports/samples/regenerate.py

It needs modelreview installed, and pdftoppm from Poppler.
"""

import shutil
import subprocess
import sys
import tempfile
from datetime import date
from pathlib import Path

import modelreview

SAMPLES = Path(__file__).resolve().parent
ROOT = SAMPLES.parents[1]
SPECS = ROOT / "specs"
PICTURE = ROOT / "docs" / "images" / "page-one"
EXAMPLES = ("breast-cancer", "wine", "diabetes", "loan-audit", "scorecard")
PICTURED = "loan-audit"


def keep(run: Path, name: str, *suffixes: str) -> None:
    for suffix in suffixes:
        print(shutil.copyfile(run / f"report.{suffix}", SAMPLES / f"{name}.{suffix}").relative_to(ROOT))


def first_failing_month(scratch: Path) -> Path:
    months = scratch / "months"
    subprocess.run([sys.executable, SPECS / "monthly-loans" / "make_loans.py", months], check=True)
    for month, path in enumerate(sorted(months.glob("2025-*.csv")), start=1):
        result = modelreview.run(
            SPECS / "monthly-loans.yaml", data=path, out=scratch / "monthly", as_of=date(2025, month, 28)
        )
        if result.verdict == "fail":
            return result.folder
    raise SystemExit("No month of specs/monthly-loans.yaml failed.")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        for name in EXAMPLES:
            run = modelreview.run(SPECS / f"{name}.yaml", out=scratch / name).folder
            keep(run, name, "pdf", *["html"] * (name == PICTURED))
        keep(first_failing_month(scratch), "monthly-loans", "pdf")
    PICTURE.parent.mkdir(parents=True, exist_ok=True)
    subprocess.run(["pdftoppm", "-png", "-r", "110", "-singlefile", SAMPLES / f"{PICTURED}.pdf", PICTURE], check=True)
    print(PICTURE.with_suffix(".png").relative_to(ROOT))


if __name__ == "__main__":
    main()
