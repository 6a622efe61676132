"""Files that could be misread without a word."""

import io
from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter

GIVEN = {"models": {"m": {"probability": "p"}}}
LINES = [f"{n % 2},0.{n:02},shop {n % 3}" for n in range(1, 41)]


def text(*lines):
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_predictions_under_the_targets_name_are_not_the_target(task, load, refusal, save):
    submission, spec = {"id": [1, 2, 3, 4], "y": [0, 1, 1, 0]}, {"models": {"m": {"prediction": "y"}}}
    labels = {"path": save({"id": [3, 1, 2], "y": [0, 0, 1]}), "key": "id"}
    dataset = load(submission, task, spec, labels=labels)[0]
    assert (dataset.target.tolist(), dataset.outputs["m"].predicted.tolist()) == ([0, 1, 0], [0, 1, 1])
    assert "'y' is the target" in refusal(submission, task, spec)


def test_probabilities_under_the_targets_name(load, save):
    path = save({"id": [1, 2], "y": [0.2, 0.9]}, "submission.csv")
    spec = {"models": {"m": {"probability": "y"}}, "reference": {"path": path}}
    dataset = load(path, spec=spec, labels={"path": save({"id": [2, 1], "y": ["yes", "no"]}), "key": "id"})[0]
    assert (dataset.target.tolist(), dataset.outputs["m"].score.tolist()) == ([0, 1], [0.2, 0.9])
    assert (dataset.reference.target, dataset.reference.outputs["m"].score.tolist()) == (None, [0.2, 0.9])


def test_two_spellings_of_a_number_in_one_column_are_two_classes(load, save):
    spec = {"models": {"m": {"prediction": "q"}}}
    dataset = load(save("y,q\n1.1,1.10\n1.10,1.10\n1.2,1.20\n"), spec=spec)[0]
    assert (dataset.classes, dataset.outputs["m"].predicted.tolist()) == (("1.1", "1.10", "1.2"), [1, 1, 2])
    dataset = load(save("y,q\n1.1,1.10\n1.1,1.10\n1.2,1.2\n"), spec=spec, classes=["1.1", "1.10", "1.2"])[0]
    assert (dataset.target.tolist(), dataset.outputs["m"].predicted.tolist()) == ([0, 0, 2], [1, 1, 2])


@pytest.mark.parametrize("header", ["y,p,shop", "\ufeffy,p,shop", '"Y","P","Shop"'])
def test_a_repeated_header_is_left_out_and_counted(header, load, save):
    dataset, summary = load(save(text("y,p,shop", *LINES[:9], header, *LINES[9:], header)), spec=GIVEN)
    assert dataset.outputs["m"].score.tolist() == [n / 100 for n in range(1, 41)]
    assert "2 repeats of the header left out" in summary.sources[0].read_as


def test_a_repeated_header_in_another_order(refusal, save):
    spec = {"models": {"m": {"prediction": "q"}}}
    assert "line 4: the header is repeated" in refusal(save("y,q\na,b\nb,c\nq,y\nc,a\n"), spec=spec)


@pytest.mark.parametrize("separator", ["\t", ","])
def test_stray_quotes_swallow_no_rows(separator, load, refusal, save):
    lines = [line.replace("shop", '"shop', n == 3) + '"' * (n == 30) for n, line in enumerate(LINES)]
    path = save(text("y,p,shop", *lines).replace(",", separator))
    assert "line 5, column 'shop': a quotation mark opens a value that runs to line 32" in refusal(path, spec=GIVEN)
    assert [len(load(path, spec=GIVEN, quotes=quotes)[0]) for quotes in (False, True)] == [40, 13]


def test_prose_may_run_over_lines(load, save):
    assert len(load(save('note,p,y\n"Dear all, well, no\nthanks",0.5,1\nfine,0.2,0\n'), spec=GIVEN)[0]) == 2


@pytest.mark.parametrize(
    ("cells", "keys", "years"),
    [
        (["01/15/60", "02/14/69", "03/15/79"], {}, [1960, 1969, 1979]),
        (["15-Jan-62", "14-Feb-65"], {}, [1962, 1965]),
        (["62.01.15", "05.01.15"], {"date_format": "%y.%m.%d"}, [1962, 2005]),
        (["01/15/24", "02/14/28", "03/15/54"], {}, [2024, 2028, 2054]),
        (["01/15/2060", "02/14/1975"], {}, [2060, 1975]),
    ],
)
def test_two_digit_years(cells, keys, years, column):
    assert column(cells, **keys).dt.year().to_list() == years


def formulas(value):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer) as book:
        book.add_worksheet("notes").write_formula(0, 0, "=1+1")
        sheet = book.add_worksheet("data")
        sheet.write_row(0, 0, ["y", "p"])
        for row in range(1, 5):
            sheet.write_number(row, 0, row % 2)
            sheet.write_formula(row, 1, f"=A{row + 1}/2", None, value(row))
    return buffer.getvalue()


def test_formulas_need_their_values(load, refusal, save):
    for placeholder in (0, ""):
        assert "cell B2: this formula has never been calculated" in refusal(
            save(formulas(lambda row, value=placeholder: value)), spec=GIVEN
        )
    assert load(save(formulas(lambda row: row % 2 / 2)), spec=GIVEN)[0].outputs["m"].score.tolist() == [0.5, 0] * 2


def test_rows_may_lack_their_last_empty_fields(load, refusal, save):
    as_excel = [line + (",seen" if n == 2 else "," if n < 15 else "") for n, line in enumerate(LINES)]
    always = [line + ",seen" * (n % 7 == 0) for n, line in enumerate(LINES)]
    for lines in (as_excel, always):
        dataset = load(save(text("y,p,shop,note", *lines)), spec=GIVEN)[0]
        assert dataset.table["note"].to_list() == ["seen" if "seen" in line else None for line in lines]
    assert "line 41: this row has 2 fields" in refusal(save(text("y,p,shop,note", *as_excel)[:-9]), spec=GIVEN)
    appended = [line + ",seen" * (n < 20) for n, line in enumerate(LINES)]
    assert "line 22: this row has 3 fields" in refusal(save(text("y,p,shop,note", *appended)), spec=GIVEN)


@pytest.mark.parametrize("masked", [40, 2])
def test_masked_postcodes_are_categories(masked, column):
    cells = [f"{800 + n}{'xx' if n < masked else 12}" for n in range(40)]
    assert column(cells).to_list() == cells


def test_rounding_past_one_is_forgiven(load, refusal):
    assert load({"p": [1.00001, -0.0001], "y": [1, 0]}, spec=GIVEN)[0].outputs["m"].score.tolist() == [1, 0]
    assert "1.02 is not a probability" in refusal({"p": [1.02, 0], "y": [1, 0]}, spec=GIVEN)


@pytest.mark.parametrize("odd", ["North.", "\uff2e\uff4f\uff52\uff54\uff48", "N\u043erth", "Nor th"])
def test_a_look_alike_is_named(odd, load):
    regions = [odd, *["North"] * 80, *["A+", "A-", "A", "1.5", "15"] * 11]
    notes = load({"region": regions, "y": np.arange(136) % 2})[1].notes
    assert notes == [f"In 'region', '{odd}' (1 row) looks like 'North', but was read as a category of its own."]


@pytest.mark.parametrize("first", ["45352", "2024-03-01"])
def test_a_spreadsheets_day_numbers(first, load, refusal, save):
    path = save({"day": [first, *[f"{45353 + n}.5" for n in range(3)]], "p": [0.5] * 4, "y": [0, 1] * 2})
    assert "data.date_format" in refusal(path, spec=GIVEN, time="day", period="month")
    days = load(path, spec=GIVEN, time="day", period="month", date_format="excel")[0].table["day"]
    assert days.to_list()[:2] == [datetime(2024, 3, 1), datetime(2024, 3, 2, 12)]


def test_day_numbers_in_a_feature_are_told(load):
    table = {"issued": [45352, 45400], "income": [41000, 45000], "y": [0, 1]}
    assert [note.partition(",")[0] for note in load(table)[1].notes] == ["In 'issued'"]
    assert load(table, date_format="excel")[0].table.row(0) == (datetime(2024, 3, 1), 41000)


def test_durations(column, load, refusal, save):
    assert column(["25:30:00", "0:45", "1 day, 0:00:36", "2"], durations="hours").to_list() == [25.5, 0.75, 24.01, 2]
    assert "data.durations" in refusal(save({"x": [1.5, 2.5], "y": ["25:30:00", "1:00:00"]}), "regression")
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer) as book:
        sheet, style = book.add_worksheet(), book.add_format({"num_format": "[h]:mm:ss"})
        sheet.write_row(0, 0, ["x", "y"])
        for row, hours in enumerate((5, 25.5, 2000), 1):
            sheet.write_number(row, 0, row / 2)
            sheet.write_datetime(row, 1, timedelta(hours=hours), style)
    assert load(save(buffer.getvalue()), "regression", durations="hours")[0].target == pytest.approx([5, 25.5, 2000])


def test_a_stray_cell_beside_the_table_is_no_feature(load, save):
    dataset = load(save(text("y,p,shop,", *(line + "," + "5174" * (n == 5) for n, line in enumerate(LINES)))))[0]
    assert (dataset.features, dataset.idle) == (("p", "shop"), ())


SAVED = {"models": {"m": {"file": "model.skops"}}}


def test_a_users_model_gets_the_files_own_spellings(load, save):
    path = save("Kind,code,age,y\n a,01,1.5,0\nA,12,old,1\n?,12,2.5,\nN/A,12,3.5,1\n")
    dataset = load(path, spec=SAVED, categorical=["kind"])[0]
    assert dataset.original.frame.select("Kind", "code").rows() == [(" a", "01"), ("A", "12"), ("N/A", "12")]
    assert (dataset.original.names["kind"], dataset.unlabelled.original.frame["Kind"].to_list()) == ("Kind", ["?"])
    assert load(path, exclude=["age"])[0].spellings == {"Kind": {" a": "A", "?": None, "N/A": None}}


def test_decimals_keep_their_spelling_for_a_users_model(load, save):
    dataset = load(save("version,y\n1.1,0\n1.10,1\n2.50,1\n"), spec=SAVED)[0]
    assert dataset.original.frame["version"].to_list() == ["1.1", "1.10", "2.50"]
    assert dataset.table["version"].to_list() == [1.1, 1.1, 2.5]


def test_a_users_frame_is_passed_on_untouched(load):
    frame = pd.DataFrame({0: [" a", "b", None, "c"], "y": [0, 1, None, None]}, index=[9, 7, 5, 3])
    dataset = load(frame, spec=SAVED)[0]
    pd.testing.assert_frame_equal(dataset.original.frame, frame[:2])
    pd.testing.assert_frame_equal(dataset.unlabelled.original.frame, frame[3:])
    assert dataset.original.names["0"] == 0
    whole = pl.DataFrame({"x": [[1], [2]], "y": [0, 1]})
    assert load(whole, spec=SAVED)[0].original.frame is whole
