"""Dates as people write them. Day and month are told apart by the whole column, and never by a guess."""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from modelreview.core.arrays import Bools
from modelreview.data.parsing.cells import Cells, blanked, mask
from modelreview.data.words import names_a_date, names_a_measure

MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = r"[0-9]{1,2}(?:st|nd|rd|th)?"
_DAYS = (
    r"[0-9]{4}[-/.][0-9]{1,2}[-/.][0-9]{1,2}",
    r"[0-9]{1,2}[-/.][0-9]{1,2}[-/.][0-9]{4}",
    r"[0-9]{1,2}/[0-9]{1,2}/[0-9]{2}|[0-9]{2}[-.][0-9]{2}[-.][0-9]{2}",
    rf"{_DAY}[ ./-]*{MONTH}[ ,/-]*[0-9]{{2}}(?:[0-9]{{2}})?",
    rf"{MONTH}[ /-](?:{_DAY}[ ,/-]+)?[0-9]{{4}}",
    r"[0-9]{4}[-/][0-9]{2}",
)
_CLOCK = r"(?P<clock>[0-9]{1,2}:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]+)?)?(?: ?[ap]m)?)"
_ZONE = r"(?: ?(?P<zone>z|utc|gmt|(?P<sign>[+-])(?P<hours>[0-9]{2}):?(?P<minutes>[0-9]{2})?))?"
DATE_SHAPE = rf"(?i)^(?P<day>{'|'.join(_DAYS)})(?:[t ,:]+{_CLOCK}{_ZONE})?$"

EXCEL = "excel"  # in place of a date pattern
SERIAL = r"^[0-9]{3,5}([.,][0-9]+)?$"
_SERIAL_OF_1970 = 25_569
_SURELY_PAST = 2027  # so that a review dated long ago does not put today's rows a century back

# Once every separator is a hyphen and a month's name has three letters.
_PLAIN_FORMATS = {
    r"^\d{4}-\d+-\d+$": "%Y-%m-%d",
    r"^\d{4}-\d+$": "%Y-%m",
    r"^\d+-[a-z]+-\d{4}$": "%d-%b-%Y",
    r"^\d+-[a-z]+-\d\d$": "%d-%b-%y",
    r"^[a-z]+-\d+-\d{4}$": "%b-%d-%Y",
}
_ORDERS = {"day": "%d-%m", "month": "%m-%d"}
_CLOCK_FORMATS = ("%H:%M:%S%.f", "%H:%M", "%I:%M:%S%.f%p", "%I:%M%p")
_ISO = r"^[0-9]{4}-[0-9]{2}-[0-9]{2}([T ][0-9]{2}:[0-9]{2}:[0-9]{2}(\.[0-9]+)?)?$"


def _parsed(text: pl.Series, pattern: str) -> pl.Series:
    return text.str.to_datetime(pattern, strict=False, time_unit="us", time_zone="UTC").dt.replace_time_zone(None)


def from_serials(days: pl.Series) -> pl.Series:
    """A spreadsheet counts days, with the time as their fraction."""
    return (((days - _SERIAL_OF_1970) * 86_400).round().cast(pl.Int64) * 10**6).cast(pl.Datetime("us"))


def may_be_serials(name: str, numbers: pl.Series) -> bool:
    """All lie in this century or, under a name such as `issued`, within living memory."""
    low, high = (10_000, 60_000) if names_a_date(name) else (36_526, 50_000)
    if names_a_measure(name) and not names_a_date(name):
        return False
    first = numbers.head(100).to_numpy()  # most columns are settled by these
    return not ((first < low) | (first > high)).any() and numbers.count() > 0 and numbers.is_between(low, high).all()


def _by_shape(day: pl.Series, formats: dict[str, str]) -> pl.Series:
    dates = pl.repeat(None, len(day), dtype=pl.Datetime("us"), eager=True)
    for shape, pattern in formats.items():
        if (fits := mask(day.str.contains(shape))).any():
            dates = dates.fill_null(_parsed(blanked(day, ~fits), pattern))
    return dates


def _time_of_day(parts: pl.DataFrame) -> pl.Series:
    """Null for an impossible time."""
    clock = pl.col("clock").fill_null("0:00").str.replace(" ", "")
    time = pl.coalesce(clock.str.to_time(pattern, strict=False) for pattern in _CLOCK_FORMATS)
    return parts.select(pl.duration(microseconds=time.to_physical() // 1000, time_unit="us")).to_series()


def _minutes_east(parts: pl.DataFrame) -> pl.Series:
    """Null where no zone is written."""
    hours, minutes = ((pl.col("sign") + pl.col(name)).cast(pl.Int64).fill_null(0) for name in ("hours", "minutes"))
    return parts.select(pl.when(pl.col("zone").is_not_null()).then(60 * hours + minutes)).to_series()


class Dates:
    """An attempt to read one file's column as dates."""

    noun = "date"

    def __init__(self, cells: Cells) -> None:
        self.cells = cells
        self.stated = cells.part.request.reading.date_format
        self.sure = self._as_stated() if self.stated else _by_shape(cells.text, {})
        self.ordered = dict.fromkeys(_ORDERS, self.sure.clear(len(self.sure)))
        self.minutes_east = pl.Series(dtype=pl.Int64)
        rest = blanked(cells.text, self.sure.is_not_null().to_numpy())
        if rest.count() and rest.str.contains(_ISO).all():
            self.sure = self.sure.fill_null(
                _parsed((rest.str.replace("T", " ") + " 00:00:00").str.extract(r"^(\S+ \S+)"), "%Y-%m-%d %H:%M:%S%.f")
            )
        elif rest.str.contains(DATE_SHAPE).any():
            self._by_parts(rest)
        self.fits = {order: dates.is_not_null().to_numpy() for order, dates in self.ordered.items()}
        self.understood: Bools = self.sure.is_not_null().to_numpy() | self.fits["day"] | self.fits["month"]

    def _as_stated(self) -> pl.Series:
        assert self.stated is not None
        if self.stated == EXCEL:
            serials = blanked(self.cells.text, ~self.cells.matching(SERIAL)).str.replace(",", ".", literal=True)
            return from_serials(serials.cast(pl.Float64))
        try:
            return _parsed(self.cells.text, self.stated)
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
            message = f"'{self.stated}' is not a whole date pattern. Write one such as '%d/%m/%Y' or '%m/%d/%y %H:%M'."
            raise self.cells.part.request.ambiguity("date_format", message, "%d/%m/%Y") from error

    def _by_parts(self, text: pl.Series) -> None:
        parts = text.str.to_lowercase().str.extract_groups(DATE_SHAPE).struct.unnest()
        day = parts["day"].str.replace(r"(\d)(st|nd|rd|th)", "${1}").str.replace(r"([a-z]{3})[a-z]*", "-${1}-")
        day, time = day.str.replace_all(r"[ ,./-]+", "-").str.strip_chars("-"), _time_of_day(parts)
        day = day.str.replace(r"^([a-z]+-\d{4})$", "1-${1}")
        self.sure = self.sure.fill_null(_by_shape(day, _PLAIN_FORMATS) + time)
        self.minutes_east = _minutes_east(parts)
        self.short_years = day.filter(day.str.contains(r"^\d\d-\d\d-\d\d$"))
        for order, start in _ORDERS.items():
            formats = {r"^\d\d?-\d+-\d{4}$": f"{start}-%Y", r"^\d\d?-\d+-\d\d$": f"{start}-%y"}
            self.ordered[order] = _by_shape(day, formats) + time

    @property
    def evidence(self) -> set[str]:
        """What must come first, for some value to be a date."""
        day, month = self.fits["day"], self.fits["month"]
        return {order for order, only in (("day", day & ~month), ("month", month & ~day)) if only.any()}

    def values(self, peers: Sequence["Dates"]) -> pl.Series:
        """One for each spelling. `peers` are the same column in every file."""
        dates, remarks = self.sure, self.cells.part.source.remarks
        if (self.fits["day"] | self.fits["month"]).any():
            order = self._order(peers)
            remarks.add(f"{order}-first dates")
            dates = dates.fill_null(self.ordered[order])
        dates = self._in_century(dates, peers)
        # One zone keeps its own clock, summer time and all, so that its midnight stays in its month.
        zones = pl.concat([peer.minutes_east for peer in peers]).drop_nulls().to_numpy()
        if self.minutes_east.count() and zones.max() - zones.min() > 60:
            remarks.add("several time zones converted to UTC")
            dates -= (self.minutes_east.fill_null(0) * 60_000_000).cast(pl.Duration("us"))
        return dates

    def _in_century(self, dates: pl.Series, peers: Sequence["Dates"]) -> pl.Series:
        """A year of two digits is past, unless the column runs on from the past into the future, as due dates do."""
        latest = max(self.cells.part.request.as_of.year + 1, _SURELY_PAST)
        if not (dates.dt.year() > latest).any() or not (ahead := mask(self._short_years() > latest)).any():
            return dates
        years = pl.concat([peer._short_years() for peer in peers]).drop_nulls().to_numpy()
        if np.ptp(years) < np.ptp(np.where(years > latest, years - 100, years)):
            return dates
        self.cells.part.source.remarks.add(f"two-digit years as {latest - 99} to {latest}")
        return dates.dt.offset_by("-100y").zip_with(pl.Series(ahead), dates)

    def _short_years(self) -> pl.Series:
        """Null where the year is written in full."""
        years = self.sure.fill_null(self.ordered["day"]).fill_null(self.ordered["month"]).dt.year()
        is_full = pl.select(pl.lit(self.cells.text).str.contains(pl.lit(years.cast(pl.String)), literal=True))
        return blanked(years, mask(is_full.to_series()) | self.cells.matching(SERIAL))

    def _order(self, peers: Sequence["Dates"]) -> str:
        cells, request = self.cells, self.cells.part.request
        setting, own = request.setting("date_format"), self.evidence
        if stated := re.match(r"%-?([dm])", self.stated or ""):
            own.add("day" if stated[1] == "d" else "month")
        if len(own) == 2:
            odd = min(self.evidence, key=lambda order: cells.counts[self.fits[order]].sum())
            alone = self.fits[odd] & ~(self.fits["day"] & self.fits["month"])
            raise request.error(
                f"{cells.point_to(alone)} has the {odd} first, unlike {setting if stated else 'other dates there'}. "
                f"Write all dates one way, and state that way in {setting}."
            )
        known = own or {order for peer in peers for order in peer.evidence}
        doubtful = mask(self.ordered["day"] != self.ordered["month"])
        if known == {"day"} and not stated and self._year_may_lead():
            doubtful, choice = self.fits["day"], "the day or the year"
        elif len(known) == 1 or not doubtful.any():
            return next(iter(known), "day")
        else:
            choice = "the day or the month"
        example = re.match(r"\d+(\D)\d+\D(\d+)", cells.at(cells.first_row(doubtful)))
        assert example is not None
        mark, year = example[1], "%Y" if len(example[2]) == 4 else "%y"
        other = ("%m", "%d", year) if choice.endswith("month") else (year, "%m", "%d")
        day_first = mark.join(("%d", "%m", year))
        raise request.ambiguity(
            "date_format",
            f"{cells.point_to(doubtful)} could have {choice} first. Set {setting} to '{day_first}' or to "
            f"'{mark.join(other)}'.",
            day_first,
        )

    def _year_may_lead(self) -> bool:
        """As in 24/03/15, 24/03/16: the last field could be a day, and varies more than the first."""
        last = self.short_years.str.slice(-2)
        return bool(last.is_between(pl.lit("01"), pl.lit("31")).all()) and (
            last.n_unique() > self.short_years.str.slice(0, 2).n_unique()
        )
