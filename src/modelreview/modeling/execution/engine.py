"""Does what procedures ask for: from the cache where it can, and otherwise here or on a cluster."""

import math
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Protocol, TypeVar

from joblib import cpu_count
from threadpoolctl import threadpool_limits

from modelreview.core.errors import import_extra
from modelreview.core.progress import Progress
from modelreview.modeling.execution.cache import FitCache
from modelreview.modeling.execution.jobs import Job, Outcome
from modelreview.modeling.execution.local import Lanes
from modelreview.modeling.execution.procedure import Procedure, Request
from modelreview.modeling.execution.settings import Settings
from modelreview.modeling.execution.workload import Workload

T = TypeVar("T")


class _Executor(Protocol):
    def run(self, jobs: Sequence[Job]) -> Iterator[tuple[int, list[Outcome]]]: ...
    def close(self, *, wait: bool) -> None: ...


class Engine:
    def __init__(self, workload: Workload, executor: _Executor, cache: FitCache | None, progress: Progress) -> None:
        self._workload, self._executor, self._cache, self._progress = workload, executor, cache, progress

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
            key = self._cache.key(request.job) if self._cache else ""
            if outcomes := self._cache and self._cache.get(key):
                self._deliver(request, outcomes)
            else:
                missing.append((key, request))
        # Long jobs first. Those of about one length stay in order, so that a candidate's folds end close together.
        missing.sort(key=lambda entry: -round(4 * math.log2(sum(entry[1].job.effort(self._workload.width)))))
        for number, outcomes in self._executor.run([request.job for _, request in missing]):
            key, request = missing[number]
            if self._cache:
                self._cache.put(key, outcomes)
            self._deliver(request, outcomes)

    def _deliver(self, request: Request, outcomes: list[Outcome]) -> None:
        request.deliver(outcomes)
        self._progress.advance(request.job.fits)


@contextmanager
def started(workload: Workload, paths: Sequence[str], settings: Settings, progress: Progress) -> Iterator[Engine]:
    cache = FitCache(settings.cache, workload) if settings.cache else None
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        # scikit-learn swaps the filters about in every thread, so that they alone would let warnings through.
        warnings.showwarning = lambda *_, **__: None
        executor: _Executor
        if settings.cluster:
            import_extra("distributed", "dask")
            from modelreview.modeling.execution.dask import Cluster

            executor = Cluster(settings.cluster, workload, paths)
        else:
            executor = Lanes(workload, settings.jobs or cpu_count())  # cpu_count respects a container's limit
        interrupted = False
        try:
            yield Engine(workload, executor, cache, progress)
        except KeyboardInterrupt:
            interrupted = True
            raise
        finally:
            executor.close(wait=not interrupted)
            if cache:
                cache.trim()
