"""Whatever the table, a review ends in a result or a refusal, and a file reads as the table that was saved in it."""

import csv
import io
import tempfile
from contextlib import suppress
from datetime import date
from pathlib import Path

import polars as pl
from helpers import review
from hypothesis import given, settings
from hypothesis import strategies as st

from modelreview import InputError
from modelreview.data import draft_spec, load_dataset
from modelreview.spec.loader import load_spec

KINDS = [
    ["0", "1"],
    ["yes", "no", "Yes ", "NA"],
    ["a", "b", "c"],
    ["0.25", "0.5", "0.875", "1"],
    ["1,5", "2,25", "1.234", "7"],
    ["2024-01-05", "2024-02-06 10:00", "13/02/2024", "01/02/24"],
    ["train", "test"],
    [str(number) for number in range(-3, 40)],
]
USUAL = {"y": [KINDS[0], KINDS[0], KINDS[2]], "a": [KINDS[0], KINDS[3]]}
ODD = [
    "",
    " ",
    "?",
    "inf",
    "1e999",
    "-",
    "007",
    "12%",
    "$5",
    "Total",
    '"',
    "a\nb",
    "1" * 30,
    "é",
    "\u0663",
    "(",
    "1e-3%",
]
NAMES = ["c", "A", "", "id", "pred", "customer_id", "Y ", "b"]
KEYS = {
    "positive": ["yes", "1", "a"],
    "classes": [["0", "1"], ["a", "b", "c"]],
    "missing": [["1"], ["NA", "a"]],
    "decimal": [",", "."],
    "percent": ["fraction"],
    "date_format": ["%d/%m/%Y", "%Y", "%"],
    "separator": [";", "space"],
    "header": [False],
    "skip_rows": [0, 1, 99],
    "skip_after_header": [1, 99],
    "skip_footer": [0, 1, 99],
    **{role: ["a", "b"] for role in ("id", "group", "time", "weight")},
    **{role: [["a"], ["b", "y"]] for role in ("features", "exclude", "categorical", "numeric")},
}
MODELS = [{"type": "decision_tree"}, {"prediction": "a"}, {"probability": "a"}, {"score": "b"}]


@st.composite
def tables(draw):
    names = ["y", "a", "b", *draw(st.lists(st.sampled_from(NAMES), max_size=2, unique=True))]
    height, random = draw(st.sampled_from([30, 30, 30, 60, 12, 12, 3, 0])), draw(st.randoms(use_true_random=True))
    kinds = [random.choice(USUAL.get(name, KINDS) if random.random() < 0.85 else KINDS) for name in names]
    rows = [names, *([random.choice(kind) for kind in kinds] for _ in range(height))]
    for odd in draw(st.lists(st.sampled_from(ODD), max_size=2)):
        random.choice(rows[1:] or rows)[random.randrange(len(names))] = odd
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=draw(st.sampled_from(",;\t"))).writerows(rows)
    return buffer.getvalue().encode()


@st.composite
def specs(draw):
    keys = {key: draw(st.sampled_from(KEYS[key])) for key in draw(st.sets(st.sampled_from(list(KEYS)), max_size=2))}
    spec = {"task": draw(st.sampled_from(["classification", "regression"])), "data": {"target": "y", **keys}}
    spec["models"] = {"m": draw(st.sampled_from(MODELS if spec["task"] == "classification" else MODELS[:2]))}
    others = [{}, {"slices": ["b"]}, {"split": {"column": "b"}}, {"split": {"test_path": "other"}}]
    return spec | draw(st.sampled_from([*others, {"reference": {"path": "other"}}]))


def saved(folder, spec, table, other):
    Path(folder, "table").write_bytes(table)
    Path(folder, "other").write_bytes(other)
    spec["data"]["path"] = f"{folder}/table"
    for section, key in (("split", "test_path"), ("reference", "path")):
        if key in spec.get(section, ()):
            spec[section] = {key: f"{folder}/other"}
    return spec


@settings(max_examples=150)
@given(specs(), tables(), tables())
def test_any_table_ends_in_a_result_or_a_refusal(spec, table, other):
    with tempfile.TemporaryDirectory() as folder, suppress(InputError):
        data = review(saved(folder, spec, table, other), out=folder)[0]["data"]
        assert data["rows"] + sum(dropped["rows"] for dropped in data["dropped"]) == data["rows_read"]


@settings(max_examples=100)
@given(tables(), st.integers(0), st.binary(max_size=3), st.integers(0, 9))
def test_a_damaged_file_is_refused_or_gives_a_spec_that_loads(table, position, noise, lost):
    position %= len(table)
    with tempfile.TemporaryDirectory() as folder:
        path, output = Path(folder, "table"), Path(folder, "spec.yaml")
        path.write_bytes(table[:position] + noise + table[position + lost :])
        try:
            output.write_text(draft_spec(path, "y", output, positive=None, task=None, reading={}), encoding="utf-8")
        except InputError as error:
            assert str(error).strip()
        else:
            assert len(load_dataset(load_spec(output).spec, as_of=date.min)[0])


@given(
    st.lists(
        st.tuples(st.floats(-1e12, 1e12), st.text("ab,;\t\"' \n|", max_size=5).map("w{}w".format)),
        min_size=2,
        max_size=9,
    ),
    st.sampled_from(",;\t|"),
    st.sampled_from(["\n", "\r\n"]),
)
def test_what_is_saved_is_read(rows, separator, line_end):
    table = pl.DataFrame(rows, schema=["x", "text"], orient="row").with_columns(y=pl.int_range(pl.len()) % 2)
    with tempfile.TemporaryDirectory() as folder:
        table.write_csv(f"{folder}/table", separator=separator, line_terminator=line_end)
        data = {"path": f"{folder}/table", "target": "y", "features": ["x", "text"], "decimal": ".", "skip_footer": 0}
        settled = {"skip_after_header": 0, "quotes": True}
        spec = load_spec({"task": "regression", "data": data | settled, "models": {"m": MODELS[0]}})
        assert load_dataset(spec.spec, as_of=date.min)[0].table.rows() == rows
