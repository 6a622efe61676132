"""A Parquet file, or a folder of parts as Spark, Hive and Arrow write them."""

import hashlib
from functools import partial
from pathlib import Path
from urllib.parse import unquote

import polars as pl

from modelreview.core.errors import quoted
from modelreview.core.system.hashing import file_sha256
from modelreview.core.wording import counted
from modelreview.data.readers.files import File, check_expansion, in_natural_order
from modelreview.data.readers.frames import Frame, readable
from modelreview.data.readers.source import ReadRequest

_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"
# Such a table keeps the files of rows that it has deleted.
_TABLE_LOGS = {"Delta Lake": "_delta_log", "Iceberg": "metadata/*.metadata.json", "Hudi": ".hoodie"}


def open_parquet(file: File) -> Frame:
    with readable(file.request, file.name):
        frame = pl.scan_parquet(file.expanded(), glob=False, hive_partitioning=False)
        source = Frame(file.request, file.name, frame, ["Parquet"], digest=partial(file_sha256, file.path))
    check_expansion(file.request, file.name, source.height * len(source.names), file.path.stat().st_size)
    return source


def open_folder(folder: Path, request: ReadRequest) -> Frame:
    """A folder called `region=North` gives its rows that column, which is typed as a text file's would be."""
    paths = _parts(folder, request)
    frames: list[pl.LazyFrame] = []
    names: list[str] = []
    for path in paths:
        with readable(request, f"{path.name} in {folder.name}"):
            frame = pl.scan_parquet(path, glob=False, hive_partitioning=False)
            own = frame.collect_schema().names()
        steps = (step.split("=", 1) for step in path.relative_to(folder).parts[:-1] if "=" in step)
        keys = {unquote(key): None if text == _NO_VALUE else unquote(text) for key, text in steps if key not in own}
        names = names or [*own, *keys]
        if differing := set(names).symmetric_difference([*own, *keys]):
            message = f"the parts of {folder.name} differ: only some have {quoted(sorted(differing))}."
            raise request.error(f"{message} Keep one table in the folder, or name files with a glob.")
        frames.append(
            frame.with_columns(pl.lit(text, pl.String).alias(key) for key, text in keys.items()).select(names)
        )
    with readable(request, folder.name):
        whole, read_as = pl.concat(frames, how="vertical_relaxed"), ["Parquet", counted(len(paths), "part")]
        source = Frame(request, folder.name, whole, read_as, digest=partial(_sha256, folder, paths))
    check_expansion(request, folder.name, source.height * len(names), sum(path.stat().st_size for path in paths))
    return source


def _parts(folder: Path, request: ReadRequest) -> list[Path]:
    for name, pattern in _TABLE_LOGS.items():
        if any(folder.glob(pattern)):
            raise request.error(
                f"{folder.name} is a table of {name}, whose files may hold deleted rows. Export it as plain Parquet."
            )
    shown = (
        p for p in folder.rglob("*") if not any(s[0] in "._" and "=" not in s for s in p.relative_to(folder).parts)
    )
    # Hive gives its parts no suffix.
    paths = [p for p in shown if p.is_file() and p.suffix.lower() in (".parquet", ".parq", ".pq", "")]
    paths = [path for path in paths if path.suffix or _starts_as_parquet(File(path, request))]
    if not paths:
        raise request.error(
            f"{folder.name} is a folder with no Parquet files. Name a file, or a glob such as {folder.name}/*.csv."
        )
    return in_natural_order(paths)


def _starts_as_parquet(file: File) -> bool:
    with file.binary() as stream:
        return stream.read(4) == b"PAR1"


def _sha256(folder: Path, paths: list[Path]) -> str:
    """The parts' folders hold values too."""
    listed = "".join(f"{file_sha256(path)} {path.parent.relative_to(folder).as_posix()}\n" for path in paths)
    return hashlib.sha256(listed.encode(errors="backslashreplace")).hexdigest()
