"""The drafted spec, in YAML with its reasons."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from modelreview.core.dataset import Dataset
from modelreview.core.errors import quoted
from modelreview.core.wording import counted
from modelreview.data import features
from modelreview.data.scaffold.exports import FoundModels
from modelreview.data.scaffold.guesses import guess_models, guess_time, has_long_tail
from modelreview.data.scaffold.lines import indented, line, remark, scalar
from modelreview.data.target.classes import usual_positive
from modelreview.data.words import names_an_id
from modelreview.result.data import DataSummary

_FEWEST_GROUPS = 10
_MOST_SLICE_VALUES = 12
_UNFIT = (features.COUNTER, features.ID, features.REPEATED_ID, features.FREE_TEXT, features.MANY_VALUES, features.FOLD)


@dataclass
class Draft:
    task: str
    stated: dict[str, Any]  # keys of `data`, from the user or from settled doubts
    missing_marks: list[int]
    target: str | None = None
    positive: str | None = None
    found: FoundModels = field(default_factory=FoundModels)
    excluded: dict[str, str] = field(default_factory=dict)  # with the reason
    text: list[str] = field(default_factory=list)
    split: dict[str, Any] | None = None
    repeats: tuple[str, str | None] | None = None  # see `guess_repeats`
    why: dict[str, str] = field(default_factory=dict)  # for a key's guess
    loaded: tuple[Dataset, DataSummary] = field(init=False)


def spec_text(draft: Draft, data: Path, output: Path, reasons: Mapping[str, str]) -> str:
    dataset, summary = draft.loaded
    stated = {key: value for key, value in draft.stated.items() if key not in ("exclude", "text")}
    if draft.found.recode:
        stated["recode"] = draft.found.recode | stated.get("recode", {})
        reasons = {**reasons, "recode": "CHECK: the predictions spell the labels in another way"}
    inputs = [line("path", _path_from(output, data), counted(summary.rows_read, "row"))]
    inputs += [line(key, value, reasons.get(key, "")) for key, value in stated.items()]
    if draft.missing_marks and "missing" in stated:
        inputs.append(remark(f"CHECK: {scalar(draft.missing_marks)} may belong in that list too"))
    elif draft.missing_marks:
        inputs.append(line("missing", draft.missing_marks, "CHECK: this may mark a missing value", active=False))
    if draft.target is not None:
        inputs.append(line("target", draft.target))
    if draft.positive is not None:
        inputs.append(line("positive", draft.positive, draft.why.get("positive", "")))
    if draft.text:
        inputs.append(line("text", draft.text, "free text, whose words are inputs"))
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
    if ids := [name for name in unique if names_an_id(name) and not draft.repeats]:
        roles["id"] = (ids[0], "it names each row, so it is no input", True)
    if draft.task == "clustering":
        return roles
    if draft.repeats:
        return {"group": (draft.repeats[0], "CHECK: each of these records has several rows", not draft.split)}
    is_free = draft.split is None
    for name, groups in list(dataset.repeated_ids.items())[:1]:
        usable = is_free and bool(groups.min() >= 0 and groups.max() + 1 >= _FEWEST_GROUPS)
        roles["group"] = (name, "an id that repeats: rows that share it stay on one side of every split", usable)
        is_free &= not usable
    if time := guess_time(dataset):
        why = "rows of one time may err together" if draft.found.models else "test on later rows than those that train"
        roles["time"] = (time[0], why, time[1] and is_free)
    return roles


def _exclusions(draft: Draft, summary: DataSummary, in_roles: set[str]) -> Iterator[str]:
    reasons = {left.column: left.reason for left in summary.left_out if left.reason in _UNFIT}
    reasons |= dict.fromkeys(draft.stated.get("exclude", ()), "as you asked")
    reasons |= draft.excluded
    if excluded := {name: why for name, why in reasons.items() if name not in in_roles}:
        yield f"exclude:  {remark('to make one an input, move it to a list called categorical or numeric')}"
        yield from indented([f"- {scalar(name)}  {remark(why)}" for name, why in excluded.items()])
    if idle := [left.column for left in summary.left_out if left.reason in (features.CONSTANT, features.EMPTY)]:
        yield remark(f"Left out while they are constant or empty: {quoted(idle, 8)}")


def _models(draft: Draft, dataset: Dataset) -> Iterator[str]:
    if draft.split is not None:
        is_flag = bool(usual_positive([*draft.split.get("train", ()), *draft.split.get("test", ())]))
        yield from (line("split", draft.split, "CHECK: " * is_flag + "this column says which rows test"), "")
    hint = remark("to review a column of predictions, give init --probability, --score or --prediction")
    yield "models:" if draft.found.models or dataset.task == "clustering" else f"models:  {hint}"
    if dataset.task == "clustering":
        counts = [count for count in range(2, 9) if 2 * count <= len(dataset)] or [2]
        yield from indented([line("kmeans", {"type": "kmeans", "tune": {"n_clusters": counts}})])
        yield from indented([line("mixture", {"type": "gaussian_mixture", "tune": {"n_components": counts}})])
        return
    found = draft.found.named()
    yield from indented([line(name, m.keys, m.why if m.is_sure else f"CHECK: {m.why}") for name, m in found.items()])
    if not found:
        yield from indented(list(_trained(dataset)))
    elif dataset.features and not draft.repeats:
        name, model = list(guess_models(dataset).items())[-1]
        why = "a model to train beside it" + ("" if draft.split else "; only a fifth of the rows then test")
        yield from indented([line(name, model, why, active=False)])
    if len(found) > 1 or (found and dataset.features and not draft.repeats):
        yield line("select", next(iter(found)), "the model that the report is about")


def _trained(dataset: Dataset) -> Iterator[str]:
    models = guess_models(dataset)
    for (name, model), why in zip(models.items(), ("a simple model", "a strong one"), strict=True):
        yield line(name, model, why)
    if has_long_tail(dataset):
        yield line("linear on logs", models["linear"] | {"transform": "log"}, "the target has a long tail")
    if dataset.task == "binary":
        name, model = list(models.items())[-1]
        method = "isotonic" if len(dataset) >= 5_000 else "sigmoid"
        why = "if its probabilities must mean what they say"
        yield line(f"calibrated {name}", model | {"calibrate": method}, why, active=False)


def _suggestions(draft: Draft, dataset: Dataset, summary: DataSummary) -> Iterator[str]:
    if dataset.task == "clustering":
        return
    yield ""
    few = [
        n for n, c in summary.columns.items() if 2 <= (c.categories or 0) <= _MOST_SLICE_VALUES and dataset.may_name(n)
    ]
    if draft.repeats and draft.repeats[1]:
        why = "CHECK: each record is scored once for each value of this, so read the figures of each"
        yield line("slices", [draft.repeats[1]], why)
    elif few:
        yield line("slices", few[:3], "figures for each value of these", active=False)
    champion = next(iter(dataset.outputs.values()), None)
    metric = {"binary": "roc_auc", "multiclass": "f1_macro", "regression": "r2"}[dataset.task]
    if dataset.task == "binary" and champion and champion.score is None:
        metric = "balanced_accuracy"
    floor = 0.5 if dataset.task == "regression" else 0.7
    gates: dict[str, dict[str, Any]] = {
        "better than ignoring the inputs": {"beats": "baseline"},
        "your own limits; amber between them": {"min": floor, "warn": floor + 0.05, "confident": True},
        "for reviews of later batches": {"max_decline": 0.03, "beyond_chance": True},
    }
    if few:
        gates["no slice is left behind"] = {"max_gap": 0.1, "between": few[0], "beyond_chance": True}
    yield f"# gates:  {remark('what the model must achieve')}"
    yield from (f"#   - {scalar({'metric': metric} | gate)}  {remark(why)}" for why, gate in gates.items())
