"""A figure as an SVG file of its own, with its legend and, if wanted, its title."""

from collections.abc import Sequence
from typing import NamedTuple

from markupsafe import Markup

from modelreview.report.charts.plot import FULL
from modelreview.report.charts.theme import INK, MUTED, SHAPES, WHITE, text_on
from modelreview.report.content.blocks import Chart, Diagram, Figure, Key, Panels
from modelreview.report.content.words import printable, shorten
from modelreview.report.typeface import text_width

_MARGIN, _LINE, _SIZE, _TITLE_SIZE = 6, 15, 10, 12
_NAMES = 64  # the room for the names of a diagram's bars
_TEXT = Markup('<text x="{}" y="{}" font-size="{}" fill="{}"{}>{}</text>')
_BOX = Markup('<rect x="{:.1f}" y="{}" width="{:.1f}" height="{}" fill="{}"/>')


class Picture(NamedTuple):
    svg: str
    width: float  # pixels, at 96 to the inch


def picture_of(figure: Figure, *, titled: bool) -> Picture:
    if isinstance(figure, Chart):
        body, width, height = Markup(figure.bare), figure.width, figure.plot.height
    elif isinstance(figure, Panels):
        (body, height), width = _grid(figure), FULL
    else:
        (body, height), width = _bars(figure), FULL
    top = 2 * _TITLE_SIZE * titled
    legend, bottom = _legend(figure.legend, width, top + height)
    title = shorten(figure.title, 100)
    whole = max(width, round(text_width(title, _TITLE_SIZE, "SemiBold")) * titled) + 2 * _MARGIN
    svg = Markup(
        '<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" '
        'font-family="Inter, Helvetica, Arial, sans-serif"><title>{2}</title><desc>{3}</desc>{4}'
        '<g transform="translate({5},{5})">{6}<g transform="translate(0,{7})">{8}</g>{9}</g></svg>\n'
    ).format(
        whole,
        bottom + 2 * _MARGIN,
        figure.title,
        figure.caption,
        _BOX.format(0, 0, whole, bottom + 2 * _MARGIN, WHITE),
        _MARGIN,
        _TEXT.format(0, _TITLE_SIZE, _TITLE_SIZE, INK, Markup(' font-weight="600"'), title) * titled,
        top,
        body,
        legend,
    )
    return Picture(printable(str(svg)), whole)


def _legend(keys: Sequence[Key], width: float, y: float) -> tuple[Markup, float]:
    """The keys in as many lines as they need, and where they end."""
    drawn, x = Markup(), width
    for key in keys:
        sign = 23 if key.mark == "line" else 13
        reach = sign + text_width(key.label, _SIZE)
        if x + reach > width:
            x, y = 0, y + _LINE
        drawn += Markup('<g transform="translate({:.1f},{})">{}</g>').format(x, y - 9, _sign(key))
        drawn += _TEXT.format(round(x + sign, 1), y, _SIZE, INK, "", key.label)
        x += reach + 10
    return drawn, y + 3


def _sign(key: Key) -> Markup:
    pen = key.pen
    if key.mark == "box":
        return _BOX.format(0, 1, 9, 9, pen.colour)
    if key.mark == "line":
        line = Markup('<path d="M0 5H19" stroke="{}" stroke-width="{}" stroke-dasharray="{}"/>')
        return line.format(pen.colour, pen.width, ",".join(map(str, pen.dash)) or "none")
    point = Markup('<path transform="translate(-3)" d="{}" stroke="{}" fill="{}"/>')
    return point.format(SHAPES[pen.shape], pen.colour, WHITE if pen.hollow else pen.colour)


def _grid(panels: Panels) -> tuple[Markup, int]:
    height = max(chart.plot.height for chart in panels.charts) + 6
    placed = Markup('<g transform="translate({},{})">{}</g>')
    cells = [(*divmod(at, panels.abreast), chart) for at, chart in enumerate(panels.charts)]
    drawn = (placed.format(column * FULL // panels.abreast, row * height, Markup(c.bare)) for row, column, c in cells)
    return Markup().join(drawn), (cells[-1][0] + 1) * height


def _bars(diagram: Diagram) -> tuple[Markup, int]:
    drawn, y = Markup(), 0
    for at, (name, segments) in enumerate(diagram.bars):
        x, height = float(_NAMES), 11 if at else 22
        baseline = y + height / 2 + 3.5
        drawn += _TEXT.format(0, baseline, _SIZE, MUTED, "", name)
        for segment in segments:
            width, colour = segment.share * (FULL - _NAMES), diagram.colours[segment.role]
            centred = Markup(' text-anchor="middle"')
            drawn += _BOX.format(x, y, width, height, colour)
            drawn += _TEXT.format(round(x + width / 2), baseline, _SIZE, text_on(colour), centred, segment.label)
            x += width
        y += height + 4
    return drawn, y
