"""Every column that is needed, typed once, with the faults of all of them told together."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import polars as pl

from modelreview.core.errors import InputError, Problem
from modelreview.core.limits import MAX_CLASSES
from modelreview.data.classes import too_many_classes
from modelreview.data.gathering import Tables
from modelreview.data.parsing.categories import read_labels
from modelreview.data.parsing.column import read_column
from modelreview.data.readers.frames import is_plain
from modelreview.data.roles import compact_dates
from modelreview.data.stack import Stack
from modelreview.data.totals import refuse_summed_totals
from modelreview.spec.root import Spec

_MOST_PROBLEMS = 10
_NESTED = "it holds lists, records or bytes"
_UNREADABLE = "its values cannot be read without doubt, and no model or gate needs it"


@dataclass
class Typed:
    columns: dict[str, pl.Series] = field(default_factory=dict)  # over all the stack's rows
    labels: dict[str, pl.Series] = field(default_factory=dict)  # the columns that hold classes, true or predicted
    unreadable: dict[str, str] = field(default_factory=dict)  # with the reason


def target_stack(tables: Tables) -> Stack:
    """Late labels stand in the place of the data and the test file."""
    if not tables.labels.parts:
        return tables.stack
    return Stack([*tables.labels.parts, *(p for p in tables.stack.parts if p.request.role not in ("data", "test"))])


def type_columns(spec: Spec, tables: Tables) -> Typed:
    needs, stack, data = tables.needs, tables.stack, spec.data
    required = {*needs.carried, *needs.predictions, *(data.features or ()), needs.target, data.weight}
    # Where nothing depends on the features, one that cannot be read is no reason to stop.
    if spec.reference or any(m.source != "column" for m in spec.models.values()) or any(g.drift for g in spec.gates):
        required.update(name for name in needs.candidates if _is_plain(stack, name))
    optional = {*needs.candidates, *needs.vanished, *needs.spare}
    as_keys = {*needs.ids, *needs.roles.values(), needs.key, needs.target}
    typed = Typed()
    problems: list[Problem] = []
    for name in needs.read:
        if name in tables.hashed or not (name in required or name in optional):
            continue
        try:
            _type_column(spec, tables, name, typed)
        except InputError as error:
            if name in required or any(problem.key[-1] == "skip_footer" for problem in error.problems):
                problems += error.problems
            typed.unreadable[name] = _UNREADABLE if _is_plain(stack, name) else _NESTED
        # Later messages look at the other cells of a row, which matters only where memory does not.
        if name not in as_keys and len(stack) > 100_000:
            stack.release(name)
    if problems:
        raise InputError(*_one_for_each_cure(problems)[:_MOST_PROBLEMS])
    return typed


def _type_column(spec: Spec, tables: Tables, name: str, typed: Typed) -> None:
    needs, data = tables.needs, spec.data
    stack, wanted = target_stack(tables) if name == needs.target else tables.stack, needs.wanted.get(name, "any")
    if name in needs.predicted_classes or (name == needs.target and wanted == "category"):
        if any(part.column(name).head(100 * MAX_CLASSES).n_unique() > 10 * MAX_CLASSES for part in stack.parts):
            raise too_many_classes(spec, name)  # before millions of labels are compared
        kept = [label.strip().lower() for label in (*(data.classes or ()), data.positive or "") if label.strip()]
        typed.labels[name] = read_labels(stack, name, kept)
    column = typed.labels[name] if name in typed.labels and wanted == "category" else read_column(stack, name, wanted)
    if column.dtype == pl.Float64:
        refuse_summed_totals(stack, name, column)
    typed.columns[name] = compact_dates(column) if wanted == "time" else column


def _is_plain(stack: Stack, name: str) -> bool:
    return all(is_plain(part.columns[name].dtype) for part in stack.parts if name in part.columns)


def _one_for_each_cure(problems: Iterable[Problem]) -> list[Problem]:
    cures: dict[object, Problem] = {}
    for problem in problems:
        cures.setdefault((problem.key, repr(getattr(problem, "answer", problem.message))), problem)
    return list(cures.values())
