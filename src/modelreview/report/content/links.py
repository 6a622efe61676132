"""Where page one's claims have their evidence: a place in the report and, in a table there, the row in question."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from modelreview.report.content.blocks import Block, Section, Table


@dataclass(frozen=True)
class Link:
    anchor: str
    section: str  # its title, for the screen


def link_to(
    sections: Sequence[Section], places: Iterable[str], rows: Sequence[str] = (), tone: str = ""
) -> Link | None:
    """To the first of `places` that the report has or, from there on, to a row that begins with one of `rows`.

    That row is marked in `tone`.
    """
    for place in filter(None, places):
        for section in sections:
            anchors = [getattr(block, "anchor", "") for block in section.blocks]
            if place == section.name or place in anchors:
                onward = section.blocks[anchors.index(place) if place in anchors else 0 :]
                for table, at in _rows(onward, rows):
                    table.marked[at] = table.marked.get(at) or tone
                    return Link(table.row_anchor(at), section.title)
                return Link(place, section.title)
    return None


def _rows(blocks: Sequence[Block], names: Sequence[str]) -> Iterator[tuple[Table, int]]:
    # Another table may have a row of the same name that is about something else.
    for table in [block for block in blocks if isinstance(block, Table)][:1]:
        texts = [[cell.text for cell in row[:2]] for row in table.rows[: table.most]]
        for name in filter(None, names):
            for column in (0, 1):  # the first may hold only a status
                yield from ((table, at) for at, row in enumerate(texts) if name in row[column : column + 1])
