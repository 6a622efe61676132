"""Each check finds its fault, and keeps quiet on sound data."""

from datetime import date, timedelta

import numpy as np
import pytest
from helpers import review
from synthetic import scored_spec, scored_table

from modelreview.core.errors import InputError

ROWS = 600


@pytest.fixture
def findings(tmp_path):
    def found(spec, table=None):
        result, _ = review(spec, table, out=tmp_path, cache=False)
        statuses = {check["code"]: check["status"] for check in result["checks"]}
        assert {code for code in statuses if statuses[code] == "found"} == {f["code"] for f in result["findings"]}
        return result["findings"]

    return found


def trained(task="classification", model=None, **data):
    model = model or {"type": "logistic_regression" if task == "classification" else "ridge"}
    return {
        "task": task,
        "data": {"target": "y", **data},
        "models": {"model": model},
        "cv": {"folds": 2},
        "diagnostics": {"importance": False},
    }


def inputs(rows=ROWS, seed=0):
    return {name: values for name, values in scored_table(rows, seed).items() if name != "p"}


def named(findings, code):
    return [finding for finding in findings if finding["code"] == code]


def leaking(findings):
    return {column for finding in named(findings, "target-leak") for column in finding["columns"]}


def critical(findings):
    return [finding["message"] for finding in findings if finding["severity"] == "critical"]


def test_a_mistyped_waiver_is_told(findings):
    with pytest.raises(InputError, match=r"waive\.target-leek.*Did you mean 'target-leak'"):
        findings(scored_spec(waive={"target-leek": {"reason": "Known."}}), scored_table())


@pytest.mark.parametrize("seed", range(3))
def test_sound_data_raises_nothing(findings, seed):
    assert findings(trained() | {"slices": ["region"]}, inputs(1500, seed)) == []
    assert findings(scored_spec(slices=["region", "other"]), scored_table(seed=seed)) == []


LEAKS = {
    "copy": lambda y, random: np.where(y == 1, "closed", "open"),
    "copy with slips": lambda y, random: np.where(random.random(len(y)) < 0.02, 1 - y, y),
    "copy with noise": lambda y, random: y + random.normal(0, 0.1, len(y)),
    "amount that only positives have": lambda y, random: y * random.lognormal(5, 1, len(y)),
    "gaps": lambda y, random: np.where(y == 1, random.normal(size=len(y)), np.nan),
    "gaps for some positives": lambda y, random: np.where(
        y * random.random(len(y)) > 0.6, random.normal(size=len(y)), np.nan
    ),
}


@pytest.mark.parametrize("kind", LEAKS)
def test_target_leak(findings, kind):
    table = inputs()
    found = findings(trained(), table | {"after": LEAKS[kind](table["y"], np.random.default_rng(1))})
    assert leaking(found) == {"after"}
    assert found[0]["severity"] == "critical"


@pytest.mark.parametrize("separation", [4, 8])
def test_easy_data_is_not_a_leak(findings, separation):
    random = np.random.default_rng(0)
    y = np.arange(ROWS) * 2 // ROWS
    assert not critical(
        findings(trained(), {f"x{i}": separation * y + random.normal(size=ROWS) for i in range(3)} | {"y": y})
    )


def test_one_easy_species_is_not_a_leak(findings):
    from sklearn.datasets import load_iris

    iris = load_iris()
    assert not critical(findings(trained(), dict(zip("abcd", iris.data.T, strict=True)) | {"y": iris.target == 0}))


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        (lambda a, b, noise: a + b, {"a", "b"}),
        (lambda a, b, noise: np.exp(a), {"a"}),
        (lambda a, b, noise: 3 * a + 2 * b + 0.2 * noise, set()),
    ],
    ids=["sum", "transform", "strong but noisy"],
)
def test_target_leak_in_regression(findings, target, expected):
    a, b, c, noise = np.random.default_rng(0).normal(size=(4, ROWS))
    assert leaking(findings(trained("regression"), {"a": a, "b": b, "c": c, "y": target(a, b, noise)})) == expected


def test_repeated_rows_that_flatter_the_model_are_critical(findings):
    rows = np.concatenate([np.arange(ROWS), np.tile(np.arange(ROWS // 2), 2)])
    table = {name: values[rows] for name, values in inputs().items()}
    (found,) = named(findings(trained(model={"type": "decision_tree"}), table), "duplicate-leak")
    assert found["severity"] == "critical"
    assert found["figure"]["value"] < 0.8


def test_repeated_rows_that_change_nothing_are_not_critical(findings):
    rows = np.concatenate([np.arange(ROWS), np.arange(40)])
    (found,) = named(findings(trained(), {name: values[rows] for name, values in inputs().items()}), "duplicate-leak")
    assert found["severity"] == "warning"


def test_rows_that_match_by_coincidence_are_not_repeats(findings):
    table = inputs()
    assert not named(
        findings(trained(), {"region": table["region"], "high": table["x"] > 0, "y": table["y"]}), "duplicate-leak"
    )


def test_group_leak(findings):
    random, person = np.random.default_rng(0), np.repeat(np.arange(60), 10)
    table = {"customer_id": person + 1000, "x": random.normal(size=ROWS), "y": random.integers(2, size=60)[person]}
    (found,) = named(findings(trained(), table), "group-leak")
    assert (found["columns"], found["severity"]) == (["customer_id"], "critical")
    assert not critical(findings(trained(group="customer_id"), table))


def test_time_leak(findings):
    random = np.random.default_rng(0)
    days = [date(2024, 1, 1) + timedelta(day) for day in range(ROWS)]
    table = {
        "day": days,
        "x": random.normal(size=ROWS),
        "y": np.sin(np.arange(ROWS) / 40) + random.normal(0, 0.3, ROWS),
    }
    assert named(findings(trained("regression"), table), "time-leak")
    assert not critical(findings(trained("regression", time="day"), table))
    assert not critical(findings(trained("regression"), table | {"y": random.normal(size=ROWS)}))
    backwards = table | {"part": ["test"] * 100 + ["train"] * 500}
    assert named(findings(trained("regression", time="day") | {"split": {"column": "part"}}, backwards), "time-leak")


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
    table["p"] = 0.45 * table["p"] + 0.55 * scored_table(90, seed=9)["p"]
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


@pytest.mark.parametrize(
    ("file", "task", "data", "code", "columns"),
    [
        ("titanic3.xls", "classification", {"target": "survived"}, "target-leak", {"boat", "body"}),
        ("bike-hour.csv", "regression", {"target": "cnt", "time": "dteday"}, "target-leak", {"casual", "registered"}),
        ("winequality-white.csv", "regression", {"target": "quality"}, "duplicate-leak", set()),
        ("parkinsons_updrs.data", "regression", {"target": "total_UPDRS"}, "group-leak", {"subject#"}),
    ],
)
def test_known_leaks_in_public_data(findings, shared_data, file, task, data, code, columns):
    found = named(findings(trained(task, path=str(shared_data / file), **data)), code)
    assert found
    assert {column for finding in found for column in finding["columns"]} == columns


@pytest.mark.parametrize(
    ("file", "data"),
    [
        ("titanic.csv", {"target": "Survived"}),
        ("Telco-Customer-Churn.csv", {"target": "Churn"}),
        ("iris.csv", {"target": "species"}),
        ("penguins_raw.csv", {"target": "Species"}),
        ("bank.csv", {"target": "y"}),
        (None, {"builtin": "breast_cancer", "target": "target", "positive": "malignant"}),
        (None, {"builtin": "wine", "target": "target"}),
    ],
)
def test_sound_public_data_raises_nothing_critical(findings, shared_data, file, data):
    assert not critical(findings(trained(**data, **({"path": str(shared_data / file)} if file else {}))))
