"""Seeded combinations of the spec's keys on small, awkward tables end in a report or in a refusal."""

import json
import os
import random
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from helpers import review

from modelreview import InputError


def table_for(task, pick, generator):
    rows = pick([3, 8, 25, 60, 60, 200, 200])
    x = generator.normal(size=rows) * pick([1, 1, 1e-9, 1e12])
    signal = x / x.std() + pick([0, 1, 1]) * generator.normal(size=rows)
    y = {
        "binary": (signal > pick([0, 0, 1.5, 9])).astype(int),
        "multiclass": np.array(["low", "mid", "high"])[np.digitize(signal, [-0.5, pick([0.5, 2])])],
        "regression": pick([signal, signal.round(), np.exp(3 * signal), np.full(rows, 2.5)]),
        "clustering": (signal > 0).astype(int),
    }[task]
    chance = 1 / (1 + np.exp(-x / x.std()))
    chance = pick([chance, chance.round(1), chance.round(), np.full(rows, 0.3)])
    return pl.DataFrame(
        {
            "x": x,
            "gappy": np.where(generator.random(rows) < pick([0.1, 0.95]), np.nan, generator.normal(size=rows)),
            "kind": [pick(["a", "a", "b", "<b>c", None]) for _ in range(rows)],
            "g": generator.integers(pick([1, 3, 30]), size=rows),
            "day": [date(2026, 1, 1) + timedelta(int(day)) for day in generator.integers(pick([1, 90]), size=rows)],
            "w": generator.integers(pick([0, 1]), 4, size=rows),
            "p": chance,
            "low": (1 - chance) * 0.7,
            "mid": (1 - chance) * 0.3,
            "guess": pick([y, y[::-1]]),
            "y": pl.Series(y).scatter(range(0, rows, 7), None) if pick([0, 0, 1]) else y,
        },
        nan_to_null=True,
    )


def spec_for(task, pick, reference):
    def sometimes(**keys):
        return {name: value for name, value in keys.items() if pick([0, 0, 0, 1])}

    data = {"target": "y", "features": ["x", "gappy", "kind"], **sometimes(group="g")}
    if task == "clustering":
        model = pick(
            [{"type": "kmeans", "tune": {"n_clusters": [2, 3]}}, {"type": "dbscan"}, {"type": "agglomerative"}]
        )
        return {"task": task, "data": data, "models": {"m": model}, **sometimes(reference=reference)}
    data |= sometimes(weight="w") | pick([{}, {}, {"time": "day", "period": "month"}])
    models = [{"type": "decision_tree", "tune": {"max_depth": [1, 3]}}, {"type": "svm"}, {"prediction": "guess"}]
    models += {
        "binary": [{"probability": "p"}, {"score": "x", "higher_is": "negative"}],
        "multiclass": [{"probability": {"low": "low", "mid": "mid", "high": "p"}}],
        "regression": [{"prediction": "p"}],
    }[task]
    metric = pick(
        {
            "binary": ["f1", "ks", "brier"],
            "multiclass": ["kappa", "roc_auc_ovo"],
            "regression": ["r2", "bias", "median_ae"],
        }[task]
    )
    gates = [
        {"min": 0.1, "confident": True},
        {"beats": "baseline"},
        {"max": 2, "each": "kind"},
        {"max_gap": 1, "between": "x"},
    ]
    spec = sometimes(
        metric=metric,
        slices=["kind", "gappy", ["g", "kind"], "day"],
        reference=reference,
        gates=[{"metric": metric, **pick(gates)}, {"drift": "psi", "max": 0.2}],
        report={"sample_rows": 3, "worst_errors": 3},
    )
    spec |= pick(
        [
            {},
            {},
            {"split": {"test": 0}},
            {"split": {"validation": 0.3}},
            {"split": {"test": 0.3}, "cv": {"folds": 2, "repeats": 2}},
        ]
    )
    if task == "binary":
        spec |= sometimes(
            threshold=pick([0.2, {"maximize": "f1"}, {"costs": {"false_negative": 5, "false_positive": 1}}])
        )
    models = {f"m{number}": pick(models) for number in range(pick([1, 2]))}
    return spec | {"task": task if task == "regression" else "classification", "data": data, "models": models}


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("seed", range(int(os.environ.get("REVIEWS", "60"))))
def test_a_review_ends_in_a_report_or_a_refusal(seed, tmp_path):
    pick, generator = random.Random(seed).choice, np.random.default_rng(seed)
    task = pick(["binary", "binary", "multiclass", "regression", "regression", "clustering"])
    table_for(task, pick, generator).write_parquet(tmp_path / "reference.parquet")
    spec, table = spec_for(task, pick, {"path": str(tmp_path / "reference.parquet")}), table_for(task, pick, generator)
    try:
        result, folder = review(spec, table, out=tmp_path / "out", cache=False, formats=["md" if seed % 4 else "html"])
    except InputError as error:
        assert all(problem.key or problem.place for problem in error.problems)
        return
    for model in result["models"].values():
        for figure in model["test"].values():
            assert figure["value"] is not None or figure["reason"]
            assert figure.get("low") is None or figure["low"] <= figure["value"] <= figure["high"]
    assert "nan" not in json.dumps(result["findings"]).split()
    assert next(folder.glob("report.*")).stat().st_size
