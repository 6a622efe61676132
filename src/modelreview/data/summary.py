"""What was read and what was left out, in words that hold no path and no record's value."""

import hashlib
from collections.abc import Iterator, Mapping
from itertools import islice

import numpy as np
import polars as pl

from modelreview.core.arrays import Floats, Ints
from modelreview.core.dataset import Dataset
from modelreview.core.errors import quoted
from modelreview.core.names import ColumnKind
from modelreview.core.wording import counted
from modelreview.data.features import EMPTY
from modelreview.data.look_alikes import look_alikes
from modelreview.data.readers.source import Source
from modelreview.data.selection import RowSelection
from modelreview.data.tables.naming import match_names
from modelreview.data.tables.partitions import Partition
from modelreview.data.tables.raw import OWN, RawData
from modelreview.result.data import DataSummary, Dropped, FeatureSummary, LeftOut, SourceFile
from modelreview.spec.root import Spec

_MOST_LOOK_ALIKES = 5
_COLUMN_NOTES = {
    "joined": "In {}, values that differ only in letter case, or in how a number is written, were read as one.",
    "codes": "In {}, digits were read as codes, for their leading zeros, masks or length; data.numeric makes numbers.",
    "serials": "In {}, numbers could be a spreadsheet's day numbers; 'date_format: excel' reads them as dates.",
    "recoded": "In {}, some labels were read as others, as data.recode or the file's value labels say.",
}


def summarise(
    spec: Spec,
    raw: RawData,
    dataset: Dataset,
    selection: RowSelection,
    left_out: Mapping[str, str],
    unmatched_labels: int,
    hashes: Mapping[Source, str],
) -> DataSummary:
    usage, parts = raw.usage, [*raw.tables.parts, *raw.labels.parts]
    own = [hashes[part.source] for part in raw.tables.only("data").parts]
    # A batch with no labels is described by the rows that it has.
    described = dataset.unlabelled if dataset.unlabelled and not len(dataset) else dataset
    weight = described.weight if spec.data.weight else None
    return DataSummary(
        rows=dataset.records(),
        rows_read=dataset.records() + sum(selection.dropped.values()),
        features=list(dataset.features),
        target=usage.target,
        classes=list(dataset.classes) or None,
        positive=None if dataset.positive is None else dataset.classes[dataset.positive],
        sha256=own[0] if len(own) == 1 else hashlib.sha256("".join(own).encode()).hexdigest(),
        sources=[_source(part, hashes[part.source]) for part in parts],
        columns={n: _feature(dataset.kind(n), described.table[n], described.count, weight) for n in dataset.features},
        roles=usage.roles,
        dropped=[Dropped(rows=rows, reason=reason) for reason, rows in selection.dropped.items() if rows],
        left_out=list(_left_out(spec, raw, dataset, left_out)),
        unlabelled=dataset.unlabelled.records if dataset.unlabelled else 0,
        waiting=selection.waiting,
        outcome_days=spec.data.outcome_days,
        samples=selection.samples.names if selection.samples else {},
        total_weight=float(dataset.weight.sum()) if spec.data.weight and dataset.weight is not None else None,
        unmatched_labels=unmatched_labels,
        notes=[*_notes(spec, raw, dataset, parts), *islice(look_alikes(dataset, usage.target), _MOST_LOOK_ALIKES)],
    )


def _source(part: Partition, sha256: str) -> SourceFile:
    reading = part.request.reading
    skipped = {"below the header": reading.skip_after_header, "at the end": reading.skip_footer}
    read_as = [*part.source.read_as, *sorted(part.source.remarks)]
    read_as += [f"{counted(rows, 'row')} {where} skipped" for where, rows in skipped.items() if rows]
    if reading.missing:
        read_as.append(f"{quoted(reading.missing)} as missing")
    name = part.source.name
    return SourceFile(role=part.request.role, name=name, sha256=sha256, rows=len(part), read_as=", ".join(read_as))


def _feature(kind: ColumnKind, column: pl.Series, count: Ints | None, weight: Floats | None) -> FeatureSummary:
    missing, share = column.null_count(), None
    categories = column.to_physical().n_unique() - bool(missing) if kind == "category" else None
    if missing and weight is not None:
        share = float(np.average(column.is_null().to_numpy(), weights=weight))
    if missing and count is not None:
        missing = int(count[column.is_null().to_numpy()].sum())
    return FeatureSummary(kind=kind, missing=missing, categories=categories, missing_weight=share)


def _left_out(spec: Spec, raw: RawData, dataset: Dataset, reasons: Mapping[str, str]) -> Iterator[LeftOut]:
    usage = raw.usage
    told_elsewhere = {usage.target, *usage.roles.values(), *dataset.features}
    for name in usage.names:
        if name in told_elsewhere or (name in usage.unnamed and reasons.get(name, EMPTY) == EMPTY):
            continue
        if name in usage.predictions:
            reason = f"it holds the predictions of {usage.predictions[name]}"
        elif name == usage.key:
            reason = "it is the key that joins the labels"
        else:
            reason = reasons.get(
                name, "the spec excludes it" if name in spec.data.exclude else "the spec does not list it"
            )
        yield LeftOut(column=name, reason=reason)


def _notes(spec: Spec, raw: RawData, dataset: Dataset, parts: list[Partition]) -> Iterator[str]:
    usage = raw.usage
    used = {usage.target, *usage.predictions, *usage.carried, *dataset.features}
    for kind, sentence in _COLUMN_NOTES.items():
        noted = {name for part in parts for what, name in part.column_remarks if what == kind}
        if names := [name for name in usage.read if name in noted and name in used]:
            yield sentence.format(quoted(names))
    unread: dict[str, None] = {}
    for source in (part.source for part in raw.tables.parts[1:]):
        known = set(match_names([*usage.names, *usage.read], source.names).values())
        unread |= {name: None for at, name in enumerate(source.names) if name not in known and at not in source.unnamed}
    if vanished := [name for name in usage.vanished if name in dataset.idle]:
        yield f"The reference has {quoted(vanished)}, which the data lacks; drift treats that as empty."
    if unread:
        yield f"Columns that {parts[0].source.name} lacks were not read from the other tables: {quoted(unread)}."
    if dataset.reference and (lacking := [name for name in dataset.features if name not in dataset.reference.table]):
        yield f"The reference lacks {quoted(lacking)}."
    if spec.data.count:
        rows = counted(len(raw.tables.only(*OWN)), "row")
        yield f"Each of the {rows} stands for as many records as '{spec.data.count}' says, and those are counted."
    if spec.data.labels and usage.target in set(usage.names).difference(usage.predictions):
        yield f"The target comes from the labels, so the data's own column '{usage.target}' was not read."
