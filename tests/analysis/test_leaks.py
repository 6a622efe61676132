"""Each kind of leak is found by the values, and data that is merely easy or coarse is not taken for one."""

from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from checked import ROWS, critical, inputs, joined, leaking, named, outcome, run_checked, trained
from synthetic import scored_spec, scored_table


@pytest.fixture
def findings(tmp_path):
    return lambda spec, table=None, **options: run_checked(spec, table, tmp_path, **options)["findings"]


LEAKS = {
    "copy": lambda y, random: np.where(y == 1, "closed", "open"),
    "copy with slips": lambda y, random: np.where(random.random(len(y)) < 0.02, 1 - y, y),
    "copy with noise": lambda y, random: y + random.normal(0, 0.1, len(y)),
    "amount that only positives have": lambda y, random: y * random.lognormal(5, 1, len(y)),
    "amount that most positives have": lambda y, random: (
        y * (random.random(len(y)) < 0.7) * random.lognormal(5, 1, len(y))
    ),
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
        (lambda a, b, noise: a + 0.1 * noise, set()),
    ],
    ids=["sum", "transform", "strong but noisy", "a close forecast"],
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


@pytest.mark.parametrize("share", [-3, -5])
def test_a_noisy_copy_of_a_rare_outcome(findings, share):
    table = scored_table(4000, share=share)
    table["p"] = np.where(np.random.default_rng(1).random(4000) < 0.02, 1 - table["y"], table["y"])
    assert leaking(findings(trained(), table)) == {"p"}


def test_a_strong_flag_is_not_a_leak(findings):
    table = inputs(2000)
    flag = np.where(np.random.default_rng(1).random(2000) < 0.12, 1 - table["y"], table["y"])
    assert not critical(findings(trained(), table | {"flag": flag}))


def test_a_noisy_copy_of_a_number(findings):
    a, b, noise = np.random.default_rng(0).normal(size=(3, 3000))
    assert leaking(findings(trained("regression"), {"a": a, "copy": a + b + 0.2 * noise, "y": a + b})) == {"copy"}


TOGETHER = {
    "the other two results": ("classification", "logistic_regression", lambda a, b: (a > 0.5) | (b > 0.5), True),
    "a difference": ("classification", "logistic_regression", lambda a, b: a > b, False),
    "exclusive or": ("classification", "decision_tree", lambda a, b: (a > 0.5) ^ (b > 0.5), True),
    "a product": ("regression", "decision_tree", lambda a, b: a * b, False),
}


@pytest.mark.parametrize("kind", TOGETHER)
def test_a_few_columns_that_together_fix_the_target(findings, kind):
    task, family, target, are_flags = TOGETHER[kind]
    a, b = np.random.default_rng(2).random((2, ROWS))
    table = {"a": a.round() if are_flags else a, "b": b.round() if are_flags else b, "y": target(a, b)}
    table |= {} if kind == "exclusive or" else {name: inputs()[name] for name in ("x", "other")}
    assert [f["columns"] for f in named(findings(trained(task, {"type": family}), table), "too-good")] == [["a", "b"]]


def test_a_near_perfect_score_that_many_columns_carry_is_not_too_good(findings):
    random, y = np.random.default_rng(0), np.arange(ROWS) % 2
    assert findings(trained(), {f"x{i}": 2.5 * y + random.normal(size=ROWS) for i in range(12)} | {"y": y}) == []


def test_flawless_predictions_from_unknown_inputs_are_too_good(findings):
    table = scored_table()
    assert named(findings(scored_spec(), table | {"p": 0.6 * table["y"] + 0.4 * table["p"]}), "too-good")


def oversampled(way, seed=0, columns=5):
    """Noise, whose 50 positive rows are made up to 450."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(500, columns))
    source = random.integers(50, size=400)
    made = x[source] + {"copied": 0, "disturbed": 0.05, "interpolated": 0}[way] * random.normal(size=(400, columns))
    if way == "interpolated":
        nearest = np.argsort(np.linalg.norm(x[:50, None] - x[:50], axis=2))[source, random.integers(1, 6, 400)]
        made += random.random((400, 1)) * (x[nearest] - made)
    x = np.vstack([x, made]).round(3)
    return {f"x{i}": x[:, i] for i in range(columns)} | {"y": np.repeat([1, 0, 1], [50, 450, 400])}


@pytest.mark.parametrize("split", [{}, {"split": {"test": 0}}], ids=["holdout", "folds"])
@pytest.mark.parametrize("way", ["copied", "disturbed", "interpolated"])
def test_oversampling_before_the_split(findings, way, split):
    (found,) = named(findings(trained(model={"type": "knn"}) | split, oversampled(way)), "duplicate-leak")
    assert found["severity"] == "critical"
    assert "the class '1'" in found["message"]


def test_a_tight_minority_is_not_oversampled(findings):
    random, y = np.random.default_rng(0), np.arange(900) % 2
    table = {f"x{i}": random.normal(size=900) * np.where(y, 0.1, 1) for i in range(5)} | {"y": y}
    assert not named(findings(trained(model={"type": "knn"}), table), "duplicate-leak")


def coarse(rows, seed=0):
    """Different people, many of whom match, in inputs that go together."""
    random = np.random.default_rng(seed)
    level = random.integers(12, size=rows)
    table = {f"x{i}": level + (random.random(rows) < 0.15) * random.integers(9, size=rows) for i in range(5)}
    return table | {"y": (random.random(rows) < (level + 1) / 13).astype(int)}


def test_people_who_match_by_chance_are_not_copies(findings):
    assert not named(findings(trained(model={"type": "decision_tree"}), coarse(5000)), "duplicate-leak")
    stated = trained() | {"split": {"column": "part"}}
    assert not named(findings(stated, joined(coarse(2000), coarse(2000, seed=1))), "duplicate-leak")


@pytest.mark.parametrize("rows", [2000, 500])
def test_a_test_file_that_is_part_of_coarse_data(findings, tmp_path, rows):
    pl.DataFrame(coarse(2000)).head(rows).write_csv(tmp_path / "test.csv")
    found = findings(trained() | {"split": {"test_path": str(tmp_path / "test.csv")}}, coarse(2000))
    assert named(found, "duplicate-leak")[0]["severity"] == "critical"


@pytest.mark.parametrize("columns", [("x", "other", "p", "y"), ("p", "y")])
def test_supplied_predictions_whose_test_rows_are_training_rows(findings, columns):
    first, second = ({name: scored_table(seed=seed)[name] for name in columns} for seed in (0, 1))
    spec, copied = scored_spec(split={"column": "part"}), {name: values[:800] for name, values in first.items()}
    assert named(findings(spec, joined(first, copied)), "duplicate-leak")[0]["severity"] == "critical"
    assert findings(spec, joined(first, second)) == []


@pytest.mark.parametrize("code", [lambda person: person, lambda person: [f"k{each}" for each in person]])
def test_a_group_under_any_name(findings, code):
    random, person = np.random.default_rng(0), np.random.default_rng(1).integers(40, size=1200)
    level, trait = random.normal(size=(2, 40))[:, person]
    table = {"pt": code(person), "trait": trait, "x": random.normal(size=1200)}
    table["y"] = level + 0.3 * random.normal(size=1200)
    (found,) = named(findings(trained("regression", {"type": "decision_tree"}), table), "group-leak")
    assert (found["columns"], found["severity"]) == (["pt"], "critical")


def test_towns_and_measurements_are_not_groups(findings):
    random = np.random.default_rng(0)
    town, age = random.integers(100, size=2000), random.integers(18, 80, size=2000)
    table = {"town": [f"t{each}" for each in town], "age": age, "decade": age // 10}
    for y in (random.normal(size=100)[town] + random.normal(size=2000), age + 3 * random.normal(size=2000)):
        assert not named(findings(trained("regression"), table | {"y": y}), "group-leak")


def test_a_saved_model_that_was_trained_on_the_test_rows(findings, tmp_path):
    import joblib
    from sklearn.tree import DecisionTreeClassifier

    seen, new = (pl.DataFrame(inputs(seed=seed)).drop("region") for seed in (0, 1))
    joblib.dump(DecisionTreeClassifier().fit(seen.drop("y").to_pandas(), seen["y"]), tmp_path / "model.joblib")
    seen.write_csv(tmp_path / "seen.csv")
    model = {"file": str(tmp_path / "model.joblib"), "trained_on": str(tmp_path / "seen.csv")}
    spec = scored_spec() | {"models": {"saved": model}}
    assert (
        named(findings(spec, pl.concat([seen[:300], new[:300]]), trust=True), "duplicate-leak")[0]["severity"]
        == "critical"
    )
    assert not named(findings(spec, new, trust=True), "duplicate-leak")


def test_totals_of_the_same_cells_in_two_samples_are_not_copies(findings):
    cell, random = np.arange(400) // 2, np.random.default_rng(0)
    p, y = 0.1 + cell / 250, np.arange(400) % 2
    table = {"a": cell % 20, "b": cell // 20, "p": p, "y": y}
    both = joined(table, table, w=random.poisson(500 * np.tile(np.where(y, p, 1 - p), 2)))
    spec = scored_spec(split={"column": "part"}) | {"data": {"target": "y", "weight": "w"}}
    assert not critical(findings(spec, both))


def test_too_few_rows_for_a_leak_is_no_pass(tmp_path):
    assert outcome(run_checked(trained(), inputs(30), tmp_path), "target-leak")["status"] == "incomplete"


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
        (None, {"builtin": "digits", "target": "target"}),
    ],
)
def test_sound_public_data_raises_nothing_critical(findings, shared_data, file, data):
    assert not critical(findings(trained(**data, **({"path": str(shared_data / file)} if file else {}))))


def test_patients_are_found_under_another_name(findings, shared_data):
    table = pl.read_csv(shared_data / "parkinsons_updrs.data", infer_schema_length=None).rename({"subject#": "pt"})
    found = findings(trained("regression", target="total_UPDRS"), table)
    assert [f["columns"] for f in named(found, "group-leak") if f["severity"] == "critical"] == [["pt"]]


def test_census_rows_match_by_chance_unless_the_test_is_the_data(findings, shared_data, tmp_path):
    census = pl.read_csv(shared_data / "adult.data", has_header=False).drop_nulls()
    table = census[:, [0, 3, 5, 6, 7, 9, 12]].with_columns(y=census[:, 14].str.contains(">"))
    assert not named(findings(trained(model={"type": "decision_tree"}), table), "duplicate-leak")
    (few := table[:3000, [0, 5, 6, 7]]).write_csv(tmp_path / "same.csv")
    assert critical(findings(trained() | {"split": {"test_path": str(tmp_path / "same.csv")}}, few))
