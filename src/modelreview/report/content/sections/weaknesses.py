"""Where the model fails: the weak segments that were found, and the errors along the inputs that findings name."""

import math
import re

from modelreview.core.estimate import Estimate
from modelreview.core.metric_info import MetricInfo
from modelreview.core.names import MISSING
from modelreview.core.wording import PLAIN, SHARE, figure_text, listing, rate_text, value_text
from modelreview.report.charts.common import band
from modelreview.report.charts.plot import Plot, Scale, rows_of
from modelreview.report.content.blocks import Blocks, Cell, Chart, Column, Heading, Key, Panels, Table, Text
from modelreview.report.content.cells import count_cell, ends_of, figure_cell, numeric
from modelreview.report.content.context import Context
from modelreview.report.content.explanations.effects import OBSERVED
from modelreview.report.content.rich import sentences
from modelreview.report.content.words import quote, short_names, shorten
from modelreview.result.explanations import ErrorsByInput, InputBand
from modelreview.result.findings import Finding

TITLE = "Weak spots"
_ANCHOR = "errors-by-input"
_CLEAR = 1.6  # times the 95% interval, since the furthest of many bands is picked
_ERRORS = {"miss": "Average miss", "brier": "Mean squared error", "mistakes": "Wrong answers"}


def links_of(context: Context, finding: Finding) -> list[tuple[str, str]]:
    """To the chart of the errors against a column that it names."""
    charted = [shorten(name, 30) for name in finding.columns if name in context.model.errors_by_input]
    return [(_ANCHOR, f"The errors by {listing(charted, 3)}")] if charted else []


def blocks(context: Context) -> Blocks:
    yield from _segments(context)
    yield from _by_input(context)


def _segments(context: Context) -> Blocks:
    segments, search = context.model.segments, context.model.segment_search
    if not segments or not search:
        return
    worst, noun = segments[0], context.noun
    yield Heading("Weak segments", "segments")
    yield Text(
        f"Where {shorten(worst.rule, 200)}, the error is {value_text(worst.error_ratio.value, decimals=1)} times that "
        f"of other {noun} with the same predictions. These are {rate_text(worst.share)} of the {noun}, and their "
        f"excess is {rate_text(worst.at_stake)} of all the error."
    )
    # Within a narrow group a ranking is poor by nature, and an average over classes lacks some of them.
    wanted = {"miss": ["mae", "bias"], "brier": ["brier", "accuracy", "roc_auc"], "mistakes": ["accuracy", "log_loss"]}
    names = [name for name in wanted[search.error] if worst.metrics.get(name, Estimate(None)).value is not None][:2]
    infos = [context.result.metrics[name] for name in names]
    rows = [
        [
            Cell(each.rule, note="may merely be hard to predict" * each.may_be_hard),
            count_cell(each.covers),
            figure_cell(each.error_ratio, PLAIN),
            Cell(rate_text(each.at_stake), each.at_stake),
            *(figure_cell(each.metrics[name], info) for name, info in zip(names, infos, strict=True)),
        ]
        for each in segments
    ]
    columns = [
        Column("Rule"),
        *numeric("Rows", width=9),
        *numeric("Error ratio", width=13),
        *numeric("At stake", width=10),
    ]
    source = f"test {noun} and those held out in training" if search.pooled else context.shown_rows
    caption = sentences(
        f"Of the {source}, {search.searched:,} were searched for rules, and the figures are from {search.measured:,} "
        "others. The ratio allows for how sure or how large each prediction was, so a group that is merely hard to "
        "predict has 1. At stake is the share of all error that would go if it were 1. Intervals are 95%."
    )
    yield Table(
        "Weak segments, most at stake first", [*columns, *numeric(*(i.label for i in infos), width=15)], rows, caption
    )


def _by_input(context: Context) -> Blocks:
    if not (inputs := context.model.errors_by_input):
        return
    height = 52 + 13 * max(5, *(len(each.bands) for each in inputs.values()))
    charts = [_chart(context, name, errors, height) for name, errors in inputs.items()]
    gaps = [finding.message for finding in context.result.findings if finding.code == "telling-gap"]
    furthest = max(inputs, key=lambda name: _furthest(inputs[name])[0])
    yield Heading("Errors by input", _ANCHOR)
    yield Text(sentences(_reading(context, furthest, inputs[furthest]), *gaps))
    legend = [Key("Observed", OBSERVED, "point"), Key("Expected from the predictions", context.pen, "point")]
    caption = (
        "For the inputs that findings name. Each chart shows the outcome or the size of the errors, whichever departs "
        "more from what is expected. A dot outside its 95% band marks values for which the model is off."
    )
    yield Panels("The errors along single inputs", caption, charts, legend)


def _furthest(errors: ErrorsByInput) -> tuple[float, int]:
    """How far the worst band is off, and its place. An error that is smaller than expected is no fault."""
    off = [errors.of == "outcome" or (each.observed.value or 0) > each.expected for each in errors.bands]
    return max((_departure(each) * off[at], at) for at, each in enumerate(errors.bands))


def _departure(each: InputBand) -> float:
    """In lengths of the interval's nearer arm."""
    seen = each.observed
    if seen.value is None or seen.low is None or seen.high is None:
        return 0
    return abs(seen.value - each.expected) / (
        (seen.value - seen.low if seen.value > each.expected else seen.high - seen.value) or math.inf
    )


def _measure(context: Context, errors: ErrorsByInput) -> tuple[str, MetricInfo]:
    data = context.result.data
    if errors.of != "outcome":
        return _ERRORS[errors.of], SHARE if errors.of == "mistakes" else PLAIN
    if data.positive is None:
        return f"Mean {shorten(data.target or 'outcome', 20)}", PLAIN
    return f"Share of {quote(context.class_name(data.positive))}", SHARE


def _reading(context: Context, name: str, errors: ErrorsByInput) -> str:
    (departure, at), (measure, info) = _furthest(errors), _measure(context, errors)
    worst = errors.bands[at]
    if departure < _CLEAR:
        names = listing((shorten(each, 30) for each in context.model.errors_by_input), 4)
        return f"Along {names}, the errors are nowhere clearly larger than expected."
    seen, due = (rate_text(v) if info.percent else value_text(v) for v in (worst.observed.value or 0, worst.expected))
    measure = "share of wrong answers" if errors.of == "mistakes" else measure[0].lower() + measure[1:]
    value = shorten(worst.label, 40).replace(MISSING, "missing")
    return f"Where {shorten(name, 40)} is {value}, the {measure} is {seen}, and {due} was expected."


def _brief(label: str) -> str:
    if start := re.fullmatch(r"([\d-]{10}) (to before [\d-]{10}|or later)", label):
        return f"from {start[1]}"
    return label.replace(" to under ", " to <").replace(" or more", "+")


def _chart(context: Context, name: str, errors: ErrorsByInput, height: int) -> Chart:
    bands, (measure, info) = errors.bands, _measure(context, errors)
    x = Scale(
        measure, ends_of([each.observed for each in bands], *(each.expected for each in bands)), percent=info.percent
    )
    labels = [_brief(each.label) for each in bands]
    plot = Plot(x, rows_of(shorten(name, 22), short_names(labels, 18)), height)
    notes = []
    for row, each in enumerate(bands):
        seen, expected = each.observed, value_text(each.expected, info)
        notes.append(f"{name} {each.label} ({each.rows:,} rows): {figure_text(seen, info)}, expected {expected}")
        if seen.low is not None and seen.high is not None:
            plot.rule((seen.low, row), (seen.high, row), band(OBSERVED))
        plot.point((each.expected, row), context.pen, size=26, read=False)
        plot.point((seen.value or 0, row), OBSERVED, notes[-1], 26)
    return Chart(name, "", f"{measure}, for {notes[_furthest(errors)[1]]}.", plot)
