"""Reading every table that a spec names, and of each only the columns that are needed."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

import polars as pl

from modelreview.core.errors import InputError, Problem, quoted
from modelreview.data.features import distinct_count, why_not_a_category
from modelreview.data.parsing.column import may_be_values
from modelreview.data.readers.opening import data_request, open_files, open_sources, side_request
from modelreview.data.readers.source import Source
from modelreview.data.tables.naming import match_names, no_such_column
from modelreview.data.tables.partitions import Tables, empty_error, read_partition
from modelreview.data.tables.totals import refuse_labelled_totals
from modelreview.data.tables.usage import ColumnUsage, column_usage
from modelreview.spec.data import SideFile
from modelreview.spec.root import Spec

OWN = ("data", "test")
_PADDED = re.compile(r"\.\d*0$|^\+|[eE]")


def training_role(model: str) -> str:
    return f"training data of {model}"


@dataclass(frozen=True)
class RawData:
    usage: ColumnUsage
    tables: Tables  # the data, the test file, the reference, and saved models' training data
    labels: Tables
    hashed: dict[str, str]  # columns that were read only as hashes, to why they are no features


def open_tables(spec: Spec, frame: Any, as_of: date) -> tuple[ColumnUsage, list[Source]]:
    request = data_request(spec, as_of)
    opened = open_sources(spec.data, request, frame)
    sources = [source for source in opened if source.names]
    if not sources:
        raise empty_error(opened[0])
    request = replace(request, expected=tuple(dict.fromkeys([*request.expected, *sources[0].names])))
    if spec.split and spec.split.test_path:
        sources += open_files(spec.split.test_path, replace(request, role="test", key=("split", "test_path")))
    reference = []
    if spec.reference:
        reference = open_sources(spec.reference, side_request(request, spec.reference, "reference", ("reference",)))
    usage = column_usage(spec, sources[0], next(iter(reference), None))
    sources += reference
    for name, model in spec.models.items():
        if model.trained_on:
            training = side_request(request, SideFile(), training_role(name), ("data",))
            sources += open_files(model.trained_on, replace(training, key=("models", name, "trained_on")))
    if (labels := spec.data.labels) and usage.target:
        side = side_request(request, labels, "labels", ("data", "labels"))
        sources += open_sources(labels, replace(side, expected=(labels.key, usage.target)))
    return usage, sources


def read_tables(spec: Spec, usage: ColumnUsage, sources: Sequence[Source]) -> RawData:
    main = [source for source in sources if source.request.role != "labels"]
    bulky = _bulky(spec, usage, main[0])
    as_text = usage.as_text | spelt_numbers(main[0], usage.spare)
    tables = Tables([read_partition(source, usage.read, as_text, bulky) for source in main])
    hashed = _judge_hashed(tables, bulky, usage)
    pair = [name for name in (usage.key, usage.target) if name is not None]
    labels = Tables(
        [read_partition(source, pair, usage.as_text) for source in sources if source.request.role == "labels"]
    )
    for role in dict.fromkeys(source.request.role for source in main):
        if not len(tables.only(role)):  # some files of a glob may have no rows, but not all
            raise empty_error(tables.only(role).parts[0].source)
    for part in labels.parts:
        if not part.source.names:
            raise empty_error(part.source)
    require_columns(labels, pair)
    for part in (*tables.parts, *labels.parts):
        refuse_labelled_totals(part)
        if len(part) and usage.read and not part.columns.keys() - set(usage.vanished):
            raise part.request.error(
                f"{part.source.name} has none of the columns that the review uses, such as {quoted(usage.read[:3])}. "
                f"Its own are {quoted(part.source.names)}."
            )
    return RawData(usage, tables, labels, hashed)


def require_columns(tables: Tables, names: Collection[str]) -> None:
    problems = []
    for part in tables.parts:
        found = match_names(names, part.source.names)
        lacking = [name for name in names if name not in found and part.source.names]
        problems += [Problem(no_such_column(name, part.source), part.request.key) for name in lacking[:10]]
    if problems:
        raise InputError(*problems[:10])


def spelt_numbers(source: Source, names: Sequence[str]) -> set[str]:
    """Columns that a user's model may know as text: their values repeat, or are not written as a number would be."""
    spelt = set()
    for name, own in match_names(names, source.names).items() if names and source.separator else ():
        at = source.names.index(own)
        cells = {row[at] for row in source.sample if at < len(row)}
        repeats, is_padded = len(cells) <= 0.95 * len(source.sample), any(map(_PADDED.search, cells))
        if any("." in cell for cell in cells) and (repeats or (is_padded and not source.is_large)):
            spelt.add(name)
    return spelt


def _bulky(spec: Spec, usage: ColumnUsage, source: Source) -> set[str]:
    """Columns of a large table that start like ids or free text, whose spellings could fill the memory."""
    if not source.is_large or len(source.sample) < 100 or spec.data.count or usage.spare:
        return set()
    in_table = {usage.target, *usage.carried, *usage.wanted, *usage.as_text, *(spec.data.features or ())}
    free = [name for name in usage.read if name not in in_table]
    bulky = set()
    for name, own in match_names(free, source.names).items():
        at = source.names.index(own)
        cells = {row[at] for row in source.sample if at < len(row)}
        if len(cells) >= 0.95 * len(source.sample) and not may_be_values(list(cells)):
            bulky.add(name)
    return bulky


def _judge_hashed(tables: Tables, bulky: Collection[str], usage: ColumnUsage) -> dict[str, str]:
    """A column that turns out to be a category after all is read again."""
    reasons = {}
    for name in bulky:
        hashes = pl.concat(
            [part.columns[name] for part in tables.only(*OWN).parts if name in part.columns]
        ).drop_nulls()
        reason = why_not_a_category(name, len(hashes), distinct_count(hashes.to_numpy()), hashes)
        if reason or name not in usage.candidates:
            reasons[name] = reason or ""
    if again := [name for name in bulky if name not in reasons]:
        for part in tables.parts:
            part.columns.update(read_partition(part.source, again, again).columns)
    return reasons
