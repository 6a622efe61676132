"""Arguments, output and exit status."""

import json
import os
import pty
import subprocess
import sys

import pytest
from commands import SCORED, call, runs_in, write_review
from helpers import COMMAND, command

from modelreview.cli.progress import Lines

COMMANDS = ["run", "check", "init", "render", "verify", "history", "diff", "list", "schema"]
RUN = ["run", "scores.yaml", "--format", "json"]


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_review(tmp_path)
    return tmp_path


def test_help():
    assert all(name in call().stdout for name in COMMANDS)
    for name in COMMANDS:
        done = call(name, "--help")
        assert (done.returncode, f"modelreview {name}" in done.stdout) == (0, True)


@pytest.mark.parametrize(
    ("arguments", "absent"),
    [
        (["--help"], {"numpy", "polars", "pydantic", "rich"}),
        (["history", "."], {"numpy", "polars", "jinja2"}),
        (["run", "scores.yaml", "--set", "cv.fold=3"], {"sklearn", "scipy", "altair", "weasyprint"}),
    ],
)
def test_quick_answers_load_nothing_heavy(arguments, absent):
    done = command(*arguments, env={**os.environ, "PYTHONPROFILEIMPORTTIME": "1"})
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & absent


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        (["rnu"], "run"),
        (["run"], "SPEC"),
        (["run", "absent.yaml"], "absent.yaml"),
        (["run", "."], "cannot be read"),
        (["run", "scores.csv"], "modelreview init"),
        ([*RUN, "--format", "pptx"], "--format"),
        ([*RUN, "--jobs", "0"], "--jobs"),
        ([*RUN, "--as-of", "31/01/2025"], "--as-of"),
        ([*RUN, "--as-of", "2025-02-30"], "--as-of"),
        ([*RUN, "--as-of", "0"], "--as-of"),
        ([*RUN, "--set", "seed"], "--set"),
        ([*RUN, "--set", "data.target=lat"], "Did you mean 'late'"),
        ([*RUN, "--data", "absent.csv"], "absent.csv"),
        ([*RUN, "--out", "scores.csv"], "--out"),
        (["list"], "models"),
        (["history", "absent"], "not a folder"),
        (["verify", "."], "not a run"),
        (["verify", ".", "--data", "scores.csv"], "--rerun"),
        (["render", "absent"], "not a folder"),
        (["diff", ".", "."], "not a run"),
    ],
)
def test_a_wrong_call_exits_2_and_writes_nothing(project, arguments, told):
    done = call(*arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert told in done.stderr
    assert "Traceback" not in done.stderr
    assert not (project / "reports").exists()


def test_all_of_a_specs_errors_come_at_once(project):
    (project / "scores.yaml").write_text(SCORED + "slices: [regoin]\ntreshold: 0.3\nmetric: roc_acu\n")
    lines = call(*RUN).stderr.splitlines()
    assert [line.split(": ")[1] for line in lines] == ["scores.yaml:6", "scores.yaml:7", "scores.yaml:8"]


@pytest.mark.parametrize("fault", [ZeroDivisionError("oops"), SystemExit(1), MemoryError()])
def test_anything_else_exits_3_with_a_traceback_only_on_request(monkeypatch, fault):
    def fail(*arguments):
        raise fault

    monkeypatch.setattr("modelreview.runner.review.run_review", fail)
    plain, debug = call(*RUN), call(*RUN, "--debug")
    assert (plain.returncode, "Traceback" in plain.stderr) == (3, False)
    assert (debug.returncode, "Traceback" in debug.stderr) == (3, True)


def test_a_run_ends_with_its_figures_its_verdict_and_its_paths(project):
    done = call(*RUN, "--set", "gates=[{metric: roc_auc, min: 0.99}]")
    (folder,) = runs_in(project / "reports" / "scores")
    value = json.loads((folder / "result.json").read_bytes())["models"]["vendor"]["test"]["roc_auc"]["value"]
    assert done.returncode == 1
    for words in ("vendor (selected)", f"{value:.2f}", "FAIL", "at least 0.99", str(folder.relative_to(project))):
        assert words in done.stdout
    assert "Reading the data\n" in done.stderr
    assert "\x1b" not in done.stdout + done.stderr


def test_quiet_speaks_only_of_a_failure():
    done = call(*RUN, "--quiet")
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert "FAIL" in call(*RUN, "--quiet", "--set", "gates=[{metric: roc_auc, min: 0.99}]").stderr


def test_json_is_alone_on_standard_output_whatever_else_prints(project):
    (project / "loud.py").write_text(
        "import os, sys\n"
        "print('on import')\n"
        "def loud(actual, predicted):\n"
        "    print('print'); os.write(1, b'raw'); sys.__stdout__.write('original')\n"
        "    return 1.0\n"
    )
    more = "  fitted: {type: svm, params: {verbose: true}}\nmetrics: [{name: loud, python: 'loud.py:loud'}]\n"
    write_review(project, more)
    done = command(
        *RUN, "--json", "--trust", "--set", "title=Café 模型", env={**os.environ, "PYTHONIOENCODING": "ascii"}
    )
    (folder,) = runs_in(project / "reports" / "scores")
    assert done.stdout == (folder / "result.json").read_text(encoding="utf-8")
    assert all(word in done.stderr for word in ("on import", "raw", "LibSVM"))


@pytest.mark.skipif(sys.platform != "linux", reason="reads a terminal until it closes")
def test_a_terminal_gets_bars():
    screen, terminal = pty.openpty()
    environment = {"TERM": "xterm", "LANG": "C.UTF-8"}
    with subprocess.Popen([*COMMAND, *RUN], stdout=terminal, stderr=terminal, env=environment) as process:
        os.close(terminal)
        shown = subprocess.run(["cat"], stdin=screen, capture_output=True, text=True, check=False).stdout
    os.close(screen)
    assert process.returncode == 0
    assert "━" in shown
    assert shown.rindex("\x1b[?25h") < shown.index("vendor (selected)")  # the cursor is back before the table


def test_a_log_gets_a_line_for_each_quarter(capsys):
    progress = Lines()
    progress.stage("Fitting", 1000)
    for _ in range(1000):
        progress.advance()
    assert capsys.readouterr().err.splitlines() == ["Fitting", *(f"Fitting: {n} of 1,000" for n in (250, 500, 750))]


def test_check_prints_the_plan_and_runs_no_code(project):
    (project / "own.py").write_text("open('ran', 'w')\n")
    more = "  tree: {type: decision_tree, tune: {max_depth: [1, 2]}}\nmetrics: [{name: own, python: 'own.py:f'}]\n"
    write_review(project, more)
    done = call("check", "scores.yaml", "--trust", "--set", "cv.folds=3")
    assert done.returncode == 0
    for words in ("400 used", "category: region", "test: 80 rows", "3 stratified folds", "Fits", "own.py"):
        assert words in done.stdout
    assert done.stdout.endswith("modelreview run scores.yaml --set cv.folds=3 --trust\n")
    assert sorted(path.name for path in project.iterdir()) == ["own.py", "scores.csv", "scores.yaml"]


@pytest.mark.parametrize(
    ("what", "name"),
    [
        ("models", "kernel_smoothing"),
        ("metrics", "roc_auc_ovo"),
        ("checks", "time-leak"),
        ("examples", "breast-cancer"),
    ],
)
def test_list(what, name):
    assert f"\n{name} " in call("list", what).stdout


def test_a_list_is_wrapped_only_on_a_terminal(monkeypatch):
    piped = call("list", "checks").stdout
    monkeypatch.setattr("modelreview.cli.terminal.is_terminal", lambda stream: True)
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setenv("NO_COLOR", "1")
    shown = call("list", "checks").stdout
    assert max(map(len, shown.splitlines())) <= 80 < max(map(len, piped.splitlines()))
    assert "".join(shown.split()) == "".join(piped.split())


def test_schema():
    assert json.loads(call("schema").stdout)["required"] == ["task", "data", "models"]
