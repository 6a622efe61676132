"""Weak segments, telling gaps, and the errors by input."""

import numpy as np
import polars as pl
import pytest
from explained import benchmark, blocks_of
from synthetic import scored_table


def reviewed(table, **keys):
    return benchmark.reviewed(table, {"probability": "p"}, **keys)


def flipped(table, where):
    return table | {
        "y": np.where(where & (np.random.default_rng(9).random(len(where)) < 0.5), 1 - table["y"], table["y"])
    }


@pytest.mark.parametrize("review", [benchmark.regression, benchmark.classification])
def test_a_planted_segment_is_found_and_measured_on_other_rows(review):
    result = review(0, segment="one category")
    segment, search = result.model.segments[0], result.model.segment_search
    assert segment.rule == "channel is broker"
    assert benchmark.warned_of(result) == ["channel"]
    assert result.light == "amber"
    assert (search.searched, search.measured) == (5_000, 5_000)
    assert 0.4 < segment.rows / segment.covers < 0.6
    assert segment.error_ratio.low < 2.1 < segment.error_ratio.high * 1.1


def test_rows_that_are_merely_hard_are_no_weak_segment():
    sound = [benchmark.regression(0, noise, rows=3_000) for noise in benchmark.NOISES]
    sound += [benchmark.classification(0, rows=4_000), benchmark.three_classes(0, rows=4_000)]
    assert not any(map(benchmark.warned_of, sound))
    assert {check.status for result in sound for check in result.checks if check.code == "weak-segment"} == {"passed"}


def test_probabilities_that_are_off_everywhere_are_no_weak_segment():
    table = scored_table(6_000)
    assert not reviewed(table | {"p": table["p"] ** 3 / (table["p"] ** 3 + (1 - table["p"]) ** 3)}).model.segments


def test_a_rule_reproduces_its_count_and_the_finding_links_to_a_chart():
    table = scored_table(4_000)
    result = reviewed(flipped(table, table["other"] > 1.3))
    segment = result.model.segments[0]
    assert segment.covers == (table["other"] >= float(segment.rule.removeprefix("other is ").split()[0])).sum()
    blocks = blocks_of(result)
    (notice,) = [block for block in blocks if getattr(block, "code", "") == "weak-segment"]
    (start,) = [at for at, block in enumerate(blocks) if getattr(block, "anchor", "") == notice.links[0][0]]
    panels = blocks[start + 2]
    assert "other" in [chart.title for chart in panels.charts]


def test_no_rule_names_a_person_or_rests_on_a_copy_of_the_outcome():
    table = scored_table(3_000)
    owner = np.random.default_rng(1).integers(12, size=3_000)
    table = flipped(table, owner == 3)
    table |= {"email": [f"user{at}@example.org" for at in owner], "loss": table["y"] * (100 + table["x"])}
    result = reviewed(table)
    assert "@example.org" not in result.to_json()
    assert not any("loss" in segment.columns for segment in result.model.segments)


def test_a_few_groups_with_bad_luck_are_no_weak_segment():
    draw = np.random.default_rng(0)
    patient = np.repeat(np.arange(30), 100)
    table = {"patient": patient, "age": draw.normal(size=30)[patient], "p": draw.normal(size=3_000)}
    table["y"] = table["p"] + draw.normal(size=30)[patient] + draw.normal(0, 0.2, 3_000)
    as_rows, as_groups = (
        benchmark.reviewed(table, {"prediction": "p"}, "regression", data={"target": "y", **more})
        for more in ({}, {"group": "patient"})
    )
    assert as_rows.model.segments
    assert not as_groups.model.segments


def test_a_gap_is_a_value():
    table = scored_table(3_000, share=-2.5)
    draw = np.random.default_rng(2)
    gap = draw.random(3_000) < np.where(table["y"], 0.5, 0.08)
    result = reviewed(table | {"ratio": pl.Series(np.where(gap, np.nan, draw.normal(size=3_000)), nan_to_null=True)})
    (finding,) = [finding for finding in result.findings if finding.code == "telling-gap"]
    assert f"{table['y'][gap].mean():.0%} of the outcomes" in finding.message
    missing = result.model.errors_by_input["ratio"].bands[-1]
    assert (missing.label, missing.rows) == ("(missing)", gap.sum())
    assert (missing.observed.value, missing.expected) == pytest.approx((table["y"][gap].mean(), table["p"][gap].mean()))
    assert result.model.segments[0].rule.startswith("ratio is missing")


@pytest.mark.parametrize("every", [2, 5_000])
def test_gaps_are_seen_however_they_are_spaced(every):
    table = scored_table(200_001, share=0)
    gap = (np.arange(200_001) % every == 1) & (table["y"] == 1)
    ratio = pl.Series(np.where(gap, np.nan, np.arange(len(gap)) % 7), nan_to_null=True)
    result = reviewed(table | {"ratio": ratio}, diagnostics={"segments": False})
    assert "telling-gap" in [finding.code for finding in result.findings]


def test_the_search_can_be_switched_off():
    result = reviewed(scored_table(500), diagnostics={"segments": False})
    assert [check.status for check in result.checks if check.code == "weak-segment"] == ["not_applicable"]


def test_bare_labels_warn_of_a_planted_segment_and_not_of_their_own_boundary():
    def severities(table):
        labels = {name: values for name, values in table.items() if name != "p"} | {"label": (table["p"] > 0.5) * 1}
        result = benchmark.reviewed(labels, {"prediction": "label"})
        return [(f.severity, f.columns) for f in result.findings if f.code == "weak-segment"]

    table = scored_table(4_000)
    assert severities(table) == [("info", ["x"])]
    assert severities(flipped(table, table["region"] == "east"))[0][0] == "warning"


def test_a_model_that_makes_no_mistakes_has_no_weak_segment():
    actual = np.arange(600) % 2
    inputs = 2.5 * actual + np.random.default_rng(0).normal(size=(12, 600))
    table = {f"x{at}": values for at, values in enumerate(inputs)} | {"y": actual}
    assert not benchmark.reviewed(table, {"type": "logistic_regression"}, cv={"folds": 2}).model.segments


def test_the_boundary_of_a_fully_grown_tree_is_only_a_note():
    draw = np.random.default_rng(0)
    x = draw.normal(size=3_000)
    table = {"x": x, "y": (x + draw.normal(0, 0.2, 3_000) > 0) * 1}
    result = benchmark.reviewed(table, {"type": "decision_tree"}, cv={"folds": 2})
    assert [f.severity for f in result.findings if f.code == "weak-segment"] == ["info"]


def test_bare_labels_warn_of_a_segment_in_an_input_that_only_nudges_them():
    draw = np.random.default_rng(0)
    x, region = draw.normal(size=6_000), draw.choice(list("NSEWC"), 6_000, p=[0.3, 0.3, 0.2, 0.15, 0.05])
    signal = x + 0.6 * (region == "S")
    table = {"x": x, "region": region, "label": (signal > 0) * 1, "y": (signal + draw.normal(0, 0.5, 6_000) > 0) * 1}
    assert all(each.may_be_hard for each in benchmark.reviewed(table, {"prediction": "label"}).model.segments)
    result = benchmark.reviewed(flipped(table, region == "C"), {"prediction": "label"})
    (finding,) = [f for f in result.findings if f.code == "weak-segment"]
    assert (finding.severity, finding.row, result.model.segments[0].rule) == ("warning", "region is C", "region is C")
    assert "weak too" not in finding.message


def test_rounding_is_no_weak_segment():
    table = scored_table(1_000)
    table |= {"p": table["x"], "y": np.where(table["region"] == "east", table["x"].round(7), table["x"].round(9))}
    assert not benchmark.reviewed(table, {"prediction": "p"}, "regression").model.segments


def test_scores_of_two_values_are_searched_without_a_threshold():
    table = scored_table(3_000)
    result = reviewed(table | {"p": np.where(table["p"] > 0.5, 0.8, 0.2)}, threshold="none")
    assert [f.severity for f in result.findings if f.code == "weak-segment"] == ["info"]
