"""Real processes that are stopped, starved or crowded, beside a run that must survive them."""

import json
import os
import resource
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager, suppress

import psutil
import pytest
from commands import call, contents, run, runs_in, write_review
from helpers import COMMAND

ESTIMATORS = """\
import os, pathlib, signal, time
from sklearn.dummy import DummyClassifier

class Stuck(DummyClassifier):
    def fit(self, X, y):
        pathlib.Path(f"fitting-{os.getpid()}").touch()
        time.sleep(100)

class Dying(DummyClassifier):
    def fit(self, X, y):
        os.kill(os.getpid(), signal.SIGKILL)
"""


def fitting(estimator):
    return ["--trust", "--jobs", "2", "--set", f"models.own.type=estimators.{estimator}"]


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    project = tmp_path_factory.mktemp("project")
    (project / "estimators.py").write_text(ESTIMATORS)
    run(write_review(project), "--format", "html")
    assert (project / "out" / "latest.html").exists()
    return project


@pytest.fixture
def project(original, tmp_path):
    return shutil.copytree(original, tmp_path / "project")


@contextmanager
def started(project, *options, formats="json", **how):
    """A run in a process group of its own, as a shell or a scheduler starts it."""
    with subprocess.Popen(
        [*COMMAND, "run", "scores.yaml", "--out", "out", "--format", formats, *options],
        cwd=project,
        env={**os.environ, "PYTHONPATH": str(project)},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        **how,
    ) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def wait_for(condition, process=None, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        assert process is None or process.poll() is None, process.stderr.read()
        time.sleep(0.01)
    return found


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def ends_cleanly(process, stop):
    """Call `stop`, see every process of the run go, and return what the run said."""
    family = psutil.Process(process.pid).children(recursive=True)
    stop()
    process.wait(30)
    wait_for(lambda: not any(map(is_alive, family)), seconds=30)
    said = process.stderr.read()
    assert "Traceback" not in said
    return said


@pytest.mark.parametrize(
    ("send", "number", "status"),
    [(os.kill, signal.SIGTERM, 3), (os.killpg, signal.SIGINT, 3), (os.kill, signal.SIGKILL, -signal.SIGKILL)],
    ids=["SIGTERM", "Ctrl-C", "kill -9"],
)
def test_a_signal_while_fitting(project, send, number, status):
    before = contents(project / "out")
    with started(project, *fitting("Stuck")) as process:
        wait_for(lambda: list(project.glob("fitting-*")), process)
        said = ends_cleanly(process, lambda: send(process.pid, number))
    assert process.returncode == status
    assert number == signal.SIGKILL or f"Stopped by {number.name}" in said
    assert contents(project / "out") == before


def test_a_worker_that_keeps_dying(project):
    before = contents(project / "out")
    with started(project, *fitting("Dying")) as process:
        said = process.communicate(timeout=60)[1]  # this ends only once no worker holds the pipe
    assert (process.returncode, "worker" in said, "Traceback" in said) == (3, True, False)
    assert contents(project / "out") == before


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL], ids=["SIGTERM", "kill -9"])
def test_a_signal_while_writing(project, number):
    out = project / "out"
    before = contents(out)
    with started(project, formats="html") as process:
        wait_for(lambda: list(out.glob(".work/*/run/spec.yaml")), process)
        ends_cleanly(process, lambda: process.send_signal(number))
    assert contents(out) == before
    assert len(runs_in(out)) == 1
    assert bool(list(out.glob(".work/*/run"))) == (number == signal.SIGKILL)
    _, result, _ = run(project / "scores.yaml")
    assert (len(result["history"]["runs"]), result["history"]["damaged"]) == (1, [])
    assert not list(out.glob(".work/*/run"))


def test_a_full_disk(project, monkeypatch):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")  # the cap would leave truncated .pyc files behind

    def allow_only_small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    before = contents(project / "out")
    with started(project, preexec_fn=allow_only_small_files) as process:
        said = process.communicate(timeout=60)[1]
    assert (process.returncode, "cannot write the run in out" in said, "Traceback" in said) == (3, True, False)
    assert contents(project / "out") == before
    assert not list(project.glob("out/.work/*/run"))


def test_runs_at_once_all_succeed(project):
    out = project / "out"
    with started(project) as first, started(project) as second, started(project) as third:
        for process in (first, second, third):
            assert process.wait(60) == 0, process.stderr.read()
    assert [call("verify", folder).returncode for folder in runs_in(out)] == [0] * 4
    assert len(json.loads(call("history", out, "--json").stdout)) == 4
    assert all(folder.name in (out / "index.html").read_text(encoding="utf-8") for folder in runs_in(out))
