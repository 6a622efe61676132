"""predictions.parquet, written a batch at a time, so that memory does not grow with the rows."""

import io
import threading
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import IO, Any

import numpy as np
import polars as pl
from polars.io.plugins import register_io_source

from modelreview.core.arrays import Array, Ints
from modelreview.core.dataset import Dataset
from modelreview.core.predictions import Clusters, ModelPredictions, Predictions

_PARTS = ("cv", "validation", "test")
_BATCH_CELLS = 2_000_000
_NOISE = -1


def write_predictions(
    path: Path | IO[bytes], dataset: Dataset, predictions: Mapping[str, ModelPredictions], stop: threading.Event
) -> None:
    """Setting `stop` ends the writing early, and leaves a file that is to be thrown away."""
    layout = _Layout(dataset, predictions)

    def source(*_pushed_down: Any) -> Iterator[pl.DataFrame]:
        for batch in layout.batches():
            if stop.is_set():
                return
            yield batch

    register_io_source(source, schema=layout.schema).sink_parquet(
        path,
        compression="lz4",
        statistics=False,
        row_group_size=layout.batch_rows,
        metadata={"ARROW:schema": _declared_as_text(layout.schema)},
    )


def _declared_as_text(schema: Mapping[str, pl.DataType]) -> str:
    """Parquet stores an Enum as text with a dictionary. Declaring it as text gives every reader plain strings."""
    plain = {name: pl.String() if isinstance(dtype, pl.Enum) else dtype for name, dtype in schema.items()}
    file = io.BytesIO()
    pl.DataFrame(schema=plain).write_parquet(file)
    return pl.read_parquet_metadata(io.BytesIO(file.getvalue()))["ARROW:schema"]


class _Layout:
    def __init__(self, dataset: Dataset, predictions: Mapping[str, ModelPredictions]) -> None:
        self.dataset, self.predictions = dataset, predictions
        label = pl.Float64() if dataset.task == "regression" else pl.Enum(dataset.classes)
        self.schema: dict[str, pl.DataType] = {
            "row": pl.Int64(),
            "model": pl.Enum(list(predictions)),
            "part": pl.Enum(_PARTS),
            "repeat": pl.Int32(),
            "fold": pl.Int32(),
            "actual": label,
            "predicted": label,
        }
        if dataset.task == "clustering":
            highest = max(
                (int(model.clusters.labels.max()) for model in predictions.values() if model.clusters), default=0
            )
            self.schema["predicted"] = pl.Enum([str(number) for number in range(_NOISE, highest + 1)])
        self.scores = {"binary": ["score"], "multiclass": [f"p_{name}" for name in dataset.classes]}.get(
            dataset.task, []
        )
        self.schema |= dict.fromkeys(self.scores, pl.Float64())
        if dataset.weight is not None:
            self.schema["weight"] = pl.Float64()
        if dataset.group is not None:
            self.schema["group"] = pl.Int64()
        self.batch_rows = max(_BATCH_CELLS // len(self.schema), 1)

    def batches(self) -> Iterator[pl.DataFrame]:
        for name, model in self.predictions.items():
            if model.clusters is not None:
                for batch in self._slices(len(model.clusters.labels)):
                    rows = np.arange(batch.start, batch.stop)
                    yield self._frame(name, "test", rows, self._clusters(model.clusters, batch))
            for part in _PARTS:
                predicted: Predictions | None = getattr(model, part)
                if predicted is not None:
                    for batch in self._slices(len(predicted)):
                        yield self._frame(name, part, predicted.rows[batch], self._answers(predicted.subset(batch)))

    def _slices(self, length: int) -> list[slice]:
        return [slice(start, min(start + self.batch_rows, length)) for start in range(0, length, self.batch_rows)]

    def _clusters(self, clusters: Clusters, batch: slice) -> dict[str, Array | None]:
        actual = None if clusters.actual is None else clusters.actual[batch]
        return {"actual": actual, "predicted": clusters.labels[batch] - _NOISE}

    def _answers(self, batch: Predictions) -> dict[str, Array | None]:
        columns = {"repeat": batch.repeat, "fold": batch.fold, "actual": batch.actual, "predicted": batch.predicted}
        if batch.score is not None:
            columns |= zip(self.scores, batch.score.reshape(len(batch), -1).T, strict=True)
        return columns

    def _frame(self, model: str, part: str, rows: Ints, answers: dict[str, Array | None]) -> pl.DataFrame:
        by_row = {"row": self.dataset.row, "weight": self.dataset.weight, "group": self.dataset.group}
        arrays = answers | {name: values[rows] for name, values in by_row.items() if values is not None}
        constants = {"model": model, "part": part}
        return pl.DataFrame(
            [
                pl.repeat(constants.get(name), len(rows), dtype=dtype, eager=True).alias(name)
                if (values := arrays.get(name)) is None
                else _series(values, dtype).alias(name)
                for name, dtype in self.schema.items()
            ]
        )


def _series(values: Array, dtype: pl.DataType) -> pl.Series:
    series = pl.Series(np.ascontiguousarray(values))
    if not isinstance(dtype, pl.Enum):
        return series.cast(dtype)
    # A negative position is a missing label, and becomes null.
    return dtype.categories.cast(dtype).gather(series.cast(pl.UInt32, strict=False))
