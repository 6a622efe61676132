"""A search is written as a generator that asks for a round of jobs at a time, so that many can share the cores."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from modelreview.modeling.execution.jobs import Job, Outcome

T = TypeVar("T")


@dataclass(frozen=True)
class Request:
    job: Job
    deliver: Callable[[list[Outcome]], None]  # called as soon as the job ends, so that outcomes need not pile up


# It is resumed when every request of the round has been delivered.
Procedure = Generator[list[Request], None, T]


def outcomes_of(jobs: Sequence[Job]) -> Procedure[list[Outcome]]:
    """For jobs of one candidate each."""
    found: list[list[Outcome]] = [[] for _ in jobs]
    yield [Request(job, place.extend) for job, place in zip(jobs, found, strict=True)]
    return [outcome for (outcome,) in found]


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
