"""The selected model in each sample, side by side."""

from modelreview.core.wording import PLAIN, SHARE, figure_text, p_text, point_text
from modelreview.report.content.blocks import Blocks, Cell, Column, Table, Text
from modelreview.report.content.cells import count_cell, difference_cell, figure_cells, numeric
from modelreview.report.content.context import Context
from modelreview.report.content.rates import rate_cells
from modelreview.report.content.rich import sentences
from modelreview.report.content.words import shorten
from modelreview.result.backtest import NamedSample

TITLE = "Samples side by side"
_PARTS = {"train": "development", "reference": "reference", "validation": "validation", "test": "test"}


def blocks(context: Context) -> Blocks:
    if not (samples := context.model.samples):
        return
    first, metrics = samples[0], list(samples[0].metrics)
    lead, binary = context.term(metrics[0]), context.result.task == "binary"
    tested = [sample for sample in samples[1:] if sample.part == "test"] or samples[1:]
    yield Text(
        _summary(context, first, min(tested, key=lambda sample: 1 if sample.p_value is None else sample.p_value))
    )
    columns = [Column("Sample", 16), *numeric("Rows", width=9)]
    cells = [
        [Cell(s.name, note=_PARTS[s.part] * (s.name.casefold() != _PARTS[s.part])) for s in samples],
        [count_cell(sample.rows) for sample in samples],
    ]
    if first.observed is not None:
        columns += numeric("Event rate" if binary else "Mean", width=10)
        cells.append(rate_cells([sample.observed for sample in samples], SHARE if binary else PLAIN))
    columns += numeric(*(context.term(metric).label for metric in metrics), f"Fall in {lead.phrase}")
    columns += numeric("p", width=9)
    cells += [figure_cells([sample.metrics[metric] for sample in samples], context.term(metric)) for metric in metrics]
    cells.append([difference_cell(sample.fall, lead) if sample.fall else Cell("") for sample in samples])
    cells.append([Cell("") if s.p_value is None else Cell(p_text(s.p_value), s.p_value) for s in samples])
    caption = sentences(
        f"Under each figure is its 95% interval. The fall is from {shorten(first.name, 30)}, so one below 0 is a gain; "
        "p is one-sided, and takes the samples as independent.",
        "A model flatters itself on the rows that it was developed on, so some fall is usual."
        if first.part == "train"
        else None,
    )
    yield Table(f"{context.name} in each sample", columns, list(zip(*cells, strict=True)), caption, anchor="by-sample")


def _summary(context: Context, first: NamedSample, later: NamedSample) -> str:
    metric = next(iter(first.metrics))
    info, fall = context.term(metric), later.fall
    told = (
        f"{info.label} is {figure_text(later.metrics[metric], info)} in {shorten(later.name, 30)}, against "
        f"{point_text(first.metrics[metric], info)} in {shorten(first.name, 30)}."
    )
    if fall is None or fall.value is None or fall.low is None or later.p_value is None:
        return told
    if fall.value <= 0:
        return f"{told} It has not fallen."
    reading = "more than chance" if fall.low > 0 else "not clearly more than chance"
    return f"{told} The fall of {difference_cell(fall, info).text} is {reading} ({p_text(later.p_value, named=True)})."
