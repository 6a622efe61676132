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
_GIT_ATTRIBUTES = ".gitattributes"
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


def commit(draft: Path, out: Path, index_page: Callable[[Sequence[StoredRun]], str]) -> tuple[Path, list[Path]]:
    """Give the draft its name, and bring latest.* and index.html up to date. Also returns those that would not yield.

    All that needs space is written first, so a full disk changes nothing; what follows is renames.
    """
    desk = draft.parent
    for path in (*draft.rglob("*"), draft):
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

        if not (out / _GIT_ATTRIBUTES).exists():
            (out / _GIT_ATTRIBUTES).write_bytes(b"# A changed line end would be a changed file.\n* -text\n")
        # A copy from an older run would pass for the latest verdict, so one that has no successor goes.
        fresh = {out / name: desk / name if name in (*copies, INDEX) else None for name in (INDEX, *LATEST)}
        try:
            stale = _move(draft, folder, fresh)
        except KeyboardInterrupt:  # too late to turn back
            _move(draft, folder, fresh)
            raise
        flush(out)
    return folder, stale


def _move(draft: Path, folder: Path, fresh: Mapping[Path, Path | None]) -> list[Path]:
    if draft.exists():
        draft.replace(folder)
    stale = []
    for target, source in fresh.items():
        try:
            if source is None:
                target.unlink(missing_ok=True)
            elif source.exists():
                source.replace(target)
        except PermissionError:  # on Windows, it is open in a viewer
            stale.append(target)
    return stale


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
