"""Jobs on this machine: in joblib's threads, each of which hands its job to a worker process where that pays."""

import threading
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any, Literal

from joblib import Parallel, cpu_count, delayed

from modelreview.core.errors import ReviewError
from modelreview.core.system.worker import Worker, WorkerDiedError
from modelreview.modeling.execution.head_start import JOBS_MODULE, waiting_workers
from modelreview.modeling.execution.jobs import Job, JobResult, run_job
from modelreview.modeling.execution.workload import Workload

_WORTH_A_PROCESS = 1.0  # seconds that threads would lose by taking turns, which is about what a process takes to start
_MUCH_WAITING = 0.1  # of a job's time
# Threads that hand the interpreter to and fro this much are slower than one; sooner, where they do so at every node.
_MOSTLY_WAITING, _IF_INTERPRETED = 0.8, 0.3
_ATTEMPTS = 2

# "alone" is in this process, one at a time. "either" is in this process if no other such job is, and else in a worker.
Where = Literal["thread", "alone", "either", "process"]


class LocalExecutor:
    def __init__(self, workload: Workload, parallel: Parallel) -> None:
        self._workload, self._parallel, self.cores = workload, parallel, parallel.n_jobs
        self._workers = waiting_workers()
        self._idle = list(self._workers)
        for worker in self._workers:
            worker.stand_on(workload)
        self._here, self._hiring = threading.Lock(), threading.Lock()
        self._closed = False
        self._lost_seconds = 0.0

    def run(self, jobs: Sequence[Job]) -> Generator[tuple[int, list[JobResult]]]:
        """Starts the jobs in their order, and yields each one's position and results as it ends."""
        last = len(jobs) % self.cores or self.cores  # the last jobs of a round would leave cores idle
        calls = (
            delayed(self._do)(number, job, where, self.cores // last if number >= len(jobs) - last else 1)
            for number, (job, where) in enumerate(zip(jobs, self._places(jobs), strict=True))
        )
        with closing(self._parallel(calls)) as finished:
            yield from finished

    def _places(self, jobs: Sequence[Job]) -> list[Where]:
        if self.cores == 1 or not all(job.recipes[0].travels for job in jobs):
            return ["alone"] * len(jobs)
        efforts = [job.effort(self._workload) for job in jobs]
        unsafe = [any(recipe.draws_globally for recipe in job.recipes) for job in jobs]
        others = min(self.cores, len(jobs)) - 1
        # A thread waits for the interpreter about as often as the others hold it.
        waits = [
            sum(e) if alone else e.python * min(others * e.python / sum(e), 1)
            for e, alone in zip(efforts, unsafe, strict=True)
        ]
        self._lost_seconds += sum(waits) * others / max(others + 1, 1)
        pays = others > 0 and (bool(self._workers) or self._lost_seconds > _WORTH_A_PROCESS)

        def place(job: Job, wait: float, seconds: float, alone: bool) -> Where:
            if not job.recipes[0].trusted:  # it may not be safe in threads, and its crash is not the review's
                return "process"
            most = _IF_INTERPRETED if job.recipes[0].family.interpreted else _MOSTLY_WAITING
            if not pays and (any(unsafe) or wait > most * seconds):
                return "alone"
            return "process" if alone else "either" if pays and wait > _MUCH_WAITING * seconds else "thread"

        return list(map(place, jobs, waits, map(sum, efforts), unsafe))

    def _do(self, number: int, job: Job, where: Where, threads: int) -> tuple[int, list[JobResult]]:
        effort = job.effort(self._workload)
        threads = threads if effort.compiled >= effort.python else 1
        if where == "thread":
            return number, run_job(self._workload, job, threads)
        if where == "process" or not self._here.acquire(blocking=where == "alone"):
            return number, self._in_worker(job)
        try:
            return number, run_job(self._workload, job, threads)
        finally:
            self._here.release()

    def _in_worker(self, job: Job) -> list[JobResult]:
        cause: Any = None
        for _ in range(_ATTEMPTS):
            with self._hiring:
                if self._closed:
                    break
                if not self._idle:
                    self._workers.append(Worker(JOBS_MODULE, self._workload))
                    self._idle.append(self._workers[-1])
                worker = self._idle.pop()
            try:
                worker.submit("run_remotely", job)
                fits = worker.answer()
            except WorkerDiedError as error:
                cause = error
            else:
                self._idle.append(worker)
                return fits
        raise ReviewError(
            f"{cause} each time it fitted {job.recipes[0].path}. The estimator may have "
            "crashed, or the machine may be short of memory: try a lower --jobs. Finished fits are in the cache."
        )

    def close(self) -> None:
        """A fit in a thread cannot be interrupted, and ends in the background."""
        with self._hiring:
            self._closed = True
        for worker in self._workers:
            worker.close()


@contextmanager
def local_executor(workload: Workload, jobs: int | None) -> Iterator[LocalExecutor]:
    cores = jobs or cpu_count()  # which respects a container's limit
    with (
        Parallel(cores, backend="threading", return_as="generator_unordered", batch_size=1) as parallel,
        closing(LocalExecutor(workload, parallel)) as executor,
    ):
        yield executor
