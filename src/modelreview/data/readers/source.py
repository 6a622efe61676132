"""What every kind of table has in common before its rows are read."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING, Any

from modelreview.core.errors import InputError, Key, Problem
from modelreview.core.limits import MAX_COLUMNS
from modelreview.data.words import SURE_DECIMALS
from modelreview.spec.data import Reading

if TYPE_CHECKING:
    import polars as pl

    from modelreview.core.arrays import Ints


@dataclass(frozen=True)
class Ambiguity(Problem):
    """A problem that a key of the spec settles."""

    answer: Any = field(default=None, compare=False)  # a value of the key that would settle it
    guess: str | None = None  # why `init` may give that answer unasked; None where only the user can know


@dataclass(frozen=True)
class ReadRequest:
    """A table that the spec asks for."""

    role: str
    key: Key  # the key that names the table
    reading: Reading
    as_of: date
    section: Key = ("data",)  # where its reading keys stand
    expected: tuple[str, ...] = ()  # column names, by which its header and its sheet are found

    def setting(self, name: str) -> str:
        return ".".join(map(str, (*self.section, name)))

    def error(self, message: str) -> InputError:
        return InputError.at(self.key, message)

    def check_width(self, name: str, columns: int) -> None:
        if columns > MAX_COLUMNS:
            raise self.error(f"{name} has {columns:,} columns, and the limit is {MAX_COLUMNS:,}. Save it with fewer.")

    def ambiguity(self, name: str, message: str, answer: Any, guess: str | None = None) -> InputError:
        return InputError(Ambiguity(message, (*self.section, name), answer=answer, guess=guess))


@dataclass(frozen=True)
class Selection:
    """The columns to read, by position in the header."""

    positions: Sequence[int]
    as_text: Collection[int] = ()  # these keep their spelling; others may come as numbers, where nothing is lost
    hashed: Collection[int] = ()  # of these it matters only which values are equal


@dataclass(frozen=True)
class Rows:
    """Some columns of a source, without its empty and skipped rows. Text is Categorical."""

    columns: dict[int, pl.Series]  # by position in the header
    count: int
    lines: Ints | range  # where each row stands in the source, from 1
    last: Sequence[str]  # the last row's cells, in every column


class Source(ABC):
    """A table whose header is known."""

    unit = "row"
    separator: str | None = None

    def __init__(self, request: ReadRequest, name: str, header: Sequence[str], read_as: Sequence[str]) -> None:
        request.check_width(name, len(header))
        self.request = request
        self.name = name
        self.read_as = list(read_as)
        self.remarks: set[str] = set()  # what reading the cells adds to `read_as`
        self.value_labels: dict[str, dict[str, str]] = {}  # by column, the words that were put for its codes
        stripped = [cell.strip().lstrip("\ufeff") for cell in header]
        self.names = [cell or f"column_{position + 1}" for position, cell in enumerate(stripped)]
        self.unnamed = {position for position, cell in enumerate(stripped) if not cell}

    @property
    @abstractmethod
    def sample(self) -> Sequence[Sequence[str]]:
        """The first rows, as text."""

    @property
    @abstractmethod
    def is_large(self) -> bool:
        """Whether it pays to look at the sample before reading a column's text."""

    @cached_property
    def decimal_marks(self) -> set[str]:
        """The marks that the sample, in any column, uses beyond doubt."""
        cells = {cell.strip() for row in self.sample for cell in row}
        return {mark for mark, decimal in SURE_DECIMALS.items() if any(map(decimal.fullmatch, cells))}

    @abstractmethod
    def read(self, selection: Selection) -> Rows: ...

    @abstractmethod
    def sha256(self) -> str: ...
