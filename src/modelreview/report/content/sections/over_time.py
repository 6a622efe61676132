"""Estimates, why a figure fell, the figures from review to review and what has changed; then the periods, and drift."""

from dataclasses import replace
from itertools import pairwise

from modelreview.core.estimate import Estimate
from modelreview.core.wording import counted, date_text, figure_text, listing, short_dates, value_text
from modelreview.report.charts.common import series_plot
from modelreview.report.charts.theme import FAIL, GREY, Pen
from modelreview.report.content.blocks import Blocks, Cell, Chart, Column, Heading, Key, Table, Text
from modelreview.report.content.cells import STATUS, count_cell, figure_cells, numeric
from modelreview.report.content.context import Context, direction
from modelreview.report.content.explanations import decline, estimates
from modelreview.report.content.page_one.story import since_last_review
from modelreview.report.content.rich import sentences
from modelreview.report.content.sections import drift, periods
from modelreview.report.content.words import capital, shorten
from modelreview.result.verdict import Change, PastRun

TITLE = "Over time"
_FAILED = Pen(FAIL, shape="diamond")
_APART = Pen(GREY, hollow=True)


def blocks(context: Context) -> Blocks:
    yield from estimates.blocks(context)
    yield from decline.blocks(context)
    yield from _history(context)
    yield from periods.blocks(context)
    yield from drift.blocks(context)


def _history(context: Context) -> Blocks:
    result, history = context.result, context.result.history
    if not history.runs and not history.damaged:
        return
    rows = result.data.rows
    this = PastRun(
        run="",
        as_of=result.as_of,
        verdict=result.verdict,
        selected=result.selected,
        rows=rows,
        figures=result.model.test,
        light=result.light,
        estimated=result.model.estimated,
        batch=result.model.batch,
    )
    runs, apart = [*history.runs, this], sum(bool(run.not_comparable) for run in history.runs)
    yield Heading("From review to review", "history")
    yield Text(
        sentences(
            f"This review follows {counted(len(history.runs) + history.left_out, 'earlier one')}.",
            since_last_review(context),
            f"The latest {len(history.runs)} are drawn." if history.left_out else None,
            f"{apart:,} cannot be compared with it, and so no line joins {'it' if apart == 1 else 'them'}."
            if apart
            else None,
            f"Damaged, and so left out: {listing(history.damaged, 4)}." if history.damaged else None,
        )
    )
    if not history.runs:
        return
    wanted = dict.fromkeys(
        [
            *(g.rule.metric for g in result.gates if g.earlier_run and g.rule.metric),
            *context.headline_metrics(),
            result.metric,
            *estimates.estimated_metrics(context, result.model.estimated),
        ]
    )
    metrics = [metric for metric in wanted if sum(_of(run, metric).value is not None for run in runs) > 1][:4]
    # A short history, or the same review again, is not worth a page of charts.
    eventful = len(metrics) == 4 and len({_of(run, metrics[0]).value for run in runs}) > 3
    for metric in metrics[: 4 if eventful else 2]:
        yield _trend(context, runs, metric)
    yield _runs(context, runs[::-1], metrics[:3])
    yield from estimates.outcomes_of_estimates(context, runs)
    if changes := [change for change in history.changes if change.area != "figures" or change.name in metrics]:
        since = next((f" of {date_text(run.as_of)}" for run in history.runs if run.run == history.previous), "")
        columns = [Column("Area", 13), Column("What"), Column("Before", 26), Column("Now", 26)]
        yield Table(f"What changed since the review{since}", columns, [_change(context, item) for item in changes])
    elif history.previous:
        yield Text("The spec, the data, the versions and the headline figures are as in the last review.", "note")


def _of(run: PastRun, metric: str) -> Estimate:
    """The real figure or, while there is none, the estimate."""
    return (run.estimated if _is_estimate(run) else run.figures).get(metric, Estimate(None))


def _is_estimate(run: PastRun) -> bool:
    return bool(run.estimated) and all(figure.value is None for figure in run.figures.values())


def _trend(context: Context, runs: list[PastRun], metric: str) -> Chart:
    info, figures = context.result.metrics[metric], [_of(run, metric) for run in runs]
    estimate = Pen(context.accent, shape="square", hollow=True)
    pens = [
        _APART
        if run.not_comparable
        else estimate
        if _is_estimate(run)
        else _FAILED
        if run.verdict == "fail"
        else context.pen
        for run in runs
    ]
    labels = short_dates([run.as_of for run in runs])
    names = {context.pen: "Review", _FAILED: "Failed review", estimate: "Estimate", _APART: "Not comparable"}
    plot = series_plot("Review, by its date", labels, figures, pens, context.accent, info)
    real = [(at, figure.value) for at, figure in enumerate(figures) if pens[at] != estimate]
    for (start, before), (end, after) in pairwise(real):  # the line runs on past an estimate
        if end > start + 1 and before is not None and after is not None and _APART not in (pens[start], pens[end]):
            plot.line([(start, before), (end, after)], Pen(context.accent, width=1.3), read=False)
    first, last = ("estimated at " * _is_estimate(runs[at]) + figure_text(figures[at], info) for at in (0, -1))
    return Chart(
        f"{shorten(info.label, 24)} in each review",
        f"Each band is a 95% interval; {direction(info)}. Where bands overlap widely, the change may be chance.",
        f"{info.label} was {first} at first, and is {last} now.",
        plot,
        [Key(name, pen, "point") for pen, name in names.items() if pen in pens],
    )


def _runs(context: Context, runs: list[PastRun], metrics: list[str]) -> Table:
    infos = [context.result.metrics[metric] for metric in metrics]
    notes = [
        [
            "this review" * (not run.run),
            "figures are estimates" * _is_estimate(run),
            run.not_comparable and f"Not comparable: {run.not_comparable}",
        ]
        for run in runs
    ]
    cells = [
        [Cell(date_text(run.as_of), note="; ".join(filter(None, note))) for run, note in zip(runs, notes, strict=True)],
        [replace(STATUS[run.verdict], note=capital(run.light or "")) for run in runs],
        [Cell(shorten(run.selected, 30)) for run in runs],
        [count_cell(None if _is_estimate(run) else run.rows) for run in runs],
        *(figure_cells([_of(run, m) for run in runs], info) for m, info in zip(metrics, infos, strict=True)),
    ]
    columns = [Column("As of"), Column("Verdict", 11), Column("Model", 14), *numeric("Rows", width=10)]
    columns += numeric(*(info.label for info in infos), width=15)
    return Table("Reviews, latest first", columns, list(zip(*cells, strict=True)), most=12)


def _change(context: Context, change: Change) -> list[Cell]:
    info = context.result.metrics.get(change.name) if change.area == "figures" else None

    def side(value: str | float | None) -> Cell:
        if value is None:
            return Cell("none", tone="muted")
        return (
            Cell(shorten(value, 100))
            if isinstance(value, str)
            else Cell(value_text(value, info or context.info), value)
        )

    return [
        Cell(capital(change.area)),
        Cell(info.label if info else change.name),
        side(change.before),
        side(change.after),
    ]
