"""The same jobs on a Dask cluster."""

import logging
import platform
import queue
import threading
import time
import uuid
import warnings
from collections.abc import Generator, Sequence
from contextlib import suppress
from importlib.metadata import version
from typing import Any

from distributed import Client, WorkerPlugin, get_worker

from modelreview.core.errors import InputError, Problem, ReviewError
from modelreview.families.imported import KEYWORDS, package_of
from modelreview.modeling.execution.jobs import Job, JobResult, run_remotely
from modelreview.modeling.execution.workload import Workload
from modelreview.modeling.imports import code_version, estimator_class, is_trusted, look_in

CONNECT_SECONDS = 10
WORKER_SECONDS = 30  # how long a cluster may be without workers
_PACKAGES = ("modelreview", "scikit-learn", "numpy", "pandas", "scipy", "dask", "distributed")
_ONE_AT_A_TIME = threading.Lock()


def _refusal(message: str) -> InputError:
    return InputError(Problem(message, place="--cluster"))


def software(paths: Sequence[str], folder: str | None) -> dict[str, str]:
    """What must be the same on every machine for the figures to be."""
    found = {"Python": ".".join(platform.python_version_tuple()[:2])} | {name: version(name) for name in _PACKAGES}
    if folder:
        look_in(folder)
    for path in paths:
        if package_of(path) in KEYWORDS or not is_trusted(path):
            try:
                module = __import__(estimator_class(path).__module__.partition(".")[0])
                found[package_of(path)] = module.__version__ if is_trusted(path) else code_version(path, folder)[:12]
            except InputError:
                found[package_of(path)] = "none"
    return found


class _Delivery(WorkerPlugin):
    """Reaches each worker once, also one that joins later. Dask drops spare copies of other data between rounds."""

    def __init__(self, workload: Workload) -> None:
        self.workload = workload


def _checked_job(delivery: str, job: Job, expected: dict[str, str], *, alone: bool) -> list[JobResult]:
    """A worker may join after the cluster was checked."""
    if any(version(name) != expected[name] for name in ("modelreview", "scikit-learn")):
        raise ReviewError("A worker that joined the cluster has other versions of modelreview or scikit-learn.")
    plugins: Any = get_worker().plugins
    with _ONE_AT_A_TIME if alone else threading.Lock(), warnings.catch_warnings(action="ignore"):
        return run_remotely(plugins[delivery].workload, job)


class DaskExecutor:
    def __init__(self, address: str, workload: Workload, paths: Sequence[str]) -> None:
        # Dask would print a traceback for each fault that is told below.
        self._levels = {log: log.level for log in map(logging.getLogger, ("distributed", "distributed.client"))}
        for log in self._levels:
            log.setLevel(logging.CRITICAL)
        self._client: Any = None
        self._delivery = ""
        try:
            self._client = self._connected(address)
            self._wait_for_workers(address)
            self._expected = software(paths, workload.folder)
            self._check_versions(paths, workload.folder)
            self._delivery = f"modelreview-{uuid.uuid4().hex}"
            self._client.register_plugin(_Delivery(workload), self._delivery)
        except BaseException:
            self.close()
            raise

    def _connected(self, address: str) -> Any:
        try:
            return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except Exception as error:
            raise _refusal(
                f"no Dask scheduler of this version answered at {address} within {CONNECT_SECONDS} seconds. Check "
                "the address, such as tcp://host:8786, and that `dask scheduler` runs there."
            ) from error

    def _wait_for_workers(self, address: str) -> None:
        try:
            self._client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError as error:
            raise _refusal(f"the scheduler has no workers. Start some: dask worker {address}") from error

    def _check_versions(self, paths: Sequence[str], folder: str | None) -> None:
        way_out = "Install the same versions on every machine."
        try:
            found = {"the scheduler": self._client.run_on_scheduler(software, (), None)}
            answers = self._client.run(software, paths, folder)
        except Exception as error:
            raise _refusal(
                f"the cluster cannot run modelreview {self._expected['modelreview']} ({type(error).__name__}: "
                f"{error}). {way_out}"
            ) from error
        for who, theirs in (found | {f"the worker {address}": said for address, said in answers.items()}).items():
            if other := [name for name in theirs if theirs[name] != self._expected.get(name)]:
                there, here = (", ".join(f"{n} {side.get(n)}" for n in other) for side in (theirs, self._expected))
                raise _refusal(f"versions differ: {who} has {there}, and this machine has {here}. {way_out}")

    def run(self, jobs: Sequence[Job]) -> Generator[tuple[int, list[JobResult]]]:
        alone = any(r.draws_globally or not r.trusted for job in jobs for r in job.recipes)
        finished: queue.SimpleQueue[Any] = queue.SimpleQueue()
        numbers = {}
        for number, job in enumerate(jobs):
            future = self._client.submit(
                _checked_job, self._delivery, job, self._expected, alone=alone, pure=False, priority=-number
            )
            numbers[future] = number
            future.add_done_callback(finished.put)
        while numbers:
            future = self._next(finished)
            try:
                fits = future.result(timeout=4 * WORKER_SECONDS)
            except Exception as error:
                raise ReviewError(
                    f"The cluster could not finish a fit of {jobs[numbers[future]].recipes[0].path} "
                    f"({type(error).__name__}: {error}). Check its scheduler and workers, and run again."
                ) from error
            yield numbers.pop(future), fits

    def _next(self, finished: "queue.SimpleQueue[Any]") -> Any:
        staffed = time.monotonic()
        while time.monotonic() - staffed < WORKER_SECONDS:
            with suppress(queue.Empty):
                return finished.get(timeout=1)
            with suppress(Exception):
                if self._client.nthreads(callback_timeout=CONNECT_SECONDS):
                    staffed = time.monotonic()
        raise ReviewError(
            f"The cluster has had no scheduler or no workers for {WORKER_SECONDS} seconds. Start them and run again: "
            "finished fits are in the cache."
        )

    def close(self) -> None:
        with suppress(Exception):  # the scheduler may be gone
            if self._delivery and self._client.status == "running":
                self._client.unregister_worker_plugin(self._delivery)
        with suppress(Exception):
            if self._client is not None:
                self._client.close(timeout=2)
        for log, level in self._levels.items():
            log.setLevel(level)
