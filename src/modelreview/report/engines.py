"""What is slow to start, and can load in worker processes while the figures are computed.

A thread would not do: vl-convert holds the GIL while it starts, and importing WeasyPrint is all Python.
"""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from contextvars import ContextVar
from importlib import import_module
from typing import Any

from modelreview.core.documents import FORMATS, EngineName
from modelreview.core.system.worker import Worker

# Each engine's module, and the library whose start a worker hides.
_ENGINES = {
    "pages": ("modelreview.report.formats.pages", "vl_convert"),
    "charts": ("modelreview.report.charts.vega", "vl_convert"),
    "typesetter": ("modelreview.report.formats.typesetter", "weasyprint"),
}
_workers: ContextVar[Mapping[EngineName, Worker]] = ContextVar("workers")


def engines_of(formats: Iterable[str]) -> set[EngineName]:
    """The engine "pages" draws its own charts. Where another format needs them too, they are drawn once for both."""
    wanted = {engine for name in formats if name in FORMATS for engine in FORMATS[name].engines}
    return wanted - {"pages"} if "charts" in wanted else wanted


@contextmanager
def warm_up(engines: Iterable[EngineName]) -> Iterator[None]:
    """Inside this, the engines run in workers, which end with it. Without it they run here."""
    cold = [name for name in engines if _ENGINES[name][1] not in sys.modules]
    with ExitStack() as stack:
        started = {name: stack.enter_context(closing(Worker(_ENGINES[name][0], quiet=True))) for name in cold}
        stack.callback(_workers.reset, _workers.set(started))
        yield


def submit(engine: EngineName, function: str, *arguments: Any) -> Callable[[], Any]:
    """Starts a function of the engine's module. Call what this returns for the answer, before submitting another."""
    if worker := _workers.get({}).get(engine):
        worker.submit(function, *arguments)
        return worker.answer
    return lambda: getattr(import_module(_ENGINES[engine][0]), function)(*arguments)
