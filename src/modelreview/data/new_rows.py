"""A table of new rows for a kept model to score: it has no target, and none of its rows is left out."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from pathlib import Path

import polars as pl

from modelreview.core.dataset import Original
from modelreview.core.names import ColumnKind
from modelreview.data.originals import read_originals
from modelreview.data.parsing.column import Wanted, read_column
from modelreview.data.readers.opening import data_request, open_files
from modelreview.data.tables.naming import match_names
from modelreview.data.tables.partitions import Tables, empty_error, read_partition
from modelreview.data.tables.raw import require_columns, spelt_numbers
from modelreview.data.tables.totals import refuse_labelled_totals
from modelreview.spec.root import Spec

_WANTED: dict[ColumnKind, Wanted] = {"number": "number", "date": "date", "category": "category", "text": "text"}


def read_features(spec: Spec, source: Path, kinds: Mapping[str, ColumnKind]) -> tuple[pl.DataFrame, Original]:
    """The columns in `kinds`, typed as it says, and all columns as they came. The spec says how to read the file."""
    request = replace(data_request(spec, date.today()), key=(), expected=tuple(kinds))
    sources = open_files(source, request)
    spelling = {own: name for name, own in match_names(kinds, sources[0].names).items()}
    names = list(dict.fromkeys(spelling.get(name, name) for name in sources[0].names))
    as_text = [name for name, kind in kinds.items() if kind in ("category", "text")]
    as_text += spelt_numbers(sources[0], names)
    tables = Tables([read_partition(source, names, as_text) for source in sources])
    if not len(tables):
        raise empty_error(sources[0])
    require_columns(tables, kinds)
    for part in tables.parts:
        refuse_labelled_totals(part)
    table = pl.DataFrame({name: read_column(tables, name, _WANTED[kind]) for name, kind in kinds.items()})
    return table, read_originals(tables, names).take(slice(0, len(tables)))
