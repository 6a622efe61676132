"""Whole processes, timed in turn, each in a new folder so that no cache is warm."""

import contextlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

COMMAND = str(Path(sys.executable).with_name("modelreview"))
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}


@dataclass(frozen=True)
class Cost:
    seconds: float
    mebibytes: float

    def __str__(self):
        return f"{self.seconds:.2f} s, {self.mebibytes:,.0f} MiB"


def write_spec(path, **keys):
    path.write_text(json.dumps({"task": "classification", **keys}, default=str))
    return path


def _run(command, statuses, while_running=None):
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as output:
        started = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)), cwd=folder, env=ENVIRONMENT, stdout=output, stderr=subprocess.STDOUT
        )
        while while_running and process.poll() is None:
            while_running(process)
        status = process.wait()
        seconds = time.perf_counter() - started
        if status not in statuses:
            output.seek(0)
            sys.exit(f"{command} ended with {status}:\n{output.read().decode()}")
        return seconds


def _peak_memory(command, statuses):
    """Of the process and all its children together. Sampling takes time, so this run is not timed."""
    peak = 0

    def sample(process):
        nonlocal peak
        with contextlib.suppress(psutil.Error):
            parent = psutil.Process(process.pid)
            peak = max(peak, sum(each.memory_info().rss for each in (parent, *parent.children(recursive=True))))
        time.sleep(0.005)

    _run(command, statuses, sample)
    return peak / 2**20


def measure(commands, rounds, statuses=(0,)):
    """The median time of each command over the rounds, and its peak memory."""
    peaks = [_peak_memory(command, statuses) for command in commands]
    times = [[_run(command, statuses) for command in commands] for _ in range(rounds)]
    return [Cost(statistics.median(seconds), peak) for *seconds, peak in zip(*times, peaks, strict=True)]
