import numpy as np
import pytest
from sklearn.metrics import f1_score, precision_score, recall_score

from modelreview.core.errors import InputError

LOGISTIC = {"type": "logistic_regression"}
COSTS = {"costs": {"false_negative": 5, "false_positive": 1}}


@pytest.mark.parametrize("protocol", [{}, {"split": {"validation": 0.3}}], ids=["cv", "validation"])
def test_each_rule_finds_the_best_threshold_on_held_out_rows(fitted, synthetic, protocol):
    table = synthetic(80)[0]

    def chosen(rule):
        run = fitted(table, LOGISTIC, threshold=rule, **protocol)
        held_out, threshold = getattr(run.predictions(), run.model().threshold_choice.part), run.model().threshold
        assert (run.predictions().test.predicted == (run.predictions().test.score >= threshold)).all()
        return held_out.actual, held_out.score >= threshold, [held_out.score >= t for t in np.unique(held_out.score)]

    y, flagged, others = chosen({"maximize": "f1"})
    assert f1_score(y, flagged) == pytest.approx(max(f1_score(y, other) for other in others))
    y, flagged, others = chosen(COSTS)
    costs = [5 * (y > labels).sum() + (y < labels).sum() for labels in (flagged, *others)]
    assert costs[0] == min(costs)
    y, flagged, others = chosen({"min_recall": 0.9})
    assert flagged.sum() == min(other.sum() for other in others if recall_score(y, other) >= 0.9)
    y, flagged, others = chosen({"min_precision": 0.85})
    assert precision_score(y, flagged) >= 0.85
    assert recall_score(y, flagged) == max(recall_score(y, o) for o in others if precision_score(y, o) >= 0.85)


def test_costly_missed_loans_give_a_lower_test_cost_than_one_half(fitted, shared_data):
    data = {"path": str(shared_data / "german.data"), "header": False, "target": "column_21", "positive": "2"}
    run = fitted(None, models={"m": LOGISTIC, "half": LOGISTIC | {"threshold": 0.5}}, data=data, threshold=COSTS)
    assert run.model().threshold < 0.35 and run.test("cost") < run.test("cost", "half")
    assert run.test("cost", "baseline") == pytest.approx(0.7)  # refusing every loan


def test_a_label_metric_tunes_each_candidate_at_its_own_threshold(fitted, synthetic):
    model = LOGISTIC | {"tune": {"C": [0.0001, 1]}}
    run = fitted(synthetic(200)[0], model, threshold=COSTS, metric="cost")
    assert all(candidate.value < 0.5 for candidate in run.model().candidates)
    assert run.cv("cost").value == min(candidate.value for candidate in run.model().candidates)


def test_nested_folds_choose_their_own_thresholds(fitted, synthetic):
    run = fitted(synthetic(signal=0.5)[0], LOGISTIC, threshold={"maximize": "accuracy"}, cv={"nested": True})
    cv = run.predictions().cv
    assert cv.score[cv.predicted == 1].min() < cv.score[cv.predicted == 0].max()


def test_a_score_that_runs_the_other_way_keeps_the_users_scale(fitted):
    table = {"points": [600, 620, 640, 700] * 5, "y": [1, 1, 0, 0] * 5}
    model = {"score": "points", "higher_is": "negative"}
    run = fitted(table, model | {"threshold": 620})
    assert (run.model().threshold, run.test("accuracy"), run.model("baseline").threshold) == (620, 1, 0.5)
    tuned = fitted(table, model, threshold={"maximize": "f1"}, split={"test": 0.5, "validation": 0.4})
    assert tuned.model().threshold == 630
    assert fitted(table, model).predictions().test.predicted is None


def test_a_floor_out_of_reach_stops_the_selected_model_only(fitted, synthetic):
    table, _, y = synthetic()
    table |= {"flat": np.full(120, 0.5), "sharp": y * 1.0}
    keys = {"models": {n: {"probability": n} for n in ("sharp", "flat")}, "threshold": {"min_precision": 0.9}}
    keys["split"] = {"validation": 0.5}
    assert "no threshold reaches a precision of 0.9" in fitted(table, **keys).model("flat").origin.notes[-1]
    with pytest.raises(InputError, match="for 'flat', no threshold reaches"):
        fitted(table, select="flat", **keys)


@pytest.mark.parametrize(
    ("classes", "model", "threshold", "words"),
    [
        (2, {"probability": "p"}, {"maximize": "f1"}, "never on the test rows"),
        (2, {"probability": "p"}, 50, "cannot cut a probability"),
        (2, LOGISTIC, 50, "cannot cut a probability"),
        (2, {"prediction": "label"}, 0.4, "no model would use this"),
        (3, LOGISTIC, 0.4, "there are 3"),
    ],
)
def test_a_threshold_that_cannot_apply_is_refused(fitted, synthetic, classes, model, threshold, words):
    table = synthetic(classes=classes)[0] | {"p": np.linspace(0, 1, 120), "label": np.arange(120) % 2}
    with pytest.raises(InputError, match=words):
        fitted(table, model, threshold=threshold)
