"""Numbers as people write them: with either decimal mark, thousands, currency and percent signs."""

import re
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import polars as pl

from modelreview.core.arrays import Bools
from modelreview.data.parsing.cells import Cells, blanked, mask

_SPACERS = " '\u2019\u00a0\u202f\u2009"
# These count only before a space, since CAD001 is a code.
_CURRENCY_WORDS = r"AUD|BRL|CAD|CNY|CZK|DKK|HKD|INR|JPY|KRW|MXN|NOK|NZD|PLN|SEK|SGD|ZAR|Rs\.?|Rp|RM|kr\.?"
CURRENCY = rf"(?:US|R|A|C|NZ|HK)?\p{{Sc}}|USD|EUR|GBP|CHF|(?:{_CURRENCY_WORDS})\s"
_OTHER_MARK = {".": ",", ",": "."}
_SHORTEST_LONE_CODE = 4
_MASKED = r"^([0-9]+[xX*#]{2,}[0-9]*|[xX*#]{2,}[0-9]+)$"  # as a postcode is made anonymous: 860xx
DURATION = r"^(?P<sign>-)?((?P<d>[0-9]+) days?,? )?(?P<h>[0-9]+):(?P<m>[0-5][0-9])(:(?P<s>[0-5][0-9](\.[0-9]+)?))?$"
_SECONDS = {"seconds": 1, "minutes": 60, "hours": 3600}


def _written_with(decimal: str) -> str:
    group = f"[{_OTHER_MARK[decimal]}]"
    lakhs = rf"[1-9][0-9]?(?:{group}[0-9]{{2}})+{group}[0-9]{{3}}"
    whole = rf"[0-9]+|[1-9][0-9]{{0,2}}(?:(?:{group}[0-9]{{3}})+|(?:[{_SPACERS}][0-9]{{3}})+)|{lakhs}"
    return rf"^[+-]?(?:(?:{whole})(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][+-]?[0-9]+)?$"


_WRITTEN_WITH = {mark: _written_with(mark) for mark in _OTHER_MARK}


class Numbers:
    """An attempt to read one file's column as numbers."""

    noun = "number"

    def __init__(self, cells: Cells) -> None:
        self.cells = cells
        self.digits = cells.text
        self.percent = self.currency = np.zeros(len(cells.text), np.bool_)
        if cells.matching(r"[^0-9.,eE+-]|-$").any():
            self._take_off_signs()
        self.fits = {mark: mask(self.digits.str.contains(pattern)) for mark, pattern in _WRITTEN_WITH.items()}
        self.understood: Bools = self.fits["."] | self.fits[","]
        self.durations = _durations(cells)
        if self.durations is not None:
            self.digits = blanked(self.digits, is_duration := self.durations.is_not_null().to_numpy())
            self.understood = self.understood | is_duration

    def _take_off_signs(self) -> None:
        cells, text = self.cells, self.digits
        if units := cells.part.request.reading.units:
            unit = "|".join(pl.escape_regex(unit) for unit in sorted(units, key=len, reverse=True))
            text = text.str.replace(rf"(?i)\s*(?:{unit})$", "").str.replace(rf"(?i)^(-?)(?:{unit})\s*", "${1}")
        text = text.str.replace(r"^([^+-]*[0-9]) ?-$", "-${1}")
        if not cells.matching(r"^\(")[cells.filled].all():  # accountants' negatives, not (1), (2), (3)
            text = text.str.replace(r"^(\p{Sc}?\s*)\((.+)\)$", "-${1}${2}")
        self.currency, self.percent = mask(text.str.contains(CURRENCY)), mask(text.str.ends_with("%"))
        self.signs = text.str.extract(f"({CURRENCY})")
        text = text.str.replace(rf"^([+\u2212-]?)\s*(?:{CURRENCY})\s*", "${1}")
        self.digits = text.str.replace(rf"\s*(?:%|{CURRENCY})$", "").str.replace("^[\u2212\u2013]", "-")

    @cached_property
    def are_codes(self) -> bool:
        """Whole numbers that would lose something as numbers: leading zeros, a mask, or digits past the fifteenth."""
        cells = self.cells
        if (cells.filled & ~self.understood).any() and (masked := cells.matching(_MASKED)).any():
            return bool((masked | cells.matching(r"^([0-9]{3,}[xX*#]?|[xX*#]+)$"))[cells.filled].all())
        padded, long = cells.matching(r"^0[0-9]+$"), cells.matching(r"^[0-9]{16,}$")
        if not (padded | long).any() or (self.understood & ~cells.matching(r"^[0-9]+$")).any():
            return False
        if 20 * cells.counts[padded | long].sum() >= cells.counts[cells.filled].sum():
            return True
        return bool((padded & mask(cells.text.str.len_bytes() >= _SHORTEST_LONE_CODE)).any())

    @property
    def evidence(self) -> set[str]:
        """The decimal marks that some value needs."""
        return {mark for mark, other in _OTHER_MARK.items() if (self.fits[mark] & ~self.fits[other]).any()}

    def values(self, peers: Sequence["Numbers"]) -> pl.Series:
        """One for each spelling. `peers` are the same column in every file."""
        mark = self._decimal_mark(peers)
        text = blanked(self.digits, ~self.understood).str.replace_all(f"[{_OTHER_MARK[mark]}{_SPACERS}]", "")
        if mark == ",":
            text = text.str.replace(",", ".", literal=True)
            self.cells.part.source.remarks.add("decimal commas")
        self._check_currency()
        if self._percent_is_fraction():
            # Through the text, so that 12.3% is the very number 0.123.
            text = text.zip_with(pl.Series(~self.percent), text + "e-2")
        numbers = text.cast(pl.Float64, strict=False)
        return numbers if self.durations is None else numbers.fill_null(self.durations)

    def _decimal_mark(self, peers: Sequence["Numbers"]) -> str:
        cells, own = self.cells, self.evidence
        source, request = cells.part.source, cells.part.request
        if len(own) == 2:
            rarer = min(own, key=lambda mark: (cells.counts[self.fits[mark]].sum(), mark))
            raise request.error(
                f"{cells.point_to(~self.fits[_OTHER_MARK[rarer]] & self.fits[rarer])} has '{rarer}' as its decimal "
                f"mark, and other values have '{_OTHER_MARK[rarer]}'. Write them all one way; "
                f"{request.setting('decimal')} cannot settle a mixture."
            )
        has = {mark: self.understood & mask(self.digits.str.contains(mark, literal=True)) for mark in _OTHER_MARK}
        marked = has["."] | has[","]
        if own or not marked.any():
            return next(iter(own), ".")
        if request.reading.decimal:
            return request.reading.decimal
        used = source.decimal_marks or {mark for peer in peers for mark in peer.evidence}
        if not used and not has[","].any() and source.separator != ";":
            return "."
        if len(used) == 1:
            (mark,) = used
            # Thousands are believed only beside smaller numbers, which have no mark at all.
            if not has[_OTHER_MARK[mark]].any() or (not has[mark].any() and (self.understood & ~marked).any()):
                return mark
        elif used and not has[","].any() and source.separator == ",":  # its commas are quoted lists
            return "."
        mark = "," if "," in cells.at(cells.first_row(marked)) else "."
        raise request.ambiguity(
            "decimal",
            f"{cells.point_to(marked)} could have decimals or thousands after the '{mark}'. Set "
            f"{request.setting('decimal')} to '{mark}' for decimals, or to '{_OTHER_MARK[mark]}' for thousands.",
            ".",
        )

    def _check_currency(self) -> None:
        priced = self.currency & self.understood
        if not priced.any():
            return
        cells, request = self.cells, self.cells.part.request
        first = self.signs[cells.codes[cells.first_row(priced)]]
        if (other := priced & mask(self.signs != first)).any():
            raise request.ambiguity(
                "units",
                f"{cells.point_to(other)} is in another currency than the values in {first}. Convert them to one or, "
                f"to drop the signs as they are, list them in {request.setting('units')}.",
                [*request.reading.units, *self.signs.drop_nulls().unique().sort()],
            )
        cells.part.source.remarks.add("currency signs dropped")

    def _percent_is_fraction(self) -> bool:
        cells, request = self.cells, self.cells.part.request
        signed = self.percent & self.understood
        if not signed.any():
            return False
        if request.reading.percent is None:
            raise request.ambiguity(
                "percent",
                f"{cells.point_to(signed)} has a percent sign. Set {request.setting('percent')} to 'fraction' to read "
                "12% as 0.12, or to 'points' to read it as 12.",
                "fraction",
                "12% is read as 0.12; 'points' reads it as 12" if (signed == self.understood).all() else None,
            )
        cells.part.source.remarks.add("percentages as " + request.reading.percent.replace("fraction", "fractions"))
        return request.reading.percent == "fraction"


def _durations(cells: Cells) -> pl.Series | None:
    unit = cells.part.request.reading.durations
    if unit is None or not cells.matching(DURATION).any():
        return None
    cells.part.source.remarks.add(f"durations in {unit}")
    days, hours, minutes, seconds = (pl.col(name).cast(pl.Float64).fill_null(0) for name in "dhms")
    total = (((24 * days + hours) * 60 + minutes) * 60 + seconds) / _SECONDS[unit]
    signed = pl.when(pl.col("sign") == "-").then(-total).when(pl.col("h").is_not_null()).then(total)
    return cells.text.str.extract_groups(DURATION).struct.unnest().select(signed).to_series()


def unit_of(text: str) -> str | None:
    """What stands beside the number in `12 kg`."""
    match = re.fullmatch(r"[+-]?[0-9][0-9.,]*\s*([^\d\s.,+-][^\d]{0,11}[²³23]?)", text)
    return match[1] if match else None
