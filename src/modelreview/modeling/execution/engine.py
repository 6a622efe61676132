"""A search is a generator that asks for a round of jobs at a time, so that many searches can share the cores.

The engine does the jobs: from the cache where it can, and otherwise here or on a cluster.
"""

import math
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from modelreview.core.errors import import_extra
from modelreview.core.progress import Progress
from modelreview.modeling.context import Settings
from modelreview.modeling.execution.cache import FitCache
from modelreview.modeling.execution.jobs import Job, JobResult
from modelreview.modeling.execution.local import local_executor
from modelreview.modeling.execution.workload import Workload
from modelreview.modeling.outputs import on_one_core

T = TypeVar("T")


@dataclass(frozen=True)
class Request:
    job: Job
    deliver: Callable[[list[JobResult]], None]  # called as soon as the job ends, so that fits need not pile up


# It is resumed when every request of the round has been delivered.
Procedure = Generator[list[Request], None, T]


def results_of(jobs: Sequence[Job]) -> Procedure[list[JobResult]]:
    """For jobs of one candidate each."""
    found: list[list[JobResult]] = [[] for _ in jobs]
    yield [Request(job, place.extend) for job, place in zip(jobs, found, strict=True)]
    return [fit for (fit,) in found]


def together(procedures: Sequence[Procedure[T]]) -> Procedure[list[T]]:
    """Runs them in step, with their rounds merged."""
    results: list[Any] = [None] * len(procedures)
    running = dict(enumerate(procedures))
    while running:
        requests = []
        for index, procedure in list(running.items()):
            try:
                requests += next(procedure)
            except StopIteration as end:
                results[index] = end.value
                del running[index]
        if running:
            yield requests
    return results


@dataclass(frozen=True)
class Engine:
    workload: Workload
    cache: FitCache | None
    run: Callable[[Sequence[Job]], Generator[tuple[int, list[JobResult]]]]  # an executor's: results as they come
    progress: Progress
    cores: int = 1  # of this machine, where the jobs run on it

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
        missing.sort(key=lambda entry: -round(4 * math.log2(sum(entry[1].job.effort(self.workload)))))
        with closing(self.run([request.job for _, request in missing])) as finished:
            for number, fits in finished:
                key, request = missing[number]
                if self.cache:
                    self.cache.put(key, fits)
                self._deliver(request, fits)

    def _deliver(self, request: Request, fits: list[JobResult]) -> None:
        request.deliver(fits)
        self.progress.advance(request.job.fits)


@contextmanager
def started(workload: Workload, paths: Sequence[str], settings: Settings, progress: Progress) -> Iterator[Engine]:
    cache = FitCache(settings.cache, workload) if settings.cache else None
    with on_one_core(), ExitStack() as stack:
        if cache:
            stack.callback(cache.trim)
        cores = 1
        if settings.cluster:
            import_extra("distributed", "dask")
            from modelreview.modeling.execution.dask import DaskExecutor

            run = stack.enter_context(closing(DaskExecutor(settings.cluster, workload, paths))).run
        else:
            executor = stack.enter_context(local_executor(workload, settings.jobs))
            run, cores = executor.run, executor.cores
        yield Engine(workload, cache, run, progress, cores)
