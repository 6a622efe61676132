"""The columns that the user has named with --probability, --score and --prediction."""

from collections.abc import Mapping, Sequence

from modelreview.core.errors import InputError, Problem, did_you_mean
from modelreview.data.scaffold import hints
from modelreview.data.scaffold.exports import Export, FoundModel
from modelreview.data.tables.naming import match_names

_WHY = "as you asked"


def stated_models(export: Export, outputs: Mapping[str, Sequence[str]], names: Sequence[str]) -> list[FoundModel]:
    """A model for each column, but one for all the probabilities that are of a class each."""
    models = []
    for role, given in outputs.items():
        if given and role != "prediction" and not export.classes:
            raise InputError(Problem("a regression's output goes with --prediction.", place=f"--{role}"))
        pairs = [_parsed(text, role, names) for text in given]
        columns = [column for label, column in pairs if label is None]
        by_class = {label: column for label, column in pairs if label is not None}
        if role == "probability" and len(columns) > 1:
            classes = hints.classes_in(columns, export.classes, export.target)
            if classes and (len(classes) > 2 or _add_up(export, columns)):
                by_class, columns = by_class | dict(zip(classes, columns, strict=True)), []
        if len(export.classes) > 2 and role == "probability" and columns:
            example = f"{export.classes[0]}={columns[0]}"
            message = f"say which class each column is for, as in --probability {example}, once for every class."
            raise InputError(Problem(message, place="--probability"))
        models += [FoundModel({role: by_class}, _WHY)] if by_class else []
        models += [_single(export, role, column) for column in columns]
    return models


def _parsed(text: str, role: str, names: Sequence[str]) -> tuple[str | None, str]:
    """A class and a column may both have an equals sign in their names."""
    splits = [(text[:at], text[at + 1 :]) for at, sign in enumerate(text) if sign == "=" and role == "probability"]
    for label, column in [(None, text), *splits]:
        if own := match_names([column], names).get(column):
            return label, own
    raise InputError(Problem(f"there is no column '{text}'. {did_you_mean(text, names)}", place=f"--{role}"))


def _add_up(export: Export, columns: Sequence[str]) -> bool:
    return set(columns) <= set(export.shares) and export.add_up(columns)


def _single(export: Export, role: str, column: str) -> FoundModel:
    label = hints.class_in(column, export.classes, export.target) if role == "probability" else None
    if label is None or label == export.positive:
        return FoundModel({role: column}, _WHY)
    return FoundModel({role: {label: column}}, f"{_WHY}; its name says that it is the probability of {label}")
