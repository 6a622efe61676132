"""Past a limit the refusal is quick and small; below one, memory stays in proportion."""

import gzip
import json
import os
import resource
import subprocess
import sys
import zipfile

import numpy as np
import polars as pl
import pytest
import xlsxwriter
from helpers import COMMAND, ROOT

from modelreview.core import limits
from modelreview.core.limits import MAX_CLASSES, MAX_COLUMNS

MOST_CPU_SECONDS = 30
MOST_BYTES = 2 * 1024**3


@pytest.fixture
def capped(tmp_path):
    """Run a review of a file, in a process that is stopped at the caps on processor time and memory."""

    def cap():
        resource.setrlimit(resource.RLIMIT_CPU, (MOST_CPU_SECONDS, MOST_CPU_SECONDS))
        if sys.platform == "linux":
            resource.setrlimit(resource.RLIMIT_DATA, (MOST_BYTES, MOST_BYTES))

    def run(path, model=None, **keys):
        data = {"path": str(path), "target": "y", **keys}
        spec = {"task": "classification", "data": data, "models": {"m": model or {"prediction": "x"}}}
        (tmp_path / "spec.yaml").write_text(json.dumps(spec))
        command = [*COMMAND, "run", "spec.yaml", "--format", "json", "--jobs", "1"]
        threads = {"POLARS_MAX_THREADS": "2", "OMP_NUM_THREADS": "1"}  # each reserves memory that the cap counts
        return subprocess.run(
            command, cwd=tmp_path, env=os.environ | threads, preexec_fn=cap, capture_output=True, text=True, check=False
        )

    return run


def too_wide(path):
    path.write_text("y," + "x," * 50 * MAX_COLUMNS + "\n" + ("1," * 50 * MAX_COLUMNS + "1,\n") * 5)


def endless_line(path):
    path.write_bytes(gzip.compress(b"y" * 20_000_000, 1))


def hollow_gzip(path):
    path.write_bytes(gzip.compress(b"x,y\n") + gzip.compress(b"1,0\n" * 2_000_000) * 1000)


def hollow_workbook(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/sharedStrings.xml", b" " * 270 * 1024**2)


def far_corner(path):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["x", "y"])
        sheet.write(100_000, 16_000, 1)


def hollow_parquet(path):
    pl.DataFrame({name: np.zeros(1_000_000, np.bool_) for name in "xy"}).lazy().join(
        pl.LazyFrame({"copy": range(140)}), how="cross"
    ).drop("copy").sink_parquet(path, row_group_size=5_000_000)


def too_many_classes(path):
    pl.DataFrame({"x": "a", "y": [f"class {n}" for n in range(50 * MAX_CLASSES)]}).write_csv(path)


@pytest.mark.parametrize(
    ("write", "expected"),
    [
        (too_wide, f"the limit is {MAX_COLUMNS:,}"),
        (endless_line, "the line is past the limit"),
        (hollow_gzip, "expands past the limit"),
        (hollow_workbook, "expands past the limit"),
        (hollow_parquet, "expands past the limit"),
        (far_corner, "100,001 rows and 16,001 columns"),
        (too_many_classes, f"the limit is {MAX_CLASSES:,} classes"),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_past_a_limit(write, expected, capped, tmp_path):
    write(tmp_path / "table")
    done = capped(tmp_path / "table")
    assert done.returncode == 2, done.stderr
    assert expected in " ".join(done.stderr.split())


def test_a_far_cell_that_has_only_a_colour_is_no_obstacle(load, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "table.xlsx") as book:
        sheet = book.add_worksheet()
        for index, row in enumerate([["x", "y"], [0.5, 0], [1.5, 1]]):
            sheet.write_row(index, 0, row)
        sheet.write_blank(100_000, 16_000, None, book.add_format({"bg_color": "red"}))
    assert len(load(str(tmp_path / "table.xlsx"))[0]) == 2


def test_a_category_of_100_000_values(capped, tmp_path):
    numbers = pl.int_range(200_000)
    pl.select(x=pl.format("v{}", numbers % 100_000), y=numbers % 3 % 2).write_csv(tmp_path / "table.csv")
    done = capped(tmp_path / "table.csv", {"type": "decision_tree", "params": {"max_depth": 2}}, categorical=["x"])
    assert done.returncode == 0, done.stderr


def test_2_000_columns(load, save):
    values = np.random.default_rng(0).normal(size=(20, 2_000)).round(4)
    dataset = load(save(pl.DataFrame(values).with_columns(y=np.arange(20) % 2).write_csv()))[0]
    assert (dataset.table.to_numpy() == values).all()


def test_the_docs_state_every_limit():
    page = (ROOT / "docs" / "limits.md").read_text(encoding="utf-8")
    stated = {name: value for name, value in vars(limits).items() if name.startswith("MAX_")}
    spellings = {name: (f"| {value:,} ", f"| {value / 1024**3:g} GiB") for name, value in stated.items()}
    assert [name for name, texts in spellings.items() if not any(text in page for text in texts)] == []
