"""A process that loads an engine while the figures are computed, and then does one job.

A thread would not do: vl-convert holds the GIL while it starts, and importing WeasyPrint is all Python.
"""

import atexit
import contextlib
import gc
import importlib
import os
import pickle
import shutil
import subprocess
import sys
import tempfile
import threading
import traceback
from typing import Any

from modelreview.core.errors import ReviewError

_waiting: dict[str, "_Helper"] = {}
_lock = threading.Lock()


def start(module: str) -> None:
    """Begin to load `module`, which has the functions `warm` and `make`."""
    with _lock:
        if module not in _waiting or not _waiting[module].alive:
            _waiting[module] = _Helper(module)


def make(module: str, *arguments: Any) -> Any:
    """Call the module's `make`: in its helper if one was started, and otherwise here."""
    with _lock:
        helper = _waiting.pop(module, None)
    if helper is None:
        return importlib.import_module(module).make(*arguments)
    try:
        return helper.call(arguments)
    finally:
        helper.stop()


class _Helper:
    def __init__(self, module: str) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="modelreview-", ignore_cleanup_errors=True)
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"import {__name__} as b; b.serve({module!r})"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path), "TMPDIR": self._scratch.name},
        )
        atexit.register(self.stop)

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def call(self, arguments: tuple[Any, ...]) -> Any:
        assert self._process.stdin and self._process.stdout
        try:
            pickle.dump(arguments, self._process.stdin)
            self._process.stdin.flush()
            answer = pickle.load(self._process.stdout)
        except (BrokenPipeError, EOFError, pickle.UnpicklingError) as error:
            status = self._process.wait()
            raise ReviewError(f"The process that draws the report ended early, with status {status}.") from error
        if isinstance(answer, Exception):
            raise answer
        return answer

    def stop(self) -> None:
        atexit.unregister(self.stop)
        with contextlib.suppress(BrokenPipeError), self._process:
            self._process.kill()
        self._process.wait()
        self._scratch.cleanup()


def serve(module: str) -> None:
    """The helper's whole life. If its parent dies, its input ends, and so does it."""
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a library prints must not mix with the answer.
    gc.disable()  # The process is short-lived, and layout makes many objects.
    try:
        with contextlib.suppress(Exception):  # `make` meets the same fault, and reports it.
            importlib.import_module(module).warm()
        arguments = pickle.load(sys.stdin.buffer)
        pickle.dump(_answer(module, arguments), answers)
        answers.flush()
    finally:
        shutil.rmtree(os.environ["TMPDIR"], ignore_errors=True)
        os._exit(0)


def _answer(module: str, arguments: tuple[Any, ...]) -> Any:
    try:
        return importlib.import_module(module).make(*arguments)
    except Exception as error:
        # Not every exception survives pickling.
        failure = error if isinstance(error, ReviewError) else RuntimeError(f"{type(error).__name__}: {error}")
        failure.add_note(traceback.format_exc())
        return failure
