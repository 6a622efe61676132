"""Jobs on this machine. Each core is a lane: a thread, which hands a job to a process where that pays."""

import queue
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

from modelreview.core.errors import ReviewError
from modelreview.modeling.execution.jobs import Job, Outcome, run_job
from modelreview.modeling.execution.worker import Worker, WorkerDiedError
from modelreview.modeling.execution.workload import Workload
from modelreview.modeling.imports import has_source, is_trusted

_WORTH_A_PROCESS = 1.0  # seconds that threads would lose by taking turns, which is about what a process takes to start
_MUCH_WAITING = 0.1  # of a job's time
_ATTEMPTS = 2

# With "spare", the first lane keeps the job in this process, and so needs no worker of its own.
Where = Literal["thread", "spare", "process"]


@dataclass(frozen=True)
class _Ticket:
    number: int
    job: Job
    where: Where
    threads: int


class Lanes:
    def __init__(self, workload: Workload, count: int) -> None:
        self._workload, self._count = workload, count
        self._waiting: queue.SimpleQueue[_Ticket | None] = queue.SimpleQueue()
        self._finished: queue.SimpleQueue[tuple[int, Any]] = queue.SimpleQueue()
        self._threads: list[threading.Thread] = []
        self._workers: dict[int, Worker] = {}
        self._closed = threading.Event()
        self._one_at_a_time = threading.Lock()
        self._serial = False
        self._lost_seconds = 0.0

    def run(self, jobs: Sequence[Job]) -> Iterator[tuple[int, list[Outcome]]]:
        """Starts the jobs in their order, and yields each one's position and outcomes as it ends."""
        lanes = min(self._count, len(jobs))
        for lane in range(len(self._threads), lanes):
            self._threads.append(threading.Thread(target=self._serve, args=(lane,), name="fit", daemon=True))
            self._threads[-1].start()
        for number, (job, where) in enumerate(zip(jobs, self._places(jobs), strict=True)):
            self._waiting.put(_Ticket(number, job, where, self._spare_threads(job, jobs, number)))
        for _ in jobs:
            number, result = self._next()
            if isinstance(result, BaseException):
                raise result
            yield number, result

    def _next(self) -> tuple[int, Any]:
        while True:  # Polars makes system calls resume after Ctrl-C, so an endless wait would not hear it
            with suppress(queue.Empty):
                return self._finished.get(timeout=0.2)

    def _spare_threads(self, job: Job, jobs: Sequence[Job], number: int) -> int:
        """The last jobs of a round would leave cores idle."""
        effort = job.effort(self._workload.width)
        if effort.compiled < effort.python:
            return 1
        last = len(jobs) % self._count or self._count
        return self._count // last if number >= len(jobs) - last else 1

    def _places(self, jobs: Sequence[Job]) -> list[Where]:
        self._serial = False
        if self._count == 1 or not jobs:
            return ["thread"] * len(jobs)
        if not all(has_source(job.recipes[0].path) for job in jobs):
            self._serial = True
            return ["thread"] * len(jobs)
        efforts = [job.effort(self._workload.width) for job in jobs]
        unsafe = [any(recipe.draws_globally for recipe in job.recipes) for job in jobs]
        others = min(self._count, len(jobs)) - 1
        # A thread waits for the interpreter about as often as the others hold it.
        waits = [
            sum(e) if alone else e.python * min(others * e.python / sum(e), 1)
            for e, alone in zip(efforts, unsafe, strict=True)
        ]
        held = [wait > _MUCH_WAITING * sum(effort) for wait, effort in zip(waits, efforts, strict=True)]
        self._lost_seconds += sum(waits) * others / (others + 1)
        pays = others > 0 and self._lost_seconds > _WORTH_A_PROCESS
        self._serial = any(unsafe) and not pays
        places: list[Where] = []
        for job, alone, holds in zip(jobs, unsafe, held, strict=True):
            # A user's own estimator may not be safe in threads, and its crash should not be the review's.
            apart = not is_trusted(job.recipes[0].path) or (alone and pays)
            places.append("process" if apart else "spare" if holds and pays else "thread")
        return places

    def _serve(self, lane: int) -> None:
        while (ticket := self._waiting.get()) and not self._closed.is_set():
            try:
                self._finished.put((ticket.number, self._do(ticket, lane)))
            except BaseException as error:
                self._finished.put((ticket.number, error))
        if worker := self._workers.get(lane):
            worker.close()

    def _do(self, ticket: _Ticket, lane: int) -> list[Outcome]:
        if ticket.where == "process" or (ticket.where == "spare" and lane > 0):
            return self._in_worker(ticket.job, lane)
        with self._one_at_a_time if self._serial else threading.Lock():
            return run_job(self._workload, ticket.job, ticket.threads)

    def _in_worker(self, job: Job, lane: int) -> list[Outcome]:
        cause = ""
        for _ in range(_ATTEMPTS):
            if self._closed.is_set():
                break
            if lane not in self._workers:
                self._workers[lane] = Worker(self._workload)
            try:
                return self._workers[lane].run(job)
            except WorkerDiedError as error:
                cause = str(error)
                del self._workers[lane]
        raise ReviewError(
            f"A worker process died ({cause}) each time it fitted {job.recipes[0].path}. The estimator may have "
            "crashed, or the machine may be short of memory: try a lower --jobs. Finished fits are in the cache."
        )

    def close(self, *, wait: bool) -> None:
        """A fit in a thread cannot be interrupted. Without `wait`, it ends in the background."""
        self._closed.set()
        for worker in list(self._workers.values()):
            worker.stop()
        for _ in self._threads:
            self._waiting.put(None)
        for thread in self._threads if wait else ():
            thread.join()
