"""From the typed columns to a Dataset."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
import polars as pl

from modelreview.core.arrays import Array, Ints
from modelreview.core.dataset import TRAIN, Dataset, SideTable
from modelreview.core.errors import InputError
from modelreview.core.predictions import Output, take
from modelreview.data import features
from modelreview.data.outputs import OutputReader, columns_of, rows_of
from modelreview.data.parsing.categories import numbered, read_keys
from modelreview.data.roles import UsedRows
from modelreview.data.summary import summarise
from modelreview.data.tables.naming import match_names
from modelreview.data.tables.raw import OWN, RawData, open_tables, read_tables, require_columns, training_role
from modelreview.data.target.truth import Truth, find_truth
from modelreview.data.typed import TypedColumns, type_columns
from modelreview.result.data import DataSummary
from modelreview.spec.root import Spec


def load_dataset(spec: Spec, frame: Any = None, *, as_of: date) -> tuple[Dataset, DataSummary]:
    usage, sources = open_tables(spec, frame, as_of)
    with ThreadPoolExecutor(1) as pool:
        digests = {source: pool.submit(source.sha256) for source in sources}
        raw = read_tables(spec, usage, sources)
        typed = type_columns(spec, raw)
        truth = find_truth(spec, raw, typed)
        row = np.arange(len(truth.used), dtype=np.int32)
        rows = UsedRows(raw.tables.only(*OWN), truth.used, row if truth.used.all() else row[truth.used])
        left_out = _left_out(spec, raw, typed, rows)
        dataset = _dataset(spec, raw, typed, truth, rows, left_out)
    hashes = {source: digest.result() for source, digest in digests.items()}
    return dataset, summarise(spec, raw, dataset, left_out, truth.unmatched_labels, hashes)


def _left_out(spec: Spec, raw: RawData, typed: TypedColumns, rows: UsedRows) -> dict[str, str]:
    """The candidates that are no features, with the reason."""
    usage, data = raw.usage, spec.data
    if data.features is not None:
        return {}
    declared = {*data.categorical, *data.numeric}
    reasons = {}
    for name in usage.candidates:
        reason = raw.hashed.get(name) or typed.unreadable.get(name)
        if reason is None:
            column = typed.columns[name]
            column = rows.of(column) if spec.trains else column.head(len(rows.used))
            if name in declared:
                reason = features.why_idle(column)
            else:
                reason = features.why_left_out(name, column, unnamed=name in usage.unnamed)
        if reason:
            reasons[name] = reason
    reference = raw.tables.span("reference")
    gone = [name for name in usage.vanished if name in typed.columns]
    return reasons | {n: features.EMPTY for n in gone if not features.why_left_out(n, typed.columns[n][reference])}


def _dataset(
    spec: Spec, raw: RawData, typed: TypedColumns, truth: Truth, rows: UsedRows, left_out: Mapping[str, str]
) -> Dataset:
    usage, data = raw.usage, spec.data
    chosen = [name for name in usage.candidates if name not in left_out]
    if spec.trains and not chosen:
        raise _no_features(left_out)
    _require_in_every_file(spec, raw, truth, chosen)
    idle = [n for n, why in left_out.items() if why in (features.EMPTY, features.CONSTANT) and n not in usage.unnamed]
    columns = typed.columns | ({usage.target: truth.column} if usage.target and truth.column is not None else {})
    stated_part = rows.stated_parts(spec.split)
    judged = np.zeros(len(raw.tables), np.bool_)
    judged[rows.index if stated_part is None else rows.row[stated_part != TRAIN]] = True
    reader = OutputReader(raw.tables, columns, typed.labels, truth.classes, truth.positive, judged)
    whole = _AllRows(
        spec,
        raw,
        table={name: columns[name] for name in (*chosen, *idle, *usage.carried, *usage.spare) if name in columns},
        target=truth.values,
        outputs={name: reader.read(name, model) for name, model in spec.models.items() if model.source == "column"},
    )
    return Dataset(
        task=truth.task,
        table=_frame({name: rows.of(column) for name, column in whole.table.items()}, len(rows.row)),
        features=tuple(chosen),
        row=rows.row,
        target=take(truth.values, rows.index),
        classes=truth.classes,
        positive=truth.positive,
        idle=tuple(idle),
        weight=rows.weights(data.weight, columns[data.weight]) if data.weight else None,
        group=rows.groups(data.group) if data.group else None,
        time=rows.times(data.time, columns[data.time]) if data.time else None,
        stated_part=stated_part,
        outputs={name: rows_of(output, rows.index) for name, output in whole.outputs.items()},
        unlabelled=None if truth.used.all() else whole.unlabelled(np.flatnonzero(~truth.used)),
        reference=whole.of_file("reference") if spec.reference else None,
        trained_on={name: whole.of_file(training_role(name)) for name, m in spec.models.items() if m.trained_on},
        repeated_ids=_repeated_ids(spec, raw, rows),
    )


def _require_in_every_file(spec: Spec, raw: RawData, truth: Truth, chosen: list[str]) -> None:
    """But the training file need not hold the predictions."""
    usage, tables = raw.usage, raw.tables
    target = [usage.target] if usage.target and not spec.data.labels and truth.used.any() else []
    roles = [name for role, name in usage.roles.items() if role != "id"]
    require_columns(tables.only(*OWN), [*target, *chosen, *usage.carried, *roles])
    require_columns(tables.only("test" if spec.split and spec.split.test_path else "data"), usage.predictions)


@dataclass(frozen=True)
class _AllRows:
    """The rows of every table, from which those beside the Dataset are cut."""

    spec: Spec
    raw: RawData
    table: dict[str, pl.Series]
    target: Array | None
    outputs: dict[str, Output]

    def unlabelled(self, rows: Ints) -> SideTable:
        return self._cut(rows, len(rows), {*self.table, *self.raw.usage.predictions})

    def of_file(self, role: str) -> SideTable:
        tables, names = self.raw.tables, self.raw.usage.read
        present = {name for part in tables.only(role).parts for name in match_names(names, part.source.names)}
        return self._cut(tables.span(role), len(tables.only(role)), present)

    def _cut(self, index: Ints | slice, height: int, present: set[str]) -> SideTable:
        models = [name for name in self.outputs if present.issuperset(columns_of(self.spec.models[name]))]
        return SideTable(
            _frame({name: column[index] for name, column in self.table.items() if name in present}, height),
            take(self.target, index) if self.raw.usage.target in present else None,
            {name: rows_of(self.outputs[name], index) for name in models},
        )


def _frame(columns: dict[str, pl.Series], height: int) -> pl.DataFrame:
    for name in columns:
        if name == "*" or (name.startswith("^") and name.endswith("$")):
            message = f"a column cannot be called '{name}', which Polars takes for a pattern. Rename it, or exclude it."
            raise InputError.at(("data",), message)
    return pl.DataFrame(columns) if columns else pl.DataFrame(height=height)


def _no_features(left_out: Mapping[str, str]) -> InputError:
    reasons = "".join(f" '{name}' is left out: {why}." for name, why in list(left_out.items())[:5])
    message = f"no column is left for a model to learn from.{reasons} List the inputs in data.features."
    return InputError.at(("data", "features"), message)


def _repeated_ids(spec: Spec, raw: RawData, rows: UsedRows) -> dict[str, Ints]:
    repeated = {}
    for name in raw.usage.ids:
        if raw.hashed.get(name) == features.ID:
            continue
        try:
            keys = rows.of(read_keys(rows.tables, name))
        except InputError:  # it is not one plain column, and nothing else asks for it
            continue
        known = keys.drop_nulls().to_numpy()
        is_whole = not keys.dtype.is_float() or bool((known == np.floor(known)).all())
        distinct, cells = features.distinct_count(known), rows.tables.parts[0].column(name)
        if is_whole and features.is_repeated_id("id" if name == spec.data.id else name, len(known), distinct, cells):
            repeated[name] = numbered(keys)
    return repeated
