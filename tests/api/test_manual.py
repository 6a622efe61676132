"""The notebook and the recipe for pull requests, as the manual has them."""

import os
import re
import shlex
import subprocess

from awkward import awkward
from helpers import COMMAND, ROOT, program
from ruamel.yaml import YAML

PAGE = (ROOT / "docs" / "own-models.md").read_text(encoding="utf-8")


def block(start):
    return re.search(rf"```\w+\n({re.escape(start)}\n.*?)```", PAGE, re.DOTALL)[1]


def test_the_notebook_runs_and_shows_the_report_apart_from_the_page(tmp_path):
    import nbformat
    from nbclient import NotebookClient

    notebook = nbformat.read(ROOT / "docs" / "notebook.ipynb", as_version=4)
    NotebookClient(notebook, timeout=240, resources={"metadata": {"path": tmp_path}}).execute()
    shown = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert [output.output_type for output in shown] == ["execute_result"] * 4
    report = shown[0].data
    assert report["text/html"].startswith("<iframe") and "<style" not in report["text/html"]
    assert report["text/plain"].startswith("<Review of 'model': verdict pass")
    assert "malignant" in shown[3].data["text/plain"] and not list(tmp_path.iterdir())


def test_actionlint_accepts_the_workflow():
    done = subprocess.run(
        [program("actionlint"), "-"], input=block("name: Model review"), capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout


def test_a_pull_request_with_a_worse_model_fails_and_gets_its_summary(tmp_path):
    rows, _, y = awkward(1000)
    rows.fillna({"amount": 0}).assign(defaulted=y).to_csv(tmp_path / "loans.csv", index=False)
    (tmp_path / "review.yaml").write_text(block("# review.yaml"))
    (tmp_path / "models.py").write_text(good := block("# models.py"))
    steps = {
        step.get("name"): step.get("run")
        for step in YAML(typ="safe").load(block("name: Model review"))["jobs"]["review"]["steps"]
    }
    stand_ins = f'modelreview() {{ {shlex.join(COMMAND)} "$@" --jobs 1; }}; gh() {{ cp "$5" comment.md; }}\n'
    variables = {"GITHUB_BASE_REF": "main", "GITHUB_STEP_SUMMARY": "summary.md", "NUMBER": "7"}

    def shell(script):
        return subprocess.run(
            ["sh", "-ec", stand_ins + script], cwd=tmp_path, env=os.environ | variables, capture_output=True
        ).returncode

    commit = "git -c user.name=test -c user.email=test@example.com commit -qm model"
    assert shell(f"git init -q; git add models.py; {commit}; git update-ref refs/remotes/origin/main HEAD") == 0
    (tmp_path / "models.py").write_text(re.sub(r"remainder=.*", 'remainder="drop",', good))
    assert (shell(steps["Review"]), shell(steps["Post the summary"])) == (1, 0)
    assert (tmp_path / "comment.md").read_text() == (tmp_path / "summary.md").read_text() != ""
