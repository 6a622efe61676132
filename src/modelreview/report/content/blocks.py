"""What a section is made of. The templates lay these out, and the workbook reads the tables."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Literal

from modelreview.core.estimate import Estimate
from modelreview.core.metric_info import MetricInfo
from modelreview.core.wording import counted
from modelreview.report.charts.plot import FULL, HALF, THIRD, WIDE, Plot
from modelreview.report.charts.theme import Pen
from modelreview.report.content.words import breadth
from modelreview.report.typeface import text_width

Mark = Literal["line", "point", "box"]
_SHORT_TABLE = 340  # pixels in print: about a third of a page


@dataclass(frozen=True)
class Gauge:
    """A value, its interval and a point of comparison, as positions from 0 to 1."""

    value: float
    low: float | None
    high: float | None
    tick: float | None
    description: str


@dataclass(frozen=True)
class Number:
    """What a cell's text was made from, so that it can be given the digits of its column."""

    figure: Estimate
    info: MetricInfo
    decimals: int
    form: Literal["value", "figure", "interval", "difference"] = "value"  # a figure stands over its interval


@dataclass(frozen=True)
class Cell:
    text: str
    raw: float | Estimate | None = None  # what the workbook holds in place of the text
    note: str = ""  # smaller, under the text
    tone: str = ""  # strong, muted, small, pass, fail or warning
    pen: Pen | None = None  # a model's colour
    gauge: Gauge | None = None
    shade: tuple[str, str] | None = None  # the background and the text's colour
    number: Number | None = None


@dataclass(frozen=True)
class Column:
    heading: str
    width: float = 0  # a percentage; columns without one share the rest
    numeric: bool = False


@dataclass
class Table:
    kind: ClassVar[str] = "table"
    title: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Cell]]
    caption: str = ""
    most: int = 15  # further rows are counted in the report, and listed in the workbook
    style: Literal["", "matrix"] = ""
    anchor: str = ""
    number: int = 0
    marked: dict[int, str] = field(default_factory=dict)  # the rows that page one links to, each with its tone

    def row_anchor(self, at: int) -> str:
        return f"table-{self.number}-row-{at + 1}"

    @property
    def left_out(self) -> int:
        return max(len(self.rows) - self.most, 0)

    @property
    def left_out_note(self) -> str:
        rows = counted(self.left_out, "more row is", "more rows are")
        return f"{rows} left out here; the xlsx format lists all." if self.left_out else ""

    @property
    def rows_kept_together(self) -> int:
        """The fewest rows on either side of a page break. A short table stays whole; tall rows need less company."""
        open_ended = [column for column in self.columns if not column.width]
        rest = max(100 - sum(column.width for column in self.columns), 8) / max(len(open_ended), 1)
        rooms = [(column.width or rest) / 100 * FULL for column in self.columns]

        def height(cell: Cell, room: float) -> float:
            return (
                8 + 16 * math.ceil(text_width(cell.text, 11) / room) + 12 * math.ceil(text_width(cell.note, 9.5) / room)
            )

        heights = [max(map(height, row, rooms)) for row in self.rows[: self.most]]
        return len(heights) if sum(heights) <= _SHORT_TABLE else 3 if max(heights) > 24 else 4

    @property
    def names_above(self) -> bool:
        """Whether names are so long that each is better on a line of its own than wrapped in a narrow column."""
        room = self.columns[0].width or 100 - sum(column.width for column in self.columns)
        return room < 35 and any(breadth(row[0].text) > 2.4 * max(room, 15) for row in self.rows[: self.most])


@dataclass(frozen=True)
class Key:
    """An entry of a legend."""

    label: str
    pen: Pen
    mark: Mark = "line"


@dataclass
class Chart:
    kind: ClassVar[str] = "chart"
    title: str
    caption: str
    alt: str
    plot: Plot
    legend: Sequence[Key] = ()
    alone: bool = False  # never set beside another
    width: int = WIDE  # or FULL, for one that stands alone with its caption below
    number: int = 0
    on_screen: str = ""
    on_phone: str = ""  # drawn narrower, where it would otherwise shrink out of sight
    in_print: str = ""
    bare: str = ""  # plain SVG, for a file


@dataclass(frozen=True)
class Pair:
    kind: ClassVar[str] = "pair"
    charts: tuple[Chart, Chart]

    @property
    def long_titles(self) -> bool:
        """Whether to leave two lines for both titles, so that the charts stand level."""
        return any(text_width(f"Figure 00  {chart.title}", 11.6, "SemiBold") > HALF for chart in self.charts)


@dataclass
class Panels:
    """Small charts as one figure. Their own titles, captions and legends are not printed."""

    kind: ClassVar[str] = "panels"
    title: str
    caption: str
    charts: Sequence[Chart]
    legend: Sequence[Key] = ()
    anchor: str = ""
    number: int = 0

    def __post_init__(self) -> None:
        for chart in self.charts:
            chart.width = HALF if self.abreast == 2 else THIRD

    @property
    def abreast(self) -> int:
        return 2 if len(self.charts) in (1, 2, 4) else 3

    @property
    def alt(self) -> str:
        return " ".join(chart.alt for chart in self.charts)


@dataclass(frozen=True)
class Text:
    kind: ClassVar[str] = "text"
    text: str
    style: Literal["", "note", "code"] = ""


@dataclass(frozen=True)
class Heading:
    kind: ClassVar[str] = "heading"
    text: str
    anchor: str = ""
    listed: bool = False  # in the contents, under its section


@dataclass(frozen=True)
class Facts:
    """Terms, each with what is to be said of it."""

    kind: ClassVar[str] = "facts"
    title: str  # for the workbook
    entries: Sequence[tuple[str, str]]
    compact: bool = False  # in two columns of small print
    defines: bool = False  # on a screen, the report's uses of these terms link here


@dataclass(frozen=True)
class Segment:
    role: str  # train, held, test or unused
    share: float
    label: str = ""


@dataclass
class Diagram:
    """The rows as bars, divided into their parts."""

    kind: ClassVar[str] = "diagram"
    title: str
    caption: str
    bars: Sequence[tuple[str, Sequence[Segment]]]
    legend: Sequence[Key]
    colours: dict[str, str]  # by role
    number: int = 0

    @property
    def alt(self) -> str:
        return self.caption


@dataclass(frozen=True)
class Notice:
    """A finding in full."""

    kind: ClassVar[str] = "notice"
    anchor: str
    label: str
    tone: str
    code: str
    headline: str
    message: str
    details: Sequence[tuple[str, str]]
    links: Sequence[tuple[str, str]] = ()  # an anchor and its words; those that the report lacks are dropped


@dataclass(frozen=True)
class Slider:
    """The screen's extra: the outcomes at any threshold."""

    kind: ClassVar[str] = "slider"
    steps: str  # JSON: for each threshold, the text of each of `outputs`
    last: int
    chosen: int
    classes: tuple[str, str]  # positive, negative
    outputs: Sequence[tuple[str, str]]  # label and first text: the threshold, the four outcomes, then the figures
    rows: str  # such as "4,000 test loans"
    in_use: bool  # whether `chosen` is the model's own threshold
    positive_first: bool  # as in the confusion matrix
    colour: str


@dataclass(frozen=True)
class SignOff:
    kind: ClassVar[str] = "sign_off"
    roles: Sequence[str]


Figure = Chart | Panels | Diagram
Block = Table | Chart | Pair | Panels | Text | Heading | Facts | Diagram | Notice | Slider | SignOff
Blocks = Iterator[Block]


@dataclass(frozen=True)
class Section:
    name: str
    title: str
    number: int
    blocks: Sequence[Block]

    @property
    def anchors(self) -> set[str]:
        rows = {block.row_anchor(at) for block in self.blocks if isinstance(block, Table) for at in block.marked}
        return {self.name, *rows, *(getattr(block, "anchor", "") for block in self.blocks)} - {""}

    @property
    def listed(self) -> list[Heading]:
        return [block for block in self.blocks if isinstance(block, Heading) and block.listed]
