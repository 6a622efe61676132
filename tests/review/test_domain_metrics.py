import numpy as np
import pytest
from helpers import review
from synthetic import scored_spec, scored_table

from modelreview import InputError

ROI = """
def roi(actual, predicted, amount):
    return (amount * (1 - 5 * actual))[~predicted].sum() / amount[~predicted].sum()
"""


@pytest.fixture
def table():
    return scored_table(400) | {"amount": np.random.default_rng(1).uniform(100, 900, 400)}


@pytest.fixture
def with_function(tmp_path, table):
    def run(source, **options):
        (tmp_path / "finance.py").write_text(source)
        metric = {"name": "roi", "python": f"{tmp_path}/finance.py:roi", "columns": ["amount"]}
        spec = scored_spec(metrics=[metric], metric="roi", slices=["region"])
        return review(spec, table, out=tmp_path / "out", **{"trust": True, **options})[0]

    return run


def test_values_for_outcomes(tmp_path, table):
    values = {"true_positive": 80, "false_positive": -20, "false_negative": -5}
    result, _ = review(scored_spec(metrics=[{"name": "profit", "values": values}]), table, out=tmp_path)
    flagged, y = table["p"] >= 0.5, table["y"] == 1
    earned = 80 * (flagged & y) - 20 * (flagged & ~y) - 5 * (~flagged & y)
    profit = result["models"]["vendor"]["test"]["profit"]
    assert profit["value"] == pytest.approx(earned.mean())
    assert profit["se"] == pytest.approx(earned.std() / 20, rel=0.1)


def test_a_matrix_of_values_has_a_row_for_each_actual_class(tmp_path):
    values = {"a": {"a": 0, "b": -1, "c": -2}, "b": {"a": -10, "b": 0, "c": -20}, "c": {"a": -100, "b": -200, "c": 0}}
    spec = scored_spec(metrics=[{"name": "loss", "values": values}]) | {"models": {"m": {"prediction": "guess"}}}
    result, _ = review(spec, {"y": list("aabc"), "guess": list("abca")}, out=tmp_path)
    assert result["models"]["m"]["test"]["loss"]["value"] == pytest.approx(-121 / 4)


def test_a_function_sees_the_columns_of_its_own_rows(with_function, table):
    def expected(rows):
        lent = rows & (table["p"] < 0.5)
        return np.average(1 - 5 * table["y"][lent], weights=table["amount"][lent])

    model = with_function(ROI)["models"]["vendor"]
    whole, east = model["test"]["roi"], model["slices"]["region"]["east"]["metrics"]["roi"]
    assert (whole["value"], east["value"]) == pytest.approx((expected(True), expected(table["region"] == "east")))
    assert east["high"] - east["low"] > whole["high"] - whole["low"] > 0


def test_a_function_does_not_run_without_trust(with_function, tmp_path):
    with pytest.raises(InputError, match=r"finance\.py.*--trust"):
        with_function(f"open({str(tmp_path / 'ran')!r}, 'w').close()\n{ROI}", trust=False)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("def roi(actual, predicted): return {}['rate']", "raised KeyError"),
        ("def roi(actual, predicted): return actual", "one number"),
        ("def roi(actual, predicted, rate): return 1", "'rate'"),
        ("def rio(actual, predicted): return 1", "Did you mean 'rio'"),
        ("def roi(", "SyntaxError"),
        ("def roi(actual, predicted, amount): return amount[predicted == 'yes'].sum()", "come as booleans"),
    ],
)
def test_a_faulty_function_is_named(with_function, source, words):
    with pytest.raises(InputError, match=words):
        with_function(source)


def test_a_function_without_a_finite_value_gives_no_figure(with_function):
    figure = with_function("def roi(actual, predicted): return float('nan')")["models"]["vendor"]["test"]["roi"]
    assert (figure["value"], figure["reason"]) == (None, "the function gives no finite number for these rows")


def test_a_second_parameter_that_is_named_for_scores_gets_them(with_function, table):
    figure = with_function("def roi(y_true, y_proba): return y_proba[y_true == 1].mean()")["models"]["vendor"]["test"]
    assert figure["roi"]["value"] == pytest.approx(table["p"][table["y"] == 1].mean())


def test_columns_can_spend_every_row_on_the_threshold_and_the_test(tmp_path, table):
    spec = scored_spec(split={"test": 0.5, "validation": 0.5}, threshold={"maximize": "f1"})
    parts = review(spec, table, out=tmp_path)[0]["method"]["parts"]
    assert {name: part["rows"] for name, part in parts.items()} == {"validation": 200, "test": 200}
