"""A worker that loads scikit-learn while the review itself does, for a search that is sure to need one."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from contextvars import ContextVar

from modelreview.core.system.worker import Worker
from modelreview.families.table import FAMILIES
from modelreview.spec.root import Spec

JOBS_MODULE = "modelreview.modeling.execution.jobs"
_waiting: ContextVar[list[Worker]] = ContextVar("waiting")


@contextmanager
def head_start(spec: Spec, jobs: int | None, cluster: str | None) -> Iterator[None]:
    searched = [FAMILIES.get(model.type or "") for model in spec.models.values() if model.tune]
    if jobs == 1 or cluster or not any(family and family.interpreted for family in searched):
        yield
        return
    with closing(Worker(JOBS_MODULE)) as worker:
        token = _waiting.set([worker])
        try:
            yield
        finally:
            _waiting.reset(token)


def waiting_workers() -> list[Worker]:
    """Each is handed out once."""
    waiting = _waiting.get([])
    return [waiting.pop() for _ in range(len(waiting))]
