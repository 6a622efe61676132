"""The models side by side, whether a lead is real, and every figure of the selected one."""

from collections import defaultdict
from dataclasses import replace

from modelreview.core.estimate import Estimate
from modelreview.core.metric_info import once_each
from modelreview.core.names import BASELINE
from modelreview.core.wording import decimals_for, figure_text, listing, p_text, value_text
from modelreview.report.charts.common import dot_with_interval, metric_scale, named_rows
from modelreview.report.charts.theme import INK, Pen
from modelreview.report.content.blocks import Blocks, Cell, Chart, Column, Heading, Key, Table, Text
from modelreview.report.content.cells import (
    difference_cell,
    ends_of,
    figure_beside_interval,
    figure_cells,
    numeric,
    value_cell,
)
from modelreview.report.content.context import PART_NAMES, Context, direction
from modelreview.report.content.rich import sentences
from modelreview.report.content.words import sentence, shorten
from modelreview.result.models import Comparison

TITLE = "Models compared"
_MODELS_DRAWN = 20
_STANDINGS = {
    None: ("cannot be told apart from", "or"),
    True: ("is clearly better than", "and"),
    False: ("is clearly worse than", "and"),
}
_STAGES = {
    "train": Pen(INK, shape="square", hollow=True),
    "cv": Pen(INK, shape="diamond", hollow=True),
    "validation": Pen(INK, shape="diamond", hollow=True),
    "test": Pen(INK),
}


def blocks(context: Context) -> Blocks:
    if not context.measured:
        return
    result, names = context.result, context.ranked_models()
    if len(names) > 1:
        yield Text(_standing(context))
        yield _overview(context, names)
        drawn = [name for name in names if context.figure(result.metric, name).value is not None][:_MODELS_DRAWN]
        stages = [part for part in _STAGES if context.figure(result.metric, part=part).value is not None]
        drawn, aside = _without_distant_baseline(context, drawn)
        if len(drawn) > (1 if len(stages) > 1 else 2):  # two dots by themselves only repeat the table
            yield _intervals(context, drawn, aside)
        if drawn and len(stages) > 1:
            yield _by_stage(context, drawn, stages)
    yield from _leads(context)
    yield Heading(f"All figures for {context.name}", "figures")
    yield from _all_figures(context)


def _standing(context: Context) -> str:
    figure, label = context.figure(context.result.metric), context.info.phrase
    told = f"On the {context.shown_rows}, the {label} of {context.name} is {figure_text(figure, context.info)}"
    outcomes = defaultdict(list)
    for name in context.ranked_models():
        if item := context.comparison(name):
            outcome = _STANDINGS[None if item.winner is None else item.winner == item.a]
            outcomes[outcome].append("the baseline" if name == BASELINE else shorten(name, 30))
    standings = (f"It {verb} {listing(names, 6, joint)}." for (verb, joint), names in outcomes.items())
    return sentences(f"{told}; {direction(context.info)}.", *standings)


def _overview(context: Context, names: list[str]) -> Table:
    result, metrics = context.result, context.headline_metrics()
    columns = [Column("Model", 28), *numeric(*(result.metrics[metric].label for metric in metrics))]
    cells = [[Cell(name, note="selected" * (name == result.selected), pen=context.pens[name]) for name in names]]
    cells += [
        figure_cells([context.figure(m, name) for name in names], result.metrics[m], like=context.figure(m))
        for m in metrics
    ]
    rows = [list(row) for row in zip(*cells, strict=True)]
    rows[0] = [replace(cell, tone="strong") for cell in rows[0]]
    caption = "Under each figure is its 95% confidence interval." * any(cell.note for cell in rows[0][1:])
    return Table(f"Each model on the {context.shown_rows}", columns, rows, caption, most=_MODELS_DRAWN)


def _without_distant_baseline(context: Context, names: list[str]) -> tuple[list[str], str]:
    """A baseline that lies far off would squeeze the models into one corner, so the caption gives it."""
    models = [name for name in names if name != BASELINE]
    if len(models) < 2 or models == names or context.result.selected == BASELINE:
        return names, ""
    (low, high), (lowest, highest) = (
        ends_of([context.figure(context.result.metric, name) for name in each]) for each in (models, names)
    )
    if highest - lowest < 2.5 * (high - low):
        return names, ""
    baseline = value_text(context.figure(context.result.metric, BASELINE).value, context.info)
    return models, f" The baseline, at {baseline}, is off the scale."


def _intervals(context: Context, names: list[str], aside: str) -> Chart:
    info, figures = context.info, [context.figure(context.result.metric, name) for name in names]
    plot = named_rows(metric_scale(info, ends_of(figures)), "Model", names)
    notes = [f"{name}: {info.phrase} {figure_text(figure, info)}" for name, figure in zip(names, figures, strict=True)]
    for row, (name, figure, note) in enumerate(zip(names, figures, notes, strict=True)):
        dot_with_interval(plot, row, figure, context.pens[name], note)
    reading = (
        "A dot is the figure, and its band the 95% interval" if figures[0].low is not None else "A dot is the figure"
    )
    return Chart(
        f"{shorten(info.label, 26)} of each model", f"{reading}; {direction(info)}.{aside}", "; ".join(notes), plot
    )


def _by_stage(context: Context, names: list[str], stages: list[str]) -> Chart:
    info, metric = context.info, context.result.metric
    figures = {name: {part: context.figure(metric, name, part).value for part in stages} for name in names}
    values = [Estimate(value) for each in figures.values() for value in each.values()]
    plot = named_rows(metric_scale(info, ends_of(values)), "Model", names)
    for row, name in enumerate(names):
        known = {part: value for part, value in figures[name].items() if value is not None}
        colour = context.pens[name].colour
        if not known:
            continue
        plot.rule((min(known.values()), row), (max(known.values()), row), Pen(colour, width=0.8))
        for part, value in known.items():
            note = f"{name}, {PART_NAMES[part].lower()}: {info.phrase} {value_text(value, info)}"
            plot.point((value, row), replace(_STAGES[part], colour=colour), note, 26 if part == "test" else 46)
    own = (f"{PART_NAMES[part].lower()} {value_text(value, info)}" for part, value in figures[names[0]].items())
    return Chart(
        "From training to unseen data",
        "A model that does far better in training than elsewhere has partly memorised its training data.",
        f"{info.label} at each stage. For {names[0]}: {listing(own)}.",
        plot,
        [Key(PART_NAMES[part], _STAGES[part], "point") for part in stages],
    )


def _leads(context: Context) -> Blocks:
    result = context.result
    pairs = [(result.metric, rival) for rival in context.ranked_models()]
    pairs += [(gate.rule.metric, gate.rule.rival) for gate in result.gates if gate.rule.metric and gate.rule.rival]
    found = {(item.metric, item.b, item.part): item for item in result.comparisons}
    keys = [(*pair, context.part) for pair in dict.fromkeys(pairs)]
    if not (shown := [found[key] for key in keys if key in found]):
        return
    in_folds = [found.get((item.metric, item.b, "cv")) if context.part != "cv" else None for item in shown]
    rows = [[_rival(context, item), Cell(result.metrics[item.metric].label), *_lead(context, item)] for item in shown]
    columns = [Column("Against"), Column("Metric", 15), *numeric("Difference", width=17), Column("Conclusion", 20)]
    if any(in_folds):
        columns += [*numeric("In the folds", width=14), Column("Conclusion", 20)]
        columns[1:3] = [Column("Metric", 12), *numeric("Difference", width=14)]
        for row, item in zip(rows, in_folds, strict=True):
            row += _lead(context, item) if item else [Cell(""), Cell("")]
    methods = "; ".join(dict.fromkeys(item.method for item in (*shown, *in_folds) if item))
    seems_real = any(
        item and not item.winner and (item.low or 0) * (item.high or 0) > 0 for item in (*shown, *in_folds)
    )
    caption = sentences(
        f"A difference is {context.name} minus the other model on the same {context.shown_rows}; under it is its 95% "
        "interval. A lead counts as real when p, adjusted by Holm's method for the number of models, is under 0.05.",
        "The intervals are not adjusted, so one that leaves out 0 is not enough." if seems_real else None,
        f"Tests: {methods}.",
    )
    yield Heading("Is the lead real?", "lead")
    yield Table("Paired comparisons with the other models", columns, rows, caption, most=16)


def _rival(context: Context, item: Comparison) -> Cell:
    """The baseline is given the best that ignoring the inputs can do, which may be better than its own figure."""
    info, own = context.result.metrics[item.metric], context.figure(item.metric, item.b).value
    differs = item.rival_value is not None and value_text(item.rival_value, info) != value_text(own, info)
    return Cell(item.b, note=f"at its best: {value_text(item.rival_value, info)}" * differs, pen=context.pens[item.b])


def _lead(context: Context, item: Comparison) -> list[Cell]:
    info = context.result.metrics[item.metric]
    words, tone = {None: ("Too close to call", "muted"), item.a: ("Clearly better", "strong")}.get(
        item.winner, ("Clearly worse", "fail")
    )
    return [
        difference_cell(Estimate(item.difference, item.low, item.high), info),
        Cell(words, note=p_text(item.p_adjusted, named=True), tone=tone),
    ]


def _all_figures(context: Context) -> Blocks:
    result = context.result
    beside: list[tuple[str, str | None, str]] = [
        ("Folds" if part == "cv" else PART_NAMES[part], None, part)
        for part in _STAGES
        if (part != context.part or context.model.out_of_fold) and context.figures(context.model, part)
    ]
    if BASELINE in result.models and result.selected != BASELINE:
        beside.append(("Baseline", BASELINE, context.part))
    methods: dict[str, list[str]] = defaultdict(list)
    reasons: dict[str, list[str]] = defaultdict(list)
    rows = []
    for metric in once_each(result.metrics, result.metrics):
        info, figure = result.metrics[metric], context.figure(metric)
        decimals = decimals_for(figure, info) if figure.value is not None else None
        others = [value_cell(context.figure(metric, name, part).value, info, decimals) for _, name, part in beside]
        if metric == "calibration_slope" and beside and beside[-1][1] == BASELINE:
            others[-1] = value_cell(None, info)  # its few constants, one a fold, give a slope that means nothing
        if figure.value is not None or metric == result.metric:
            rows.append([Cell(info.label), *figure_beside_interval(figure, info), *others])
        if figure.method:
            methods[figure.method].append(info.phrase)
        elif figure.reason and (context.part != "cv" or figure.value is None):
            reasons[f"no {'value' if figure.value is None else 'interval'}: {figure.reason}"].append(info.label)
    heading = "Value" if result.task == "clustering" else PART_NAMES[context.part]
    heading = "Out of fold" if context.model.out_of_fold else heading
    columns = [Column("Metric", 25), *numeric(heading), *numeric("95% interval", width=24)]
    columns += numeric(*(label for label, _, _ in beside))
    if not methods:
        del columns[2]
        rows = [row[:2] + row[3:] for row in rows]
    how = "; ".join(f"{method} ({listing(labels, 20)})" for method, labels in methods.items())
    caption = sentences(
        _about_folds(context) if any(part == "cv" for _, name, part in beside if name is None) else None,
        f"Intervals: {how}." if how else None,
        *(
            sentence(f"{listing(labels, 20)} {'has' if len(labels) == 1 else 'have'} {why}")
            for why, labels in reasons.items()
        ),
    )
    yield Table(f"Every metric on the {context.shown_rows}", columns, rows, caption, most=40)


def _about_folds(context: Context) -> str:
    metrics, scores = context.result.metrics, context.model.cv
    pooled = [n for n in once_each(scores, metrics) if scores[n].reason and scores[n].value is not None]
    told = "“Folds” is the mean over the folds of cross-validation"
    if not pooled:
        return f"{told}."
    where = f"for {listing((metrics[name].phrase for name in pooled), 5)}" if len(pooled) < len(scores) else "here"
    return f"{told}, but {where} the folds are pooled, as not each has a figure."
