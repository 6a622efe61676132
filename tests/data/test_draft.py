"""The spec that `init` writes."""

from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pytest
from helpers import review

from modelreview import InputError
from modelreview.data import draft_spec
from modelreview.spec.loader import load_spec

ROWS = 120
random = np.random.default_rng(0)
X, Y, P = random.normal(size=ROWS), np.arange(ROWS) % 2, random.random(ROWS)


@pytest.fixture
def draft(tmp_path):
    def write(path, target="y", *, positive=None, task=None, **reading):
        output = tmp_path / "specs" / "spec.yaml"
        output.parent.mkdir(exist_ok=True)
        text = draft_spec(Path(path), target, output, positive=positive, task=task, reading=reading)
        output.write_text(text, encoding="utf-8")
        return output

    return write


@pytest.fixture
def drafted(draft, save):
    return lambda content, *arguments, **options: load_spec(draft(save(content), *arguments, **options)).spec


@pytest.mark.parametrize(
    ("target", "task", "positive"),
    [
        (Y, "classification", "1"),
        (np.where(np.arange(ROWS) % 4, "Good", "Poor"), "classification", "Poor"),
        (np.arange(ROWS) % 3, "classification", None),
        (random.integers(0, 60, ROWS), "regression", None),
        (X * 2, "regression", None),
    ],
)
def test_task_and_positive_class(target, task, positive, drafted):
    spec = drafted({"x": X, "y": target})
    assert (spec.task, spec.data.positive, len(spec.models)) == (task, positive, 2)


def test_roles_are_guessed(drafted):
    days = [date(2024, 1, 1) + timedelta(n) for n in range(ROWS)]
    table = {"Loan ID": [f"L{n}" for n in range(ROWS)], "n": range(ROWS), "day": days, "x": X, "y": Y}
    data = drafted(table).data
    assert (data.id, data.exclude, data.time, data.group) == ("Loan ID", ["n"], "day", None)
    data = drafted(table | {"customer_id": np.arange(ROWS) // 3}).data
    assert (data.time, data.group) == (None, "customer_id")
    assert drafted({"x": X, "set": ["train", "train", "test"] * (ROWS // 3), "y": Y}).split.column == "set"


def test_prediction_columns_become_models_and_never_inputs(drafted):
    spec = drafted({"credit_score": X, "prob": P, "y_pred": (X > 0) * 1, "pred_old": [None, *P[1:]], "y": Y})
    assert (spec.models["prob"].probability, spec.models["y_pred"].prediction) == ("prob", "y_pred")
    assert (spec.select, spec.data.exclude, spec.trains) == ("prob", ["pred_old"], False)
    spec = drafted({"p_a": P / 2, "p_b": P / 2, "p_c": 1 - P, "y": [*"abc"] * (ROWS // 3)})
    assert [model.probability for model in spec.models.values()] == [{"a": "p_a", "b": "p_b", "c": "p_c"}]


def test_safe_guesses_about_the_file_are_written_down(drafted):
    lines = [f"L{n},{n % 9}%,{'unknown' if n == 5 else n % 40},{['no', 'yes', 'NA'][n % 3]}" for n in range(ROWS)]
    data = drafted("\n".join(["ref,rate,age,y", *lines, "Total,,,"])).data
    assert (data.percent, data.missing, data.skip_footer) == ("fraction", ["unknown", "NA"], 1)


@pytest.mark.parametrize(
    ("content", "target", "advice"),
    [
        ('x,y\n"1,234",0\n5,1\n', "y", "--set 'data.decimal=\".\"'"),
        ("x,y\n01/02/2024,0\n03/04/2024,1\n", "y", "--set 'data.date_format=\"%d/%m/%Y\"'"),
        ("x,y\né,0\ne,1\n".encode("cp1252"), "y", "--set data.encoding=cp1252"),
        ("1,0\n2,1\n", "y", "--no-header"),
        ("income,y\n1,0\n", "incme", "--target: table.csv has no column 'incme'. Did you mean 'income'?"),
        ("x,y\n1,0\n", None, "The columns are 'x', 'y'"),
    ],
)
def test_an_error_says_what_to_type(content, target, advice, drafted):
    with pytest.raises(InputError) as caught:
        drafted(content, target)
    assert advice in str(caught.value)


@pytest.mark.parametrize("name", ["a: b #c", "007", "true", 'it\'s "so"\\', "{{ 7*7 }}", "two\nlines", "年齢", "- x"])
def test_a_users_text_stays_text(name, drafted):
    spec = drafted({f"{name} id": [f"L{n}" for n in range(ROWS)], "x": X, name: [name, "z", "z"] * (ROWS // 3)}, name)
    assert (spec.data.target, spec.data.positive, spec.data.id) == (name, name, f"{name} id")


def test_every_suggestion_can_be_taken_up(draft, save, tmp_path):
    days = [date(2024, 1, 1) + timedelta(int(n)) for n in random.permutation(ROWS)]
    path = draft(save({"x": [-999] * 5 + X[5:].tolist(), "day": days, "shop": [*"abc"] * (ROWS // 3), "y": Y}))
    first, *lines = path.read_text().splitlines()
    path.write_text("\n".join([first, *(line.replace("# ", "", line.lstrip().startswith("#")) for line in lines)]))
    spec = load_spec(path).spec
    assert (spec.data.missing, spec.data.time, spec.slices, len(spec.gates)) == (["-999"], "day", ["shop"], 4)
    assert review(path, out=tmp_path / "out", overrides=["models.forest.params.n_estimators=3"])[0]["gates"]


def test_text_many_categories_and_long_tails(drafted):
    rows = 2_000
    notes = [f"please call me about order {n} on {'Monday' if n % 2 else 'Friday'}" for n in range(rows)]
    assert drafted({"message": notes, "y": np.arange(rows) % 2}).data.text == ["message"]
    towns = {"town": [f"t{n % 400}" for n in range(rows)], "y": np.exp(np.random.default_rng(0).normal(size=rows))}
    models = drafted(towns).models
    assert (models["boosting"].preprocess.encode, models["linear on logs"].transform) == ("target", "log")


def test_clustering_needs_no_target(draft, save, tmp_path):
    path = draft(save({"a": X + 20 * Y, "b": P + 20 * Y}), None, task="clustering")
    assert review(path, out=tmp_path / "out")[0]["models"]["kmeans"]["params"]["n_clusters"] == 2


# The file, its target, its rows, and columns that must be left out.
PUBLIC = [
    ("titanic.csv", "Survived", 891, ["PassengerId", "Name", "Ticket", "Cabin"]),
    ("titanic3.xls", "survived", 1309, ["name", "ticket", "cabin"]),
    ("auto-mpg.csv", "mpg", 398, ["name"]),
    ("mnist_5k.csv.gz", "column_785", 5000, None),
    ("bank.csv", "y", 4521, []),
    ("german.data", "column_21", 1000, []),
    ("adult.data", "column_15", 32561, []),
    ("Telco-Customer-Churn.csv", "Churn", 7043, ["customerID"]),
    ("bike-hour.csv", "cnt", 17379, ["instant", "dteday"]),
    ("parkinsons_updrs.data", "total_UPDRS", 5875, ["subject#"]),
    ("penguins_raw.csv", "Species", 344, ["Sample Number", "Region", "Stage", "Individual ID", "Comments"]),
    ("winequality-white.csv", "quality", 4898, []),
    ("AirQualityUCI.csv", "C6H6(GT)", 9357, ["Date"]),
    ("default-of-credit-card-clients.xlsx", "default payment next month", 30000, ["ID"]),
    ("aSAH.csv", "outcome", 113, []),
    ("two_class_example.csv", "truth", 500, ["Class1", "Class2", "predicted"]),
    ("islp-Auto.csv", "mpg", 392, ["name"]),
    ("iris.csv", "species", 150, []),
]


@pytest.mark.parametrize(("name", "target", "rows", "unused"), PUBLIC, ids=[case[0] for case in PUBLIC])
def test_public_tables_go_through_init_and_run(name, target, rows, unused, draft, shared_data, tmp_path):
    path = draft(shared_data / name, target)
    quick = [
        "models={tree: {type: decision_tree, params: {max_depth: 2}}}",
        "cv.folds=2",
        "diagnostics.importance=false",
    ]
    data = review(path, out=tmp_path / "out", overrides=quick if load_spec(path).spec.trains else [])[0]["data"]
    assert data["rows"] == rows
    if unused is not None:
        assert {*(left["column"] for left in data["left_out"]), *data["roles"].values()} == set(unused)


def test_awkward_columns_of_public_tables(load, shared_data):
    def read(name, target, task="regression", **keys):
        return load(str(shared_data / name), task, target=target, **keys)

    telco = read("Telco-Customer-Churn.csv", "Churn", "classification")[1].columns["TotalCharges"]
    assert (telco.kind, telco.missing) == ("number", 11)
    assert read("auto-mpg.csv", "mpg")[1].columns["horsepower"].missing == 6
    assert list(read("parkinsons_updrs.data", "total_UPDRS")[0].repeated_ids) == ["subject#"]
    air = read("AirQualityUCI.csv", "C6H6(GT)", missing=[-200])[0]
    assert (len(air), air.target[0], air.table["AH"][0], air.table["Date"][0].month) == (8991, 11.9, 0.7578, 3)
