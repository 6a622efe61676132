"""Checking a stored run: its files against its manifest and, if asked, its figures against a fresh computation."""

from dataclasses import dataclass, field
from pathlib import Path

from modelreview.core.errors import InputError
from modelreview.core.progress import Progress
from modelreview.runner.history import find_run
from modelreview.runner.options import RunOptions
from modelreview.store.files import RESULT, SPEC
from modelreview.store.manifest import altered_files
from modelreview.store.reading import read_result


@dataclass(frozen=True)
class Verification:
    folder: Path
    faults: list[str]
    remarks: list[str] = field(default_factory=list)


def verify_run(path: Path, rerun: RunOptions | None, progress: Progress) -> Verification:
    folder = find_run(path)
    altered = altered_files(folder)
    faults = [f"{name} {fault}" for name, fault in altered.items()]
    if rerun is None:
        return Verification(folder, faults)
    if SPEC in altered:
        return Verification(
            folder, faults, [f"The figures were not computed again, since {SPEC} is not the run's own."]
        )

    from modelreview.runner.rerun import compare_with_rerun

    try:
        differences, remarks = compare_with_rerun(read_result(folder), folder.resolve() / SPEC, rerun, progress)
    except InputError as error:
        if not faults:
            raise
        return Verification(
            folder, faults, [f"The figures in {RESULT} could not be computed again: {error.problems[0]}"]
        )
    return Verification(folder, [*faults, *differences], remarks)
