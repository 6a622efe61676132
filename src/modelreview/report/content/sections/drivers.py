"""Which inputs the model leans on, and how."""

from modelreview.core.estimate import Estimate
from modelreview.core.wording import counted, difference_text, listing
from modelreview.report.charts.common import dot_with_interval, named_rows
from modelreview.report.charts.plot import Scale
from modelreview.report.charts.theme import GUIDE
from modelreview.report.content.blocks import Blocks, Chart, Text
from modelreview.report.content.cells import ends_of
from modelreview.report.content.context import Context
from modelreview.report.content.explanations import effects
from modelreview.report.content.explanations.coefficients import coefficient_blocks, shap_blocks
from modelreview.report.content.rich import sentences
from modelreview.report.content.words import shorten

TITLE = "Drivers"
_INPUTS_DRAWN = 10


def blocks(context: Context) -> Blocks:
    for part in (_importance, effects.blocks, coefficient_blocks, shap_blocks):
        yield from part(context)


def _importance(context: Context) -> Blocks:
    drivers = context.model.drivers
    if not drivers or not drivers.columns:
        return
    info, shown = context.result.metrics[drivers.metric], drivers.columns[:_INPUTS_DRAWN]
    label = info.phrase
    leading = [shorten(each.column, 40) for each in shown[:3] if each.low > 0]
    among = "Of the inputs that were measured, the model" if drivers.not_measured else "The model"
    lean = (
        f"{among} leans most on {listing(leading)}."
        if leading
        else "No single input made the model worse in every shuffle."
    )
    shuffled = f"{counted(drivers.repeats, 'time')} among {drivers.rows:,} {context.rows_of(drivers.part)}"
    yield Text(f"{lean} Each input was shuffled {shuffled}, to see how much the model suffers.")
    spreads = [Estimate(each.mean, each.low, each.high) for each in shown]
    x = Scale(f"How much worse {shorten(label, 20)} gets", ends_of(spreads, 0), percent=info.percent)
    plot = named_rows(x, "Input", [each.column for each in shown], 28)
    plot.rule((0, -0.6), (0, len(shown) - 0.4), GUIDE)
    notes = [f"{each.column}: {difference_text(each.mean, info)}" for each in shown]
    for row, (spread, note) in enumerate(zip(spreads, notes, strict=True)):
        dot_with_interval(plot, row, spread, context.pen, note)
    rest = len(drivers.columns) - len(shown)
    caption = sentences(
        "A dot is the mean over the shuffles, and its band runs from the least to the most. Rightmost matters most.",
        "This is what the model uses, not what causes the outcome. Inputs that say the same can hide each other.",
        f"{counted(rest, 'lesser input is', 'lesser inputs are')} left out." if rest else None,
        f"{counted(drivers.not_measured, 'input was', 'inputs were')} not measured." if drivers.not_measured else None,
    )
    yield Chart("Permutation importance of the inputs", caption, "; ".join(notes[:5]), plot, alone=True)
