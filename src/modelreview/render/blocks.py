"""What a section is made of. The templates lay these out, and the workbook reads the tables."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Literal

from modelreview.core.estimate import Estimate
from modelreview.render.plot import WIDE, Plot
from modelreview.render.theme import Pen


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
    note: str = ""  # smaller, after the text
    tone: str = ""  # strong, muted, code, pass, fail or warning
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
    most: int = 15  # further rows are counted in the report, and listed in the workbook; 0: only in the workbook
    style: str = ""  # stacked: notes go under their values; matrix; narrow
    anchor: str = ""
    number: int = 0

    @property
    def left_out(self) -> int:
        return max(len(self.rows) - self.most, 0)


@dataclass(frozen=True)
class Key:
    """An entry of a legend."""

    label: str
    pen: Pen
    mark: Literal["line", "point", "box"] = "line"


@dataclass
class Chart:
    kind: ClassVar[str] = "chart"
    title: str
    caption: str
    alt: str
    plot: Plot
    legend: Sequence[Key] = ()
    width: int = WIDE
    number: int = 0
    on_screen: str = ""
    in_print: str = ""


@dataclass(frozen=True)
class Pair:
    kind: ClassVar[str] = "pair"
    charts: tuple[Chart, Chart]


@dataclass(frozen=True)
class Text:
    kind: ClassVar[str] = "text"
    text: str
    style: Literal["", "note", "callout", "written", "code"] = ""  # written: people's words, already in paragraphs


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
    style: str = ""


@dataclass(frozen=True)
class Segment:
    role: Literal["train", "held", "test", "unused"]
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
    headline: str
    message: str
    details: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Slider:
    kind: ClassVar[str] = "slider"
    sweep: str  # JSON
    last: int
    chosen: int
    positive: str
    negative: str
    costs: dict[str, str]


@dataclass(frozen=True)
class SignOff:
    kind: ClassVar[str] = "sign_off"
    roles: Sequence[str]


Block = Table | Chart | Pair | Text | Heading | Facts | Diagram | Notice | Slider | SignOff


@dataclass
class Section:
    name: str
    title: str
    number: int
    blocks: list[Block] = field(default_factory=list)
