"""Which columns are features, and which are ids that repeat."""

import numpy as np
import polars as pl
import pytest

from modelreview.data import features

ROWS = 400
random = np.random.default_rng(0)
BASE = {"signal": random.normal(size=ROWS), "y": np.repeat([0, 1], ROWS // 2)}
WORDS = ["late", "paid", "called", "twice", "about", "the", "fee", "and", "never", "wrote", "back"]


def unique(low, high):
    return low + random.choice(high - low, ROWS, replace=False)


LEFT_OUT = {
    "n": (np.arange(ROWS), features.COUNTER),
    "down": (np.arange(ROWS)[::-1] + 5000, features.COUNTER),
    "shuffled": (random.permutation(ROWS), features.COUNTER),
    "filtered": (np.sort(unique(0, 900)), features.COUNTER),
    "restarting": (np.arange(ROWS) % 250, features.COUNTER),
    "acct": (np.sort(unique(10**7, 10**8)), features.COUNTER),
    "loanID": (unique(1, 10**9), features.ID),
    "invoice_no": (unique(10**6, 10**7), features.ID),
    "token": ([f"{number:x}z" for number in unique(0, 10**9)], features.ID),
    "story": ([" ".join(random.choice(WORDS, 7)) for _ in range(ROWS)], features.FREE_TEXT),
    "patient": (np.arange(ROWS) % 25, features.REPEATED_ID),
    "site": (["Leeds"] * ROWS, features.CONSTANT),
    "blank": ([None] * ROWS, features.EMPTY),
}
KEPT = {
    "x": unique(20_000, 5_000_000),
    "sorted amounts": np.sort(unique(100, 5_000_000)),
    "year": np.arange(1600, 1600 + ROWS),
    "reynolds number": unique(500, 10**6),
    "spaced": np.linspace(0, 1, ROWS),
    "hr": np.arange(ROWS) % 24,
    "flag": ["Y", None] * (ROWS // 2),
    "postcode": [f"AB{number % 120}" for number in range(ROWS)],
    "region_id": random.integers(1, 30, ROWS),
    "store_id": random.integers(1, 12, ROWS),
    "subject": random.choice(WORDS, ROWS),
    "customer": random.choice(["new", "old"], ROWS),
    "found": [int(number) if number < 100 else None for number in random.permutation(ROWS)],
}


@pytest.mark.parametrize("name", LEFT_OUT)
def test_left_out_with_the_reason_unless_listed(name, load):
    values, reason = LEFT_OUT[name]
    dataset, summary = load({name: values, **BASE})
    assert dataset.features == ("signal",)
    assert [(left.column, left.reason) for left in summary.left_out] == [(name, reason)]
    assert load({name: values, **BASE}, features=["signal", name])[0].features == ("signal", name)


def test_measurements_and_ordinary_categories_are_features(load):
    dataset = load({**KEPT, **BASE})[0]
    assert dataset.features == (*KEPT, "signal")
    assert not dataset.repeated_ids


def test_a_declared_type_makes_a_feature(load):
    table = {"n": LEFT_OUT["n"][0], "token": LEFT_OUT["token"][0], **BASE}
    dataset = load(table, numeric=["n"], categorical=["token"])[0]
    assert [dataset.kind(name) for name in dataset.features] == ["number", "category", "number"]


@pytest.mark.parametrize("keys", [{}, {"exclude": ["customer_id"]}, {"features": ["signal"]}, {"id": "customer_id"}])
def test_a_repeated_id_is_seen_even_when_it_is_no_feature(keys, load):
    table = {"customer_id": [None, *(f"C{number // 4}" for number in range(1, ROWS))], **BASE}
    groups = load(table, **keys)[0].repeated_ids["customer_id"]
    assert groups.tolist() == [-1, *(number // 4 for number in range(1, ROWS))]
    assert not load({**table, "customer_id": np.arange(ROWS) // 4}, group="customer_id")[0].repeated_ids


def test_roles_and_predictions_are_no_features(load, refusal):
    noise = {name: random.random(ROWS) for name in ("w", "t", "p")}
    table = {**noise, "g": np.arange(ROWS) % 7, "part": ["train", "test"] * (ROWS // 2), **BASE}
    spec = {"models": {"m": {"type": "knn"}, "old": {"probability": "p"}}, "split": {"column": "part"}}
    roles = {"weight": "w", "time": "t", "group": "g"}
    assert load(table, spec=spec, **roles)[0].features == ("signal",)
    assert load(table, spec=spec, features=["p"], **roles)[0].features == ("p",)
    assert "'y' is the target column, which is never a feature" in refusal(table, features=["y", "signal"])


def test_nothing_left_to_learn_from(refusal):
    assert "'n' is left out: it is a row counter" in refusal({"n": np.arange(ROWS), "y": BASE["y"]})


def test_drift_can_see_columns_that_are_empty_constant_or_gone(load, save):
    earlier = {"a": random.random(ROWS), "b": ["u", "v"] * (ROWS // 2), "gone": random.random(ROWS)}
    rest = {"p": random.random(ROWS), **BASE}
    spec = {"models": {"m": {"probability": "p"}}, "reference": {"path": save({**earlier, "n": range(ROWS), **rest})}}
    table = {"a": [None] * ROWS, "b": ["u"] * ROWS, **rest}
    dataset = load(table, spec=spec)[0]
    assert dataset.idle == ("a", "b", "gone")
    assert dataset.table["gone"].null_count() == ROWS
    assert dataset.reference.table["a"].to_list() == earlier["a"].tolist()
    assert load(table, spec=spec, exclude=["gone"])[0].idle == ("a", "b")


@pytest.mark.parametrize("as_file", [False, True])
def test_a_large_table_is_judged_on_whole_columns(as_file, load, save):
    rows = np.arange(60_000)
    table = pl.DataFrame({"n": rows, "y": rows % 2}).select(
        "y",
        token=pl.format("token-{}", "n"),
        customer_id=pl.format("customer-{}", pl.col("n") % 20_000),
        size=pl.format("{}.5e10", "n"),
        shop=pl.format("shop-{}", pl.col("n") % 300),
    )
    dataset, summary = load(save(table.write_csv()) if as_file else table)
    assert [left.reason for left in summary.left_out] == [features.ID, features.REPEATED_ID]
    assert dataset.table["size"][1] == 1.5e10
    assert dataset.table["shop"].to_list() == table["shop"].to_list()
    assert (dataset.repeated_ids["customer_id"] == rows % 20_000).all()
