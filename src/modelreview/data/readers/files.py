"""Finding a spec's files, and getting at their bytes."""

import codecs
import glob
import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

from modelreview.core.errors import InputError, closest, quoted
from modelreview.core.limits import MAX_EXPANDED_BYTES
from modelreview.data.readers.source import ReadRequest

# Real tables shrink 3 to 30 times. Judging by the ratio refuses a hollow file long before it fills the memory.
MAX_EXPANSION = 100
ALWAYS_EXPANDED_BYTES = 256 * 1024**2
CHUNK_BYTES = 4 * 1024**2
_BESIDE_A_TABLE = r"(^|/)(readme|licen[cs]e)[^/]*$|\.(md|pdf|docx?|html?|names|png|jpg)$"


def find_files(path: Path, request: ReadRequest) -> list[Path]:
    """The file or folder, or the files that a glob matches."""
    if path.exists():
        return [path]
    # A folder that exists is meant as it is spelt, even with brackets in its name.
    base = next(folder for folder in path.parents if folder.is_dir())
    matches = [base / name for name in glob.glob(str(path.relative_to(base)), root_dir=base, recursive=True)]  # noqa: PTH207
    if files := [match for match in matches if match.is_file() and not match.name.startswith("~$")]:
        return in_natural_order(files)
    near = closest(path.name, (file.name for file in base.iterdir())) if base == path.parent else None
    advice = f"Did you mean '{near}'?" if near else "A path in a spec is relative to the spec's folder."
    raise request.error(f"there is no file {path}. {advice}")


def in_natural_order(files: Iterable[Path]) -> list[Path]:
    """With part-2 before part-10."""
    return sorted(files, key=lambda file: re.sub(r"\d+", lambda digits: digits[0].zfill(20), file.as_posix()))


def check_expansion(request: ReadRequest, name: str, expanded: int, packed: int) -> None:
    if expanded > min(MAX_EXPANDED_BYTES, max(ALWAYS_EXPANDED_BYTES, MAX_EXPANSION * packed)):
        raise request.error(
            f"{name} expands past the limit for compressed files: {MAX_EXPANDED_BYTES // 1024**3} GiB or, above "
            f"{ALWAYS_EXPANDED_BYTES // 1024**2} MiB, {MAX_EXPANSION} times its own size. "
            "If it really is that large, save it as plain CSV."
        )


class File:
    """A file that may be gzipped or alone in a zip, and whose text may be in a stated encoding."""

    def __init__(self, path: Path, request: ReadRequest) -> None:
        self.path = path
        self.name = path.name
        self.request = request
        try:
            self.encoding = codecs.lookup(request.reading.encoding or "utf-8").name
            "".encode(self.encoding)
        except (LookupError, ValueError) as error:
            message = f"there is no encoding '{request.reading.encoding}'. Common ones are cp1252, latin-1 and utf-16."
            raise request.ambiguity("encoding", message, "cp1252") from error
        with self._explained(), path.open("rb") as raw:
            start = raw.read(4)
            self.gzipped = start.startswith(b"\x1f\x8b")
            self.member = self._only_member() if start == b"PK\x03\x04" else None
        self.read_as = ["gzip"] * self.gzipped + ["zip"] * (self.member is not None)
        inner = Path(self.member.filename if self.member else self.name.removesuffix(".gz"))
        self.suffix = inner.suffix.lower()

    def _only_member(self) -> zipfile.ZipInfo | None:
        """None for a workbook, which is a zip too."""
        try:
            with zipfile.ZipFile(self.path) as archive:
                members = archive.infolist()
        except zipfile.BadZipFile:
            return None  # it is told as a workbook that cannot be opened
        if any(member.filename in ("[Content_Types].xml", "mimetype", "content.xml") for member in members):
            return None
        files = [m for m in members if not m.is_dir() and not re.search(r"(^|/)(\.[^./]|__MACOSX/)", m.filename)]
        tables = [m for m in files if not re.search(_BESIDE_A_TABLE, m.filename.lower())] or files
        if len(tables) != 1:
            held = quoted(member.filename for member in tables) or "no file"
            raise self.request.error(f"{self.name} is a zip that holds {held}. Unpack it, and name the table.")
        if tables[0].flag_bits & 1 or tables[0].compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise self.request.error(f"{self.name} has a password or an unusual compression. Unpack it first.")
        check_expansion(self.request, self.name, tables[0].file_size, tables[0].compress_size)
        return tables[0]

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (gzip.BadGzipFile, zipfile.BadZipFile, EOFError, zlib.error) as error:
            raise self.request.error(f"{self.name} is a damaged or unfinished archive. Copy it again.") from error
        except OSError as error:
            raise self.request.error(f"cannot read {self.path}: {error.strerror}.") from error
        except UnicodeError as error:
            raise self.not_text(self._undecodable_line()) from error

    @contextmanager
    def binary(self) -> Iterator[IO[bytes]]:
        if self.member:
            with self._explained(), zipfile.ZipFile(self.path) as archive, archive.open(self.member) as member:
                yield member
            return
        with self._explained(), gzip.open(self.path) if self.gzipped else self.path.open("rb") as stream:
            yield cast("IO[bytes]", stream)

    @contextmanager
    def text(self, errors: str = "strict") -> Iterator[IO[str]]:
        with self.binary() as stream:
            encoding = "utf-8-sig" if self.encoding == "utf-8" else self.encoding
            yield io.TextIOWrapper(stream, encoding=encoding, errors=errors, newline="")

    def expanded(self) -> Path | bytes:
        if self.member:
            with self.binary() as member:
                return member.read()
        if not self.gzipped:
            return self.path
        buffer = io.BytesIO()
        with self._explained(), self.path.open("rb") as raw, gzip.open(raw) as stream:
            while chunk := stream.read(CHUNK_BYTES):
                buffer.write(chunk)
                check_expansion(self.request, self.name, buffer.tell(), raw.tell())
        return buffer.getvalue()

    def utf8(self) -> Path | bytes:
        content = self.expanded()
        if self.encoding == "utf-8":
            return content
        with self._explained():
            return as_bytes(content).decode(self.encoding).encode()

    def not_text(self, line: int) -> InputError:
        setting = self.request.setting("encoding")
        return self.request.ambiguity(
            "encoding",
            f"{self.name}, line {line}: this is not {self.encoding.upper()} text. Save the file as UTF-8, or set "
            f"{setting}: Excel on Windows writes cp1252, and its 'Unicode Text' is utf-16.",
            "utf-16" if self.encoding == "cp1252" else "cp1252",
        )

    def _undecodable_line(self) -> int:
        if self.encoding != "utf-8":
            return 1
        with self.text(errors="replace") as stream:
            lines = iter(lambda: stream.readline(CHUNK_BYTES), "")
            return next((number for number, line in enumerate(lines, 1) if "\ufffd" in line), 1)


def as_bytes(content: Path | bytes) -> bytes:
    return content.read_bytes() if isinstance(content, Path) else content


def as_stream(content: Path | bytes) -> IO[bytes]:
    return content.open("rb") if isinstance(content, Path) else io.BytesIO(content)
