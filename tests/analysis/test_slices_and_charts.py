from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from helpers import review
from sklearn import metrics as sk
from sklearn.linear_model import LogisticRegression
from synthetic import scored_spec, scored_table

from modelreview.analysis.intervals.wilson import wilson
from modelreview.analysis.slices.gaps import widest_gap
from modelreview.analysis.slices.slicing import by_column
from modelreview.core.names import POOLED


@pytest.fixture(scope="module")
def table():
    table = scored_table(3000)
    table["region"] = np.array([*table["region"][:-43], *[None] * 40, *["Atlantis"] * 3], dtype=object)
    table["sex"] = np.where(np.arange(3000) % 3, "f", "m")
    table["day"] = [date(2025, 11, 1) + timedelta(index % 92) for index in range(3000)]
    table["w"] = np.random.default_rng(1).uniform(0.5, 2, 3000)
    return table


@pytest.fixture(scope="module")
def model(table, tmp_path_factory):
    spec = scored_spec(slices=["region", "x", ["region", "sex"]])
    spec["data"] |= {"time": "day", "period": "month", "weight": "w"}
    frame = table | {"region": list(table["region"])}
    return review(spec, frame, out=tmp_path_factory.mktemp("run"))[0]["models"]["vendor"]


def check(figures, table, rows):
    y, p, w = (table[name][rows] for name in "ypw")
    assert figures["rows"] == rows.sum()
    assert figures["metrics"]["roc_auc"]["value"] == pytest.approx(sk.roc_auc_score(y, p, sample_weight=w))
    assert figures["metrics"]["f1"]["value"] == pytest.approx(sk.f1_score(y, p >= 0.5, sample_weight=w))
    assert figures["selection_rate"]["value"] == pytest.approx(np.average(p >= 0.5, weights=w))
    assert all(figure["low"] < figure["high"] for figure in figures["metrics"].values())


def test_slices_crossed_slices_and_periods(model, table):
    check(model["slices"]["region"]["east"], table, table["region"] == "east")
    check(model["slices"]["region"]["(missing)"], table, np.equal(table["region"], None))
    check(model["slices"]["region & sex"]["west & m"], table, (table["region"] == "west") & (table["sex"] == "m"))
    assert list(model["periods"]) == ["2025-11", "2025-12", "2026-01"]
    check(model["periods"]["2025-12"], table, np.array([day.month == 12 for day in table["day"]]))


def test_a_small_slice_is_counted_and_not_named(model):
    assert "Atlantis" not in str(model)
    assert (model["slice_summary"]["region"]["skipped"], model["slice_summary"]["region"]["skipped_rows"]) == (1, 3)


def test_a_number_is_cut_where_its_labels_say(model, table):
    bins = model["slices"]["x"]
    low, high = map(float, list(bins)[2].split(" to under "))
    assert list(bins.values())[2]["rows"] == ((table["x"] >= low) & (table["x"] < high)).sum()
    assert sum(figures["rows"] for figures in bins.values()) == 3000


def test_gaps(model):
    slices, summary = model["slices"]["region"].values(), model["slice_summary"]["region"]
    errors = [s["metrics"]["fpr"]["value"] for s in slices]
    assert summary["gaps"]["fpr"]["figure"]["value"] == pytest.approx(max(errors) - min(errors))


def test_calibration_is_the_logistic_regression_on_the_log_odds(model, table):
    log_odds = np.log(table["p"] / (1 - table["p"]))
    fitted = LogisticRegression(C=np.inf, tol=1e-10).fit(log_odds[:, None], table["y"], sample_weight=table["w"])
    calibration = model["charts"]["calibration"]
    assert calibration["slope"]["value"] == pytest.approx(fitted.coef_[0, 0], abs=1e-5)
    shifted = 1 / (1 + np.exp(-log_odds - calibration["intercept"]["value"]))
    assert table["w"] @ shifted == pytest.approx(table["w"] @ table["y"])


def test_curves_sweep_and_matrix_agree_with_the_rows(model, table):
    y, p, w = (table[name] for name in "ypw")
    (roc,) = model["charts"]["roc"].values()
    assert sk.auc(roc["x"], roc["y"]) == pytest.approx(sk.roc_auc_score(y, p, sample_weight=w), abs=1e-3)
    assert np.array(model["confusion"]["counts"]) == pytest.approx(sk.confusion_matrix(y, p >= 0.5, sample_weight=w))
    sweep = model["charts"]["sweep"]
    assert sweep["true_positive"] == pytest.approx([w[(p >= t) & (y == 1)].sum() for t in sweep["thresholds"]])
    order = np.argsort(-p)
    top = order[np.cumsum(w[order]) <= 0.3 * w.sum()]
    assert model["charts"]["gains"][2]["captured"] == pytest.approx(w[top] @ y[top] / (w @ y), abs=2e-3)


def test_a_positive_class_that_sorts_first(tmp_path):
    table = scored_table(500)
    spec = scored_spec(data={"target": "y", "positive": "fraud"})
    model = review(spec, table | {"y": np.where(table["y"], "fraud", "ok")}, out=tmp_path)[0]["models"]["vendor"]
    assert model["test"]["average_precision"]["value"] == pytest.approx(
        sk.average_precision_score(table["y"], table["p"])
    )
    assert model["test"]["recall"]["value"] == pytest.approx(sk.recall_score(table["y"], table["p"] >= 0.5))
    assert list(model["charts"]["precision_recall"]) == ["fraud"]
    assert model["classes"]["ok"]["metrics"]["recall"]["value"] == model["test"]["specificity"]["value"]


def test_class_wise_figures(tmp_path):
    random = np.random.default_rng(0)
    y = random.choice([1, 2, 10], 400)
    chance = random.dirichlet([1, 1, 1], 400) * 0.7 + 0.3 * (y[:, None] == [1, 2, 10])
    spec = scored_spec() | {"models": {"m": {"probability": {"10": "c", "1": "a", "2": "b"}}}}
    classes = review(spec, dict(zip("abc", chance.T, strict=True)) | {"y": y}, out=tmp_path)[0]["models"]["m"][
        "classes"
    ]
    assert list(classes) == ["1", "2", "10"]
    expected = sk.precision_recall_fscore_support(y, np.array([1, 2, 10])[chance.argmax(1)])
    for name, values in zip(("precision", "recall", "f1"), expected, strict=False):
        assert [figures["metrics"][name]["value"] for figures in classes.values()] == pytest.approx(values)
    assert classes["10"]["metrics"]["roc_auc"]["value"] == pytest.approx(sk.roc_auc_score(y == 10, chance[:, 2]))


@pytest.mark.parametrize(
    ("values", "labels"),
    [
        ([-0.044641636507, 0.0506801187398], ["-0.0446416", "0.0506801"]),
        ([20240101, 20240102, 1.00000001, 1.00000002], ["1.00000001", "1.00000002", "20240101", "20240102"]),
        (
            np.arange(15) / 7,
            ["under 0.42", "0.42 to under 0.85", "0.85 to under 1.2", "1.2 to under 1.7", "1.7 and over"],
        ),
    ],
)
def test_numbers_get_short_labels_that_tell_them_apart(values, labels):
    assert by_column(pl.Series(np.repeat(values, 20), dtype=pl.Float64)).labels[:-1] == labels


def test_small_slices_are_measured_together(tmp_path):
    table = scored_table(600)
    table["branch"] = np.array([f"small {index // 5}" if index < 400 else "main" for index in range(600)])
    summary = review(scored_spec(slices=["branch"]), table, out=tmp_path)[0]["models"]["vendor"]["slice_summary"]
    pooled, gap = summary["branch"]["pooled"], summary["branch"]["gaps"]["roc_auc"]
    area = sk.roc_auc_score(table["y"][:400], table["p"][:400])
    assert (pooled["rows"], pooled["metrics"]["roc_auc"]["value"]) == (400, pytest.approx(area))
    assert {gap["highest"], gap["lowest"]} == {"main", POOLED}


def test_a_gap_among_equal_slices_is_seldom_beyond_chance_and_always_possible():
    generator = np.random.default_rng(0)

    def gap(rows, shares):
        rates = {str(at): wilson(generator.binomial(rows, share) / rows, rows) for at, share in enumerate(shares)}
        return widest_gap(rates).figure

    assert np.mean([gap(200, [0.8] * 5).low > 0 for _ in range(300)]) <= 0.05
    for _ in range(100):
        figure = gap(10, generator.choice([0, 0.5, 1], 6))
        assert 0 <= figure.low <= figure.value <= figure.high <= 1 + 1e-12


def test_the_reference_is_measured_at_the_models_threshold(tmp_path):
    earlier = scored_table(500, seed=1)
    labels = [None, *earlier["y"][1:].tolist()]
    pl.DataFrame(earlier | {"y": labels}).write_csv(tmp_path / "earlier.csv")
    spec = scored_spec(reference={"path": str(tmp_path / "earlier.csv")}, threshold=0.3)
    recall = review(spec, scored_table(), out=tmp_path)[0]["models"]["vendor"]["reference"]["recall"]
    assert recall["low"] < recall["value"] == pytest.approx(sk.recall_score(earlier["y"][1:], earlier["p"][1:] >= 0.3))
