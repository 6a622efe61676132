"""What a table's names and values suggest. Every guess is written into the spec, where it can be changed."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from modelreview.core.dataset import Dataset
from modelreview.core.labels import find_label
from modelreview.data.parsing.categories import levels
from modelreview.data.roles import PARTS
from modelreview.data.target.classes import unknown
from modelreview.data.words import name_words

Columns = Mapping[str, pl.Series]

_CLASS_NAME = re.compile(r"\b(class|label|category|digit|type)\b")
_PREDICTED = re.compile(r"\b(pred|preds|predicted|prediction|predictions|yhat|y hat|forecast|fitted)\b")
_PROBABILITY = re.compile(r"\b(prob|probs|proba|probability)\b|^p .|^(model |y )?score$|^p$|^pd$")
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


@dataclass
class Predicted:
    models: dict[str, dict[str, Any]] = field(default_factory=dict)
    unusable: list[str] = field(default_factory=list)  # named like predictions, and so no inputs either


def guess_predictions(columns: Columns, classes: Sequence[str], positive: str | None) -> Predicted:
    """`columns` hold the rows that have a target; there are no classes in regression."""
    found = Predicted()
    by_class: dict[str, str] = {}
    for name, column in columns.items():
        words = name_words(name)
        is_number, is_named = column.dtype == pl.Float64, bool(_PREDICTED.search(words))
        is_share = is_number and bool(column.is_between(0, 1).all() and (column != column.floor()).any())
        label = _class_in(words, classes) if is_share else None
        if not (is_named or label or (classes and is_share and _PROBABILITY.search(words))):
            continue
        if column.has_nulls():
            found.unusable.append(name)
        elif label and label not in by_class:
            by_class[label] = name
        elif is_share and positive is not None and label in (None, positive):
            found.models[name] = {"probability": name}
        elif _are_classes(column, classes) if classes else is_number:
            found.models[name] = {"prediction": name}
        else:
            found.unusable.append(name)
    is_whole = len(by_class) == len(classes) and np.allclose(sum(columns[n] for n in by_class.values()), 1, atol=0.02)
    if by_class and (is_whole or (len(by_class) == 1 and positive is not None)):
        found.models = {"probabilities": {"probability": by_class}, **found.models}
        by_class = {}
    found.unusable += by_class.values()
    return found


def _class_in(words: str, classes: Sequence[str]) -> str | None:
    """The class that `p_yes`, `.pred_yes` or plain `yes` is named after."""
    rest = re.sub(r"^(p|pred|prob|proba|probability|score)( class)? ", "", words)
    return next(
        (label for label in classes if name_words(label) == rest and (rest != words or not rest.isdigit())), None
    )


def _are_classes(column: pl.Series, classes: Sequence[str]) -> bool:
    if isinstance(column.dtype, pl.Enum):
        return not unknown(levels(column), classes)
    values = column.unique()
    return len(values) <= len(classes) and all(find_label(str(value), classes) is not None for value in values)


def guess_split_column(columns: Columns) -> str | None:
    for name, column in columns.items():
        if isinstance(column.dtype, pl.Enum) and len(column.dtype.categories) <= 3 and not column.has_nulls():
            parts = {PARTS.get(label.lower()) for label in levels(column)}
            if None not in parts and {PARTS["train"], PARTS["test"]} <= parts:
                return name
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


def guess_models(dataset: Dataset) -> dict[str, dict[str, str]]:
    """A simple model and a strong one. Boosting is the quicker on many rows, but grows trees for every class."""
    simple = (
        {"linear": {"type": "ridge"}} if dataset.task == "regression" else {"logistic": {"type": "logistic_regression"}}
    )
    if len(dataset) >= 2_000 and (len(dataset.classes) <= 5 or len(dataset) >= 50_000):
        return simple | {"boosting": {"type": "hist_gradient_boosting"}}
    return simple | {"forest": {"type": "random_forest"}}
