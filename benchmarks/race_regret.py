"""What a race loses against the full grid, in standard errors of the test figure.

    python benchmarks/race_regret.py [--data FOLDER] [--rows 1500] [--only TABLE ...] [--keep FOLDER]

Each `auto` grid is fitted once on all five folds, and the race is then run on those stored fits. Without --data, the
tables are scikit-learn's bundled ones and synthetic ones. FOLDER may hold any of the public files named in FILES.
"""

import argparse
import pickle
import time
from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
import tables
from sklearn import datasets

from modelreview import data, modeling
from modelreview.analysis.intervals.estimates import estimate
from modelreview.analysis.intervals.sample import Sample
from modelreview.analysis.intervals.units import Dependence
from modelreview.core.progress import Progress
from modelreview.modeling.context import Context
from modelreview.modeling.execution.engine import Engine
from modelreview.modeling.execution.jobs import run_job
from modelreview.modeling.execution.workload import Workload
from modelreview.modeling.outputs import on_one_core
from modelreview.modeling.training.supervised import Trainer
from modelreview.modeling.tuning.config import model_config
from modelreview.runner.review_metrics import review_metrics
from modelreview.spec.loader import load_spec

FAMILIES = ["svm", "random_forest", "gradient_boosting", "hist_gradient_boosting"]
# The race's constants were chosen on other tables than these. Choose them on others again, or replace these.
# By file: its target, the task, the columns that are no inputs, and how it is read.
FILES = {
    "bank.csv": ("y", "classification", [], partial(pl.read_csv, separator=";")),
    "default-of-credit-card-clients.xlsx": (
        "default payment next month",
        "classification",
        ["ID"],
        partial(pl.read_excel, read_options={"header_row": 1}),
    ),
    "penguins_raw.csv": (
        "Sex",
        "classification",
        ["studyName", "Sample Number", "Region", "Stage", "Individual ID", "Date Egg", "Comments"],
        partial(pl.read_csv, null_values="NA"),
    ),
    "parkinsons_updrs.data": ("total_UPDRS", "regression", ["subject#", "motor_UPDRS"], pl.read_csv),
    "AirQualityUCI.csv": (
        "NO2(GT)",
        "regression",
        ["Date", "Time"],
        partial(pl.read_csv, separator=";", decimal_comma=True, null_values=["-200", "-200,0"], columns=range(15)),
    ),
}


def from_file(path, target, task, others, read):
    return read(path, infer_schema_length=None).drop(others).rename({target: "y"}).drop_nulls("y"), task


def from_arrays(make, task):
    matrix, y = make()
    return pl.DataFrame(matrix).with_columns(y=y), task


def all_tables(folder):
    rare = partial(datasets.make_classification, 1500, n_informative=6, weights=[0.9], flip_y=0.03, random_state=0)
    found = {
        "wine": partial(from_arrays, partial(datasets.load_wine, return_X_y=True), "classification"),
        "synthetic, a tenth positive": partial(from_arrays, rare, "classification"),
        "synthetic, Friedman 3": partial(
            from_arrays, partial(datasets.make_friedman3, 1500, noise=0.1, random_state=0), "regression"
        ),
        "synthetic, four classes": lambda: (tables.many_classes(1500, 4), "classification"),
    }
    present = [name for name in FILES if folder and (folder / name).exists()]
    return found | {name: partial(from_file, folder / name, *FILES[name]) for name in present}


class StoredFits:
    """An executor that fits each candidate once on each fold, and adds up what the jobs would have cost."""

    def __init__(self, workload, fits):
        self.workload, self.fits, self.seconds = workload, fits, 0.0

    def run(self, jobs):
        for number, job in enumerate(jobs):
            keys = [(repr(recipe.params), job.folds[0].number) for recipe in job.recipes]
            efforts = [sum(recipe.family.guess(recipe.params, 1000, 20)) for recipe in job.recipes]
            if not all(key in self.fits for key in keys):
                started = time.process_time()
                results = run_job(self.workload, job)
                pace = (time.process_time() - started) / max(efforts)
                self.fits.update(zip(keys, zip(results, pace * np.array(efforts), strict=True), strict=True))
            self.seconds += max(self.fits[key][1] for key in keys)
            yield number, [self.fits[key][0] for key in keys]


def searched(table, task, family, method, fits):
    """The choice, the seconds of its fits, and the standard error that its figure would have on the test rows."""
    model = {"type": family, "tune": "auto", "search": {"method": method}}
    spec = load_spec({"task": task, "data": {"target": "y"}, "models": {"m": model}}, [], table).spec
    dataset, _ = data.load_dataset(spec, table, as_of=date.today())
    plan, metrics = modeling.plan_splits(spec, dataset)[0], review_metrics(spec, dataset)
    context = Context(spec, dataset, plan, metrics, next(iter(metrics.values())))
    executor = StoredFits(Workload.of(dataset, spec.seed, None, {}), fits)
    engine = Engine(executor.workload, None, executor.run, Progress())
    with on_one_core():
        choice = engine.complete(Trainer(context, model_config(spec, "m", dataset, plan), engine).choose())
    rows = choice.predictions
    error = estimate(Sample(replace(rows, fold=None, repeat=None), Dependence(), 0), context.metric).se
    return context.metric.merit(choice.value), executor.seconds, error * np.sqrt(len(rows) / len(plan.test))


def compare(table, task, family, kept):
    fits = pickle.loads(kept.read_bytes()) if kept and kept.exists() else {}
    full, full_seconds, error = searched(table, task, family, "grid", fits)
    if kept:
        kept.write_bytes(pickle.dumps(fits))
    raced, seconds, _ = searched(table, task, family, "race", fits)
    return (full - raced) / error, full_seconds / seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, help="a folder of public tables")
    parser.add_argument("--rows", type=int, default=1500, help="larger tables are sampled down to this")
    parser.add_argument("--only", nargs="+", help="the tables to run")
    parser.add_argument("--families", nargs="+", default=FAMILIES)
    parser.add_argument("--keep", type=Path, help="a folder of your own, to hold the fits as pickles between runs")
    options = parser.parse_args()
    print("| Table | Family | Behind the grid, in standard errors | Fewer fit-seconds |\n|---|---|--:|--:|")
    found = []
    for name, make in all_tables(options.data).items():
        if options.only and name not in options.only:
            continue
        table, task = make()
        table = table.sample(min(options.rows, len(table)), seed=0)
        for family in options.families:
            kept = options.keep and options.keep / f"{name}-{len(table)}-{family}.pickle"
            found.append(compare(table, task, family, kept))
            print(f"| {name} | {family} | {found[-1][0]:.3f} | {found[-1][1]:.1f}x |", flush=True)
    regrets, gains = np.transpose(found)
    print(
        f"| Mean | | {regrets.mean():.3f} | {np.exp(np.log(gains).mean()):.1f}x |\n| Worst | | {regrets.max():.3f} | |"
    )


if __name__ == "__main__":
    main()
