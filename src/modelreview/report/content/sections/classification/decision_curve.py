"""Whether acting on the model does more good than acting on everyone, or on nobody."""

from itertools import groupby

from modelreview.core.wording import listing
from modelreview.report.charts.plot import Plot, Scale
from modelreview.report.charts.theme import DASHED, DOTTED, GREY, INK, MARKER, Pen
from modelreview.report.content.blocks import Blocks, Chart, Heading, Key, Text
from modelreview.report.content.context import Context
from modelreview.report.content.rates import percent_label
from modelreview.report.content.words import shorten
from modelreview.result.charts import Curve

_ALL, _NONE = Pen(GREY, DASHED, 1.3), Pen(INK, DOTTED, 1.3)
_MODELS_DRAWN = 5


def blocks(context: Context) -> Blocks:
    if not (own := context.charts.net_benefit) or not (rate := context.positive_rate):
        return
    everyone = Curve(x=own.x, y=[rate - (1 - rate) * at / (1 - at) for at in own.x])
    models = {name: context.result.models[name].charts for name in context.ranked_models()[:_MODELS_DRAWN]}
    curves = [(shorten(n, 22), c.net_benefit, context.pens[n]) for n, c in models.items() if c and c.net_benefit]
    curves += [("Treat all", everyone, _ALL), ("Treat none", Curve(x=[own.x[0], own.x[-1]], y=[0, 0]), _NONE)]
    floor = -0.25 * rate
    plot = Plot(
        Scale("Threshold probability", (0, own.x[-1]), percent=True), Scale("Net benefit", (floor, 1.05 * rate)), 200
    )
    for name, curve, pen in reversed(curves):
        points = zip(curve.x, curve.y, strict=True)
        for is_drawn, stretch in groupby(points, key=lambda point: point[1] >= floor):
            if is_drawn:
                plot.line(stretch, pen, name)
    legend = [Key(name, pen) for name, _, pen in curves]
    choice, threshold = context.model.threshold_choice, context.model.threshold
    if choice and choice.rule != "default" and threshold and threshold <= own.x[-1]:
        plot.rule((threshold, floor), (threshold, plot.y.domain[1]), MARKER)
        legend.append(Key("Threshold in use", MARKER))
    reading = _reading(context, own, everyone, rate)
    caption = (
        "Net benefit is the share of true positives, less that of false positives times the odds of the threshold. At "
        "the risk from which you would act, the highest line is the best policy. The curves have no intervals."
    )
    yield Heading("Does it help to decide?", "decision-curve")
    yield Text(reading)
    yield Chart("Decision curve", caption, reading, plot, legend, alone=True)


def _reading(context: Context, own: Curve, everyone: Curve, rate: float) -> str:
    """A gain of under a hundredth of the most that is possible is not told."""
    helps = [(at, y > max(rival, 0) + rate / 100) for at, y, rival in zip(own.x, own.y, everyone.y, strict=True)]
    runs = [[at for at, _ in run] for better, run in groupby(helps, key=lambda pair: pair[1]) if better]
    ranges = [f"from {percent_label(run[0])} to {percent_label(run[-1])}" for run in runs if len(run) > 1]
    where = f"at thresholds {listing(ranges, 3)}" if ranges else "at no range of the thresholds drawn"
    return f"On the {context.shown_rows}, acting on {context.name} beats both treating all and treating none {where}."
