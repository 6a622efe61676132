"""A short cut for columns of plain numbers or time stamps, which are parsed while the file is read.

The parsing is strict. One cell of any other kind sends the column the long way, so no type is decided here.
"""

import re

import polars as pl

from modelreview.data.readers.source import Selection, Source
from modelreview.data.words import GAPS_AMONG_NUMBERS, SURE_DECIMALS

_PLAIN = {mark: re.compile(rf"-?(0|[1-9][0-9]{{0,14}})([{mark}][0-9]+)?(e[+-]?[0-9]+)?") for mark in SURE_DECIMALS}
_STAMPS = {
    f"%Y-%m-%d{between}%H:%M:%S%.f": re.compile(rf"\d{{4}}-\d\d-\d\d{between.lower()}\d\d:\d\d:\d\d(\.\d+)?")
    for between in " T"
}
_WIDE = 50
_POSTCODE_LENGTH = 5


def plain_columns(source: Source, selection: Selection) -> dict[int, str]:
    """By position, the decimal mark, `whole` or the date pattern that the sample shows."""
    width, large, reading = len(source.names), source.is_large, source.request.reading
    columns = list(zip(*(row for row in source.sample if len(row) >= width), strict=False))

    def form(position: int) -> str | None:
        cells = {cell.strip().lower() for cell in set(columns[position])} - GAPS_AMONG_NUMBERS
        if not cells:
            return None
        for mark, plain in _PLAIN.items():
            if all(map(plain.fullmatch, cells)) and any(map(SURE_DECIMALS[mark].fullmatch, cells)):
                return mark
        if all(_PLAIN["."].fullmatch(cell) and "." not in cell for cell in cells):
            # Whole numbers may be followed by codes such as 02134, so they are read as text where that costs little.
            is_varied = 2 * len(cells) > len(columns[position]) and set(map(len, cells)) != {_POSTCODE_LENGTH}
            return _whole(source) if width > _WIDE or (large and is_varied) else None
        if reading.date_format is None:
            return next((pattern for pattern, stamp in _STAMPS.items() if all(map(stamp.fullmatch, cells))), None)
        return None

    free = set(selection.positions).difference(selection.as_text, selection.hashed) if columns else set()
    return {position: found for position in free if (found := form(position))}


def _whole(source: Source) -> str:
    """Where `1.234` would be in doubt, no mark at all is let through."""
    marks = {source.request.reading.decimal, *source.decimal_marks}
    return "whole" if "," in marks or (source.separator == ";" and "." not in marks) else "."


def strictly_parsed(text: pl.Expr, form: str, *, among_gaps: bool) -> pl.Expr:
    if among_gaps:
        text = text.str.strip_chars()
        text = pl.when(~text.str.to_lowercase().is_in(list(GAPS_AMONG_NUMBERS))).then(text)
    if form in _STAMPS:
        return text.str.to_datetime(form, time_unit="us", cache=False)
    if form == "whole":
        return text.cast(pl.Int64)
    if form == ",":
        text = text.str.replace(".", "?", literal=True).str.replace(",", ".", literal=True)
    return text.cast(pl.Float64)
