"""Does what procedures ask for: from the cache where it can, and otherwise here or on a cluster."""

import math
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from typing import Protocol, TypeVar

from modelreview.core.errors import import_extra
from modelreview.core.progress import Progress
from modelreview.modeling.execution.cache import FitCache
from modelreview.modeling.execution.jobs import FitResult, Job
from modelreview.modeling.execution.local import local_executor
from modelreview.modeling.execution.procedure import Procedure, Request
from modelreview.modeling.execution.settings import Settings
from modelreview.modeling.execution.workload import Workload
from modelreview.modeling.outputs import on_one_core

T = TypeVar("T")


class _Executor(Protocol):
    def run(self, jobs: Sequence[Job]) -> Generator[tuple[int, list[FitResult]]]: ...


@dataclass(frozen=True)
class Engine:
    workload: Workload
    cache: FitCache | None
    executor: _Executor
    progress: Progress

    def complete(self, procedure: Procedure[T]) -> T:
        while True:
            try:
                requests = next(procedure)
            except StopIteration as end:
                return end.value
            self._round(requests)

    def _round(self, requests: list[Request]) -> None:
        missing = []
        for request in requests:
            key = self.cache.key(request.job) if self.cache else ""
            if fits := self.cache and self.cache.get(key):
                self._deliver(request, fits)
            else:
                missing.append((key, request))
        # Long jobs first. Those of about one length stay in order, so that a candidate's folds end close together.
        missing.sort(key=lambda entry: -round(4 * math.log2(sum(entry[1].job.effort(self.workload.width)))))
        with closing(self.executor.run([request.job for _, request in missing])) as finished:
            for number, fits in finished:
                key, request = missing[number]
                if self.cache:
                    self.cache.put(key, fits)
                self._deliver(request, fits)

    def _deliver(self, request: Request, fits: list[FitResult]) -> None:
        request.deliver(fits)
        self.progress.advance(request.job.fits)


@contextmanager
def started(workload: Workload, paths: Sequence[str], settings: Settings, progress: Progress) -> Iterator[Engine]:
    cache = FitCache(settings.cache, workload) if settings.cache else None
    with on_one_core(), ExitStack() as stack:
        if cache:
            stack.callback(cache.trim)
        executor: _Executor
        if settings.cluster:
            import_extra("distributed", "dask")
            from modelreview.modeling.execution.dask import DaskExecutor

            executor = stack.enter_context(closing(DaskExecutor(settings.cluster, workload, paths)))
        else:
            executor = stack.enter_context(local_executor(workload, settings.jobs))
        yield Engine(workload, cache, executor, progress)
