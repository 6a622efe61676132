"""One page over several models' reviews, on synthetic scores."""

import json
import shutil
import subprocess

import pytest
from commands import call, runs_in, write_review, write_scores
from helpers import ROOT, program

TITLE = "<script>{{ 7*7 }}"


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    folder = tmp_path_factory.mktemp("portfolio")
    spec = write_review(folder, "about: {owner: Retail credit}\ngates: [{metric: roc_auc, min: 0.7}]\n")
    for name, noises in {"sound": (0, 0, 0), "team/decayed": (0, 0, 3), "neglected": (0, 0), "broken": (0, 0)}.items():
        for month, noise in enumerate(noises, start=1):
            write_scores(folder / "scores.csv", noise=noise, seed=month)
            options = ["--out", folder / "reports" / name, "--as-of", f"2025-{month:02}-28", "--set", f"title={TITLE}"]
            call("run", spec, "--format", "json", *options)
    (runs_in(folder / "reports" / "broken")[-1] / "result.json").write_text("{}")
    shutil.copytree(ROOT / "tests" / "store" / "format-1", folder / "reports" / "old")
    (folder / "reports" / "rendered" / "2025-01-01T00-00-00.000Z").mkdir(parents=True)
    return folder / "reports"


def test_the_worst_come_first_and_none_is_left_out(reports):
    rows = json.loads(call("portfolio", reports, "--json", "--as-of", "2025-04-20").stdout)
    assert [(row["name"], row["as_of"], row["verdict"], row["light"], row["overdue"]) for row in rows] == [
        ("broken", "2025-02-28", None, None, True),
        ("old", "2025-02-28", "fail", "red", True),
        ("team/decayed", "2025-03-28", "fail", "red", False),
        ("neglected", "2025-02-28", "pass", "green", True),
        ("sound", "2025-03-28", "pass", "green", False),
    ]
    assert (rows[1]["lights"], rows[2]["lights"]) == (["amber", "red"], ["green", "green", "red"])
    assert "result.json was changed" in rows[0]["damaged"]
    assert not list(reports.glob("portfolio.*"))


def test_the_pages_say_the_same_and_keep_text_as_text(reports, tmp_path):
    assert call("portfolio", reports, "--out", tmp_path).returncode == 0
    page = (tmp_path / "portfolio.html").read_text(encoding="utf-8")
    assert ("<script>" not in page, page.count("/index.html")) == (True, 5)
    text = subprocess.run(
        [program("pdftotext"), tmp_path / "portfolio.pdf", "-"], capture_output=True, check=True
    ).stdout
    assert all(words in text.decode() for words in (TITLE, "Retail credit", "Overdue", "Damaged", "2 red"))


def test_a_long_portfolio_gives_each_model_one_line_of_the_pdf(reports, tmp_path, monkeypatch):
    monkeypatch.setattr("modelreview.report.formats.portfolio._MOST_IN_FULL", 4)
    assert call("portfolio", reports, "--out", tmp_path, "--as-of", "2025-04-20").returncode == 0
    text = subprocess.check_output([program("pdftotext"), "-raw", tmp_path / "portfolio.pdf", "-"]).decode()
    text = " ".join(text.split())
    assert all(words in text for words in (TITLE, "Retail credit", "Overdue: 51 days ago", "Damaged: ", "●●✗ ROC AUC"))
    assert "Not met" not in text
    assert "Not met" in (tmp_path / "portfolio.html").read_text(encoding="utf-8")


def test_a_folder_without_reviews_is_refused(tmp_path):
    done = call("portfolio", tmp_path)
    assert (done.returncode, "no reviews" in done.stderr) == (2, True)
