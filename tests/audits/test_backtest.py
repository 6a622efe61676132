"""Actual against expected, its gate, and the samples side by side."""

import numpy as np
import polars as pl
import pytest
from helpers import review
from reported import report_of, tables_of
from scipy import stats
from sklearn.metrics import roc_auc_score
from synthetic import scored_spec, scored_table

from modelreview import InputError

GATE = {"backtest": "jeffreys", "min": 0.01}


def graded(*grades):
    """From each grade's name, rows, events and probability."""
    return {
        "rating": [name for name, rows, _, _ in grades for _ in range(rows)],
        "y": np.concatenate([np.arange(rows) < events for _, rows, events, _ in grades]).astype(int),
        "p": np.concatenate([np.full(rows, rate) for _, rows, _, rate in grades]),
    }


def run(table, out, **keys):
    result = review(scored_spec(**{"grades": {"column": "rating"}, **keys}), table, out=out)[0]
    return result["models"]["vendor"], next(iter(result["gates"]), None)


def test_grades_stand_in_order_with_their_tests(tmp_path):
    scale = [("low", 600, 70, 0.1), ("mid", 400, 40, 0.12), ("high", 474, 307, 0.5732)]
    model, gate = run(graded(*scale[::-1]), tmp_path, gates=[GATE])
    assert list(model["grades"]) == ["low", "mid", "high"]
    for name, rows, events, rate in scale:
        grade = model["grades"][name]
        assert (grade["rows"], grade["events"]) == (rows, events)
        assert [grade["expected"], grade["observed"], grade["ratio"]["value"], grade["p_value"]] == pytest.approx(
            [rate, events / rows, events / rows / rate, stats.beta.cdf(rate, events + 0.5, rows - events + 0.5)]
        )
    assert model["grades"]["high"]["p_value"] == pytest.approx(0.0005, abs=5e-5)
    assert [grade["light"] for grade in model["grades"].values()] == ["green", "green", "red"]
    seen = [count for _, rows, events, _ in scale for count in (events, rows - events)]
    expected = [rows * share for _, rows, _, rate in scale for share in (rate, 1 - rate)]
    pearson, backtest = stats.chisquare(seen, expected, ddof=2), model["backtest"]
    assert backtest["hosmer_lemeshow"] == pytest.approx({"statistic": pearson[0], "df": 3, "p_value": pearson[1]})
    assert backtest["concentration"] == pytest.approx(sum((rows / 1474) ** 2 for _, rows, _, _ in scale))
    assert backtest["inversions"] == [{"grades": ["low", "mid"], "beyond_chance": False}]
    assert (gate["status"], gate["failing"]) == ("fail", ["high"])


def test_a_stated_order_may_run_either_way_and_must_be_whole(tmp_path):
    table = graded(("1", 500, 150, 0.3), ("2", 500, 20, 0.2), ("10", 500, 60, 0.1))
    model, _ = run(table, tmp_path, grades={"column": "rating", "order": [1, 2, 10]})
    assert list(model["grades"]) == ["1", "2", "10"]
    assert model["backtest"]["inversions"] == [{"grades": ["2", "10"], "beyond_chance": True}]
    with pytest.raises(InputError, match="also has '10'"):
        run(table, tmp_path, grades={"column": "rating", "order": [1, 2]})


def test_grades_that_are_too_small_to_show_are_gated_together(tmp_path):
    small = [(f"small {at}", 9, 6, 0.3 + at / 1000) for at in range(20)]
    model, gate = run(graded(("large", 20_000, 1900, 0.1), *small), tmp_path, gates=[GATE])
    assert list(model["grades"]) == ["large"]
    assert model["backtest"]["overall"]["p_value"] > 0.5
    assert gate["status"] == "fail"
    assert "small 1" not in str(model)


@pytest.mark.parametrize(("rows", "firm"), [(200, False), (4000, True)])
def test_a_pass_is_firm_only_where_the_test_has_power(tmp_path, rows, firm):
    model, gate = run(graded(("A", rows, rows // 100, 0.01)), tmp_path, grades=None, gates=[GATE])
    assert (gate["status"], gate["firm"], bool(gate["untested"])) == ("pass", firm, not firm)
    assert model["backtest"]["overall"]["light"] == ("green" if firm else "grey")
    if not firm:
        needed, doubled = gate["rows_to_settle"], 0.02 / 1.01
        events = np.arange(needed)
        caught = stats.beta.cdf(0.01, events + 0.5, needed - events + 0.5) < 0.01
        assert stats.binom.pmf(events, needed, doubled)[caught].sum() == pytest.approx(0.85, abs=0.05)


def test_a_score_cannot_pass_a_back_test(tmp_path):
    model, gate = run(scored_table(), tmp_path, grades=5, gates=[GATE], models={"vendor": {"score": "x"}})
    assert [grade["rows"] for grade in model["grades"].values()] == [400] * 5
    assert (gate["status"], model["grades"]["Band 1"]["expected"]) == ("fail", None)


def test_the_size_of_the_weights_does_not_move_the_test(tmp_path):
    table = graded(("A", 500, 60, 0.1), ("B", 500, 100, 0.2)) | {"w": np.full(1000, 250.0)}
    model, _ = run(table, tmp_path, data={"target": "y", "weight": "w"})
    assert model["grades"]["A"]["p_value"] == pytest.approx(stats.beta.cdf(0.1, 60.5, 440.5))


def test_samples_under_their_own_names(tmp_path):
    table = scored_table(3000) | {"sample": np.repeat(["DEV", "OOS", "OOT"], 1000)}
    table["y"][2000:2500] = table["y"][2000:2500][::-1].copy()
    split = {"column": "sample", "train": ["DEV"], "test": ["OOS", "OOT"]}
    model, _ = run(table, tmp_path, grades=None, split=split)
    ginis = []
    for sample, name in zip(model["samples"], ["DEV", "OOS", "OOT"], strict=True):
        y, p = (table[column][table["sample"] == name] for column in "yp")
        ginis.append(2 * roc_auc_score(y, p) - 1)
        found = [sample["observed"], *(sample["metrics"][metric]["value"] for metric in ("gini", "ks"))]
        assert found == pytest.approx([y.mean(), ginis[-1], stats.ks_2samp(p[y == 1], p[y == 0]).statistic])
        assert (sample["name"], sample["rows"]) == (name, 1000)
    assert model["samples"][2]["fall"]["value"] == pytest.approx(ginis[0] - ginis[2])
    errors = [model["samples"][at]["metrics"]["gini"]["se"] for at in (0, 1)]
    assert model["samples"][1]["p_value"] == pytest.approx(
        stats.norm.sf(ginis[0] - ginis[1], scale=np.hypot(*errors)), abs=0.02
    )
    assert model["samples"][2]["p_value"] < 0.001
    assert model["train"]["gini"]["low"] < ginis[0] < model["train"]["gini"]["high"]


def test_a_tariff_in_bands_of_equal_exposure(tmp_path):
    generator = np.random.default_rng(0)
    price, w = generator.lognormal(5, 0.6, 4000), generator.uniform(0.2, 1, 4000)
    rival, y = price * generator.lognormal(0, 0.3, 4000), generator.gamma(generator.poisson(price / 1000), 1000)
    models = {"new": {"prediction": "price"}, "old": {"prediction": "rival"}}
    spec = {"task": "regression", "data": {"target": "y", "weight": "w"}, "models": models}
    found = review(spec, {"y": y, "w": w, "price": price, "rival": rival}, out=tmp_path)[0]["models"]
    grades = list(found["new"]["grades"].values())
    assert [grade["share"] for grade in grades] == pytest.approx([0.1] * 10, abs=1e-3)
    top = np.argsort(price)[-grades[-1]["rows"] :]
    assert grades[-1]["ratio"]["value"] == pytest.approx(w[top] @ y[top] / (w[top] @ price[top]))
    order, lorenz = np.argsort(price), found["new"]["charts"]["lorenz"]
    exposure, cost = (np.cumsum(each[order]) / each.sum() for each in (w, w * y))
    assert lorenz["y"][1:] == pytest.approx(np.interp(lorenz["x"][1:], exposure, cost), abs=1e-5)
    order, lift = np.argsort(price / rival), found["old"]["charts"]["double_lift"]
    first = order[np.cumsum(w[order]) <= w.sum() / 10]
    means = [np.average(values[first], weights=w[first]) for values in (y, price, rival)]
    assert [lift[line][0] for line in ("actual", "selected", "own")] == pytest.approx(means, rel=1e-4)


@pytest.mark.parametrize("rate", [0, 1e-6, 1e-4])
def test_a_grade_without_events_never_had_too_many(tmp_path, rate):
    model, gate = run(graded(("AAA", 15, 0, rate), ("B", 1000, 100, 0.1)), tmp_path, gates=[{**GATE, "warn": 0.05}])
    assert model["grades"]["AAA"]["p_value"] == pytest.approx(stats.beta.cdf(rate, 0.5, 15.5))
    assert (model["grades"]["AAA"]["light"], gate["status"], gate["warned"]) == ("grey", "pass", False)


def test_rows_without_a_grade_are_tested_apart_from_the_scale(tmp_path):
    table = graded(("A", 1000, 50, 0.05), ("B", 1000, 100, 0.1), (None, 60, 20, 0.05))
    model, gate = run(table, tmp_path, gates=[GATE])
    assert (model["backtest"]["pools"], gate["failing"]) == ({}, ["(missing)"])


def test_page_one_tells_a_red_grade_that_no_gate_is_about(tmp_path):
    table = graded(("A", 1000, 45, 0.02), ("B", 1000, 180, 0.2))
    folder = review(scored_spec(grades={"column": "rating"}), table, out=tmp_path)[1]
    assert "Grade A had more events than expected" in repr(report_of(folder).front)


def test_supplied_predictions_stand_beside_a_labelled_reference(tmp_path):
    earlier = scored_table()
    pl.DataFrame(earlier).write_csv(tmp_path / "earlier.csv")
    table = {name: values[:900] for name, values in earlier.items()}
    result, folder = review(scored_spec(reference={"path": str(tmp_path / "earlier.csv")}), table, out=tmp_path / "out")
    first, second = result["models"]["vendor"]["samples"]
    assert (first["name"], second["name"]) == ("Reference", "Test")
    assert first["metrics"]["gini"]["value"] == pytest.approx(2 * roc_auc_score(earlier["y"], earlier["p"]) - 1)
    assert "vendor in each sample" in tables_of(report_of(folder))


def test_a_recovery_leaves_a_tariff_a_tariff(tmp_path):
    price = np.linspace(50, 400, 1000)
    cost = np.where(np.arange(1000) % 10 == 9, 10 * price, 0)
    cost[0] = -300
    spec = {"task": "regression", "data": {"target": "y"}, "models": {"new": {"prediction": "p"}}, "metric": "gini"}
    result, folder = review(spec | {"metrics": ["actual_to_expected"]}, {"y": cost, "p": price}, out=tmp_path)
    half = result["models"]["new"]["charts"]["lorenz"]["y"][25]
    assert half == pytest.approx(cost[:500].sum() / cost.sum(), abs=1e-3)
    assert "In total, the actual y came to" in repr(report_of(folder).front)


@pytest.mark.parametrize(("events", "light"), [(20, "green"), (55, "amber")])
def test_a_grade_that_is_far_off_is_a_warning_even_without_a_gate(tmp_path, events, light):
    table = graded(("A", 2000, 10, 0.005), ("B", 1000, events, 0.02), ("C", 2000, 400, 0.2), ("D", 500, 300, 0.6))
    spec = scored_spec(grades={"column": "rating"}, gates=[{"metric": "gini", "min": 0.2}])
    result = review(spec | {"diagnostics": {"segments": False}}, table, out=tmp_path)[0]
    told = [finding["headline"] for finding in result["findings"] if finding["code"] == "miscalibrated"]
    assert (result["light"], told) == (light, ["The probabilities are too low in grade B."] * (light == "amber"))


@pytest.mark.parametrize("is_flat", [False, True])
def test_a_tariff_with_the_right_total_may_be_wrong_in_its_bands(tmp_path, is_flat):
    risk = np.geomspace(50, 400, 4000)
    table = {"y": np.where(np.arange(4000) % 10 == 5, 10 * risk, 0), "p": risk}
    if is_flat:
        table["p"] = risk.mean() + (risk - risk.mean()) / 5
    spec = {"task": "regression", "data": {"target": "y"}, "models": {"new": {"prediction": "p"}}}
    codes = [finding["code"] for finding in review(spec, table, out=tmp_path)[0]["findings"]]
    assert ("miscalibrated" in codes) == is_flat
