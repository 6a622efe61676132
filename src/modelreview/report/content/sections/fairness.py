"""How often each group gets the favourable outcome."""

from dataclasses import replace

from modelreview.core.limits import SMALLEST_SHOWN
from modelreview.core.names import POOLED
from modelreview.core.wording import PLAIN, SHARE, counted, figure_text, point_text
from modelreview.report.content.blocks import Blocks, Cell, Column, Table, Text
from modelreview.report.content.cells import count_cell, figure_cell, figure_cells, numeric, share_cell
from modelreview.report.content.context import Context
from modelreview.report.content.rich import sentences
from modelreview.report.content.words import quote, shorten
from modelreview.result.fairness import Group, Grouping

TITLE = "Fairness"
_RATIO = replace(PLAIN, label="Impact ratio", lowest=0.0)


def fairness_anchor(context: Context, name: str) -> str:
    names = list(context.model.fairness)
    return f"fairness-{names.index(name) + 1}" if name in names else "fairness"


def blocks(context: Context) -> Blocks:
    model = context.model
    if not model.fairness:
        return
    first, target = next(iter(model.fairness_summary.values())), shorten(context.result.data.target or "", 40)
    yield Text(
        sentences(
            lowest_ratio_text(context),
            f"The favourable outcome is a prediction that {target} is {quote(first.favourable, 40)}. The impact "
            "ratio is a group's share of that outcome over the reference group's, so 1 is even.",
            _unlabelled(context, first),
            "Whether a difference is justified, or lawful, is for people to judge.",
        )
    )
    for at, (name, groups) in enumerate(model.fairness.items()):
        summary = model.fairness_summary[name]
        if groups:
            yield _table(context, name, groups, summary, explained=not at)
        else:
            yield Text(f"By {shorten(name, 80)}: {_left_out(context, summary)}", "note")


def lowest_ratio_text(context: Context) -> str | None:
    model = context.model
    compared = [
        (name, label, group)
        for name in context.result.record.spec.get("fairness", {}).get("columns", [])
        for label, group in model.fairness.get(name, {}).items()
        if group.impact_ratio.value is not None and label != model.fairness_summary[name].reference
    ]
    if not compared:
        return None
    name, label, group = min(compared, key=lambda each: each[2].impact_ratio.value or 0)
    reference = model.fairness_summary[name].reference or ""
    return (
        f"The lowest impact ratio in any one column is {figure_text(group.impact_ratio, _RATIO, 2)}, where "
        f"{shorten(name, 40)} is {quote(label, 40)}: {point_text(group.rate, SHARE)} get the favourable outcome, "
        f"against {point_text(model.fairness[name][reference].rate, SHARE)} for {quote(reference, 40)}."
    )


def _unlabelled(context: Context, summary: Grouping) -> str | None:
    if summary.unlabelled:
        return f"Its share includes the {context.many(summary.unlabelled)} that have a prediction and no known outcome."
    left_out = context.result.data.unlabelled
    return f"The {context.many(left_out)} with no known outcome are left out." if left_out else None


def _left_out(context: Context, summary: Grouping) -> str:
    small = f"{counted(summary.skipped, 'group')} with fewer than {SMALLEST_SHOWN} {context.noun}"
    return sentences(
        f"The group is unknown for {context.many(summary.unknown)}." if summary.unknown else None,
        f"{small} cannot be shown{' apart' * bool(summary.pooled)}." if summary.skipped else None,
    )


def _table(context: Context, name: str, groups: dict[str, Group], summary: Grouping, *, explained: bool) -> Table:
    groups = groups | ({POOLED: summary.pooled} if summary.pooled else {})
    labels = sorted(groups, key=lambda label: (label != summary.reference, groups[label].rate.value))
    each = [groups[label] for label in labels]
    is_highest = all((group.impact_ratio.value or 0) <= 1 for group in each)
    role = "reference" + ", as the most favoured" * (is_highest and not summary.is_stated)
    cells = [
        [Cell(label, note=role * (label == summary.reference)) for label in labels],
        [count_cell(group.rows) for group in each],
        figure_cells([group.rate for group in each], SHARE),
        [replace(figure_cell(group.impact_ratio, _RATIO, 2), tone="strong") for group in each],
        [share_cell(group.actual_rate) for group in each],
        figure_cells([group.wrongly_refused for group in each], SHARE),
        figure_cells([group.wrongly_favoured for group in each], SHARE),
    ]
    columns = [Column("Group"), *numeric("Rows", width=9), *numeric("Favourable", "Impact ratio", width=14)]
    columns += [*numeric("Actually so", width=10), *numeric("Wrongly refused", "Wrongly favoured", width=14)]
    reading = (
        f"“Actually so” is the share whose actual outcome was {quote(summary.favourable, 40)}. “Wrongly refused” is "
        "the share of those who did not get the favourable prediction, and “wrongly favoured” the share of the others "
        "who did. Under each figure is its 95% interval."
    )
    absent = next((group.impact_ratio.reason for group in each if group.impact_ratio.value is None), None)
    caption = sentences(reading * explained, absent and f"There is no ratio, as {absent}.", _left_out(context, summary))
    rows, anchor = list(zip(*cells, strict=True)), fairness_anchor(context, name)
    return Table(f"The favourable outcome by {shorten(name, 60)}", columns, rows, caption, most=12, anchor=anchor)
