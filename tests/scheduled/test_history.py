"""Reviews that follow each other in one folder."""

import json
import shutil
from contextlib import nullcontext

import pytest
from commands import call, run, runs_in, write_review, write_scores

from modelreview.result.findings import Finding
from modelreview.store.changes import changes_between
from modelreview.store.reading import read_result


@pytest.fixture
def spec(tmp_path):
    return write_review(tmp_path, "gates: [{metric: roc_auc, max_decline: 0.05, since: last_pass}]\n")


def month(spec, number, *options, noise=0.0):
    write_scores(spec.with_name("scores.csv"), noise=noise)
    return run(spec, "--as-of", f"2025-{number:02}-28", *options)


def auc(result):
    return result["models"]["vendor"]["test"]["roc_auc"]["value"]


def test_a_failed_review_fails_again_until_the_model_recovers(spec):
    _, january, first = month(spec, 1)
    assert (january["verdict"], january["gates"][0]["status"]) == ("none", "skipped")
    for number in (2, 2, 3):
        done, result, _ = month(spec, number, noise=2)
        assert (done.returncode, result["gates"][0]["earlier_run"]) == (1, first.name)
        assert result["gates"][0]["observed"] == pytest.approx(auc(january) - auc(result))
        assert "Not met: ROC AUC" in done.stderr
    _, april, _ = month(spec, 4)
    assert april["verdict"] == "pass"
    assert [past["verdict"] for past in april["history"]["runs"]] == ["none", "fail", "fail", "fail"]
    assert {"area": "verdict", "name": "verdict", "before": "fail", "after": "pass"} in april["history"]["changes"]


def test_a_backfill_takes_its_place_by_date(spec):
    _, march, _ = month(spec, 3)
    _, january, folder = month(spec, 1, noise=2)
    assert (january["gates"][0]["status"], january["history"]["runs"]) == ("skipped", [])
    listed = json.loads(call("history", folder.parent, "--json").stdout)
    assert [(item["as_of"], item["test"]["roc_auc"]["value"]) for item in listed] == [
        ("2025-01-28", auc(january)),
        ("2025-03-28", auc(march)),
    ]


def test_another_positive_class_is_marked_and_sets_no_mark(spec):
    month(spec, 1)
    *_, other = month(spec, 2, "--set", "data.positive=no", "--set", "gates=[]")
    _, result, folder = month(spec, 3, noise=2)
    assert result["verdict"] == "fail"
    assert [past["not_comparable"] for past in result["history"]["runs"]] == [None, "its positive class is 'no'"]
    assert result["history"]["previous"] != other.name
    assert "Not comparable" in call("history", folder.parent).stdout
    assert "not comparable" in call("diff", other, folder).stderr
    page = (folder.parent / "index.html").read_text(encoding="utf-8")
    assert (page.count('class="point"'), page.count('class="link"')) == (2, 0)


def truncate(path):
    path.write_bytes(path.read_bytes()[:100])


def flatter(path):
    result = json.loads(path.read_bytes())
    result["models"]["vendor"]["test"]["roc_auc"]["value"] = 0.5
    path.write_text(json.dumps(result))


HARMS = {
    "cut short": lambda folder: truncate(folder / "result.json"),
    "edited": lambda folder: flatter(folder / "result.json"),
    "no result": lambda folder: (folder / "result.json").unlink(),
    "no manifest": lambda folder: (folder / "manifest.json").unlink(),
    "emptied": lambda folder: [path.unlink() for path in folder.iterdir()],
}


@pytest.mark.parametrize("harm", HARMS)
def test_a_damaged_run_is_named_and_fails_the_gate_that_needs_it(spec, harm):
    *_, first = month(spec, 1)
    HARMS[harm](first)
    for _ in range(2):
        done, result, _ = month(spec, 2)
        assert (done.returncode, result["history"]["damaged"]) == (1, [first.name])
        assert first.name in result["gates"][0]["reason"]
    listed = call("history", first.parent, "--json")
    assert (listed.returncode, first.name in listed.stderr) == (0, True)
    assert [bool(item["damaged"]) for item in json.loads(listed.stdout)] == [True, False, False]
    assert "Damaged" in (first.parent / "index.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("harm", ["cut short", "no manifest"])
def test_a_damaged_run_that_no_gate_needs_is_only_named(spec, harm):
    *_, first = month(spec, 1)
    month(spec, 2)
    HARMS[harm](first)
    done, result, _ = month(spec, 3)
    assert (result["verdict"], first.name in done.stderr) == ("pass", True)


def test_diff_names_what_changed(spec):
    *_, before = month(spec, 1)
    *_, after = month(spec, 2, "--set", "threshold=0.3", noise=2)
    changes = {(item["area"], item["name"]): item for item in json.loads(call("diff", before, after, "--json").stdout)}
    assert (changes["spec", "threshold"]["before"], changes["spec", "threshold"]["after"]) == (None, "0.3")
    assert changes["figures", "roc_auc"]["after"] < changes["figures", "roc_auc"]["before"]
    assert {("data", "data (SHA-256)"), ("verdict", "verdict")} <= changes.keys()
    assert "No change in: versions" in call("diff", before, after).stdout
    assert json.loads(call("diff", before, before, "--json").stdout) == []


def test_diff_names_the_one_changed_file_among_several(spec):
    folders = []
    for seed in (1, 2):
        write_scores(spec.with_name("scores-early.csv"), seed=seed)
        folders.append(run(spec, "--set", "data.path=scores*.csv")[2])
    changes = json.loads(call("diff", *folders, "--json").stdout)
    assert [item["name"] for item in changes if item["area"] == "data"] == ["scores-early.csv (SHA-256)"]


def test_a_finding_that_spreads_to_another_column_has_not_gone(spec):
    result = read_result(month(spec, 1)[2])
    before, after = (
        result.model_copy(
            update={"findings": [Finding(code="drift", severity="warning", columns=columns, headline="", message="")]}
        )
        for columns in (["x"], ["x", "p"])
    )
    assert [(change.name, change.after) for change in changes_between(before, after)] == [("drift (p)", "warning")]


def test_a_result_carries_a_bounded_past(spec):
    *_, first = month(spec, 1)
    for copy in range(40):
        shutil.copytree(first, first.with_name(f"0-copy-{copy:02}"))
    _, result, _ = month(spec, 2)
    assert (len(result["history"]["runs"]), result["history"]["left_out"]) == (36, 5)


def test_users_text_stays_text_in_the_index_and_the_terminal(spec):
    title = "<script>{{ 7*7 }}\x1b[2J"
    month(spec, 1, "--set", f"title={title}")
    done = call("run", spec, "--out", spec.parent / "out", "--format", "json", "--set", f"title={title}")
    assert "\x1b" not in done.stdout
    page = (spec.parent / "out" / "index.html").read_text(encoding="utf-8")
    assert "<script>" not in page
    assert "&lt;script&gt;{{ 7*7 }}" in page
    assert all(f"./{folder.name}/result.json" in page for folder in runs_in(spec.parent / "out"))


def test_latest_follows_the_latest_date_and_is_never_stale(spec, monkeypatch):
    def write_documents(result, folder, formats, progress):
        for name in {"html", "pdf"} & set(formats):
            (folder / f"report.{name}").write_text(str(result.as_of))

    monkeypatch.setattr("modelreview.report.write_documents", write_documents)
    monkeypatch.setattr("modelreview.report.warm_up", nullcontext)
    monkeypatch.setattr("modelreview.report.check_can_render", lambda formats: None)

    def latest_after(number, formats):
        *_, folder = month(spec, number, "--format", formats)
        return {path.suffix: path.read_text() for path in folder.parent.glob("latest.*")}

    assert latest_after(2, "html,pdf") == {".html": "2025-02-28", ".pdf": "2025-02-28"}
    assert latest_after(1, "html,pdf") == {".html": "2025-02-28", ".pdf": "2025-02-28"}
    assert latest_after(3, "html") == {".html": "2025-03-28"}
