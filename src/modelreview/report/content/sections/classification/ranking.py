"""How well the scores put the classes in order, whatever the threshold."""

import math
from itertools import pairwise

from modelreview.core.wording import SHARE, exact_text, listing, share_text, value_text
from modelreview.report.charts.common import draw_bars
from modelreview.report.charts.plot import Plot, Scale, unit
from modelreview.report.charts.theme import GUIDE, MARKER, PALE, Pen, class_pens
from modelreview.report.content.blocks import Blocks, Cell, Chart, Column, Heading, Key, Table
from modelreview.report.content.cells import count_cell, figure_cells, numeric, share_cell
from modelreview.report.content.context import Context
from modelreview.report.content.rates import log_shares, percent_label, rate_cells
from modelreview.report.content.sections.classification.threshold import CHOSEN, score_scale, score_sign
from modelreview.report.content.words import quote, short_names, shorten
from modelreview.result.charts import Curve, Histogram

_MODELS_DRAWN = 6
_CLASSES_DRAWN = 60
_OTHER_CLASSES = Pen(PALE, width=0.8)

Curves = list[tuple[str, Curve, Pen]]


def blocks(context: Context) -> Blocks:
    charts = context.charts
    if charts.roc or charts.scores:
        yield Heading("How well it ranks")
    if charts.roc:
        yield _roc(context)
        yield _precision_recall(context)
    if charts.scores:
        yield _scores(context, charts.scores)
    if charts.gains:
        yield _gains_chart(context)
        yield _gains_table(context)


def _curves(context: Context, kind: str) -> tuple[Curves, str]:
    """A curve for each model or, with three or more classes, for each class; and a note on any that are left out."""
    result = context.result
    if result.task == "binary":
        metric = "roc_auc" if kind == "roc" else "average_precision"
        drawn = {name: getattr(result.models[name].charts, kind, None) for name in context.ranked_models()}
        names = [name for name, curves in drawn.items() if curves]
        areas = figure_cells(
            [context.figure(metric, name) for name in names], result.metrics[metric], context.figure(metric)
        )
        found = [
            (f"{label} ({area.text})", curve, context.pens[name])
            for name, label, area in zip(names[:_MODELS_DRAWN], short_names(names, 22), areas, strict=False)
            for curve in (drawn[name] or {}).values()
        ]
        return found, f" {_MODELS_DRAWN} of the {len(names)} models are drawn." if len(names) > _MODELS_DRAWN else ""
    curves: dict[str, Curve] = getattr(context.charts, kind)
    pens, labels, note = class_pens(context.accent), list(curves), ""
    if len(labels) > len(pens):
        labels.sort(key=lambda label: context.model.classes[label].metrics["roc_auc"].value or 0)
        rest = "the others are" if len(labels) <= _CLASSES_DRAWN else f"the next {_CLASSES_DRAWN - len(pens)} are"
        note = f" The {len(pens)} weakest classes are named, and {rest} grey."
    named = short_names(labels[:_CLASSES_DRAWN], 22)
    pens += [_OTHER_CLASSES] * len(labels)
    return [(name, curves[label], pen) for name, label, pen in zip(named, labels, pens, strict=False)], note


def _draw(context: Context, plot: Plot, curves: Curves) -> list[Key]:
    models = context.result.models
    for name, curve, pen in reversed(curves):
        turned = any(each.origin.higher_is == "negative" and context.pens[of] == pen for of, each in models.items())
        cuts = ("flags none" if at is None else exact_text(0 - at if turned else at) for at in curve.thresholds)
        plot.line(zip(curve.x, curve.y, strict=True), pen, name, [{"Threshold": cut} for cut in cuts])
    return [Key(name, pen) for name, _, pen in curves if pen is not _OTHER_CLASSES]


def _mark_threshold(context: Context, plot: Plot, x: float | None, y: float | None) -> list[Key]:
    if context.result.task != "binary" or not context.tells_labels or x is None or y is None:
        return []
    plot.point((x, y), CHOSEN, size=44)
    return [Key("At the threshold", CHOSEN, "point")]


def _roc(context: Context) -> Chart:
    curves, note = _curves(context, "roc")
    recall = context.term("recall").label
    x, y = ("False positive rate", "Recall (true positive rate)") if recall == "Recall" else ("1 − specificity", recall)
    plot = Plot(unit(x), unit(y), 230)
    plot.rule((0, 0), (1, 1), GUIDE)
    legend = _draw(context, plot, curves)
    specificity = context.figure("specificity").value
    false_alarms = None if specificity is None else 1 - specificity
    legend += _mark_threshold(context, plot, false_alarms, context.figure("recall").value)
    binary = context.result.task == "binary"
    caption = (
        "The nearer a curve comes to the top left, the more it catches for each false alarm. The diagonal is chance."
    )
    return Chart(
        "ROC curve" if binary else "ROC curve of each class",
        caption + f" In brackets: {context.term('roc_auc').label}." * binary + note,
        f"ROC curves of {listing(name for name, _, _ in curves)}.",
        plot,
        legend,
    )


def _precision_recall(context: Context) -> Chart:
    curves, note = _curves(context, "precision_recall")
    recall, precision = context.term("recall"), context.term("precision")
    plot = Plot(unit(recall.label), unit(precision.label), 230)
    caption = "Catching more, to the right, usually means that fewer of the flags are right. The top right is best."
    if (rate := context.positive_rate) is not None:
        plot.rule((0, rate), (1, rate), GUIDE)
        caption += " The level line is chance. In brackets: average precision."
    legend = _draw(context, plot, curves)
    legend += _mark_threshold(context, plot, context.figure("recall").value, context.figure("precision").value)
    title = f"{precision.label} against {recall.phrase}"
    return Chart(title, caption + note, f"{title} for {listing(name for name, _, _ in curves)}.", plot, legend)


def _scores(context: Context, histogram: Histogram) -> Chart:
    sign = score_sign(context)
    edges = [sign * edge for edge in histogram.edges]
    top = max(max(shares) for shares in histogram.shares.values()) * 1.08
    y = Scale("Share of the class", (0, top), percent=True)
    x = log_shares("Predicted probability", edges[0], edges[-1]) if histogram.log else score_scale(context, edges)
    plot = Plot(x, y, height=180)
    legend = []
    for label, shares in histogram.shares.items():
        if label == context.result.data.positive:
            steps = [(edge, share) for at, share in enumerate(shares) for edge in edges[at : at + 2]]
            plot.line([(edges[0], 0), *steps, (edges[-1], 0)], context.pen, read=False)
            for (low, high), share in zip(pairwise(edges), shares, strict=True):
                plot.spot(((low + high) / 2, share), context.class_name(label))
            legend.append(Key(context.class_name(label), context.pen))
        else:
            draw_bars(plot, edges[::sign], shares[::sign], PALE, context.class_name(label))
            legend.append(Key(context.class_name(label), _OTHER_CLASSES, "box"))
    threshold = context.model.threshold
    if threshold is not None and min(edges) <= threshold <= max(edges):
        plot.rule((threshold, 0), (threshold, top), MARKER, f"Threshold: {exact_text(threshold)}")
        legend.append(Key("Threshold", MARKER))
    caption = "The less the two classes overlap, the better any threshold can part them."
    caption += " The scale is logarithmic, and the first bar holds all that is lower." * histogram.log
    alt = f"How the scores are spread for {listing(map(quote, histogram.shares))}."
    return Chart("Scores of each class", caption, alt, plot, legend)


def _gains_chart(context: Context) -> Chart:
    gains, noun = context.charts.gains, shorten(context.weight_name * (not context.model.budget) or context.noun, 20)
    title, on_log = f"Share of {noun}, likeliest first", gains[0].share < 0.05
    plot = Plot(log_shares(title, gains[0].share / 1.3, 1) if on_log else unit(title), unit("Positives found"), 180)
    start = gains[0].share if on_log else 0
    steps = [start ** (1 - at / 24) for at in range(25)] if on_log else [0, 1]
    plot.line([(share, share) for share in steps], GUIDE, read=False)
    plot.line([(0, 0)] * (not on_log) + [(row.share, row.captured) for row in gains], context.pen, context.name)
    if context.model.budget:
        plot.point((gains[0].share, gains[0].captured), CHOSEN, size=44)
    reading = f"The top {percent_label(gains[0].share)} holds {share_text(gains[0].captured)} of the positives."
    caption = "What is found by working down from the likeliest. The dashed line is picking at random."
    legend = [Key("At the budget", CHOSEN, "point")] * bool(context.model.budget)
    return Chart("Cumulative gains", caption + " The scale is logarithmic." * on_log, reading, plot, legend)


def _gains_table(context: Context) -> Table:
    gains, budget = context.charts.gains, context.model.budget
    cells = [
        [
            Cell(percent_label(row.share) + ", the budget" * bool(budget and row is gains[0]), row.share)
            for row in gains
        ],
        *[[count_cell(row.rows) for row in gains]] * bool(budget),
        [share_cell(row.captured) for row in gains],
        rate_cells([row.rate for row in gains], SHARE),
        [Cell(f"{value_text(row.lift, decimals=1)}×", row.lift) for row in gains],
    ]
    columns = [
        Column("Among the top"),
        *numeric(*["Alerts"] * bool(budget), "Positives found", "Share that is positive"),
    ]
    columns += numeric("Lift over random")
    rows = list(zip(*cells, strict=True))
    if len(gains) == 10 and math.isclose(gains[0].share, 0.1) and not (budget or context.model.backtest):
        rows = [rows[at] for at in (0, 1, 2, 4, 9)]  # the chart has every tenth
    caption = f"Positives are the {context.noun} {context.positives}" + f", by {context.weight_name}" * context.weighted
    return Table("Gains and lift", columns, rows, f"{caption}.")
