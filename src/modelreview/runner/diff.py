"""Two runs side by side."""

from dataclasses import dataclass
from pathlib import Path

from modelreview.core.progress import Progress
from modelreview.result.root import Result
from modelreview.result.verdict import Change
from modelreview.runner.history import find_run
from modelreview.store.changes import changes_between
from modelreview.store.files import MANIFEST
from modelreview.store.reading import identity_of, read_result
from modelreview.store.runs import read_run


@dataclass(frozen=True)
class Difference:
    before: Result
    after: Result
    changes: list[Change]


def open_run(path: Path, progress: Progress) -> Result:
    """A result.json on its own is enough. One that its manifest disowns is opened, but never silently."""
    folder = find_run(path)
    result = read_result(folder)
    if (folder / MANIFEST).exists() and (damage := read_run(folder).damage):
        progress.warn(f"The run {folder} is damaged: {damage}. Its figures may not be those that were computed.")
    return result


def diff_runs(first: Path, second: Path, progress: Progress) -> Difference:
    before, after = open_run(first, progress), open_run(second, progress)
    if apart := identity_of(before).differs_from(identity_of(after)):
        progress.warn(f"The figures of {first} are not comparable with those of {second}: {apart}.")
    return Difference(before, after, changes_between(before, after, every_model=True))
