"""The rows as they came. Our cleaning would change what a user's model answers."""

from collections.abc import Container, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from modelreview.core.arrays import Ints
from modelreview.core.dataset import Original
from modelreview.core.errors import InputError
from modelreview.data.tables.naming import match_names
from modelreview.data.tables.partitions import Tables


@dataclass(frozen=True)
class Originals:
    columns: dict[str, pl.Series]  # over the rows of all tables, each called as the first file calls it
    whole: Original | None  # the caller's frame, if the data is one
    positions: Ints  # where each of the data's rows stands in that frame
    clashes: dict[str, InputError]

    def take(self, rows: Ints | slice, present: Container[str] | None = None) -> Original:
        """`rows` ascend, and are all of the caller's frame or all of files."""
        last = rows.stop - 1 if isinstance(rows, slice) else rows[-1] if len(rows) else 0
        if self.whole is None or last >= len(self.positions):
            columns = {n: column[rows] for n, column in self.columns.items() if present is None or n in present}
            names = {name: column.name for name, column in columns.items()}
            return Original(pl.DataFrame(list(columns.values())), False, names, self.clashes)
        positions = self.positions[rows]
        return self.whole if np.array_equal(positions, np.arange(len(self.whole.frame))) else self.whole.take(positions)


def read_originals(tables: Tables, names: Sequence[str], frame: Any = None) -> Originals:
    first = tables.parts[0]
    own = {name: first.source.names.index(own) for name, own in match_names(names, first.source.names).items()}
    columns = {}
    for name in own:
        pieces = [part.columns.get(name, pl.Series().extend_constant(None, len(part))) for part in tables.parts]
        plain = [piece.cast(pl.String) if isinstance(piece.dtype, pl.Categorical) else piece for piece in pieces]
        with suppress(pl.exceptions.PolarsError):  # lists in one file and text in another
            joined = pl.concat([piece.to_frame("cells") for piece in plain], how="vertical_relaxed")
            columns[name] = joined.to_series().alias(first.source.names[own[name]])
    clashes = {name: part.clash(name) for part in tables.parts for name in part.clashes}
    if frame is None:
        return Originals(columns, None, np.empty(0, np.int64), clashes)
    frame = frame.collect() if isinstance(frame, pl.LazyFrame) else frame
    added = len(first.source.names) - len(frame.columns)  # the named levels of a pandas index come first
    labels = list(frame.columns)
    whole = Original(frame, True, {name: labels[at - added] for name, at in own.items() if at >= added})
    return Originals(columns, whole, np.asarray(first.rows.lines, np.int64) - 1, clashes)


def other_spellings(tables: Tables, name: str, typed: pl.Series) -> dict[str, str | None]:
    """What was done to a category's cells, for a trained model to do again."""
    found: dict[str, str | None] = {}
    for part, span in tables.spans():
        if isinstance((cells := part.column(name)).dtype, pl.Categorical):
            first = cells.arg_unique()
            pairs = zip(cells.gather(first).to_list(), typed[span].gather(first).to_list(), strict=True)
            found |= {text: level for text, level in pairs if text is not None and text != level}
    return found
