"""Words in a column of numbers or dates: whether they make it a category, and what to say when they do not."""

from dataclasses import dataclass

import polars as pl

from modelreview.core.arrays import Bools
from modelreview.core.errors import InputError
from modelreview.core.wording import counted
from modelreview.data.parsing.cells import Cells
from modelreview.data.parsing.dates import DATE_SHAPE, EXCEL, SERIAL
from modelreview.data.parsing.numbers import DURATION, Numbers, unit_of
from modelreview.data.tables.partitions import Partition
from modelreview.data.words import NUMBER_LIKE, fold

_MEAN_MISSING = {"unknown", "missing", "not available", "not recorded", "no data", "unk"}
_MOST_LISTED = 8
_DURATION_AS_DATE = r"^1900-[0-9-]+ [0-9:.]+$"  # how a workbook gives one of over 24 hours
_FEWEST_AMOUNTS = 13


@dataclass(frozen=True)
class Tally:
    """A column's cells in all files."""

    value_rows: int
    values: int  # distinct
    word_rows: int
    words: int
    has_decimals: bool = False

    @property
    def holds_values(self) -> bool:
        """True for ages with `unknown` among them; false for 0, 1, 2, `3+`, and for tickets that are often numbers."""
        if not self.value_rows or not self.word_rows:
            return not self.word_rows
        rare = self.value_rows >= 19 * self.word_rows or (self.word_rows <= 2 and self.value_rows >= 3 * self.word_rows)
        if self.has_decimals and self.values >= 10 and 3 * self.value_rows >= self.word_rows:
            return True
        return rare or self.values >= 10 * self.words or (self.words <= 2 and self.values > 5 + 2 * self.words)


def stray_error(cells: Cells, strays: Bools, noun: str) -> InputError:
    part, request = cells.part, cells.part.request
    reading, row = request.reading, cells.first_row(strays)
    start, count = f"{cells.point_to(strays)} is not a {noun}", int(cells.counts[strays].sum())
    if count > 1:
        start += f", nor {'is' if count == 2 else 'are'} {counted(count - 1, 'other value')}"
    if fold(cells.at(row)) == fold(cells.name):
        return request.error(
            f"{start}: the header seems to be repeated here. Delete the line or, if the file was joined from several, "
            "name those with a pattern such as 'part-*.csv'."
        )
    missing = f"If it means that the value is missing, list it in {request.setting('missing')}"
    if count == 1 and row in (0, len(part) - 1) and not _holds_a_number(part, row):
        key, kind = ("skip_footer", "totals or notes") if row else ("skip_after_header", "units")
        rows = (getattr(reading, key) or 0) + 1
        return request.ambiguity(
            key, f"{start}. If this row holds {kind}, set {request.setting(key)} to {rows}. {missing}.", rows
        )
    words = cells.text.filter(strays).sort()
    if words.str.contains(f"{DURATION}|{_DURATION_AS_DATE}").all() and not reading.durations:
        message = f"{start}. To read durations, set {request.setting('durations')} to hours, minutes or seconds."
        return request.ambiguity("durations", message, "hours", "25:30:00 is read as 25.5")
    if words.str.contains(SERIAL if noun == "date" else DATE_SHAPE).all() and cells.name == getattr(
        reading, "time", None
    ):
        message = (
            f"{start}. To read day numbers such as 45352 among dates, set {request.setting('date_format')} to excel."
        )
        return request.ambiguity("date_format", message, EXCEL)
    if noun == "number" and (units := _units(words)):
        message = f"{start}. To drop the unit, list it in {request.setting('units')}. {_as_category(cells)}"
        return request.ambiguity("units", message, [*reading.units, *units])
    if noun == "date" and len(words) > _MOST_LISTED:
        message = f"{start}. State how the dates are written in {request.setting('date_format')}. {_as_category(cells)}"
        return request.ambiguity("date_format", message, "%d/%m/%Y")
    guess = "words among numbers that stand for a gap" if set(words.str.to_lowercase()) <= _MEAN_MISSING else None
    message = f"{start}. {missing}; otherwise mend the cell. {_as_category(cells)}"
    return request.ambiguity("missing", message, [*reading.missing, *words.head(_MOST_LISTED)], guess)


def refuse_amounts(numbers: Numbers) -> None:
    """Many numbers, some or all with a unit such as kg, are no category."""
    cells = numbers.cells
    words = cells.filled & ~numbers.understood
    if cells.filled.sum() < _FEWEST_AMOUNTS or not words.any():
        return
    # Past 24 hours it is no time of day.
    are_durations = (
        cells.matching(DURATION)[words].all() and cells.matching(r"^(2[5-9]|[3-9]\d|\d{3,}):\d\d:| day").any()
    )
    if are_durations or _units(cells.text.filter(words)):
        raise stray_error(cells, words, numbers.noun)


def _units(words: pl.Series) -> list[str] | None:
    units = {unit_of(word) for word in words.head(1000)}
    found = sorted(unit for unit in units if unit)
    return found if len(found) == len(units) <= 2 else None


def _as_category(cells: Cells) -> str:
    return f"If '{cells.name}' is a category or is not needed, list it in data.categorical or data.exclude."


def _holds_a_number(part: Partition, row: int) -> bool:
    values = (column[row] for column in part.columns.values() if column.dtype != pl.UInt64)
    return any(NUMBER_LIKE.fullmatch(str(value).strip()) for value in values)
