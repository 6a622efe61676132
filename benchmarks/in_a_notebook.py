"""`evaluate` on a fitted pipeline and 100,000 rows, as a notebook shows it, beside skore's `evaluate`.

pip install ".[bench]"
python benchmarks/in_a_notebook.py [--rounds 3] [--rows 100000] [--peer-python PYTHON]

Each side is timed in a new process, from the import of its library to the finished HTML. The data and the fitted
pipeline are in memory by then, as they would be in a notebook. The second call is timed too, with the imports done.
skore gives its metrics, ROC curve, confusion matrix and permutation importance, each with its defaults.
"""

import argparse
import json
import statistics
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import tables
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

TRAINING_ROWS = 10_000


def ours(pipeline, X, y):
    import modelreview

    return modelreview.evaluate(pipeline, X, y)._repr_html_()


def skore(pipeline, X, y):
    sys.path.append(str(Path(__file__).with_name("peers")))
    from skore import evaluate
    from skore_page import picture, table

    report = evaluate(pipeline, X, y, splitter="prefit", pos_label=1)
    plots = report.metrics.roc(), report.metrics.confusion_matrix(), report.inspection.permutation_importance(seed=0)
    return "\n".join([table(report), *map(picture, plots)])


def one_side(show, rows):
    X = pd.DataFrame({column.name: column.to_numpy() for column in tables.mixed(TRAINING_ROWS + rows)})
    y = X.pop("y")
    encoder = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    columns = make_column_transformer((encoder, make_column_selector(dtype_exclude="number")), remainder="passthrough")
    pipeline = make_pipeline(columns, HistGradientBoostingClassifier(random_state=0))
    pipeline.fit(X[:TRAINING_ROWS], y[:TRAINING_ROWS])
    seconds = []
    for _ in range(2):
        started = time.perf_counter()
        assert show(pipeline, X[TRAINING_ROWS:], y[TRAINING_ROWS:])
        seconds.append(time.perf_counter() - started)
    print(json.dumps(seconds))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--peer-python", default=sys.executable, help="an interpreter that has skore and Polars")
    parser.add_argument("--side", choices=("ours", "skore"), help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.side:
        return one_side({"ours": ours, "skore": skore}[options.side], options.rows)
    times = {"ours": [], "skore": []}
    for _ in range(options.rounds):
        for side, python in (("ours", sys.executable), ("skore", options.peer_python)):
            command = [python, __file__, "--side", side, "--rows", str(options.rows)]
            said = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
            times[side].append(json.loads(said.splitlines()[-1]))
    print("| Job | modelreview | Peer | Speed-up |\n|---|--:|--:|--:|")
    for call, job in enumerate((f"`evaluate` on {options.rows:,} rows, shown in a notebook", "The same, called again")):
        mine, theirs = (statistics.median(each[call] for each in times[side]) for side in times)
        print(f"| {job} | {mine:.2f} s | skore: {theirs:.2f} s | {theirs / mine:.2f}x |")
    return None


if __name__ == "__main__":
    main()
