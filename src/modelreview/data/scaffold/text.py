"""The drafted spec, in YAML with its reasons."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from modelreview.core.dataset import Dataset
from modelreview.core.errors import quoted
from modelreview.data import features
from modelreview.data.scaffold.guesses import Predicted, guess_models, guess_time
from modelreview.data.scaffold.lines import indented, line, remark, scalar
from modelreview.data.words import names_an_id
from modelreview.result.data import DataSummary

_FEWEST_GROUPS = 10
_MOST_SLICE_VALUES = 12
_UNFIT = (features.COUNTER, features.ID, features.REPEATED_ID, features.FREE_TEXT, features.MANY_VALUES)


@dataclass
class Draft:
    task: str
    stated: dict[str, Any]  # keys of `data`, from the user or from settled doubts
    missing_marks: list[int]
    target: str | None = None
    positive: str | None = None
    predicted: Predicted = field(default_factory=Predicted)
    split_column: str | None = None
    why: dict[str, str] = field(default_factory=dict)  # for a key's guess
    loaded: tuple[Dataset, DataSummary] = field(init=False)


def spec_text(draft: Draft, data: Path, output: Path, reasons: Mapping[str, str]) -> str:
    dataset, summary = draft.loaded
    stated = {key: value for key, value in draft.stated.items() if key != "exclude"}
    inputs = [line("path", _path_from(output, data), f"{summary.rows_read:,} rows")]
    inputs += [line(key, value, reasons.get(key, "")) for key, value in stated.items()]
    if draft.missing_marks and "missing" in stated:
        inputs.append(remark(f"CHECK: {scalar(draft.missing_marks)} may belong in that list too"))
    elif draft.missing_marks:
        inputs.append(line("missing", draft.missing_marks, "CHECK: this may mark a missing value", active=False))
    if draft.target is not None:
        inputs.append(line("target", draft.target))
    if draft.positive is not None:
        inputs.append(line("positive", draft.positive, draft.why.get("positive", "")))
    roles = _roles(draft, dataset, summary)
    inputs += [line(role, name, why, active=active) for role, (name, why, active) in roles.items()]
    inputs += _exclusions(draft, summary, {name for name, _, active in roles.values() if active})
    lines = [
        remark("Drafted from the table. Check each guess; remove a # to take up a suggestion."),
        line("title", f"Predicting {draft.target}" if draft.task != "clustering" else f"Clusters in {data.name}"),
        line("task", draft.task, draft.why.get("task", "")),
        "",
        "data:",
        *indented(inputs),
        "",
        *_models(draft, dataset),
        *_suggestions(draft, dataset, summary),
    ]
    return "\n".join(lines) + "\n"


def _path_from(output: Path, data: Path) -> str:
    """Relative to the spec, unless the user named a far file by its whole path."""
    table, folder = data.parent.resolve() / data.name, output.parent.resolve()
    if table.anchor != folder.anchor or (data.is_absolute() and not table.is_relative_to(folder.parent)):
        return table.as_posix()
    return Path(os.path.relpath(table, folder)).as_posix()


def _roles(draft: Draft, dataset: Dataset, summary: DataSummary) -> dict[str, tuple[str, str, bool]]:
    """For each role a column, the reason, and whether the guess is safe enough to apply."""
    roles = {}
    unique = [left.column for left in summary.left_out if left.reason in (features.ID, features.COUNTER)]
    if ids := [name for name in unique if names_an_id(name)]:
        roles["id"] = (ids[0], "it names each row, so it is no input", True)
    if draft.task == "clustering":
        return roles
    is_free = draft.split_column is None
    for name, groups in list(dataset.repeated_ids.items())[:1]:
        usable = is_free and bool(groups.min() >= 0 and groups.max() + 1 >= _FEWEST_GROUPS)
        roles["group"] = (name, "an id that repeats: rows that share it stay on one side of every split", usable)
        is_free &= not usable
    if time := guess_time(dataset):
        roles["time"] = (time[0], "test on later rows than those that train", time[1] and is_free)
    return roles


def _exclusions(draft: Draft, summary: DataSummary, in_roles: set[str]) -> Iterator[str]:
    reasons = {left.column: left.reason for left in summary.left_out if left.reason in _UNFIT}
    reasons |= dict.fromkeys(draft.stated.get("exclude", ()), "as you asked")
    reasons |= dict.fromkeys(draft.predicted.unusable, "it looks like a model's output")
    if excluded := {name: why for name, why in reasons.items() if name not in in_roles}:
        yield f"exclude:  {remark('to make one an input, move it to a list called categorical or numeric')}"
        yield from indented([f"- {scalar(name)}  {remark(why)}" for name, why in excluded.items()])
    if idle := [left.column for left in summary.left_out if left.reason in (features.CONSTANT, features.EMPTY)]:
        yield remark(f"Left out while they are constant or empty: {quoted(idle, 8)}")


def _models(draft: Draft, dataset: Dataset) -> Iterator[str]:
    if draft.split_column is not None:
        yield from (line("split", {"column": draft.split_column}, "this column says which rows test"), "")
    yield "models:"
    if dataset.task == "clustering":
        counts = [count for count in range(2, 9) if 2 * count <= len(dataset)] or [2]
        yield from indented([line("kmeans", {"type": "kmeans", "tune": {"n_clusters": counts}})])
        yield from indented([line("mixture", {"type": "gaussian_mixture", "tune": {"n_components": counts}})])
        return
    trained = (
        guess_models(dataset) if set(dataset.features) - {draft.split_column} or not draft.predicted.models else {}
    )
    names = {
        name: re.sub(r"(?i)^(baseline|logistic|linear|boosting|forest)$", r"\1 column", name)
        for name in draft.predicted.models
    }
    for name, model in draft.predicted.models.items():
        yield from indented([line(names[name], model, "CHECK: this looks like a model's output")])
    for (name, model), why in zip(trained.items(), ("a simple model", "a strong one"), strict=False):
        yield from indented([line(name, model, why)])
    if names and trained:
        yield line("select", next(iter(names.values())), "the model that the report is about")


def _suggestions(draft: Draft, dataset: Dataset, summary: DataSummary) -> Iterator[str]:
    if dataset.task == "clustering":
        return
    yield ""
    few = [name for name, column in summary.columns.items() if 2 <= (column.categories or 0) <= _MOST_SLICE_VALUES]
    if few := [name for name in few if name != draft.split_column]:
        yield line("slices", few[:3], "figures for each value of these", active=False)
    metric = {"binary": "roc_auc", "multiclass": "f1_macro", "regression": "rmse"}[dataset.task]
    yield line("gates", [{"metric": metric, "beats": "baseline"}], "what the model must achieve", active=False)
