"""A row of totals, which would otherwise pass for one very large record."""

import polars as pl

from modelreview.core.errors import InputError
from modelreview.data.parsing.cells import shown
from modelreview.data.tables.partitions import Partition, Tables
from modelreview.data.words import TOTAL

_FEWEST_SUMMED = 5
_ROUNDING = 1e-4


def refuse_labelled_totals(part: Partition) -> None:
    """The last row says `Total`, in a column where no other row does."""
    if part.request.reading.skip_footer is not None or len(part) < 3:
        return
    source = part.source
    for at, cell in enumerate(part.rows.last[: len(source.names)]):
        if TOTAL.fullmatch(word := cell.strip()):
            column = part.columns.get(source.names[at])
            if column is not None and isinstance(column.dtype, pl.Categorical):
                others = int((column.cast(pl.String).str.strip_chars() == word).sum()) - 1
            else:
                others = sum(1 for row in source.sample[: len(part) - 1] if at < len(row) and row[at].strip() == word)
            if not others:
                raise _totals(part, len(part) - 1, source.names[at], shown(word), "the last row holds totals")


def refuse_summed_totals(tables: Tables, name: str, values: pl.Series) -> None:
    """The first or last number of a file is the sum of its others."""
    for part, span in tables.spans():
        if len(part) <= _FEWEST_SUMMED:
            continue
        own = values if len(part) == len(values) else values[span]
        total, reading = float(own.sum()), part.request.reading
        for row, stated in ((len(part) - 1, reading.skip_footer), (0, reading.skip_after_header)):
            value = own[row]
            if stated is None and value and abs(total - 2 * value) <= _ROUNDING * abs(value):
                sizes = own.abs()
                if (sizes >= abs(value) / 1.2).sum() == 1 and (sizes > 0).sum() > _FEWEST_SUMMED:
                    raise _totals(part, row, name, f"{value:.12g}, the sum of the other rows,", None)


def _totals(part: Partition, row: int, column: str, sign: str, guess: str | None) -> InputError:
    key = "skip_footer" if row else "skip_after_header"
    return part.request.ambiguity(
        key,
        f"{part.place(row, column)}: {sign} suggests a row of totals. Set {part.request.setting(key)} to 1 to leave it "
        "out, or to 0 if it is a record.",
        1,
        guess,
    )
