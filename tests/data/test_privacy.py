"""People's names and addresses, all of them made up here from syllables and numbers."""

import io
import zipfile

import numpy as np
import polars as pl
import pytest
from helpers import review

from modelreview.data import draft_spec
from modelreview.data.privacy import personal_data
from modelreview.spec.loader import load_spec

WORDS = [f"{start}{end}" for start in ("Qor", "Zul", "Vex", "Xan") for end in ("bi", "dak", "mo")]
NAMES = [f"{first} {last}sen" for first, last in zip(WORDS, reversed(WORDS), strict=True)]
MAILS = [f"{word.lower()}@example.com" for word in WORDS]


@pytest.mark.parametrize(
    ("name", "values", "kind"),
    [
        ("x", MAILS, "e-mail addresses"),
        ("x", NAMES, "people's names"),
        ("x", [name.replace(" ", ", ") for name in NAMES], "people's names"),
        ("x", [f"{first} {last}" for first in WORDS[:4] for last in WORDS[4:8]], "people's names"),
        ("name", [f"Person {n}" for n in range(12)], "people's names"),
        ("loan_officer", NAMES[:3], "people's names"),
        ("surname", WORDS, "people's names"),
        ("approved_by", [word.lower() for word in WORDS], "people's names"),
        ("x", [f"{n} {word} Road" for n, word in enumerate(WORDS, 1)], "street addresses"),
        ("x", [f"+1 555 010 01{n:02}" for n in range(12)], "phone numbers"),
        ("city", NAMES, None),
        ("x", ["North East", "North West", "South East", "South West", "Far North"], None),
        ("has_email", ["yes", "no"], None),
        ("owner", ["First Owner", "Second Owner", "Third Owner", "Test Drive Car"], None),
        ("customer", ["New Customer", "Loyal Customer"], None),
        ("product_name", WORDS, None),
        ("x", ["Fiber optic", "Bank transfer", "Credit card", "Mailed check", "Two year"], None),
    ],
)
def test_personal_data_is_told_by_values_and_names(name, values, kind):
    assert personal_data(name, pl.Series(values, dtype=pl.Enum(values))) == kind


def table(seed, people, rows=600):
    """The outcome and the errors follow the person, so that every section has a reason to name one."""
    random = np.random.default_rng(seed)
    who, x = random.choice(people, rows), random.normal(size=rows)
    p = 1 / (1 + np.exp(-2 * x))
    y = np.where(who % 4 == 0, random.random(rows) > p, random.random(rows) < p) * 1
    return {"agent": np.array(NAMES)[who], "contact": np.array(MAILS)[who], "x": x, "p": p, "y": y}


def told(folder):
    """All the text of a run, but for the spec and the predictions, which are not passed on."""
    texts = []
    for path in (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".parquet"):
        content = path.read_bytes()
        if zipfile.is_zipfile(path):
            archive = zipfile.ZipFile(io.BytesIO(content))
            content = b"".join(map(archive.read, archive.namelist()))
        texts.append(content.decode(errors="ignore"))
    return "".join(texts)


@pytest.mark.parametrize("model", [{"probability": "p"}, {"type": "logistic_regression"}], ids=["supplied", "trained"])
def test_no_output_names_a_person(model, save, tmp_path):
    spec = {
        "task": "classification",
        "data": {"path": save(table(0, np.arange(3, 12))), "target": "y"},
        "reference": {"path": save(table(1, np.arange(8)), "before.csv")},
        "models": {"m": model},
        "gates": [{"drift": "psi", "max": 0.2}],
    }
    result, folder = review(spec, out=tmp_path / "out", formats=["html", "md", "xlsx", "junit"])
    text = told(folder.parent)
    assert result["drift"]["agent"]["status"] != "stable"
    assert [secret for secret in (*NAMES, *MAILS) if secret in text] == []


def test_a_clustering_names_no_person(save, tmp_path):
    spec = {"task": "clustering", "data": {"path": save(table(0, np.arange(6))), "features": ["agent", "contact"]}}
    folder = review(spec | {"models": {"m": {"type": "kmeans", "params": {"n_clusters": 3}}}}, out=tmp_path / "out")[1]
    assert [secret for secret in (*NAMES, *MAILS) if secret in told(folder)] == []


def test_slices_may_name_them(load):
    dataset = load(table(0, np.arange(12)), spec={"slices": ["agent"]})[0]
    assert [dataset.may_name(name) for name in ("agent", "contact", "x")] == [True, False, True]


def test_init_makes_them_no_inputs(save, tmp_path):
    people = {name: column for name, column in table(0, np.arange(12)).items() if name != "p"}
    path = tmp_path / "spec.yaml"
    path.write_text(draft_spec(tmp_path / save(people), "y", path, positive=None, task=None, reading={}))
    assert load_spec(path).spec.data.exclude == ["agent", "contact"]
