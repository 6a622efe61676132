"""Each job beside its peer, as ratios from one run.

pip install ".[bench]"
python benchmarks/against_peers.py [--rounds 3] [--only JOB ...] [--peer-python PYTHON] [--bank FILE]

Without --only, every job runs but `grids` and `hundred_million`, which needs 2 GB of disk.
"""

import argparse
import math
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
import tables
from timing import COMMAND, ENVIRONMENT, measure, write_spec

from modelreview.families.table import FAMILIES

PEERS = Path(__file__).resolve().parent / "peers"
RACES = ["svm", "random_forest", "gradient_boosting", "hist_gradient_boosting"]
GRIDS = {
    "knn": {"n_neighbors": [1, 3, 5, 7, 9, 15, 21, 31, 45, 61], "weights": ["uniform", "distance"]},
    "decision_tree": {
        "criterion": ["gini", "entropy"],
        "max_depth": [2, 3, 4, 6, 8, 12],
        "min_samples_split": [2, 5, 10, 20, 50],
    },
    "svm": {"C": [0.1, 1, 10, 100], "gamma": [0.001, 0.01, 0.1]},
    "random_forest": {"n_estimators": [25, 50, 100, 200], "max_features": ["sqrt", 0.3]},
    "gradient_boosting": {"n_estimators": [50, 100, 200], "learning_rate": [0.03, 0.1], "max_depth": [2, 3]},
}
BOTH = "{:.2f}x; with the HTML, {:.2f}x"
DOMAIN_METRIC = """from sklearn.metrics import fbeta_score

def f2(actual, predicted):
    return fbeta_score(actual, predicted, beta=2)
"""


def row(job, ours, peer, theirs):
    ratio = theirs.seconds / ours.seconds
    print(f"| {job} | {ours} | {peer}: {theirs} | {ratio:.2f}x |", flush=True)
    return ratio


def predictions_spec(data, **keys):
    usual = {"data": {"path": data, "target": "y"}, "models": {"model": {"probability": "p"}}, "slices": ["region"]}
    return write_spec(data.with_suffix(".yaml"), **usual | keys)


def searches(folder, options, method, spaces):
    """The peer's whole script against the whole command, which also inspects the winner and runs the checks."""
    table = pl.read_csv(options.bank, separator=";") if options.bank else tables.mixed(5000)
    table.write_csv(folder / "mixed.csv")
    ratios = []
    for family, grid in spaces.items():
        spec = write_spec(
            folder / f"{family}.yaml",
            data={"path": folder / "mixed.csv", "target": "y"},
            models={family: {"type": family, "tune": dict(grid), "search": {"method": method}}},
        )
        ours = [[COMMAND, "run", spec, "--format", name] for name in ("json", "html")]
        figures, page, peer = measure([*ours, [sys.executable, PEERS / "grid_search.py", spec]], options.rounds)
        job = f"{method.capitalize()} of {math.prod(map(len, grid.values()))}, `{family}`"
        ratios.append((peer.seconds / figures.seconds, peer.seconds / page.seconds))
        print(f"| {job} | {figures} | `GridSearchCV`: {peer} | {BOTH.format(*ratios[-1])} |", flush=True)
    means = map(statistics.geometric_mean, zip(*ratios, strict=True))
    print(f"| The {len(ratios)} {method}s, geometric mean | | | {BOTH.format(*means)} |")


def races(folder, options):
    searches(folder, options, "race", {n: FAMILIES[n].estimators["classification"].auto for n in options.families})


def grids(folder, options):
    searches(folder, options, "grid", GRIDS)


def against_a_bare_script(folder, options, job, table):
    data = Path(tempfile.mkdtemp(dir=folder), "table.csv")
    table.write_csv(data)
    draft = [COMMAND, "init", data.name, "--target", "y"]
    subprocess.run(draft, cwd=data.parent, env=ENVIRONMENT, check=True, capture_output=True)
    ours = [COMMAND, "run", data.with_suffix(".yaml"), "--format", "html"]
    ours, peer = measure([ours, [sys.executable, PEERS / "bare_script.py", data]], options.rounds)
    ratios = f"{ours.seconds / peer.seconds:.2f} times its time, {ours.mebibytes / peer.mebibytes:.2f} times its memory"
    print(f"| The drafted spec to HTML, {job} | {ours} | a bare script: {peer} | {ratios} |", flush=True)


def drafted(folder, options):
    for rows in (30_000, 200_000):
        against_a_bare_script(folder, options, f"{rows:,} rows", tables.mixed(rows))


def wide(folder, options):
    against_a_bare_script(folder, options, "2,000 columns, 2,000 rows", tables.mixed(2000, numbers=1994))


def many_classes(folder, options):
    against_a_bare_script(folder, options, "100 classes, 20,000 rows", tables.many_classes(20_000, 100))


def million(folder, options):
    tables.predictions(1_000_000).write_csv(data := folder / "million.csv")
    spec, skore = predictions_spec(data), [options.peer_python, PEERS / "skore_predictions.py", data, "report.html"]
    html, both, peer = measure(
        [[COMMAND, "run", spec, "--format", "html"], [COMMAND, "run", spec], skore], options.rounds
    )
    row("A million predictions, five slices, HTML", html, "skore", peer)
    row("The same, HTML and PDF", both, "skore, HTML alone", peer)


def breast_cancer(folder, options):
    spec = write_spec(
        folder / "training.yaml",
        data={"builtin": "breast_cancer", "positive": "malignant"},
        models={"logistic": {"type": "logistic_regression"}, "forest": {"type": "random_forest"}},
    )
    skore = [options.peer_python, PEERS / "skore_training.py", "report.html"]
    ours, peer = measure([[COMMAND, "run", spec, "--format", "html"], skore], options.rounds)
    row("Breast cancer, logistic and forest, HTML", ours, "skore", peer)


def hundred_million(folder, options):
    parts = [folder / f"part-{seed}.parquet" for seed in range(10)]
    for seed, part in enumerate(parts):
        tables.predictions(10_000_000, seed).write_parquet(part)
    pl.scan_parquet(parts).sink_parquet(whole := folder / "whole.parquet")
    commands = [[COMMAND, "run", predictions_spec(data), "--format", "html"] for data in (whole, parts[0])]
    large, small = measure(commands, options.rounds)
    growth = f"{large.seconds / small.seconds:.2f} times as long"
    print(f"| 100 million predictions from Parquet, five slices, HTML | {large} | ten million: {small} | {growth} |")


def domain_metric(folder, options):
    regions = tables.pick(np.random.default_rng(1), [f"r{number}" for number in range(48)], 100_000)
    tables.predictions(100_000).with_columns(region=regions).write_csv(data := folder / "sliced.csv")
    (folder / "domain.py").write_text(DOMAIN_METRIC)
    spec = predictions_spec(data, metrics=[{"name": "f2", "python": "domain.py:f2"}])
    (cost,) = measure([[COMMAND, "run", spec, "--format", "html", "--trust"]], options.rounds)
    job = "A scikit-learn function as a metric, 48 slices, 100,000 rows"
    print(f"| {job} | {cost} | | {cost.cpu_seconds:.1f} CPU seconds |")


def start_up(folder, options):
    tables.predictions(1000).write_csv(data := folder / "few.csv")
    commands = {
        "`--help`": [COMMAND, "--help"],
        "An error in a spec": [COMMAND, "run", predictions_spec(data), "--set", "metric=roc_acu"],
    }
    for job, cost in zip(commands, measure(list(commands.values()), 3 * options.rounds, statuses=(0, 2)), strict=True):
        print(f"| {job} | {cost} | | |")


USUAL = (races, drafted, wide, many_classes, million, breast_cancer, domain_metric, start_up)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    jobs = {job.__name__: job for job in (*USUAL, grids, hundred_million)}
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", choices=jobs, nargs="+", default=[job.__name__ for job in USUAL])
    parser.add_argument("--families", choices=RACES, nargs="+", default=RACES, help="those that are raced")
    parser.add_argument("--peer-python", default=sys.executable, help="an interpreter that has skore")
    parser.add_argument("--bank", help="bank.csv of the UCI Bank Marketing data, for the searches")
    options = parser.parse_args()
    print("| Job | modelreview | Peer | Ratio |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        warm = write_spec(Path(folder, "warm.yaml"), data={"builtin": "iris"}, models={"m": {"type": "ridge"}})
        measure([[COMMAND, "run", warm]], 1)  # so that the first job does not pay for compiling and a cold disk
        for name in options.only:
            jobs[name](Path(folder), options)


if __name__ == "__main__":
    main()
