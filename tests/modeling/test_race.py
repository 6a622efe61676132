import numpy as np
import pytest

from modelreview.modeling.execution import jobs

RACE = {"search": {"method": "race"}}
RIDGE = {"type": "ridge", "tune": {"preprocess.select": [1, 2], "preprocess.polynomial": [1, 3]}}
TREE = {"type": "decision_tree", "tune": {"max_depth": [1, 3, 4, 20]}}
KNN = {"type": "knn", "tune": {"n_neighbors": [1, 25], "preprocess.pca": [1, 4]}}


def fits(done):
    return sum(job.fits for job in done)


@pytest.mark.parametrize(
    ("model", "classes", "keys"),
    [
        (TREE, 2, {}),
        (TREE, 3, {"metric": "log_loss"}),
        (TREE, 2, {"metric": "f1", "threshold": {"maximize": "f1"}}),
        (KNN, 2, {"metric": "average_precision", "data": {"group": "unit"}}),
        (RIDGE, 0, {"metric": "r2", "data": {"time": "unit"}}),
        (RIDGE, 0, {"metric": "median_ae", "data": {"weight": "unit"}, "cv": {"repeats": 2}}),
    ],
)
def test_a_race_finds_the_grids_winner_with_fewer_fits(fitted, synthetic, jobs_run, model, classes, keys):
    table = synthetic(1200, classes=classes)[0] | ({"unit": np.arange(1200) // 4} if "data" in keys else {})
    keys = keys | {"task": "classification" if classes else "regression"}
    grid = fitted(table, model, **keys).model()
    whole = fits(jobs_run)
    jobs_run.clear()
    run = fitted(table, model | RACE, **keys)
    raced, metric = run.model(), next(iter(run.metrics))
    assert raced.tuning.method == "race" and fits(jobs_run) < 0.8 * whole
    winner, best = raced.candidates[raced.tuning.best], grid.candidates[grid.tuning.best]
    assert winner.stopped_after is None and winner.value == run.cv(metric).value == pytest.approx(best.value, rel=0.02)
    for mine, exact in zip(raced.candidates, grid.candidates, strict=True):
        assert mine == exact if mine.stopped_after is None else mine.stopped_after < len(run.plan.folds)


def test_a_stopped_candidate_has_its_figure_from_the_folds_that_it_ran(fitted, synthetic):
    models = {"m": TREE | RACE, "deep": {"type": "decision_tree", "params": {"max_depth": 20}}}
    run = fitted(synthetic(1200)[0], models=models)
    deep, own, winner = run.model().candidates[-1], run.cv("roc_auc", "deep"), run.cv("roc_auc")
    assert deep.stopped_after == 1 and deep.value == own.folds[0]
    assert deep.adjusted == pytest.approx(winner.value + own.folds[0] - winner.folds[0])


def test_a_race_is_the_same_on_any_cores_with_nested_folds(fitted, synthetic, same_answers, jobs_run):
    table, keys = synthetic(900)[0], {"cv": {"folds": 3, "nested": True}}
    alone = fitted(table, TREE | RACE, **keys)
    assert fits(jobs_run) < 4 * 3 + 1 + 3 * (4 * 3 + 1) - 8
    same_answers(alone, fitted(table, TREE | RACE, jobs=3, **keys))


def test_smaller_sizes_run_on_for_free_beside_a_larger_one(fitted, synthetic, jobs_run):
    model = {"type": "gradient_boosting", "tune": {"n_estimators": [1, 15], "learning_rate": [1e-6, 0.2]}}
    run = fitted(synthetic(1000)[0], model | RACE, metric="log_loss")
    assert [candidate.stopped_after for candidate in run.model().candidates] == [1, 1, None, None]
    assert len(jobs_run) == 2 + 4 + 1


def test_if_the_leader_fails_later_the_others_run_on(fitted, synthetic, monkeypatch):
    fit = jobs._fit_plainly

    def failing(workload, job, fold, threads):
        if fold.number == 4 and job.recipes[0].params["max_depth"] == 3:
            raise ValueError("not this fold")
        return fit(workload, job, fold, threads)

    monkeypatch.setattr(jobs, "_fit_plainly", failing)
    model = fitted(synthetic(1200)[0], {"type": "decision_tree", "tune": {"max_depth": [3, 20]}} | RACE).model()
    assert model.params == {"max_depth": 20}
    assert [(c.error, c.stopped_after) for c in model.candidates] == [("not this fold", None), (None, None)]


def test_if_the_leader_ends_without_a_figure_the_others_run_on(fitted):
    random = np.random.default_rng(0)
    x = random.uniform(1, 5, 1000)
    table = {"x": x, "y": x + random.uniform(0, 1, 1000)}
    model, keys = {"type": "ridge", "tune": {"alpha": [1, 1e5]}}, {"task": "regression", "metric": "poisson_deviance"}
    x[fitted(table, model, **keys).plan.folds[-1].held_out[0]] = -3  # where the steep line predicts below 0
    raced, exact = (fitted(table, model | search, **keys).model() for search in (RACE, {}))
    assert raced.params == exact.params == {"alpha": 1e5}
    assert [c.value for c in raced.candidates] == [c.value for c in exact.candidates]


def test_too_few_rows_stop_nobody(fitted, synthetic):
    table = synthetic(90)[0]
    assert fitted(table, TREE | RACE).model().candidates == fitted(table, TREE).model().candidates


def test_leave_one_out_is_raced_in_batches(fitted, synthetic, jobs_run):
    model = {"type": "ridge", "tune": {"alpha": [1, 1e6]}, **RACE}
    run = fitted(synthetic(160, classes=0)[0], model, task="regression", cv={"folds": "loo"})
    assert [c.stopped_after for c in run.model().candidates] == [None, 108] and fits(jobs_run) == 128 + 108 + 1


@pytest.mark.parametrize(
    ("model", "keys", "method"),
    [
        ({"tune": "auto"}, {}, "race"),
        ({"tune": "auto", "search": {"method": "grid"}}, {}, "grid"),
        ({"tune": "auto", "search": {"expand": 1}}, {}, "grid"),
        ({"tune": "auto"}, {"split": {"validation": 0.2}}, "grid"),
        ({"tune": {"alpha": [1, 2]}}, {}, "grid"),
    ],
)
def test_auto_races_and_a_stated_grid_is_exact(fitted, synthetic, model, keys, method):
    assert fitted(synthetic()[0], {"type": "ridge", **model}, **keys).model().tuning.method == method
