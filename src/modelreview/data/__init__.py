"""From a file, a frame or a query to a Dataset."""

from datetime import date
from typing import Any

import numpy as np
import polars as pl

from modelreview.core.dataset import Dataset, SideTable
from modelreview.core.errors import InputError, Problem, did_you_mean
from modelreview.core.hashing import file_sha256
from modelreview.core.labels import find_label, sorted_labels
from modelreview.core.predictions import Output
from modelreview.result.data import DataSummary, FeatureSummary, LeftOut, SourceFile
from modelreview.spec.root import Spec


def _read(spec: Spec, frame: Any) -> pl.DataFrame:
    if frame is not None:
        return frame
    if spec.data.builtin:
        from sklearn import datasets

        bunch = getattr(datasets, f"load_{spec.data.builtin}")()
        table = pl.DataFrame(bunch.data, schema=list(map(str, bunch.feature_names)), orient="row")
        named = "target_names" in bunch
        return table.with_columns(target=bunch.target_names[bunch.target] if named else bunch.target)
    assert spec.data.path
    return _file(spec, spec.data.path)


def _file(spec: Spec, path: Any) -> pl.DataFrame:
    if path.suffix == ".parquet":
        return pl.read_parquet(path)
    table = pl.read_csv(
        path,
        has_header=spec.data.header,
        separator=spec.data.separator or ",",
        infer_schema_length=None,
        null_values=["?", "NA"],
    )
    if not spec.data.header:
        table.columns = [f"column_{index + 1}" for index in range(table.width)]
    return table


def column_problems(spec: Spec, frame: Any = None) -> list[Problem]:
    return []


def load_dataset(spec: Spec, frame: Any = None, *, as_of: date) -> tuple[Dataset, DataSummary]:
    data, split = spec.data, spec.split
    raw = _read(spec, frame)
    name = data.target or ("target" if data.builtin else None)
    unknown = [
        Problem(f"there is no column '{column}'. {did_you_mean(column, raw.columns)}", key)
        for key, column in spec.named_columns()
        if column not in raw.columns
    ]
    if unknown:
        raise InputError(*unknown)
    part = None
    if split and split.test_path:
        test = _file(spec, split.test_path)
        part = np.repeat([0, 2], [len(raw), len(test)])
        raw = pl.concat([raw, test], how="diagonal_relaxed")
    elif split and split.column:
        part = raw[split.column].replace_strict({"train": 0, "validation": 1, "test": 2}).to_numpy()
    own = len(raw)
    if spec.reference:
        raw = pl.concat([raw, _file(spec, spec.reference.path)], how="diagonal_relaxed")
    typed = {}
    for column in raw:
        if column.dtype.is_numeric() and column.name not in data.categorical:
            typed[column.name] = column.cast(pl.Float64).fill_nan(None)
        elif column.dtype.is_temporal():
            typed[column.name] = column.cast(pl.Datetime("us"))
        elif column.name == data.time:
            typed[column.name] = column.str.to_datetime(time_unit="us")
        else:
            text = column.cast(pl.String)
            typed[column.name] = text.cast(pl.Enum(sorted_labels(text.drop_nulls().unique())))
    whole, raw = pl.DataFrame(typed), raw.head(own)
    table = whole.head(own)
    classes: list[str] = []
    target = positive = None
    task: Any = spec.task
    if name and task == "regression":
        target = table[name].to_numpy()
    elif name:
        classes = sorted_labels(raw[name].cast(pl.String).unique())
        target = raw[name].cast(pl.String).cast(pl.Enum(classes)).to_physical().to_numpy().astype(np.int16)
        if task == "classification":
            task = "binary" if len(classes) == 2 else "multiclass"
        if task == "binary":
            positive = find_label(data.positive, classes) if data.positive else 1
    outputs, taken = {}, {name, data.id, data.group, data.time, data.weight, split and split.column, *data.exclude}
    for model_name, model in spec.models.items():
        if isinstance(model.probability, dict):
            taken |= set(model.probability.values())
            matrix = table.select(model.probability[label] for label in classes).to_numpy()
            outputs[model_name] = Output(matrix.argmax(1), matrix, True)
        elif source := model.probability or model.score:
            taken.add(source)
            sign = -1 if model.higher_is == "negative" else 1
            outputs[model_name] = Output(None, sign * table[source].to_numpy(), bool(model.probability))
        elif model.prediction:
            taken.add(model.prediction)
            values = raw[model.prediction]
            if classes:
                values = values.cast(pl.String).cast(pl.Enum(classes)).to_physical().cast(pl.Int16)
            outputs[model_name] = Output(values.to_numpy())
    features = data.features or [c for c in table.columns if c not in taken and table[c].n_unique() > 1]
    dataset = Dataset(
        task=task,
        table=table.drop(name) if name else table,
        features=tuple(features),
        row=np.arange(own),
        target=target,
        classes=tuple(classes),
        positive=positive,
        weight=table[data.weight].to_numpy() if data.weight else None,
        group=table[data.group].rank("dense").to_numpy().astype(np.int32) - 1 if data.group else None,
        time=(
            table[data.time].to_physical().to_numpy() / (1e6 if table[data.time].dtype.is_temporal() else 1)
            if data.time
            else None
        ),
        stated_part=part,
        outputs=outputs,
        reference=SideTable(whole[own:]) if spec.reference else None,
    )
    digest = file_sha256(data.path) if frame is None and data.path else f"{raw.hash_rows().sum():064x}"
    summary = DataSummary(
        rows=own,
        rows_read=own,
        features=features,
        target=name,
        classes=classes or None,
        positive=None if positive is None else classes[positive],
        sha256=digest,
        sources=[
            SourceFile(
                role="data", name=data.path.name if data.path else "table", sha256=digest, rows=own, read_as="table"
            )
        ],
        columns={c: FeatureSummary(kind=dataset.kind(c), missing=table[c].null_count()) for c in features},
        left_out=[LeftOut(column=c, reason="excluded in the spec") for c in data.exclude],
    )
    return dataset, summary
