"""From the typed table to one matrix of numbers. Nothing here is learnt from the rows."""

import numpy as np
import polars as pl

from modelreview.core.arrays import Floats
from modelreview.core.dataset import Dataset
from modelreview.modeling.execution.workload import LABELLED, Workload
from modelreview.modeling.preprocess import MOST_LEVELS, Layout

_MICROSECONDS_A_DAY = 86_400e6
_DATE_PARTS = 4


def _parts(column: pl.Expr, dtype: pl.DataType) -> list[pl.Expr]:
    if dtype.is_temporal():
        days = column.dt.epoch("us") / _MICROSECONDS_A_DAY
        return [days, column.dt.month(), column.dt.weekday(), column.dt.hour()]
    return [column if dtype == pl.Float64 else column.to_physical()]


def _matrix(table: pl.DataFrame, features: tuple[str, ...]) -> Floats:
    schema = table.schema
    parts = [part for name in features for part in _parts(pl.col(name), schema[name])]
    return table.select(part.cast(pl.Float64).alias(str(index)) for index, part in enumerate(parts)).to_numpy(order="c")


def encoded_width(dataset: Dataset) -> int:
    """About how many columns one-hot encoding gives."""
    width = 0
    for name in dataset.features:
        if (kind := dataset.kind(name)) == "category":
            width += min(dataset.table[name].n_unique(), MOST_LEVELS)
        else:
            width += _DATE_PARTS if kind == "date" else 1
    return width


def workload_of(dataset: Dataset, seed: int, folder: str | None) -> Workload:
    matrices = {LABELLED: _matrix(dataset.table, dataset.features)}
    for name, side in (("unlabelled", dataset.unlabelled), ("reference", dataset.reference)):
        if side is not None and len(side.table) and set(dataset.features) <= set(side.table.columns):
            matrices[name] = _matrix(side.table, dataset.features)
    kinds = [dataset.kind(name) for name in dataset.features]
    feature = np.repeat(np.arange(len(kinds)), [_DATE_PARTS if kind == "date" else 1 for kind in kinds])
    layout = Layout(
        feature=feature,
        is_category=np.array([kind == "category" for kind in kinds])[feature],
        has_gaps=np.any([np.isnan(matrix).any(0) for matrix in matrices.values()], axis=0),
    )
    return Workload(
        task=dataset.task,
        layout=layout,
        matrices=matrices,
        target=dataset.target,
        weight=dataset.weight,
        classes=dataset.classes,
        positive=dataset.positive,
        seed=seed,
        width=encoded_width(dataset),
        folder=folder,
    )
