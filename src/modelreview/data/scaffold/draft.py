"""Reading a table until its doubts are settled, and guessing what its columns are for."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

import polars as pl

from modelreview.core.errors import InputError, Problem, quoted
from modelreview.core.labels import find_label
from modelreview.data import features
from modelreview.data.loading import load_dataset
from modelreview.data.parsing.categories import levels, read_labels
from modelreview.data.privacy import heads_personal_data, personal_data
from modelreview.data.readers.source import Ambiguity
from modelreview.data.scaffold import guesses, hints
from modelreview.data.scaffold.classifiers import find_classifiers
from modelreview.data.scaffold.exports import Export, FoundModel
from modelreview.data.scaffold.lines import scalar
from modelreview.data.scaffold.regressors import find_regressors
from modelreview.data.scaffold.stated import stated_models
from modelreview.data.scaffold.text import Draft, spec_text
from modelreview.data.tables.naming import match_names
from modelreview.data.tables.raw import RawData, open_tables, read_tables
from modelreview.data.target.classes import LabelColumn, usual_positive, with_value_labels
from modelreview.data.typed import TypedColumns, read_target_labels, type_columns
from modelreview.spec.root import Spec

_OPTIONS = {"target": "--target", "positive": "--positive"}
_UNIQUE = (features.FREE_TEXT, features.ID, features.MANY_VALUES)
_ANY_MODEL = {"model": {"type": "knn"}}


def draft_spec(
    data: Path,
    target: str | None,
    output: Path,
    *,
    positive: str | None,
    task: str | None,
    reading: dict[str, Any],
    outputs: Mapping[str, Sequence[str]] | None = None,
) -> str:
    """`reading` holds the keys of `data` that the user has stated, and `outputs` the columns of each model key."""
    stated = dict(reading)
    reasons: dict[str, str] = {}
    while True:
        try:
            return spec_text(_draft(data, target, positive, task, stated, outputs or {}), data, output, reasons)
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
    elif key == "features":
        message += " If a column holds a model's output, name it with --probability, --score or --prediction."
    elif key not in _OPTIONS and problem.key[:1] == ("data",):
        message += " (init takes a key of data as --set data.KEY=VALUE.)"
    return Problem(message, place=_OPTIONS.get(key, problem.place))


def _spec(task: str, keys: dict[str, Any], models: dict[str, Any], split: dict[str, Any] | None = None) -> Spec:
    return Spec.model_validate({"task": task, "data": keys, "models": models, "split": split})


def _draft(
    path: Path,
    target: str | None,
    positive: str | None,
    task: str | None,
    stated: dict[str, Any],
    outputs: Mapping[str, Sequence[str]],
) -> Draft:
    keys = {**stated, "path": path, "target": target}
    if task is None and (outputs.get("probability") or outputs.get("score") or stated.get("recode")):
        task = "classification"
    spec, today = _spec(task or "classification", keys, _ANY_MODEL), date.today()
    usage, sources = open_tables(spec, None, today)
    if target is None and task != "clustering":
        message = f"name the column to predict, or add --task clustering. The columns are {quoted(usage.names, 25)}."
        raise InputError.at(("data", "target"), message)
    if task == "clustering" and any(outputs.values()):
        raise InputError(Problem("a clustering is made here, so it has no columns of predictions.", place="--task"))
    spec, raw = with_value_labels(spec, sources), read_tables(spec, usage, sources)
    if task is None and target not in spec.data.categorical:
        raw = replace(raw, usage=replace(usage, target_type="any"))
    typed = type_columns(spec, raw)
    if target in typed.problems or any(_is_output(name, outputs) for name in typed.problems):
        typed.check()
    columns = typed.columns | ({target: typed.target} if target and typed.target is not None else {})
    draft = Draft(task or "classification", dict(stated), guesses.guess_missing_marks(columns))
    if target is not None and typed.target is not None:
        keys["target"] = draft.target = match_names([target], sources[0].names)[target]
        labelled = typed.target.is_not_null()
        rows = {name: column.filter(labelled) for name, column in typed.columns.items()}
        export = Export(rows, target, typed.target.filter(labelled), [], None, _appended(usage.names, target))
        if task is None and positive is None and not spec.data.classes:
            draft.task, draft.why["task"] = _task(export, outputs)
            if draft.task == "regression" and _are_numbered_classes(raw, target, export.actual):
                draft.task, draft.why["task"] = "classification", "the target has labels such as 1.1 and 1.10"
        counts = {}
        if draft.task == "classification":
            labels = read_target_labels(spec, raw.tables, target)
            counts, export.actual = LabelColumn(labels, raw.tables.place).counts(), labels.filter(labelled)
        keys["positive"] = draft.positive = _positive(draft, counts, positive or spec.data.positive, spec.data.recode)
        export.classes, export.positive = (
            list(counts),
            draft.positive if draft.positive in counts and len(counts) == 2 else None,
        )
        if draft.task != "clustering" and len(export.actual):
            _guess_from_rows(draft, export, stated_models(export, outputs, sources[0].names))
    if not draft.found.models or any(_has_answer(problems) for problems in typed.problems.values()):
        typed.check()
    _guess_inputs(draft, raw, typed)
    keys |= {"exclude": [*stated.get("exclude", ()), *draft.excluded], "text": draft.text}
    keys["recode"] = draft.found.recode | stated.get("recode", {})
    models = {name: model.keys for name, model in draft.found.named().items()}
    draft.loaded = load_dataset(_spec(draft.task, keys, models or _ANY_MODEL, draft.split), as_of=today)
    return draft


def _appended(names: list[str], target: str) -> list[str]:
    after = names[names.index(target) + 1 :]
    return after if len(after) <= 3 and 2 * len(after) < len(names) - 1 else []


def _are_numbered_classes(raw: RawData, target: str, numbers: pl.Series) -> bool:
    return numbers.n_unique() <= 100 and len(levels(read_labels(raw.tables, target))) > numbers.n_unique()


def _is_output(name: str, outputs: Mapping[str, Sequence[str]]) -> bool:
    return hints.names_a_probability(name) or any(name in columns for columns in outputs.values())


def _has_answer(problems: Sequence[Problem]) -> bool:
    return any(isinstance(problem, Ambiguity) and problem.guess for problem in problems)


def _task(export: Export, outputs: Mapping[str, Sequence[str]]) -> tuple[str, str]:
    """Ratings of 1 to 5 could be classes, but not where they are predicted with decimals."""
    task, why = guesses.guess_task(export.target, export.actual)
    if task == "classification" and export.actual.dtype.is_float() and export.actual.n_unique() > 2:
        named = match_names(outputs.get("prediction", ()), list(export.numbers)).values()
        found = find_regressors(export, [FoundModel({"prediction": name}, "") for name in named])
        columns = [name for model in found.models for name in model.columns]
        # Among inputs, one may well lie on the scale of classes that are numbered 0, 1 and 2.
        if not named and not set(export.usable) <= set(columns):
            columns = [name for name in columns if hints.may_name_an_output(name) or name in export.appended]
        if any(name not in export.shares and not export.is_whole(name) for name in columns):
            return "regression", "the target has few values, but is predicted with decimals"
    return task, why


def _guess_from_rows(draft: Draft, export: Export, stated: Sequence[FoundModel]) -> None:
    draft.split = guesses.guess_split(export.columns)
    if draft.split:
        samples = export.columns.pop(draft.split["column"]).cast(pl.String).str.strip_suffix(".0")
        export.tested = ~(samples.is_in(draft.split.get("train", [])) | samples.str.contains("(?i)^train(ing)?$"))
    draft.found = found = (find_classifiers if export.classes else find_regressors)(export, stated)
    if not stated:
        found.models.sort(key=lambda model: hints.standing(model.columns[0]))
    # Where a model's rows are all there is, its gaps are refused, and the user is told where.
    patchy = [model for model in found.models if not stated and any(map(export.has_gaps, model.columns))]
    if len(patchy) < len(found.models) or not any(model.is_sure for model in patchy):
        found.models = [model for model in found.models if model not in patchy]
        why = "CHECK: it seems to be a model's output, but has gaps"
        found.excluded |= {name: why for model in patchy for name in model.columns}
    draft.excluded |= found.excluded
    if found.models:
        others = {name: column for name, column in export.columns.items() if name not in found.taken}
        draft.repeats = guesses.guess_repeats(others, export.actual)


def _guess_inputs(draft: Draft, raw: RawData, typed: TypedColumns) -> None:
    """Personal data is no input, and prose is one of its own kind."""
    stated = {name for key in ("categorical", "numeric", "text") for name in draft.stated.get(key, ())}
    draft.text = list(draft.stated.get("text", ()))
    for name in (n for n in raw.usage.candidates if n not in stated and n not in draft.found.taken):
        column = typed.columns[name] if name in typed.columns else _first_cells(raw, name)
        reason = raw.hashed.get(name) or features.why_left_out(name, column)
        if reason in _UNIQUE and guesses.is_prose(column) and not heads_personal_data(name):
            draft.text += [name] * (not draft.found.models and draft.task != "clustering")
        elif not reason and (kind := personal_data(name, column)):
            draft.excluded[name] = f"CHECK: it seems to hold {kind}"


def _first_cells(raw: RawData, name: str) -> pl.Series:
    """Of a column that was not typed."""
    source = raw.tables.parts[0].source
    at = source.names.index(match_names([name], source.names)[name])
    return pl.Series([row[at] for row in source.sample if at < len(row)], dtype=pl.String)


def _positive(draft: Draft, counts: dict[str, int], stated: str | None, recode: Mapping[str, str]) -> str | None:
    if stated is not None:
        if draft.task != "classification":
            raise InputError.at(("data", "positive"), f"{draft.task} has no positive class. Leave this option out.")
        position = find_label(recode.get(stated, stated), counts)
        return stated if position is None else list(counts)[position]
    if len(counts) != 2:
        return None
    usual = usual_positive(counts)
    chosen = usual or min(reversed(counts), key=counts.__getitem__)
    (other,) = set(counts) - {chosen}
    sure = "the class of interest" if usual else "CHECK: the class of interest, guessed as the rarer one"
    draft.why["positive"] = f"{sure}; the other is {other}"
    return chosen
