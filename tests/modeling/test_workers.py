import json
import signal
import subprocess
from contextlib import suppress

import psutil
import pytest
from helpers import COMMAND

from modelreview.core.errors import ReviewError
from modelreview.modeling.execution import local
from modelreview.modeling.execution.head_start import head_start, waiting_workers

MODELS = {
    "forest": {"type": "random_forest", "tune": {"n_estimators": [3, 6]}},
    "liblinear": {"type": "logistic_regression", "params": {"solver": "liblinear", "l1_ratio": 1}},
    "network": {"type": "mlp", "params": {"max_iter": 5}},
}
RUN = [*COMMAND, "run", "spec.yaml", "--trust", "--format", "json", "--json", "--jobs"]


def test_figures_are_the_same_in_one_thread_two_threads_and_processes(fitted, synthetic, same_answers, monkeypatch):
    keys = {"table": synthetic()[0], "models": MODELS, "diagnostics": {"importance": True}}
    started, worker = [], local.Worker
    monkeypatch.setattr(local, "Worker", lambda *arguments: started.append(worker(*arguments)) or started[-1])
    before, alone = set(psutil.Process().children()), fitted(**keys)
    same_answers(alone, fitted(**keys, jobs=2))
    assert not started  # the work is small
    monkeypatch.setattr(local, "_WORTH_A_PROCESS", 0)
    same_answers(alone, fitted(**keys, jobs=2))
    assert started and set(psutil.Process().children()) <= before


def test_a_dead_worker_is_replaced_and_one_that_keeps_dying_is_told(fitted, watched, same_answers):
    before, alone = set(psutil.Process().children()), fitted(**watched.keys, trust=True)
    (watched.folder / "die once").touch()
    same_answers(alone, fitted(**watched.keys, trust=True, jobs=2))
    assert not (watched.folder / "die once").exists()
    (watched.folder / "die always").touch()
    with pytest.raises(ReviewError, match=r"worker process died \(SIGKILL\) each time it fitted watched_model"):
        fitted(**watched.keys, trust=True, jobs=2)
    assert set(psutil.Process().children()) <= before


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT, signal.SIGKILL], ids=lambda stop: stop.name)
def test_a_stopped_search_leaves_no_worker_and_resumes(watched, stop):
    (watched.folder / "hang").touch()
    with subprocess.Popen([*RUN, "2"], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as run:
        try:
            workers = [psutil.Process(pid) for pid in watched.wait_for_hanging(2)]
            run.send_signal(stop)
            said = run.communicate(timeout=60)[1]  # which also waits for every process that shares the pipe
        finally:
            run.kill()
    assert run.returncode == (-stop if stop == signal.SIGKILL else 3) and "Traceback" not in said
    for worker in psutil.wait_procs(workers, timeout=1)[1]:
        with suppress(psutil.NoSuchProcess):
            assert worker.status() == psutil.STATUS_ZOMBIE
    if stop == signal.SIGKILL:
        (watched.folder / "hang").unlink()
        kept, before = len(list(watched.folder.glob("reports/spec/.cache/*.npz"))), watched.fits
        resumed = subprocess.run([*RUN, "1"], capture_output=True, check=True)
        assert json.loads(resumed.stdout)["models"]["m"]["params"]["shrink"] == 1
        assert kept and watched.fits - before == 11 - kept


def test_a_search_over_boosting_takes_up_the_worker_that_had_a_head_start(
    planned, fitted, synthetic, same_answers, jobs_run
):
    model = {"type": "hist_gradient_boosting", "params": {"max_iter": 5}, "tune": {"learning_rate": [0.1, 0.3]}}
    table = synthetic()[0]
    with head_start(planned(table, model).spec, 2, None):
        early = fitted(table, model, jobs=2)
        assert len(jobs_run) < 11 and not waiting_workers()
    same_answers(early, fitted(table, model))
