"""What a race loses against the full grid, in standard errors of the test figure.

    python benchmarks/race_regret.py [--only TABLE ...] [--keep FOLDER]

Each `auto` grid is fitted once on all five folds, and the race is then run on those stored fits. The race's constants
were chosen on other tables than these. After changing them, judge on others again.
"""

import argparse
import pickle
import time
from dataclasses import replace
from datetime import date
from pathlib import Path

import numpy as np
import polars as pl
import statsmodels.datasets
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
MOST_ROWS = 5000


def from_statsmodels(name, target, others=()):
    table = pl.from_pandas(getattr(statsmodels.datasets, name).load_pandas().data)
    return table.with_columns(y=target).drop(*target.meta.root_names(), *others)


def from_arrays(matrix, y):
    return pl.DataFrame(matrix).with_columns(y=y)


def digits():
    matrix, digit = datasets.load_digits(return_X_y=True)
    return from_arrays(matrix, digit % 2 == 1)


def moons():
    matrix, y = datasets.make_moons(4000, noise=0.35, random_state=0)
    return from_arrays(np.hstack([matrix, np.random.default_rng(0).normal(size=(len(y), 6))]), y == 1)


# A target of truth values is classified, and one of numbers predicted.
TABLES = {
    "fair": lambda: from_statsmodels("fair", pl.col("affairs") > 0),
    "randhie": lambda: from_statsmodels("randhie", pl.col("mdvis").cast(float)),
    "anes96": lambda: from_statsmodels("anes96", pl.col("vote") == 1),
    "modechoice": lambda: from_statsmodels("modechoice", pl.col("choice") == 1, ["individual"]),
    "star98": lambda: from_statsmodels("star98", pl.col("NABOVE") / (pl.col("NABOVE") + pl.col("NBELOW"))),
    "digits, odd or even": digits,
    "synthetic, Hastie": lambda: from_arrays(*datasets.make_hastie_10_2(2500, random_state=0)).with_columns(
        pl.col("y") > 0
    ),
    "synthetic, Friedman 2": lambda: from_arrays(*datasets.make_friedman2(3000, noise=125, random_state=0)),
    "synthetic, moons": moons,
}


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
    parser.add_argument("--only", nargs="+", choices=TABLES, default=list(TABLES))
    parser.add_argument("--families", nargs="+", default=FAMILIES)
    parser.add_argument("--keep", type=Path, help="a folder of your own, to hold the fits as pickles between runs")
    options = parser.parse_args()
    print("| Table | Family | Behind the grid, in standard errors | Fewer fit-seconds |\n|---|---|--:|--:|")
    found = []
    for name in options.only:
        table = TABLES[name]()
        task = "classification" if table["y"].dtype == pl.Boolean else "regression"
        table = table.sample(min(MOST_ROWS, len(table)), seed=0)
        for family in options.families:
            kept = options.keep and options.keep / f"{name}-{len(table)}-{family}.pickle"
            found.append(compare(table, task, family, kept))
            print(f"| {name}, {len(table):,} rows | {family} | {found[-1][0]:.3f} | {found[-1][1]:.1f}x |", flush=True)
    regrets, gains = np.transpose(found)
    print(
        f"| Mean | | {regrets.mean():.3f} | {np.exp(np.log(gains).mean()):.1f}x |\n| Worst | | {regrets.max():.3f} | |"
    )


if __name__ == "__main__":
    main()
