"""What `check` prints."""

import shlex
from collections.abc import Sequence
from typing import get_args

from modelreview.cli.terminal import say, table
from modelreview.core.names import ColumnKind
from modelreview.core.wording import counted, listing
from modelreview.result.data import DataSummary
from modelreview.result.method import Method
from modelreview.runner.stages import ReviewPlan

_NAMES_SHOWN = 40
_HOLDOUTS = {
    "random": "a random holdout",
    "stratified": "a stratified holdout",
    "grouped": "a holdout of whole groups",
    "time": "the latest rows are held out",
    "column": "as the split column says",
    "file": "the test rows have their own file",
    "all": "every row is a test row",
    "none": "no test rows",
}


def show_plan(plan: ReviewPlan, command: Sequence[str]) -> None:
    say(f"({plan.task}; models are compared by {plan.metric})", label=plan.spec.title)
    _show_rows(plan.data)
    _show_columns(plan.data)
    _show_splits(plan.method)
    say()
    fits = [(name, f"{count:,}") for name, count in plan.fits.items()]
    table(["Model", "Fits"], [*fits, ("in all", f"{sum(plan.fits.values()):,}")], numbers={1})
    for code in plan.needs_trust:
        say(code, label="Needs --trust:", colour="yellow")
    say()
    say(
        shlex.join([*command, *["--trust"] * bool(plan.needs_trust)]),
        label="The spec fits the data. Next:",
        colour="green",
    )


def _show_rows(data: DataSummary) -> None:
    say()
    say(f"{data.rows:,} used of {data.rows_read:,} read", label="Rows:")
    for source in data.sources:
        say(f"  {source.role}: {source.name}, {counted(source.rows, 'row')}, read as {source.read_as}")
    for dropped in data.dropped:
        say(f"  {counted(dropped.rows, 'row')} left out: {dropped.reason}")
    if data.unmatched_labels:
        say(f"  {counted(data.unmatched_labels, 'label')} matched no row")
    for remark in data.notes:
        say(f"  {remark}")


def _show_columns(data: DataSummary) -> None:
    if data.target:
        classes = f" ({listing(data.classes, _NAMES_SHOWN)})" if data.classes else ""
        positive = f"; the positive class is {data.positive}" if data.positive else ""
        say(f"{data.target}{classes}{positive}", label="Target:")
    for role, column in data.roles.items():
        say(column, label=f"{role.capitalize()}:")
    say(f"{len(data.features):,}", label="Features:")
    for kind in get_args(ColumnKind):
        if names := [name for name, column in data.columns.items() if column.kind == kind]:
            say(f"  {kind}: {listing(names, _NAMES_SHOWN)}")
    reasons: dict[str, list[str]] = {}
    for left_out in data.left_out:
        reasons.setdefault(left_out.reason, []).append(left_out.column)
    if reasons:
        say(f"{len(data.left_out):,}", label="Columns left out:")
    for reason, names in reasons.items():
        say(f"  {listing(names, _NAMES_SHOWN)}: {reason}")


def _show_splits(method: Method) -> None:
    say(_HOLDOUTS[method.holdout], label="Splits:")
    for name, part in method.parts.items():
        groups = f" in {counted(part.groups, 'group')}" if part.groups else ""
        span = f", {part.first} to {part.last}" if part.first else ""
        say(f"  {name}: {counted(part.rows, 'row')}{groups}{span}")
    if method.cv:
        folds = f"leave-one-out, {method.folds:,} folds" if method.cv == "loo" else f"{method.folds} {method.cv} folds"
        repeats = f", {method.repeats} times" if method.repeats > 1 else ""
        nested = f", with {method.inner_folds} inner folds" if method.inner_folds else ""
        say(f"  cross-validation: {folds}{repeats}{nested}")
    for remark in method.notes:
        say(f"  {remark}")
