"""The year of loans, and the recipes, as docs/scheduling.md gives them."""

import ast
import configparser
import json
import os
import re
import runpy
import shlex
import subprocess
from datetime import datetime
from pathlib import Path
from types import SimpleNamespace

import jinja2
import polars as pl
import pytest
from commands import call, run, runs_in
from helpers import COMMAND, ROOT, program
from ruamel.yaml import YAML

PAGE = (ROOT / "docs" / "scheduling.md").read_text(encoding="utf-8")


@pytest.fixture
def project(tmp_path):
    assert call("init", "--example", "monthly-loans", "--output", tmp_path / "monthly-loans.yaml").returncode == 0
    runpy.run_path(str(tmp_path / "monthly-loans" / "make_loans.py"))["write_loans"](tmp_path / "loans")
    return tmp_path


def test_the_year_passes_until_september_which_names_the_income(project):
    for shipped in (project / "monthly-loans").glob("*.csv"):
        assert shipped.read_bytes() == (project / "loans" / shipped.name).read_bytes()
    months = [
        run(project / "monthly-loans.yaml", "--data", path, "--as-of", f"{path.stem}-28")
        for path in sorted(project.glob("loans/2025-*.csv"))
    ]
    assert [done.returncode for done, _, _ in months] == [0] * 8 + [1] * 4
    assert not any(finding["code"] == "drift" for _, result, _ in months[:6] for finding in result["findings"])
    done, september, _ = months[8]
    assert [gate["status"] for gate in september["gates"]] == ["fail"] * 3
    assert (september["gates"][2]["where"], "income" in done.stderr) == ("income", True)
    assert len(september["history"]["runs"]) == 8


def block(language):
    return re.search(f"```{language}\n(.*?)```", PAGE, re.DOTALL)[1]


def cron():
    return block("crontab").splitlines()[-1].split(maxsplit=5)[5]


def systemd():
    unit = configparser.ConfigParser(interpolation=None)
    unit.read_string(block("ini"))
    return f"cd {unit['Service']['WorkingDirectory']} && {unit['Service']['ExecStart']}"


def airflow(logical_date=datetime(2025, 1, 2, 6), run_after=datetime(2025, 10, 9)):
    """With only what Airflow gives every run."""
    tree = ast.parse(block("python"))
    stated = {node.arg: node.value for node in ast.walk(tree) if isinstance(node, ast.keyword)}
    template = next(node.value.value for node in tree.body if isinstance(node, ast.Assign))
    dag_run = SimpleNamespace(logical_date=logical_date, run_after=run_after)
    day = jinja2.Template(template, undefined=jinja2.StrictUndefined).render(dag_run=dag_run)
    return f"DAY={day}; cd {stated['cwd'].value} && {stated['bash_command'].value}"


def github_step(name):
    steps = YAML(typ="safe").load(block("yaml"))["jobs"]["review"]["steps"]
    return next(step["run"] for step in steps if step.get("name") == name)


def shell(script, project):
    """Run a recipe's lines, with the project in the place of /srv/loans. Documents are drawn in tests of their own."""
    launcher = project / ".venv" / "bin" / "modelreview"
    launcher.parent.mkdir(parents=True, exist_ok=True)
    fast = "" if "--format" in script else "--format json"
    launcher.write_text(f'#!/bin/sh\nexec {shlex.join(COMMAND)} "$@" {fast}\n')
    launcher.chmod(0o755)
    return subprocess.run(
        ["sh", "-ec", script.replace("/srv/loans", shlex.quote(str(project)))],
        cwd=project,
        env={**os.environ, "PATH": f"{launcher.parent}:{os.defpath}"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=False,
    )


def test_the_recipes_for_a_server_share_one_history(project):
    for recipe, month, status in [(airflow, 1, 0), (cron, 2, 0), (systemd, 9, 1)]:
        (project / "batch.csv").write_bytes(Path(project, "loans", f"2025-{month:02}.csv").read_bytes())
        done = shell(recipe(), project)
        assert done.returncode == status, done.stderr
        assert recipe is not cron or done.stdout + done.stderr == ""
    listed = json.loads(call("history", project / "reports" / "monthly-loans", "--json").stdout)
    assert [item["verdict"] for item in listed] == ["pass", "pass", "fail"]


def test_airflow_dates_a_run_by_hand_and_backfills_no_other_months_file(project):
    assert airflow(logical_date=None).startswith("DAY=2025-10-09;")
    done = shell(airflow(logical_date=datetime(2023, 5, 2)), project)
    assert (done.returncode, "2023-05.csv" in done.stderr) == (2, True)


def test_actionlint_accepts_the_workflow():
    done = subprocess.run(
        [program("actionlint"), "-"], input=block("yaml"), capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stdout


def test_the_github_recipe_keeps_a_failed_run_for_the_next_checkout(project):
    Path(project, "loans", "2025-09.csv").replace(project / "batch.csv")
    clone = "git init -q --bare remote; git init -q; git remote add origin remote; git config push.default current"
    assert shell(clone, project).returncode == 0
    assert shell(github_step("Review"), project).returncode == 1
    assert shell(f"{github_step('Keep the run')}git clone -q remote next", project).returncode == 0
    (folder,) = runs_in(project / "next" / "reports" / "monthly-loans")
    assert call("verify", folder).returncode == 0
    assert "<failure" in (folder / "junit.xml").read_text(encoding="utf-8")
    assert (folder.parent / "latest.pdf").read_bytes() == (folder / "report.pdf").read_bytes()


def test_bikes_of_2012_by_a_model_of_2011(shared_data, tmp_path):
    """Demand grew and the weather did not change, so the model is too low in every month."""
    hours = pl.read_csv(shared_data / "bike-hour.csv")
    for year in (0, 1):
        hours.filter(yr=year).write_csv(tmp_path / f"{2011 + year}.csv")
    (tmp_path / "bikes.yaml").write_text(
        "task: regression\n"
        "data: {path: 2011.csv, target: cnt, time: dteday, period: month, features: [hr, workingday, temp, hum]}\n"
        "split: {test_path: 2012.csv}\n"
        "reference: {path: 2011.csv}\n"
        "models: {tree: {type: decision_tree, params: {min_samples_leaf: 20}}}\n"
        "gates: [{metric: bias, max: 20}, {drift: psi, max: 0.25}]\n"
    )
    _, result, _ = run(tmp_path / "bikes.yaml")
    months = result["models"]["tree"]["periods"]
    assert list(months) == [f"2012-{month:02}" for month in range(1, 13)]
    assert all(month["metrics"]["bias"]["high"] < 0 for month in months.values())
    assert [gate["status"] for gate in result["gates"]] == ["fail", "pass"]
    assert [name for name, drift in result["drift"].items() if drift["status"] != "stable"] == ["cnt"]
