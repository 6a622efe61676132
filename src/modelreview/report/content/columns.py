"""Makes the digits agree down each column of a table."""

from collections.abc import Sequence

from modelreview.core.wording import agreed_decimals
from modelreview.report.content.blocks import Cell
from modelreview.report.content.cells import with_decimals


def aligned(rows: Sequence[Sequence[Cell]], shown: int) -> list[list[Cell]]:
    """The first `shown` rows settle the digits, since the others are only in the workbook."""
    cells = [list(row) for row in rows]
    for at in range(max(map(len, cells), default=0)):
        numbers = [(row, number) for row in cells[:shown] if at < len(row) and (number := row[at].number)]
        agreed = agreed_decimals([(number.figure, number.info, number.decimals) for _, number in numbers])
        for (row, _), decimals in zip(numbers, agreed, strict=True):
            row[at] = with_decimals(row[at], decimals)
    return cells
