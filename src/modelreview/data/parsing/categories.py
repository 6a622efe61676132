"""Columns of labels, and columns of keys."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from modelreview.core.arrays import Ints
from modelreview.core.labels import label_key, match_labels, sorted_labels, spelling_key
from modelreview.data.parsing.cells import Cells, cells_of, gathered, missing_numbers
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
    return as_categories(_labelled(tables, name, kept), kept)


def read_classes(tables: Tables, name: str, classes: Collection[str], recode: Mapping[str, str]) -> pl.Series:
    """A label that the spec names is no gap, however it is spelt."""
    kept = [label.strip().lower() for label in classes if label.strip()]
    columns = _labelled(tables, name, [*kept, *(label.strip().lower() for label in recode)])
    return as_categories([_recoded(cells, recode) for cells in columns] if recode else columns, kept)


def _recoded(cells: Cells, recode: Mapping[str, str]) -> Cells:
    spellings, meant = cells.text.drop_nulls().to_list(), [label.strip() or None for label in recode.values()]
    found = zip(spellings, match_labels(spellings, recode), strict=True)
    new = {text: meant[at] for text, at in found if at is not None}
    if new:
        cells.part.column_remarks.add(("recoded", cells.name))
    return replace(cells, text=pl.Series([new.get(text, text) for text in cells.text], dtype=pl.String))


def read_text(tables: Tables, name: str) -> pl.Series:
    columns = (cells_of(part, name) for part in tables.parts)
    return pl.concat([cells.for_rows(cells.text) for cells in columns])


def _has_twins(spellings: Collection[str | None]) -> bool:
    """Such as 1.1 and 1.10. A program spells one number one way, so in one file these are two labels."""
    decimals = [text for text in spellings if text and "." in text]
    return len(set(map(spelling_key, decimals))) > len(set(map(label_key, decimals)))


def as_categories(columns: Sequence[Cells], stated: Collection[str] = ()) -> pl.Series:
    """Spellings of one label become the commonest of them."""
    texts = [cells.text.to_list() for cells in columns]
    key_of = spelling_key if any(map(_has_twins, (*texts, stated))) else label_key
    rows: Counter[str] = Counter()
    for cells, spellings in zip(columns, texts, strict=True):
        for text, count in zip(spellings, cells.counts.tolist(), strict=True):
            if text is not None:
                rows[text] += count
    chosen: dict[str, str] = {}
    label_of: dict[str | None, str] = {}
    for text in sorted(rows, key=lambda text: (-rows[text], text)):
        plain = _plain(text)
        label_of[text] = chosen.setdefault(key_of(plain), plain)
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
    found = match_labels(levels(column), classes)
    dtype = pl.Int8 if len(classes) < 128 else pl.Int16
    lookup = pl.Series([*(-1 if at is None else at for at in found), -1], dtype=dtype)
    return gathered(lookup, column.to_physical()).fill_null(-1).to_numpy()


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
