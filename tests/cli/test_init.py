"""A first spec, from a table or an example."""

import json
from pathlib import Path

import pytest
from commands import call, contents, run, write_scores
from helpers import ROOT


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_a_drafted_spec_runs_from_another_folder_and_points_to_its_schema(project):
    write_scores("my scores.csv", rows=120)
    done = call("init", "my scores.csv", "--target", "late", "--output", "specs/first.yaml")
    assert done.stdout.endswith("Next: modelreview run specs/first.yaml\n")
    spec = project / "specs" / "first.yaml"
    schema = spec.read_text(encoding="utf-8").splitlines()[0].removeprefix("# yaml-language-server: $schema=")
    assert json.loads((spec.parent / schema).read_bytes())["title"] == "modelreview spec"
    _, result, _ = run(spec)
    assert (result["task"], result["method"]["parts"]["test"]["rows"]) == ("binary", 120)


def test_options_name_the_predictions():
    Path("scored.csv").write_text("y,a,b,c\n" + "1,0.4,7,1\n0,0.6,3,1\n" * 10)
    done = call("init", "scored.csv", "--target", "y", "--probability", "a", "--score", "b", "--prediction", "c")
    assert done.returncode == 0, done.stderr
    spec = Path("scored.yaml").read_text(encoding="utf-8")
    assert all(model in spec for model in ("a: {probability: a}", "b: {score: b}", "c: {prediction: c}"))


def test_options_say_what_the_file_cannot():
    rows = [f"{row % 7 if row % 10 else -200} {row % 11} {'Müde' if row % 3 else 'Wach'}" for row in range(90)]
    Path("plain.data").write_bytes("\n".join(rows).encode("cp1252"))
    arguments = ["init", "plain.data", "--target", "column_3", "--no-header", "--positive", "Wach"]
    refused = call(*arguments)
    assert (refused.returncode, "--set data.encoding" in refused.stderr) == (2, True)
    assert call(*arguments, "--set", "data.encoding=cp1252", "--set", "data.missing=[-200]").returncode == 0
    plan = call("check", "plain.yaml").stdout
    assert "90 used" in plan
    assert "the positive class is Wach" in plan
    assert "-200" in Path("plain.yaml").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        ([], "--example"),
        (["scores.csv"], "--target"),
        (["absent.csv", "--target", "late"], "absent.csv"),
        (["scores.csv", "--target", "lat"], "Did you mean 'late'"),
        (["scores.csv", "--target", "late", "--task", "regresion"], "Did you mean 'regression'"),
        (["scores.csv", "--target", "late", "--positive", "maybe"], "--positive"),
        (["scores.csv", "--target", "late", "--set", "data.seperator=;"], "data.separator"),
        (["scores.csv", "--target", "late", "--output", "scores.csv"], "never overwrites"),
        (["scores.csv", "--target", "late", "--output", "scores.csv/a.yaml"], "--output"),
        (["--example", "breast"], "breast-cancer"),
        (["--example", "monthly-loans", "--output", "scores.csv"], "never overwrites"),
        (["scores.csv", "--example", "monthly-loans"], "only --output"),
    ],
)
def test_a_wrong_call_changes_nothing(project, arguments, told):
    write_scores("scores.csv")
    before = contents(project)
    done = call("init", *arguments)
    assert (done.returncode, told in done.stderr) == (2, True), done.stderr
    assert contents(project) == before


def test_an_example_never_overwrites_a_table_of_the_same_name(project):
    (project / "monthly-loans").mkdir()
    (project / "monthly-loans" / "2025-01.csv").write_text("mine")
    before = contents(project)
    assert call("init", "--example", "monthly-loans").returncode == 2
    assert contents(project) == before


@pytest.mark.parametrize("name", [path.stem for path in sorted((ROOT / "specs").glob("*.yaml"))])
def test_every_example_is_copied_with_all_that_it_needs(project, name):
    assert call("init", "--example", name, "--output", "new/").returncode == 0
    assert list(project.rglob("*.yaml")) == [project / "new" / f"{name}.yaml"]
    done = call("check", f"new/{name}.yaml")
    assert (done.returncode, "--trust" in done.stdout) == (0, False), done.stderr
