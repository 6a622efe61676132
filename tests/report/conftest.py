"""A few reviews, each computed and written once."""

import subprocess
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from helpers import program
from PIL import Image

import modelreview
from modelreview.core.progress import Progress
from modelreview.report import write_documents

SCRIPT, TEMPLATE, STYLE, FORMULA = "<script>alert(1)</script>", "{{ 7*7 }}", "</style>", "=1+1"


class Heard(Progress):
    def __init__(self):
        self.warnings = []

    def warn(self, message):
        self.warnings.append(message)


@dataclass
class Written:
    result: object
    folder: Path
    warnings: list

    @cached_property
    def html(self):
        return (self.folder / "report.html").read_text(encoding="utf-8")

    @property
    def pdf(self):
        return self.folder / "report.pdf"

    @cached_property
    def pages(self):
        text = subprocess.run([program("pdftotext"), "-layout", self.pdf, "-"], capture_output=True, check=True).stdout
        return [" ".join(page.split()) for page in text.decode().split("\f")[:-1]]


@pytest.fixture(scope="session")
def compute(tmp_path_factory):
    def run(spec, table=None, out=None, **options):
        frame = None if table is None else pl.DataFrame(table)
        out = out or tmp_path_factory.mktemp("runs")
        return modelreview.run(spec, data=frame, out=out, formats=["json"], jobs=1, **options)

    return run


@pytest.fixture(scope="session")
def write(tmp_path_factory):
    def documents(result, *formats):
        folder, heard = tmp_path_factory.mktemp("documents"), Heard()
        write_documents(result, folder, formats, heard)
        return Written(result, folder, heard.warnings)

    return documents


@pytest.fixture(scope="session")
def loans():
    """Synthetic. Of 200 loans that default, 150 score 0.5 or more, and so do 100 of the 800 others."""
    random = np.random.default_rng(0)
    defaulted = np.repeat([1, 1, 0, 0], [150, 50, 100, 700])
    flagged = np.repeat([True, False, True, False], [150, 50, 100, 700])
    region = np.resize(["South", "East"], 1000).astype(object)
    region[140:180] = region[300:400] = "North"
    region[-3:] = "Tiny Hamlet"
    return {
        "loan": [f"LOAN-{number:05}" for number in range(1000)],
        "income": random.uniform(10_000, 99_999, 1000).round(3),
        "region": region.tolist(),
        "p": np.where(flagged, random.uniform(0.5, 0.95, 1000), random.uniform(0.02, 0.49, 1000)),
        "defaulted": np.where(defaulted, "yes", "no").tolist(),
    }


@pytest.fixture(scope="session")
def audit_spec():
    return {
        "title": "Loan default model",
        "task": "classification",
        "about": {"rows_are": "loans", "owner": "Retail credit", "reviewers": ["Model risk"]},
        "data": {"target": "defaulted", "id": "loan"},
        "models": {"vendor": {"probability": "p"}},
        "metrics": [{"name": "loss", "values": {"false_negative": 5, "false_positive": 1}, "better": "lower"}],
        "slices": ["region"],
        "gates": [{"metric": "roc_auc", "min": 0.7}, {"metric": "recall", "min": 0.6, "each": "region"}],
        "report": {"marking": "Confidential"},
    }


@pytest.fixture(scope="session")
def audit(compute, write, loans, audit_spec):
    return write(
        compute(audit_spec, loans, as_of=date(2026, 12, 31)), "html", "pdf", "md", "xlsx", "junit", "docx", "figures"
    )


@pytest.fixture(scope="session")
def awkward(compute, write, tmp_path_factory):
    """Synthetic: forty classes, twelve models, long names, other scripts, and text that looks like code."""
    random = np.random.default_rng(1)

    def long(start):
        return f"{start} {'of the consolidated quarterly exposure schedule ' * 2}"[:80].strip()

    classes = [long(f"Class {number}") for number in range(35)] + ["東京", "Москва", "😀", SCRIPT, FORMULA]
    actual = np.resize(np.arange(40), 640)
    table = {"x:y": [classes[at] for at in actual]}
    table["a.b"] = random.choice([TEMPLATE, STYLE, FORMULA, SCRIPT, "عميل", long("Area")], 640).tolist()
    table["c[d]"] = random.normal(size=640)
    models = {}
    for number, name in enumerate([TEMPLATE, "عميل", "模\x1b型", *(long(f"Model {number}") for number in range(9))]):
        guessed = np.where(random.random(640) < 0.9 - 0.05 * number, actual, random.integers(0, 40, 640))
        table[f"guess{number}"] = [classes[at] for at in guessed]
        models[name] = {"prediction": f"guess{number}"}
    logo = tmp_path_factory.mktemp("logo") / "logo.png"
    Image.new("RGBA", (300, 100), "#663399").save(logo)
    spec = {
        "title": f"{SCRIPT} {TEMPLATE} {STYLE} {long('Review')}",
        "task": "classification",
        "about": {"objective": f"**Bold** {SCRIPT} ![x](other.png) \U000e0101\U00011f04", "owner": FORMULA},
        "data": {"target": "x:y"},
        "models": models,
        "slices": ["a.b"],
        "gates": [{"metric": "accuracy", "min": 0.99, "each": "a.b"}]
        + [{"metric": "accuracy", "min": floor / 20} for floor in range(1, 20)],
        "report": {"paper": "letter", "logo": str(logo), "marking": STYLE, "accent": "#fc0", "worst_errors": 2},
    }
    return write(compute(spec, table), "html", "pdf", "md", "xlsx", "junit", "docx", "figures")
