"""The small drawings that stand in a line of text, as PNG."""

import io

from PIL import Image, ImageDraw

from modelreview.report.charts.theme import MUTED, tint
from modelreview.report.content.blocks import Gauge
from modelreview.report.content.page_one.picture import Bar
from modelreview.report.formats.docx.writer import RULE

_WRONG = "#e9b48a"


def gauge_image(gauge: Gauge, accent: str) -> bytes:
    def x(share: float) -> float:
        return 16 + 336 * share

    image = Image.new("RGBA", (368, 56), "#ffffff00")
    pen = ImageDraw.Draw(image)
    pen.line((x(0), 28, x(1), 28), RULE, 4)
    if gauge.low is not None and gauge.high is not None:
        pen.rounded_rectangle((x(gauge.low) - 12, 16, x(gauge.high) + 12, 40), 12, tint(accent, 0.38))
    if gauge.tick is not None:
        pen.line((x(gauge.tick), 4, x(gauge.tick), 52), MUTED, 5)
    pen.ellipse((x(gauge.value) - 11, 17, x(gauge.value) + 11, 39), accent)
    return _png(image)


def bar_image(bar: Bar, accent: str) -> bytes:
    image = Image.new("RGBA", (960, 44), "#ffffff00")
    for share, colour in ((bar.share + bar.wrong, _WRONG), (bar.share, bar.colour or accent)):
        image.paste(colour, (0, 0, round(960 * share), 44))
    return _png(image)


def _png(image: Image.Image) -> bytes:
    saved = io.BytesIO()
    image.save(saved, "png")
    return saved.getvalue()
