"""The signer's own words, weighted sentences, and what a plain review is spared."""

import re
from datetime import date

import numpy as np
import pytest
from helpers import review
from reported import report_of, tables_of, words_of
from synthetic import scored_spec, scored_table


def reviewed(spec, table, out, **options):
    return report_of(review(spec, table, out=out, **options)[1])


def test_a_decision_replaces_our_advice_and_leaves_the_verdict(tmp_path):
    issues = [{"text": "On time", "due": "2026-06-30"}, {"text": "Late", "severity": "high", "due": "2026-06-29"}]
    about = {"model_id": "PD-07", "version": "2.10", "decision": "conditional", "issues": issues}
    spec = scored_spec(about=about, gates=[{"metric": "roc_auc", "min": 0.99}])
    report = reviewed(spec, scored_table(), tmp_path, as_of=date(2026, 6, 30))
    assert (report.front.light, report.front.next_step) == ("red", "Approved with conditions. 2 issues are open.")
    assert "PD-07, version 2.10" in report.front.byline
    listed = tables_of(report)["Open issues, as the reviewer lists them"]
    assert [(row[0], row[-1]) for row in listed] == [("Late", "✗ Overdue"), ("On time", "30 June 2026")]
    assert [section.name for section in report.sections[-2:]] == ["sign_off", "record"]


def test_a_plain_review_has_none_of_an_audits_sections(tmp_path):
    report = reviewed(scored_spec(slices=["region"]), scored_table(), tmp_path)
    assert not {"samples", "backtest", "fairness"} & {section.name for section in report.sections}
    assert not re.search(r"\bratio\b|fairness", words_of(report), re.IGNORECASE)


def test_weights_are_in_the_sentences_and_the_data_table(tmp_path):
    table = scored_table()
    table["amount"] = np.where(table["y"], 1.0, 3.0)
    report = reviewed(scored_spec(data={"target": "y", "weight": "amount"}), table, tmp_path)
    assert report.front.story[0].startswith("By amount,")
    assert "Of every 100" not in report.front.story[0]
    share = np.average(table["y"], weights=table["amount"])
    assert tables_of(report)["Class balance in each part"][-1] == ["Its share of the amount", f"{share:.0%}"]


def test_a_weighted_mean_and_no_records_target_in_regression(tmp_path):
    generator = np.random.default_rng(0)
    y = generator.lognormal(5, 0.5, 300).round(3)
    table = {"y": y, "w": 1 / y, "guess": y + generator.normal(0, 20, 300)}
    spec = {"task": "regression", "data": {"target": "y", "weight": "w"}, "models": {"m": {"prediction": "guess"}}}
    result, _ = review(spec, table, out=tmp_path)
    assert result["method"]["parts"]["test"]["target_mean"] == pytest.approx(np.average(y, weights=1 / y))
    bands = result["models"]["m"]["charts"]["error_by_size"]
    assert (bands[0]["low"], bands[-1]["high"]) == (None, None)
    assert not {band["high"] for band in bands} & set(y)
    assert [band["rows"] for band in bands] == np.histogram(y, [0, *(b["low"] for b in bands[1:]), np.inf])[0].tolist()
