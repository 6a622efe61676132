"""What a chart shows, as plain data. Fields have fixed names, so no column's name ever reaches Vega as code."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from modelreview.report.charts.theme import INK, WHITE, Pen

HALF = 310  # pixels, of the 642 between the margins; a chart this narrow also reads on a phone
THIRD = 206
WIDE = 420
FULL = 642
UNSEEN = "transparent"

Point = tuple[float, float]


@dataclass(frozen=True)
class Scale:
    """An axis. With `labels` it is a list of names, which stand at `ticks` or else at 0, 1, 2, ..."""

    title: str
    domain: tuple[float, float]
    percent: bool = False
    log: bool = False
    labels: Sequence[str] | None = None
    ticks: Sequence[float] | None = None
    grid: bool = True
    reverse: bool = False
    names: Mapping[float, str] | None = None  # of every place in full, where the labels give only some


def unit(title: str) -> Scale:
    return Scale(title, (0, 1), percent=True, ticks=(0, 0.25, 0.5, 0.75, 1))


def rows_of(title: str, labels: Sequence[str]) -> Scale:
    """A vertical axis with one name for each row, from the top down."""
    return Scale(title, (-0.6, len(labels) - 0.4), labels=labels, grid=False, reverse=True)


@dataclass
class Plot:
    """Marks are drawn from the bottom up in the order of the layers here.

    On a screen, each mark and each point of a line can be read: as its `note`, which then gives its values, or else by
    its name in the legend and both its coordinates. A line's note is its name.
    """

    x: Scale
    y: Scale
    height: int = 205
    layers: dict[str, list[dict[str, Any]]] = field(
        default_factory=lambda: {kind: [] for kind in ("area", "box", "rule", "line", "point", "text", "spot")}
    )

    def area(self, rings: Iterable[Iterable[Point]], colour: str, edge: str = UNSEEN, note: str = "") -> None:
        """A filled shape. A ring that runs the other way is a hole."""
        rows = self.layers["area"]
        shared = {"series": len(rows), "colour": colour, "edge": edge, "note": note}
        for ring in rings:
            for x, y in (*ring, (None, None)):
                rows.append({"x": x, "y": y, "order": len(rows), **shared})

    def box(self, x: Point, y: Point, colour: str, note: str = "", *, read: bool = True) -> None:
        ends = {"x": x[0], "x2": x[1], "y": y[0], "y2": y[1]}
        self.layers["box"].append({**ends, "colour": colour, "note": note, "read": read})

    def cells(self, centres: Iterable[Point], size: Point, colour: str) -> None:
        """Cells of a grid. Neighbours in a column become one box, which keeps a dense plot small."""
        columns: list[list[float]] = []
        for x, y in sorted(centres):
            if columns and columns[-1][0] == x and y - columns[-1][2] < 1.5 * size[1]:
                columns[-1][2] = y
            else:
                columns.append([x, y, y])
        for x, bottom, top in columns:
            self.box((x - size[0] / 2, x + size[0] / 2), (bottom - size[1] / 2, top + size[1] / 2), colour, read=False)

    def rule(self, start: Point, end: Point, pen: Pen, note: str = "") -> None:
        ends = {"x": start[0], "y": start[1], "x2": end[0], "y2": end[1]}
        self.layers["rule"].append({**ends, **_stroke(pen), "note": note})

    def line(
        self,
        points: Iterable[Point],
        pen: Pen,
        note: str = "",
        more: Sequence[dict[str, str]] = (),
        *,
        read: bool = True,
    ) -> None:
        """Joined in the order given, also where x repeats. `more` has further values of each point, by their names."""
        rows = self.layers["line"]
        shared = {"series": len(rows), **_stroke(pen), "note": note, "read": read}
        for at, (x, y) in enumerate(points):
            rows.append({"x": x, "y": y, "order": len(rows), **shared, "more": more[at] if more else {}})

    def point(
        self, at: Point, pen: Pen, note: str = "", size: float = 36, *, name: str = "", read: bool = True
    ) -> None:
        look = {"colour": WHITE if pen.hollow else pen.colour, "edge": pen.colour, "shape": pen.shape, "size": size}
        self.layers["point"].append({"x": at[0], "y": at[1], **look, "note": note, "name": name, "read": read})

    def spot(self, at: Point, name: str = "", more: Mapping[str, str] | None = None) -> None:
        """A place with no mark of its own that can be read all the same."""
        self.layers["spot"].append({"x": at[0], "y": at[1], "note": "", "name": name, "more": dict(more or {})})

    def text(self, at: Point, words: str, colour: str = INK, align: str = "center", shift: Point = (0, 0)) -> None:
        place = {"x": at[0], "y": at[1], "align": align, "dx": shift[0], "dy": shift[1]}
        self.layers["text"].append({**place, "words": words, "colour": colour})


def span(values: Iterable[float | None], margin: float = 0.06) -> tuple[float, float]:
    """A domain that holds the values, with some room at each end."""
    known = [value for value in values if value is not None] or [0.0]
    low, high = min(known), max(known)
    room = (high - low) * margin if high - low > 1e-9 * abs(high) else abs(high) * 0.05 or 0.05
    return low - room, high + room


def _stroke(pen: Pen) -> dict[str, Any]:
    return {"colour": pen.colour, "dash": list(pen.dash), "width": pen.width}
