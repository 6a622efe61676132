"""What Windows and git do to a run folder, as far as Linux can show it."""

import ntpath
import subprocess
from pathlib import Path, PureWindowsPath

from commands import call, run, runs_in, write_review, write_scores

from modelreview.spec import base


def test_runs_survive_a_clone_that_converts_line_ends(tmp_path):
    (tmp_path / "project").mkdir()
    run(write_review(tmp_path / "project"), "--format", "md")
    git = ["git", "-c", "core.autocrlf=true", "-c", "user.name=Scheduler", "-c", "user.email=scheduler@example.org"]
    for step in (["init"], ["add", "."], ["commit", "-m", "Keep the run"], ["clone", ".", "../clone"]):
        subprocess.run([*git, *step], cwd=tmp_path / "project", check=True, capture_output=True)
    assert b"\r\n" in (tmp_path / "clone" / "scores.yaml").read_bytes()
    assert call("verify", *runs_in(tmp_path / "clone" / "out")).returncode == 0


def test_a_copy_that_is_open_in_a_viewer_is_named_and_the_run_is_published(tmp_path, monkeypatch):
    spec = write_review(tmp_path, "gates: [{metric: roc_auc, min: 0.75}]\n")
    run(spec, "--format", "md,junit")
    replace = Path.replace

    def unless_open(source, target):
        if target.name == "latest.md":
            raise PermissionError(13, "The file is in use")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", unless_open)
    write_scores(tmp_path / "scores.csv", noise=3)
    done, _, folder = run(spec, "--format", "md,junit")
    assert (done.returncode, "latest.md is in use" in done.stderr) == (1, True)
    assert folder.name in (folder.parent / "index.html").read_text(encoding="utf-8")
    assert (folder.parent / "latest.xml").read_bytes() == (folder / "junit.xml").read_bytes()


def test_a_file_on_another_drive_keeps_its_whole_path(monkeypatch):
    monkeypatch.setattr(base.os.path, "relpath", ntpath.relpath)
    assert base.seen_from(PureWindowsPath("D:/reports/run"), PureWindowsPath("C:/data/a.csv")) == "C:/data/a.csv"
