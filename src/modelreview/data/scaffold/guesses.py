"""What a table's names and values suggest. Every guess is written into the spec, where it can be changed."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from modelreview.core.dataset import Dataset
from modelreview.data.roles import PARTS
from modelreview.data.target.classes import usual_positive
from modelreview.data.words import name_words

Columns = Mapping[str, pl.Series]

_CLASS_NAME = re.compile(r"\b(class|label|category|digit|type)\b")
_SAMPLES = {
    "train": re.compile(r"(\d )?(train|training|dev|development|build|fit|estimation|in sample|is)( set| sample)?"),
    "validation": re.compile(r"(\d )?(val|valid|validate|validation|itv|tune|tuning)( set| sample)?"),
    "test": re.compile(
        r"(\d )?(test|testing|hold ?out|oot|oos|otv|out of (time|sample)|back ?test|eval|evaluation)"
        r"( set| sample| ?\d+)?"
    ),
}
_SPLIT_NAME = re.compile(r"\b(sample|split|partition|set|subset|dataset|role)\b")
_FLAGS = {
    "train": re.compile(r"(is|in) (train|training|dev)( set| sample)?|(train|training|dev) (flag|ind)|train|part ind"),
    "test": re.compile(r"(is|in) (test|hold ?out|oot)( set| sample)?|(test|hold ?out|oot) (flag|ind)|hold ?out|oot"),
}
_MOST_SAMPLES = 6
_MOST_ONE_HOT = 100  # values of a category; with more, trees have too few rows to learn each
_FEWEST_RECORDS = 20
_MOST_NUMBERED_CLASSES = 10
_FEWEST_IN_A_CLASS = 10


def guess_task(name: str, target: pl.Series) -> tuple[str, str]:
    """The task, and why."""
    counts = target.drop_nulls().rename("value").value_counts()
    values, rarest = counts["value"], counts["count"].sort().head(1).sum()
    if target.dtype != pl.Float64:
        return "classification", "the target holds labels"
    if len(values) <= 2:
        return "classification", "the target has two values"
    if (values != values.floor()).any():
        return "regression", "the target is a number"
    if _CLASS_NAME.search(name_words(name)) and target.count() >= 3 * len(values):
        return "classification", "the target's name suggests classes; if it is an amount, say regression"
    if len(values) <= 4 or (len(values) <= _MOST_NUMBERED_CLASSES and rarest >= _FEWEST_IN_A_CLASS):
        return "classification", f"the target has {len(values)} whole values; if they are amounts, say regression"
    return "regression", "the target is a number; if its values are classes, say classification"


def guess_split(columns: Columns) -> dict[str, Any] | None:
    """The keys of `split`, where a column holds the names of samples."""
    for name, column in columns.items():
        if not isinstance(column.dtype, pl.Enum) or len(column.dtype.categories) > _MOST_SAMPLES:
            continue
        samples = column.drop_nulls().unique(maintain_order=True).to_list()
        parts = {part: [s for s in samples if words.fullmatch(name_words(s))] for part, words in _SAMPLES.items()}
        rest = [sample for sample in samples if not any(sample in known for known in parts.values())]
        if not parts["train"] or (rest and not _SPLIT_NAME.search(name_words(name))):
            continue
        parts["test"] += rest
        if not parts["test"]:
            parts["test"], parts["validation"] = parts["validation"], []
        if parts["test"]:
            is_plain = all(PARTS.get(s.lower()) == PARTS[part] for part, known in parts.items() for s in known)
            return {"column": name} | ({} if is_plain else {part: known for part, known in parts.items() if known})
    return next(filter(None, (_flagged_split(name, column) for name, column in columns.items())), None)


def _flagged_split(name: str, column: pl.Series) -> dict[str, Any] | None:
    """From a column such as `is_train`, which says yes or no."""
    part = next((part for part, words in _FLAGS.items() if words.fullmatch(name_words(name))), None)
    if part is None or column.drop_nulls().n_unique() != 2:
        return None
    spelt = column.drop_nulls().unique().cast(pl.String).str.strip_suffix(".0").to_list()
    yes = usual_positive(spelt)
    if yes is None:
        return None
    (no,) = set(spelt) - {yes}
    return {"column": name, "train": [yes if part == "train" else no], "test": [no if part == "train" else yes]}


def guess_repeats(columns: Columns, target: pl.Series) -> tuple[str, str | None] | None:
    """Where each record is scored several times: the column that names it, and the one that tells its rows apart."""
    distinct = {name: column.n_unique() for name, column in columns.items() if not column.has_nulls()}
    for name, records in distinct.items():
        times, column = len(target) // records, columns[name]
        if times < 2 or records < _FEWEST_RECORDS or times * records != len(target):
            continue
        if column.dtype.is_float() and (column != column.floor()).any():
            continue

        def pairs(other: pl.Series, column: pl.Series = column) -> int:
            return pl.DataFrame({"record": column, "other": other}).n_unique()

        if (column.unique_counts() == times).all() and pairs(target) == records:
            settings = (n for n in distinct if distinct[n] == times and pairs(columns[n]) == len(target))
            return name, next(settings, None)
    return None


def guess_time(dataset: Dataset) -> tuple[str, bool] | None:
    """A date column, and whether the file is in its order and can be split by it."""
    dates = [name for name in dataset.features if dataset.kind(name) == "date"]
    for name in dates:
        column = dataset.table[name]
        is_ordered = not column.has_nulls() and (column.is_sorted() or column.is_sorted(descending=True))
        if is_ordered and column.n_unique() >= 30 and len(dataset.features) > 1 and _classes_throughout(dataset):
            return name, True
    return (dates[0], False) if dates else None


def _classes_throughout(dataset: Dataset) -> bool:
    if dataset.target is None or not dataset.classes:
        return dataset.target is not None
    stretches = np.array_split(dataset.target, 10)
    return all(np.bincount(rows, minlength=len(dataset.classes)).min() >= 2 for rows in stretches)


def guess_missing_marks(columns: Columns) -> list[int]:
    """Numbers such as -999 that are common, and far below all others."""
    marks = set()
    for column in columns.values():
        lowest = column.min() if column.dtype == pl.Float64 else None
        if isinstance(lowest, float) and lowest <= -99 and lowest.is_integer():
            common = 100 * (column == lowest).sum() >= len(column) and (column == lowest).sum() > 2
            if common and not column.is_between(lowest, lowest / 2, closed="right").any():
                marks.add(int(lowest))
    return sorted(marks)


def guess_models(dataset: Dataset) -> dict[str, dict[str, Any]]:
    """A simple model and a strong one. Boosting is the quicker on many rows, but grows trees for every class."""
    is_regression, is_large = dataset.task == "regression", len(dataset) >= 2_000
    models: dict[str, dict[str, Any]] = {}
    models["linear" if is_regression else "logistic"] = {"type": "ridge" if is_regression else "logistic_regression"}
    if is_large and (len(dataset.classes) <= 5 or len(dataset) >= 50_000) and not dataset.text:
        models["boosting"] = {"type": "hist_gradient_boosting"}
    else:
        models["forest"] = {"type": "random_forest"}
        if is_large and len(dataset.classes) > 10:  # every node holds a value for each class
            models["forest"]["params"] = {"min_samples_leaf": 10}
    if any(dataset.table[n].n_unique() > _MOST_ONE_HOT for n in dataset.features if dataset.kind(n) == "category"):
        models["boosting" if "boosting" in models else "forest"]["preprocess"] = {"encode": "target"}
    return models


def has_long_tail(dataset: Dataset) -> bool:
    """The target is positive and skewed, and its logarithm is much less so."""
    if dataset.task != "regression" or dataset.target is None or dataset.target.min() <= 0 or not dataset.target.std():
        return False
    plain, logged = (float(pl.Series(values).skew() or 0) for values in (dataset.target, np.log(dataset.target)))
    return plain > 2 and abs(logged) < plain / 2


def is_prose(column: pl.Series) -> bool:
    """Most rows have some words."""
    words = column.head(2_000).cast(pl.String).str.count_matches(r"\pL{2,}").fill_null(0)
    return 2 * int((words >= 4).sum()) > len(words)
