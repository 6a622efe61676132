"""Each check finds its fault, and keeps quiet on sound data."""

import numpy as np
import polars as pl
import pytest
from checked import critical, inputs, joined, named, outcome, run_checked, trained
from synthetic import scored_spec, scored_table

from modelreview.core.errors import InputError


@pytest.fixture
def findings(tmp_path):
    return lambda spec, table=None: run_checked(spec, table, tmp_path)["findings"]


def test_a_mistyped_waiver_is_told(findings):
    with pytest.raises(InputError, match=r"waive\.target-leek.*Did you mean 'target-leak'"):
        findings(scored_spec(waive={"target-leek": {"reason": "Known."}}), scored_table())


@pytest.mark.parametrize("seed", range(3))
def test_sound_data_raises_nothing(findings, seed):
    assert findings(trained() | {"slices": ["region"]}, inputs(1500, seed)) == []
    assert findings(scored_spec(slices=["region", "other"]), scored_table(seed=seed)) == []


@pytest.mark.parametrize("turn", [lambda p: 1 - p, lambda p: np.maximum(p, 1 - p)], ids=["other class", "confidence"])
def test_score_inverted(findings, turn):
    table = scored_table()
    (found,) = named(findings(scored_spec(), table | {"p": turn(table["p"])}), "score-inverted")
    assert (found["columns"], found["severity"]) == (["p"], "critical")


def test_high_probabilities_of_a_common_class_are_not_inverted(findings):
    random = np.random.default_rng(0)
    p = random.uniform(0.7, 1, 2000)
    assert not critical(findings(scored_spec(), {"p": p, "y": random.random(2000) < p}))


@pytest.mark.parametrize(
    ("distort", "words"),
    [(lambda z: 2.5 * z, "too extreme"), (lambda z: z / 2.5, "too cautious"), (lambda z: z + 1, "too high")],
)
def test_miscalibrated(findings, distort, words):
    table = scored_table()
    p = 1 / (1 + np.exp(-distort(np.log(table["p"] / (1 - table["p"])))))
    assert words in named(findings(scored_spec(), table | {"p": p}), "miscalibrated")[0]["headline"]


def test_a_useless_model(findings):
    assert named(findings(scored_spec(), scored_table() | {"p": scored_table(seed=9)["p"]}), "no-better-than-baseline")


def test_other_models_do_not_weaken_the_lead_over_the_baseline(findings):
    table = scored_table(90, seed=3)
    table["p"] = 0.48 * table["p"] + 0.52 * scored_table(90, seed=9)["p"]
    rivals = {f"copy{number}": {"probability": "p"} for number in range(30)}
    assert not named(findings(scored_spec() | {"models": rivals}, table), "no-better-than-baseline")


def test_overfit(findings):
    assert named(findings(trained(model={"type": "decision_tree"}), inputs()), "overfit")


def test_a_small_test_of_a_rare_class(findings):
    assert {"small-test", "imbalance"} <= {f["code"] for f in findings(scored_spec(), scored_table(300, share=-4.2))}


def test_grid_edge_and_failed_fits(findings):
    model = {"type": "decision_tree", "tune": {"max_depth": [-10, 3], "min_samples_leaf": [140, 180, 200]}}
    found = findings(trained(model=model), inputs(1500))
    assert "max_depth = -10" in named(found, "fit-failed")[0]["message"]
    assert "min_samples_leaf" in named(found, "grid-edge")[0]["message"]


def test_an_unseen_category_is_counted_and_not_named(findings):
    table = inputs() | {"part": ["train"] * 500 + ["test"] * 100}
    table["region"] = [*table["region"][:-7], *["Atlantis"] * 7]
    (found,) = named(findings(trained() | {"split": {"column": "part"}}, table), "unseen-category")
    assert found["columns"] == ["region"]
    assert "7 of the 100" in found["message"]
    assert "Atlantis" not in found["message"]


@pytest.mark.parametrize(
    ("target", "expected"),
    [(lambda a, b: 2 * a + b, False), (lambda a, b: np.exp(a), True), (lambda a, b: 3 * a + b**2, True)],
    ids=["straight", "curved", "curved in a minor input"],
)
def test_residual_pattern(findings, target, expected):
    a, b, noise = np.random.default_rng(0).normal(size=(3, 2000))
    found = findings(trained("regression"), {"a": a, "b": b, "y": target(a, b) + 0.3 * noise})
    assert bool(named(found, "residual-pattern")) == expected


def test_weak_slice(findings):
    table = scored_table()
    table["p"] = np.where(table["region"] == "east", scored_table(seed=9)["p"], table["p"])
    (found,) = named(findings(scored_spec(slices=["region", "other"]), table), "weak-slice")
    assert (found["columns"], found["headline"]) == (["region"], "Weak where region is east.")


def test_many_equal_slices_are_not_weak(findings):
    table = scored_table(4000) | {"branch": [f"b{index % 80}" for index in range(4000)]}
    assert not named(findings(scored_spec(slices=["branch"]), table), "weak-slice")


def amounts(rows=6000, seed=0):
    """A tariff `p` that is right on average, for losses that are mostly zero."""
    random = np.random.default_rng(seed)
    p = random.lognormal(3, 0.8, rows)
    y = random.poisson(p / 150) * random.gamma(2, 75, rows)
    return {"region": random.choice(["north", "south", "east", "west"], rows), "p": p, "y": y}


def amounts_spec(**keys):
    return scored_spec(**keys) | {"task": "regression", "models": {"vendor": {"prediction": "p"}}}


def test_predictions_of_the_wrong_sign_are_worse_than_the_baseline(findings):
    x, noise = np.random.default_rng(0).normal(size=(2, 500))
    (found,) = named(findings(amounts_spec(), {"p": -x, "y": x + 0.5 * noise}), "worse-than-baseline")
    assert (found["severity"], found["evidence"]) == ("critical", "models")


def test_a_useful_model_that_loses_to_a_constant_is_not_critical(findings):
    assert not critical(findings(amounts_spec(metric="mae"), amounts()))
    found = findings(scored_spec(metric="accuracy", threshold=0.05), scored_table(share=-3))
    assert not critical(found)
    assert "worse than a guess" in named(found, "no-better-than-baseline")[0]["headline"]


def test_a_model_that_flags_nothing(tmp_path):
    table = scored_table(share=-3.5)
    table["p"] = table["p"].clip(max=0.45)
    result = run_checked(scored_spec(), table, tmp_path)
    assert named(result["findings"], "flags-none")[0]["severity"] == "warning"
    assert "min_recall" in outcome(result, "flags-none")["remedy"]
    assert outcome(run_checked(scored_spec(threshold=0.1), table, tmp_path), "flags-none")["status"] == "passed"


def labelled(table, chance):
    known = np.random.default_rng(3).random(len(table["y"])) < chance
    return table | {"y": [int(y) if is_known else None for y, is_known in zip(table["y"], known, strict=True)]}


@pytest.mark.parametrize("spec", [scored_spec(), trained(exclude=["p"])], ids=["supplied", "trained"])
def test_labels_that_came_for_the_flagged_rows(findings, spec):
    table = scored_table(6000)
    (found,) = named(findings(spec, labelled(table, np.where(table["p"] >= 0.5, 0.6, 0.02))), "selective-labels")
    assert found["severity"] == "critical"


def test_a_few_flagged_rows_that_never_get_a_label(findings):
    table = scored_table(6000, share=-4)
    assert critical(findings(scored_spec(), labelled(table, table["p"] < 0.5)))


@pytest.mark.parametrize(("chance", "expected"), [(0.95, []), (0.5, ["warning"]), (0.002, ["warning"])])
def test_labels_that_are_missing_at_random(findings, chance, expected):
    found = named(findings(scored_spec(), labelled(scored_table(3000), chance)), "selective-labels")
    assert [finding["severity"] for finding in found] == expected


def test_the_latest_rows_may_lack_labels_though_their_scores_differ(findings):
    table = joined(scored_table(), scored_table(300, seed=1, share=1), day=np.arange(2300))
    assert not critical(
        findings(scored_spec() | {"data": {"target": "y", "time": "day"}}, labelled(table, table["day"] < 2000))
    )


@pytest.mark.parametrize(
    ("rows", "factor", "expected"), [(10_000, 1.25, True), (400, 1.25, False), (200_000, 1.04, False)]
)
def test_more_events_than_expected_must_be_material_and_beyond_chance(findings, rows, factor, expected):
    random = np.random.default_rng(0)
    p = random.beta(2, 45, rows)
    assert (
        bool(named(findings(scored_spec(), {"p": p, "y": random.random(rows) < factor * p}), "miscalibrated"))
        == expected
    )


def test_one_miscalibrated_slice(findings):
    random = np.random.default_rng(0)
    p, region = random.beta(2, 60, 20_000), random.choice(["main", "other", "isles"], 20_000, p=[0.5, 0.45, 0.05])
    table = {"p": p, "region": region, "y": random.random(20_000) < np.where(region == "isles", 2.5 * p, 0.93 * p)}
    (found,) = named(findings(scored_spec(slices=["region"]), table), "miscalibrated")
    assert (found["headline"], found["row"]) == ("The probabilities are too low where region is isles.", "isles")


def test_a_shared_shock_is_not_miscalibration(findings):
    random, group = np.random.default_rng(4), np.arange(20_000) % 15
    p = random.beta(2, 10, 20_000)
    table = {"p": p, "firm": group, "y": random.random(20_000) < p * np.linspace(0.4, 1.9, 15)[group]}
    assert named(findings(scored_spec(), table), "miscalibrated")
    assert not named(findings(scored_spec() | {"data": {"target": "y", "group": "firm"}}, table), "miscalibrated")


def test_a_tariff_at_half_price(findings):
    table = amounts()
    assert not [f for f in findings(amounts_spec(slices=["region"]), table) if f["severity"] != "info"]
    assert "too low" in named(findings(amounts_spec(), table | {"p": table["p"] / 2}), "miscalibrated")[0]["headline"]


def test_a_slice_whose_losses_are_twice_those_predicted(findings):
    table = amounts()
    table["p"] = np.where(table["region"] == "east", table["p"] / 2, table["p"])
    (found,) = named(findings(amounts_spec(slices=["region"]), table), "weak-slice")
    assert (found["row"], found["message"][:4]) == ("east", "Bias")


def test_a_slice_with_equal_ranking_and_few_cases_caught(findings):
    table = joined(scored_table(), scored_table(seed=1))
    table["p"] = np.where(np.arange(4000) < 2000, table["p"], table["p"] ** 6)
    (found,) = named(findings(scored_spec(slices=["part"]), table), "weak-slice")
    assert (found["row"], found["message"][:6]) == ("test", "Recall")


@pytest.mark.parametrize(("shares", "severity"), [((-1, -5), "warning"), ((-1, 1), "info")])
def test_error_rates_that_follow_from_a_slices_risk_are_a_note_unless_few_are_caught(findings, shares, severity):
    table = joined(*(scored_table(4000, seed, share) for seed, share in enumerate(shares)))
    assert [f["severity"] for f in named(findings(scored_spec(slices=["part"]), table), "weak-slice")] == [severity]


def test_larger_amounts_have_larger_errors(findings):
    table = amounts()
    table |= {name: table[name] * np.where(table["region"] == "east", 3, 1) for name in ("p", "y")}
    found = named(findings(amounts_spec(slices=["region"], metric="mae"), table), "weak-slice")
    assert [(f["row"], f["severity"]) for f in found] == [("east", "info")]


def test_slices_that_are_too_small_are_said(tmp_path):
    table = scored_table() | {"branch": [f"b{index % 3 if index > 40 else index}" for index in range(2000)]}
    check = outcome(run_checked(scored_spec(slices=["branch"]), table, tmp_path), "weak-slice")
    assert (check["status"], check["untested"][0][:19]) == ("incomplete", "38 slices of branch")


def decayed(seed):
    table = scored_table(seed=seed)
    return table | {"p": 0.5 * table["p"] + 0.5 * scored_table(seed=seed + 9)["p"]}


def test_a_supplied_model_that_does_worse_than_on_its_training_rows(findings):
    (found,) = named(findings(scored_spec(split={"column": "part"}), joined(scored_table(), decayed(1))), "degraded")
    assert "training rows" in found["headline"]


def test_a_supplied_model_that_does_worse_than_on_the_reference(findings, tmp_path):
    pl.DataFrame(scored_table()).write_csv(tmp_path / "reference.csv")
    spec = scored_spec(reference={"path": str(tmp_path / "reference.csv")})
    assert named(findings(spec, decayed(1)), "degraded")
    assert findings(spec, scored_table(seed=1)) == []


def test_a_trained_model_that_does_worse_on_later_rows(findings):
    table = joined(
        inputs(2000), inputs(1000, seed=1) | {"x": inputs(1000, seed=2)["x"] + inputs(1000, seed=1)["x"] / 2}
    )
    assert named(findings(trained() | {"split": {"column": "part"}}, table), "degraded")


def test_skewed_noise_of_mean_zero_is_no_pattern(findings):
    random = np.random.default_rng(0)
    age = random.uniform(18, 80, 4000)
    noise = (random.exponential(size=4000) - 1) * np.where(age > 50, 30, 3)
    found = named(findings(trained("regression"), {"age": age, "y": 2 * age + noise}), "residual-pattern")
    assert [finding["severity"] for finding in found] in ([], ["info"])
