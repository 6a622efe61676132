"""The hard situations of benchmarks/interval_coverage.py, on few trials. The limits allow for that."""

import importlib
from dataclasses import replace

import pytest
from helpers import ROOT

from modelreview.analysis.intervals.units import LIGHT


@pytest.fixture
def simulated(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    benchmark = importlib.import_module("interval_coverage")

    def simulate(table, name, question, metrics):
        (scenario,) = (each for each in benchmark.TABLES[table] if each.name == name)
        scenario = replace(scenario, metrics=metrics, questions=(getattr(benchmark, question),), effort=LIGHT)
        shares = benchmark.simulate(scenario, trials=150, population=400_000)
        assert len(shares) == len(metrics)
        return shares.values()

    return simulate


@pytest.mark.parametrize(
    ("table", "name", "metrics"),
    [
        ("Two classes", "About 5 events, AUC 0.86", ("roc_auc", "ks", "f1")),
        ("Two classes", "About 10 events, AUC 0.98", ("roc_auc", "ks", "average_precision")),
        ("Two classes", "Out of fold: 200 rows, 20 useless inputs", ("roc_auc",)),
        ("Regression", "Six months, each with a shock", ("bias",)),
        ("Regression", "The same, with daily dates", ("bias",)),
        ("Regression", "A panel of 100 by twelve months", ("bias",)),
    ],
)
def test_intervals_hold_the_truth(simulated, table, name, metrics):
    assert min(simulated(table, name, "COVERED", metrics)) >= 90


@pytest.mark.parametrize(
    ("table", "name", "metrics"),
    [
        ("Two classes", "About 20 events, AUC 0.9, one model blind to some", ("roc_auc",)),
        ("Two classes", "About 5 events, AUC 0.86", ("log_loss",)),
        ("Regression", "200 rows, unequal tails", ("rmse", "r2")),
    ],
)
def test_equal_models_are_seldom_called_different(simulated, table, name, metrics):
    assert max(simulated(table, name, "DIFFERENT", metrics)) <= 8
