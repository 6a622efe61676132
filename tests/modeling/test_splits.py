import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.model_selection import StratifiedKFold, TimeSeriesSplit

from modelreview.core.errors import InputError
from modelreview.modeling.splits.splitters import Splitter

LOGISTIC = {"type": "logistic_regression"}
LINEAR = {"type": "linear_regression"}


def every_split(plan):
    yield np.concatenate([plan.train, plan.validation]), plan.test
    yield plan.train, plan.validation
    for outer in plan.folds:
        yield outer.train, outer.held_out
        for inner in outer.inner:
            assert np.isin(np.concatenate([inner.train, inner.held_out]), outer.train).all()
            yield inner.train, inner.held_out


def test_the_holdout_is_stratified_and_the_folds_are_scikit_learns(planned, synthetic):
    table, _, _ = synthetic(200)
    y = table["y"] = (np.random.default_rng(0).permutation(200) < 30).astype(int)
    run = planned(table, LOGISTIC, seed=7)
    assert run.method.parts["test"].classes == {"0": 34, "1": 6}
    train = run.plan.train
    expected = StratifiedKFold(5, shuffle=True, random_state=7).split(train, y[train])
    assert [held.tolist() for _, held in run.folds] == [train[held].tolist() for _, held in expected]


def test_shares_are_of_all_rows_and_validation_replaces_the_folds(planned, synthetic):
    run = planned(synthetic(200)[0], LOGISTIC, split={"test": 0.25, "validation": 0.15})
    assert {name: part.rows for name, part in run.method.parts.items()} == {"train": 120, "validation": 30, "test": 50}
    assert not run.plan.folds


def test_the_fingerprint_follows_the_split_and_not_the_models(planned, synthetic):
    table = synthetic()[0]
    usual = planned(table, LOGISTIC).plan.fingerprint
    assert planned(table, {"type": "knn"}).plan.fingerprint == usual
    others = [{"seed": 1}, {"cv": {"folds": 4}}, {"cv": {"nested": True}}, {"cv": {"folds": "loo"}}]
    assert len({usual, *(planned(table, LOGISTIC, **keys).plan.fingerprint for keys in others)}) == 5


def test_each_repeat_deals_every_training_row_anew(planned, synthetic):
    plan = planned(synthetic()[0], LOGISTIC, cv={"folds": 3, "repeats": 2}).plan
    for repeat in (plan.folds[:3], plan.folds[3:]):
        assert sorted(np.concatenate([fold.held_out for fold in repeat])) == plan.train.tolist()
    assert plan.folds[0].held_out.tolist() != plan.folds[3].held_out.tolist()


@given(st.data(), st.integers(2, 4), st.booleans(), st.booleans())
def test_folds_keep_groups_whole_and_never_train_on_the_future(data, count, grouped, timed):
    rows = data.draw(st.integers(20, 60))
    random = np.random.default_rng(data.draw(st.integers(0, 1000)))
    group, time = random.zipf(1.4, rows) % 15, random.integers(0, 12, rows).astype(float)
    assume(len(set(group)) > count and len(set(time)) > count)
    splitter = Splitter(random.integers(0, 3, rows), group if grouped else None, time if timed else None, seed=0)
    folds = splitter.folds(np.arange(rows), count)
    held = np.concatenate([fold.held_out for fold in folds])
    assert len(folds) == count and len(set(held)) == len(held) and (timed or len(held) == rows)
    for fold in folds:
        assert len(fold.held_out) and not np.isin(fold.train, fold.held_out).any()
        assert not grouped or not np.isin(group[fold.train], group[fold.held_out]).any()
        assert not timed or time[fold.train].max(initial=-1) < time[fold.held_out].min()


def test_time_folds_are_those_of_time_series_split():
    folds = Splitter(None, None, np.arange(103.0), 0).folds(np.arange(103), 5)
    for fold, (train, held) in zip(folds, TimeSeriesSplit(5).split(np.arange(103)), strict=True):
        assert (fold.train.tolist(), fold.held_out.tolist()) == (train.tolist(), held.tolist())


@pytest.mark.parametrize(
    "protocol", [{"cv": {"nested": True, "repeats": 2}}, {"cv": {"folds": "loo"}}, {"split": {"validation": 0.2}}]
)
def test_no_patient_is_on_both_sides_of_any_split(planned, shared_data, protocol):
    data = {"path": str(shared_data / "parkinsons_updrs.data"), "target": "total_UPDRS", "group": "subject#"}
    run = planned(None, LINEAR, task="regression", data=data, **protocol)
    group = run.dataset.group
    assert 0.17 < len(run.plan.test) / len(group) < 0.23
    for train, held_out in every_split(run.plan):
        assert not set(group[train]) & set(group[held_out])


def test_bike_rentals_never_train_on_the_future(planned, shared_data):
    data = {"path": str(shared_data / "bike-hour.csv"), "target": "cnt", "time": "dteday"}
    run = planned(None, LINEAR, task="regression", data=data, cv={"nested": True})
    splits = [(train, held_out) for train, held_out in every_split(run.plan) if len(held_out)]
    assert len(splits) == 31
    assert all(run.dataset.time[train].max() < run.dataset.time[held_out].min() for train, held_out in splits)
    assert (run.method.parts["train"].first, run.method.parts["test"].last) == ("2011-01-01", "2012-12-31")


def test_with_time_the_earlier_rows_of_a_tested_group_are_dropped_and_counted(planned, synthetic):
    group = np.arange(100) // 2
    group[[3, 10, 11]] = group[95]
    table = synthetic(100, classes=0)[0] | {"t": np.arange(100), "g": group}
    run = planned(table, LINEAR, task="regression", data={"time": "t", "group": "g"})
    assert run.method.dropped_for_groups == 3
    assert set(range(80)) - set(run.plan.train) == {3, 10, 11}


def test_a_stated_split_applies_even_to_columns(planned, synthetic):
    table = synthetic(60)[0] | {"part": ["train", "validation", "test"] * 20}
    plan = planned(table, {"score": "x0"}, split={"column": "part"}).plan
    assert (plan.validation.tolist(), plan.test.tolist()) == (list(range(1, 60, 3)), list(range(2, 60, 3)))
    assert len(planned(table, {"score": "x0"}).plan.test) == 60


@pytest.mark.parametrize(
    ("change", "keys", "words"),
    [
        ({"y": ["a", "b"] * 19 + ["a", "lone"]}, {}, "class 'lone' has only one row"),
        ({}, {"cv": {"folds": 39}}, "39 folds need at least 39 rows"),
        ({"g": [1, 2, 3, 4] * 10}, {"data": {"group": "g"}}, "need at least 5 groups"),
        ({"g": [1, 2] * 20, "t": range(40)}, {"data": {"group": "g", "time": "t"}}, "also tested later"),
        ({"y": [0] * 20 + [0, 1] * 10, "t": range(40)}, {"data": {"time": "t"}}, "only the class '0' occurs"),
        ({"p": ["train", "validation"] * 20}, {"split": {"column": "p"}, "cv": {"folds": 2}}, "Remove 'cv'"),
    ],
)
def test_an_impossible_split_is_refused_with_its_cause(planned, synthetic, change, keys, words):
    with pytest.raises(InputError, match=words):
        planned(synthetic(40)[0] | change, LOGISTIC, **keys)
