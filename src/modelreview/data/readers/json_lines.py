"""JSON Lines, or one JSON list of records."""

import json
from contextlib import suppress
from functools import partial
from typing import Any

import polars as pl

from modelreview.core.system.hashing import file_sha256
from modelreview.data.readers.files import File, as_bytes
from modelreview.data.readers.frames import Frame, from_values


def open_json(file: File) -> Frame:
    content = as_bytes(file.utf8()).removeprefix(b"\xef\xbb\xbf")
    digest = partial(file_sha256, file.path)
    is_list = content[:1024].lstrip().startswith(b"[")
    read_as = ["JSON" if is_list else "JSON Lines", *file.read_as]
    if not is_list:
        with suppress(pl.exceptions.PolarsError):
            frame = pl.read_ndjson(content, infer_schema_length=None)
            # Polars reads `true` among numbers or text as it likes, and skips a second record on a line.
            if len(frame) == content.strip().count(b"\n") + 1:
                return Frame(file.request, file.name, frame.lazy(), read_as, digest=digest)
    objects = _json_objects(file, is_list)
    header = list(dict.fromkeys(name for record in objects for name in record))
    frame = pl.DataFrame({str(at): from_values([row.get(name) for row in objects]) for at, name in enumerate(header)})
    return Frame(file.request, file.name, frame.lazy(), read_as, header=header, digest=digest)


def _json_objects(file: File, is_list: bool) -> list[dict[str, Any]]:
    objects: list[Any] = []
    with file.text() as stream:
        for number, text in enumerate([stream.read()] if is_list else stream, 1):
            try:
                parsed = json.loads(text.strip() or "{}")
            except (json.JSONDecodeError, RecursionError) as error:
                line = getattr(error, "lineno", 1) if is_list else number
                message = f"{file.name}, line {line}: this is not valid JSON. Write one whole object on each line."
                raise file.request.error(message) from error
            objects += parsed if is_list else [parsed]
    for number, record in enumerate(objects, 1):
        if not isinstance(record, dict):
            raise file.request.error(f'{file.name}, row {number}: a record must be an object, such as {{"age": 41}}.')
    return objects
