"""Which rows of the data are used, which wait for a label, and which are left out."""

from dataclasses import dataclass

import numpy as np

from modelreview.core.arrays import Ints
from modelreview.core.wording import counted
from modelreview.data.counts import Counts, read_counts
from modelreview.data.parsing.categories import read_labels
from modelreview.data.roles import UNLISTED, Samples, UsedRows, read_samples
from modelreview.data.tables.raw import OWN, RawData
from modelreview.data.target.classes import LabelColumn
from modelreview.data.target.truth import Truth
from modelreview.data.typed import TypedColumns
from modelreview.spec.root import Spec


@dataclass(frozen=True)
class RowSelection:
    used: UsedRows
    unlabelled: Ints
    counts: Counts
    samples: Samples | None
    dropped: dict[str, int]  # records, by the reason why they are not used
    waiting: int  # records


def select_rows(spec: Spec, raw: RawData, typed: TypedColumns, truth: Truth) -> RowSelection:
    data, own = spec.data, raw.tables.only(*OWN)
    counts = read_counts(spec, raw.tables, data.count, typed.columns[data.count]) if data.count else Counts()
    used, unlabelled = truth.used, ~truth.used
    samples, unlisted = None, 0
    if spec.split and (name := spec.split.column):
        column = LabelColumn(read_labels(own, name), lambda row: own.place(row, name))
        samples = read_samples(spec.split, name, column, used)
        unlisted, used = counts.records(used & (samples.part == UNLISTED)), used & (samples.part != UNLISTED)
    waiting = 0 if truth.waiting is None else counts.records(truth.waiting)
    lacks_label = "no label yet" if data.labels else f"no value for the target, {raw.usage.target}"
    dropped = {
        f"too young for an outcome, which takes {counted(data.outcome_days or 0, 'day')}": waiting,
        lacks_label: counts.records(unlabelled) - waiting,
        "in a sample that the split does not list": unlisted,
    }
    is_whole = bool(used.all())
    row: Ints = np.arange(len(own), dtype=np.int32)
    rows = UsedRows(own, counts.expand(row if is_whole else row[used]), is_whole and not data.count)
    return RowSelection(rows, counts.expand(row[unlabelled]), counts, samples, dropped, waiting)
