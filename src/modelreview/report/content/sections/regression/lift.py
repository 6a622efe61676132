"""How well predicted amounts order the actual ones."""

from modelreview.core.wording import figure_text, share_text
from modelreview.report.charts.common import in_order
from modelreview.report.charts.plot import Plot, Scale, span, unit
from modelreview.report.charts.theme import GUIDE, INK, Pen
from modelreview.report.content.blocks import Blocks, Chart, Key, Text
from modelreview.report.content.context import Context
from modelreview.report.content.rich import sentences
from modelreview.report.content.words import shorten
from modelreview.result.charts import Curve, DoubleLift

_ACTUAL = Pen(INK, shape="square", hollow=True)
_MODELS_DRAWN = 6


def blocks(context: Context) -> Blocks:
    if not (own := context.charts.lorenz):
        return
    models = {name: charts for name in context.ranked_models() if (charts := context.result.models[name].charts)}
    target, mass = shorten(context.result.data.target or "value", 22), shorten(context.weight_name or context.noun, 20)
    lower = share_text(own.y[len(own.y) // 2])
    half = f"The half of the {mass} that {context.name} rates lowest has {lower} of the {target}."
    gini = f"Its Gini is {figure_text(context.figure('gini'), context.term('gini'))}, where 0 is a random order."
    rival, lift = next(((name, c.double_lift) for name, c in models.items() if c.double_lift), ("", None))
    yield Text(sentences(half, gini))
    yield _lorenz(
        context, {name: charts.lorenz for name, charts in models.items() if charts.lorenz}, target, mass, half
    )
    if lift:
        yield _double_lift(context, rival, lift, target, mass)


def _lorenz(context: Context, curves: dict[str, Curve], target: str, mass: str, alt: str) -> Chart:
    names, y = list(curves)[:_MODELS_DRAWN], unit(f"Share of {target}")
    shares = [share for name in names for share in curves[name].y]
    if min(shares) < 0 or max(shares) > 1:  # some amounts are negative
        y = Scale(f"Share of {target}", span(shares), percent=True)
    plot = Plot(unit(f"Share of {mass}, lowest first"), y, 225)
    plot.rule((0, 0), (1, 1), GUIDE)
    for name in reversed(names):
        plot.line(zip(curves[name].x, curves[name].y, strict=True), context.pens[name], name)
    caption = (
        "The further a curve sags below the diagonal, the better the model tells low from high, whatever its level."
    )
    return Chart("Lorenz curve", caption, alt, plot, [Key(shorten(name, 22), context.pens[name]) for name in names])


def _double_lift(context: Context, rival: str, lift: DoubleLift, target: str, mass: str) -> Chart:
    own, other = shorten(context.name, 16), shorten(rival, 16)
    x = in_order(f"Band of {own} against {other}", [str(at + 1) for at in range(len(lift.actual))])
    plot = Plot(x, Scale(f"Mean {target}", span([*lift.actual, *lift.selected, *lift.own])), 225)
    plot.line(enumerate(lift.own), context.pens[rival], rival)
    plot.line(enumerate(lift.selected), context.pen, context.name)
    for point in enumerate(lift.actual):
        plot.point(point, _ACTUAL, size=26, name="Actual")
    caption = (
        f"Bands of equal {mass}, from where {own} is lowest beside {other} to where it is highest. The line that the "
        "actual means follow, above all at the two ends, is the better model's."
    )
    legend = [Key(own, context.pen), Key(other, context.pens[rival]), Key("Actual", _ACTUAL, "point")]
    return Chart("Double lift", caption, f"The actual mean {target} beside both models' predictions.", plot, legend)
