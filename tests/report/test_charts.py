"""Every kind of review can be drawn, and the charts show what the result holds."""

import re
from datetime import date, timedelta

import numpy as np
import pytest
from helpers import ROOT

from modelreview.core.errors import ReviewError
from modelreview.report.charts.contour import STOPPED
from modelreview.report.charts.plot import FULL, Plot, Scale, rows_of, unit
from modelreview.report.charts.theme import EDGE, GUIDE
from modelreview.report.charts.values import readings
from modelreview.report.charts.vega import draw
from modelreview.report.content.blocks import Chart, Key
from modelreview.report.content.outline import build_report
from modelreview.spec.loader import load_spec

random = np.random.default_rng(2)
X = random.normal(size=(160, 2))
TABLE = {
    "a.b": X[:, 0],
    "c[d]": X[:, 1],
    "yes": (X[:, 0] + random.normal(size=160) > 0).astype(int),
    "kind": np.digitize(X[:, 0] + random.normal(0, 0.5, 160), [-0.5, 0.5]),
    "amount": 1e7 * (5 + X[:, 0] + random.normal(0, 0.5, 160)),
    "points": 600 - 50 * X[:, 0],
    "flat": np.full(160, 0.3),
    "same": np.full(160, 0.3),
    "none": np.zeros(160, dtype=int),
    "weight": random.uniform(0.5, 2, 160),
    "day": [date(2026, 1, 1) + timedelta(days=day) for day in range(160)],
}


def spec_of(task, target, model, data=(), **keys):
    data = {"target": target, "features": ["a.b", "c[d]"], **dict(data)}
    trained = {"cv": {"folds": 2}} if "type" in model and task != "clustering" and "split" not in keys else {}
    return {"task": task, "data": data, "models": {"m": model}, "diagnostics": {"importance": False}, **trained, **keys}


def chart(report, title):
    return next(chart for chart in report.charts if chart.title.startswith(title))


TREE = {"type": "decision_tree", "tune": {"criterion": ["gini", "entropy"], "max_depth": [-1, 1, 3, None]}}
SCATTERED = {
    "type": "svm",
    "tune": {"C": {"log": [0.1, 10]}, "gamma": {"log": [0.01, 1]}},
    "search": {"method": "random", "trials": 6},
}
REVIEWS = {
    "three classes, choices and a failed candidate": (
        spec_of("classification", "kind", TREE, diagnostics={"learning_curve": True}),
        ["Search grid", "Validation curve", "Learning curve", "ROC curve of each class", "Permutation importance"],
    ),
    "scattered search, no test rows, costs": (
        spec_of(
            "classification",
            "yes",
            SCATTERED,
            split={"test": 0},
            threshold={"costs": {"false_negative": 3, "false_positive": 1}},
        ),
        ["Contour plot", "Cost at each threshold"],
    ),
    "regression by its order, in slices": (
        spec_of("regression", "weight", {"prediction": "amount"}, metrics=["gini"], slices=["kind"]),
        ["Lorenz curve"],
    ),
    "regression with weights, periods and a validation set": (
        spec_of(
            "regression",
            "amount",
            {"type": "ridge"},
            {"weight": "weight", "time": "day", "period": "month"},
            split={"test": 0.5, "validation": 0.2},
        ),
        ["Predicted against actual", "Residuals against", "Histogram", "Q-Q plot", "Bias by month"],
    ),
    "clusters": (
        spec_of("clustering", "kind", {"type": "kmeans", "tune": {"n_clusters": [2, 3, 4]}}),
        ["Elbow", "Silhouette against k", "Silhouette of each cluster", "The clusters in two dimensions"],
    ),
    "all noise": (spec_of("clustering", None, {"type": "dbscan", "params": {"eps": 0.3}}), ["The clusters"]),
    "a score with no threshold": (
        spec_of("classification", "yes", {"score": "points", "higher_is": "negative"}),
        ["ROC curve", "Scores of each class", "Cumulative gains", "What the threshold trades"],
    ),
    "one probability for all": (spec_of("classification", "yes", {"probability": "flat"}), ["Calibration"]),
    "no positives": (spec_of("classification", "none", {"probability": "flat"}, {"positive": "1"}), ["Scores"]),
    "a perfect regression": (spec_of("regression", "flat", {"prediction": "same"}), ["Predicted against actual"]),
}


@pytest.mark.parametrize(("spec", "titles"), REVIEWS.values(), ids=REVIEWS)
def test_each_kind_of_review_is_drawn(compute, write, spec, titles):
    written = write(compute(spec, TABLE), "html", "md", "xlsx", "junit")
    report = build_report(written.result)
    assert [title for title in titles if not any(each.title.startswith(title) for each in report.charts)] == []
    assert written.html.count("<figure") == len(report.figures)
    assert all(figure.caption for figure in report.figures)
    body = written.html.partition("<main>")[2].replace("[1, inf) or None", "")  # quoted from scikit-learn
    assert not re.search(r"\b(None(?! of)|nan|inf|undefined)\b", body)
    for each in report.charts:
        assert all((each.alt, each.plot.x.title, each.plot.y.title))
        values = readings(each.plot, each.legend)
        assert values and all(re.search(r"\d", "".join(value.values.values())) for value in values), each.title
        for axis, scale in (("x", each.plot.x), ("y", each.plot.y)):
            low, high = scale.domain
            places = [row[axis] for rows in each.plot.layers.values() for row in rows if row[axis] is not None]
            assert all(low - (high - low) / 50 <= at <= high + (high - low) / 50 for at in places), each.title


def test_a_contour_has_log_axes_the_steps_and_the_edge(compute):
    model = {"type": "svm", "tune": {"C": [1e-6, 1e-5, 1e-4], "gamma": [1e-6, 1e-5, 1e-4]}, "search": {"expand": 1}}
    result = compute(spec_of("regression", "a.b", model, {"features": ["points", "c[d]"]}), TABLE)
    contour = chart(build_report(result), "Contour plot")
    plot, best = contour.plot, result.model.params
    assert contour.width == FULL
    assert plot.x.log and plot.y.log and plot.layers["area"]
    assert {"Added by expanding", "Best", "Edge of the search"} <= {key.label for key in contour.legend}
    names = [scale.title.split()[0] for scale in (plot.x, plot.y)]
    marked = plot.layers["point"][-1]
    assert [marked["x"], marked["y"]] == pytest.approx([best[name] for name in names])
    assert any(rule["colour"] == EDGE.colour for rule in plot.layers["rule"])
    assert "<path" in draw(contour)[1]


def test_a_stopped_candidate_with_no_gap_to_the_winner_stands_at_its_own_figure(compute):
    model = {"type": "decision_tree", "tune": {"max_depth": [1, 20]}, "search": {"method": "race"}}
    result = compute(spec_of("classification", "yes", model), TABLE)
    other = 1 - result.model.tuning.best
    candidates = result.model.candidates
    candidates[other] = candidates[other].model_copy(update={"stopped_after": 1, "adjusted": None, "value": 0.51})
    curve = chart(build_report(result), "Validation curve")
    assert [row["y"] for row in curve.plot.layers["point"] if row["name"] == STOPPED] == [0.51]
    assert "stands at its own" in curve.caption


def test_a_threshold_is_drawn_on_the_users_own_scale(compute):
    model = {"score": "points", "higher_is": "negative", "threshold": 590}
    result = compute(spec_of("classification", "yes", model), TABLE)
    plot = chart(build_report(result), "What the threshold trades").plot
    assert [rule["x"] for rule in plot.layers["rule"]] == [590]
    recall = next(point for point in plot.layers["point"] if point["name"].startswith("Recall"))
    assert recall["y"] == pytest.approx((TABLE["points"][TABLE["yes"] == 1] <= 590).mean())


def test_each_point_of_each_roc_curve_has_the_threshold_that_gives_it(compute):
    spec = spec_of("classification", "yes", {"score": "points", "higher_is": "negative"}, {"features": ["weight"]})
    spec["models"]["other"] = {"score": "c[d]"}
    roc = chart(build_report(compute(spec, TABLE)), "ROC curve")
    points = [each for each in readings(roc.plot, roc.legend) if each.values["Threshold"] != "flags none"]
    assert {point.series.split()[0] for point in points} >= {"m", "other"}
    for point in (point for point in points if not point.series.startswith("baseline")):
        cut = float(point.values["Threshold"].replace("−", "-"))
        flagged = TABLE["points"] <= cut if point.series.startswith("m") else TABLE["c[d]"] >= cut
        assert point.at == pytest.approx([flagged[TABLE["yes"] == actual].mean() for actual in (0, 1)], abs=1e-5)


def test_a_mark_without_a_note_reads_as_its_key_and_both_coordinates():
    plot = Plot(Scale("C", (0.01, 100), log=True), unit("Recall"))
    plot.line([(0.1, 0.5), (10, 0.754)], GUIDE)
    last = readings(plot, [Key("Training", GUIDE)])[-1]
    assert (last.series, last.values) == ("Training", {"C": "10", "Recall": "75.4%"})


def test_an_outlier_is_counted_and_does_not_flatten_the_residuals(compute):
    guess = np.append(TABLE["a.b"][:-1] + TABLE["c[d]"][:-1] / 4, 5000)
    report = build_report(
        compute(spec_of("regression", "a.b", {"prediction": "g"}, {"features": []}), TABLE | {"g": guess})
    )
    for title in ("Predicted against actual", "Residuals against", "Histogram", "Q-Q plot"):
        drawn = chart(report, title)
        assert max(*drawn.plot.x.domain, *drawn.plot.y.domain) < 5
        assert "1 row lies too far out" in drawn.caption or "are left out" in drawn.caption


def test_runs_that_cannot_be_compared_are_never_joined(compute, tmp_path):
    for month, positive in enumerate("11011", start=1):
        spec = spec_of("classification", "yes", {"score": "points"}, {"positive": positive})
        result = compute(spec, TABLE, tmp_path, as_of=date(2026, month, 1))
    trend = chart(build_report(result), "ROC AUC in each review")
    lines = {}
    for row in trend.plot.layers["line"]:
        lines.setdefault(row["series"], []).append(row["x"])
    assert list(lines.values()) == [[0, 1], [3, 4]]
    assert "Not comparable" in [key.label for key in trend.legend]


def test_points_with_equal_x_are_joined_in_curve_order():
    plot = Plot(unit("x"), unit("y"))
    plot.line([(0, 0), (0.5, 1), (0.5, 0.25), (0.5, 0.5), (0.25, 0.75)], GUIDE)
    outline = re.search(r'd="([^"]+)"[^>]*stroke-dasharray', draw(Chart("", "", "", plot))[1])[1]
    heights = [float(y) for y in re.findall(r",([\d.]+)", outline)]
    assert np.argsort(heights).tolist() == [1, 4, 3, 2, 0]


def test_a_chart_without_marks_fails_the_run():
    plot = Plot(unit("x"), unit("y"))
    plot.point((None, None), GUIDE)
    with pytest.raises(ReviewError, match="'Empty' could not be drawn"):
        draw(Chart("Empty", "", "", plot))


@pytest.mark.parametrize("name", ["titanic.csv", "auto-mpg.csv", "mnist_5k.csv.gz"])
def test_the_classics_fit_their_files(shared_data, name):
    from modelreview.data import column_problems

    path = ROOT / "specs" / "classics" / f"{re.split('[._]', name)[0]}.yaml"
    assert column_problems(load_spec(path, (), shared_data / name).spec, None) == []


@pytest.mark.parametrize("width", [310, FULL])
@pytest.mark.parametrize(
    ("y", "level", "label"),
    [(unit("y"), 0.75, "75%"), (Scale("y", (-3, 40)), 20, "20"), (rows_of("y", ["a", "b", "c"]), 2, "c")],
)
def test_a_mark_stands_level_with_the_labels_of_its_values(width, y, level, label):
    """Vega places the marks, and we the axes."""
    plot = Plot(Scale("x", (0.5, 2000), log=True, ticks=(1, 10, 1000), labels=("one", "ten", "many")), y)
    plot.rule((10, level), (1000, level), GUIDE, "the mark")
    svg = draw(Chart("", "", "", plot, width=width)).on_screen
    placed = {words: (float(x), float(y)) for x, y, words in re.findall(r'\(([\d.]+),([\d.]+)\)"[^>]*>(.*?)<', svg)}
    start, height, end, _ = map(
        float, re.search(r'"M([^,]+),([^L]+)L([^,]+),([^"]+)"[^<]*<title>the mark', svg).groups()
    )
    assert [start, end] == pytest.approx([placed["ten"][0], placed["many"][0]], abs=0.65)
    assert height == pytest.approx(placed[label][1] - 3.5, abs=0.15)  # a label's baseline is below its middle
