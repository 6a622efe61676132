"""A run that a released version stored must always open. For a new format, add a folder beside format-1."""

import json
import os
import shutil
from pathlib import Path

import pytest
from commands import call, contents, runs_in
from helpers import command

from modelreview.store.reading import read_result

STORED = Path(__file__).parent / "format-1"


@pytest.fixture
def runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return runs_in(shutil.copytree(STORED, tmp_path / "stored"))


def test_verify(runs):
    assert [call("verify", folder).returncode for folder in runs] == [0, 0]


def test_history(runs):
    listed = json.loads(call("history", "stored", "--json").stdout)
    assert [(item["as_of"], item["verdict"], item["damaged"]) for item in listed] == [
        ("2025-01-31", "pass", None),
        ("2025-02-28", "fail", None),
    ]
    assert "Not met: ROC AUC" in call("history", "stored").stdout


def test_the_light_and_the_old_default_of_since_are_worked_out(runs):
    first, second = map(read_result, runs)
    assert [item["light"] for item in json.loads(call("history", "stored", "--json").stdout)] == ["amber", "red"]
    assert (first.light, second.light, second.gates[1].rule.since) == ("amber", "red", "last_pass")
    assert [gate.firm for gate in first.gates] == [True, False, True, True, True]


def test_diff(runs):
    done = call("diff", *runs)
    assert done.returncode == 0
    assert all(word in done.stdout for word in ("roc_auc", "data (SHA-256)", "fail"))


def test_render_needs_only_the_result_and_no_scikit_learn(runs):
    Path("alone").mkdir()
    shutil.copy(runs[1] / "result.json", "alone")
    done = command("render", "alone", "--out", "again", env={**os.environ, "PYTHONPROFILEIMPORTTIME": "1"})
    assert done.returncode == 0
    assert "pydantic" in done.stderr
    assert "sklearn" not in done.stderr
    assert sorted(path.name for path in Path("again").iterdir()) == ["report.html", "report.pdf"]
    assert "Stored review" in Path("again/report.html").read_text(encoding="utf-8")


def test_render_takes_only_words_from_a_spec(runs):
    before = contents(runs[1])
    Path("new.yaml").write_text("title: For the board\ngates: []\nthreshold: 0.9\ndata: {path: absent.csv}\n")
    assert call("render", runs[1], "--format", "md", "--out", "old").returncode == 0
    assert call("render", runs[1], "--format", "md", "--out", "new", "--spec", "new.yaml").returncode == 0
    old, new = (Path(name, "report.md").read_text(encoding="utf-8") for name in ("old", "new"))
    assert old != new == old.replace("Stored review", "For the board")
    assert contents(runs[1]) == before


@pytest.mark.parametrize(
    ("text", "options", "told"),
    [
        ("titel: Typed wrongly\n", [], "new.yaml:1"),
        ("report: {logo: absent.png}\n", [], "absent.png"),
        ("title: Fine\n", ["--out", "stored"], "overwritten"),
    ],
)
def test_render_refuses(runs, text, options, told):
    Path("new.yaml").write_text(text)
    done = call("render", runs[0], "--format", "md", "--spec", "new.yaml", *options)
    assert (done.returncode, told in done.stderr) == (2, True)
    assert not Path("reports").exists()


def test_a_later_format_is_refused_by_name(runs):
    result = json.loads((runs[0] / "result.json").read_bytes())
    (runs[0] / "result.json").write_text(json.dumps(result | {"format": 3}))
    done = call("render", runs[0], "--format", "md")
    assert (done.returncode, "format 3" in done.stderr) == (2, True)
