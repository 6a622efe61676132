"""Running the product as its users do."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

import modelreview

ROOT = Path(__file__).resolve().parents[1]
COMMAND = [sys.executable, "-m", "modelreview"]


def program(name):
    """Its path. Outside CI, a test that needs a missing program is skipped."""
    return shutil.which(name) or pytest.skip(f"{name} is not on PATH")


def review(spec, table=None, *, out, **options):
    """Run in this process, without documents, and return result.json and the run's folder."""
    frame = pl.DataFrame(table) if isinstance(table, dict) else table
    result = modelreview.run(spec, data=frame, out=out, **{"formats": ["json"], "jobs": 1, **options})
    return json.loads((result.folder / "result.json").read_text(encoding="utf-8")), result.folder


def command(*arguments, cwd=None, **options):
    """Run the command in a process of its own."""
    return subprocess.run(
        [*COMMAND, *map(str, arguments)], cwd=cwd, capture_output=True, text=True, timeout=240, check=False, **options
    )
