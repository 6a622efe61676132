"""Every column that is needed, typed once, with the faults of all of them told together."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import polars as pl

from modelreview.core.errors import InputError, Problem
from modelreview.core.limits import MAX_CLASSES
from modelreview.data.parsing.categories import read_labels
from modelreview.data.parsing.column import read_column
from modelreview.data.readers.frames import is_plain
from modelreview.data.roles import compact_dates
from modelreview.data.tables.partitions import Tables
from modelreview.data.tables.raw import RawData
from modelreview.data.tables.totals import refuse_summed_totals
from modelreview.data.target.classes import too_many_classes
from modelreview.spec.gates import DriftGate
from modelreview.spec.root import Spec

_MOST_PROBLEMS = 10
_NESTED = "it holds lists, records or bytes"
_UNREADABLE = "its values cannot be read without doubt, and no model or gate needs it"


@dataclass
class TypedColumns:
    columns: dict[str, pl.Series] = field(default_factory=dict)  # over the rows of all tables
    labels: dict[str, pl.Series] = field(default_factory=dict)  # the columns that hold classes, true or predicted
    unreadable: dict[str, str] = field(default_factory=dict)  # with the reason


def target_tables(raw: RawData) -> Tables:
    """Late labels stand in the place of the data and the test file."""
    if not raw.labels.parts:
        return raw.tables
    return Tables([*raw.labels.parts, *(p for p in raw.tables.parts if p.request.role not in ("data", "test"))])


def type_columns(spec: Spec, raw: RawData) -> TypedColumns:
    usage, tables, data = raw.usage, raw.tables, spec.data
    required = {*usage.carried, *usage.predictions, *(data.features or ()), usage.target, data.weight}
    has_drift_gate = any(isinstance(gate, DriftGate) for gate in spec.gates)
    # Where nothing depends on the features, one that cannot be read is no reason to stop.
    if spec.reference or any(m.source != "column" for m in spec.models.values()) or has_drift_gate:
        required.update(name for name in usage.candidates if _is_plain(tables, name))
    optional = {*usage.candidates, *usage.vanished, *usage.spare}
    as_keys = {*usage.ids, *usage.roles.values(), usage.key, usage.target}
    typed = TypedColumns()
    problems: list[Problem] = []
    for name in usage.read:
        if name in raw.hashed or not (name in required or name in optional):
            continue
        try:
            _type_column(spec, raw, name, typed)
        except InputError as error:
            if name in required or any(problem.key[-1] == "skip_footer" for problem in error.problems):
                problems += error.problems
            typed.unreadable[name] = _UNREADABLE if _is_plain(tables, name) else _NESTED
        # Later messages look at the other cells of a row, which matters only where memory does not.
        if name not in as_keys and len(tables) > 100_000:
            tables.release(name)
    if problems:
        raise InputError(*_one_for_each_cure(problems)[:_MOST_PROBLEMS])
    return typed


def _type_column(spec: Spec, raw: RawData, name: str, typed: TypedColumns) -> None:
    usage, data = raw.usage, spec.data
    tables, wanted = target_tables(raw) if name == usage.target else raw.tables, usage.wanted.get(name, "any")
    if name in usage.predicted_classes or (name == usage.target and wanted == "category"):
        if any(part.column(name).head(100 * MAX_CLASSES).n_unique() > 10 * MAX_CLASSES for part in tables.parts):
            raise too_many_classes(spec, name)  # before millions of labels are compared
        kept = [label.strip().lower() for label in (*(data.classes or ()), data.positive or "") if label.strip()]
        typed.labels[name] = read_labels(tables, name, kept)
    column = typed.labels[name] if name in typed.labels and wanted == "category" else read_column(tables, name, wanted)
    if column.dtype == pl.Float64:
        refuse_summed_totals(tables, name, column)
    typed.columns[name] = compact_dates(column) if wanted == "time" else column


def _is_plain(tables: Tables, name: str) -> bool:
    return all(is_plain(part.columns[name].dtype) for part in tables.parts if name in part.columns)


def _one_for_each_cure(problems: Iterable[Problem]) -> list[Problem]:
    cures: dict[object, Problem] = {}
    for problem in problems:
        cures.setdefault((problem.key, repr(getattr(problem, "answer", problem.message))), problem)
    return list(cures.values())
