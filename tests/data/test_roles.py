"""Weights, groups, time, stated parts, and the tables beside the data."""

import hashlib
import subprocess
import sys
from pathlib import Path

import pytest

from modelreview.data import column_problems
from modelreview.spec.loader import load_spec

TABLE = {"x": [0.5, 1.5, 2.5, 3.5], "y": [0, 1, 1, 0]}


def test_roles(load):
    table = TABLE | {
        "w": [1, 2, 0, 0.5],
        "g": ["007", "7", "b", "007 "],
        "t": ["1970-01-02", "1970-01-01 00:01", "1970-01-03", "1970-01-03"],
        "s": ["Train", "val", "TEST", "training"],
    }
    dataset, summary = load(table, spec={"split": {"column": "s"}}, weight="w", group="g", time="t")
    assert dataset.weight.tolist() == [1, 2, 0, 0.5]
    assert dataset.group.tolist() == [0, 1, 2, 0]
    assert dataset.time.tolist() == [86_400, 60, 172_800, 172_800]
    assert dataset.stated_part.tolist() == [0, 1, 2, 0]
    assert summary.roles == {"group": "g", "time": "t", "weight": "w", "split": "s"}


def test_groups_are_numbered_alike_in_text_and_in_numbers(load, save):
    table = TABLE | {"g": [10, 9, 10, 100]}
    assert load(table, group="g")[0].group.tolist() == load(save(table), group="g")[0].group.tolist() == [0, 1, 0, 2]


@pytest.mark.parametrize(
    ("role", "values", "expected"),
    [
        ("weight", [1, 1, -2, 1], "row 3, column 'c': the weight -2 is negative"),
        ("weight", [1, None, 1, 1], "row 2, column 'c': this value is missing"),
        ("weight", [0, 0, 0, 0], "add up to 0"),
        ("weight", ["1", "heavy", "2", "light"], "row 2, column 'c': 'heavy' is not a number"),
        ("group", ["a", "b", "", "c"], "row 3, column 'c': this value is missing"),
        ("time", [1, 2, 3, None], "row 4, column 'c': this value is missing"),
        ("time", ["spring", "summer", "autumn", "winter"], "'spring' is not a date"),
    ],
)
def test_bad_role_values(role, values, expected, refusal):
    assert expected in refusal(TABLE | {"c": values}, **{role: "c"})


def test_an_unknown_part(refusal):
    table = TABLE | {"s": ["train", "test", "spare", "test"]}
    assert "row 3, column 's': 'spare' is no part" in refusal(table, spec={"split": {"column": "s"}})


def test_a_test_file_must_have_the_features(refusal, save):
    assert "table.csv has no column 'x'" in refusal(TABLE, spec={"split": {"test_path": save({"y": [0], "z": [1]})}})


def test_side_tables_hold_what_their_files_have(load, save):
    spec = {
        "models": {"old": {"probability": "p"}, "saved": {"file": "m.skops", "trained_on": save(TABLE, "then.csv")}},
        "reference": {"path": save("Z;p\nb;0,25\nnew;0,5\n")},
    }
    dataset, summary = load(TABLE | {"z": [*"abab"], "p": [0.1] * 4, "e": [*"uvuv"]}, spec=spec, exclude=["e"])
    assert set(dataset.table.columns) == {"x", "z", "p", "e"}  # a saved model may ask for any of them
    assert dataset.reference.table["z"].to_list() == ["b", "new"]
    assert "x" not in dataset.reference.table and dataset.reference.target is None
    assert dataset.reference.outputs["old"].score.tolist() == [0.25, 0.5]
    assert dataset.trained_on["saved"].target.tolist() == TABLE["y"]
    assert [source.role for source in summary.sources] == ["data", "reference", "training data of saved"]


def test_a_reference_loses_no_rows_to_the_datas_footer(load, save):
    data = save("x,y\n0.5,0\n1.5,1\nTotal,\n", "now.csv")
    assert len(load(data, spec={"reference": {"path": save(TABLE)}}, skip_footer=1)[0].reference.table) == 4


def test_a_reference_of_another_table_is_refused(refusal, save):
    assert "has none of the columns" in refusal(TABLE, spec={"reference": {"path": save({"a": [1], "b": [2]})}})
    assert "'no' is none of the classes" in refusal(TABLE, spec={"reference": {"path": save({"x": [1], "y": ["no"]})}})


def test_the_hash_is_the_files_or_follows_the_frames_values(load, save):
    path = save(TABLE)
    assert load(path)[1].sha256 == hashlib.sha256(Path(path).read_bytes()).hexdigest()
    assert load(TABLE)[1].sha256 == load(TABLE)[1].sha256 != load(TABLE | {"x": [0.5, 1.5, 2.5, 3.6]})[1].sha256


@pytest.mark.parametrize(
    ("name", "task", "shape", "positive"),
    [
        ("breast_cancer", "classification", (569, 30), "malignant"),
        ("iris", "classification", (150, 4), None),
        ("wine", "clustering", (178, 13), None),
        ("digits", "classification", (1797, 61), None),
        ("diabetes", "regression", (442, 10), None),
    ],
)
def test_bundled_sets(name, task, shape, positive, load):
    summary = load(None, task, builtin=name, target=None)[1]
    assert ((summary.rows, len(summary.features)), summary.positive) == (shape, positive)


def test_unknown_columns_are_told_together_with_suggestions(refusal, save):
    data = {"path": save({"income": [1], "region": ["a"], "y": [0]}), "target": "y", "exclude": ["incme"]}
    spec = load_spec({"task": "regression", "data": data, "models": {"m": {"type": "knn"}}, "slices": ["regoin"]}).spec
    problems = column_problems(spec)
    assert [problem.key for problem in problems] == [("data", "exclude", 0), ("slices", 0)]
    assert "Did you mean 'income'?" in problems[0].message
    assert "Did you mean 'table.csv'?" in refusal(data["path"].replace("table.csv", "tabel.csv"))


@pytest.mark.parametrize("name", ["*", "^a.*$"])
def test_a_name_that_polars_takes_for_a_pattern(name, load, refusal, save):
    table = TABLE | {name: [*"abab"]}
    assert "Rename it, or exclude it" in refusal(table)
    assert load(table, exclude=[name])[0].features == ("x",)


def test_a_plain_file_needs_no_heavy_library(save):
    spec = {"task": "regression", "data": {"path": save(TABLE), "target": "y"}, "models": {"m": {"prediction": "x"}}}
    program = f"""
import datetime, sys
from modelreview import data
from modelreview.spec.loader import load_spec
spec = load_spec({spec!r}).spec
assert data.column_problems(spec) == [] and "polars" not in sys.modules
data.load_dataset(spec, as_of=datetime.date.today())
assert not {{"pandas", "scipy", "sklearn"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True)
