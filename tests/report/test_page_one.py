"""Page one's sentences follow from the figures, and claim no more than they allow."""

from datetime import date

import numpy as np
import polars as pl
import pytest

from modelreview.report.content.outline import build_report


@pytest.fixture
def front(compute, loans, audit_spec):
    def page(table=loans, out=None, as_of=None, **keys):
        spec = {**audit_spec, "slices": [], "gates": [], "metrics": [], **keys}
        return build_report(compute(spec, table, out, as_of=as_of)).front

    return page


def told(page):
    return " ".join(page.story)


def test_page_one_gives_verdict_certainty_and_next_step(audit):
    page = audit.pages[0]
    for expected in (
        "As of 31 December 2026 · Owner: Retail credit · Tested on 1,000 loans",
        "Fails 1 of 2 requirements",
        "Recall is 25% where region is North, and must be at least 60%.",
        "Of every 100 loans where defaulted is “yes”, the vendor model flags about 75 (likely 69 to 80).",
        "Of every 100 that it flags, about 60 (likely 54 to 66) are right; picking loans at random would find about 20",
        "What to do next. Do not rely on the model where region is North.",
        "Fail Recall is at least 60% in each region North: 25%",
        "cannot tell whether the model was trained on any of these loans",
    ):
        assert expected in page


def test_what_needs_attention_comes_before_the_figures_and_those_before_the_words(audit):
    order = ("Red Fails 1 of 2", "Not met Recall in North: 25%.", "Ranking quality", "Of every 100", "What to do next")
    assert sorted(order, key=audit.pages[0].index) == list(order)


def test_a_requirement_points_to_the_page_of_its_evidence(audit):
    number = int(audit.pages[0].partition("each region North: 25% ")[2].split()[0])
    assert "Figures by region" in audit.pages[number - 1]


def test_page_one_is_one_page_however_much_there_is_to_say(awkward):
    assert "What needs attention" in awkward.pages[0]
    assert "more are under Checks" in awkward.pages[0]
    assert awkward.pages[1].partition("Contents")[0].count(" ") < 15
    assert "Accuracy is at least 5%" in " ".join(awkward.pages[1:])


@pytest.mark.parametrize(
    ("floor", "light", "detail"),
    [(0.6, "green", "even when chance is allowed for"), (0.73, "amber", "It is a close call on recall")],
)
def test_a_pass_says_whether_the_interval_clears_the_limit(front, floor, light, detail):
    waived = {code: {"reason": "Known."} for code in ("miscalibrated", "weak-segment")}
    page = front(gates=[{"metric": "recall", "min": floor}], waive=waived)
    assert (page.light, page.banner.headline[:21]) == (light, "Meets its requirement")
    assert [item.severity.text for item in page.attention] == ["Not firm"] * (light == "amber")
    assert detail in page.banner.detail


@pytest.mark.parametrize(("floor", "near"), [(0.77, True), (0.9, False)])
def test_a_miss_is_called_near_only_inside_the_interval(front, floor, near):
    assert ("within the reach of chance" in front(gates=[{"metric": "recall", "min": floor}]).next_step) == near


def test_noise_is_not_called_better_than_guessing(front, loans):
    page = front({**loans, "p": np.random.default_rng(3).random(1000)})
    assert page.banner.headline == "Not shown to be better than guessing"
    assert "clearly" not in told(page)


@pytest.mark.parametrize(
    ("noise", "selected", "words"),
    [
        (0.005, "vendor", "to tell from chance"),
        (0.5, "vendor", "Its lead over other"),
        (0.5, "other", "The vendor model does clearly better"),
    ],
)
def test_a_lead_is_real_only_when_the_paired_test_says_so(front, loans, noise, selected, words):
    table = {**loans, "q": loans["p"] + np.random.default_rng(4).normal(0, noise, 1000)}
    story = told(front(table, models={"vendor": {"probability": "p"}, "other": {"score": "q"}}, select=selected))
    assert words in story
    assert ("chance on this much data" in story) == (noise < 0.1)


def test_a_critical_finding_overrules_the_banner(front, loans):
    page = front({**loans, "p": 1 - loans["p"]})
    assert (page.banner.tone, page.banner.headline) == ("fail", "There is a critical finding")
    assert page.next_step.startswith("Do not act on these figures")


def test_a_batch_without_labels_claims_no_performance(front, loans, tmp_path):
    pl.DataFrame(loans).write_csv(tmp_path / "before.csv")
    table = {**loans, "income": loans["income"] * 3, "defaulted": pl.Series([None] * 1000, dtype=pl.String)}
    data = {"target": "defaulted", "id": "loan", "positive": "yes"}
    gates = [{"metric": "roc_auc", "min": 0.7}]
    page = front(table, data=data, reference={"path": str(tmp_path / "before.csv")}, gates=gates)
    assert not page.headlines
    assert "cannot pass until the outcomes are known" in page.banner.detail
    assert "is estimated at" in told(page)
    assert "shifted in income" in told(page)
    assert page.next_step.startswith("Find out why the data has shifted")


def test_rows_without_an_outcome_are_counted_on_page_one(front, loans):
    page = front({**loans, "defaulted": [*loans["defaulted"][:600], *[None] * 400]})
    assert page.byline.endswith("Tested on 600 loans; 400 with no outcome left out")


def test_a_bias_is_told_with_its_direction(front):
    actual = np.random.default_rng(5).normal(100, 20, 300)
    page = front(
        {"y": actual, "guess": actual - 30 + np.resize([-1, 1], 300)},
        task="regression",
        data={"target": "y"},
        models={"rule": {"prediction": "guess"}},
        gates=[{"metric": "bias", "max": 5}],
    )
    assert "It predicts too low by 30.0 on average, and at most 5 is allowed." in page.banner.detail
    assert "run too low" in told(page)


@pytest.mark.parametrize(("input_moved", "followed"), [(0, 0), (3, 0), (0, 50)])
def test_a_shift_in_the_outcome_is_the_cause_only_if_nothing_follows_it(front, tmp_path, input_moved, followed):
    x = np.linspace(-2, 2, 400)
    pl.DataFrame({"x": x, "y": 100 + 10 * x}).write_csv(tmp_path / "before.csv")
    page = front(
        {"x": x + input_moved, "y": 150 + 10 * x, "guess": 100 + followed + 10 * x + np.resize([-3, 3], 400)},
        task="regression",
        data={"target": "y"},
        reference={"path": str(tmp_path / "before.csv")},
        models={"rule": {"prediction": "guess"}},
        gates=[{"metric": "mae", "max": 1}],
    )
    cause = "The likely cause: the mean of y rose from 100 to 150, while the inputs stayed much the same."
    assert (cause in page.banner.detail) == (not input_moved and not followed)
    assert (page.banner.detail + told(page)).count("the mean of y rose from 100 to 150") == 1


def test_the_signers_decision_stands_in_place_of_our_advice(front):
    issue = {"text": "Mend the feed", "due": "2020-01-31"}
    page = front(about={"model_id": "PD-07", "decision": "conditional", "issues": [issue]})
    assert page.byline.startswith("PD-07 · ")
    assert (page.next_label, page.next_step[:25]) == ("Reviewer’s decision", "Approved with conditions.")
    assert [item.link.anchor for item in page.attention if item.severity.text == "Overdue"] == ["issues"]


def test_a_decline_since_the_last_review_is_told(front, loans, tmp_path):
    front(out=tmp_path, as_of=date(2026, 1, 31))
    worse = {**loans, "p": np.where(np.arange(1000) % 3, loans["p"][::-1] * 0.5, loans["p"])}
    story = told(front(worse, out=tmp_path, as_of=date(2026, 2, 28)))
    assert "Since the review of 31 January 2026" in story
    assert "which is clearly worse" in story


def test_a_crowded_page_keeps_an_overdue_issue_and_accounts_for_each_requirement_once(front):
    failing = [{"metric": name, "min": 0.99} for name in ("recall", "precision", "f1", "accuracy", "roc_auc")]
    about = {"issues": [{"text": "Refit it.", "due": "2020-01-01"}]}
    page = front(gates=[*failing, {"metric": "specificity", "min": 0.1}], slices=["region"], about=about)
    assert page.cut().further_attention
    assert page.cut().attention[-1].severity.text == "Overdue"
    for cut in list(page.ever_shorter())[2:]:
        above = [item.requirement for item in cut.attention if item.requirement]
        assert [*above, *cut.requirements, *cut.further_requirements] == list(page.requirements)
