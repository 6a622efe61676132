"""A process that does jobs for one thread of a review, and that cannot outlive it.

joblib's own process pool starts two resource trackers, which no public call stops, and its workers survive a killed
parent.
"""

import ctypes
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import warnings
from contextlib import suppress
from typing import IO, Any

from modelreview.modeling.execution.jobs import Job, JobResult, run_remotely
from modelreview.modeling.execution.workload import Workload

_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"
_PR_SET_PDEATHSIG = 1
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class WorkerDiedError(Exception):
    pass


class Worker:
    def __init__(self, workload: Workload) -> None:
        # In a session of its own, Ctrl-C reaches only the review, which then ends the worker.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ONE_THREAD,
            start_new_session=True,
        )
        self._unsent: list[Any] = [workload]

    def run(self, job: Job) -> list[JobResult]:
        requests, replies = self._process.stdin, self._process.stdout
        assert requests is not None and replies is not None
        try:
            for message in (*self._unsent, job):
                _send(message, requests)
            self._unsent = []
            return pickle.load(replies)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError) as error:
            self.stop()
            code = self._process.returncode
            raise WorkerDiedError(signal.Signals(-code).name if code < 0 else f"exit status {code}") from error

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()
        for pipe in filter(None, (self._process.stdin, self._process.stdout)):
            with suppress(OSError):
                pipe.close()


def _send(message: Any, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


def serve() -> None:
    if sys.platform == "linux":  # works even while compiled code keeps the thread below from running
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # what an estimator prints must not get among the replies
    warnings.simplefilter("ignore")
    received: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def listen() -> None:
        try:
            while True:
                received.put(pickle.load(requests))
        finally:  # the pipe closes however the review ends
            os._exit(1)

    threading.Thread(target=listen, daemon=True).start()
    workload = received.get()
    while True:
        _send(run_remotely(workload, received.get()), replies)
