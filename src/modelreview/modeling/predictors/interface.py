"""What every model that can be asked has in common, wherever it came from."""

from abc import ABC, abstractmethod
from typing import Any, Literal

import numpy as np
import polars as pl

from modelreview.core.arrays import Ints
from modelreview.core.predictions import Output

Frame = Any  # a pandas frame or, where the user's data is one, a Polars frame
Table = Literal["labelled", "unlabelled", "reference"]
SIDES: tuple[Table, ...] = ("unlabelled", "reference")


class Predictor(ABC):
    columns: tuple[str, ...]  # its inputs, as the dataset names them
    cost: int = 0  # products that one row takes, for a model that compares it with all its training rows

    @property
    @abstractmethod
    def estimator(self) -> Any:
        """The fitted model itself, which takes a frame of the features."""

    @abstractmethod
    def frame(self, table: Table = "labelled") -> Frame | None:
        """One of the dataset's tables as this model takes it, with `columns` in order. None if it lacks any."""

    @abstractmethod
    def answer(self, rows: Frame) -> Output:
        """For rows like those of `frame`, with the review's classes and no threshold applied."""


def take_rows(frame: Frame, rows: Ints | slice) -> Frame:
    return frame[rows] if isinstance(frame, pl.DataFrame) else frame.iloc[rows]


def mixed_rows(frame: Frame, rows: Ints, columns: Ints, donors: Ints) -> Frame:
    """Each of `rows`, with its value in one column (a position, or -1 for none) taken from a donor row."""
    if isinstance(frame, pl.DataFrame):
        swapped = np.unique(columns[columns >= 0]).tolist()
        return frame[rows].with_columns(frame.to_series(at)[np.where(columns == at, donors, rows)] for at in swapped)
    mixed = frame.take(rows).reset_index(drop=True)
    if frame.dtypes.eq(np.float64).all():  # a wide table of numbers stays one block, which is far faster to use
        values, changed = mixed.to_numpy(copy=True), np.flatnonzero(columns >= 0)
        distinct, position = np.unique(donors[changed], return_inverse=True)
        values[changed, columns[changed]] = frame.take(distinct).to_numpy()[position, columns[changed]]
        return type(frame)(values, columns=frame.columns)
    for at in np.unique(columns[columns >= 0]).tolist():
        mixed.isetitem(at, frame.iloc[:, at].take(np.where(columns == at, donors, rows)).reset_index(drop=True))
    return mixed
