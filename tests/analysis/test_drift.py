import json

import numpy as np
import polars as pl
import pytest
from helpers import review
from scipy.stats import ks_2samp
from synthetic import scored_spec, scored_table

from modelreview.analysis.drift.shift import design_effect, shift


def numbers(reference, current, alpha=0.005, **options):
    return shift(
        "feature", *(pl.Series(v, dtype=pl.Float64, nan_to_null=True) for v in (reference, current)), alpha, **options
    )


def categories(reference, current):
    dtype = pl.Enum(sorted({*reference, *current} - {None}))
    return shift("feature", pl.Series(reference, dtype=dtype), pl.Series(current, dtype=dtype), 0.005)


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


def test_a_batch_without_labels_is_checked_for_drift_alone(against):
    checks = against(scored_table(), scored_table(seed=1) | {"y": [None] * 2000})["checks"]
    assert {check["code"]: check["status"] for check in checks if not check["reason"]} == {"drift": "passed"}
    assert {check["reason"] for check in checks} == {None, "there are no labelled rows yet"}
