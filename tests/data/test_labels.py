"""Classes, the positive class, predictions in columns, and labels that come late."""

import numpy as np
import pytest
from helpers import review

X = [0.5, 1.5, 2.5, 3.5]


def given(**model):
    return {"models": {"m": model}}


def labels_of(dataset, positions=None):
    return [dataset.classes[position] for position in (dataset.target if positions is None else positions)]


@pytest.mark.parametrize(
    ("cells", "stated", "classes", "positive"),
    [
        (["ok", "fraud", "ok", "fraud"], "fraud", ("fraud", "ok"), "fraud"),
        (["1", "0", "1.0", "0.0"], None, ("0", "1"), "1"),
        (["1.000000000000000000e+00", "0.000000000000000000e+00"] * 2, 1, ("0", "1"), "1"),
        (["-1", "1", "1", "+1"], None, ("-1", "1"), "1"),
        (["True", "true", "True", "False"], True, ("False", "True"), "True"),
        (["yes", "Yes ", "yes", "no"], None, ("no", "yes"), "yes"),
        (["payé", "paye\u0301", "payé", "dû"], "du\u0302", ("dû", "payé"), "dû"),
        (["10", "2", "1", "2"], None, ("1", "2", "10"), None),
        (["007", "7", "007", "7"], "007", ("007", "7"), "007"),
        (["NA", "EU", "None", "US"], None, ("EU", "NA", "None", "US"), None),
        (["+", "-", "+", "-"], "+", ("+", "-"), "+"),
    ],
)
def test_classes(cells, stated, classes, positive, load, save):
    dataset, summary = load(save({"x": X, "y": cells}), positive=stated)
    assert (dataset.classes, summary.positive, len(dataset)) == (classes, positive, 4)


@pytest.mark.parametrize(
    ("cells", "keys", "named"),
    [
        (["Good", "Poor"] * 2, {}, ["data.positive", "'Good' or 'Poor'"]),
        ([1, 2] * 2, {}, ["data.positive", "'1' or '2'"]),
        (["Good", "Poor"] * 2, {"positive": "bad"}, ["'bad' is neither", "'Good' or 'Poor'"]),
        (["yes", "no", "yse", "no"], {"positive": "yes"}, ["has 3", "data.missing"]),
        (["yes", "no", "NA", "no"], {}, ["row 3", "data.missing", "data.classes"]),
        (["a", "b", "c", "a"], {"classes": ["a", "b"]}, ["row 3", "'c' is none of"]),
        (["a"] * 4, {}, ["needs two classes"]),
        ([None] * 4, {}, ["no row has a value for 'y'"]),
    ],
)
def test_unclear_classes(cells, keys, named, refusal):
    message = refusal({"x": X, "y": cells}, **keys)
    assert all(part in message for part in named), message


def test_amounts_are_not_classes(refusal):
    assert "set task to regression" in refusal({"x": np.arange(30) / 3, "y": np.arange(30) / 7})


def test_a_gap_word_is_what_the_spec_says(load):
    table = {"x": X, "y": ["yes", "no", "NA", "n/a"]}
    assert load(table, missing=["NA"])[0].row.tolist() == [0, 1]
    assert labels_of(load(table, classes=["yes", "no", "NA", "N/A"])[0]) == table["y"]


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_rows_with_no_target_are_left_out_and_counted(task, load, save):
    dataset, summary = load(save("x,y\n0.5,1\n1.5,\n2.5,NA\n3.5,0\n"), task)
    assert dataset.row.tolist() == [0, 3]
    assert dataset.unlabelled.table["x"].to_list() == [1.5, 2.5]
    assert (summary.rows, summary.rows_read, summary.unlabelled, summary.dropped[0].rows) == (2, 4, 2, 2)


def test_clustering_keeps_rows_with_no_target(load):
    assert load({"x": X, "y": ["a", None, "b", "a"]}, "clustering")[0].target.tolist() == [0, -1, 1, 0]
    assert load({"x": X}, "clustering", target=None)[0].target is None


@pytest.mark.parametrize(
    ("cell", "keys", "classes", "positive"),
    [
        (0, {}, ("0", "1"), "1"),
        ("Yes", {}, ("No", "Yes"), "Yes"),
        ("ok", {"positive": "fraud"}, ("fraud", "ok"), "fraud"),
        ("fraud", {"positive": "fraud"}, ("fraud", "not fraud"), "fraud"),
    ],
)
def test_a_batch_of_one_class_still_has_two(cell, keys, classes, positive, load):
    dataset = load({"p": [0.1, 0.2], "y": [cell] * 2}, spec=given(probability="p"), **keys)[0]
    assert (dataset.classes, dataset.classes[dataset.positive]) == (classes, positive)
    assert labels_of(dataset) == [str(cell)] * 2


def test_labels_of_a_test_file_must_match(load, refusal, save):
    train = save({"x": X, "y": ["no", "yes"] * 2}, "train.csv")
    message = refusal(train, spec={"split": {"test_path": save({"x": X, "y": ["no", "no", "1", "0"]})}})
    assert "table.csv, line 4, column 'y': '1' matches no label of the training rows: 'no', 'yes'" in message
    dataset = load(train, spec={"split": {"test_path": save({"y": ["YES", None, "No"], "x": X[:3]})}})[0]
    assert dataset.row.tolist() == [0, 1, 2, 3, 4, 6]
    assert (labels_of(dataset)[4:], dataset.stated_part.tolist()) == (["yes", "no"], [0, 0, 0, 0, 2, 2])


def test_predicted_labels_are_matched_by_meaning(load, refusal):
    dataset = load({"y": [1, 0, 1], "q": [1.0, 1.0, 0.0]}, spec=given(prediction="q"), positive="1")[0]
    assert labels_of(dataset, dataset.outputs["m"].predicted) == ["1", "1", "0"]
    assert "'0.7' is none of the classes" in refusal({"y": [1, 0], "q": [0.7, 0.2]}, spec=given(prediction="q"))
    assert "'0' is none of the classes" in refusal({"y": [1, 2, 3], "q": [0, 1, 2]}, spec=given(prediction="q"))
    assert load({"y": [*"abca"], "q": [*"abcd"]}, spec=given(prediction="q"))[0].classes == (*"abcd",)


def test_probability_columns_are_matched_by_name_and_renormalised(load, refusal):
    table = {"y": [1, 2, 10], "a": [0.33, 0.5, 0.1], "b": [0.33, 0.3, 0.2], "c": [0.33, 0.2, 0.7]}
    output = load(table, spec=given(probability={10: "c", 1: "a", 2: "b"}))[0].outputs["m"]
    assert output.score == pytest.approx(np.array([[1 / 3] * 3, [0.5, 0.3, 0.2], [0.1, 0.2, 0.7]]))
    assert output.predicted.tolist() == [0, 0, 2]
    assert "row 2: the probabilities" in refusal(table, spec=given(probability={10: "a", 1: "a", 2: "b"}))
    assert "no column for '10'" in refusal(table, spec=given(probability={1: "a", 2: "b"}))
    assert "one column cannot speak for 3 classes" in refusal(table, spec=given(probability="a"))


@pytest.mark.parametrize("columns", [{"fraud": "f", "ok": "o"}, {"ok": "o"}, {"fraud": "f"}, "f"])
def test_two_classes_have_the_positive_ones_probability(columns, load):
    table = {"y": ["fraud", "ok"], "o": [0.25, 0.5], "f": [0.75, 0.5]}
    assert load(table, spec=given(probability=columns), positive="fraud")[0].outputs["m"].score.tolist() == [0.75, 0.5]


def test_scores_and_probabilities(load, refusal):
    table = {"y": [0, 1], "p": [0.2, 1.7]}
    message = refusal(table, spec=given(probability="p"))
    assert "row 2, column 'p': 1.7 is not a probability" in message and "'score'" in message
    output = load(table, spec=given(score="p", higher_is="negative"))[0].outputs["m"]
    assert (output.score.tolist(), output.is_probability) == ([-0.2, -1.7], False)


def test_one_column_as_a_score_and_as_a_label(load):
    spec = {"models": {"a": {"score": "q"}, "b": {"prediction": "q"}}}
    outputs = load({"y": [1, 2], "q": [2, 1]}, spec=spec, positive=2)[0].outputs
    assert (outputs["a"].score.tolist(), outputs["b"].predicted.tolist()) == ([2, 1], [1, 0])


def test_a_prediction_may_be_missing_only_where_it_is_not_judged(load, refusal):
    table = {"y": [0, 1, 0, 1, None], "p": [None, None, 0.2, 0.9, None], "part": ["train"] * 2 + ["test"] * 3}
    assert "row 1, column 'p': the prediction is missing" in refusal(table, spec=given(probability="p"))
    dataset = load(table, spec=given(probability="p") | {"split": {"column": "part"}})[0]
    assert dataset.outputs["m"].score[2:].tolist() == [0.2, 0.9]


SCORED = {"k": ["007", "a", "b", "c"], "x": X, "p": [0.1, 0.4, 0.6, 0.9]}


def test_late_labels_are_left_joined(load, save):
    labels = {"path": save("Y;K\nyes;C \nno;007\nno;zz\n", "labels.csv"), "key": "k"}
    dataset, summary = load(SCORED, spec=given(probability="p"), labels=labels)
    assert (dataset.row.tolist(), labels_of(dataset), dataset.features) == ([0, 3], ["no", "yes"], ("x",))
    assert dataset.unlabelled.outputs["m"].score.tolist() == [0.4, 0.6]
    assert (summary.unlabelled, summary.unmatched_labels) == (2, 1)


@pytest.mark.parametrize(
    ("keys", "content", "expected"),
    [
        (SCORED["k"], "k,y\na,no\nb,no\na,yes\n", "labels.csv, line 4, column 'k': the key 'a' is repeated"),
        (["a", "b", "b", "c"], "k,y\na,no\n", "row 3, column 'k': the key 'b' is repeated"),
        (SCORED["k"], "k,y\n7,no\na,yes\n", "leading zeros"),
        (SCORED["k"], "key,y\na,no\n", "labels.csv has no column 'k'"),
    ],
)
def test_late_labels_that_cannot_be_paired(keys, content, expected, refusal, save):
    labels = {"path": save(content, "labels.csv"), "key": "k"}
    assert expected in refusal(SCORED | {"k": keys}, spec=given(probability="p"), labels=labels)


def test_keys_match_across_types_and_keep_their_case_where_it_matters(load, save):
    for keys, content in (([1.0, 2.0, 3.0, 4.0], "k,y\n2,1\n1,0\n"), ([*"aAbB"], "k,y\nA,1\na,0\n")):
        labels = {"path": save(content), "key": "k"}
        assert labels_of(load(SCORED | {"k": keys}, spec=given(probability="p"), labels=labels)[0]) == ["0", "1"]


@pytest.mark.parametrize("how", ["no target column", "an empty target", "no labels yet"])
def test_a_batch_with_no_labels_gets_drift_and_fails_its_metric_gates(how, save, tmp_path):
    random = np.random.default_rng(0)
    batch = {"k": np.arange(300), "x": random.normal(3, 1, 300), "p_y": random.random(300)}
    earlier = batch | {"x": random.normal(0, 1, 300), "y": random.choice(["bad", "good"], 300)}
    data = {"target": "y", "positive": "bad"}
    if how == "no labels yet":
        data["labels"] = {"path": save("k,y\n", "labels.csv"), "key": "k"}
    spec = given(probability="p_y") | {
        "reference": {"path": save(earlier)},
        "gates": [{"metric": "roc_auc", "min": 0.1}],
    }
    table = batch | {"y": [None] * 300} if how == "an empty target" else batch
    result, _ = review({"task": "classification", "data": data, **spec}, table, out=tmp_path / "out")
    assert (result["data"]["rows"], result["data"]["classes"], result["verdict"]) == (0, ["bad", "good"], "fail")
    assert result["drift"]["x"]["psi"] > 1
