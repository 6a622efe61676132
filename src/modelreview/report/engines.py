"""The two libraries that are slow to start, which can load in worker processes while the figures are computed.

A thread would not do: vl-convert holds the GIL while it starts, and importing WeasyPrint is all Python.
"""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from contextvars import ContextVar
from importlib import import_module
from typing import Any

from modelreview.core.documents import FORMATS, EngineName
from modelreview.core.worker import Worker

_MODULES = {"charts": "modelreview.report.charts.vega", "typesetter": "modelreview.report.formats.typesetter"}
_workers: ContextVar[Mapping[EngineName, Worker]] = ContextVar("workers")


@contextmanager
def warm_up(formats: Iterable[str]) -> Iterator[None]:
    """Inside this, the formats' engines run in workers, which end with it. Without it they run here."""
    wanted = {engine for name in formats if name in FORMATS for engine in FORMATS[name].engines}
    cold = [name for name in wanted if _MODULES[name] not in sys.modules]
    with ExitStack() as stack:
        started = {name: stack.enter_context(closing(Worker(_MODULES[name], quiet=True))) for name in cold}
        stack.callback(_workers.reset, _workers.set(started))
        yield


def submit(engine: EngineName, function: str, *arguments: Any) -> Callable[[], Any]:
    """Starts a function of the engine's module. Call what this returns for the answer, before submitting another."""
    if worker := _workers.get({}).get(engine):
        worker.submit(function, *arguments)
        return worker.answer
    return lambda: getattr(import_module(_MODULES[engine]), function)(*arguments)
