import json
import shutil
import sys
import time
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import pytest

from modelreview import data, modeling
from modelreview.core.progress import Progress
from modelreview.metrics.measure import cross_validated, measure
from modelreview.modeling.execution import local
from modelreview.runner.review_metrics import review_metrics
from modelreview.spec.loader import load_spec


@dataclass
class Run:
    """The fitting stage on its own."""

    spec: Any
    dataset: Any
    plan: Any
    method: Any
    metrics: Any = None
    fitted: Any = None

    def model(self, name="m"):
        return self.fitted.models[name]

    def predictions(self, name="m"):
        return self.fitted.predictions[name]

    def cv(self, metric, name="m"):
        return cross_validated(self.metrics[metric], self.predictions(name).cv)

    def test(self, metric, name="m"):
        return measure(self.metrics[metric], self.predictions(name).test).value

    @property
    def folds(self):
        return [(fold.train, fold.held_out) for fold in self.plan.folds]


def _planned(table=None, model=None, *, trust=False, **keys):
    frame = pl.DataFrame(table) if isinstance(table, dict) else table
    stated = {"task": "classification", "diagnostics": {"importance": False}, "models": {"m": model}, **keys}
    stated["data"] = {"target": "y", **keys.get("data", {})}
    spec = load_spec(stated, [], frame).spec
    dataset, _ = data.load_dataset(spec, frame, as_of=date(2030, 1, 1))
    plan, method = modeling.plan_splits(spec, dataset)
    modeling.check_models(spec, dataset, plan, trust=trust)
    return Run(spec, dataset, plan, method)


def _fitted(table=None, model=None, *, trust=False, jobs=1, cache=None, cluster=None, **keys):
    run = _planned(table, model, trust=trust, **keys)
    run.metrics = review_metrics(run.spec, run.dataset)
    settings = modeling.Settings(jobs=jobs, cache=cache, cluster=cluster, trust=trust)
    first = next(iter(run.metrics.values()))
    run.fitted = modeling.fit_models(run.spec, run.dataset, run.plan, run.metrics, first, settings, Progress())
    return run


def _synthetic(rows=120, columns=4, classes=2, seed=0, signal=1.5):
    """Numbers x0, x1, ... of which the first two bear on y. With `classes=0`, y is a number."""
    random = np.random.default_rng(seed)
    matrix = random.normal(size=(rows, columns))
    y = signal * (matrix[:, 0] - matrix[:, 1] / 2) + random.normal(size=rows)
    if classes:
        y = np.searchsorted(np.quantile(y, np.arange(1, classes) / classes), y)
    return {f"x{index}": column for index, column in enumerate(matrix.T)} | {"y": y}, matrix, y


@pytest.fixture(scope="session")
def planned():
    return _planned


@pytest.fixture(scope="session")
def fitted():
    return _fitted


@pytest.fixture(scope="session")
def synthetic():
    return _synthetic


@dataclass
class Watched:
    """A spec in a folder of its own, whose estimator can be watched and hindered."""

    folder: Path

    @property
    def keys(self):
        model = {"type": "watched_model.Watched", "params": {"folder": str(self.folder)}, "tune": {"shrink": [0.5, 1]}}
        data = {"path": str(self.folder / "rows.csv"), "target": "y"}
        return {"task": "regression", "data": data, "models": {"m": model}}

    @property
    def fits(self):
        return len(list(self.folder.glob("fit.*")))

    def wait_for_hanging(self, count):
        """The ids of the processes that hang."""
        deadline = time.monotonic() + 120
        while len(marks := list(self.folder.glob("hanging.*"))) < count:
            assert time.monotonic() < deadline
            time.sleep(0.05)
        return [int(mark.suffix[1:]) for mark in marks]


@pytest.fixture
def watched(tmp_path, monkeypatch):
    shutil.copy(Path(__file__).with_name("watched_model.py"), tmp_path)
    pl.DataFrame(_synthetic(classes=0)[0]).write_csv(tmp_path / "rows.csv")
    (tmp_path / "spec.yaml").write_text(json.dumps(Watched(tmp_path).keys))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield Watched(tmp_path)
    (tmp_path / "hang").unlink(missing_ok=True)
    sys.modules.pop("watched_model", None)


@pytest.fixture
def jobs_run(monkeypatch):
    """The jobs that were run in this process."""
    done, run_job = [], local.run_job
    monkeypatch.setattr(
        local, "run_job", lambda workload, job, *rest: done.append(job) or run_job(workload, job, *rest)
    )
    return done


@pytest.fixture(scope="session")
def same_answers():
    def check(first, second):
        assert first.fitted.models == second.fitted.models
        for name in first.fitted.models:
            for part in ("train", "cv", "test"):
                one, other = (getattr(run.predictions(name), part) for run in (first, second))
                assert np.array_equal(one.score, other.score) and np.array_equal(one.predicted, other.predicted)

    return check
