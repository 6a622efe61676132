"""No protocol lets the test rows, or the held-out rows of a fold, into what is learnt."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

SELECTING = {"type": "logistic_regression", "preprocess": {"select": 20}}


@settings(max_examples=12)
@given(st.integers(0, 10**6), st.sampled_from(["grid", "random", "halving", "bayes"]), st.booleans())
def test_the_test_labels_change_no_choice(fitted, synthetic, seed, method, validates):
    table, _, y = synthetic(90, seed=seed, signal=0.7)
    parts = np.array(["train", "validation" if validates else "train", "test"] * 30)
    models = {
        "knn": {"type": "knn", "tune": {"n_neighbors": [1, 3, 7]}, "search": {"method": method}},
        "ridge": {"type": "ridge", "tune": {"preprocess.select": [1, 3]}, "search": {"expand": 1}},
    }
    keys = {"models": models, "split": {"column": "part"}, "threshold": {"maximize": "f1"}}
    keys["diagnostics"] = {"importance": False, "effects": False}  # these describe the test rows
    changed = np.where(parts == "test", np.random.default_rng(seed).integers(0, 2, 90), y)
    first, second = (fitted(table | {"part": parts, "y": labels}, **keys) for labels in (y, changed))
    assert first.fitted.selected == second.fitted.selected and first.fitted.models == second.fitted.models
    for name in first.fitted.models:
        assert np.array_equal(first.predictions(name).test.score, second.predictions(name).test.score)


@pytest.mark.parametrize(
    "protocol",
    [
        {},
        {"cv": {"folds": 3, "repeats": 2}},
        {"cv": {"folds": 3, "nested": True}},
        {"cv": {"folds": "loo"}, "split": {"test": 0.6}},
        {"split": {"validation": 0.3}},
        {"data": {"group": "g"}},
        {"data": {"time": "t"}, "cv": {"folds": 3}},
        {"data": {"weight": "w"}},
    ],
    ids=str,
)
def test_noise_scores_at_chance(fitted, synthetic, protocol):
    """Chosen on all the rows, 20 of these 300 features would score an AUC near 0.9."""
    figures = []
    for seed in range(3):
        table = synthetic(100, columns=300, seed=seed, signal=0)[0]
        table |= {"g": np.arange(100) // 4, "t": np.arange(100), "w": 1 + np.arange(100) % 3}
        model = SELECTING | ({"tune": {"C": [0.01, 1]}} if protocol.get("cv", {}).get("nested") else {})
        run = fitted(table, model, **protocol)
        held_out = run.predictions().cv or run.predictions().validation
        figures.append([np.mean(held_out.predicted == held_out.actual), run.test("roc_auc")])
        assert not run.plan.folds or run.cv("roc_auc", "baseline").value == 0.5
    assert np.mean(figures, axis=0) == pytest.approx([0.5, 0.5], abs=0.15)


def test_two_thousand_noise_features_select_nothing_real(fitted, synthetic):
    run = fitted(synthetic(100, columns=2000, signal=0)[0], SELECTING, split={"test": 0})
    assert run.cv("roc_auc").value == pytest.approx(0.5, abs=0.15)
