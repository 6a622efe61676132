"""Each kind of gate, on figures that are stated by hand."""

from datetime import UTC, date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from modelreview.core.estimate import Estimate
from modelreview.gates import EarlierRun, with_verdict, with_verdict_again
from modelreview.metrics.table import METRICS
from modelreview.result.root import Result
from modelreview.spec.root import Spec

UNDEFINED = {"value": None, "reason": "there are no positives"}


def result_with(test=None, slices=None, skipped=0, pooled=None, reference=None, rows=100, **fields):
    model = {"origin": {"source": "column", "description": ""}, "test": test or {}, "reference": reference or {}}
    if slices is not None:
        model["slices"] = {
            "region": {name: {"rows": 50, "metrics": {"recall": figure}} for name, figure in slices.items()}
        }
        known = sorted((figure["value"], name) for name, figure in slices.items() if figure["value"] is not None)
        gaps = {}
        if known:
            (low, lowest), (high, highest) = known[0], known[-1]
            gaps["recall"] = {"highest": highest, "lowest": lowest, "figure": {"value": high - low}}
        pool = pooled and {"rows": 50, "metrics": {"recall": pooled}}
        model["slice_summary"] = {"region": {"skipped": skipped, "gaps": gaps, "pooled": pool}}
    return Result(
        title="",
        task="binary",
        as_of=date(2025, 6, 30),
        selected="m",
        selected_by="only",
        metric="roc_auc",
        metrics=METRICS,
        drift_basis={"against": "reference", "reference_rows": 5000, "current_rows": 5000},
        data={"rows": rows, "rows_read": 100, "features": [], "sha256": ""},
        method={"holdout": "all", "parts": {}, "fingerprint": ""},
        models={"m": model},
        record={"created": datetime.now(UTC), "seed": 0, "versions": {}, "spec": {}, "spec_sha256": "", "command": ""},
        **fields,
    )


def spec_with(*gates, **keys):
    return Spec(task="classification", data={}, models={"m": {}}, gates=gates, **keys)


def judged(rule, result, earlier=()):
    (gate,) = with_verdict(result, spec_with(rule), earlier).gates
    assert gate.model_dump()["rule"] == rule
    return gate


def values(**named):
    return {name: value if isinstance(value, dict) else {"value": value} for name, value in named.items()}


@pytest.mark.parametrize(
    ("limits", "status", "observed"),
    [
        ({"min": 0.8}, "pass", 0.8),
        ({"min": 0.8000001}, "fail", 0.8),
        ({"max": 0.8}, "pass", 0.8),
        ({"max": 0.79}, "fail", 0.8),
        ({"min": 0.5, "max": 0.75}, "fail", 0.8),
        ({"min": 0.7, "confident": True}, "pass", 0.7),
        ({"min": 0.75, "confident": True}, "fail", 0.7),
        ({"max": 0.85, "confident": True}, "fail", 0.9),
        ({"min": 0, "max": 1}, "pass", 0.8),
    ],
)
def test_limits(limits, status, observed):
    result = result_with({"roc_auc": {"value": 0.8, "low": 0.7, "high": 0.9}})
    gate = judged({"metric": "roc_auc", **limits}, result)
    assert (gate.status, gate.observed) == (status, observed)


@pytest.mark.parametrize(
    ("test", "extra", "reason"),
    [
        ({"recall": UNDEFINED}, {}, "no positives"),
        ({}, {}, "no labelled test rows"),
        (values(recall=1.0), {"confident": True}, "no interval"),
    ],
)
def test_what_cannot_be_computed_fails(test, extra, reason):
    gate = judged({"metric": "recall", "min": 0, **extra}, result_with(test))
    assert (gate.status, gate.observed) == ("fail", None)
    assert reason in gate.reason


def test_bias_is_tested_by_its_size():
    result = result_with({"bias": {"value": -3.0, "low": -5.0, "high": 1.0}})
    assert judged({"metric": "bias", "max": 2}, result).status == "fail"
    assert judged({"metric": "bias", "max": 4}, result).observed == 3
    gate = judged({"metric": "bias", "max": 4, "confident": True}, result)
    assert (gate.status, gate.observed) == ("fail", 5)


def test_each_names_the_worst_slice_and_counts_the_small_ones():
    result = result_with(slices=values(North=0.55, South=0.9, East=0.4), skipped=2)
    gate = judged({"metric": "recall", "min": 0.6, "each": "region"}, result)
    assert (gate.status, gate.observed, gate.where) == ("fail", 0.4, "East")
    assert (gate.failing, gate.skipped_slices) == (["East", "North"], 2)
    gate = judged({"metric": "recall", "max": 0.95, "each": "region"}, result)
    assert (gate.status, gate.observed, gate.where) == ("pass", 0.9, "South")


@pytest.mark.parametrize("rule", [{"min": 0.1, "each": "region"}, {"max_gap": 1, "between": "region"}])
@pytest.mark.parametrize("slices", [{}, values(North=0.9, South=0.9, East=UNDEFINED)])
def test_slice_gates_fail_without_figures(rule, slices):
    gate = judged({"metric": "recall", **rule}, result_with(slices=slices))
    assert (gate.status, gate.observed) == ("fail", None)


def test_a_gap_needs_two_slices():
    rule = {"metric": "recall", "max_gap": 1, "between": "region"}
    assert judged(rule, result_with(slices=values(North=0.9), skipped=3)).status == "fail"


@given(st.lists(st.integers(0, 100), min_size=2, max_size=6), st.integers(0, 100))
def test_a_gap_is_largest_minus_smallest_whatever_the_rounding(percents, limit):
    result = result_with(slices=values(**{f"s{index}": percent / 100 for index, percent in enumerate(percents)}))
    gate = judged({"metric": "recall", "max_gap": limit / 100, "between": "region"}, result)
    assert gate.observed == pytest.approx((max(percents) - min(percents)) / 100)
    assert (gate.status == "pass") == (max(percents) - min(percents) <= limit)


@pytest.mark.parametrize(
    ("metric", "part", "low", "high", "status"),
    [
        ("roc_auc", "test", 0.01, 0.2, "pass"),
        ("roc_auc", "test", 0, 0.2, "fail"),
        ("roc_auc", "test", -0.2, -0.1, "fail"),
        ("roc_auc", "cv", 0.1, 0.2, "fail"),
        ("brier", "test", -0.2, -0.1, "pass"),
        ("brier", "test", -0.2, 0.01, "fail"),
        ("brier", "test", 0.1, 0.2, "fail"),
    ],
)
def test_beats(metric, part, low, high, status):
    paired = {
        "a": "m",
        "b": "baseline",
        "metric": metric,
        "part": part,
        "low": low,
        "high": high,
        "difference": (low + high) / 2,
    }
    result = result_with(comparisons=[{**paired, "p_value": 0.01, "p_adjusted": 0.01, "method": ""}])
    assert judged({"metric": metric, "beats": "baseline"}, result).status == status


def drift(psi, role="feature", **more):
    return dict(role=role, status="stable", psi=psi, missing_reference=0, missing_current=0, **more)


@pytest.mark.parametrize(
    ("columns", "status", "observed", "where"),
    [
        ({"a": drift(0.1), "b": drift(0.25)}, "pass", 0.25, "b"),
        ({"a": drift(0.3), "b": drift(0.6, "score")}, "fail", 0.6, "b"),
        ({"a": drift(0.1), "y": drift(0.9, "target")}, "pass", 0.1, "a"),
        ({"a": drift(0.4, noise=0.5)}, "pass", 0.4, "a"),
        ({"a": drift(0.5, noise=1.05)}, "pass", 0.5, "a"),
        ({"a": drift(0.97, noise=1.05)}, "fail", 0.97, "a"),
        ({"a": drift(0.4, noise=0.5), "b": drift(0.3, noise=0.1)}, "fail", 0.3, "b"),
        ({"a": drift(0.1), "constant": drift(None)}, "pass", 0.1, "a"),
        ({"a": drift(0.1), "absent": drift(None, untested=True, reason="it is absent")}, "fail", None, "absent"),
        ({"a": drift(0.1), "rival": drift(0.9, "score", model="challenger")}, "pass", 0.1, "a"),
        ({"a": drift(0.1), "b": drift(None, became_empty=True)}, "fail", None, "b"),
        ({"constant": drift(None)}, "fail", None, None),
        ({}, "fail", None, None),
    ],
)
def test_drift(columns, status, observed, where):
    gate = judged({"drift": "psi", "max": 0.25}, result_with(drift=columns))
    assert (gate.status, gate.observed, gate.where) == (status, observed, where)


def run(month, value, failed=False, damage=None, metric="roc_auc", limit=0.02):
    figures = {} if damage else {metric: Estimate(value)}
    return EarlierRun(
        f"run {month}",
        month and date(2025, month, 1),
        failed,
        figures,
        damage,
        spec_with({"metric": metric, "max_decline": limit}).gates,
    )


@pytest.mark.parametrize(
    ("since", "earlier", "status", "against"),
    [
        ("first", [], "skipped", None),
        ("first", [run(1, 0.9), run(2, 0.78)], "fail", "run 1"),
        ("first", [run(1, 0.9, failed=True), run(2, 0.78)], "fail", "run 1"),
        ("first", [run(1, None), run(2, 0.9)], "fail", "run 2"),
        ("first", [run(1, 0.8), run(2, 0, damage="lost")], "pass", "run 1"),
        ("first", [run(1, 0, damage="lost"), run(2, 0.78)], "fail", "run 1"),
        ("last_pass", [run(1, 0.9), run(2, 0.8)], "pass", "run 2"),
        ("last_pass", [run(1, 0.9), run(2, 0.78, failed=True)], "fail", "run 1"),
        ("last_pass", [run(1, 0.9, failed=True)], "fail", "run 1"),
        ("last_pass", [run(1, 0.9), run(2, 0.78, limit=0.5)], "fail", "run 1"),
        ("last_pass", [run(1, 0.9), run(2, 0.78, limit=0.01)], "pass", "run 2"),
        ("last_pass", [run(1, 0.78), run(2, 0, damage="lost")], "fail", "run 2"),
        ("last_pass", [run(1, 0, damage="lost"), run(2, 0.78)], "pass", "run 2"),
        ("last_pass", [run(None, 0, damage="lost"), run(2, 0.78)], "fail", "run None"),
    ],
)
def test_which_run_a_decline_is_from(since, earlier, status, against):
    rule, result = {"metric": "roc_auc", "max_decline": 0.02, "since": since}, result_with(values(roc_auc=0.78))
    gate = judged(rule, result, earlier)
    assert (gate.status, gate.earlier_run) == (status, against)
    assert (
        with_verdict_again(result, spec_with(rule), result.model_copy(update={"gates": [gate]})).gates[0].status
        == status
    )


@pytest.mark.parametrize(
    ("metric", "before", "now", "decline"),
    [("roc_auc", 0.7, 0.9, -0.2), ("rmse", 10, 13, 3), ("rmse", 13, 10, -3), ("bias", 1, -4, 3), ("bias", -4, 1, -3)],
)
def test_a_decline_is_absolute_and_in_the_worse_direction(metric, before, now, decline):
    rule = {"metric": metric, "max_decline": 0.5}
    gate = judged(rule, result_with(values(**{metric: now})), [run(1, before, metric=metric)])
    assert gate.observed == pytest.approx(decline)
    assert gate.status == ("fail" if decline > 0 else "pass")


PASSES, FAILS, SKIPS = ({"metric": "roc_auc", **rule} for rule in ({"min": 0.5}, {"min": 0.9}, {"max_decline": 0}))


def finding(*columns, severity="critical"):
    return {"code": "target-leak", "severity": severity, "columns": columns, "headline": "", "message": ""}


@pytest.mark.parametrize(
    ("gates", "findings", "verdict"),
    [
        ([], [], "none"),
        ([], [finding("a")], "none"),
        ([SKIPS], [], "none"),
        ([SKIPS], [finding("a")], "fail"),
        ([PASSES, SKIPS], [], "pass"),
        ([PASSES, FAILS], [], "fail"),
        ([PASSES], [finding("a")], "fail"),
        ([PASSES], [finding("a", severity="warning")], "pass"),
    ],
)
def test_verdict(gates, findings, verdict):
    assert with_verdict(result_with(values(roc_auc=0.8), findings=findings), spec_with(*gates)).verdict == verdict


@pytest.mark.parametrize(
    ("code", "columns", "findings", "waived"),
    [
        ("target-leak", None, [finding("a"), finding("b")], [True, True]),
        ("target-leak", ["A"], [finding("a")], [True]),
        ("target-leak", ["a"], [finding("a"), finding("b")], [True, False]),
        ("target-leak", ["a"], [finding("a", "b")], [False]),
        ("target-leak", ["a"], [finding()], [False]),
        ("group-leak", None, [finding("a")], [False]),
    ],
)
def test_a_waiver_covers_only_what_it_names(code, columns, findings, waived):
    check = {"code": "target-leak", "status": "found", "title": "", "detection": "", "why": "", "remedy": ""}
    result = result_with(values(roc_auc=0.8), findings=findings, checks=[check])
    result = with_verdict(result, spec_with(PASSES, waive={code: {"columns": columns, "reason": "Known."}}))
    assert [item.waived == "Known." for item in result.findings] == waived
    assert (result.verdict, result.checks[0].status) == (("pass", "waived") if all(waived) else ("fail", "found"))


def figure(value, low, high):
    return {"value": value, "low": low, "high": high}


@pytest.mark.parametrize(
    ("rule", "status", "firm", "light"),
    [
        ({"min": 0.6}, "pass", True, "green"),
        ({"min": 0.75}, "pass", False, "amber"),
        ({"min": 0.85}, "fail", False, "red"),
        ({"min": 0.95}, "fail", True, "red"),
        ({"min": 0.6, "warn": 0.85}, "pass", True, "amber"),
        ({"min": 0.6, "warn": 0.65}, "pass", True, "green"),
        ({"min": 0.6, "max": 1, "warn": 0.85}, "pass", True, "amber"),
        ({"min": 0.85, "beyond_chance": True}, "pass", False, "amber"),
        ({"min": 0.95, "beyond_chance": True}, "fail", True, "red"),
        ({"min": 0.75, "confident": True}, "fail", False, "red"),
        ({"max_decline": 0.1}, "skipped", False, "amber"),
    ],
)
def test_a_gate_is_firm_only_when_its_limit_is_outside_the_interval(rule, status, firm, light):
    result = result_with({"roc_auc": figure(0.8, 0.7, 0.9)})
    result = with_verdict(result, spec_with({"metric": "roc_auc", **rule}))
    assert (result.gates[0].status, result.gates[0].firm, result.light) == (status, firm, light)


@pytest.mark.parametrize("stated", [{"value": 1.0}, figure(1.0, 1.0, 1.0)])
def test_a_figure_without_a_real_interval_is_never_firm(stated):
    gate = judged({"metric": "f1", "min": 0.5}, result_with({"f1": stated}))
    assert (gate.status, gate.firm) == ("pass", False)


def test_halving_the_interval_takes_four_times_the_rows():
    gate = judged({"metric": "roc_auc", "min": 0.625}, result_with({"roc_auc": figure(0.75, 0.5, 1.0)}))
    assert gate.rows_to_settle == 400


@pytest.mark.parametrize(
    ("gates", "severity", "light"),
    [([], "info", "grey"), ([], "warning", "amber"), ([], "critical", "red"), ([PASSES], "warning", "amber")],
)
def test_findings_colour_the_light_until_they_are_waived(gates, severity, light):
    result = result_with({"roc_auc": figure(0.8, 0.7, 0.9)}, findings=[finding("a", severity=severity)])
    assert with_verdict(result, spec_with(*gates)).light == light
    waived = with_verdict(result, spec_with(*gates, waive={"target-leak": {"reason": "Known."}}))
    assert waived.light == ("green" if gates else "grey")


def test_small_slices_are_gated_together_or_else_count_as_untested():
    rule, large = {"metric": "recall", "min": 0.6, "each": "region"}, {"North": figure(0.9, 0.8, 0.95)}
    gate = judged(rule, result_with(slices=large, skipped=80, pooled=figure(0.1, 0.05, 0.2)))
    assert (gate.status, gate.where) == ("fail", "(small slices together)")
    gate = judged(rule, result_with(slices=large, skipped=1))
    assert (gate.status, gate.firm, gate.untested) == ("pass", False, ["1 slice of under 10 rows"])


def test_no_gate_on_a_metric_passes_on_under_ten_rows():
    gate = judged({"metric": "accuracy", "min": 0.1}, result_with({"accuracy": figure(1, 0.34, 1)}, rows=2))
    assert (gate.status, gate.observed, "only 2 test rows" in gate.reason) == ("fail", None, True)


def test_a_signed_limit_on_bias_is_tested_with_its_sign():
    result = result_with({"bias": figure(-10.0, -11.0, -9.0)})
    assert judged({"metric": "bias", "min": -5, "max": 20}, result).status == "fail"


@pytest.mark.parametrize(
    ("extra", "status"),
    [({}, "fail"), ({"beyond_chance": True}, "pass"), ({"max_decline": 0.08, "confident": True}, "fail")],
)
def test_a_decline_from_the_reference_has_the_spread_of_both_figures(extra, status):
    result = result_with({"roc_auc": figure(0.75, 0.72, 0.78)}, reference={"roc_auc": figure(0.8, 0.76, 0.84)})
    gate = judged({"metric": "roc_auc", "max_decline": 0.03, "since": "reference"} | extra, result)
    assert (gate.status, gate.firm) == (status, False)
    assert (gate.low, gate.high) == pytest.approx((0.0, 0.1), abs=1e-12)


@pytest.mark.parametrize(("low", "high", "status"), [(-0.005, 0.01, "pass"), (-0.02, 0.02, "fail"), (0, 0, "pass")])
def test_not_worse_than_must_rule_out_a_loss_beyond_the_margin(low, high, status):
    paired = {"a": "m", "b": "main", "metric": "roc_auc", "part": "test", "method": "", "p_value": 1, "p_adjusted": 1}
    result = result_with(comparisons=[paired | {"difference": (low + high) / 2, "low": low, "high": high}])
    gate = judged({"metric": "roc_auc", "not_worse_than": "main", "margin": 0.01}, result)
    assert (gate.status, gate.firm) == (status, status == "pass")


def test_a_drift_gate_with_columns_tests_those_and_all_of_them():
    result = result_with(drift={"a": drift(0.9), "b": drift(0.01), "date": drift(None, reason="it is a date")})
    statuses = [judged({"drift": "psi", "max": 0.2, "columns": ["b", c]}, result).status for c in ("B", "date", "id")]
    assert statuses == ["pass", "fail", "fail"]


def test_a_drift_limit_that_is_hardly_ever_reached_earns_no_green():
    assert with_verdict(result_with(drift={"a": drift(0.9)}), spec_with({"drift": "psi", "max": 20})).light == "amber"
