"""Every feature at a usual size and at ten times that, through the command and through Python.

    pip install ".[bench]"
    python benchmarks/at_scale.py [--only WORDS]

Each job writes the HTML report. The Python time is that of `modelreview.run` on a frame, in a warm process.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
import tables
from timing import COMMAND, measure, write_spec

import modelreview

COLUMN = {"models": {"model": {"probability": "p"}}, "slices": ["region"]}
TRAINED = {"models": {"logistic": {"type": "logistic_regression"}, "boosting": {"type": "hist_gradient_boosting"}}}
ROI = "def roi(actual, predicted, amount):\n    return (amount * (1 - 5 * actual) * ~predicted).sum() / amount.sum()\n"


@dataclass(frozen=True)
class Job:
    name: str
    size: int
    table: Callable
    keys: dict | Callable
    data: dict = field(default_factory=dict)
    suffix: str = "csv"


def with_columns(**makers):
    def table(rows):
        generator = np.random.default_rng(1)
        return tables.predictions(rows).with_columns(
            pl.Series(name, make(generator, rows)) for name, make in makers.items()
        )

    return table


def by_class(classes):
    return {
        "models": {"model": {"probability": {str(label): f"p{label}" for label in range(classes)}}},
        "slices": ["region"],
    }


def drifting(rows, seed=0):
    return tables.mixed(rows, numbers=14, seed=seed).with_columns(p=tables.predictions(rows, seed)["p"])


def with_reference(size, folder):
    drifting(size, seed=1).write_csv(folder / "reference.csv")
    return {"models": COLUMN["models"], "reference": {"path": folder / "reference.csv"}}


def with_function(_, folder):
    (folder / "finance.py").write_text(ROI)
    return COLUMN | {"metrics": [{"name": "roi", "python": "finance.py:roi", "columns": ["amount"]}]}


amounts = with_columns(amount=lambda random, rows: random.lognormal(size=rows))
five_columns = with_columns(
    **{f"s{n}": lambda random, rows: tables.pick(random, list("abcdef"), rows) for n in range(4)}
)
JOBS = [
    Job(
        "Regression predictions, {:,} rows",
        100_000,
        tables.regression_predictions,
        COLUMN | {"task": "regression", "models": {"model": {"prediction": "p"}}},
    ),
    Job("Predictions of 5 classes, {:,} rows", 100_000, partial(tables.class_predictions, classes=5), by_class(5)),
    Job(
        "{:,} classes, 50,000 rows", 10, partial(tables.class_predictions, 50_000), lambda classes, _: by_class(classes)
    ),
    Job(
        "Grouped intervals, {:,} rows",
        100_000,
        with_columns(customer=lambda random, rows: random.integers(rows // 5, size=rows)),
        COLUMN,
        {"group": "customer"},
    ),
    Job("Weights, {:,} rows", 100_000, amounts, COLUMN, {"weight": "amount"}),
    Job(
        "Twelve periods, {:,} rows",
        100_000,
        with_columns(day=lambda random, rows: np.datetime64(date(2026, 1, 1)) + random.integers(365, size=rows)),
        COLUMN,
        {"time": "day", "period": "month"},
    ),
    Job("A Python metric, {:,} rows", 100_000, amounts, with_function),
    Job(
        "Five slice columns, {:,} rows", 100_000, five_columns, COLUMN | {"slices": ["region", "s0", "s1", "s2", "s3"]}
    ),
    Job(
        "{:,} slices, 200,000 rows",
        100,
        lambda count: with_columns(
            region=lambda random, rows: tables.pick(random, [f"r{n}" for n in range(count)], rows)
        )(200_000),
        COLUMN,
    ),
    Job("Drift of 20 columns, {:,} rows", 100_000, drifting, with_reference),
    Job("Excel, {:,} rows", 20_000, tables.predictions, COLUMN, suffix="xlsx"),
    Job("Logistic and boosting, {:,} rows", 50_000, tables.mixed, TRAINED),
    Job(
        "Logistic, {:,} columns, 2,000 rows",
        200,
        partial(tables.mixed, 2000),
        {"models": {"logistic": {"type": "logistic_regression"}}},
    ),
    Job(
        "k-means over five k, {:,} rows",
        10_000,
        tables.mixed,
        {"task": "clustering", "models": {"kmeans": {"type": "kmeans", "tune": {"n_clusters": [2, 3, 4, 5, 6]}}}},
    ),
]


def prepared(job, size, folder):
    table, path = job.table(size), folder / f"data.{job.suffix}"
    (table.write_excel if job.suffix == "xlsx" else table.write_csv)(path)
    keys = job.keys(size, folder) if callable(job.keys) else job.keys
    return write_spec(folder / "spec.yaml", data={"path": path, "target": "y", **job.data}, **keys), table


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", default="", help="run the jobs whose name holds these words")
    only = parser.parse_args().only
    print("| Job | Command | Python | `render` |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        run = partial(modelreview.run, formats=["html"], trust=True, cache=False)
        run(prepared(next(job for job in JOBS if job.keys is TRAINED), 500, folder)[0], out=folder / "warm")
        for number, job in enumerate(job for job in JOBS if only in job.name):
            for size in (job.size, 10 * job.size):
                spec, table = prepared(job, size, folder)
                (command,) = measure([[COMMAND, "run", spec, "--format", "html", "--trust"]], rounds=1)
                started = time.perf_counter()
                result = run(spec, data=table, out=folder / f"{number}-{size}")
                seconds = time.perf_counter() - started
                (render,) = measure([[COMMAND, "render", result.folder, "--out", "again"]], rounds=1)
                print(f"| {job.name.format(size)} | {command} | {seconds:.2f} s | {render.seconds:.2f} s |", flush=True)


if __name__ == "__main__":
    main()
