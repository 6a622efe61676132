"""A search is written as a generator that asks for a round of jobs at a time, so that many can share the cores."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from modelreview.modeling.execution.jobs import FitResult, Job

T = TypeVar("T")


@dataclass(frozen=True)
class Request:
    job: Job
    deliver: Callable[[list[FitResult]], None]  # called as soon as the job ends, so that fits need not pile up


# It is resumed when every request of the round has been delivered.
Procedure = Generator[list[Request], None, T]


def results_of(jobs: Sequence[Job]) -> Procedure[list[FitResult]]:
    """For jobs of one candidate each."""
    found: list[list[FitResult]] = [[] for _ in jobs]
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
