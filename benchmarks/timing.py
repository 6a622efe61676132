"""Whole processes, timed in turn, each in a new folder so that no cache is warm."""

import contextlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

COMMAND = str(Path(sys.executable).with_name("modelreview"))
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
_BETWEEN_SAMPLES = 0.04


@dataclass(frozen=True)
class Cost:
    seconds: float
    mebibytes: float  # the peak of the process and all its children together
    cpu_seconds: float  # of the process and the children that it waited for

    def __str__(self):
        return f"{self.seconds:.2f} s, {self.mebibytes:,.0f} MiB"


def write_spec(path, **keys):
    path.write_text(json.dumps({"task": "classification", **keys}, default=str))
    return path


def _children_cpu():
    times = os.times()
    return times.children_user + times.children_system


def _run(command, statuses, *, watched):
    peak, ended = 0, threading.Event()

    def sample():
        nonlocal peak
        while not ended.wait(_BETWEEN_SAMPLES if peak else 0.02):
            with contextlib.suppress(psutil.Error):
                process = psutil.Process(child.pid)
                peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))

    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as output:
        started, cpu = time.perf_counter(), _children_cpu()
        child = subprocess.Popen(
            list(map(str, command)), cwd=folder, env=ENVIRONMENT, stdout=output, stderr=subprocess.STDOUT
        )
        if watched:
            threading.Thread(target=sample, daemon=True).start()
        status = child.wait()
        seconds = time.perf_counter() - started
        ended.set()
        if status not in statuses:
            output.seek(0)
            sys.exit(f"{command} ended with {status}:\n{output.read().decode()}")
        return seconds, peak / 2**20, _children_cpu() - cpu


def measure(commands, rounds, statuses=(0,)):
    """Each command's median times over the rounds. Watching memory takes from a core, so only the first does it."""
    runs = [[_run(command, statuses, watched=not number) for command in commands] for number in range(rounds)]
    columns = (zip(*own, strict=True) for own in zip(*runs, strict=True))
    return [Cost(statistics.median(seconds), peaks[0], statistics.median(cpu)) for seconds, peaks, cpu in columns]
