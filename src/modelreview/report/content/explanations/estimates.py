"""Figures for rows whose outcomes are not known yet, and how earlier estimates turned out."""

from collections.abc import Sequence

from modelreview.core.estimate import Estimate
from modelreview.core.metric_info import once_each
from modelreview.core.wording import date_text, figure_text, interval_text, point_text
from modelreview.report.content.blocks import Blocks, Cell, Column, Heading, Table, Text
from modelreview.report.content.cells import figure_cell, numeric
from modelreview.report.content.context import Context, in_plain_words
from modelreview.report.content.rich import sentences
from modelreview.report.content.words import sentence
from modelreview.result.verdict import PastRun

_USUAL = ("roc_auc", "recall", "precision", "accuracy", "f1_macro", "brier")


def estimated_metrics(context: Context, estimated: dict[str, Estimate]) -> list[str]:
    """The one that selects, those that are gated, and then the usual ones."""
    result = context.result
    wanted = dict.fromkeys([result.metric, *(gate.rule.metric for gate in result.gates if gate.rule.metric), *_USUAL])
    return list(once_each([name for name in wanted if name in estimated and name in result.metrics], result.metrics))


def estimate_sentence(context: Context) -> str | None:
    """For page one."""
    model = context.model
    if not model.estimation or not (names := estimated_metrics(context, model.estimated)):
        return None
    info, figure = context.result.metrics[names[0]], model.estimated[names[0]]
    likely, before = interval_text(figure, info), model.reference.get(names[0])
    return (
        f"For the {context.many(model.estimation.rows)} with no outcome yet, {in_plain_words(info)} is estimated at "
        f"{point_text(figure, info)}{f' (likely {likely})' * bool(likely)}, against {point_text(before, info)} on the "
        "reference. That holds only if inputs and outcome are related as they were there."
    )


def blocks(context: Context) -> Blocks:
    model, basis = context.model, context.model.estimation
    if not basis:
        return
    if not (told := estimate_sentence(context)):
        yield Text(
            sentence(f"No figure is estimated for the {context.noun} with no outcome yet: {basis.reason}"), "note"
        )
        return
    yield Heading("Before the outcomes are known", "estimates")
    yield Text(
        sentences(told, "An estimate cannot see that relationship change, and so it never passes a requirement.")
    )
    sides = {"Estimated": model.estimated, "On the reference": model.reference}
    sides |= {"Where outcomes are known": model.test} if context.measured else {}
    infos = {name: context.result.metrics[name] for name in estimated_metrics(context, model.estimated)[:5]}
    rows = [
        [Cell(side), *(figure_cell(figures.get(name), info) for name, info in infos.items())]
        for side, figures in sides.items()
    ]
    caption = (
        f"The scores were calibrated on {context.many(basis.reference_rows)} of the reference, and each outcome counts "
        "by its chance. The 95% interval of an estimate covers that calibration and the luck of the outcomes."
    )
    columns = [Column("Figures"), *numeric(*(info.label for info in infos.values()), width=16)]
    yield Table("Estimated figures", columns, rows, caption)


def outcomes_of_estimates(context: Context, runs: Sequence[PastRun]) -> Blocks:
    """`runs` ascend, and end with this one. The same rows are known by their scores, or else by the review's date."""
    known = [run for run in runs if not run.not_comparable and run.rows and not run.estimated]
    pairs: dict[str, tuple[PastRun, PastRun, str]] = {}
    for run in runs:
        same = [k for k in known if k.batch and k.batch == run.batch] or [k for k in known if k.as_of == run.as_of]
        names = estimated_metrics(context, run.estimated) if same and not run.rows and not run.not_comparable else []
        if name := next((name for name in names if same[-1].figures.get(name, Estimate(None)).value is not None), None):
            pairs[same[-1].run] = run, same[-1], name
    if not pairs:
        return
    rows, latest = [], ""
    for run, later, name in pairs.values():
        info, estimate, real = context.result.metrics[name], run.estimated[name], later.figures[name]
        held = estimate.low is not None and estimate.low <= (real.value or 0) <= (estimate.high or 0)
        cells = [Cell(date_text(run.as_of)), Cell(info.label), figure_cell(estimate, info), figure_cell(real, info)]
        rows.append([*cells, Cell("Within the interval") if held else Cell("Outside the interval", tone="warning")])
        latest = (
            f"On {date_text(run.as_of)}, {info.phrase} was estimated at {figure_text(estimate, info)}. The real figure "
            f"is {point_text(real, info)}, "
        ) + ("as expected." if held else "so the outcome may no longer follow the inputs as it did.")
    yield Text(latest)
    columns = [Column("As of"), Column("Figure"), *numeric("Estimated", "Real", width=18), Column("Outcome", 24)]
    yield Table("Estimates against the real figures, latest first", columns, rows[::-1], most=6)
