import json
from datetime import date

import numpy as np
import polars as pl
import pytest
from helpers import review
from scipy.stats import ks_2samp
from synthetic import scored_spec, scored_table

from modelreview.analysis.drift.shift import Pair, design_effect, shift


def numbers(reference, current, role="feature"):
    return shift(Pair(role, *(pl.Series(v, dtype=pl.Float64, nan_to_null=True) for v in (reference, current))), 0.005)


def categories(reference, current, role="feature"):
    dtype = pl.Enum(sorted({*reference, *current} - {None}))
    return shift(Pair(role, pl.Series(reference, dtype=dtype), pl.Series(current, dtype=dtype)), 0.005)


def test_psi_and_distance_of_a_number():
    random = np.random.default_rng(0)
    reference, current = random.normal(size=5000), random.normal(0.6, 1.2, size=3000)
    edges = np.quantile(reference, np.arange(1, 10) / 10)
    before, now = (np.bincount(np.digitize(values, edges)) / len(values) for values in (reference, current))
    found = numbers(reference, current)
    assert found.psi == pytest.approx(((now - before) * np.log(now / before)).sum(), rel=0.03)
    assert found.distance == pytest.approx(ks_2samp(reference, current).statistic)
    assert found.status == "large"


def test_psi_of_a_category():
    found = categories(["a"] * 500 + ["b"] * 500, ["a"] * 800 + ["b"] * 200)
    assert (found.psi, found.distance) == pytest.approx((0.3 * np.log(1.6) - 0.3 * np.log(0.4), 0.3))


def test_new_and_rare_categories_are_counted_and_not_named():
    found = categories(["a"] * 500 + ["secret"] * 2, ["a"] * 300 + ["fresh"] * 200)
    assert (found.new_categories, found.new_category_share, found.status) == (1, 0.4, "large")
    assert [b.label for b in found.bins] == ["a", "(rare or new)"]


@pytest.mark.parametrize(("before", "now"), [(100, 100), (5000, 100), (100, 5000), (5000, 30)])
def test_few_rows_raise_no_false_alarm(before, now):
    random = np.random.default_rng(0)
    alarms = [numbers(random.normal(size=before), random.normal(size=now)).status != "stable" for _ in range(300)]
    assert np.mean(alarms) <= 0.01


def test_a_slight_shift_in_many_rows_is_no_alarm():
    random = np.random.default_rng(0)
    found = numbers(random.normal(size=300_000), random.normal(0.05, size=300_000))
    assert found.psi > found.noise
    assert found.status == "stable"


def test_rows_in_groups_are_noisier():
    random, group = np.random.default_rng(0), np.repeat(np.arange(200), 20)
    assert design_effect(pl.Series(random.normal(size=200)[group]), group) == pytest.approx(20, rel=0.05)
    assert design_effect(pl.Series(random.normal(size=4000)), group) < 1.2


def test_a_mostly_zero_column_and_rising_gaps_are_seen():
    random = np.random.default_rng(0)
    amounts = random.lognormal(size=2000)
    assert numbers(amounts * (random.random(2000) < 0.04), amounts * (random.random(2000) < 0.4)).status == "large"
    found = numbers(amounts, np.where(np.arange(2000) % 2, amounts, np.nan))
    assert (found.status, found.missing_current) == ("large", 0.5)


@pytest.fixture
def against(tmp_path):
    def drift(reference, current, **keys):
        pl.DataFrame(reference).write_csv(tmp_path / "reference.csv")
        pl.DataFrame(current).write_csv(tmp_path / "now.csv")
        spec = scored_spec(reference={"path": str(tmp_path / "reference.csv")}, **keys)
        spec["data"]["path"] = str(tmp_path / "now.csv")
        return review(spec, out=tmp_path / "out")[0]

    return drift


def test_inputs_scores_and_target_are_covered_and_the_shifted_input_is_named(against):
    now = scored_table(seed=1)
    result = against(scored_table(), now | {"other": now["other"] + 1})
    assert {name: (d["role"], d["status"]) for name, d in result["drift"].items()} == {
        "x": ("feature", "stable"),
        "other": ("feature", "large"),
        "region": ("feature", "stable"),
        "p": ("score", "stable"),
        "y": ("target", "stable"),
    }
    assert [f["columns"] for f in result["findings"] if f["code"] == "drift"] == [["other"]]


@pytest.mark.parametrize(("factor", "step", "told"), [(0.3, 0, "has changed in its spread"), (1, 0.6, "rose from")])
def test_the_mean_is_told_only_where_it_is_what_moved(against, factor, step, told):
    now = scored_table(seed=1)
    result = against(scored_table(), now | {"other": now["other"] * factor + step})
    assert f"other {told}" in next(f["message"] for f in result["findings"] if f["code"] == "drift")


def test_constant_stuck_and_emptied_columns(against):
    result = against(
        scored_table() | {"flag": [1] * 2000},
        scored_table(seed=1) | {"flag": [1] * 2000, "x": [0.5] * 2000, "other": [None] * 2000},
    )
    drift = result["drift"]
    assert (drift["flag"]["status"], drift["flag"]["psi"], drift["x"]["status"]) == ("not_testable", None, "large")
    assert (drift["other"]["status"], drift["other"]["missing_current"], drift["other"]["became_empty"]) == (
        "not_testable",
        1,
        True,
    )
    json.dumps(result, allow_nan=False)


def test_rows_without_a_label_count(against):
    now = scored_table(seed=1)
    waiting = np.arange(2000) >= 1000
    now |= {
        "other": now["other"] + 3 * waiting,
        "y": [None if late else int(y) for y, late in zip(now["y"], waiting, strict=True)],
    }
    result = against(scored_table(), now)
    assert (result["drift_basis"]["current_rows"], result["drift"]["other"]["status"]) == (2000, "large")


@pytest.mark.parametrize("model", [{"type": "decision_tree", "params": {"max_depth": 2}}, {"type": "knn"}])
def test_a_random_split_shows_no_drift_in_a_models_score(tmp_path, model):
    spec = scored_spec(diagnostics={"importance": False}) | {"models": {"model": model}}
    drift = review(spec, scored_table(5000), out=tmp_path)[0]["drift"]
    assert drift["score"]["role"] == "score"
    assert {d["status"] for d in drift.values()} == {"stable"}


def test_training_rows_do_not_dilute_a_shift_in_later_rows(against):
    before, later = scored_table(), scored_table(500, seed=1)
    later["other"] += 1
    both = {name: np.concatenate([before[name], later[name]]) for name in before} | {
        "part": ["train"] * 2000 + ["test"] * 500
    }
    other = against(before, both, split={"column": "part"})["drift"]["other"]
    assert (other["status"], other["mean_current"]) == ("large", pytest.approx(later["other"].mean()))


def test_an_input_that_is_gone_from_the_file_has_become_empty(against):
    now = {name: values for name, values in scored_table(seed=1).items() if name != "other"}
    assert against(scored_table(), now)["drift"]["other"]["became_empty"]


def test_a_batch_without_labels_gets_only_the_checks_that_need_none(against):
    checks = against(scored_table(), scored_table(seed=1) | {"y": [None] * 2000})["checks"]
    assert {check["code"]: check["status"] for check in checks if not check["reason"]} == {
        "drift": "passed",
        "estimated-shortfall": "passed",
    }
    assert {c["reason"] for c in checks if c["code"] != "stale-data"} == {None, "there are no labelled rows yet"}


@pytest.mark.parametrize("usual", [0, np.nan], ids=["zeros", "gaps"])
def test_values_apart_from_a_spike_are_tested(usual):
    random = np.random.default_rng(0)
    before, now = np.where(random.random((2, 3000)) < 0.94, usual, random.lognormal(3, 1, (2, 3000)))
    assert numbers(before, now).status == "stable"
    for factor in (100, 0.2):
        found = numbers(before, factor * now)
        assert (found.status, found.scope, found.psi > 1) == ("large", "apart", True)


@pytest.mark.parametrize("rows", [300, 5000])
def test_a_share_outside_the_range_is_tested(rows):
    before, now = np.random.default_rng(0).lognormal(10, 0.5, (2, rows))
    found = numbers(before, now * np.where(np.arange(rows) < 0.08 * rows, 1000, 1))
    assert (found.status, found.scope, found.outside_share) == ("large", "outside", pytest.approx(0.08, abs=0.01))
    assert found.psi > 0.25


def test_long_tails_spikes_and_many_categories_raise_no_false_alarm():
    random, alarms = np.random.default_rng(0), []
    for rows in [60, 400, 2000] * 30:
        tails = random.pareto(1, (2, rows)) * (random.random((2, rows)) < 0.3)
        towns = random.zipf(1.3, (2, rows)).astype(str).tolist()
        alarms += [numbers(*tails, role="target").has_moved, categories(*towns).has_moved]
    assert np.mean(alarms) <= 0.01


@pytest.mark.parametrize(("events", "status"), [(1500, "large"), (700, "moderate"), (560, "stable")])
def test_a_rare_outcomes_rate_is_tested(events, status):
    before, now = (["yes"] * count + ["no"] * (100_000 - count) for count in (500, events))
    found = categories(before, now, role="target")
    assert found.status == status
    assert status == "stable" or (found.rate.label, found.rate.reference, found.rate.current) == (
        "yes",
        0.005,
        events / 1e5,
    )


def test_many_categories_are_tested_and_all_new_ones_are_drift():
    before, now = np.random.default_rng(0).integers(400, size=(2, 2000))
    assert categories(before.astype(str).tolist(), now.astype(str).tolist()).status == "stable"
    found = categories(before.astype(str).tolist(), (now + 400).astype(str).tolist())
    assert (found.status, found.new_category_share) == ("large", 1)


@pytest.mark.parametrize("lacking", ["other", "p"])
def test_what_the_reference_lacks_is_named_and_fails_the_gate(against, lacking):
    reference = {name: values for name, values in scored_table().items() if name != lacking}
    data = {"target": "y", "features": ["x", "other"]}
    result = against(reference, scored_table(seed=1), data=data, gates=[{"drift": "psi", "max": 0.2}])
    assert [name for name, found in result["drift"].items() if found["untested"]] == [lacking]
    assert [f["columns"] for f in result["findings"] if f["code"] == "drift"] == [[lacking]]
    assert result["verdict"] == "fail"


def test_a_challengers_drift_is_only_a_note(against):
    before, now = scored_table(), scored_table(seed=1)
    models = {"vendor": {"probability": "p"}, "new": {"probability": "q"}}
    result = against(before | {"q": before["p"]}, now | {"q": now["p"] / 3}, models=models)
    assert (result["drift"]["p"]["model"], result["drift"]["q"]["model"]) == ("vendor", "new")
    assert [(f["columns"], f["severity"]) for f in result["findings"]] == [(["q"], "info")]


def test_a_time_split_guarantees_other_months_and_no_other_shift(tmp_path):
    day = pl.date_range(date(2023, 1, 1), date(2023, 12, 31), eager=True).gather(np.arange(3000) * 365 // 3000)
    month = day.dt.month().to_numpy()
    table = scored_table(3000) | {"day": day, "mm": month, "name": day.dt.strftime("%b"), "season": month % 12 // 3}
    table |= {"system": np.where(month > 10, "new", "old"), "other": table["other"] + 2 * (month > 10)}
    data = {"target": "y", "time": "day", "exclude": ["p"]}
    spec = scored_spec(data=data, diagnostics={"importance": False}) | {
        "models": {"m": {"type": "logistic_regression"}}
    }
    result = review(spec, table, out=tmp_path)[0]
    assert {name for name, found in result["drift"].items() if found["expected"]} == {"mm", "name", "season"}
    assert {name for f in result["findings"] for name in f["columns"]} - {"score"} == {"system", "other"}


def test_a_stray_cell_is_not_drift(against):
    cells = {"note": [1.0 if row == 7 else None for row in range(2000)]}
    result = against(scored_table() | cells, scored_table(seed=1) | {"note": [None] * 2000})
    assert result["findings"] == []
    assert not result["drift"]["note"]["untested"]


def test_no_personal_value_is_named(against):
    def mails(start):
        return {"contact": [f"user{start + row % 20}@example.org" for row in range(2000)]}

    result = against(scored_table() | mails(0), scored_table(seed=1) | mails(10))
    assert "example.org" not in json.dumps(result)
    assert result["drift"].get("contact", {"status": "large"})["status"] == "large"


def test_counted_rows_drift_as_their_records_do(against, monkeypatch):
    def cells(north):
        return {"region": ["north", "south"] * 2, "p": [0.3] * 4, "y": [0, 0, 1, 1], "n": [north, 700, north // 2, 350]}

    expanded = against(cells(700), cells(2800), data={"target": "y", "count": "n"})["drift"]["region"]
    monkeypatch.setattr("modelreview.data.counts.MOST_EXPANDED", 10)
    assert against(cells(700), cells(2800), data={"target": "y", "count": "n"})["drift"]["region"] == expanded
    assert expanded["psi"] == pytest.approx(0.3 * np.log(1.6) - 0.3 * np.log(0.4))
