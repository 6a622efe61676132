"""Reading a table until its doubts are settled, and guessing what its columns are for."""

import shlex
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

import polars as pl

from modelreview.core.errors import InputError, Problem, quoted
from modelreview.core.labels import find_label
from modelreview.data.loading import load_dataset
from modelreview.data.parsing.categories import read_labels
from modelreview.data.readers.source import Ambiguity
from modelreview.data.scaffold import guesses
from modelreview.data.scaffold.lines import scalar
from modelreview.data.scaffold.text import Draft, spec_text
from modelreview.data.tables.naming import match_names
from modelreview.data.tables.raw import open_tables, read_tables
from modelreview.data.target.classes import LabelColumn, usual_positive
from modelreview.data.typed import type_columns
from modelreview.spec.root import Spec

_OPTIONS = {"target": "--target", "positive": "--positive"}
_ANY_MODEL = {"model": {"type": "knn"}}


def draft_spec(
    data: Path, target: str | None, output: Path, *, positive: str | None, task: str | None, reading: dict[str, Any]
) -> str:
    """`reading` holds the keys of `data` that the user has stated."""
    stated = dict(reading)
    reasons: dict[str, str] = {}
    while True:
        try:
            return spec_text(_draft(data, target, positive, task, stated), data, output, reasons)
        except InputError as error:
            settled = {
                str(ambiguity.key[-1]): ambiguity
                for ambiguity in error.problems
                if isinstance(ambiguity, Ambiguity) and ambiguity.guess and _is_open(ambiguity, stated)
            }
            if not settled:
                raise InputError(*map(_in_terms_of_options, error.problems)) from error
            stated |= {key: ambiguity.answer for key, ambiguity in settled.items()}
            reasons |= {key: str(ambiguity.guess) for key, ambiguity in settled.items()}


def _is_open(ambiguity: Ambiguity, stated: dict[str, Any]) -> bool:
    """A guess may add to a list, but overrules nothing."""
    key = str(ambiguity.key[-1])
    return key not in stated or (isinstance(ambiguity.answer, list) and not set(ambiguity.answer) <= set(stated[key]))


def _in_terms_of_options(problem: Problem) -> Problem:
    key = str(problem.key[1]) if len(problem.key) > 1 else ""
    message = problem.message
    if isinstance(problem, Ambiguity):
        setting = "--set " + shlex.quote(f"data.{key}={scalar(problem.answer)}")
        message += f" For example, run init again with: {'--no-header' if key == 'header' else setting}"
    elif key not in _OPTIONS:
        message += " (init takes a key of data as --set data.KEY=VALUE.)"
    return Problem(message, place=_OPTIONS.get(key, ""))


def _spec(task: str, keys: dict[str, Any], models: dict[str, Any]) -> Spec:
    return Spec.model_validate({"task": task, "data": keys, "models": models})


def _draft(path: Path, target: str | None, positive: str | None, task: str | None, stated: dict[str, Any]) -> Draft:
    keys = {**stated, "path": path, "target": target}
    spec = _spec(task or "classification", keys, _ANY_MODEL)
    usage, sources = open_tables(spec, None, date.min)
    if target is None and task != "clustering":
        message = f"name the column to predict, or add --task clustering. The columns are {quoted(usage.names, 25)}."
        raise InputError.at(("data", "target"), message)
    if target is not None and task is None and target not in spec.data.categorical:
        usage = replace(usage, wanted={name: kind for name, kind in usage.wanted.items() if name != target})
    raw = read_tables(spec, usage, sources)
    columns = type_columns(spec, raw).columns
    draft = Draft(task or "classification", dict(stated), guesses.guess_missing_marks(columns))
    if target is not None:
        truth = columns.pop(target)
        if task is None and positive is None and not spec.data.classes:
            draft.task, draft.why["task"] = guesses.guess_task(target, truth)
        keys["target"] = draft.target = match_names([target], sources[0].names)[target]
        counts = {}
        if draft.task == "classification":
            counts = LabelColumn(read_labels(raw.tables, target), raw.tables.place).counts()
        keys["positive"] = draft.positive = _positive(draft, counts, positive)
        if draft.task != "clustering":
            _guess_from_rows(draft, columns, truth.is_not_null(), list(counts))
    keys["exclude"] = [*stated.get("exclude", ()), *draft.predicted.unusable]
    spec = _spec(draft.task, keys, draft.predicted.models or _ANY_MODEL)
    draft.loaded = load_dataset(spec, as_of=date.min)
    return draft


def _guess_from_rows(draft: Draft, columns: dict[str, pl.Series], labelled: pl.Series, classes: list[str]) -> None:
    rows = columns if labelled.all() else {name: column.filter(labelled) for name, column in columns.items()}
    draft.predicted = guesses.guess_predictions(rows, classes, draft.positive)
    draft.split_column = guesses.guess_split_column(rows)


def _positive(draft: Draft, counts: dict[str, int], stated: str | None) -> str | None:
    if stated is not None:
        if draft.task != "classification":
            raise InputError.at(("data", "positive"), f"{draft.task} has no positive class. Leave this option out.")
        position = find_label(stated, counts)
        return stated if position is None else list(counts)[position]
    if len(counts) != 2:
        return None
    usual = usual_positive(counts)
    chosen = usual or min(reversed(counts), key=counts.__getitem__)
    (other,) = set(counts) - {chosen}
    sure = "the class of interest" if usual else "CHECK: the class of interest, guessed as the rarer one"
    draft.why["positive"] = f"{sure}; the other is {other}"
    return chosen
