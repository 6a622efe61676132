"""manifest.json: the SHA-256 of each file of a run."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

import msgspec

from modelreview.core.system.hashing import file_sha256
from modelreview.store.files import MANIFEST, RESULT
from modelreview.store.summary import Identity, summarise

# File browsers leave these in any folder that they show.
_LITTER = {".DS_Store", "Thumbs.db", "desktop.ini"}


class Manifest(msgspec.Struct):
    format: Literal[1]
    algorithm: Literal["sha256"]
    run: Identity
    files: dict[str, str]

    def encode(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self), indent=2) + b"\n"


def files_in(folder: Path) -> set[str]:
    """By their paths from the folder, as the manifest names them."""
    names: set[str] = set()
    for entry in os.scandir(folder):
        inner = files_in(Path(entry)) if entry.is_dir(follow_symlinks=False) else ()
        names.update([f"{entry.name}/{name}" for name in inner] or {entry.name} - _LITTER)
    return names


def write_manifest(folder: Path, known: Mapping[str, str]) -> None:
    """List every file of the folder. `known` has the hashes that are already computed."""
    files = {name: known.get(name) or file_sha256(folder / name) for name in sorted(files_in(folder))}
    identity = summarise((folder / RESULT).read_bytes()).identity
    (folder / MANIFEST).write_bytes(Manifest(1, "sha256", identity, files).encode())


def read_manifest(folder: Path) -> Manifest:
    """Raises OSError or ValueError."""
    return msgspec.json.decode((folder / MANIFEST).read_bytes(), type=Manifest)


def fault_of(error: OSError | ValueError) -> str:
    """What is wrong with a file, to follow its name."""
    if isinstance(error, FileNotFoundError):
        return "is missing"
    return f"cannot be read ({error.strerror if isinstance(error, OSError) else error})"


def altered_files(folder: Path) -> dict[str, str]:
    """Each file that is not as the run wrote it, to what is wrong with it."""
    try:
        manifest = read_manifest(folder)
    except (OSError, ValueError) as error:
        return {MANIFEST: fault_of(error)}
    present = files_in(folder) - {MANIFEST}
    faults = {}
    for name in sorted({RESULT, *present, *manifest.files}):
        if name not in present:
            faults[name] = "is missing"
        elif name not in manifest.files:
            faults[name] = "was added"
        elif not (folder / name).is_file() or file_sha256(folder / name) != manifest.files[name]:
            faults[name] = "was changed"
    if (folder / MANIFEST).read_bytes() != manifest.encode() or (RESULT not in faults and not _fits(manifest, folder)):
        faults[MANIFEST] = "was changed"
    return faults


def _fits(manifest: Manifest, folder: Path) -> bool:
    try:
        return manifest.run == summarise((folder / RESULT).read_bytes()).identity
    except ValueError:
        return False
