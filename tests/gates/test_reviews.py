"""Gates and the light in whole reviews, on synthetic scores."""

import json
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from commands import call, run, write_review, write_scores

import modelreview

DECLINE = "gates: [{metric: roc_auc, max_decline: 0.03%s}]\n"


def month(spec, number, *options, noise=0.0, rows=2000):
    write_scores(spec.with_name("scores.csv"), noise=noise, seed=number, rows=rows)
    return run(spec, "--as-of", f"2025-{number:02}-28", *options)


@pytest.mark.parametrize(
    ("gate", "told"),
    [
        ("{metric: fnr, max: 20}", "write 0.2"),
        ("{metric: recall, max_gap: 15, between: region}", "cannot fail"),
        ("{metric: recall, min: 0}", "cannot fail"),
        ("{metric: recall, min: 0.5, max: 90}", "cannot fail"),
        ("{metric: roc_auc, max_decline: 3}", "cannot fail"),
        ("{metric: roc_auc, not_worse_than: baseline, margin: 1}", "cannot fail"),
        ("{metric: log_loss, min: 0.3}", "wrong way"),
        ("{metric: recall, max: 0.8}", "wrong way"),
        ("{metric: recall, min: 0.7, warn: 0.6}", "before it warned"),
        ("{metric: recall, min: 0.7, confident: true, beyond_chance: true}", "exclude each other"),
        ("{metric: recall, min: 0.7, max_decline: 0.1}", "exclude each other"),
        ("{metric: recall, max_declin: 0.1}", "Did you mean 'max_decline'"),
        ("{metric: recall, max_decline: 0.1, since: reference}", "no 'reference'"),
    ],
)
def test_a_limit_that_cannot_do_its_job_is_refused(tmp_path, gate, told):
    done = call("check", write_review(tmp_path, f"gates: [{gate}]\n"))
    assert (done.returncode, told in done.stderr, "scores.yaml:6" in done.stderr) == (2, True, True), done.stderr


def test_a_floor_under_the_size_of_bias_is_refused():
    spec = {"task": "regression", "data": {"target": "y"}, "models": {"m": {"prediction": "p"}}}
    with pytest.raises(modelreview.InputError, match="cannot fail"):
        modelreview.run(spec | {"gates": [{"metric": "bias", "min": 0}]}, data=pl.DataFrame({"y": [1.0], "p": [1.0]}))


def test_slow_decay_adds_up_against_the_first_review(tmp_path):
    spec = write_review(tmp_path, DECLINE % "")
    results = [month(spec, number, noise=0.3 * (number - 1))[1] for number in range(1, 6)]
    assert {result["gates"][0]["where"] for result in results[1:]} == {"2025-01-28"}
    assert results[-1]["verdict"] == "fail"


def test_a_first_run_that_failed_on_another_gate_is_still_the_mark(tmp_path):
    spec = write_review(tmp_path, DECLINE % ", since: last_pass}, {metric: accuracy, min: 0.99")
    month(spec, 1)
    assert month(spec, 2, noise=2)[1]["gates"][0]["status"] == "fail"


def test_a_trial_under_a_looser_limit_is_told_and_is_no_mark(tmp_path):
    spec = write_review(tmp_path, DECLINE % ", since: last_pass")
    *_, january = month(spec, 1)
    _, trial, folder = month(spec, 2, "--set", "gates.0.max_decline=0.5", "--format", "md", noise=2)
    assert trial["verdict"] == "pass"
    assert "A limit was loosened" in (folder / "report.md").read_text(encoding="utf-8")
    done, march, _ = month(spec, 3, noise=2)
    assert (march["verdict"], march["gates"][0]["earlier_run"]) == ("fail", january.name)
    assert "had a looser limit" in done.stderr


def test_the_latest_run_for_a_date_supersedes_the_earlier_ones(tmp_path):
    spec = write_review(tmp_path, DECLINE % "")
    month(spec, 1, noise=2, rows=100)
    _, again, whole = month(spec, 1)
    assert again["gates"][0]["status"] == "skipped"
    _, february, _ = month(spec, 2, noise=2)
    assert (february["verdict"], february["gates"][0]["earlier_run"]) == ("fail", whole.name)
    assert call("history", whole.parent).stdout.count("Superseded") == 1


def test_batches_of_one_day_without_a_date_are_compared(tmp_path):
    spec = write_review(tmp_path, DECLINE % "")
    run(spec)
    write_scores(tmp_path / "scores.csv", noise=2)
    assert run(spec)[1]["verdict"] == "fail"


def test_a_date_over_a_month_ahead_is_refused(tmp_path):
    spec = write_review(tmp_path)
    done = call("run", spec, "--out", tmp_path / "out", "--as-of", date.today() + timedelta(days=40))
    assert (done.returncode, "over a month ahead" in done.stderr, (tmp_path / "out").exists()) == (2, True, False)
    run(spec, "--as-of", date.today() + timedelta(days=30))


@pytest.mark.parametrize("saved_again", [False, True])
def test_last_months_file_under_a_new_date_is_stale(tmp_path, saved_again):
    spec = write_review(tmp_path, "gates: [{metric: roc_auc, min: 0.7}]\n")
    assert month(spec, 1)[1]["light"] == month(spec, 2)[1]["light"] == "green"
    if saved_again:
        pl.read_csv(tmp_path / "scores.csv").reverse().write_csv(tmp_path / "scores.csv", separator=";")
    _, result, folder = run(spec, "--as-of", "2025-03-28")
    (stale,) = (finding for finding in result["findings"] if finding["code"] == "stale-data")
    assert (result["light"], "28 February 2025" in stale["message"]) == ("amber", True)
    assert call("verify", folder, "--rerun").returncode == 0


def test_a_skipped_gate_is_amber_in_every_output(tmp_path):
    spec = write_review(tmp_path, DECLINE % "}, {metric: roc_auc, min: 0.7")
    done, result, folder = month(spec, 1, "--format", "md,junit,html")
    assert (result["verdict"], result["light"]) == ("pass", "amber")
    assert "Skipped: ROC AUC" in done.stderr
    files = [folder / "report.html", *(folder.parent / name for name in ("latest.md", "latest.xml", "index.html"))]
    texts = [done.stderr, call("history", folder.parent).stdout, *(path.read_text("utf-8") for path in files)]
    assert all("amber" in text.lower() and "forward for sign-off" not in text for text in texts)
    assert json.loads(call("history", folder.parent, "--json").stdout)[0]["light"] == "amber"


def test_only_green_suggests_sign_off_and_is_silent_under_quiet(tmp_path):
    done, result, folder = month(write_review(tmp_path, "gates: [{metric: roc_auc, min: 0.7}]\n"), 1, "--format", "md")
    assert (result["light"], done.stderr) == ("green", "")
    assert "forward for sign-off" in (folder / "report.md").read_text(encoding="utf-8")


def test_rows_that_are_too_young_wait_for_their_outcomes(tmp_path):
    random = np.random.default_rng(0)
    table = pl.DataFrame({"y": np.zeros(300, int), "p": random.random(300), "day": [date(2025, 1, 5)] * 300})
    spec = {
        "task": "classification",
        "data": {"target": "y", "classes": ["0", "1"], "time": "day", "outcome_days": 365},
        "models": {"m": {"probability": "p"}},
        "gates": [{"metric": "roc_auc", "min": 0.7}],
    }
    result = modelreview.run(spec, data=table, out=tmp_path, formats=["md"], as_of="2025-03-01")
    assert (result.verdict, result.light, result.gates[0].status) == ("none", "amber", "skipped")
    page = (tmp_path / "latest.md").read_text(encoding="utf-8")
    assert "Waiting for outcomes" in page
    assert "Fails" not in page
