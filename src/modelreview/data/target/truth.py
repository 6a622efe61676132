"""The target of every row, and the task that follows from it."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import polars as pl

from modelreview.core.arrays import Array, Bools
from modelreview.core.errors import InputError
from modelreview.core.names import Task
from modelreview.data.parsing.categories import positions
from modelreview.data.parsing.cells import blanked, mask
from modelreview.data.tables.raw import OWN, RawData, require_columns
from modelreview.data.target.classes import LabelColumn, check_class_count, find_classes
from modelreview.data.target.late_labels import join_labels
from modelreview.data.typed import TypedColumns, target_tables
from modelreview.spec.root import Spec


@dataclass(frozen=True)
class Truth:
    task: Task
    used: Bools  # for each row of the data and the test file
    column: pl.Series | None = None  # over the rows of all tables, as is `values`
    values: Array | None = None  # as Dataset.target, with -1 or NaN for a gap
    classes: tuple[str, ...] = ()
    positive: int | None = None
    unmatched_labels: int = 0
    waiting: Bools | None = None  # as `used`: the rows that are too young to have an outcome


def find_truth(spec: Spec, raw: RawData, typed: TypedColumns, as_of: date) -> Truth:
    tables, name = raw.tables, raw.usage.target
    own = tables.span(*OWN)
    if name is None or typed.target is None:
        return Truth("clustering", np.ones(own.stop, np.bool_))
    target, unmatched = _aligned(raw, name, typed.target)
    waiting = None
    if spec.data.time and spec.data.outcome_days is not None:
        young = _too_young(typed.columns[spec.data.time], spec.data.outcome_days, as_of)
        target, waiting = LabelColumn(blanked(target.values, young), target.place), young[own]
    column = target.values
    if spec.task == "clustering":
        classes = list(target[own].counts())
        check_class_count(spec, name, classes)
        values = positions(column, classes) if classes else None
        return Truth("clustering", np.ones(own.stop, np.bool_), column, values, tuple(classes), None, unmatched)
    used = column[own].is_not_null().to_numpy()
    _refuse_unlabelled(spec, raw, name, used, waiting)
    if spec.task == "regression":
        return Truth("regression", used, column, column.to_numpy(), unmatched_labels=unmatched, waiting=waiting)
    predicted = {
        model.prediction: LabelColumn(typed.labels[model.prediction][own], tables.place)
        for model in spec.models.values()
        if model.prediction is not None
    }
    reference = target[tables.span("reference")]
    classes, positive = find_classes(spec, name, target[own], tables.span("test"), reference, predicted)
    task: Task = "binary" if len(classes) == 2 else "multiclass"
    return Truth(task, used, column, positions(column, classes), tuple(classes), positive, unmatched, waiting)


def _too_young(time: pl.Series, days: int, as_of: date) -> Bools:
    return mask(time.dt.date().to_physical().cast(pl.Int64) > (as_of - date(1970, 1, 1)).days - min(days, 10**9))


def _aligned(raw: RawData, name: str, column: pl.Series) -> tuple[LabelColumn, int]:
    """The target beside the rows of all tables, and the number of late labels that belong to none."""
    tables, labels, key = raw.tables, raw.labels, raw.usage.key
    if key is None:
        return LabelColumn(column, lambda row: tables.place(row, name)), 0
    own = tables.only(*OWN)
    require_columns(own, [key])
    join = join_labels(own, labels, key)
    beside = pl.Series(np.arange(len(labels), len(column)), dtype=pl.UInt32)
    source_row = pl.concat([join.label_row, beside])
    values = column.extend_constant(None, 1).gather(source_row)
    return LabelColumn(values, lambda row: target_tables(raw).place(source_row[row], name)), join.unmatched


def _refuse_unlabelled(spec: Spec, raw: RawData, name: str, used: Bools, waiting: Bools | None) -> None:
    if waiting is not None and waiting.any():
        if spec.trains and not used.any():
            message = "no row is old enough to have an outcome, and a model needs some to learn from."
            raise InputError.at(("data", "outcome_days"), f"{message} Bring older rows, or check --as-of.")
        return
    tables, key = raw.tables, ("data", "labels") if spec.data.labels else ("data", "target")
    if not used.any() and (spec.trains or not (spec.reference or spec.data.labels)):
        need = "a model needs them to learn from" if spec.trains else "with no 'reference' there is no drift to report"
        cure = "that the keys of both tables match" if spec.data.labels else "data.target and data.missing"
        raise InputError.at(key, f"no row has a value for '{name}', and {need}. Check {cure}.")
    test = tables.span("test")
    if used.any() and test.stop > test.start and not used[test].any():
        message = f"no row of {tables.only('test').parts[0].source.name} has a value for '{name}', so none can test."
        raise InputError.at(("split", "test_path"), f"{message} Add the labels, or use split.test in its place.")
