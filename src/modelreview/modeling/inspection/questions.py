"""Asking a model about rows that are pieced together from the data's own values."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import polars as pl

from modelreview.core.arrays import Floats, Ints
from modelreview.core.dataset import Dataset
from modelreview.core.plan import SplitPlan
from modelreview.core.predictions import Output, Predictions
from modelreview.modeling.outputs import in_batches
from modelreview.modeling.predictors.interface import Frame, Predictor

Part = Literal["test", "validation", "train"]
_BATCH_CELLS = 4_000_000
_PRODUCTS = 2e10  # for a model that compares each row with all its training rows
_FEWEST_ANSWERS, _MOST_ANSWERS = 12_000, 150_000


def inspected_part(plan: SplitPlan) -> Part:
    return "test" if len(plan.test) else "validation" if len(plan.validation) else "train"


def answer_budget(predictor: Predictor, dataset: Dataset) -> int:
    """How many rows one kind of inspection may ask about: fewer for a model that is slow to ask."""
    affordable = min(_PRODUCTS / max(predictor.cost, 1), 4e6 / max(len(dataset.classes), 1))
    return int(np.clip(affordable, _FEWEST_ANSWERS, _MOST_ANSWERS))


@dataclass(frozen=True)
class Questioner:
    predictor: Predictor
    dataset: Dataset
    known: Predictions  # its answers for the inspected rows

    @cached_property
    def frame(self) -> Frame:
        return self.predictor.frame()

    @property
    def answers_are(self) -> Literal["probability", "score", "prediction", "label"]:
        if self.known.score is None:
            return "label" if self.dataset.classes else "prediction"
        return "probability" if self.known.is_probability else "score"

    def numbers(self, output: Output | Predictions) -> Floats:
        """A row for each answer: one column or, with 3+ classes, one for each class."""
        if output.score is not None:
            return output.score.reshape(len(output.score), -1)
        assert output.predicted is not None
        return self.outcomes(output.predicted)

    def outcomes(self, values: Floats) -> Floats:
        """Targets or labels in the shape of `numbers`."""
        classes, positive = self.dataset.classes, self.dataset.positive
        if not classes:
            return values[:, None]
        return (values[:, None] == (np.arange(len(classes)) if positive is None else positive)).astype(float)

    def ask(self, count: int, rows: Callable[[slice], Frame]) -> Floats:
        batch = max(_BATCH_CELLS // len(self.predictor.columns), 1)
        return self.numbers(in_batches(lambda at: self.predictor.answer(rows(at)), count, batch))

    def ask_mixed(self, rows: Ints, donors: Mapping[str, Ints]) -> Floats:
        """For these rows, with the values of some inputs taken from other rows."""
        return self.ask(len(rows), lambda at: self._mixed(rows[at], {name: own[at] for name, own in donors.items()}))

    def ask_set(self, rows: Ints, column: str, values: pl.Series) -> Floats:
        """For these rows, with new values in one input, which `can_set` allows."""
        at, frame = self.predictor.columns.index(column), self.frame

        def changed(some: slice) -> Frame:
            if isinstance(frame, pl.DataFrame):
                return frame[rows[some]].with_columns(values[some].cast(frame.dtypes[at]).alias(frame.columns[at]))
            import pandas as pd

            taken, new = frame.take(rows[some]).reset_index(drop=True), pd.Series(values[some].to_numpy())
            dtype = frame.dtypes.iloc[at]
            taken.isetitem(at, (new.dt.tz_localize("UTC") if getattr(dtype, "tz", None) else new).astype(dtype))
            return taken

        return self.ask(len(rows), changed)

    def may_show(self, column: str) -> bool:
        dataset = self.dataset
        return column in dataset.table and dataset.may_name(column) and dataset.kind(column) != "text"

    def can_set(self, column: str) -> bool:
        """Not where the model takes a number or a date as the text in the file."""
        at, is_date = self.predictor.columns.index(column), self.dataset.kind(column) == "date"
        if isinstance(self.frame, pl.DataFrame):
            return self.frame.dtypes[at].is_temporal() if is_date else self.frame.dtypes[at].is_numeric()
        return self.frame.dtypes.iloc[at].kind in ("M" if is_date else "iuf")

    def _mixed(self, rows: Ints, donors: Mapping[str, Ints]) -> Frame:
        frame = self.frame
        sources = {at: donors[name] for at, name in enumerate(self.predictor.columns) if name in donors}
        if isinstance(frame, pl.DataFrame):
            return frame[rows].with_columns(frame.to_series(at)[source] for at, source in sources.items())
        mixed = frame.take(rows).reset_index(drop=True)
        for at, source in sources.items():
            mixed.isetitem(at, frame.iloc[:, at].take(source).reset_index(drop=True))
        return mixed
