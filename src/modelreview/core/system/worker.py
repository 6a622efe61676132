"""A process that runs the functions of one module, and that cannot outlive the review.

joblib's process pool starts two resource trackers, which no public call stops, and its workers survive a killed parent.
multiprocessing would run the caller's script again.
"""

import ctypes
import gc
import os
import pickle
import queue
import signal
import subprocess
import sys
import tempfile
import threading
import traceback
import warnings
from contextlib import suppress
from importlib import import_module
from typing import Any

from modelreview.core.errors import ReviewError

_START = f"import sys; sys.path[:] = sys.argv[2:]; from {__name__} import serve; serve(sys.argv[1])"
_PR_SET_PDEATHSIG = 1
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class WorkerDiedError(ReviewError):
    pass


class Worker:
    """The `standing` arguments are sent once, and come first in every call."""

    def __init__(self, module: str, *standing: Any, quiet: bool = False) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="modelreview-", ignore_cleanup_errors=True)
        # In a session of its own, Ctrl-C reaches only the review, which then ends the worker.
        self._process: Any = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, module, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL if quiet else None,
            env=os.environ | _ONE_THREAD | {"TMPDIR": self._scratch.name},
            start_new_session=True,
        )
        self._unsent: list[Any] = [standing]

    def stand_on(self, *standing: Any) -> None:
        """For a worker that was started before its standing arguments were known, and has had no call."""
        self._unsent = [standing]

    def submit(self, function: str, *arguments: Any) -> None:
        messages, self._unsent = [*self._unsent, (function, arguments)], []
        with suppress(OSError, ValueError):  # `answer` tells of it
            for message in messages:
                pickle.dump(message, self._process.stdin, pickle.HIGHEST_PROTOCOL)
            self._process.stdin.flush()

    def answer(self) -> Any:
        try:
            answer = pickle.load(self._process.stdout)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError) as error:
            self.close()
            code = self._process.returncode
            cause = signal.Signals(-code).name if code < 0 else f"exit status {code}"
            raise WorkerDiedError(f"A worker process died ({cause})") from error
        if isinstance(answer, Exception):
            raise answer
        return answer

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        for pipe in (self._process.stdin, self._process.stdout):
            with suppress(OSError):
                pipe.close()
        self._scratch.cleanup()


def serve(module: str) -> None:
    if sys.platform == "linux":  # works even while compiled code keeps the thread below from running
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # what a library prints must not get among the replies
    warnings.simplefilter("ignore")
    gc.set_threshold(200_000, 20, 20)  # imports and page layout make many objects, and hardly any garbage
    with suppress(Exception):  # the module may have no `warm`; any other fault is met again by the first call
        import_module(module).warm()
    received: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def listen() -> None:
        try:
            while True:
                received.put(pickle.load(requests))
        finally:  # the pipe closes however the review ends
            os._exit(1)

    threading.Thread(target=listen, daemon=True).start()
    standing = received.get()
    for function, arguments in iter(received.get, None):
        try:
            answer = getattr(import_module(module), function)(*standing, *arguments)
        except Exception as error:  # not every exception survives pickling
            answer = error if isinstance(error, ReviewError) else RuntimeError(f"{type(error).__name__}: {error}")
            answer.add_note(traceback.format_exc())
        pickle.dump(answer, replies, pickle.HIGHEST_PROTOCOL)
        replies.flush()
