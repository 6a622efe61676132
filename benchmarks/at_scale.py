"""Every feature at a usual size and at ten times that, through the command and through Python.

    pip install ".[test,bench]"
    python benchmarks/at_scale.py [--only PATTERN] [--scale 1]

Each job writes the HTML report. The Python time is that of `modelreview.run` on a frame, in a warm process. The last
column is a command that follows the run: `render`, unless the job names another.
"""

import argparse
import re
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from functools import partial
from pathlib import Path

import joblib
import numpy as np
import polars as pl
import tables
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import pkcs12
from skl2onnx import to_onnx
from sklearn.ensemble import RandomForestClassifier
from timing import COMMAND, ENVIRONMENT, measure, write_spec

import modelreview

COLUMN = {"models": {"model": {"probability": "p"}}, "slices": ["region"]}
TRAINED = {"models": {"logistic": {"type": "logistic_regression"}, "boosting": {"type": "hist_gradient_boosting"}}}
ROI = "def roi(actual, predicted, amount):\n    return (amount * (1 - 5 * actual) * ~predicted).sum() / amount.sum()\n"
FACTORY = """from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import SplineTransformer

def make():
    return make_pipeline(SplineTransformer(), LogisticRegression())
"""


def render(run, _):
    return ["render", run, "--out", "again"]


def predict(run, data):
    return ["predict", run, data, "--output", "scored.parquet"]


def sign(run, data):
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=Benchmark")
    now, usage = datetime.now(UTC), x509.KeyUsage(True, True, *[False] * 7)
    certificate = x509.CertificateBuilder(name, name, key.public_key(), 1, now, now + timedelta(days=1))
    certificate = certificate.add_extension(usage, critical=True).sign(key, hashes.SHA256())
    ENVIRONMENT["MODELREVIEW_PASSPHRASE"] = "benchmark"
    locked = serialization.BestAvailableEncryption(b"benchmark")
    data.with_name("key.p12").write_bytes(pkcs12.serialize_key_and_certificates(None, key, certificate, None, locked))
    return ["sign", run, "--key", data.with_name("key.p12"), "--output", "signed.pdf"]


def init(_, data):
    return ["init", data, "--target", "y"]


@dataclass(frozen=True)
class Job:
    name: str
    size: int
    table: Callable
    keys: dict | Callable
    data: dict = field(default_factory=dict)
    suffix: str = "csv"
    formats: str = "html"
    then: Callable = render  # from the run's folder and the data's file, to the arguments of a further command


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


def awaiting_labels(rows):
    return drifting(rows).with_columns(y=pl.when(pl.int_range(pl.len()) < rows // 5).then("y"))


def counted(rows):
    return amounts(rows).with_columns(n=pl.col("amount").mul(600).ceil().cast(pl.Int64)).drop("amount")


def with_towns(rows):
    return tables.mixed(rows).with_columns(
        town=tables.pick(np.random.default_rng(1), [f"t{n}" for n in range(400)], rows)
    )


def with_model(kind):
    """A model of the numbers alone, in a file or from a factory."""

    def keys(_, folder):
        table = tables.mixed(2000, categories=0, numbers=8).fill_null(0)
        rows, y = table.drop("y").to_pandas(), table["y"].to_numpy()
        forest = RandomForestClassifier(30, max_depth=8, random_state=0).fit(rows, y)
        if kind == "factory":
            (folder / "factory.py").write_text(FACTORY)
            return {"models": {"model": {"factory": "factory.py:make"}}}
        if kind == "onnx":
            converted = to_onnx(forest, rows.to_numpy(np.float32), options={"zipmap": False})
            (folder / "model.onnx").write_bytes(converted.SerializeToString())
            return {"models": {"model": {"file": "model.onnx"}}}
        joblib.dump(forest, folder / "model.joblib")
        return {
            "models": {"model": {"file": "model.joblib"} | ({"python": sys.executable} if kind == "python" else {})}
        }

    return keys


def numbers(rows):
    return tables.mixed(rows, categories=0).fill_null(0)


def boosting(**keys):
    return {"models": {"boosting": {"type": "hist_gradient_boosting", **keys}}}


amounts = with_columns(amount=lambda random, rows: random.lognormal(size=rows))
five_columns = with_columns(
    **{f"s{n}": lambda random, rows: tables.pick(random, list("abcdef"), rows) for n in range(4)}
)
samples = with_columns(sample=lambda random, rows: tables.pick(random, ["DEV", "OOT"], rows))
GATES = [
    {"metric": "roc_auc", "min": 0.6, "warn": 0.7, "confident": True},
    {"metric": "recall", "max_gap": 0.5, "between": "region", "beyond_chance": True},
    {"metric": "roc_auc", "beats": "baseline"},
]
FEATURES = {"features": [f"x{number}" for number in range(8)]}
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
    Job("Gates that allow for chance, {:,} rows", 100_000, tables.predictions, COLUMN | {"gates": GATES}, then=init),
    Job("Counts of about 1,000 records, {:,} rows", 100_000, counted, COLUMN, {"count": "n"}),
    Job(
        "Grades, fairness and an alert budget, {:,} rows",
        100_000,
        tables.predictions,
        COLUMN
        | {"grades": 10, "fairness": {"columns": ["region"], "favourable": "negative"}, "threshold": {"top": 0.2}},
    ),
    Job(
        "Samples side by side, {:,} rows",
        100_000,
        samples,
        COLUMN | {"split": {"column": "sample", "train": ["DEV"], "test": ["OOT"]}},
    ),
    Job("Weak segments and leaks in 20 columns, {:,} rows", 100_000, drifting, {"models": COLUMN["models"]}),
    Job("Figures before the labels come, {:,} rows", 100_000, awaiting_labels, with_reference),
    Job(
        "Word, figures and a signed PDF, {:,} rows",
        100_000,
        tables.predictions,
        COLUMN,
        formats="pdf,docx,figures",
        then=sign,
    ),
    Job("A pickled forest, {:,} rows", 100_000, numbers, with_model("pickle"), FEATURES),
    Job("A forest in ONNX, {:,} rows", 100_000, numbers, with_model("onnx"), FEATURES),
    Job("A forest in another Python, {:,} rows", 100_000, numbers, with_model("python"), FEATURES),
    Job("A factory's pipeline, {:,} rows", 20_000, numbers, with_model("factory")),
    Job("Boosting, saved to predict, {:,} rows", 10_000, tables.mixed, boosting(), then=predict),
    Job("Boosting with SHAP values, {:,} rows", 5_000, tables.mixed, boosting() | {"diagnostics": {"shap": True}}),
    Job("Boosting, calibrated, {:,} rows", 5_000, tables.mixed, boosting(calibrate="isotonic")),
    Job("Boosting, target encoding, {:,} rows", 10_000, with_towns, boosting(preprocess={"encode": "target"})),
    Job("Boosting, a race, {:,} rows", 5_000, tables.mixed, boosting(tune="auto")),
    Job(
        "Ridge on a log scale, {:,} rows",
        50_000,
        tables.regression_predictions,
        {"task": "regression", "models": {"ridge": {"type": "ridge", "transform": "log"}}},
    ),
    Job(
        "Logistic on text, {:,} rows",
        10_000,
        tables.messages,
        {"models": {"logistic": {"type": "logistic_regression"}}},
        {"text": ["message"]},
    ),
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
    parser.add_argument("--only", default="", help="run the jobs whose name matches this pattern")
    parser.add_argument("--scale", type=float, default=1, help="of the rows; 0.05 tries the jobs out")
    options = parser.parse_args()
    print("| Job | Command | Python | Then |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        run = partial(modelreview.run, formats=["html"], trust=True, cache=False)
        run(prepared(next(job for job in JOBS if job.keys is TRAINED), 500, folder)[0], out=folder / "warm")
        for number, job in enumerate(job for job in JOBS if re.search(options.only, job.name)):
            usual = round(job.size * options.scale) if job.name.endswith("{:,} rows") else job.size
            for size in (usual, 10 * usual):
                (spec, table), saves = prepared(job, size, folder), job.then is predict
                arguments = ["run", spec, "--format", job.formats, "--trust", *["--save-model"] * saves]
                (command,) = measure([[COMMAND, *arguments]], rounds=1, statuses=(0, 1))
                started, out = time.perf_counter(), folder / f"{number}-{size}"
                result = run(spec, data=table, out=out, formats=job.formats.split(","), save_model=saves)
                seconds = time.perf_counter() - started
                further = job.then(result.folder, folder / f"data.{job.suffix}")
                (then,) = measure([[COMMAND, *further]], rounds=1)
                cells = job.name.format(size), command, f"{seconds:.2f} s", f"`{further[0]}`: {then.seconds:.2f} s"
                print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    main()
