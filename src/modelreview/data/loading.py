"""From the typed columns to a Dataset."""

from collections.abc import Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
import polars as pl

from modelreview.core.arrays import Array, Floats, Ints
from modelreview.core.dataset import TRAIN, Dataset, SideTable
from modelreview.core.errors import InputError
from modelreview.core.predictions import Output, take
from modelreview.data import features
from modelreview.data.counts import Counts
from modelreview.data.originals import Originals, read_originals
from modelreview.data.outputs import OutputReader, columns_of, rows_of
from modelreview.data.parsing.categories import numbered, read_keys, read_text
from modelreview.data.privacy import is_private
from modelreview.data.roles import UsedRows
from modelreview.data.selection import RowSelection, select_rows
from modelreview.data.summary import summarise
from modelreview.data.tables.naming import match_names
from modelreview.data.tables.raw import OWN, RawData, open_tables, read_tables, require_columns, training_role
from modelreview.data.tables.usage import has_users_model, trains_own_model
from modelreview.data.target.classes import with_value_labels
from modelreview.data.target.truth import Truth, find_truth
from modelreview.data.typed import TypedColumns, type_columns
from modelreview.result.data import DataSummary
from modelreview.spec.root import Spec


def load_dataset(spec: Spec, frame: Any = None, *, as_of: date) -> tuple[Dataset, DataSummary]:
    usage, sources = open_tables(spec, frame, as_of)
    with ThreadPoolExecutor(1) as pool:
        digests = {source: pool.submit(source.sha256) for source in sources}
        raw = read_tables(spec, usage, sources)
        spec = with_value_labels(spec, sources)
        originals = read_originals(raw.tables, usage.names, frame) if has_users_model(spec) else None
        typed = type_columns(spec, raw)
        require_columns(raw.tables.only(*OWN), [name for role, name in usage.roles.items() if role != "id"])
        typed.check()
        truth = find_truth(spec, raw, typed, as_of)
        selection = select_rows(spec, raw, typed, truth)
        left_out = _left_out(spec, raw, typed, selection)
        dataset = _dataset(spec, raw, typed, truth, selection, left_out, originals)
    hashes = {source: digest.result() for source, digest in digests.items()}
    return dataset, summarise(spec, raw, dataset, selection, left_out, truth.unmatched_labels, hashes)


def _left_out(spec: Spec, raw: RawData, typed: TypedColumns, selection: RowSelection) -> dict[str, str]:
    """The candidates that are no features, with the reason."""
    usage, data = raw.usage, spec.data
    if data.features is not None:
        return {}
    declared, rows = {*data.categorical, *data.numeric, *data.text}, selection.used
    reasons = {}
    for name in usage.candidates:
        reason = raw.hashed.get(name) or typed.unreadable.get(name)
        if reason is None:
            column = typed.columns[name]
            column = rows.of(column) if spec.trains else column.head(len(rows.tables))
            # Beside a count, a value that only one row has may be many records'.
            if name in declared or (data.count and not spec.trains):
                reason = features.why_idle(column)
            else:
                reason = features.why_left_out(name, column, unnamed=name in usage.unnamed)
        if reason:
            reasons[name] = reason
    reference = raw.tables.span("reference")
    gone = [name for name in usage.vanished if name in typed.columns]
    return reasons | {n: features.EMPTY for n in gone if not features.why_left_out(n, typed.columns[n][reference])}


def _dataset(
    spec: Spec,
    raw: RawData,
    typed: TypedColumns,
    truth: Truth,
    selection: RowSelection,
    left_out: Mapping[str, str],
    originals: Originals | None,
) -> Dataset:
    usage, data, rows = raw.usage, spec.data, selection.used
    chosen = [name for name in usage.candidates if name not in left_out]
    if trains_own_model(spec) and not chosen:
        raise _no_features(left_out)
    _require_in_every_file(spec, raw, truth, chosen)
    idle = [n for n, why in left_out.items() if why in (features.EMPTY, features.CONSTANT) and n not in usage.unnamed]
    columns = typed.columns | ({usage.target: truth.column} if usage.target and truth.column is not None else {})
    stated_part = rows.stated_parts(spec.split, selection.samples)
    judged = np.zeros(len(raw.tables), np.bool_)
    judged[rows.index if stated_part is None else rows.row[stated_part != TRAIN]] = True
    reader = OutputReader(raw.tables, typed.columns, typed.labels, truth.classes, truth.positive, judged)
    whole = _AllRows(
        spec,
        raw,
        table={name: columns[name] for name in (*chosen, *idle, *usage.carried, *usage.spare) if name in columns},
        target=truth.values,
        outputs={name: reader.read(name, model) for name, model in spec.models.items() if model.source == "column"},
        weight=columns[data.weight] if data.weight else None,
        counts=selection.counts,
        originals=originals,
    )
    count, repeated_ids = selection.counts.kept(rows.index), _repeated_ids(spec, raw, rows)
    has_unlabelled = len(selection.unlabelled) > 0
    table = _frame({name: rows.of(column) for name, column in whole.table.items()}, len(rows.row))
    grouping = [name for name in dict.fromkeys([*spec.grouping_columns, data.time]) if name and name in table]
    return Dataset(
        task=truth.task,
        table=table,
        features=tuple(chosen),
        row=rows.row,
        target=take(truth.values, rows.index),
        classes=truth.classes,
        positive=truth.positive,
        idle=tuple(idle),
        weight=_times(rows.weights(data.weight, columns[data.weight]) if data.weight else None, count),
        count=count,
        group=rows.groups(data.group) if data.group else None,
        time=rows.times(data.time, columns[data.time]) if data.time else None,
        stated_part=stated_part,
        outputs={name: rows_of(output, rows.index) for name, output in whole.outputs.items()},
        unlabelled=whole.unlabelled(selection.unlabelled) if has_unlabelled else None,
        waiting=truth.waiting[selection.unlabelled] if has_unlabelled and truth.waiting is not None else None,
        reference=whole.of_file("reference") if spec.reference else None,
        trained_on={name: whole.of_file(training_role(name)) for name, m in spec.models.items() if m.trained_on},
        repeated_ids=repeated_ids,
        repeated_codes={n: _codes(n, typed, rows) for n, why in left_out.items() if why == features.MANY_VALUES},
        spellings={name: typed.spellings[name] for name in chosen if typed.spellings.get(name)},
        grouping=table[grouping] if grouping else None,
        private=_private(spec, whole.table, {*repeated_ids, *(n for n in left_out if left_out[n] == features.ID)}),
        ids=rows.of(read_text(rows.tables, usage.shown_id)) if usage.shown_id else None,
        original=originals.take(rows.index) if originals else None,
    )


def _times(weight: Floats | None, count: Ints | None) -> Floats | None:
    if count is None:
        return weight
    return count.astype(np.float64) if weight is None else weight * count


def _private(spec: Spec, table: Mapping[str, pl.Series], ids: Collection[str]) -> frozenset[str]:
    private = {*ids, *filter(None, (spec.data.id, spec.data.group))}
    private.update(name for name, column in table.items() if is_private(name, column))
    return frozenset(private.difference(spec.grouping_columns))


def _require_in_every_file(spec: Spec, raw: RawData, truth: Truth, chosen: list[str]) -> None:
    """But the training file need not hold the predictions."""
    usage, tables = raw.usage, raw.tables
    target = [usage.target] if usage.target and not spec.data.labels and truth.used.any() else []
    require_columns(tables.only(*OWN), [*target, *chosen, *usage.carried])
    require_columns(tables.only("test" if spec.split and spec.split.test_path else "data"), usage.predictions)


@dataclass(frozen=True)
class _AllRows:
    """The rows of every table, from which those beside the Dataset are cut."""

    spec: Spec
    raw: RawData
    table: dict[str, pl.Series]
    target: Array | None
    outputs: dict[str, Output]
    weight: pl.Series | None
    counts: Counts
    originals: Originals | None

    def unlabelled(self, rows: Ints) -> SideTable:
        return self._cut(rows, len(rows), {*self.table, *self.raw.usage.spare, *self.raw.usage.predictions})

    def of_file(self, role: str) -> SideTable:
        tables, names, span = self.raw.tables, self.raw.usage.read, self.raw.tables.span(role)
        present = {name for part in tables.only(role).parts for name in match_names(names, part.source.names)}
        if self.counts.of_row is None:
            return self._cut(span, span.stop - span.start, present)
        rows = self.counts.expand(np.arange(span.start, span.stop))
        return self._cut(rows, len(rows), present)

    def _cut(self, index: Ints | slice, height: int, present: set[str]) -> SideTable:
        usage, count = self.raw.usage, self.counts.kept(index)
        models = [name for name in self.outputs if present.issuperset(columns_of(self.spec.models[name]))]
        table = {name: column[index] for name, column in self.table.items() if name in present}
        weight = None if self.weight is None else self.weight[index].to_numpy()
        return SideTable(
            _frame(table, height),
            take(self.target, index) if usage.target in present.difference(usage.predictions) else None,
            {name: rows_of(self.outputs[name], index) for name in models},
            _times(weight if weight is not None and (weight >= 0).all() and weight.any() else None, count),
            count,
            self.originals.take(index, present) if self.originals else None,
        )


def _frame(columns: dict[str, pl.Series], height: int) -> pl.DataFrame:
    for name in columns:
        if name == "*" or (name.startswith("^") and name.endswith("$")):
            message = f"a column cannot be called '{name}', which Polars takes for a pattern. Rename it, or exclude it."
            raise InputError.at(("data",), message)
    if columns:
        return pl.DataFrame(columns)
    placeholder = pl.DataFrame({"": pl.Series().extend_constant(None, height)})
    return bare if len(bare := placeholder.drop("")) == height else placeholder  # in Polars 1, rows need a column


def _no_features(left_out: Mapping[str, str]) -> InputError:
    reasons = "".join(f" '{name}' is left out: {why}." for name, why in list(left_out.items())[:5])
    message = f"no column is left for a model to learn from.{reasons} List the inputs in data.features."
    return InputError.at(("data", "features"), message)


def _codes(name: str, typed: TypedColumns, rows: UsedRows) -> Ints:
    keys = typed.columns[name].to_physical() if name in typed.columns else read_keys(rows.tables, name)
    return numbered(rows.of(keys))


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
