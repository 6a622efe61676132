"""Keys that change which records count: count, outcome_days, recode and named samples."""

from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from helpers import review

from modelreview.data import counts

GIVEN = {"models": {"m": {"probability": "p"}}}
random = np.random.default_rng(0)
P = random.integers(1, 10, 3_000) / 10
FULL = pl.DataFrame({"shop": random.choice([*"abc"], 3_000), "p": P, "y": (random.random(3_000) < P) * 1})
FULL = FULL.sort(pl.all())
GROUPED = FULL.group_by(pl.all(), maintain_order=True).len("n")


def reviewed(table, folder, models=GIVEN, **data):
    spec = {"task": "classification", "data": {"target": "y", **data}, "slices": ["shop"], **models}
    return review(spec, table, out=folder)[0]


@pytest.mark.parametrize("models", [GIVEN, {"models": {"m": {"type": "decision_tree"}}, "cv": {"folds": 2}}])
def test_counts_give_the_expanded_rows_own_review(models, tmp_path):
    full, grouped = reviewed(FULL, tmp_path / "a", models), reviewed(GROUPED, tmp_path / "b", models, count="n")
    assert grouped["models"]["m"]["test"] == full["models"]["m"]["test"]
    assert grouped["models"]["m"]["slices"] == full["models"]["m"]["slices"]
    assert (grouped["data"]["rows"], grouped["method"]["parts"]) == (3_000, full["method"]["parts"])


def test_huge_counts_are_not_expanded(load, save):
    table = {"p": [0.2, 0.7, 0.4, 0.9], "x": [1.5, None, 2.5, 3.5], "y": [0, 1, 1, None], "n": [10**9, 5, 0, 7]}
    spec = GIVEN | {"reference": {"path": save(table)}}
    dataset, summary = load(table | {"w": [2, 3, 1, 1]}, spec=spec, count="n", weight="w")
    assert (dataset.row.tolist(), dataset.count.tolist(), dataset.weight.tolist()) == ([0, 1], [10**9, 5], [2e9, 15])
    assert (summary.rows, summary.unlabelled, summary.rows_read) == (10**9 + 5, 7, 10**9 + 12)
    assert (summary.columns["x"].missing, dataset.reference.records) == (5, 10**9 + 12)
    assert summary.columns["x"].missing_weight == pytest.approx(15 / (2e9 + 15))


def test_records_that_must_be_dealt_are_expanded_or_refused(load, refusal, monkeypatch):
    monkeypatch.setattr(counts, "MOST_EXPANDED", 0)
    assert len(load(GROUPED, count="n")[0]) == len(load(GROUPED, count="n", spec=GIVEN | {"split": {}})[0]) == 3_000
    assert "can be dealt" in refusal(GROUPED.with_columns(pl.col("n") * 10**6), count="n")


@pytest.mark.parametrize(("cell", "told"), [(1.5, "1.5 is no count"), (-1.0, "-1 is no count"), (None, "is missing")])
def test_a_count_is_a_whole_number(cell, told, refusal):
    message = refusal({"p": [0.2, 0.7], "y": [0, 1], "n": [2.0, cell]}, spec=GIVEN, count="n")
    assert ("row 2, column 'n'" in message, told in message) == (True, True)


def test_young_rows_have_no_outcome_whatever_they_say(load, refusal, save):
    as_of = date(2025, 6, 30)
    days = [as_of - timedelta(age) for age in (400, 366, 365, 364, 0, 500)]
    table = {"day": days, "p": [0.1, 0.2, 0.3, 0.4, 0.5, 0.6], "y": ["no", "yes", "no", "no", "open", None]}
    spec = GIVEN | {"reference": {"path": save(table)}}
    dataset, summary = load(table, spec=spec, time="day", outcome_days=365, as_of=as_of)
    assert (dataset.row.tolist(), dataset.classes) == ([0, 1, 2], ("no", "yes"))
    assert (summary.waiting, summary.unlabelled, dataset.waiting.tolist()) == (2, 3, [True, True, False])
    assert dataset.reference.target.tolist() == [0, 1, 0, -1, -1, -1]
    assert (load(table, spec=GIVEN, time="day", outcome_days=999)[1].waiting) == 6
    assert "no row is old enough" in refusal(table, time="day", outcome_days=999)
    assert "needs a column in 'time'" in refusal(table, outcome_days=5)


def test_recode_joins_spellings_in_labels_and_predictions(load, refusal, save):
    train = save({"x": [0.5, 1.5], "y": ["<=50K", ">50K"], "q": ["<=50K", ">50K"]}, "train.csv")
    test = save({"x": [0.5, 1.5], "y": [">50K.", "<=50K."], "q": [">50K.", ">50K"]})
    spec = {"split": {"test_path": test}, "models": {"m": {"prediction": "q"}}}
    assert 'data.recode, as in {"<=50K.": "<=50K", ">50K.": ">50K"}' in refusal(train, spec=spec, positive=">50K")
    dataset = load(train, spec=spec, positive=">50K", recode={">50K.": ">50K", "<=50K.": "<=50K"})[0]
    assert (dataset.target.tolist(), dataset.outputs["m"].predicted.tolist()) == ([0, 1, 1, 0], [0, 1, 1, 1])


SAMPLES = {"sample": ["DEV", "OOT", "ITV", "dev"], "p": [0.1, 0.2, 0.3, 0.4], "y": [0, 1, 0, 1]}


@pytest.mark.parametrize(
    ("lists", "parts", "samples"),
    [
        ({"train": ["DEV"], "test": ["OOT"]}, [0, 2, 0], {"train": ["DEV"], "test": ["OOT"]}),
        ({"test": ["oot"]}, [0, 2, 0, 0], {"train": ["DEV", "ITV"], "test": ["OOT"]}),
        ({"train": ["DEV"]}, [0, 2, 2, 0], {"train": ["DEV"], "test": ["ITV", "OOT"]}),
        (
            {"train": ["DEV"], "validation": ["ITV"]},
            [0, 2, 1, 0],
            {"train": ["DEV"], "validation": ["ITV"], "test": ["OOT"]},
        ),
    ],
)
def test_samples_keep_the_files_names(lists, parts, samples, load):
    dataset, summary = load(SAMPLES, spec=GIVEN | {"split": {"column": "sample", **lists}})
    assert (dataset.stated_part.tolist(), summary.samples) == (parts, samples)
    assert (len(dataset.outputs["m"].score), sum(left.rows for left in summary.dropped)) == (len(parts), 4 - len(parts))


@pytest.mark.parametrize(
    ("lists", "told"),
    [({}, "split.train"), ({"test": ["OTT"]}, "no row has 'OTT'"), ({"train": ["DEV"], "test": ["dev"]}, "two parts")],
)
def test_unclear_samples(lists, told, refusal):
    assert told in refusal(SAMPLES, spec=GIVEN | {"split": {"column": "sample", **lists}})


def test_free_text_stays_text(load, refusal):
    table = {"note": ["Call me", "call ME", None, "12"], "y": [0, 1, 0, 1]}
    dataset, summary = load(table, text=["note"])
    assert (dataset.text, dataset.table["note"].to_list()) == (("note",), table["note"])
    assert (summary.columns["note"].kind, dataset.may_name("note")) == ("text", False)
    assert "Did you mean 'note'" in refusal(table, text=["nose"])
