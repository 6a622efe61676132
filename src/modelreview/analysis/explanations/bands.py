"""A column cut into bands that may be named, and conditions on them in plain words."""

from dataclasses import dataclass, replace
from decimal import ROUND_FLOOR, Context
from typing import Self

import numpy as np
import polars as pl

from modelreview.core.arrays import Array, Bools, Floats, Ints
from modelreview.core.limits import SMALLEST_SHOWN
from modelreview.core.names import MISSING
from modelreview.core.round_values import as_floats, day_of, round_quantiles
from modelreview.core.wording import listing, stated_text

_MOST_CATEGORIES = 30
_ROWS_FOR_EDGES = 20_000
OTHER = "(other values)"


@dataclass(frozen=True)
class Bands:
    """After the `named` bands come one for all other values, and one for gaps."""

    name: str
    edges: Floats | None = None  # of numbers or days; each begins a band
    is_date: bool = False
    is_whole: bool = False
    is_exact: bool = False  # each band holds one number: the lowest, and then those in `edges`
    lowest: float = 0
    levels: tuple[str, ...] = ()

    @classmethod
    def of(cls, column: pl.Series, most: int, *, may_name: bool = True) -> Self:
        """Of free text and of values that may not be named, only the gaps are told from the rest."""
        if not may_name or column.dtype == pl.String:
            return cls(column.name)
        if isinstance(column.dtype, pl.Enum):
            counts = np.bincount(column.drop_nulls().to_physical().to_numpy(), minlength=1)
            commonest = np.argsort(-counts, kind="stable")[:_MOST_CATEGORIES]
            kept = np.sort(commonest[counts[commonest] >= SMALLEST_SHOWN])
            return cls(column.name, levels=tuple(column.dtype.categories.gather(kept)))
        known, is_date = column.drop_nulls(), column.dtype.is_temporal()
        if not is_date and 0 < known.head(200).n_unique() <= most:
            distinct, counts = np.unique(as_floats(known), return_counts=True)
            is_brief = all(_brief(value) == value for value in distinct.tolist())
            if len(distinct) <= most and counts.min() >= SMALLEST_SHOWN and is_brief:
                return cls(column.name, distinct[1:], is_exact=True, lowest=distinct[0])
        bands = int(np.clip(len(known) // (2 * SMALLEST_SHOWN), 2, most))
        some = known.gather_every(len(known) // _ROWS_FOR_EDGES + 1)
        edges, values = round_quantiles(some, np.arange(1, bands) / bands), as_floats(some)
        if len(edges) and edges[0] <= values.min():  # the lowest value fills a band by itself
            above = round_quantiles(some.filter(values > values.min()), np.array([0.0, 0.5]))[:1]
            edges = np.union1d(edges[1:], above)
        edges = np.unique([_brief(edge) for edge in edges.tolist()])
        is_whole = not is_date and bool((known == known.floor()).all() and (edges == edges.round()).all())
        return cls(column.name, edges, is_date, is_whole) if len(edges) else cls(column.name)

    def commonest(self, column: pl.Series, most: int) -> Self:
        """With the lesser categories among the other values."""
        if len(self.levels) <= most + 1:
            return self
        kept = np.argsort(-np.bincount(self.code(column))[: self.named], kind="stable")[:most]
        return replace(self, levels=tuple(self.levels[at] for at in np.sort(kept)))

    @property
    def named(self) -> int:
        return len(self.levels) if self.edges is None else len(self.edges) + 1

    @property
    def size(self) -> int:
        return self.named + 2

    def code(self, column: pl.Series) -> Ints:
        """Each row's band."""
        if self.edges is not None:
            values, code = as_floats(column), np.zeros(len(column), dtype=np.uint8)
            for edge in self.edges:
                code += values >= edge
        elif self.levels:
            assert isinstance(column.dtype, pl.Enum)
            place = column.dtype.categories.replace_strict(self.levels, range(self.named), default=self.named)
            code = place.to_numpy().astype(np.uint8)[column.to_physical().fill_null(0).to_numpy()]
        else:
            code = np.zeros(len(column), dtype=np.uint8)
        if column.has_nulls():
            code[column.is_null().to_numpy()] = self.named + 1
        return code

    def only(self, *bands: int) -> Bools:
        return np.isin(np.arange(self.size), bands)

    def label(self, band: int) -> str:
        if band >= self.named:
            return MISSING if band > self.named else OTHER if self.named else "(has a value)"
        return self._values(self.only(band))

    def condition(self, members: Bools) -> str:
        """Such as "age is under 30". The members are gaps, all values, a run of numbers, or some categories."""
        if members[-1] or members[:-1].all():
            return f"{self.name} is {'missing' if members[-1] else 'not missing'}"
        if members[self.named] and not members[: self.named].any() and self.named > 3:
            return f"{self.name} has a rare value"
        return f"{self.name} is {self._values(members)}"

    def _values(self, members: Bools) -> str:
        if self.edges is None:
            others = members[self.named]
            names = [level for level, member in zip(self.levels, members, strict=False) if member != others]
            return "not " * int(others) + listing(names, joint="or")
        first, last = np.flatnonzero(members[: self.named])[[0, -1]]
        if self.is_exact:
            low, high = (_number(self.edges[at - 1] if at else self.lowest) for at in (first, last))
            open_ended = f"{low} or more" if last == self.named - 1 else f"{high} or less" if not first else ""
            return low if first == last else open_ended or f"{low} to {high}"
        if not first:
            return f"{'before' if self.is_date else 'under'} {self._edge(last)}"
        if last == self.named - 1:
            return f"{self._edge(first - 1)} or {'later' if self.is_date else 'more'}"
        if self.is_whole:
            return " to ".join(dict.fromkeys([self._edge(first - 1), _number(self.edges[last] - 1)]))
        return f"{self._edge(first - 1)} to {'before' if self.is_date else 'under'} {self._edge(last)}"

    def _edge(self, at: int) -> str:
        assert self.edges is not None
        edge = float(self.edges[at])
        return day_of(edge).isoformat() if self.is_date else _number(edge)


def share_between(code: Ints, values: Array) -> float:
    """The share of the values' variance that lies between the bands."""
    centred = values - values.mean()
    between = np.square(np.bincount(code, centred)) / np.maximum(np.bincount(code), 1)
    return float(between.sum() / (centred @ centred or 1))


def _brief(value: float) -> float:
    """Rounded down to what a printed rule can give in full, so that it reproduces its counts."""
    return value if value.is_integer() else float(Context(6, ROUND_FLOOR).create_decimal(repr(value)))


def _number(value: float) -> str:
    """In full. A year has no comma."""
    return stated_text(value).replace(",", "," * (abs(float(value)) >= 10_000))
