"""SAS, Stata and SPSS tables, through pyreadstat."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import polars as pl

from modelreview.core.errors import InputError, import_extra, quoted
from modelreview.core.system.hashing import file_sha256
from modelreview.data.readers.files import File
from modelreview.data.readers.frames import Frame, from_values

_PACKAGES = {"sas7bdat": "SAS", "xport": "SAS transport", "dta": "Stata", "sav": "SPSS", "por": "SPSS portable"}
_XPORT_RECORD = 80  # bytes


def open_statistical(file: File, kind: str) -> Frame:
    """Values that the file declares missing are gaps. Codes become their labels where every one has a label."""
    request = file.request
    pyreadstat = import_extra("pyreadstat", "stats", request.key)
    stated = {"encoding": request.reading.encoding} if request.reading.encoding and kind != "por" else {}
    try:
        with _as_path(file.expanded()) as path:
            # The format does not count its rows, so one that was cut off would be read as a shorter table.
            if kind == "xport" and path.stat().st_size % _XPORT_RECORD:
                raise request.error(f"{file.name} is cut off in the middle of a record. Copy it again.")
            table, about = getattr(pyreadstat, f"read_{kind}")(str(path), output_format="dict", **stated)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # not all of the library's own errors are public
        raise request.error(
            f"{file.name} cannot be read as a {_PACKAGES[kind]} table ({str(error).rstrip('.')}). Copy it again or, "
            f"if it is its text that fails, set {request.setting('encoding')}."
        ) from error
    columns = {
        name: from_values(values.tolist() if hasattr(values, "tolist") else values) for name, values in table.items()
    }
    words = {name: _words(columns[name], labels) for name, labels in about.variable_value_labels.items()}
    labelled = {name: labels for name, labels in words.items() if labels}
    for name, labels in labelled.items():
        columns[name] = _codes(columns[name]).replace(labels)
    frame = pl.DataFrame({str(position): column for position, column in enumerate(columns.values())}).lazy()
    read_as = [_PACKAGES[kind], *file.read_as, *["value labels in place of codes"] * bool(labelled)]
    if partly := [name for name in words if name not in labelled]:
        read_as.append(f"codes kept in {quoted(partly, 5)}, as only some have a label of their own")
    source = Frame(request, file.name, frame, read_as, header=list(columns), digest=partial(file_sha256, file.path))
    source.value_labels = labelled
    return source


@contextmanager
def _as_path(content: Path | bytes) -> Iterator[Path]:
    if isinstance(content, Path):
        yield content
        return
    with TemporaryDirectory() as folder:
        Path(folder, "table").write_bytes(content)
        yield Path(folder, "table")


def _codes(column: pl.Series) -> pl.Series:
    if column.dtype.is_float():
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    return column.cast(pl.String)


def _words(column: pl.Series, labels: Mapping[Any, str]) -> dict[str, str]:
    """None, unless each code that occurs has its own."""
    words = {str(code).removesuffix(".0"): word for code, word in labels.items() if word.strip()}
    codes = set(_codes(column.unique()).drop_nulls()) - {""}
    found = {code: words[code] for code in sorted(codes) if code in words}
    return words if len({word.casefold() for word in found.values()}) == len(codes) else {}
