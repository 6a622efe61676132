"""Matching the spec's names to a table's columns."""

import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date
from typing import Any

from modelreview.core.errors import Key, Problem, ReviewError, did_you_mean
from modelreview.data.readers.files import find_files
from modelreview.data.readers.opening import data_request, open_file, open_sources
from modelreview.data.readers.source import Source
from modelreview.data.words import NUMBER_LIKE, fold, is_numbered_name
from modelreview.spec.root import Spec

_QUICKLY_READ_BYTES = 2_000_000
_READ_WHOLE = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".json", ".jsonl", ".ndjson", ".zip"}
_READ_WHOLE |= {".sas7bdat", ".xpt", ".dta", ".sav", ".zsav", ".por"}


def match_names(wanted: Iterable[str], names: Sequence[str]) -> dict[str, str]:
    """For each wanted name the column so spelt or, failing that, the only one that differs in case or spacing."""

    def loose(name: str) -> str:
        return unicodedata.normalize("NFC", fold(name))

    exact = set(names)
    similar: dict[str, set[str]] = {}
    for name in names:
        similar.setdefault(loose(name), set()).add(name)
    found = {}
    for name in wanted:
        if name.strip() in exact:
            found[name] = name.strip()
        elif len(choices := similar.get(loose(name), set())) == 1:
            found[name] = next(iter(choices))
    return found


def no_such_column(name: str, source: Source) -> str:
    message = f"{source.name} has no column '{name}'. {did_you_mean(name, source.names)}"
    if source.separator and len(source.names) == 1:
        return f"{message} It was read as one column: check {source.request.setting('separator')}."
    if source.request.reading.header and (is_numbered_name(name) or any(map(NUMBER_LIKE.fullmatch, source.names))):
        return f"{message} If it has no header, set {source.request.setting('header')} to false."
    return message


def unknown_columns(spec: Spec, source: Source, in_reference: Sequence[str]) -> list[Problem]:
    """A target that is yet to arrive, and an excluded column, may be in the reference alone."""
    named = spec.named_columns()
    found = match_names((name for _, name in named), source.names)
    elsewhere = match_names((name for _, name in named), in_reference)

    def is_known(key: Key, name: str) -> bool:
        if name == spec.data.target:
            return bool(spec.data.labels) or (name in elsewhere and not spec.trains)
        return name in elsewhere and key[:2] == ("data", "exclude")

    return [
        Problem(no_such_column(name, source), key)
        for key, name in named
        if name not in found and not is_known(key, name)
    ]


def column_problems(spec: Spec, frame: Any = None) -> list[Problem]:
    """The columns that the spec names and the data lacks, where that can be told quickly. Never raises."""
    with suppress(ReviewError, OSError):
        request = data_request(spec, date.min)
        if frame is not None:
            source = open_sources(spec.data, request, frame)[0]
        elif spec.data.path:
            path = find_files(spec.data.path, request)[0]
            if _READ_WHOLE.intersection(path.suffixes) and path.stat().st_size > _QUICKLY_READ_BYTES:
                return []
            source = open_file(path, request)
        else:
            return []
        unopened = [name for _, name in spec.named_columns()] if spec.reference else []
        return unknown_columns(spec, source, unopened) if source.names else []
    return []
