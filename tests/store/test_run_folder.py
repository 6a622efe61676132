"""What a run leaves on the disk, and `verify`."""

import errno
import hashlib
import json
import shutil
from pathlib import Path

import polars as pl
import pytest
from commands import call, contents, run, runs_in, write_review, write_scores
from helpers import review
from ruamel.yaml import YAML

from modelreview.spec.loader import load_spec
from modelreview.store.manifest import write_manifest
from modelreview.store.reading import read_result

FILES = ["manifest.json", "predictions.parquet", "result.json", "spec.yaml"]


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    project = tmp_path_factory.mktemp("project")
    spec = write_review(project, "gates: [{metric: roc_auc, min: 0.6}, {metric: roc_auc, max_decline: 0.1}]\n")
    run(spec, "--as-of", "2025-01-31")
    run(spec, "--as-of", "2025-02-28", "--set", "data.positive=yes", "--set", "title=007")
    return project


@pytest.fixture
def project(original, tmp_path):
    """Two runs, in a project that has been moved since."""
    return shutil.copytree(original, tmp_path / "moved")


@pytest.fixture
def folder(project):
    return runs_in(project / "out")[-1]


def test_the_manifest_has_the_hash_of_every_other_file(folder):
    assert sorted(path.name for path in folder.iterdir()) == FILES
    listed = json.loads((folder / "manifest.json").read_bytes())["files"]
    assert listed == {name: hashlib.sha256((folder / name).read_bytes()).hexdigest() for name in FILES[1:]}


@pytest.mark.parametrize("version", [(1, 1), (1, 2)])
def test_the_spec_is_stored_as_resolved(folder, version):
    yaml = YAML(typ="safe", pure=True)
    yaml.version = version
    spec = yaml.load(folder / "spec.yaml")
    assert (spec["title"], spec["seed"], spec["data"]["positive"]) == ("007", 0, "yes")
    assert spec["data"]["path"] == "../../scores.csv"


def test_the_result_reads_back_to_the_same_bytes(tmp_path):
    *_, folder = run(write_review(tmp_path, "slices: [region, x]\n"))
    assert read_result(folder).to_json().encode() == (folder / "result.json").read_bytes()


def test_verify_says_what_it_does_not_prove(folder):
    (folder / ".DS_Store").touch()
    done = call("verify", folder)
    assert done.returncode == 0
    assert "not a signature" in done.stdout
    assert hashlib.sha256((folder / "manifest.json").read_bytes()).hexdigest() in done.stdout


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("harm", ["append", "empty", "remove"])
def test_verify_names_the_file(folder, name, harm):
    path = folder / name
    if harm == "remove":
        path.unlink()
    else:
        path.write_bytes(path.read_bytes() + b" " if harm == "append" else b"")
    done = call("verify", folder)
    assert done.returncode == 1
    assert [other for other in FILES if other in done.stdout] == [name]


def test_verify_names_an_added_file(folder):
    (folder / "report.pdf").write_text("forged")
    done = call("verify", folder)
    assert (done.returncode, "report.pdf was added" in done.stdout) == (1, True)


def test_a_rerun_agrees_and_writes_nothing(project, folder):
    before = contents(project)
    done = call("verify", folder, "--rerun")
    assert (done.returncode, "are the same" in done.stdout) == (0, True), done.stdout + done.stderr
    assert contents(project) == before


def test_only_a_rerun_catches_a_forged_figure_with_a_new_manifest(folder):
    result = json.loads((folder / "result.json").read_bytes())
    result["models"]["vendor"]["test"]["roc_auc"]["value"] += 1e-6
    (folder / "result.json").write_text(json.dumps(result))
    (folder / "manifest.json").unlink()
    write_manifest(folder, {})
    assert call("verify", folder).returncode == 0
    done = call("verify", folder, "--rerun")
    assert (done.returncode, "models.vendor.test.roc_auc.value" in done.stdout) == (1, True)


def test_a_rerun_names_changed_data_and_asks_for_moved_data(project, folder):
    kept = (project / "scores.csv").rename(project / "kept.csv")
    done = call("verify", folder, "--rerun")
    assert (done.returncode, "--data" in done.stderr) == (2, True)
    write_scores(project / "scores.csv", seed=1)
    done = call("verify", folder, "--rerun")
    assert (done.returncode, "scores.csv" in done.stdout) == (1, True)
    assert call("verify", folder, "--rerun", "--data", kept).returncode == 0


def test_a_rerun_of_several_files_names_the_one_that_changed(tmp_path):
    for part in (1, 2):
        write_scores(tmp_path / f"part-{part}.csv", seed=part)
    *_, folder = run(write_review(tmp_path), "--set", "data.path=part-*.csv")
    assert call("verify", folder, "--rerun").returncode == 0
    write_scores(tmp_path / "part-1.csv", seed=3)
    done = call("verify", folder, "--rerun")
    assert (done.returncode, "part-1.csv" in done.stdout, "part-2.csv" in done.stdout) == (1, True, False)


def test_a_rerun_of_a_frame_takes_it_as_a_file(tmp_path):
    spec, table = write_review(tmp_path), tmp_path / "scores.csv"
    _, folder = review(spec, pl.read_csv(table), out=tmp_path / "out")
    done = call("verify", folder, "--rerun")
    assert (done.returncode, "--data" in done.stderr) == (2, True)
    assert call("verify", folder, "--rerun", "--data", table).returncode == 0
    write_scores(table, seed=1)
    assert call("verify", folder, "--rerun", "--data", table).returncode == 1


def test_the_stored_spec_keeps_every_kind_of_parameter(tmp_path):
    params = "{C: .inf, tol: 1e-3, max_iter: 50, class_weight: null, fit_intercept: false}"
    spec = write_review(tmp_path, f"  own: {{type: logistic_regression, params: {params}}}\ncv: {{folds: 2}}\n")
    *_, folder = run(spec)
    stored, stated = (load_spec(path).spec.model_dump()["models"] for path in (folder / "spec.yaml", spec))
    assert stored == stated


def test_a_rerun_runs_code_only_with_trust_and_only_if_it_is_unchanged(tmp_path):
    code = tmp_path / "own.py"
    code.write_text("def one(actual, predicted):\n    return 1.0\n")
    *_, folder = run(write_review(tmp_path, "metrics: [{name: one, python: 'own.py:one'}]\n"), "--trust")
    assert call("verify", folder, "--rerun").returncode == 2
    assert call("verify", folder, "--rerun", "--trust").returncode == 0
    code.write_text("raise SystemExit('this must not run')\n")
    done = call("verify", folder, "--rerun", "--trust")
    assert (done.returncode, "own.py" in done.stdout) == (1, True)


@pytest.mark.parametrize("name", ["index.html", "latest.pdf"])
def test_a_users_own_file_is_never_replaced(project, name):
    (project / name).write_text("mine")
    before = contents(project)
    done = call("run", project / "scores.yaml", "--format", "json", "--out", project)
    assert (done.returncode, name in done.stderr) == (2, True)
    assert contents(project) == before


def test_nothing_is_written_inside_a_run(project, folder):
    before = sorted(folder.rglob("*"))
    for arguments in (["run", project / "scores.yaml", "--format", "json"], ["render", folder, "--format", "md"]):
        done = call(*arguments, "--out", folder / "inside")
        assert (done.returncode, "never changed" in done.stderr) == (2, True)
    assert sorted(folder.rglob("*")) == before


@pytest.mark.parametrize("name", ["result.json", "manifest.json", "index.html"])
def test_a_disk_that_fills_at_any_step_changes_nothing(project, monkeypatch, name):
    before, usual = contents(project / "out"), Path.open

    def open_until_full(path, mode="r", *arguments, **named):
        if path.name == name and "w" in mode:
            raise OSError(errno.ENOSPC, "No space left on device")
        return usual(path, mode, *arguments, **named)

    monkeypatch.setattr(Path, "open", open_until_full)
    done = call("run", project / "scores.yaml", "--out", project / "out", "--format", "json")
    assert (done.returncode, "No space left" in done.stderr) == (3, True)
    assert contents(project / "out") == before
    assert not list(project.glob("out/.work/*/*"))
