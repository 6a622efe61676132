"""Figures before the labels come, and why a figure fell."""

import runpy
from datetime import date

import numpy as np
import polars as pl
import pytest
from explained import benchmark, blocks_of
from helpers import ROOT
from sklearn.metrics import accuracy_score, f1_score, recall_score, roc_auc_score
from synthetic import scored_spec, scored_table

import modelreview
from modelreview.report.content.outline import build_report


def scored(rows, seed):
    return pl.DataFrame(scored_table(rows, seed))


def harder(rows=20_000, seed=1):
    return scored(rows, seed).filter(pl.col("x").is_between(-0.2, 1.2))


def reviewed(batch, reference, **keys):
    return benchmark.reviewed(batch, {"probability": "p"}, reference=reference, **keys)


def test_an_estimate_follows_a_shift_turns_the_light_amber_and_passes_no_gate():
    squared = pl.col("p") ** 2  # so that the scores must be calibrated first
    reference, batch = scored(8_000, 0).with_columns(squared), harder().with_columns(squared)
    result = reviewed(batch.drop("y"), reference, threshold=0.3)
    area, recall = result.model.estimated["roc_auc"], result.model.estimated["recall"]
    assert area.low < roc_auc_score(batch["y"], batch["p"]) < area.high < result.model.reference["roc_auc"].low
    assert recall.value == pytest.approx(recall_score(batch["y"], batch["p"] >= 0.3), abs=3 * recall.se)
    assert recall.high < result.model.reference["recall"].low
    assert "estimated-shortfall" in [finding.code for finding in result.findings]
    assert "related as they were" in " ".join(build_report(result).front.story)
    gated = reviewed(scored(2_000, 2).drop("y"), scored(2_000, 0), gates=[{"metric": "roc_auc", "min": 0.6}])
    assert gated.model.estimated["roc_auc"].low > 0.6
    assert gated.gates[0].status != "pass"
    assert "estimated-shortfall" not in [finding.code for finding in gated.findings]


def test_the_interval_covers_both_sampling_and_calibration():
    def width(rows, reference_rows):
        area = reviewed(scored(rows, 1).drop("y"), scored(reference_rows, 0)).model.estimated["roc_auc"]
        return area.high - area.low

    both_large = width(10_000, 10_000)
    assert width(400, 10_000) > 2.5 * both_large < width(10_000, 400)


def test_three_classes_with_weights_are_estimated():
    draw = np.random.default_rng(0)
    p = draw.dirichlet([0.6, 0.6, 0.6], 8_000)
    table = pl.DataFrame({"y": draw.multinomial(1, p).argmax(1), "a": p[:, 0], "b": p[:, 1], "c": p[:, 2]})
    table = table.with_columns(w=np.where(p.max(1) < 0.6, 5.0, 1))
    batch, labels = table[4_000:], p[4_000:].argmax(1)
    model = {"probability": {"0": "a", "1": "b", "2": "c"}}
    result = benchmark.reviewed(batch.drop("y"), model, reference=table[:4_000], data={"target": "y", "weight": "w"})
    accuracy, f1 = (result.model.estimated[name] for name in ("accuracy", "f1_macro"))
    assert accuracy.low < accuracy_score(batch["y"], labels, sample_weight=batch["w"]) < accuracy.high
    assert f1.low < f1_score(batch["y"], labels, average="macro", sample_weight=batch["w"]) < f1.high


def test_nothing_is_estimated_from_the_rows_that_trained_the_model():
    table = scored(600, 0).drop("p")
    batch = pl.concat([table, scored(100, 1).drop("p").with_columns(y=pl.lit(None, pl.Int64))])
    model = benchmark.reviewed(batch, {"type": "decision_tree"}, reference=table, cv={"folds": 2}).model
    assert not model.estimated
    assert "trained on" in model.estimation.reason


def test_an_estimate_is_set_against_the_real_figure(tmp_path):
    scored(3_000, 0).write_parquet(tmp_path / "reference.parquet")
    spec, batch = scored_spec(reference={"path": str(tmp_path / "reference.parquet")}), scored(2_000, 1)
    batch = batch.with_columns(pl.col("y").shuffle(0))
    for month, table in enumerate([batch.drop("y"), scored(2_000, 2), batch.reverse()], start=1):
        result = modelreview.run(spec, data=table, out=tmp_path / "out", as_of=date(2025, month, 1), formats=["json"])
    report = build_report(result)
    blocks = blocks_of(result)
    (table,) = [block for block in blocks if getattr(block, "title", "").startswith("Estimates against")]
    ((day, _, estimate, real, outcome),) = table.rows
    assert (day.text, outcome.text) == ("1 January 2025", "Outside the interval")
    assert estimate.raw.value > 0.75 > 0.55 > real.raw.value
    assert any(key.label == "Estimate" for chart in report.charts for key in chart.legend)


def test_a_shift_of_the_population_is_told_as_that():
    result = reviewed(harder(8_000), scored(5_000, 0))
    assert benchmark.told_causes(result) == ["population"]
    decline = result.model.decline
    assert decline.population.columns == ["x"]
    fall = decline.reference.value - decline.current.value
    assert decline.population.fall.value + decline.relationship.fall.value == pytest.approx(fall)


def test_a_change_of_the_relationship_is_told_as_that_in_regression_too():
    def table(seed, offset):
        rows = scored(2_000, seed)
        return rows.with_columns(p="x", y=pl.col("x") + pl.col("other") + offset * (pl.col("region") == "east")).drop(
            "other"
        )

    result = benchmark.reviewed(table(1, 2), {"prediction": "p"}, "regression", reference=table(0, 0))
    assert benchmark.told_causes(result) == ["relationship"]
    assert result.model.decline.relationship.columns == ["region"]
    surprise = result.model.decline.surprise
    assert (surprise.rule, surprise.observed - surprise.expected) == ("region is east", pytest.approx(2, abs=0.2))


def test_rows_of_a_new_kind_count_as_population():
    new = scored(1_000, 2).with_columns(pl.col("y").shuffle(0), region=pl.lit("overseas"))
    decline = reviewed(pl.concat([scored(2_000, 1), new]), scored(3_000, 0)).model.decline
    assert decline.population.columns == ["region"]
    assert decline.relationship.fall.low < 0 < decline.relationship.fall.high


def test_a_steady_model_has_no_decline():
    assert reviewed(scored(2_000, 1), scored(2_000, 0)).model.decline is None


def test_the_monthly_example_says_why_september_fails(tmp_path):
    runpy.run_path(str(ROOT / "specs/monthly-loans/make_loans.py"))["write_loans"](tmp_path)
    spec = ROOT / "specs/monthly-loans.yaml"
    result = modelreview.run(spec, data=tmp_path / "2025-09.csv", out=tmp_path / "out", formats=["json"])
    assert "because the outcome no longer follows income as it did" in " ".join(build_report(result).front.story)
    assert "income" in result.model.segments[0].columns


def test_estimates_on_census_data(shared_data):
    table = benchmark.scored_adults(shared_data / "adult.data", "logistic")
    estimate, reference, held, _ = benchmark.estimate_against_truth(table, 0, "50 hours or more")
    assert held
    assert estimate < reference / 3


def test_a_shortfall_in_a_part_of_the_batch_is_not_told_of_the_whole():
    batch = scored(3_000, 1).with_columns(y=pl.when(~pl.col("x").is_between(0, 0.8)).then("y"))
    result = reviewed(batch, scored(3_000, 0), gates=[{"metric": "roc_auc", "min": 0.75}])
    (finding,) = [finding for finding in result.findings if finding.code == "estimated-shortfall"]
    assert finding.headline.endswith("where outcomes are still to come.")
