"""One synthetic table in every format and messy form. The right values come from the table itself."""

import gzip
import io
import zipfile
from datetime import date, datetime, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from helpers import review

ROWS = 60
_random = np.random.default_rng(0)
TABLE = pl.DataFrame(
    {
        "ref": [f"R{number:03}" for number in range(ROWS)],
        "amount": [None, *_random.uniform(5, 9000, ROWS - 1).round(2).tolist()],
        "age": _random.integers(18, 80, ROWS),
        "region": _random.choice(["North", "South", "East Side"], ROWS),
        "issued": [date(2024, 1, 1) + timedelta(int(days)) for days in _random.integers(0, 300, ROWS)],
        "y": _random.choice(["no", "yes"], ROWS),
    }
)
CSV = TABLE.write_csv()
HEADER, *LINES = CSV.splitlines()


def text(*lines):
    return "\n".join(lines) + "\n"


def with_cell(row, name, value):
    table = TABLE.cast(pl.String)
    table[row, name] = value
    return table.write_csv()


def spelt(name, spell, **options):
    return TABLE.with_columns(pl.Series(name, [v and spell(v) for v in TABLE[name]])).write_csv(**options)


def workbook(**sheets):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"default_date_format": "yyyy-mm-dd"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for index, row in enumerate(rows):
                sheet.write_row(index, 0, row)
    return buffer.getvalue()


def parquet(table):
    buffer = io.BytesIO()
    table.write_parquet(buffer)
    return buffer.getvalue()


def zipped(**members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def assert_is_the_table(loaded):
    dataset, summary = loaded
    assert [name.lower() for name in dataset.features] == ["amount", "age", "region", "issued"]
    amount, age, region, issued = (dataset.table[name].to_list() for name in dataset.features)
    assert amount == TABLE["amount"].to_list()
    assert age == TABLE["age"].to_list()
    assert region == TABLE["region"].to_list()
    assert issued == [datetime(day.year, day.month, day.day) for day in TABLE["issued"]]
    assert [dataset.classes[position] for position in dataset.target] == TABLE["y"].to_list()
    assert dataset.row.tolist() == list(range(ROWS))
    assert (summary.rows_read, summary.positive) == (ROWS, "yes")
    assert [left.column.lower() for left in summary.left_out] == ["ref"]


SHEET = [TABLE.columns, *TABLE.rows()]
SAME = {
    "plain": CSV,
    "semicolons": TABLE.write_csv(separator=";"),
    "tabs": TABLE.write_csv(separator="\t"),
    "bars": TABLE.write_csv(separator="|"),
    "spaces": TABLE.write_csv(separator=" ", null_value="NA"),
    "runs of spaces": TABLE.write_csv(separator="\t", null_value="NA", quote_style="non_numeric").replace("\t", "   "),
    "gzip": gzip.compress(CSV.encode()),
    "zip": zipped(**{"export/loans.csv": CSV, "__MACOSX/export/._loans.csv": "x", "README.txt": "Loans"}),
    "zipped xlsx": zipped(book=workbook(data=SHEET)),
    "zipped parquet": zipped(table=parquet(TABLE)),
    "repeated header": text(HEADER, *LINES[:30], HEADER, *LINES[30:]),
    "xlsx with a repeated header": workbook(data=[*SHEET[:9], SHEET[0], *SHEET[9:]]),
    "parquet": parquet(TABLE),
    "parquet of text": parquet(TABLE.cast(pl.String)),
    "json lines": TABLE.write_ndjson(),
    "xlsx": workbook(data=SHEET),
    "xlsx with a title and notes": workbook(notes=[["Read me"]], data=[["Loans"], [], *SHEET[:9], [], *SHEET[9:]]),
    "byte-order mark": "\ufeff" + CSV,
    "crlf": CSV.replace("\n", "\r\n"),
    "cr": CSV.replace("\n", "\r"),
    "no last line end": CSV.rstrip(),
    "all quoted": TABLE.write_csv(quote_style="always"),
    "spaces around values": CSV.replace(",", " , "),
    "spaces around quotes": TABLE.write_csv(quote_style="always").replace(",", " , "),
    "upper-case names": text(HEADER.upper(), *LINES),
    "label in another case": with_cell(3, "y", f" {TABLE['y'][3].upper()} "),
    "category in another case": with_cell(3, "region", TABLE["region"][3].lower()),
    "empty rows": text("", HEADER, "", *LINES[:5], ",,,,,", "   ", *LINES[5:], ",,,,,", ""),
    "empty trailing columns": CSV.replace("\n", ",,\n"),
    "trailing separator below the header": text(HEADER, *(line + "," for line in LINES)),
    "title": text('Loans, "final" as of 2024', "", HEADER, *LINES),
    "padded title": text("Loans,,,,,", ",,,,,", HEADER, *LINES),
    "group names": text(",Loan,,Borrower,,Outcome", HEADER, *LINES),
    "decimal commas": TABLE.write_csv(separator=";", decimal_comma=True),
    "quoted decimal commas": TABLE.write_csv(decimal_comma=True),
    "thousands": spelt("amount", lambda value: f"{value:,.2f}"),
    "thousands points": spelt("amount", lambda v: f"{v:_.2f}".replace(".", ",").replace("_", "."), separator=";"),
    "currency": spelt("amount", lambda value: f"${value:,.2f}"),
    "day first": spelt("issued", lambda day: f"{day:%d/%m/%Y}"),
    "month first": spelt("issued", lambda day: f"{day.month}/{day.day}/{day:%y}"),
    "month names": spelt("issued", lambda day: f"{day:%B} {day.day}, {day.year}"),
    "equal copies of a column": text(f"{HEADER},age", *(f"{line},{line.split(',')[2]}" for line in LINES)),
    **{f"gap {gap}": with_cell(0, "amount", gap) for gap in ("NA", "n/a", "?", " ", "#DIV/0!", "NULL", "NaN", "-")},
}


@pytest.mark.parametrize("form", SAME)
def test_form_gives_the_clean_table(form, load, save):
    assert_is_the_table(load(save(SAME[form])))


@pytest.mark.parametrize("convert", [pl.DataFrame, pl.DataFrame.lazy, lambda t: pd.read_csv(io.StringIO(CSV))])
def test_frames(convert, load):
    assert_is_the_table(load(convert(TABLE)))


def test_pandas_extension_types(load):
    frame = pd.read_csv(io.StringIO(CSV), parse_dates=["issued"]).convert_dtypes().astype({"region": "category"})
    assert_is_the_table(load(frame))


def test_a_glob_is_read_in_natural_order_whatever_each_file_is(load, save, tmp_path):
    save(TABLE[:20].write_csv(), "part-1.dat")
    save(TABLE[20:40].select(reversed(TABLE.columns)).write_csv(separator=";", decimal_comma=True), "part-2.dat")
    save(text(HEADER), "part-3.dat")
    save(parquet(TABLE[40:]), "part-10.dat")
    assert_is_the_table(load(str(tmp_path / "part-*.dat")))


@pytest.mark.parametrize("kind", ["dta", "sav", "xport", "por", "sas7bdat"])
def test_tables_of_statistical_packages(kind, load, save, tmp_path):
    import pyreadstat

    frame = pd.DataFrame(TABLE.to_dict(as_series=False)).astype({"amount": float})
    getattr(pyreadstat, f"write_{kind}")(frame, tmp_path / f"loans.{kind}")
    assert_is_the_table(load(str(tmp_path / f"loans.{kind}")))
    assert_is_the_table(load(save(zipped(**{f"loans.{kind}": (tmp_path / f"loans.{kind}").read_bytes()}), "loans.zip")))


def test_a_transport_file_that_is_cut_off(refusal, save, tmp_path):
    import pandas as pd
    import pyreadstat

    pyreadstat.write_xport(pd.DataFrame({"y": [0, 1] * 50, "x": range(100)}), tmp_path / "whole.xpt")
    assert "cut off" in refusal(save((tmp_path / "whole.xpt").read_bytes()[:-100], "loans.xpt"))


def test_value_labels_and_declared_gaps(load, tmp_path):
    import pyreadstat

    frame = pd.DataFrame({"y": [0, 1, 1], "q": [0, 0, 1], "sex": [1, 2, 9], "age": [31, 42, 98]})
    labels = {"y": {0: "Paid", 1: "Default"}, "sex": {1: "male", 2: "female"}, "age": {98: "98 or more"}}
    pyreadstat.write_sav(frame, tmp_path / "a.sav", variable_value_labels=labels, missing_ranges={"sex": [9]})
    for keys in ({"positive": 1}, {"positive": "default"}):
        dataset, summary = load(str(tmp_path / "a.sav"), spec={"models": {"m": {"prediction": "q"}}}, **keys)
        assert (summary.positive, dataset.outputs["m"].predicted.tolist()) == ("Default", [1, 1, 0])
    assert dataset.table.rows() == [("male", 31), ("female", 42), (None, 98)]


def test_a_folder_of_parts_has_its_partition_columns(load, refusal, tmp_path):
    TABLE.write_parquet(tmp_path / "loans", partition_by=["region", "y"])
    for part in (tmp_path / "loans").rglob("*.parquet"):
        part.write_bytes(parquet(pl.read_parquet(part.read_bytes()).drop("region", "y", strict=False)))
    (tmp_path / "loans" / "_SUCCESS").touch()
    dataset = load(str(tmp_path / "loans"))[0]
    read = zip(dataset.table["age"], dataset.table["region"], np.take(dataset.classes, dataset.target), strict=True)
    assert sorted(read) == sorted(TABLE.select("age", "region", "y").rows())
    TABLE.drop("age").write_parquet(tmp_path / "loans" / "z.parquet")
    assert "only some have 'age'" in refusal(str(tmp_path / "loans"))
    (tmp_path / "loans" / "_delta_log").mkdir()
    assert "Delta Lake" in refusal(str(tmp_path / "loans"))


def test_a_huge_table_is_read_narrow_with_the_same_values(load, save, monkeypatch):
    monkeypatch.setattr("modelreview.data.readers.frames._HUGE_ROWS", 0)
    monkeypatch.setattr("modelreview.data.typed._MOST_WIDE_ROWS", 0)
    assert_is_the_table(load(save(SAME["parquet"])))
    table = {"town": [f"t{n % 300}" for n in range(900)], "age": np.arange(900) % 70, "x": np.arange(900) / 7}
    read = load(table | {"p": np.linspace(0, 1, 900), "y": np.arange(900) % 2}, spec={"models": {"m": {"score": "p"}}})
    assert read[0].table.dtypes[1:] == [pl.Float32, pl.Float64]
    assert read[0].table.rows() == pl.DataFrame(table).rows()


def test_a_file_of_a_glob_that_lacks_a_column(refusal, save, tmp_path):
    save(CSV, "a.csv")
    save(TABLE.drop("age").write_csv(), "b.csv")
    assert "b.csv has no column 'age'" in refusal(str(tmp_path / "*.csv"))


def test_every_format_gives_the_same_figures(save, tmp_path):
    def figures(form):
        data = {"path": save(SAME[form], form), "target": "y"}
        spec = {"task": "classification", "data": data, "models": {"m": {"type": "logistic_regression"}}}
        return review(spec, out=tmp_path / "out")[0]["models"]["m"]["test"]

    clean = figures("plain")
    assert all(figures(form) == clean for form in ("parquet", "xlsx", "json lines", "decimal commas"))


TOTAL = f"{TABLE['amount'].sum():.2f}"
# The form, what the message must name, and the keys that then give the clean table.
DOUBTFUL = {
    "units row": (text(HEADER, ",EUR,years,,,", *LINES), ["line 2", "'amount'"], {"skip_after_header": 1}),
    "totals row": (text(HEADER, *LINES, f"Total,{TOTAL},,,,"), ["line 62", "'ref'"], {"skip_footer": 1}),
    "unlabelled totals": (text(HEADER, *LINES, f",{TOTAL},,,,"), ["line 62", "'amount'"], {"skip_footer": 1}),
    "note at the end": (text(HEADER, *LINES, "Source: the ledger"), ["line 62"], {"skip_footer": 1}),
    "stray word": (with_cell(0, "amount", "pending"), ["line 2", "'amount'", "'pending'"], {"missing": ["pending"]}),
    "infinity": (with_cell(0, "amount", "inf"), ["line 2", "'amount'", "'inf'"], {"missing": ["inf"]}),
    "unit in every cell": (spelt("age", lambda age: f"{age} yrs"), ["line 2", "'age'"], {"units": ["yrs"]}),
    "percent": (spelt("age", lambda age: f"{age}%"), ["line 2", "'age'"], {"percent": "points"}),
    "cp1252": (CSV.replace("R007", "Zoë").encode("cp1252"), ["line 9"], {"encoding": "cp1252"}),
    "utf-16": (CSV.encode("utf-16"), ["line 1"], {"encoding": "utf-16"}),
    "two sheets": (workbook(old=SHEET[:30], new=SHEET), ["'old', 'new'"], {"sheet": "New"}),
}


@pytest.mark.parametrize("form", DOUBTFUL)
def test_doubt_names_its_place_and_the_key_that_settles_it(form, load, refusal, save):
    content, named, keys = DOUBTFUL[form]
    message = refusal(save(content))
    assert all(part in message for part in (*named, *(f"data.{key}" for key in keys))), message
    assert_is_the_table(load(save(content), **keys))


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("", "is empty"),
        ("\n\n", "is empty"),
        (text(HEADER), "has a header but no rows"),
        (workbook(data=[]), "is empty"),
        (workbook(data=SHEET[:1]), "has a header but no rows"),
        (parquet(TABLE.clear()), "has a header but no rows"),
        (text(HEADER, *LINES[:30], LINES[30] + ",x", *LINES[31:]), "line 32: this row has 7 fields"),
        (text(HEADER, *LINES[:30], "R030,5.5", *LINES[31:]), "line 32: this row has 2 fields"),
        (text(HEADER, *LINES[:30], '"' + LINES[30], *LINES[31:]), "line 32: a quotation mark"),
        (zipped(a=CSV, b=CSV), "a zip that holds 'a', 'b'"),
        (gzip.compress(b"X\n\0\0\0\3\0\4\3\1"), "is R data, which is not read here. In R,"),
        (gzip.compress(b"RDX3\nX\n\0\0"), "is R data"),
        ("% Loans\n\n@RELATION loans\n@attribute y {no,yes}\n@data\nno\n", "is ARFF"),
        (b"\x80\x04\x95\0", "is a Python pickle"),
        (TABLE.write_ipc(None).getvalue(), "is Arrow or Feather"),
        (b"SQLite format 3\0", "data.sql"),
        ("<html><table><tr><td>1", "is a web page"),
        (b"$FL2@(#) SPSS DATA FILE", "cannot be read as a SPSS table"),
        (text(f"{HEADER},age", *(f"{line},1" for line in LINES)), "several columns called 'age' (numbers 3 and 7)"),
        (text(*LINES), "data.header"),
        (CSV.replace(",y\n", ",why\n"), "has no column 'y'"),
        (gzip.compress(CSV.encode())[:-30], "damaged or unfinished"),
        (parquet(TABLE)[:-30], "damaged or unfinished"),
        (workbook(data=SHEET)[:-300], "cannot be opened as a workbook"),
        (TABLE.write_ndjson()[:-9], "line 60: this is not valid JSON"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 60 else "file",
)
def test_broken_file(content, expected, refusal, save):
    assert expected in refusal(save(content))


def test_differing_copies_of_an_unused_column(load, save):
    content = text(f"{HEADER},ref", *(f"{line},other" for line in LINES))
    assert_is_the_table(load(save(content), exclude=["ref"]))


def test_no_header(load, save):
    assert_is_the_table(load(save(text(*LINES)), header=False, columns=TABLE.columns))
    assert load(save(text(*LINES)), header=False, target="column_6")[0].features[0] == "column_2"


def test_lines_are_counted_through_quoted_line_ends(refusal, save):
    content = with_cell(40, "age", "old").replace("R002", '"two\nlines"')
    assert "line 43, column 'age'" in refusal(save(content))


def test_inch_marks_do_not_join_rows(load, save):
    assert_is_the_table(load(save(CSV.replace("R002", '2" pipe').replace("R005", '5" pipe'))))


def test_row_names_from_r_and_pandas_are_no_features(load, save):
    from_r = text(HEADER.replace(",", "\t"), *(f'"{n}"\t' + line.replace(",", "\t") for n, line in enumerate(LINES)))
    shuffled = _random.permutation(5000)[:ROWS]
    from_pandas = text(f",{HEADER}", *(f"{n},{line}" for n, line in zip(shuffled, LINES, strict=True)))
    for content in (from_r, from_pandas):
        assert load(save(content))[0].features == ("amount", "age", "region", "issued")


def test_a_workbook_keeps_every_digit_and_tells_numbers_from_text(load, refusal, save):
    numbers = [1e-12, 0.1234567890123456, 3.0, 1e9 / 7]
    rows = [["x", "z", "code", "y"], *([x, 1.125 + n, f"00{n}", n % 2] for n, x in enumerate(numbers))]
    table = load(save(workbook(data=rows)), features=["x", "z", "code"], decimal=",")[0].table
    assert table["x"].to_list() == pytest.approx(numbers, rel=1e-15)
    assert table["z"].to_list() == [1.125, 2.125, 3.125, 4.125]
    assert table["code"].to_list() == ["000", "001", "002", "003"]
    as_text = [["x", "z", "y"], ["1,5", "7.522", 0], ["2,5", "8.100", 1]]
    assert "data.decimal" in refusal(save(workbook(data=as_text)))


def test_the_summary_says_how_the_file_was_read(load, save, tmp_path):
    content = "Loans\n" + TABLE.write_csv(separator=";", decimal_comma=True, date_format="%d.%m.%Y")
    summary = load(save(content))[1]
    assert summary.sources[0].read_as == "text, semicolons, header on line 2, day-first dates, decimal commas"
    assert str(tmp_path) not in summary.model_dump_json()
    assert not any(value in summary.model_dump_json() for value in ("R001", "East Side", str(TABLE["amount"][1])))
