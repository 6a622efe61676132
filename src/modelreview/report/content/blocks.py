"""What a section is made of. The templates lay these out, and the workbook reads the tables."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

from modelreview.core.estimate import Estimate
from modelreview.report.charts.plot import WIDE, Plot
from modelreview.report.charts.theme import Pen
from modelreview.report.content.words import breadth

Mark = Literal["line", "point", "box"]


@dataclass(frozen=True)
class Gauge:
    """A value, its interval and a point of comparison, as positions from 0 to 1."""

    value: float
    low: float | None
    high: float | None
    tick: float | None
    description: str


@dataclass(frozen=True)
class Cell:
    text: str
    raw: float | Estimate | None = None  # what the workbook holds in place of the text
    note: str = ""  # smaller, under the text
    tone: str = ""  # strong, muted, small, pass, fail or warning
    pen: Pen | None = None  # a model's colour
    gauge: Gauge | None = None
    shade: tuple[str, str] | None = None  # the background and the text's colour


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

    @property
    def left_out(self) -> int:
        return max(len(self.rows) - self.most, 0)

    @property
    def rows_kept_together(self) -> int:
        """The fewest rows on either side of a page break. Tall rows need less company."""
        tall = any(cell.note or len(cell.text) > 60 for row in self.rows[: self.most] for cell in row)
        return 3 if tall else 4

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
    width: int = WIDE
    number: int = 0
    on_screen: str = ""
    in_print: str = ""


@dataclass(frozen=True)
class Pair:
    kind: ClassVar[str] = "pair"
    charts: tuple[Chart, Chart]

    @property
    def long_titles(self) -> bool:
        """Whether to leave two lines for both titles, so that the charts stand level."""
        return any(breadth(chart.title) > 42 for chart in self.charts)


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


@dataclass(frozen=True)
class Facts:
    """Terms, each with what is to be said of it."""

    kind: ClassVar[str] = "facts"
    title: str  # for the workbook
    entries: Sequence[tuple[str, str]]
    compact: bool = False  # in two columns of small print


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
    number: int = 0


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


@dataclass(frozen=True)
class Slider:
    """The screen's extra: the outcomes at any threshold."""

    kind: ClassVar[str] = "slider"
    steps: str  # JSON: for each threshold, the text of each of `outputs`
    last: int
    chosen: int
    classes: tuple[str, str]  # positive, negative
    outputs: Sequence[tuple[str, str]]  # label and first text: the threshold, the four outcomes, then the figures


@dataclass(frozen=True)
class SignOff:
    kind: ClassVar[str] = "sign_off"
    roles: Sequence[str]


Block = Table | Chart | Pair | Text | Heading | Facts | Diagram | Notice | Slider | SignOff
Blocks = Iterator[Block]


@dataclass(frozen=True)
class Section:
    name: str
    title: str
    number: int
    blocks: Sequence[Block]
