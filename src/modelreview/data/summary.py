"""What was read and what was left out, in words that hold no path and no record's value."""

import hashlib
from collections.abc import Iterator, Mapping

import polars as pl

from modelreview.core.dataset import Dataset
from modelreview.core.errors import quoted
from modelreview.core.wording import counted
from modelreview.data.features import EMPTY
from modelreview.data.readers.source import Source
from modelreview.data.tables.naming import match_names
from modelreview.data.tables.partitions import Partition
from modelreview.data.tables.raw import OWN, RawData
from modelreview.result.data import DataSummary, Dropped, FeatureSummary, LeftOut, SourceFile
from modelreview.spec.root import Spec

_COLUMN_NOTES = {
    "joined": "In {}, values that differ only in letter case were read as one.",
    "codes": "In {}, digits were read as codes, for their leading zeros or their length; data.numeric makes numbers.",
}


def summarise(
    spec: Spec,
    raw: RawData,
    dataset: Dataset,
    left_out: Mapping[str, str],
    unmatched_labels: int,
    hashes: Mapping[Source, str],
) -> DataSummary:
    usage, parts = raw.usage, [*raw.tables.parts, *raw.labels.parts]
    rows_read = len(raw.tables.only(*OWN))
    unlabelled = rows_read - len(dataset)
    own = [hashes[part.source] for part in raw.tables.only("data").parts]
    reason = "no label yet" if spec.data.labels else f"no value for the target, {usage.target}"
    # A batch with no labels is described by the rows that it has.
    table = dataset.unlabelled.table if dataset.unlabelled and not len(dataset) else dataset.table
    return DataSummary(
        rows=len(dataset),
        rows_read=rows_read,
        features=list(dataset.features),
        target=usage.target,
        classes=list(dataset.classes) or None,
        positive=None if dataset.positive is None else dataset.classes[dataset.positive],
        sha256=own[0] if len(own) == 1 else hashlib.sha256("".join(own).encode()).hexdigest(),
        sources=[_source(part, hashes[part.source]) for part in parts],
        columns={name: _feature(dataset, name, table[name]) for name in dataset.features},
        roles=usage.roles,
        dropped=[Dropped(rows=unlabelled, reason=reason)] if unlabelled else [],
        left_out=list(_left_out(spec, raw, dataset, left_out)),
        unlabelled=unlabelled,
        unmatched_labels=unmatched_labels,
        notes=list(_notes(spec, raw, dataset, parts)),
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


def _feature(dataset: Dataset, name: str, column: pl.Series) -> FeatureSummary:
    kind, missing = dataset.kind(name), column.null_count()
    categories = column.to_physical().n_unique() - bool(missing) if kind == "category" else None
    return FeatureSummary(kind=kind, missing=missing, categories=categories)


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
    if spec.data.labels and usage.target in usage.names:
        yield f"The target comes from the labels, so the data's own column '{usage.target}' was not read."
