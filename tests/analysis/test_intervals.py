from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from metric_lists import metrics_for
from scipy import stats
from sklearn import metrics as sk
from synthetic import predictions_for

from modelreview.analysis.comparisons import paired
from modelreview.analysis.distributions import chi_square_limit, critical, holm
from modelreview.analysis.intervals import units
from modelreview.analysis.intervals.estimates import estimate
from modelreview.analysis.intervals.independent import difference_of, ratio_of
from modelreview.analysis.intervals.sample import Sample, standard_order
from modelreview.analysis.intervals.units import LIGHT, Dependence
from modelreview.analysis.intervals.wilson import wilson
from modelreview.core.predictions import Predictions
from modelreview.metrics.definition import AreaUnderRoc, OfPredictions, OfRanks
from modelreview.metrics.measure import within_range
from modelreview.metrics.table import METRICS

TASKS = ["binary", "multiclass", "regression"]


def sample(p, group=None, time=None):
    return Sample(p.subset(standard_order(p)), Dependence.among(p.rows, group, time), 0, LIGHT)


def figures(p, **dependence):
    drawn = sample(p, **dependence)
    return {metric.name: estimate(drawn, metric) for metric in metrics_for(p.task)}


def ends(found):
    return [end for figure in found.values() for end in (figure.low, figure.high)]


@given(st.sampled_from(TASKS), st.integers(1, 60), st.integers(0, 99), st.booleans(), st.sampled_from([0, 1, 4, 30]))
def test_an_interval_holds_its_value_and_names_its_method(task, rows, seed, weighted, group_size):
    p = predictions_for(task, rows, seed, weighted=weighted, ties=seed % 3 == 0)
    for name, figure in figures(p, group=np.arange(rows) // group_size if group_size else None).items():
        if figure.low is None:
            assert figure.reason, name
        else:
            assert figure.low <= figure.value <= figure.high, name
            assert figure.method
            metric = METRICS[name].on(task)
            assert [within_range(metric, end) for end in (figure.low, figure.high)] == [figure.low, figure.high]
            assert np.isfinite([figure.low, figure.high, figure.se]).all()


@pytest.mark.parametrize("task", TASKS)
def test_the_scale_of_the_weights_changes_no_interval(task):
    p = predictions_for(task, weighted=True)
    assert ends(figures(replace(p, weight=p.weight * 1000))) == pytest.approx(ends(figures(p)))
    assert ends(figures(replace(p, weight=np.full(len(p), 7.0)))) == pytest.approx(
        ends(figures(replace(p, weight=None)))
    )


@pytest.mark.parametrize("task", TASKS)
def test_the_order_of_the_rows_changes_no_interval(task):
    p = predictions_for(task, ties=True)
    assert ends(figures(p.subset(np.random.default_rng(1).permutation(len(p))))) == pytest.approx(ends(figures(p)))


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("kind", ["group", "time"])
def test_copies_of_a_row_add_no_certainty(task, kind):
    p = predictions_for(task, 200)
    source = np.repeat(np.arange(200), 10)
    copied = replace(p.subset(source), rows=np.arange(2000))
    once, tenfold = figures(p), figures(copied, **{kind: source if kind == "group" else source * 1.0})
    for name in once:
        assert 0.65 < tenfold[name].se / once[name].se < 1.5, name
        assert kind in tenfold[name].method


@pytest.mark.parametrize("task", TASKS)
def test_a_perfect_score_on_few_rows_is_not_certain(task):
    p = predictions_for(task, 20)
    score = None if task == "regression" else np.eye(len(p.classes))[p.actual]
    p = replace(p, predicted=p.actual, score=score[:, p.positive] if task == "binary" else score)
    for name, figure in figures(p).items():
        if figure.value is not None and name != "median_ae":  # a few misses leave a median at 0
            assert figure.high - figure.low > 0.005, name


@pytest.mark.parametrize("kind", [OfRanks, AreaUnderRoc])
@pytest.mark.parametrize("signal", [-0.3, 0.03, 1])
def test_an_interval_follows_the_declared_range(kind, signal):
    p = predictions_for("binary", 400)
    p = replace(p, score=signal * (p.actual == p.positive) + np.random.default_rng(2).normal(size=400))
    auc = replace(METRICS["roc_auc"], formula=kind(lambda ranks: ranks.area))
    gini = replace(auc, formula=kind(lambda ranks: 2 * ranks.area - 1), lowest=-1)
    area, found = estimate(sample(p), auc), estimate(sample(p), gini)
    assert (found.low, found.high, found.se) == pytest.approx((2 * area.low - 1, 2 * area.high - 1, 2 * area.se))
    pair = [Sample(each, Dependence(), 0) for each in (p, predictions_for("binary", 400))]
    assert paired(*pair, gini).low == pytest.approx(2 * paired(*pair, auc).low)


def test_a_rank_metric_without_a_ceiling_gets_an_interval():
    odds = replace(METRICS["roc_auc"], formula=OfRanks(lambda ranks: ranks.area / (1 - ranks.area)), highest=None)
    drawn = sample(predictions_for("binary", 2000))
    area, found = estimate(drawn, METRICS["roc_auc"]), estimate(drawn, odds)
    assert (found.low, found.high) == pytest.approx([end / (1 - end) for end in (area.low, area.high)], rel=0.05)


def test_proportions_get_wilsons_interval():
    p = predictions_for("binary", 90)
    positives = p.actual == p.positive
    expected = stats.binomtest(int((p.predicted[positives] == p.positive).sum()), int(positives.sum())).proportion_ci(
        method="wilson"
    )
    recall = figures(p)["recall"]
    assert (recall.low, recall.high) == pytest.approx(tuple(expected))


@pytest.mark.parametrize(
    ("task", "name", "oracle"),
    [
        ("binary", "f1", lambda p: sk.f1_score(p.actual, p.predicted, pos_label=p.positive)),
        ("binary", "average_precision", lambda p: sk.average_precision_score(p.actual == p.positive, p.score)),
        (
            "multiclass",
            "roc_auc",
            lambda p: np.mean([sk.roc_auc_score(p.actual == k, p.score[:, k]) for k in range(4)]),
        ),
        ("regression", "r2", lambda p: sk.r2_score(p.actual, p.predicted)),
        ("regression", "rmse", lambda p: sk.root_mean_squared_error(p.actual, p.predicted)),
    ],
)
def test_the_standard_error_is_that_of_a_plain_bootstrap(task, name, oracle):
    p, generator = predictions_for(task, 3000), np.random.default_rng(0)
    drawn = [oracle(p.subset(generator.integers(3000, size=3000))) for _ in range(100)]
    assert estimate(sample(p), METRICS[name]).se == pytest.approx(np.std(drawn), rel=0.22)


@pytest.mark.parametrize("rows", [300, 30_000])
@pytest.mark.parametrize("summary", [np.mean, np.sum])
def test_a_users_rate_or_total_gets_its_standard_error(rows, summary):
    p = predictions_for("regression", rows)
    metric = replace(METRICS["bias"], formula=OfPredictions(lambda some: summary(some.predicted - some.actual)))
    expected = stats.sem(p.predicted - p.actual) * (rows if summary is np.sum else 1)
    assert estimate(sample(p), metric).se == pytest.approx(expected, rel=0.15)


def test_a_function_is_called_only_a_few_times_for_a_large_slice():
    calls = []
    counted = replace(METRICS["f1"], formula=OfPredictions(lambda p: calls.append(len(p)) or p.predicted.mean()))
    assert estimate(sample(predictions_for("binary", 2000)), counted).low is not None
    assert len(calls) < 20


def test_mcnemar_is_the_exact_test():
    a = predictions_for("binary", 150)
    b = a.at_threshold(0.8)
    right_a, right_b = a.predicted == a.actual, b.predicted == b.actual
    expected = stats.binomtest(int((right_a & ~right_b).sum()), int((right_a != right_b).sum())).pvalue
    found = paired(*(Sample(p, Dependence(), 0) for p in (a, b)), METRICS["accuracy"])
    assert (found.method, found.p_value) == ("McNemar", pytest.approx(expected))


@pytest.mark.parametrize("task", TASKS)
def test_a_model_does_not_differ_from_itself(task):
    p = predictions_for(task)
    for metric in metrics_for(task):
        found = paired(sample(p), sample(p), metric)
        assert (found.difference, found.low, found.high, found.p_value) == (0, 0, 0, 1), metric.name


def flagged(actual, score):
    p = Predictions("binary", np.arange(len(actual)), actual.astype(np.int8), None, score, True, ("no", "yes"), 1)
    return p.at_threshold(0.5)


def test_three_events_all_found_leave_doubt():
    actual = np.arange(500) < 3
    found = figures(flagged(actual, 0.02 + 0.9 * actual))
    for name in ("f1", "mcc", "recall", "precision", "ks", "average_precision", "roc_auc"):
        assert found[name].value == 1
        assert found[name].low < 0.8, name
    assert found["brier"].high < 0.05


def test_no_false_alarm_over_time_is_near_wilsons_bound():
    actual = np.arange(20_000) % 53 == 0
    found = estimate(sample(flagged(actual, 0.1 + 0.8 * actual), time=np.arange(20_000.0)), METRICS["fpr"])
    assert found.high == pytest.approx(stats.binomtest(0, 19_622).proportion_ci(method="wilson").high)


def test_no_event_leaves_doubt_about_actual_to_expected():
    found = figures(flagged(np.zeros(200), np.full(200, 0.01)))["actual_to_expected"]
    assert (found.value, found.high) == pytest.approx((0, 1.9), abs=0.05)


def test_one_bad_answer_keeps_the_brier_score_small():
    actual = np.arange(100) % 2 == 0
    score = np.where(np.arange(100) == 0, 0.1, np.abs(actual - np.linspace(0.001, 0.01, 100)))
    assert figures(flagged(actual, score))["brier"].high < 0.07


def test_a_constant_explains_nothing():
    p = predictions_for("regression")
    found = figures(replace(p, predicted=np.full(len(p), 20.1)))
    assert found["r2"].low < found["r2"].high <= 0
    assert found["gini"].value == pytest.approx(0)


def test_a_few_periods_get_students_t():
    month, generator = np.arange(3000) % 6, np.random.default_rng(0)
    error = generator.normal(size=3000) + generator.normal(size=6)[month]
    found = estimate(
        sample(Predictions("regression", np.arange(3000), 0 * error, error), time=month * 1.0), METRICS["bias"]
    )
    assert (found.low, found.high) == pytest.approx(
        stats.ttest_1samp(np.bincount(month, error) / 500, 0).confidence_interval()
    )


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("pieces", [200_000, 1500])
def test_counted_rows_give_the_intervals_of_their_records(task, pieces, monkeypatch):
    monkeypatch.setattr(units, "_PIECES", pieces)
    p = predictions_for(task, 60, ties=True)
    count = np.random.default_rng(3).integers(1, 300, 60)
    rival = replace(p, predicted=np.roll(p.predicted, 1), score=None if p.score is None else np.roll(p.score, 1, 0))
    counted = [Sample(replace(each, count=count, weight=count * 1.0), Dependence(), 0) for each in (p, rival)]
    records = [Sample(each.subset(np.repeat(np.arange(60), count)), Dependence(), 0) for each in (p, rival)]
    total = OfPredictions(
        lambda some: float(np.sum((some.predicted > some.actual) * (1 if some.weight is None else some.weight)))
    )
    for metric in [*metrics_for(task), replace(METRICS["bias"], formula=total, better="higher")]:
        for found, wanted in (
            [estimate(pair[0], metric) for pair in (counted, records)],
            [paired(*pair, metric) for pair in (counted, records)],
        ):
            if found.low is not None or wanted.low is not None:
                near = pytest.approx((wanted.low, wanted.high), abs=0.12 * (wanted.high - wanted.low) + 1e-9)
                assert (found.low, found.high) == near, metric.name
                assert found.method == wanted.method


def test_two_shares_are_compared_as_newcombe_does():
    from statsmodels.stats.proportion import confint_proportions_2indep

    a, b = wilson(30 / 100, 100), wilson(17 / 120, 120)
    gap, ratio = difference_of(a, b, METRICS["recall"]), ratio_of(a, b)
    assert (gap.low, gap.high) == pytest.approx(confint_proportions_2indep(30, 100, 17, 120, method="newcomb"))
    expected = confint_proportions_2indep(30, 100, 17, 120, compare="ratio", method="score")
    assert (ratio.low, ratio.high) == pytest.approx(expected, rel=0.02)


def test_holm():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])


@pytest.mark.parametrize("df", [1, 4, 9, 50, 1000])
def test_critical_values(df):
    assert critical(df) == pytest.approx(stats.t.ppf(0.975, df), rel=0.004)
    assert 1 <= chi_square_limit(df, 1e-4) / stats.chi2.isf(1e-4, df) < 1.08
