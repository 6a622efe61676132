"""The figures for parts of the data, and the gaps between them."""

from collections.abc import Sequence

from modelreview.core.estimate import Estimate
from modelreview.core.limits import SMALLEST_SHOWN
from modelreview.core.metric_info import MetricInfo, once_each
from modelreview.core.names import POOLED
from modelreview.core.wording import SHARE, counted, listing
from modelreview.report.content.blocks import Blocks, Cell, Column, Heading, Table, Text
from modelreview.report.content.cells import count_cell, difference_cell, ends_of, figure_cells, gauge, numeric
from modelreview.report.content.context import Context, merit
from modelreview.report.content.rich import sentences
from modelreview.report.content.words import shorten
from modelreview.result.models import Gap, Slice, SliceSummary
from modelreview.spec.gates import GapGate
from modelreview.spec.grouping_rules import IMPACT_RATIO

TITLE = "Slices"
_ERROR_RATES = ("fpr", "fnr")
_SLICES_SHOWN = 12
_SLICINGS_SHOWN = 20


def slices_anchor(context: Context, slicing: str) -> str:
    names = list(context.model.slices)
    return f"slices-{names.index(slicing) + 1}" if slicing in names[:_SLICINGS_SHOWN] else "slices"


def blocks(context: Context) -> Blocks:
    model = context.model
    if not model.slices or not context.measured:
        return
    more = len(model.slices) - _SLICINGS_SHOWN
    yield Text(
        sentences(
            f"A model that is good on average can fail one group. Each table divides the {context.shown_rows}, "
            "weakest slice first. Under each figure is its 95% interval. The drawing shows the first figure, with a "
            f"tick at its value for all {context.noun}: a band that crosses the tick may differ by chance alone.",
            f"{counted(more, 'further way')} of slicing can be found in the xlsx format and in result.json."
            if more > 0
            else None,
        )
    )
    for name, shown in list(model.slices.items())[:_SLICINGS_SHOWN]:
        summary = model.slice_summary.get(name)
        skipped = _skipped(context, summary)
        slices = shown | ({POOLED: summary.pooled} if shown and summary and summary.pooled else {})
        yield _table(context, name, slices, skipped) if slices else Text(f"By {shorten(name, 80)}: {skipped}", "note")
    yield from _gaps(context)


def _skipped(context: Context, summary: SliceSummary | None) -> str:
    if not summary or not summary.skipped:
        return ""
    small = f"with fewer than {SMALLEST_SHOWN} {context.noun}"
    shown = f"{'is' if summary.skipped == 1 else 'are'} not shown{' apart' * bool(summary.pooled)}"
    return f"{counted(summary.skipped, 'slice')} {small} {shown}."


def _main_metric(context: Context) -> str:
    """An average over classes falls in a small slice just because some classes are scarce there.

    Likewise a tariff's errors grow wherever the amounts do, which is no fault.
    """
    if context.use == "totals":
        return "actual_to_expected"
    return "accuracy" if context.result.metric.endswith("_macro") else context.result.metric


def _gated(context: Context, slicing: str) -> list[str]:
    rules = [gate.rule for gate in context.result.gates if gate.rule.slicing == slicing]
    return [rule.metric for rule in rules if rule.metric and rule.metric != IMPACT_RATIO]


def slice_columns(
    context: Context, slices: Sequence[Slice], metrics: Sequence[str]
) -> tuple[list[Column], list[list[Cell]]]:
    """The rows, a drawing of the first metric, and each metric over its interval."""
    infos = [context.result.metrics[metric] for metric in metrics]
    figures = [[part.metrics.get(metric, Estimate(None)) for part in slices] for metric in metrics]
    overall = context.figure(metrics[0]).value
    ends = ends_of(figures[0], overall)
    cells = [
        [count_cell(part.rows) for part in slices],
        [Cell("", gauge=gauge(figure, infos[0], overall, ends)) for figure in figures[0]],
        *(figure_cells(column, info) for column, info in zip(figures, infos, strict=True)),
    ]
    columns = [
        *numeric("Rows", width=10),
        Column("", 17),
        *numeric(*(info.label for info in infos), width=54 / max(len(infos), 3)),
    ]
    return columns, cells


def _table(context: Context, name: str, slices: dict[str, Slice], caption: str) -> Table:
    metrics = once_each(
        [*_gated(context, name), _main_metric(context), *context.headline_metrics()], context.result.metrics
    )[:3]
    info = context.result.metrics[metrics[0]]

    def strength(label: str) -> tuple[bool, float]:
        value = slices[label].metrics.get(metrics[0], Estimate(None)).value
        return value is None, merit(value, info)

    # A slice that fails a requirement must not be among those that are left out.
    gates = [gate for gate in context.result.gates if gate.rule.slicing == name and gate.rule.metric != IMPACT_RATIO]
    failing = {label for gate in gates for label in gate.failing}
    labels = sorted(slices, key=lambda label: (label not in failing, strength(label)))
    columns, cells = slice_columns(context, [slices[label] for label in labels], metrics)
    names = [
        Cell(label, note="fails a requirement", tone="fail") if label in failing else Cell(label) for label in labels
    ]
    if context.tells_labels and all(part.selection_rate for part in slices.values()):
        columns = [*columns[:2], *numeric(*(column.heading for column in columns[2:]), "Share flagged", width=13.5)]
        cells.append(figure_cells([slices[label].selection_rate for label in labels], SHARE))
    rows = list(zip(names, *cells, strict=True))
    figures = (slices[label].metrics.get(metric) for label in labels[:_SLICES_SHOWN] for metric in metrics)
    if reasons := dict.fromkeys(each.reason for each in figures if each and each.value is None and each.reason):
        caption = sentences(f"A figure is n/a where {listing(reasons, joint='or')}.", caption)
    return Table(
        f"Figures by {shorten(name, 60)}",
        [Column("Slice"), *columns],
        rows,
        caption,
        _SLICES_SHOWN,
        anchor=slices_anchor(context, name),
    )


def _gaps(context: Context) -> Blocks:
    result, summaries = context.result, list(context.model.slice_summary.items())[:_SLICINGS_SHOWN]
    gated = [gate.rule.metric for gate in result.gates if isinstance(gate.rule, GapGate)]
    wanted = dict.fromkeys([*gated, *(_ERROR_RATES if context.tells_labels else ()), _main_metric(context)])
    wanted = dict.fromkeys(metric for metric in wanted if metric != "fnr" or "recall" not in wanted or metric in gated)
    metrics = [metric for metric in wanted if any(metric in summary.gaps for _, summary in summaries)][:3]
    if not metrics:
        return
    infos = [result.metrics[metric] for metric in metrics]
    columns = [Column("Sliced by", 20), *numeric(*(f"Gap in {info.phrase}" for info in infos))]
    rows = [
        [Cell(name), *(_gap(summary.gaps.get(metric), info) for metric, info in zip(metrics, infos, strict=True))]
        for name, summary in summaries
    ]
    caption = (
        "A gap is the highest slice's figure minus the lowest's, with its 95% interval. An interval that starts at 0 "
        "means that the gap may be chance."
    )
    yield Heading("Gaps between slices", "gaps")
    yield Table("The widest gaps between slices", columns, rows, caption, 20)


def _gap(gap: Gap | None, info: MetricInfo) -> Cell:
    return difference_cell(gap.figure if gap else None, info)
