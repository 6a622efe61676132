"""Every column that is needed, typed once, with the faults of all of them told together."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import chain

import polars as pl

from modelreview.core.errors import InputError, Problem
from modelreview.core.limits import MAX_CLASSES
from modelreview.data.originals import other_spellings
from modelreview.data.parsing.categories import read_classes
from modelreview.data.parsing.column import Wanted, read_column
from modelreview.data.parsing.dates import EXCEL, from_serials, may_be_serials
from modelreview.data.readers.frames import is_plain
from modelreview.data.roles import time_column
from modelreview.data.tables.partitions import Tables
from modelreview.data.tables.raw import OWN, RawData
from modelreview.data.tables.totals import refuse_summed_totals
from modelreview.data.tables.usage import trains_own_model
from modelreview.data.target.classes import too_many_classes
from modelreview.spec.gates import DriftGate
from modelreview.spec.root import Spec

_MOST_PROBLEMS = 10
_MOST_WIDE_ROWS = 5_000_000
_SHORT = (pl.Int8, pl.Int16, pl.UInt8, pl.UInt16)
_NESTED = "it holds lists, records or bytes"
_UNREADABLE = "its values cannot be read without doubt, and no gate or model made here needs it"


@dataclass
class TypedColumns:
    columns: dict[str, pl.Series] = field(default_factory=dict)  # over the rows of all tables
    labels: dict[str, pl.Series] = field(default_factory=dict)  # the columns of predicted classes
    target: pl.Series | None = None  # over the rows of `target_tables`
    spellings: dict[str, dict[str, str | None]] = field(default_factory=dict)  # as in Dataset
    unreadable: dict[str, str] = field(default_factory=dict)  # with the reason
    problems: dict[str, tuple[Problem, ...]] = field(default_factory=dict)  # of the columns that are required

    def check(self) -> None:
        if self.problems:
            raise InputError(*_one_for_each_cure(chain(*self.problems.values()))[:_MOST_PROBLEMS])


def target_tables(raw: RawData) -> Tables:
    """Late labels stand in the place of the data and the test file."""
    if not raw.labels.parts:
        return raw.tables
    others = [part for part in raw.tables.parts if part.request.role not in OWN]
    if raw.usage.target in raw.usage.predictions:  # there, as in the data, the name heads the predictions
        others = [replace(part, columns={}) for part in others]
    return Tables([*raw.labels.parts, *others])


def type_columns(spec: Spec, raw: RawData) -> TypedColumns:
    usage, tables, data = raw.usage, raw.tables, spec.data
    required = {*usage.carried, *usage.predictions, *(data.features or ()), *data.text}
    required.update(filter(None, (usage.target, data.weight, data.count)))
    has_drift_gate = any(isinstance(gate, DriftGate) for gate in spec.gates)
    # Where nothing depends on the features, one that cannot be read is no reason to stop.
    if trains_own_model(spec) or has_drift_gate or (spec.reference and not usage.spare):
        required.update(name for name in usage.candidates if _is_plain(tables, name))
    optional = {*usage.candidates, *usage.vanished, *usage.spare}
    as_keys = {*usage.ids, *usage.roles.values(), usage.key}
    typed = TypedColumns()
    for name in usage.read:
        if name in raw.hashed or not (name in required or name in optional):
            continue
        try:
            if name == usage.target:
                typed.target = _typed(spec, target_tables(raw), name, usage.target_type)
            if name != usage.target or name in usage.predictions:
                _type_column(spec, raw, name, typed)
        except InputError as error:
            if name in required or any(problem.key[-1] == "skip_footer" for problem in error.problems):
                typed.problems[name] = error.problems
            typed.unreadable[name] = _UNREADABLE if _is_plain(tables, name) else _NESTED
        # Later messages look at the other cells of a row, which matters only where memory does not.
        if name not in as_keys and name != usage.target and len(tables) > 100_000:
            tables.release(name)
    return typed


def _type_column(spec: Spec, raw: RawData, name: str, typed: TypedColumns) -> None:
    usage, wanted = raw.usage, raw.usage.wanted.get(name, "any")
    if name in usage.predicted_classes:
        typed.labels[name] = read_target_labels(spec, raw.tables, name)
    is_huge = len(raw.tables) > _MOST_WIDE_ROWS and all(model.source == "column" for model in spec.models.values())
    if name in typed.labels and wanted == "category":
        column = typed.labels[name]
    elif wanted == "any" and is_huge:
        column = _narrow(raw.tables, name)
    else:
        column = _checked(raw.tables, name, wanted)
    if wanted == "any" and column.dtype == pl.Float64 and may_be_serials(name, column):
        if spec.data.date_format == EXCEL:
            column = from_serials(column)
        else:
            raw.tables.parts[0].column_remarks.add(("serials", name))
    if spec.trains and isinstance(column.dtype, pl.Enum):
        typed.spellings[name] = other_spellings(raw.tables, name, column)
    typed.columns[name] = time_column(spec, column) if wanted == "time" else column


def _typed(spec: Spec, tables: Tables, name: str, wanted: Wanted) -> pl.Series:
    return read_target_labels(spec, tables, name) if wanted == "category" else _checked(tables, name, wanted)


def _checked(tables: Tables, name: str, wanted: Wanted) -> pl.Series:
    column = read_column(tables, name, wanted)
    if column.dtype == pl.Float64:
        refuse_summed_totals(tables, name, column)
    return column


def read_target_labels(spec: Spec, tables: Tables, name: str) -> pl.Series:
    if any(part.column(name).head(100 * MAX_CLASSES).n_unique() > 10 * MAX_CLASSES for part in tables.parts):
        raise too_many_classes(spec, name)  # before millions of labels are compared
    return read_classes(tables, name, [*(spec.data.classes or ()), spec.data.positive or ""], spec.data.recode)


def _narrow(tables: Tables, name: str) -> pl.Series:
    """Numbers in half the memory, where that loses no digit."""
    if all(part.column(name).dtype in _SHORT and not part.request.reading.missing for part in tables.parts):
        return pl.concat([part.column(name).cast(pl.Float32) for part in tables.parts])
    column = _checked(tables, name, "any")
    if column.dtype != pl.Float64:
        return column
    narrow = column.cast(pl.Float32)
    pieces = zip(column.to_frame().iter_slices(1_000_000), narrow.to_frame().iter_slices(1_000_000), strict=True)
    return narrow if all(wide.equals(piece.cast(pl.Float64)) for wide, piece in pieces) else column


def _is_plain(tables: Tables, name: str) -> bool:
    return all(is_plain(part.columns[name].dtype) for part in tables.parts if name in part.columns)


def _one_for_each_cure(problems: Iterable[Problem]) -> list[Problem]:
    cures: dict[object, Problem] = {}
    for problem in problems:
        cures.setdefault((problem.key, repr(getattr(problem, "answer", problem.message))), problem)
    return list(cures.values())
