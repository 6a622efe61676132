"""What the cells of one column are read as."""

from datetime import datetime

import polars as pl
import pytest

from modelreview import InputError

AGES = [str(age) for age in range(20, 60)]


@pytest.mark.parametrize(
    ("cells", "keys", "expected"),
    [
        (["1,234.5", "12", "1,000,000"], {}, [1234.5, 12, 1e6]),
        (["1.234,5", "12", "1,234"], {}, [1234.5, 12, 1.234]),
        (["1 234,5", "1\u00a0000", "7"], {}, [1234.5, 1000, 7]),
        (["1'234.5", "12,34,567", "+7"], {}, [1234.5, 1234567, 7]),
        (["1.234", "2.500", "7"], {}, [1.234, 2.5, 7]),
        (["1,234", "2,500", "7"], {"decimal": "."}, [1234, 2500, 7]),
        (["1,234", "2,500", "7"], {"decimal": ","}, [1.234, 2.5, 7]),
        (["1.234", "2.500", "7"], {"decimal": ","}, [1234, 2500, 7]),
        (["(12.5)", "3.5-", "\u22124", "5"], {}, [-12.5, -3.5, -4, 5]),
        (["-$12.50", "$-3", "($4.00)", "$ 5"], {}, [-12.5, -3, -4, 5]),
        (["12,50 €", "3 €", "EUR 4"], {"units": ["EUR"]}, [12.5, 3, 4]),
        (["12.3%", "7 %", "0.5"], {"percent": "fraction"}, [0.123, 0.07, 0.5]),
        (["3.38e-005", "1E3", ".5", "5."], {}, [3.38e-5, 1000, 0.5, 5]),
        (["-200", "-200,0", "2,5", "3"], {"missing": [-200]}, [None, None, 2.5, 3]),
        (["-200", "-200.0", "2.5", "3"], {"missing": [-200]}, [None, None, 2.5, 3]),
        (["007", "012", "120"], {"numeric": ["x"]}, [7, 12, 120]),
        (["05", *AGES], {}, [5, *range(20, 60)]),
        (['="42"', "'-12.5", "'7", "3"], {}, [42, -12.5, 7, 3]),
        (["\u200b42", "\u202a7\u202c", "3\ufeff"], {}, [42, 7, 3]),
        (["SEK 1,200.50", "SEK -3", "-SEK 4"], {}, [1200.5, -3, -4]),
        (["Rs. 12.5", "Rs. 300", "7"], {}, [12.5, 300, 7]),
    ],
)
def test_numbers(cells, keys, expected, column):
    assert column(cells, **keys).to_list() == expected


def test_a_code_that_an_export_guards_keeps_its_zeros(column):
    assert column(['="007"', "'012", "007"]).to_list() == ["007", "012", "007"]


def test_a_repeated_header_is_not_offered_as_a_missing_value(column):
    with pytest.raises(InputError, match=r"line 42.*the header seems to be repeated"):
        column([*AGES, "x", *AGES])


@pytest.mark.parametrize(
    "cells",
    [
        ["007", "012", "7"],
        ["CAD001", "CAD002", "RM12"],
        ["0", "1", "2", "3+"] * 10,
        ["36 months", "60 months"] * 10,
        ["NA", "EU", "None"],
        ["18.00.00", "19.00.00", "10.10.10", "20.00.00", "21.00.00"],
        ["1.2.10", "1.3.11", "2.1.12"],
        ["12345678901234567", "12345678901234568"],
        ["18-24", "25-34", "65+"],
        ["(1)", "(2)", "(3)"],
        [*map(str, range(10001, 10300)), "02134"],
    ],
    ids=lambda cells: cells[-1],
)
def test_categories_keep_their_text(cells, column):
    values = column(cells)
    assert isinstance(values.dtype, pl.Enum)
    assert values.to_list() == cells


@pytest.mark.parametrize(
    ("cells", "named"),
    [
        (["987", "1,234"], ["line 3", "'1,234'", "data.decimal"]),
        (["1.5", "2.5", "3,5"], ["line 4", "'3,5'", "decimal mark"]),
        (["$5", "€6"], ["line 3", "another currency", "data.units"]),
        ([*AGES, *["unknown"] * 40], ["line 42", "'unknown'", "data.missing"]),
        ([*"12345" * 20, "three", "1"], ["line 102", "'three'", "data.categorical"]),
        ([*(f"{age}.5" for age in AGES), *(f"about {age}" for age in AGES)], ["line 42", "'about 20'"]),
        ([*AGES, *(f"{age}k" for age in AGES)], ["line 42", "'20k'", "data.units"]),
        ([*["1.5", "2.5"] * 500, "oops", "1"], ["line 1002", "'oops'"]),
        (["1.5", "1e999", "2"], ["line 3", "finite"]),
        (["01/02/2024", "03/04/2024"], ["line 2", "'%d/%m/%Y' or to '%m/%d/%Y'"]),
        (["13/02/2024", "14/02/2024", "02/15/2024"], ["line 4", "month first"]),
        ([f"24/03/{day:02}" for day in range(1, 20)], ["'%d/%m/%y' or to '%y/%m/%d'"]),
        ([*(f"2024-01-{day:02}" for day in range(1, 30)), "2024-02-30", "2024-03-01"], ["line 31", "not a date"]),
    ],
    ids=lambda value: value[-1],
)
def test_doubtful_cells(cells, named, column):
    with pytest.raises(InputError) as caught:
        column(cells)
    assert all(part in str(caught.value) for part in ("column 'x'", *named)), caught.value


def test_other_columns_settle_a_decimal_mark(load, refusal, save):
    table = load(save("a;b;c;y\n1,5;1,234;1.234;0\n2,5;2,345;987;1\n"))[0].table
    assert table.select("b", "c").rows() == [(1.234, 1234), (2.345, 987)]
    assert "data.decimal" in refusal(save("b;y\n1.234;0\n2.345;1\n"))


@pytest.mark.parametrize(
    ("cell", "keys", "expected"),
    [
        ("2024-03-05T14:30:15.25", {}, (2024, 3, 5, 14, 30, 15, 250_000)),
        ("2024-03-05 14:30", {}, (2024, 3, 5, 14, 30)),
        ("2024-03-05T14:30:00Z", {}, (2024, 3, 5, 14, 30)),
        ("2024-03-05 14:30:00-03:30", {}, (2024, 3, 5, 14, 30)),
        ("2024/3/5", {}, (2024, 3, 5)),
        ("2024-03", {}, (2024, 3, 1)),
        ("3/25/2024 2:30 PM", {}, (2024, 3, 25, 14, 30)),
        ("25.03.2024 12:00:00 am", {}, (2024, 3, 25)),
        ("05-Mar-24", {}, (2024, 3, 5)),
        ("05MAR2024", {}, (2024, 3, 5)),
        ("5th September 2024", {}, (2024, 9, 5)),
        ("Mar 2024", {}, (2024, 3, 1)),
        ("03/05/2024", {"date_format": "%m/%d/%Y"}, (2024, 3, 5)),
        ("05/03/2024 09:15", {"date_format": "%d/%m/%Y"}, (2024, 3, 5, 9, 15)),
        ("5 de 03 de 2024", {"date_format": "%d de %m de %Y"}, (2024, 3, 5)),
    ],
)
def test_dates(cell, keys, expected, column):
    assert column([cell, "NA", cell], **keys).to_list() == [datetime(*expected), None, datetime(*expected)]


def test_one_time_zone_keeps_its_clock_and_several_become_utc(column, load):
    firsts = [datetime(2024, 2, 1), datetime(2024, 7, 1)]
    assert column(["2024-02-01T00:00+01:00", "2024-07-01T00:00+02:00"]).to_list() == firsts
    zoned = pl.Series(firsts).dt.replace_time_zone("Europe/Paris")
    assert load({"x": zoned, "y": [0, 1]})[0].table["x"].to_list() == firsts
    assert column(["2024-02-01T00:00Z", "2024-06-30T20:30-03:30"]).to_list() == firsts


def test_a_date_that_stands_for_missing(column):
    cells = ["2024-03-05 10:00:00", "1900-01-01 00:00:00"]
    assert column(cells, missing=["1900-01-01"]).to_list() == [datetime(2024, 3, 5, 10), None]


def test_a_bad_date_pattern(column):
    with pytest.raises(InputError, match="date_format"):
        column(["01/02/2024", "03/04/2024"], date_format="%Q")


def test_a_time_column_of_compact_dates(load):
    dataset = load({"t": [20240131, 20240201], "x": [0.5, 1.5], "y": [0, 1]}, time="t")[0]
    assert dataset.time[1] - dataset.time[0] == 86_400


def test_a_column_has_one_type_in_all_files(load, refusal, save):
    train = save({"code": ["1", "2"] * 5, "day": ["25/01/2024"] * 10, "y": [0, 1] * 5}, "train.csv")
    test = save({"Day": ["01/02/2024"] * 6, "code": ["1", "A", "B"] * 2, "y": [0, 1] * 3}, "test.csv")
    dataset = load(train, spec={"split": {"test_path": test}, "reference": {"path": train}})[0]
    assert dataset.table["code"].dtype == dataset.reference.table["code"].dtype == pl.Enum(["1", "2", "A", "B"])
    assert dataset.table["day"][-1] == datetime(2024, 2, 1)

    train = save({"age": AGES, "y": [0, 1] * 20}, "train.csv")
    test = save({"age": ["30", "old", "40"], "y": [0, 1, 1]}, "test.csv")
    assert "test.csv, line 3, column 'age'" in refusal(train, spec={"split": {"test_path": test}})
    assert "reference.missing" in refusal(train, spec={"reference": {"path": test}})


def test_an_unreadable_column_stops_only_a_review_that_needs_it(load, refusal):
    table = {"age": [*AGES[:5], "old", *AGES[6:]], "tags": [[1]] * 40, "p": [0.2, 0.7] * 20, "y": [0, 1] * 20}
    assert "'old'" in refusal(table)
    summary = load(table, spec={"models": {"m": {"probability": "p"}}})[1]
    assert [left.column for left in summary.left_out] == ["age", "tags", "p"]
    assert load(table, exclude=["age"])[0].features == ("p",)
