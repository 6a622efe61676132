"""Each input among the rows of each class."""

from modelreview.core.limits import SMALLEST_SHOWN
from modelreview.core.wording import NO_VALUE, PLAIN, listing, share_text, stated_text
from modelreview.report.content.blocks import Blocks, Cell, Column, Table
from modelreview.report.content.cells import numeric, value_cell
from modelreview.report.content.context import Context
from modelreview.report.content.rich import sentences
from modelreview.report.content.words import shorten
from modelreview.result.inputs import InputRow


def blocks(context: Context) -> Blocks:
    if not (table := context.model.inputs_by_outcome) or not table.rows:
        return
    compared = any(row.difference is not None for row in table.rows)
    columns = [
        Column("Input", 30),
        *numeric(*(f"{context.class_name(name)} ({rows:,})" for name, rows in table.classes.items())),
    ]
    columns += numeric("Standardised difference", width=16) if compared else []
    rows = [
        [
            Cell(row.column if row.value is None else f"{row.column}: {row.value}"),
            *_cells(row),
            *[value_cell(row.difference, PLAIN, 2)] * compared,
        ]
        for row in table.rows
    ]
    hidden = len(context.result.data.classes or []) - len(table.classes)
    caption = sentences(
        f"All the {context.noun} with a known outcome. A number is its median and quartiles, and a category its count "
        f"and share{f', weighted by {context.weight_name}' * context.weighted}.",
        "The difference is that of the means, positive minus negative, in standard deviations." * compared,
        f"Classes past the fifth, or of under {SMALLEST_SHOWN} rows, are left out." * (hidden > 0),
        f"Not described: {listing(shorten(name, 30) for name in table.left_out)}." if table.left_out else None,
    )
    yield Table("The inputs, by outcome", columns, rows, caption, most=40)


def _cells(row: InputRow) -> list[Cell]:
    if row.value is not None:
        return [Cell(f"{n:,} ({share_text(share)})", n) for n, share in zip(row.rows, row.shares, strict=True)]
    return [
        Cell("{1} ({0} to {2})".format(*map(stated_text, each)), each[1]) if each else Cell(NO_VALUE, tone="muted")
        for each in row.quartiles
    ]
