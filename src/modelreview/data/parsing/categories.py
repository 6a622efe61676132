"""Columns of labels, and columns of keys."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np
import polars as pl

from modelreview.core.arrays import Ints
from modelreview.core.labels import label_key, sorted_labels
from modelreview.data.parsing.cells import Cells, cells_of, missing_numbers
from modelreview.data.readers.frames import own_categories
from modelreview.data.tables.partitions import Tables
from modelreview.data.words import GAPS_AMONG_NUMBERS

_EXPONENT = re.compile(r"-?[0-9]\.[0-9]+e[+-][0-9]{2}")  # how NumPy saves 1
_ZERO_DECIMALS = r"^(-?(?:0|[1-9][0-9]*))\.0+$"


def _plain(text: str) -> str:
    """A whole number has one spelling, whichever program saved it."""
    if not text[-1].isdigit():
        return text
    if _EXPONENT.fullmatch(text):
        text = repr(float(text))
    return re.sub(_ZERO_DECIMALS, r"\1", text) if "." in text else text


def _labelled(tables: Tables, name: str, kept: Collection[str]) -> list[Cells]:
    """Among labels that are all numbers, `NA` is a gap."""
    columns = [cells_of(part, name, kept) for part in tables.parts]
    doubtful = [cells.among(GAPS_AMONG_NUMBERS.difference(kept)) for cells in columns]
    if not any(words.any() for words in doubtful):
        return columns
    rest = [cells.without(words) for cells, words in zip(columns, doubtful, strict=True)]
    labels = pl.concat([cells.text for cells in rest]).drop_nulls()
    return rest if len(labels) and labels.str.contains(r"^-?[0-9.]*[0-9]$").all() else columns


def read_labels(tables: Tables, name: str, kept: Collection[str] = ()) -> pl.Series:
    return as_categories(_labelled(tables, name, kept))


def as_categories(columns: Sequence[Cells]) -> pl.Series:
    """Spellings of one label become the commonest of them."""
    texts = [cells.text.to_list() for cells in columns]
    rows: Counter[str] = Counter()
    for cells, spellings in zip(columns, texts, strict=True):
        for text, count in zip(spellings, cells.counts.tolist(), strict=True):
            if text is not None:
                rows[text] += count
    chosen: dict[str, str] = {}
    label_of: dict[str | None, str] = {}
    for text in sorted(rows, key=lambda text: (-rows[text], text)):
        plain = _plain(text)
        label_of[text] = chosen.setdefault(label_key(plain), plain)
    dtype = pl.Enum(sorted_labels(chosen.values()))
    pieces = []
    for cells, spellings in zip(columns, texts, strict=True):
        labels = [label_of.get(text) for text in spellings]
        if any(text and label != text and label != _plain(text) for text, label in zip(spellings, labels, strict=True)):
            cells.part.column_remarks.add(("joined", cells.name))
        pieces.append(cells.for_rows(pl.Series(labels, dtype=dtype)))
    return pl.concat(pieces)


def levels(column: pl.Series) -> list[str]:
    assert isinstance(column.dtype, pl.Enum)
    return column.dtype.categories.to_list()


def positions(column: pl.Series, classes: Sequence[str]) -> Ints:
    """Each row's position in `classes`; -1 for a gap, or for a label that is none of them."""
    by_key = {label_key(label): position for position, label in enumerate(classes)}
    dtype = pl.Int8 if len(classes) < 128 else pl.Int16
    lookup = pl.Series([*(by_key.get(label_key(label), -1) for label in levels(column)), -1], dtype=dtype)
    return lookup.gather(column.to_physical()).fill_null(-1).to_numpy()


def read_keys(tables: Tables, name: str, *, any_case: bool = True) -> pl.Series:
    """Numbers that are equal where the cells name the same thing; null for a gap."""
    raw = [part.column(name) for part in tables.parts]
    if (
        len({column.dtype for column in raw}) == 1
        and raw[0].dtype.is_numeric()
        and not missing_numbers(tables.parts[0])
    ):
        keys = pl.concat(raw)
        return keys.fill_nan(None) if keys.dtype.is_float() else keys
    columns = _labelled(tables, name, ())
    text = pl.concat([cells.text for cells in columns]).str.replace(_ZERO_DECIMALS, "${1}")
    text = text.str.to_lowercase() if any_case else text
    keys = text.cast(own_categories()).to_physical()
    starts = np.cumsum([0, *(len(cells.text) for cells in columns)])
    return pl.concat(
        [cells.for_rows(keys.slice(start, len(cells.text))) for cells, start in zip(columns, starts, strict=False)]
    )


def numbered(keys: pl.Series) -> Ints:
    """From 0 in the order of first appearance, which no file format changes; -1 for a gap."""
    distinct = keys.drop_nulls().unique(maintain_order=True)
    numbers = pl.Series(np.arange(len(distinct), dtype=np.int32))
    return keys.replace_strict(distinct, numbers, default=-1, return_dtype=pl.Int32).to_numpy()
