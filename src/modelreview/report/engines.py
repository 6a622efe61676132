"""The two libraries that are slow to start, which can load in helper processes while the figures are computed.

A thread would not do: vl-convert holds the GIL while it starts, and importing WeasyPrint is all Python. Nor would
multiprocessing, which runs the caller's script again.
"""

import gc
import os
import pickle
import subprocess
import sys
import tempfile
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from importlib import import_module
from typing import Any

from modelreview.core.documents import FORMATS, EngineName
from modelreview.core.errors import ReviewError

_MODULES = {"charts": "modelreview.report.charts.vega", "typesetter": "modelreview.report.formats.typesetter"}
_helpers: ContextVar[Mapping[EngineName, "subprocess.Popen[bytes]"]] = ContextVar("helpers")


@contextmanager
def warm_up(formats: Iterable[str]) -> Iterator[None]:
    """Inside this, the formats' engines run in helpers, which end with it. Without it they run here."""
    wanted = {engine for name in formats if name in FORMATS for engine in FORMATS[name].engines}
    with ExitStack() as stack:
        started = {name: stack.enter_context(_helper(name)) for name in wanted if _MODULES[name] not in sys.modules}
        stack.callback(_helpers.reset, _helpers.set(started))
        yield


def submit(engine: EngineName, function: str, *arguments: Any) -> Callable[[], Any]:
    """Starts a function of the engine's module. Call what this returns for the answer, before submitting another."""
    helper = _helpers.get({}).get(engine)
    if helper is None:
        return lambda: getattr(import_module(_MODULES[engine]), function)(*arguments)

    def answer() -> Any:
        assert helper.stdout
        try:
            answered = pickle.load(helper.stdout)
        except (EOFError, pickle.UnpicklingError) as error:
            raise ReviewError(f"The process that draws the report ended early, with status {helper.wait()}.") from error
        if isinstance(answered, Exception):
            raise answered
        return answered

    assert helper.stdin
    with suppress(BrokenPipeError):  # `answer` tells of it
        pickle.dump((function, arguments), helper.stdin)
        helper.stdin.flush()
    return answer


@contextmanager
def _helper(engine: EngineName) -> Iterator["subprocess.Popen[bytes]"]:
    with tempfile.TemporaryDirectory(prefix="modelreview-", ignore_cleanup_errors=True) as scratch:
        process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve({engine!r})"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path), "TMPDIR": scratch},
        )
        try:
            yield process
        finally:
            process.kill()
            process.communicate()


def serve(engine: EngineName) -> None:
    """A helper's whole life. If its parent dies, its input ends, and so does it."""
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a library prints must not mix with the answer.
    gc.disable()  # The process is short-lived, and layout makes many objects.
    with suppress(Exception):  # The first call meets the same fault, and reports it.
        import_module(_MODULES[engine]).warm()
    while True:
        function, arguments = pickle.load(sys.stdin.buffer)
        try:
            answer = submit(engine, function, *arguments)()
        except Exception as error:
            # Not every exception survives pickling.
            answer = error if isinstance(error, ReviewError) else RuntimeError(f"{type(error).__name__}: {error}")
            answer.add_note(traceback.format_exc())
        pickle.dump(answer, answers)
        answers.flush()
