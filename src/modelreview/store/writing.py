"""Adding a run to an output folder, so that it appears whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from filelock import FileLock, Timeout

from modelreview.core.errors import InputError, Problem, ReviewError
from modelreview.store.files import INDEX, LATEST, MANIFEST, RESULT
from modelreview.store.runs import StoredRun, list_runs, read_run, stamp

_WORK = ".work"
_LOCK_SECONDS = 300


def check_writable(out: Path) -> None:
    """Refuse a folder that cannot take a run, before any work is done. Writes nothing."""
    place = out.resolve()
    for folder in (place, *place.parents):
        if os.path.isfile(folder / MANIFEST) and os.path.isfile(folder / RESULT):  # noqa: PTH113 - never raises
            raise InputError(Problem(f"{out} is inside a run, which is never changed. Choose a folder with --out."))
    nearest = next(folder for folder in (place, *place.parents) if os.path.exists(folder))  # noqa: PTH110
    if not nearest.is_dir():
        raise InputError(Problem(f"{nearest} is a file, so nothing can be written in it. Choose a folder with --out."))
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise InputError(Problem(f"{nearest} cannot be written to. Choose another folder with --out."))
    taken = [out / name for name in (INDEX, *LATEST) if (out / name).exists()]
    if taken and not (out / _WORK).exists() and not list_runs(out):
        raise InputError(Problem(f"{taken[0]} is not from a review, and a run would replace it. Choose another --out."))


@contextmanager
def drafting(out: Path) -> Iterator[Path]:
    """An empty, hidden folder to write a run in. Whatever `commit` has not moved is removed at the end."""
    work = out / _WORK
    work.mkdir(parents=True, exist_ok=True)
    desk = work / secrets.token_hex(8)
    # The system drops this lock when its process dies, which is how an abandoned draft is known.
    claim = FileLock(desk.with_suffix(".claim"))
    try:
        with _turn(out):
            _remove_abandoned(work)
            claim.acquire()
        (desk / "run").mkdir(parents=True)
        yield desk / "run"
    finally:
        claim.release()
        _remove_desk(desk)


def commit(draft: Path, out: Path, index_page: Callable[[Sequence[StoredRun]], str]) -> Path:
    """Give the draft its name, and bring latest.* and index.html up to date.

    All that needs space is written first, so a full disk changes nothing; what follows is renames.
    """
    desk = draft.parent
    for path in (*draft.iterdir(), draft):
        flush(path)
    with _turn(out):
        folder = _free_name(out)
        runs = sorted([*list_runs(out), replace(read_run(draft), name=folder.name)], key=lambda run: run.order)
        latest = next(run for run in reversed(runs) if run.summary)
        source = draft if latest.name == folder.name else out / latest.name
        copies = [name for name, original in LATEST.items() if original in latest.files]
        for name in copies:
            shutil.copyfile(source / LATEST[name], desk / name)
        (desk / INDEX).write_text(index_page(runs), encoding="utf-8")
        for name in (*copies, INDEX):
            flush(desk / name)

        moves = {draft: folder} | {desk / name: out / name for name in (*copies, INDEX)}
        # A copy from an older run would pass for the latest verdict.
        stale = [out / name for name in LATEST.keys() - copies]
        try:
            _move(moves, stale)
        except KeyboardInterrupt:  # too late to turn back
            _move(moves, stale)
            raise
        flush(out)
    return folder


def _move(moves: Mapping[Path, Path], stale: Sequence[Path]) -> None:
    for source, target in moves.items():
        if source.exists():
            source.replace(target)
    for path in stale:
        path.unlink(missing_ok=True)


def flush(path: Path) -> None:
    """Put a file or a folder's entries on the disk, so that a power cut cannot leave a named run with empty files."""
    if os.name != "posix":
        return
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


@contextmanager
def _turn(out: Path) -> Iterator[None]:
    try:
        with FileLock(out / _WORK / "turn", timeout=_LOCK_SECONDS):
            yield
    except Timeout as error:
        raise ReviewError(f"another run has held {out} for {_LOCK_SECONDS} seconds. End it, and run again.") from error


def _free_name(out: Path) -> Path:
    moment = datetime.now(UTC)
    while (out / stamp(moment)).exists():
        moment += timedelta(milliseconds=1)
    return out / stamp(moment)


def _remove_abandoned(work: Path) -> None:
    for name in {path.stem for path in work.iterdir()} - {"turn"}:
        with suppress(OSError):  # Timeout is one: that run is alive
            with FileLock(work / f"{name}.claim", timeout=0):
                pass
            _remove_desk(work / name)


def _remove_desk(desk: Path) -> None:
    shutil.rmtree(desk, ignore_errors=True)
    with suppress(OSError):
        desk.with_suffix(".claim").unlink()
