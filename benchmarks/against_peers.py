"""Each job beside its peer, as ratios from one run.

pip install ".[bench]"
python benchmarks/against_peers.py [--rounds 3] [--only WORD] [--peer-python PYTHON] [--bank FILE]
"""

import argparse
import math
import statistics
import sys
import tempfile
from pathlib import Path

import polars as pl
import tables
from timing import COMMAND, measure, write_spec

PEERS = Path(__file__).resolve().parent / "peers"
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


def row(job, ours, peer, theirs):
    ratio = theirs.seconds / ours.seconds
    print(f"| {job} | {ours} | {peer}: {theirs} | {ratio:.2f}x |", flush=True)
    return ratio


def predictions_spec(folder, rows):
    data = folder / f"predictions-{rows}.csv"
    if not data.exists():
        tables.predictions(rows).write_csv(data)
    keys = {"data": {"path": data, "target": "y"}, "models": {"model": {"probability": "p"}}, "slices": ["region"]}
    return write_spec(data.with_suffix(".yaml"), **keys), data


def million(folder, options):
    spec, data = predictions_spec(folder, 1_000_000)
    skore = [options.peer_python, PEERS / "skore_predictions.py", data, "report.html"]
    html, both, peer = measure(
        [[COMMAND, "run", spec, "--format", "html"], [COMMAND, "run", spec], skore], options.rounds
    )
    row("A million predictions, five slices, HTML", html, "skore", peer)
    row("The same, HTML and PDF", both, "skore, HTML alone", peer)


def training(folder, options):
    spec = write_spec(
        folder / "training.yaml",
        data={"builtin": "breast_cancer", "positive": "malignant"},
        models={"logistic": {"type": "logistic_regression"}, "forest": {"type": "random_forest"}},
    )
    skore = [options.peer_python, PEERS / "skore_training.py", "report.html"]
    ours, peer = measure([[COMMAND, "run", spec, "--format", "html"], skore], options.rounds)
    row("Breast cancer, logistic and forest, HTML", ours, "skore", peer)


def grids(folder, options):
    table = pl.read_csv(options.bank, separator=";") if options.bank else tables.mixed(5000)
    table.write_csv(folder / "mixed.csv")
    ratios = []
    for family, grid in GRIDS.items():
        spec = write_spec(
            folder / f"{family}.yaml",
            data={"path": folder / "mixed.csv", "target": "y"},
            models={family: {"type": family, "tune": grid}},
            diagnostics={"importance": False},
        )
        commands = [[COMMAND, "run", spec, "--format", "json"], [sys.executable, PEERS / "grid_search.py", spec]]
        ours, peer = measure(commands, options.rounds)
        ratios.append(row(f"Grid of {math.prod(map(len, grid.values()))}, {family}", ours, "GridSearchCV", peer))
    print(f"| The five grids, geometric mean | | | {statistics.geometric_mean(ratios):.2f}x |")


def ten_million(folder, options):
    commands = [[COMMAND, "run", predictions_spec(folder, rows)[0]] for rows in (10_000_000, 1_000_000)]
    large, small = measure(commands, options.rounds)
    growth = f"{large.seconds / small.seconds:.2f} times as long"
    print(f"| Ten million predictions, HTML and PDF | {large} | a million: {small} | {growth} |")


def start_up(folder, options):
    spec, _ = predictions_spec(folder, 1000)
    commands = {
        "`--help`": [COMMAND, "--help"],
        "An error in a spec": [COMMAND, "run", spec, "--set", "metric=roc_acu"],
    }
    for job, cost in zip(commands, measure(list(commands.values()), 3 * options.rounds, statuses=(0, 2)), strict=True):
        print(f"| {job} | {cost} | | |")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    jobs = {job.__name__: job for job in (million, training, grids, ten_million, start_up)}
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", choices=jobs, nargs="+", default=list(jobs))
    parser.add_argument("--peer-python", default=sys.executable, help="an interpreter that has skore")
    parser.add_argument(
        "--bank", help="bank.csv of the UCI Bank Marketing data, for the grids in place of synthetic rows"
    )
    options = parser.parse_args()
    print("| Job | modelreview | Peer | Speed-up |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        for name in options.only:
            jobs[name](Path(folder), options)


if __name__ == "__main__":
    main()
