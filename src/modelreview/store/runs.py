"""The runs in an output folder."""

import hashlib
import re
from dataclasses import dataclass
from datetime import UTC, date, datetime
from pathlib import Path

from modelreview.core.limits import MAX_DAYS_AHEAD
from modelreview.store.files import MANIFEST, RESULT
from modelreview.store.manifest import fault_of, files_in, read_manifest
from modelreview.store.summary import Identity, Summary, summarise

_STAMP = re.compile(r"\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d\.\d{3}Z")


def stamp(moment: datetime) -> str:
    """A folder's name that sorts by time and is legal on every system."""
    return f"{moment.astimezone(UTC):%Y-%m-%dT%H-%M-%S}.{moment.microsecond // 1000:03}Z"


@dataclass(frozen=True)
class StoredRun:
    """Either `summary` or `damage` is set. A damaged run has an `identity` while either JSON file can be read."""

    name: str
    identity: Identity | None
    summary: Summary | None = None
    damage: str | None = None
    files: tuple[str, ...] = ()  # those that the manifest lists and that are there
    lost: tuple[str, ...] = ()  # those that are gone; while result.json is whole, the figures still count

    @property
    def order(self) -> tuple[date, datetime, str]:
        """By `as_of`, then by when it ran. A run that cannot be placed comes first."""
        if self.identity is None:
            return date.min, datetime.min.replace(tzinfo=UTC), self.name
        as_of, created = self.identity.as_of, self.identity.created
        # Format 1 took any date, and one that was mistyped would stay the latest for years.
        return as_of if (as_of - created.date()).days <= MAX_DAYS_AHEAD + 1 else created.date(), created, self.name


def is_run(folder: Path) -> bool:
    """Also one that was renamed, or that has lost its files."""
    named = _STAMP.fullmatch(folder.name) is not None and folder.is_dir()
    return named or (folder / RESULT).is_file() or (folder / MANIFEST).is_file()


def read_run(folder: Path) -> StoredRun:
    try:
        manifest = read_manifest(folder)
    except (OSError, ValueError) as error:
        return StoredRun(folder.name, _stated_identity(folder), damage=f"{MANIFEST} {fault_of(error)}")
    try:
        content = (folder / RESULT).read_bytes()
        if hashlib.sha256(content).hexdigest() != manifest.files.get(RESULT):
            return StoredRun(folder.name, manifest.run, damage=f"{RESULT} was changed")
        summary = summarise(content)
        present = files_in(folder)
    except (OSError, ValueError) as error:
        return StoredRun(folder.name, manifest.run, damage=f"{RESULT} {fault_of(error)}")
    files = tuple(name for name in manifest.files if name in present)
    lost = tuple(name for name in manifest.files if name not in present)
    return StoredRun(folder.name, summary.identity, summary, files=files, lost=lost)


def _stated_identity(folder: Path) -> Identity | None:
    try:
        return summarise((folder / RESULT).read_bytes()).identity
    except (OSError, ValueError):
        return None


def list_runs(out: Path) -> list[StoredRun]:
    """Oldest first."""
    if not out.is_dir():
        return []
    folders = (path for path in out.iterdir() if not path.name.startswith(".") and _may_be_run(path))
    return sorted(map(read_run, folders), key=lambda run: run.order)


def _may_be_run(folder: Path) -> bool:
    try:
        return is_run(folder)
    except PermissionError:  # such as lost+found; a run that is closed to us is known by its name
        return False
