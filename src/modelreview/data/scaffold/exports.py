"""A table as `init` examines it for predictions, and the models that it finds there."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from modelreview.core.arrays import Floats
from modelreview.data.features import why_left_out
from modelreview.data.outputs import ROUNDING
from modelreview.data.scaffold.hints import shared_length


@dataclass
class Export:
    """The rows that have a target."""

    columns: dict[str, pl.Series]
    target: str
    actual: pl.Series  # labels or numbers
    classes: list[str]  # none in regression
    positive: str | None
    appended: Collection[str] = ()  # the few columns that follow the inputs and the target, where tools put theirs
    tested: pl.Series | None = None  # the rows that need a prediction, if not all do

    @cached_property
    def usable(self) -> list[str]:
        """The columns that could be inputs."""
        return [name for name, column in self.columns.items() if not why_left_out(name, column)]

    @cached_property
    def numbers(self) -> dict[str, Floats]:
        return {name: c.to_numpy() for name, c in self.columns.items() if c.dtype.is_float() and c.count()}

    @cached_property
    def shares(self) -> dict[str, Floats]:
        """The columns that could be probabilities."""
        return {
            name: values
            for name, values in self.numbers.items()
            if np.nanmin(values) >= -ROUNDING and np.nanmax(values) <= 1 + ROUNDING
        }

    def is_whole(self, name: str) -> bool:
        return bool((self.columns[name] == self.columns[name].floor()).all())

    def add_up(self, shares: Sequence[str]) -> bool:
        """To 1, as far as rounding allows. One-hot columns do too, but are whole numbers."""
        miss = np.abs(np.sum([self.shares[name][:2_000] for name in shares], axis=0) - 1)
        is_one = not (miss > max(0.02, 0.005 * len(shares))).any() and not np.isnan(miss).all()
        return is_one and not all(map(self.is_whole, shares))

    def has_gaps(self, name: str) -> bool:
        column = self.columns[name]
        return (column if self.tested is None else column.filter(self.tested)).has_nulls()

    def is_class(self, label: str) -> Floats:
        return (self.actual == label).to_numpy().astype(np.float64)


@dataclass(frozen=True)
class FoundModel:
    keys: dict[str, Any]  # as in the spec
    why: str
    is_sure: bool = True

    @property
    def columns(self) -> list[str]:
        stated = next(self.keys[role] for role in ("probability", "score", "prediction") if role in self.keys)
        return list(stated.values()) if isinstance(stated, dict) else [stated]


@dataclass
class FoundModels:
    """The first is the champion."""

    models: list[FoundModel] = field(default_factory=list)
    excluded: dict[str, str] = field(default_factory=dict)  # other output of the models, with the reason
    recode: dict[str, str] = field(default_factory=dict)

    @property
    def taken(self) -> set[str]:
        return {*self.excluded, *(name for model in self.models for name in model.columns)}

    def named(self) -> Mapping[str, FoundModel]:
        named: dict[str, FoundModel] = {}
        is_only = sum(len(model.columns) > 1 for model in self.models) == 1
        for model in self.models:
            name = model.columns[0]
            if len(model.columns) > 1:
                stem = re.sub(r"[\W_]+$", "", name[: shared_length(model.columns)])
                name = "probabilities" if is_only or len(stem) < 2 else stem
            name = re.sub(r"(?i)^(baseline|logistic|linear|boosting|forest)$", r"\1 column", name)
            named[f"{name} {len(named) + 1}" if name in named else name] = model
        return named
