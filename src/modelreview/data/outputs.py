"""Models whose predictions stand in columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from modelreview.core.arrays import Array, Bools, Floats
from modelreview.core.errors import InputError, Key, quoted
from modelreview.core.labels import match_labels
from modelreview.core.predictions import Output, take
from modelreview.data.parsing.categories import positions
from modelreview.data.tables.partitions import Tables
from modelreview.data.target.classes import LabelColumn, recode_advice, unknown
from modelreview.spec.models import Model

_FLOAT_NOISE = 1e-6
ROUNDING = 1e-3 + _FLOAT_NOISE  # how far past 0 or 1 a sum of rounded parts may carry a probability
_LEAST_SLACK = 0.02


def columns_of(model: Model) -> list[str]:
    stated = model.probability or model.score or model.prediction
    return list(stated.values()) if isinstance(stated, dict) else [stated] if stated else []


def rows_of(output: Output, index: Array | slice) -> Output:
    return Output(take(output.predicted, index), take(output.score, index), output.is_probability)


def from_logits(logits: Floats) -> Floats:
    """The softmax of a column for each class, or the logistic function of a lone one."""
    if logits.shape[1] == 1:
        return from_logits(np.column_stack([logits, np.zeros(len(logits))]))[:, :1]
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


@dataclass(frozen=True)
class OutputReader:
    tables: Tables
    columns: Mapping[str, pl.Series]  # typed, over the rows of all tables
    labels: Mapping[str, pl.Series]  # the columns of predicted classes, which another key may read as numbers
    classes: Sequence[str]
    positive: int | None
    judged: Bools  # rows that need a prediction
    certain: int = 1  # how a probability of 1 is written

    def read(self, name: str, model: Model) -> Output:
        role = next(role for role in ("probability", "score", "prediction") if getattr(model, role) is not None)
        key = ("models", name, role)
        for column in columns_of(model):
            self._refuse_gaps(key, column)
        if model.written_as != "fraction":
            return self._as_written(model).read(name, model.model_copy(update={"written_as": "fraction"}))
        if isinstance(model.probability, dict):
            return self._class_probabilities(key, model.probability)
        (column,) = columns_of(model)
        if role == "prediction":
            return Output(self._labels(key, column) if self.classes else self.columns[column].to_numpy())
        if self.positive is None:
            example = ", ".join(f"{label}: p_{label}" for label in self.classes[:3])
            raise InputError.at(
                key,
                f"one column cannot speak for {len(self.classes)} classes ({quoted(self.classes)}). Give a column for "
                f"each, as in probability: {{{example}}}, or the predicted label in 'prediction'.",
            )
        if role == "probability":
            return Output(None, self._probability(key, column), is_probability=True)
        score = self.columns[column].to_numpy()
        return Output(None, 0 - score if model.higher_is == "negative" else score)

    def _as_written(self, model: Model) -> "OutputReader":
        if model.written_as == "percent":
            return replace(self, certain=100)
        names = columns_of(model)
        matrix = from_logits(np.column_stack([self.columns[name].to_numpy() for name in names]))
        return replace(self, columns={name: pl.Series(matrix[:, at]) for at, name in enumerate(names)})

    def _refuse_gaps(self, key: Key, column: str) -> None:
        values = self.labels.get(column, self.columns[column])
        if values.has_nulls() and len(rows := np.flatnonzero(values.is_null().to_numpy() & self.judged)):
            others = f", and in {len(rows) - 1:,} more" if len(rows) > 1 else ""
            raise InputError.at(
                key,
                f"{self.tables.place(int(rows[0]), column)}: the prediction is missing in this row{others}. Leaving "
                "such rows out could flatter the model, so fill them in, or remove them from the data yourself.",
            )

    def _labels(self, key: Key, column: str) -> Array:
        predicted = LabelColumn(self.labels[column], lambda row: self.tables.place(row, column))
        if strangers := unknown(predicted[slice(0, self.tables.span("data", "test").stop)].counts(), self.classes):
            raise InputError.at(
                key,
                f"{predicted.point_to(strangers)} is none of the classes {quoted(self.classes)}. "
                f"{recode_advice(strangers, self.classes)} Otherwise list all the classes in data.classes. A column of "
                "numbers that rank the rows goes under 'probability' or 'score'.",
            )
        return positions(predicted.values, self.classes)

    def _probability(self, key: Key, column: str) -> Floats:
        written = self.columns[column].to_numpy()
        values = written if self.certain == 1 else written / self.certain
        if not ((values < 0) | (values > 1)).any():
            return values
        if len(rows := np.flatnonzero((values < -ROUNDING) | (values > 1 + ROUNDING))):
            raise InputError.at(
                key,
                f"{self.tables.place(int(rows[0]), column)}: {written[rows[0]]:g} is not a probability, which lies "
                f"between 0 and {self.certain}. If it marks a row that was not scored, list it in data.missing. For "
                "percentages or logits, set 'written_as'. For any other number that ranks the rows, write 'score' in "
                "place of 'probability'.",
            )
        if ((values < -_FLOAT_NOISE) | (values > 1 + _FLOAT_NOISE)).any():
            self.tables.parts[0].source.remarks.add("probabilities rounded past 0 or 1 set to that limit")
        return values.clip(0, 1)

    def _class_probabilities(self, key: Key, mapping: Mapping[str, str]) -> Output:
        by_position = dict(zip(match_labels(mapping, self.classes), mapping.values(), strict=True))
        if strangers := unknown(mapping, self.classes):
            raise InputError.at(
                key, f"{quoted(strangers)} is no class. Name a column for each of {quoted(self.classes)}."
            )
        if len(by_position) < len(mapping):
            raise InputError.at(key, "one class is named twice, in different spellings. Keep one of them.")
        if len(mapping) == 1 and self.positive is not None:
            given = self._probability(key, *mapping.values())
            return Output(None, given if self.positive in by_position else 1 - given, is_probability=True)
        if lacking := unknown(self.classes, mapping):
            raise InputError.at(key, f"there is no column for {quoted(lacking)}. Name one for every class.")
        matrix = np.empty((len(self.tables), len(self.classes)))
        for position in range(len(self.classes)):
            matrix[:, position] = self._probability(key, by_position[position])
        self._renormalise(key, matrix, list(mapping.values()))
        if self.positive is not None:
            return Output(None, matrix[:, self.positive].copy(), is_probability=True)
        predicted = matrix.argmax(axis=1).astype(np.int16)
        predicted[np.isnan(matrix[:, 0])] = -1
        return Output(predicted, matrix, is_probability=True)

    def _renormalise(self, key: Key, matrix: Floats, columns: Sequence[str]) -> None:
        """Only as far as rounding each to two decimals explains."""
        sums = matrix.sum(axis=1)
        off = np.abs(sums - 1)
        slack = min(max(_LEAST_SLACK, 0.005 * len(columns)), 0.25) + _FLOAT_NOISE
        if len(rows := np.flatnonzero(off > slack)):
            raise InputError.at(
                key,
                f"{self.tables.place(int(rows[0]))}: the probabilities in {quoted(columns)} add up to "
                f"{sums[rows[0]] * self.certain:.4g}, not {self.certain}. Name every class's column, and scale each "
                f"row to add up to {self.certain}.",
            )
        rounded = ~(off <= _FLOAT_NOISE)  # a row with a gap becomes all gaps
        matrix[rounded] /= sums[rounded, None]
        if (off > _FLOAT_NOISE).any():
            self.tables.parts[0].source.remarks.add("rounded probabilities scaled to add up to 1")
