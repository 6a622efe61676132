"""Reviews whose gates pass on evidence that is thinner than it looks. The data is synthetic."""

import numpy as np
import polars as pl
import pytest

import modelreview

AUC = {"metric": "roc_auc", "min": 0.7}
QUICK = {"importance": False, "effects": False, "segments": False}


def scored(rows=2000, seed=0, strength=1.5):
    random = np.random.default_rng(seed)
    x = random.normal(size=rows)
    p = 1 / (1 + np.exp(1 - strength * x))
    region = random.choice(["north", "south", "west"], rows, p=[0.45, 0.45, 0.1])
    return pl.DataFrame({"x": x, "region": region, "p": p, "y": (random.random(rows) < p).astype(int)})


@pytest.fixture
def review(tmp_path):
    def run(table, *gates, data=None, as_of=None, **keys):
        spec = {"task": "classification", "models": {"m": {"probability": "p"}}, "diagnostics": QUICK} | keys
        spec |= {"data": {"target": "y", **(data or {})}, "gates": list(gates or [AUC])}
        return modelreview.run(spec, data=table, out=tmp_path / "runs", formats=["md"], jobs=1, as_of=as_of)

    return run


def warned(review, code):
    """The headlines of its warnings, which alone keep a pass from green."""
    assert review.verdict == "pass"
    return " ".join(f.headline for f in review.findings if (f.code, f.severity) == (code, "warning"))


def page(review):
    return (review.folder / "report.md").read_text(encoding="utf-8")


def test_a_threshold_that_flags_every_row(review):
    gate = {"metric": "recall", "min": 0.85}
    assert "every row" in warned(review(scored(), gate, threshold=0.005), "flags-none")
    assert review(scored(), gate, threshold=0.1).light == "green"


def test_a_class_that_is_never_predicted(review):
    table = scored().with_columns(y=pl.col("region"), p=pl.col("region").replace("west", "north"))
    found = review(table, {"metric": "accuracy", "min": 0.8}, models={"m": {"prediction": "p"}})
    assert "never predicts 'west'" in warned(found, "flags-none")


@pytest.mark.parametrize(
    ("change", "data", "code"),
    [
        ({"y": pl.when(pl.col("region") != "west").then("y")}, {}, "selective-labels"),
        ({"w": (pl.col("region") != "west").cast(float)}, {"weight": "w"}, "weak-slice"),
    ],
)
def test_a_slice_that_no_gate_sees(review, change, data, code):
    found = review(scored().with_columns(**change), AUC | {"each": "region"}, data=data)
    assert "where region is west" in warned(found, code)


def test_slices_that_are_nearly_all_too_small(review):
    table = scored().with_columns(branch=pl.format("b{}", pl.int_range(2000) // 8))
    assert "too small to test" in warned(review(table, slices=["branch"]), "weak-slice")


def test_a_model_that_broke_in_the_latest_month(review):
    table = scored(4000).with_columns(day=pl.date(2025, pl.int_range(4000) // 400 + 1, 15))
    broken = table.with_columns(p=pl.when(pl.col("day").dt.month() == 10).then(pl.col("p").reverse()).otherwise("p"))
    data = {"time": "day", "period": "month"}
    assert "latest month" in warned(review(broken, data=data), "weak-slice")
    assert review(table, data=data).light == "green"


def test_rows_that_a_join_has_multiplied(review):
    assert "repeat each other" in warned(review(pl.concat([scored(300)] * 5)), "small-test")
    for decimals in (1, 2, 3):
        assert review(scored().with_columns(pl.col("p").round(decimals))).light == "green"


@pytest.mark.parametrize(
    ("role", "column"),
    [("weight", np.where(np.arange(2000) < 30, 1, 1e-4)), ("group", (np.arange(2000) - 1900).clip(0))],
)
def test_a_few_rows_or_groups_that_outweigh_the_rest(review, role, column):
    found = review(scored().with_columns(z=column), {"metric": "accuracy", "min": 0.3}, data={role: "z"})
    assert warned(found, "small-test")


def test_a_reference_that_is_the_data_or_tiny(review, tmp_path):
    path = tmp_path / "reference.parquet"
    gates = {"drift": "psi", "max": 0.2}, {"metric": "roc_auc", "max_decline": 0.1, "since": "reference"}
    scored().write_parquet(path)
    itself = review(scored(), *gates, reference={"path": str(path)})
    assert (itself.verdict, [gate.firm for gate in itself.gates]) == ("pass", [False, False])
    assert review(scored(seed=1), *gates, reference={"path": str(path)}).light == "green"
    scored(12).write_parquet(path)
    assert "too small" in warned(review(scored(seed=1), reference={"path": str(path)}), "drift")


def test_a_near_perfect_score_from_unknown_inputs(review):
    noise = np.random.default_rng(1).normal(0, 0.21, 2000)
    table = scored().select("y", p=pl.col("y") + noise)
    assert "could not be checked" in warned(review(table, models={"m": {"score": "p"}}), "too-good")


def test_a_rescaled_copy_of_a_target_that_honest_inputs_mostly_explain(review):
    x, error, noise = np.random.default_rng(0).normal(size=(3, 1000))
    y = 10 * x + 4 * error
    keys = {"task": "regression", "models": {"m": {"type": "ridge"}}, "cv": {"folds": 2}}
    table, gate = pl.DataFrame({"x": x, "gross": 1.2 * y + 0.5 * noise, "y": y}), {"metric": "r2", "min": 0.6}
    assert "gross" in warned(review(table, gate, **keys), "too-good")
    assert review(table.drop("gross"), gate, **keys).light == "green"


def test_sign_off_waits_for_a_loosened_limit_and_a_pressing_issue(review):
    review(scored(), AUC | {"min": 0.9}, as_of="2025-01-28")
    about = {"issues": [{"text": "Check the population.", "severity": "high"}]}
    told = page(review(scored(seed=1), as_of="2025-02-28", about=about))
    assert "Confirm that the looser requirements are agreed and settle the pressing issue, then put" in told


def test_a_moved_threshold_is_told_beside_a_decline(review):
    gate = {"metric": "recall", "max_decline": 0.05}
    review(scored(), gate, as_of="2025-01-28")
    assert "threshold was changed" in page(review(scored(seed=1), gate, as_of="2025-02-28", threshold=0.2))


def test_a_tie_does_not_beat_its_rival(review):
    models = {"m": {"probability": "p"}, "old": {"probability": "p"}}
    assert review(scored(), {"metric": "brier", "beats": "old"}, models=models).verdict == "fail"


def test_a_changed_relationship_calls_for_retraining(review, tmp_path):
    scored(4000).write_parquet(path := tmp_path / "reference.parquet")
    now = scored(4000, 1).with_columns(y=pl.when(region="north").then(pl.col("y").reverse()).otherwise("y"))
    found = review(now, AUC | {"min": 0.78}, reference={"path": str(path)}, diagnostics={})
    assert "Retrain it on recent rows" in page(found)
