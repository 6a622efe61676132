"""Targets that arrive in a table of their own."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from modelreview.core.errors import InputError
from modelreview.data.parsing.categories import read_keys, read_text
from modelreview.data.parsing.cells import cells_of, mask, shown
from modelreview.data.tables.partitions import Tables

_KEY = ("data", "labels", "key")


@dataclass(frozen=True)
class Join:
    label_row: pl.Series  # for each row of the data; null where no label has its key
    unmatched: int  # rows of the labels


def join_labels(data: Tables, labels: Tables, key: str) -> Join:
    """Letter case is ignored in keys, unless it is all that tells two of them apart."""
    both, size = Tables([*data.parts, *labels.parts]), len(data)
    for any_case in (True, False):
        keys = read_keys(both, key, any_case=any_case)
        own, theirs = keys[:size], keys[size:]
        repeats = [mask(side.is_not_null() & ~side.is_first_distinct()) for side in (own, theirs)]
        if not any(repeated.any() for repeated in repeats):
            break
    for tables, repeated in zip((labels, data), reversed(repeats), strict=True):
        if repeated.any():
            row = int(np.argmax(repeated))
            raise InputError.at(
                _KEY,
                f"{tables.place(row, key)}: the key {_spelling(tables, key, row)} is repeated, so labels and rows "
                "cannot be paired. Keep one row for each key, or name a column that is unique in both tables.",
            )
    known = pl.DataFrame({"key": theirs}).with_row_index("row")
    label_row = pl.DataFrame({"key": own}).join(known, on="key", how="left", maintain_order="left")["row"]
    if label_row.has_nulls() and label_row.count() < len(labels):
        _refuse_lost_zeros(data, labels, key, label_row)
    return Join(label_row, len(labels) - label_row.count())


def _spelling(tables: Tables, key: str, row: int) -> str:
    part, row = tables.locate(row)
    return shown(cells_of(part, key).at(row))


def _refuse_lost_zeros(data: Tables, labels: Tables, key: str, label_row: pl.Series) -> None:
    """A spreadsheet turns 007 into 7, and the rows with such keys would seem to have no label yet."""
    texts = [read_text(tables, key) for tables in (data, labels)]
    padded = [bool(text.str.contains(r"^0[0-9]+$").any()) for text in texts]
    if padded[0] == padded[1]:
        return
    own, theirs = (text.str.strip_chars_start("0") for text in texts)
    spare = theirs.filter(~np.isin(np.arange(len(theirs)), label_row.drop_nulls().to_numpy()))
    if (near := mask(label_row.is_null() & own.is_in(spare.implode()))).any():
        row = int(np.argmax(near))
        raise InputError.at(
            _KEY,
            f"{data.place(row, key)}: the key {_spelling(data, key, row)} matches a label only without its leading "
            "zeros, which one of the tables has lost. Save the keys as text in both.",
        )
