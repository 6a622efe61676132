"""From the spec's keys to open sources."""

from datetime import date
from pathlib import Path
from typing import Any

from modelreview.core.errors import Key
from modelreview.data.readers import signatures
from modelreview.data.readers.delimited import Delimited
from modelreview.data.readers.files import File, find_files
from modelreview.data.readers.source import ReadRequest, Source
from modelreview.spec.data import Data, Reading, SideFile
from modelreview.spec.root import Spec

_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
# A second table never inherits these, or it would lose records where it has no such rows.
_SKIPPING_KEYS = {"skip_rows", "skip_after_header", "skip_footer"}
# These describe one file's layout, so a table of another kind does not inherit them.
_LAYOUT_KEYS = {"separator", "sheet", "header", "columns"}


def target_name(spec: Spec) -> str | None:
    return spec.data.target or ("target" if spec.data.builtin else None)


def data_request(spec: Spec, as_of: date) -> ReadRequest:
    data = spec.data
    own_key = ("data", "sql" if data.sql else "builtin" if data.builtin else "path")
    expected = tuple(dict.fromkeys(name for _, name in spec.named_columns()))
    return ReadRequest("data", own_key, data, as_of, expected=expected)


def side_request(data: ReadRequest, side: SideFile, role: str, section: Key) -> ReadRequest:
    stated = {name: getattr(data.reading, name) for name in data.reading.model_fields_set - _SKIPPING_KEYS}
    if side.sql or role == "labels":
        stated = {name: value for name, value in stated.items() if name not in _LAYOUT_KEYS}
    if side.header and "header" in side.model_fields_set:
        stated.pop("columns", None)
    stated |= {name: getattr(side, name) for name in side.model_fields_set}
    reading = Reading.model_construct(**{name: stated[name] for name in Reading.model_fields if name in stated})
    return ReadRequest(role, (*section, "sql" if side.sql else "path"), reading, data.as_of, section, data.expected)


def open_sources(place: Data | SideFile, request: ReadRequest, frame: Any = None) -> list[Source]:
    if frame is not None:
        from modelreview.data.readers.frames import open_frame

        return [open_frame(frame, request)]
    if place.path:
        return open_files(place.path, request)
    if place.sql:
        from modelreview.data.readers.sql import open_query

        return [open_query(place.sql, request)]
    if isinstance(place, Data) and place.builtin:
        from modelreview.data.readers.frames import open_builtin

        return [open_builtin(place.builtin, request)]
    raise request.error("say where the rows are: give 'path' or 'sql', or pass a file with --data.")


def open_files(path: Path, request: ReadRequest) -> list[Source]:
    return [open_file(file, request) for file in find_files(path, request)]


def open_file(path: Path, request: ReadRequest) -> Source:
    """By content, not by name: many an export called .xls is text. Readers that need Polars load only when used."""
    if path.is_dir():
        from modelreview.data.readers.parquet import open_folder

        return open_folder(path, request)
    file = File(path, request)
    with file.binary() as stream:
        start = stream.read(signatures.START_BYTES)
    if start.startswith(_WORKBOOK_MARKS):
        from modelreview.data.readers.workbook import open_workbook

        return open_workbook(file)
    if start.startswith(b"PAR1") and not start[4:5].isalnum() and start[4:5] not in b",;\t":
        from modelreview.data.readers.parquet import open_parquet

        return open_parquet(file)
    if kind := signatures.statistical_format(start, file.suffix):
        from modelreview.data.readers.statistical import open_statistical

        return open_statistical(file, kind)
    signatures.refuse_other_formats(file, start)
    start = start.removeprefix(b"\xef\xbb\xbf").lstrip()
    if start.startswith(b'{"') or (file.suffix in (".json", ".jsonl", ".ndjson") and start):
        from modelreview.data.readers.json_lines import open_json

        return open_json(file)
    return Delimited(file)
