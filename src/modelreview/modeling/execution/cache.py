"""The results of jobs, on disk under a hash of all that decides them. Losing any of it costs only time."""

import hashlib
import io
import json
import os
import platform
import time
import uuid
from contextlib import suppress
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from modelreview.core.predictions import Output
from modelreview.core.version import VERSION
from modelreview.modeling.execution.jobs import Job, JobResult
from modelreview.modeling.execution.workload import Workload, digest_of
from modelreview.modeling.imports import code_version, estimator_class, has_source

MOST_BYTES = 1024**3
_BLOCK = 4096  # what the smallest file takes on disk
_ABANDONED_SECONDS = 3600
_AS_IMPORTED: dict[type, str] = {}
_DECIDING = ("modeling", "families", "metrics", "core")  # the packages whose code a job runs
_ARRAYS = ("predicted", "score")


def _software() -> list[str]:
    """Our source too, as a checkout can change without a new version number."""
    sources = sorted(file for folder in _DECIDING for file in (Path(__file__).parents[2] / folder).rglob("*.py"))
    own = hashlib.sha256(b"".join(file.read_bytes() for file in sources)).hexdigest()
    return [VERSION, own, platform.python_version(), *map(version, ("numpy", "pandas", "scipy", "scikit-learn"))]


class FitCache:
    def __init__(self, folder: Path, workload: Workload) -> None:
        self._folder, self._workload = folder, workload
        self._versions: dict[str, str] = {}
        self._written = 0
        self._software = _software()

    def key(self, job: Job, asked: str = "") -> str:
        """`asked` is a hash of other rows that the job's model answers."""
        paths = job.recipes[0].paths
        for path in set(paths) - self._versions.keys():
            kind = estimator_class(path)
            now = code_version(path, self._workload.folder) if has_source(path) else uuid.uuid4().hex
            # A file that was edited after its import is not the code that runs in this process.
            self._versions[path] = now + _AS_IMPORTED.setdefault(kind, now)
        data: Any = self._workload.digests if job.final else self._workload.digests["labelled"]
        data = data if job.recipes[0].steps else (data, self._workload.raw_digest)
        rows = [digest_of(fold.train, fold.held_out) for fold in job.folds]
        content = (self._software, [self._versions[path] for path in paths], data, rows, asked, replace(job, folds=()))
        return hashlib.sha256(repr(content).encode()).hexdigest()

    def get(self, key: str) -> list[JobResult] | None:
        file = self._folder / f"{key}.npz"
        try:
            with np.load(io.BytesIO(file.read_bytes()), allow_pickle=False) as stored:
                about = json.loads(stored["about"].tobytes())
                fits = [_result(fields, stored, index) for index, fields in enumerate(about["fits"])]
        except Exception:  # missing or damaged in any way, which the archive's checksums reveal
            return None
        with suppress(OSError):
            os.utime(file)
        return fits if about["key"] == key else None

    def put(self, key: str, fits: list[JobResult]) -> None:
        arrays: dict[str, Any] = {
            f"{index}.{name}.{kind}": array
            for index, fit in enumerate(fits)
            for name, output in fit.outputs.items()
            for kind in _ARRAYS
            if (array := getattr(output, kind)) is not None
        }
        size = sum(array.nbytes for array in arrays.values())
        if size > MOST_BYTES // 4 or any(fit.may_pass for fit in fits):
            return
        kinds = [{name: output.is_probability for name, output in fit.outputs.items()} for fit in fits]
        fields = [vars(fit) | {"pipeline": None, "outputs": kind} for fit, kind in zip(fits, kinds, strict=True)]
        about = np.frombuffer(json.dumps({"key": key, "fits": fields}).encode(), dtype=np.uint8)
        partial = self._folder / f"{uuid.uuid4().hex}.partial"
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            with partial.open("wb") as file:
                np.savez(file, about=about, **arrays)
            partial.replace(self._folder / f"{key}.npz")
        except OSError:  # a full disk, or a cache that is being deleted
            return
        finally:
            with suppress(OSError):
                partial.unlink(missing_ok=True)
        self._written += size + _BLOCK
        if self._written > MOST_BYTES // 8:
            self.trim()

    def trim(self) -> None:
        """Drops what was used longest ago, and what a killed run left half written."""
        if not self._written:
            return
        self._written, total, found = 0, 0, []
        for file in self._folder.glob("*"):
            with suppress(OSError):
                found.append((file.stat(), file))
        for status, file in sorted(found, key=lambda entry: -entry[0].st_mtime):
            total += status.st_size + _BLOCK
            abandoned = file.suffix == ".partial" and time.time() - status.st_mtime > _ABANDONED_SECONDS
            if abandoned or (total > MOST_BYTES and file.suffix == ".npz"):
                with suppress(OSError):
                    file.unlink()


def _result(fields: dict[str, Any], stored: Any, index: int) -> JobResult:
    outputs = {
        name: Output(stored.get(f"{index}.{name}.predicted"), stored.get(f"{index}.{name}.score"), is_probability)
        for name, is_probability in fields["outputs"].items()
    }
    return replace(JobResult(**fields), outputs=outputs)
