"""Which of a table's columns a spec needs, and for what."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

from modelreview.core.errors import InputError, Key, Problem
from modelreview.data.outputs import columns_of
from modelreview.data.parsing.column import Wanted
from modelreview.data.readers.opening import target_name
from modelreview.data.readers.source import Source
from modelreview.data.tables.naming import match_names, unknown_columns
from modelreview.data.words import names_an_id
from modelreview.spec.root import Spec
from modelreview.spec.stated import needless


@dataclass(frozen=True)
class ColumnUsage:
    names: list[str]  # every column, once, as the spec spells it or else as the first file does
    unnamed: set[str]
    target: str | None
    target_type: Wanted
    roles: dict[str, str]  # id, group, time, weight, count or split, to its column
    predictions: dict[str, str]  # a column, to the first model that reads it
    predicted_classes: set[str]  # those of them that hold labels
    candidates: list[str]  # for features
    carried: list[str]  # in the table for a slice, a metric or a period
    vanished: list[str]  # the reference has them and the data has not, which drift must show
    spare: list[str]  # in the table, if they can be read, since a saved model may ask for any
    ids: list[str]  # these may repeat, whether or not they are features
    wanted: dict[str, Wanted]
    shown_id: str | None  # the id column, where the report shows single records
    key: str | None  # that joins late labels

    @property
    def read(self) -> list[str]:
        single = [name for name in (self.target, self.key, *self.roles.values()) if name is not None]
        several = chain(self.predictions, self.candidates, self.carried, self.vanished, self.spare, self.ids)
        return list(dict.fromkeys([*single, *several]))

    @property
    def as_text(self) -> set[str]:
        target = self.target if self.target_type == "category" else None
        keys = {name for name in (target, self.key, self.roles.get("group"), self.shown_id) if name is not None}
        words = {name for name, wanted in self.wanted.items() if wanted in ("category", "text")}
        return keys | self.predicted_classes | words


def column_usage(spec: Spec, source: Source, reference: Source | None) -> ColumnUsage:
    data, target = spec.data, target_name(spec)
    spelling: dict[str, str] = {}
    found = match_names((name for _, name in spec.named_columns()), source.names)
    problems = unknown_columns(spec, source, reference.names if reference else ())
    for key, name in spec.named_columns():
        if name in found and spelling.setdefault(found[name], name) != name:
            problems.append(Problem(f"this column is also spelt '{spelling[found[name]]}'. Keep to one spelling.", key))
    names = list(dict.fromkeys(spelling.get(name, name) for name in source.names))
    stated = {role: getattr(data, role) for role in ("id", "group", "time", "weight", "count")}
    stated["split"] = spec.split and spec.split.column
    roles = {role: name for role, name in stated.items() if name is not None}
    if problems := [*problems, *_conflicts(spec, target, roles)]:
        raise InputError(*problems)

    predictions = {column: name for name, model in reversed(spec.models.items()) for column in columns_of(model)}
    join_key = data.labels.key if data.labels else None
    taken = {target, join_key, *roles.values(), *predictions, *data.exclude}
    listed = data.features if data.features is not None else [name for name in names if name not in taken]
    candidates = list(dict.fromkeys([*listed, *data.text]))
    carried = list(spec.grouping_columns)
    carried += [name for metric in spec.custom_metrics for name in metric.columns]
    carried += [roles[role] for role in ("time", "split") if role in roles]
    return ColumnUsage(
        names=names,
        unnamed={source.names[position] for position in source.unnamed} - set(spelling),
        target=target,
        target_type="number" if spec.task == "regression" else "category",
        roles=roles,
        predictions=predictions,
        predicted_classes={m.prediction for m in spec.models.values() if m.prediction and spec.task != "regression"},
        candidates=candidates,
        carried=list(dict.fromkeys(carried)),
        vanished=_vanished(spec, names, reference) if reference else [],
        spare=[name for name in names if name != target] if has_users_model(spec) else [],
        ids=[n for n in names if (n == data.id or names_an_id(n)) and n not in (target, data.group, join_key)],
        wanted=_wanted(spec, roles),
        shown_id=data.id if spec.report.worst_errors or spec.report.sample_rows else None,
        key=join_key,
    )


def has_users_model(spec: Spec) -> bool:
    """It may ask for any column, and gets each as it came."""
    return any(model.brings_pipeline for model in spec.models.values())


def trains_own_model(spec: Spec) -> bool:
    """One that takes the features as they are typed here."""
    return any(model.type for model in spec.models.values())


def _vanished(spec: Spec, names: list[str], reference: Source) -> list[str]:
    if spec.trains or spec.data.features is not None:
        return []
    known = set(match_names([*names, *(name for _, name in spec.named_columns())], reference.names).values())
    own = (name for position, name in enumerate(reference.names) if position not in reference.unnamed)
    return [name for name in dict.fromkeys(own) if name not in known]


def _wanted(spec: Spec, roles: dict[str, str]) -> dict[str, Wanted]:
    """Where a column has several uses, the later one decides."""
    models, is_regression = spec.models.values(), spec.task == "regression"
    uses: list[tuple[Wanted, Iterable[str | None]]] = [
        ("category", [*spec.data.categorical, roles.get("split"), *(model.prediction for model in models)]),
        ("number", spec.data.numeric),
        ("text", spec.data.text),
        ("time", [roles.get("time")]),
        ("number", [roles.get("weight"), roles.get("count")]),
        ("number", [name for m in models if is_regression or m.prediction is None for name in columns_of(m)]),
    ]
    return {name: wanted for wanted, names in uses for name in names if name is not None}


def _conflicts(spec: Spec, target: str | None, roles: dict[str, str]) -> Iterator[Problem]:
    data = spec.data
    role_of = {name: role for role, name in roles.items()} | {target: "target"}
    for listed in ("features", "text"):
        for index, name in enumerate(getattr(data, listed) or ()):
            if name in role_of:
                message = f"'{name}' is the {role_of[name]} column, which is never a feature. Remove it from this list."
                yield Problem(message, ("data", listed, index))
    for role, name in roles.items():
        if name == target and (role != "weight" or spec.task != "regression"):
            key: Key = ("split", "column") if role == "split" else ("data", role)
            yield Problem(f"'{name}' is the target. Name another column.", key)
    for one, other in (("numeric", "categorical"), *(("text", key) for key in ("categorical", "numeric", "exclude"))):
        for index, name in enumerate(getattr(data, one)):
            if name in getattr(data, other):
                yield Problem(f"'{name}' is also in '{other}'. Keep it in one list.", ("data", one, index))
    for index, name in enumerate(data.text):
        if name in spec.grouping_columns:
            yield Problem(f"'{name}' divides the rows into slices, so it is no free text.", ("data", "text", index))
    if data.count and data.count == data.weight:
        yield Problem("'count' weighs the rows already. Remove this key.", ("data", "weight"))
    if spec.task == "regression":
        yield from needless(data, ("data",), ["recode"], "the target of a regression has no labels")
    if spec.task == "clustering":
        yield from needless(data, ("data",), ["outcome_days"], "a clustering waits for no outcome")
    elif data.time is None:
        yield from needless(data, ("data",), ["outcome_days"], "a row's age needs a column in 'time'")
    if spec.task == "regression" and target in data.categorical:
        yield Problem("the target of a regression is a number. Remove it, or change the task.", ("data", "categorical"))
    if data.classes and spec.task != "classification":
        yield Problem(f"this would have no effect, as {spec.task} predicts no classes. Remove it.", ("data", "classes"))
    for name, model in spec.models.items():
        if model.probability == {}:
            yield Problem("name a column, or one for each class.", ("models", name, "probability"))
        if target in columns_of(model) and not data.labels:
            yield Problem(f"'{target}' is the target. Name the column with the model's output.", ("models", name))
