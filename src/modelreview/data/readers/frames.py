"""Tables that come with their columns already apart: frames, Parquet and the bundled sets."""

import hashlib
import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import date, timedelta
from decimal import Decimal
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from modelreview.core.arrays import Ints
from modelreview.data.readers.header import HEAD_ROWS
from modelreview.data.readers.source import ReadRequest, Rows, Selection, Source

_TEXT = (pl.String, pl.Categorical, pl.Enum)
_LARGE_ROWS = 30_000
_HUGE_ROWS = 2_000_000


def own_categories(width: type[pl.UInt8 | pl.UInt32] = pl.UInt32) -> pl.DataType:
    """A text type that numbers one column's values from 0, apart from every other column's."""
    return pl.Categorical(pl.Categories.random(physical=width))


def levels_of(column: pl.Series) -> pl.Series:
    """The text of each number that a column of `own_categories` holds, at that position."""
    distinct = column.unique().drop_nulls()
    numbers = distinct.to_physical().to_numpy()
    position = np.zeros(numbers.max() + 1 if len(numbers) else 0, np.uint32)
    position[numbers] = np.arange(len(numbers))
    return distinct.cast(pl.String).gather(position)


def hashed(column: pl.Expr) -> pl.Expr:
    text = column.cast(pl.String).str.strip_chars()
    return pl.when(text != "").then(text.hash())


def is_plain(dtype: pl.DataType) -> bool:
    return not dtype.is_nested() and dtype not in (pl.Binary, pl.Object)


def filled_rows(some: pl.DataFrame, whole: pl.LazyFrame) -> Ints | None:
    """The rows of `whole` that hold anything, or None if all do. Mostly `some` of its columns are enough to tell."""
    for column in sorted(some, key=lambda column: isinstance(column.dtype, pl.Categorical)):
        if column.null_count():
            continue
        if isinstance(column.dtype, pl.Categorical):
            if not (levels_of(column).str.strip_chars() == "").any():
                return None
        elif not column.dtype.is_float() or not column.is_nan().any():
            return None

    def holds(name: str, dtype: pl.DataType) -> pl.Expr:
        cell = pl.nth(int(name))
        if isinstance(dtype, _TEXT):
            return cell.cast(pl.String).str.strip_chars() != ""
        return cell.is_not_nan() if dtype.is_float() else cell.is_not_null()

    tests = [holds(name, dtype).fill_null(False) for name, dtype in whole.collect_schema().items()]
    filled = whole.select(pl.any_horizontal(tests)).collect().to_series()
    return None if filled.all() else np.flatnonzero(filled.to_numpy())


class Frame(Source):
    def __init__(
        self,
        request: ReadRequest,
        name: str,
        frame: pl.LazyFrame,
        read_as: Sequence[str],
        *,
        header: Sequence[str] | None = None,
        digest: Callable[[], str] | None = None,
        first_line: int = 1,
    ) -> None:
        names = frame.collect_schema().names()
        super().__init__(request, name, names if header is None else header, read_as)
        self._frame = frame.rename({name: str(position) for position, name in enumerate(names)})
        self._digest = digest
        self._first_line = first_line

    def _as_text(self, start: int, count: int) -> list[tuple[str, ...]]:
        """Only columns of text are filled in."""
        texts = [name for name, dtype in self._frame.collect_schema().items() if isinstance(dtype, _TEXT)]
        with readable(self.request, self.name):
            rows = self._frame.slice(start, count).select(pl.col(texts).cast(pl.String).fill_null("")).collect()
        blank = [""] * len(rows)
        columns = {column.name: column.to_list() for column in rows}
        return list(zip(*(columns.get(str(at), blank) for at in range(len(self.names))), strict=True))

    @cached_property
    def sample(self) -> Sequence[Sequence[str]]:
        return self._as_text(self.request.reading.skip_after_header or 0, HEAD_ROWS)

    @cached_property
    def height(self) -> int:
        with readable(self.request, self.name):
            return self._frame.select(pl.len()).collect().item()

    @property
    def is_large(self) -> bool:
        return self.height > _LARGE_ROWS

    def read(self, selection: Selection) -> Rows:
        positions, reading = selection.positions, self.request.reading
        with readable(self.request, self.name):
            schema = self._frame.collect_schema()
            columns = [
                hashed(pl.col(str(at))) if at in selection.hashed else _uniform(str(at), schema[str(at)])
                for at in positions
            ]
            if self.height > _HUGE_ROWS:
                frame = pl.DataFrame([self._narrow(column) for column in columns])
            else:
                frame = self._frame.select(columns).collect()
            kept = filled_rows(frame, self._frame)
        rows: Ints | range = range(len(frame)) if kept is None else kept
        start = reading.skip_after_header or 0
        window = slice(start, max(start, len(rows) - (reading.skip_footer or 0)))
        frame, rows = (frame if kept is None else frame[kept])[window], rows[window]
        last = next(iter(self._as_text(int(rows[-1]), 1)), ()) if len(rows) else ()
        first = self._first_line
        lines = range(rows.start + first, rows.stop + first) if isinstance(rows, range) else rows + first
        return Rows(dict(zip(positions, frame, strict=True)), len(lines), lines, last)

    def _narrow(self, column: pl.Expr) -> pl.Series:
        """One column at a time and in batches, so that its text is never all in memory."""
        query = self._frame.select(column)
        name, dtype = next(iter(query.collect_schema().items()))
        if isinstance(dtype, pl.Categorical):
            with suppress(pl.exceptions.PolarsError):  # it has more values than a byte can number
                few = self._frame.select(pl.col(name).cast(pl.String).cast(own_categories(pl.UInt8)))
                return few.collect(engine="streaming").to_series().rechunk()
        elif dtype.is_signed_integer():
            ends = query.select(low=pl.col(name).min(), high=pl.col(name).max()).collect(engine="streaming")
            query = query.cast(pl.Series(ends.row(0), dtype=dtype).shrink_dtype().dtype)
        return query.collect(engine="streaming").to_series().rechunk()

    def sha256(self) -> str:
        """A table that is no file is hashed as CSV, which does not change with the libraries' versions."""
        if self._digest:
            return self._digest()
        digest = hashlib.sha256(json.dumps(self.names).encode())
        schema = self._frame.collect_schema()
        plain = self._frame.select(name for name, dtype in schema.items() if is_plain(dtype))
        for piece in plain.with_columns(pl.selectors.duration().to_physical()).collect().iter_slices(100_000):
            digest.update(piece.write_csv(include_header=False).encode())
        return digest.hexdigest()


def _uniform(name: str, dtype: pl.DataType) -> pl.Expr:
    """Text, numbers and dates each in one form. Integers stay, since an id may not fit a float."""
    column = pl.col(name)
    if isinstance(dtype, (*_TEXT, pl.Time, pl.Null)):
        return column.cast(pl.String).cast(own_categories())
    if isinstance(dtype, pl.Duration):
        return column.dt.total_microseconds() / 1e6
    if isinstance(dtype, pl.Datetime) and dtype.time_zone:
        column = column.dt.replace_time_zone(None)  # in UTC, local midnight may fall in the month before
    if dtype.is_temporal():
        return column.cast(pl.Datetime("us"))
    if isinstance(dtype, pl.Decimal) and dtype.scale:
        return column.cast(pl.Float64)
    if isinstance(dtype, pl.Decimal) or str(dtype) in ("Int128", "UInt128"):  # Polars 1.33 lacks the last
        return column.cast(pl.String).cast(own_categories())
    return column


@contextmanager
def readable(request: ReadRequest, name: str) -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        cause = str(error).partition("\n")[0]
        raise request.error(f"{name} is damaged or unfinished ({cause}). Save or copy it again.") from error


def from_values(values: Sequence[Any]) -> pl.Series:
    """A column from Python objects. Mixed ones become text, which is typed as a file's would be."""
    kinds = set(map(type, values)) - {type(None)}
    if kinds == {int, float}:
        return pl.Series(values, dtype=pl.Float64, strict=False)
    if kinds == {Decimal} and all(value is None or value.is_nan() or abs(value) < 10**15 for value in values):
        return pl.Series([None if value is None else float(value) for value in values], dtype=pl.Float64)
    if len(kinds) == 1 and kinds <= {int, float, bool, str, bytes, date, timedelta}:
        with suppress(OverflowError, TypeError, UnicodeError):
            return pl.Series(values)
    if kinds & {list, dict, tuple, np.ndarray, memoryview}:
        return pl.Series([None if value is None else b"" for value in values], dtype=pl.Binary)
    texts = [None if value is None else str(value).encode(errors="backslashreplace").decode() for value in values]
    return pl.Series(texts, dtype=pl.String)


def from_columns(
    request: ReadRequest, name: str, header: Sequence[str], columns: Sequence[pl.Series], kind: str
) -> Frame:
    frame = pl.DataFrame({str(position): column for position, column in enumerate(columns)})
    return Frame(request, name, frame.lazy(), [kind], header=header)


def open_frame(frame: Any, request: ReadRequest) -> Frame:
    if isinstance(frame, pl.DataFrame | pl.LazyFrame):
        with readable(request, "the frame"):
            whole = frame.collect() if isinstance(frame, pl.LazyFrame) else frame
        return Frame(request, "the frame", whole.lazy(), ["Polars frame"])
    if not hasattr(frame, "iloc") or not hasattr(frame, "columns"):
        raise request.error(f"the data must be a pandas or Polars DataFrame, not a {type(frame).__name__}.")
    if named := [name for name in frame.index.names if name is not None and name not in frame.columns]:
        frame = frame.reset_index(level=named)
    header = [str(name[-1] if isinstance(name, tuple) else name) for name in frame.columns]
    return from_columns(request, "the frame", header, [_from_pandas(c) for _, c in frame.items()], "pandas frame")


def _from_pandas(column: Any) -> pl.Series:
    # Polars' own converter needs pyarrow for anything but plain arrays.
    if column.dtype.kind == "M":
        naive = column.dt.tz_localize(None) if column.dt.tz else column
        return pl.Series(naive.to_numpy("datetime64[us]"))
    if column.dtype.kind == "m":
        return pl.Series(column.to_numpy("timedelta64[us]"))
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iufb" and column.dtype.itemsize <= 8:
        return pl.Series(column.to_numpy(), nan_to_null=True)
    return from_values(column.astype(object).to_numpy(dtype=object, na_value=None).tolist())


def open_builtin(name: str, request: ReadRequest) -> Frame:
    from sklearn import datasets

    bunch = getattr(datasets, f"load_{name}")()
    target = bunch.target_names[bunch.target] if "target_names" in bunch else bunch.target
    columns = [pl.Series(column) for column in (*bunch.data.T, target)]
    return from_columns(request, name, [*map(str, bunch.feature_names), "target"], columns, "bundled with scikit-learn")
