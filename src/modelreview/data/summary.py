"""What was read and what was left out, in words that hold no path and no record's value."""

import hashlib
from collections.abc import Iterator, Mapping

import polars as pl

from modelreview.core.dataset import Dataset
from modelreview.core.errors import quoted
from modelreview.data.features import EMPTY
from modelreview.data.gathering import OWN, Tables
from modelreview.data.naming import match_names
from modelreview.data.readers.source import Source
from modelreview.data.stack import Part
from modelreview.result.data import DataSummary, Dropped, FeatureSummary, LeftOut, SourceFile
from modelreview.spec.root import Spec

_COLUMN_NOTES = {
    "joined": "In {}, values that differ only in letter case were read as one.",
    "codes": "In {}, digits were read as codes, for their leading zeros or their length; data.numeric makes numbers.",
}


def summarise(
    spec: Spec,
    tables: Tables,
    dataset: Dataset,
    left_out: Mapping[str, str],
    unmatched_labels: int,
    hashes: Mapping[Source, str],
) -> DataSummary:
    needs, parts = tables.needs, [*tables.stack.parts, *tables.labels.parts]
    rows_read = len(tables.stack.only(*OWN))
    unlabelled = rows_read - len(dataset)
    own = [hashes[part.source] for part in tables.stack.only("data").parts]
    reason = "no label yet" if spec.data.labels else f"no value for the target, {needs.target}"
    # A batch with no labels is described by the rows that it has.
    table = dataset.unlabelled.table if dataset.unlabelled and not len(dataset) else dataset.table
    return DataSummary(
        rows=len(dataset),
        rows_read=rows_read,
        features=list(dataset.features),
        target=needs.target,
        classes=list(dataset.classes) or None,
        positive=None if dataset.positive is None else dataset.classes[dataset.positive],
        sha256=own[0] if len(own) == 1 else hashlib.sha256("".join(own).encode()).hexdigest(),
        sources=[_source(part, hashes[part.source]) for part in parts],
        columns={name: _feature(dataset, name, table[name]) for name in dataset.features},
        roles=needs.roles,
        dropped=[Dropped(rows=unlabelled, reason=reason)] if unlabelled else [],
        left_out=list(_left_out(spec, tables, dataset, left_out)),
        unlabelled=unlabelled,
        unmatched_labels=unmatched_labels,
        notes=list(_notes(spec, tables, dataset, parts)),
    )


def _source(part: Part, sha256: str) -> SourceFile:
    reading = part.request.reading
    skipped = {"below the header": reading.skip_after_header, "at the end": reading.skip_footer}
    read_as = [*part.source.read_as, *sorted(part.source.remarks)]
    read_as += [f"{rows} row{'s' * (rows > 1)} {where} skipped" for where, rows in skipped.items() if rows]
    if reading.missing:
        read_as.append(f"{quoted(reading.missing)} as missing")
    name = part.source.name
    return SourceFile(role=part.request.role, name=name, sha256=sha256, rows=len(part), read_as=", ".join(read_as))


def _feature(dataset: Dataset, name: str, column: pl.Series) -> FeatureSummary:
    kind, missing = dataset.kind(name), column.null_count()
    categories = column.to_physical().n_unique() - bool(missing) if kind == "category" else None
    return FeatureSummary(kind=kind, missing=missing, categories=categories)


def _left_out(spec: Spec, tables: Tables, dataset: Dataset, reasons: Mapping[str, str]) -> Iterator[LeftOut]:
    needs = tables.needs
    told_elsewhere = {needs.target, *needs.roles.values(), *dataset.features}
    for name in needs.names:
        if name in told_elsewhere or (name in needs.unnamed and reasons.get(name, EMPTY) == EMPTY):
            continue
        if name in needs.predictions:
            reason = f"it holds the predictions of {needs.predictions[name]}"
        elif name == needs.key:
            reason = "it is the key that joins the labels"
        else:
            reason = reasons.get(
                name, "the spec excludes it" if name in spec.data.exclude else "the spec does not list it"
            )
        yield LeftOut(column=name, reason=reason)


def _notes(spec: Spec, tables: Tables, dataset: Dataset, parts: list[Part]) -> Iterator[str]:
    needs = tables.needs
    used = {needs.target, *needs.predictions, *needs.carried, *dataset.features}
    for kind, sentence in _COLUMN_NOTES.items():
        noted = {name for part in parts for what, name in part.column_remarks if what == kind}
        if names := [name for name in needs.read if name in noted and name in used]:
            yield sentence.format(quoted(names))
    unread: dict[str, None] = {}
    for source in (part.source for part in tables.stack.parts[1:]):
        known = set(match_names([*needs.names, *needs.read], source.names).values())
        unread |= {name: None for at, name in enumerate(source.names) if name not in known and at not in source.unnamed}
    if vanished := [name for name in needs.vanished if name in dataset.idle]:
        yield f"The reference has {quoted(vanished)}, which the data lacks; drift treats that as empty."
    if unread:
        yield f"Columns that {parts[0].source.name} lacks were not read from the other tables: {quoted(unread)}."
    if dataset.reference and (lacking := [name for name in dataset.features if name not in dataset.reference.table]):
        yield f"The reference lacks {quoted(lacking)}."
    if spec.data.labels and needs.target in needs.names:
        yield f"The target comes from the labels, so the data's own column '{needs.target}' was not read."
