"""A real Dask scheduler and two workers, on loopback."""

import json
import os
import signal
import socket
import subprocess
import sys
import threading
import time

import numpy as np
import pytest
from distributed import Client
from helpers import COMMAND

from modelreview.core.errors import InputError
from modelreview.modeling.execution import dask
from modelreview.modeling.execution.workload import Workload

DASK = [sys.executable, "-m", "dask"]
MODELS = {
    "forest": {"type": "random_forest", "tune": {"n_estimators": [3, 6]}},
    "svm": {"type": "svm", "tune": {"C": [-1, 1, 10]}},
}


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dask")
    quiet = {"cwd": folder, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    local += ["--scheduler-file", "scheduler.json"]
    processes = [subprocess.Popen([*DASK, "scheduler", "--port", "0", *local], **quiet)]
    try:
        for _ in range(2):
            processes.append(subprocess.Popen([*DASK, "worker", "--no-nanny", "--nthreads", "1", *local], **quiet))
        deadline = time.monotonic() + 120
        while not (folder / "scheduler.json").exists() or not (folder / "scheduler.json").stat().st_size:
            assert time.monotonic() < deadline
            time.sleep(0.1)
        found = json.loads((folder / "scheduler.json").read_text())["address"]
        with Client(found, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield found
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_figures_equal_a_local_runs_and_the_data_is_sent_once(fitted, synthetic, same_answers, address, monkeypatch):
    keys = {"table": synthetic()[0], "models": MODELS, "diagnostics": {"importance": True}}
    sent = []
    monkeypatch.setattr(Workload, "__getstate__", lambda self: sent.append(self) or vars(self), raising=False)
    here, there = fitted(**keys), fitted(**keys, cluster=address)
    same_answers(here, there)
    predictor = there.fitted.predictor
    assert np.array_equal(
        predictor.answer(predictor.frame().take(there.plan.test)).score,
        here.predictions(here.fitted.selected).test.score,
    )
    assert len(sent) == 1
    with Client(address, set_as_default=False) as client:
        left = client.run(lambda dask_worker: [name for name in dask_worker.plugins if "modelreview" in name])
    assert list(left.values()) == [[], []]


def test_a_race_stops_the_same_candidates_there(fitted, synthetic, same_answers, address):
    model = {"type": "decision_tree", "tune": {"max_depth": [1, 4, 20]}, "search": {"method": "race"}}
    here, there = (fitted(synthetic(700)[0], model, cluster=cluster) for cluster in (None, address))
    same_answers(here, there)
    assert any(candidate.stopped_after for candidate in there.model().candidates)


def test_other_versions_are_refused(fitted, synthetic, address, monkeypatch):
    version = dask.version
    monkeypatch.setattr(dask, "version", lambda name: "0.9" if name == "scikit-learn" else version(name))
    with pytest.raises(InputError, match=r"the scheduler has scikit-learn 1.*this machine has scikit-learn 0\.9"):
        fitted(synthetic()[0], models=MODELS, cluster=address)


def test_an_absent_scheduler_is_told_in_bounded_time(fitted, synthetic, monkeypatch):
    monkeypatch.setattr(dask, "CONNECT_SECONDS", 1)
    with socket.socket() as reserved:  # bound, and not listening
        reserved.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="--cluster: no Dask scheduler"):
            fitted(synthetic()[0], models=MODELS, cluster=f"tcp://127.0.0.1:{reserved.getsockname()[1]}")


def test_a_worker_killed_midway_changes_no_figure(fitted, watched, same_answers, address, monkeypatch):
    """This and the next come last, as they take the cluster apart."""
    monkeypatch.setattr(dask, "WORKER_SECONDS", 2)
    killed = []

    def kill_one():
        try:
            killed.append(watched.wait_for_hanging(2)[0])
            time.sleep(3)  # a long fit must not be taken for a cluster without workers
            os.kill(killed[0], signal.SIGKILL)
        finally:
            (watched.folder / "hang").unlink()

    (watched.folder / "hang").touch()
    killer = threading.Thread(target=kill_one)
    killer.start()
    run = fitted(**watched.keys, trust=True, cluster=address)
    killer.join()
    assert killed
    same_answers(fitted(**watched.keys, trust=True), run)


def test_a_scheduler_that_dies_midway_is_told_without_a_traceback(watched, address):
    with Client(address, set_as_default=False) as client:
        scheduler = client.run_on_scheduler(os.getpid)
    (watched.folder / "hang").touch()
    arguments = ["run", "spec.yaml", "--trust", "--format", "json", "--cluster", address]
    with subprocess.Popen([*COMMAND, *arguments], stderr=subprocess.PIPE, text=True) as run:
        try:
            watched.wait_for_hanging(1)
            os.kill(scheduler, signal.SIGKILL)
            said = run.communicate(timeout=120)[1]
        finally:
            run.kill()
    assert run.returncode == 3 and "The cluster" in said and "Traceback" not in said
