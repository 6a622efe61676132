"""Computing a stored run's figures again, and naming all that differs. Nothing is written."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from glob import glob
from pathlib import Path
from typing import Any

from modelreview.core.errors import InputError, Key, Problem
from modelreview.core.names import BASELINE
from modelreview.core.progress import Progress
from modelreview.gates import with_verdict_again
from modelreview.modeling.predictors.loaders import sha256
from modelreview.result.data import SourceFile
from modelreview.result.root import Result
from modelreview.runner.judge import STALE_DATA
from modelreview.runner.options import RunOptions
from modelreview.runner.review import opened
from modelreview.runner.stages import fit
from modelreview.spec.loader import load_spec
from modelreview.spec.root import Spec

# Another machine or number of threads sums in another order.
RELATIVE_TOLERANCE, ABSOLUTE_TOLERANCE = 1e-9, 1e-12

_COMPARED = {"task", "verdict", "selected", "data", "method", "models", "comparisons", "findings", "gates", "drift"}
# Wording, which may change from one version to the next, and hashes, which are compared by name.
_NOT_FIGURES = {"reason", "message", "headline", "notes", "description", "preprocessing", "error", "sources", "sha256"}


def compare_with_rerun(
    stored: Result, spec_file: Path, options: RunOptions, progress: Progress
) -> tuple[list[str], list[str]]:
    """The differences, and remarks that help to read them."""
    stated = stored.record.spec["data"]
    if any("estimator" in model for model in stored.record.spec["models"].values()):
        raise InputError(Problem("a model of this run was an object in memory. Repeat the Python call that made it."))
    if options.data is None and not stated.keys() & {"path", "builtin", "sql"}:
        raise InputError(Problem("the run was made from a data frame. Save it as a file, and give that with --data."))
    # A file that stands in for a frame or a query has a hash of its own, so only the figures can be compared.
    stand_in = options.data is not None and "path" not in stated
    sources = [source for source in stored.data.sources if not (stand_in and source.role == "data")]

    spec = load_spec(spec_file, data=options.data).spec
    # Changed data may not even load, and changed code is not the code that the caller meant to trust.
    if changed := list(_changed_files(stored, sources, spec)):
        way_out = "Restore that file or, for the data, name it with --data."
        return changed, [f"The figures were not computed again. {way_out}"]
    if spec.data.path and not options.data and not spec.data.path.exists() and not glob(str(spec.data.path)):  # noqa: PTH207
        raise InputError(Problem(f"the run's data is no longer at {spec.data.path}. Say where it is with --data FILE."))

    with opened(spec_file, options):
        *_, figures = fit(spec, replace(options, as_of=stored.as_of), None, progress)
        fresh = figures()
    fresh = with_verdict_again(fresh, spec, stored)
    read_now = {(source.role, source.sha256) for source in fresh.data.sources}
    differences = [_changed(s.role, s.name) for s in sources if (s.role, s.sha256) not in read_now]
    # A run of an earlier format was made with other checks and intervals.
    whole = stored.format == fresh.format
    differences += _differences(
        (), *(_everything(result) if whole else _values(result, stored) for result in (stored, fresh))
    )
    if not differences:
        scope = "" if whole else f" The run has format {stored.format}, so its intervals and checks were not compared."
        return [], [f"The figures were computed again from the spec and the data, and are the same.{scope}"]
    return differences, [
        f"The run used {name} {version}; this is {fresh.record.versions[name]}."
        for name, version in stored.record.versions.items()
        if fresh.record.versions.get(name, version) != version
    ]


def _everything(result: Result) -> dict[str, Any]:
    fields = result.model_dump(mode="json", include=_COMPARED)
    return fields | {"findings": [finding for finding in fields["findings"] if finding["code"] != STALE_DATA]}


def _values(result: Result, stored: Result) -> dict[str, Any]:
    models = {
        name: {"test": {metric: figure.value for metric, figure in model.test.items() if metric in stored.metrics}}
        | {"cv": {metric: score.value for metric, score in model.cv.items() if metric in stored.metrics}}
        for name, model in result.models.items()
        if name != BASELINE
    }
    return {"selected": result.selected, "models": models}


def _changed_files(stored: Result, sources: Sequence[SourceFile], spec: Spec) -> Iterator[str]:
    paths: dict[str, Any] = {
        "data": spec.data.path,
        "test": spec.split and spec.split.test_path,
        "labels": spec.data.labels and spec.data.labels.path,
        "reference": spec.reference and spec.reference.path,
    }
    files = [(source.role, paths.get(source.role), source.sha256) for source in sources]
    for name, model in spec.models.items():
        if name in stored.models and (digest := stored.models[name].origin.sha256):
            files.append(("model", model.file, digest))
        if model.modules:  # a run's spec states it for each model that may have code of the user's
            files += [("code", model.modules / file, digest) for file, digest in stored.record.code.items()]
    for metric in spec.custom_metrics:
        code = spec.folder / (metric.python or "").rpartition(":")[0]
        if metric.python and code.name in stored.record.code:
            files.append(("code", code, stored.record.code[code.name]))
    for role, path, digest in dict.fromkeys(files):
        if path and (path.is_file() or (role == "model" and path.is_dir())) and sha256(path) != digest:
            yield _changed(role, str(path))


def _changed(role: str, name: str) -> str:
    return f"{name} ({role}) has changed since the run: its SHA-256 is not the recorded one"


def _differences(key: Key, old: Any, new: Any) -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        for name in old | new:
            # A user's model, column or slice may have any name; its value is a mapping.
            if name not in _NOT_FIGURES or isinstance(old.get(name) or new.get(name), dict):
                yield from _differences((*key, name), old.get(name), new.get(name))
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, pair in enumerate(zip(old, new, strict=True)):
            yield from _differences((*key, index), *pair)
    elif not _same(old, new):
        yield str(Problem(f"the run has {_shown(old)}, and computing it again gives {_shown(new)}", key))


def _same(old: Any, new: Any) -> bool:
    if isinstance(old, float) and isinstance(new, float):
        return math.isclose(old, new, rel_tol=RELATIVE_TOLERANCE, abs_tol=ABSOLUTE_TOLERANCE)
    return bool(old == new)


def _shown(value: Any) -> str:
    if isinstance(value, list | dict):
        return f"{len(value):,} entries"
    return "nothing" if value is None else repr(value)
