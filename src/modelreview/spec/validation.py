"""Pydantic's errors as problems a user can act on, and a spec without them, so that the other rules can run too."""

import copy
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from modelreview.core.errors import Key, Problem, closest, did_you_mean
from modelreview.spec.base import as_text
from modelreview.spec.gates import KINDS, misplaced
from modelreview.spec.root import Spec

_EXPECTED = {
    "string_type": "text",
    "path_type": "a file's path",
    "list_type": "a list such as [a, b]",
    "dict_type": "keys with values",
    "model_type": "keys with values",
    "bool_type": "true or false",
    "bool_parsing": "true or false",
    "int_type": "a whole number",
    "int_parsing": "a whole number",
    "int_from_float": "a whole number",
    "float_type": "a number",
    "float_parsing": "a number",
}


@dataclass
class Validation:
    spec: Spec | None = None  # with the faulty keys mended or removed; None when that leaves no spec
    problems: list[Problem] = field(default_factory=list)
    removed: list[Key] = field(default_factory=list)
    renamed: dict[Key, Key] = field(default_factory=dict)  # to the key as it was typed


@dataclass(frozen=True)
class _Fault:
    key: Key
    error: ErrorDetails
    choices: tuple[str, ...]  # the keys or values that could stand here
    misplaced: str | None = None

    @property
    def in_name(self) -> bool:
        return self.error["type"] == "extra_forbidden" or self.error["loc"][-1:] == ("[key]",)


def validate(tree: dict[str, Any], folder: Path) -> Validation:
    outcome = Validation()
    tree = copy.deepcopy(tree)
    for _ in range(6):
        try:
            outcome.spec = Spec.model_validate(tree, context={"folder": folder})
            break
        except ValidationError as error:
            faults = _faults(error.errors(), tree)
        for key, found in faults.items():
            mended_into = any(key[: len(new)] == new for new in outcome.renamed)
            if not any(gone[: len(key)] == key for gone in outcome.removed):
                problem = Problem(_message(found), key)
                if problem not in outcome.problems and not (mended_into and found[0].error["type"] == "missing"):
                    outcome.problems.append(problem)
        for found in faults.values():
            _mend(tree, found[0], outcome)
    return outcome


def _faults(errors: list[ErrorDetails], tree: dict[str, Any]) -> dict[Key, list[_Fault]]:
    by_key: dict[Key, list[_Fault]] = defaultdict(list)
    for error in errors:
        fault = _trace(error, tree)
        by_key[fault.key].append(fault)
    # Where one branch of a union got further in, the others' complaints about the value's shape are noise.
    passed = {key[:depth] for key in by_key for depth in range(len(key))}
    for key, found in list(by_key.items()):
        misspelt = (other[0] for other in by_key.values() if other[0].in_name and other[0].key[:-1] == key[:-1])
        is_misspelt = found[0].error["type"] == "missing" and any(_guess(other) == key[-1] for other in misspelt)
        if key in passed or is_misspelt:
            del by_key[key]
    return by_key


def _bare(annotation: Any) -> Any:
    return _bare(get_args(annotation)[0]) if get_origin(annotation) is Annotated else annotation


def _branches(annotation: Any) -> list[Any]:
    annotation = _bare(annotation)
    if get_origin(annotation) in (Union, UnionType):
        return [leaf for branch in get_args(annotation) if branch is not NoneType for leaf in _branches(branch)]
    return [annotation]


def _is_keys(annotation: Any) -> bool:
    return get_origin(annotation) is None and isinstance(annotation, type) and issubclass(annotation, BaseModel)


def _literals(annotation: Any) -> tuple[str, ...]:
    return tuple(
        value for branch in _branches(annotation) if get_origin(branch) is Literal for value in get_args(branch)
    )


def _trace(error: ErrorDetails, tree: Any) -> _Fault:
    """Follow the error's location through the types, which tells a union's branch names from the user's own keys."""
    key: Key = ()
    annotation: Any = Spec
    steps = list(error["loc"])
    while steps:
        branches = _branches(annotation)
        if len(branches) > 1:
            tag = steps.pop(0)
            if not steps:
                break
            wanted = list if isinstance(tree, list) else dict
            branches = [b for b in branches if get_origin(b) is wanted or (wanted is dict and _is_keys(b))]
            branches.sort(key=lambda branch: branch.__name__ != tag)
        container, step = branches[0], steps.pop(0)
        key = (*key, step)
        if _is_keys(container):
            if step not in container.model_fields:
                known = {name: None for branch in branches if _is_keys(branch) for name in branch.model_fields}
                return _Fault(key, error, tuple(known), misplaced(str(step), container) if container in KINDS else None)
            annotation = container.model_fields[step].annotation
        elif steps == ["[key]"]:
            return _Fault(key, error, _literals(get_args(container)[0]))
        else:
            annotation = get_args(container)[-1]
        tree = tree.get(step) if isinstance(tree, dict) else list(tree)[int(step)]
    return _Fault(key, error, _literals(annotation))


def _guess(fault: _Fault) -> str | None:
    typed = fault.key[-1] if fault.in_name else fault.error["input"]
    return closest(typed, fault.choices) if isinstance(typed, str) and not fault.misplaced else None


def _message(found: list[_Fault]) -> str:
    fault = found[0]
    given = fault.error["input"]
    if fault.in_name and fault.choices:
        return fault.misplaced or f"there is no such key. {did_you_mean(str(fault.key[-1]), fault.choices)}"
    if fault.error["type"] == "missing":
        return "this key is required. Add it." + (f" It is one of {', '.join(fault.choices)}." if fault.choices else "")
    shapes = {dict: "keys with values", list: "a list", NoneType: "nothing"}
    shown = shapes.get(type(given)) or f"'{str(as_text(given))[:60]}'"
    for error in (other.error for other in found):
        if error["type"] == "string_pattern_mismatch":
            return f'expected a colour in quotes, such as "#1f4e79", and found {shown}.'
        if error["type"] == "too_short" and not given:
            return "this is empty. Add at least one entry."
        if error["type"] == "value_error":
            return f"{error['ctx']['error']}."
        if error["type"] not in (*_EXPECTED, "literal_error"):
            return f"{error['msg'].replace('Input', 'the value').replace('List', 'the list')}, but is {shown}."
    expected = [_EXPECTED[other.error["type"]] for other in found if other.error["type"] in _EXPECTED]
    wanted = " or ".join(dict.fromkeys([*expected, *(f"'{choice}'" for choice in fault.choices)]))
    guess = _guess(fault)
    return f"expected {wanted}, and found {shown}." + (f" Did you mean '{guess}'?" if guess else "")


def _mend(tree: dict[str, Any], fault: _Fault, outcome: Validation) -> None:
    """Put in what was probably meant, or take the key out. A list goes whole, so that no position shifts."""
    key = fault.key[:-1] if fault.error["type"] == "missing" else fault.key
    while key and isinstance(key[-1], int):
        key = key[:-1]
    parent: Any = tree
    for step in key[:-1]:
        parent = parent.get(step, {}) if isinstance(parent, dict) else parent[step]
    if not key or key[-1] not in parent:
        outcome.removed.append(fault.key)
        return
    guess = _guess(fault) if key == fault.key else None
    if guess and not fault.in_name:
        parent[key[-1]] = guess
    elif guess and guess not in parent:
        parent[guess] = parent.pop(key[-1])
        outcome.renamed[*key[:-1], guess] = key
    else:
        del parent[key[-1]]
        outcome.removed.append(fault.key)
