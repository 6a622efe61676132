"""From a file or a dict to a spec, with every problem at once and each at its line."""

import copy
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from modelreview.core.errors import InputError, Key, Problem
from modelreview.core.limits import MAX_SPEC_BYTES
from modelreview.spec.document import Document, parse
from modelreview.spec.root import Spec
from modelreview.spec.validation import Validation, validate

_SOURCES = ("path", "builtin", "sql")


@dataclass(frozen=True)
class Places:
    """Where each key was stated."""

    document: Document
    options: Mapping[Key, str]  # keys that the call set, to the option that set them

    def locate(self, error: InputError) -> InputError:
        located = [p if p.place or not p.key else replace(p, place=self._place(p.key)) for p in error.problems]
        return InputError(*dict.fromkeys(located))

    def line(self, key: Key) -> int:
        lines = self.document.lines
        return next((lines[key[:depth]] for depth in range(len(key), -1, -1) if key[:depth] in lines), 0)

    def _place(self, key: Key) -> str:
        for stated, option in self.options.items():
            if key[: len(stated)] == stated or (key not in self.document.lines and stated[: len(key)] == key):
                return option
        return f"{self.document.name}:{line}" if (line := self.line(key)) else self.document.name


@dataclass(frozen=True)
class SpecSource:
    spec: Spec
    places: Places


def read_document(path: Path) -> Document:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(MAX_SPEC_BYTES + 1)
    except OSError as error:
        message = f"the spec cannot be read: {error.strerror}. Check the path, or write one with 'modelreview init'."
        raise InputError(Problem(message, place=str(path))) from error
    except UnicodeDecodeError as error:
        raise InputError(Problem("the spec is not UTF-8 text. Save it as UTF-8.", place=str(path))) from error
    if len(text) > MAX_SPEC_BYTES:
        message = f"a spec may have at most {MAX_SPEC_BYTES:,} characters. Is this the data? It goes after --data."
        raise InputError(Problem(message, place=str(path)))
    return parse(text, str(path))


def load_spec(
    source: Path | str | Mapping[str, Any],
    overrides: Sequence[str] = (),
    data: Any = None,
    *,
    more_rules: Callable[[Spec], list[Problem]] = lambda spec: [],
    further_problems: Callable[[Spec], list[Problem]] = lambda spec: [],
) -> SpecSource:
    """`data`, a path or a frame, replaces the spec's source. `further_problems` is asked once there are any others."""
    if isinstance(source, Mapping):
        document, folder = Document("spec", copy.deepcopy(dict(source))), Path.cwd()
    else:
        document, folder = read_document(Path(source)), Path(source).absolute().parent.resolve()
    tree = document.tree
    if not isinstance(tree, dict):
        message = "a spec is a YAML file with the keys task, data and models. To write one from a table, run: "
        raise InputError(Problem(f"{message}modelreview init DATA --target COLUMN", place=document.name))

    options = {apply_override(tree, override): "--set" for override in overrides}
    if data is not None and isinstance(stated := tree.get("data") or {}, dict):
        tree["data"] = {key: value for key, value in stated.items() if key not in _SOURCES}
        if isinstance(data, Path | str):
            tree["data"]["path"] = str(Path(data).expanduser().absolute())
            options["data", "path"] = "--data"
    places = Places(document, options)

    checked = validate(tree, folder)
    problems = [*document.problems, *checked.problems]
    if checked.spec is not None:
        from modelreview.spec.rules import rule_problems

        later = rule_problems(checked.spec, has_source=data is not None) + more_rules(checked.spec)
        if problems or later:
            later += further_problems(checked.spec)
        problems += [problem for problem in later if not _follows_from_removal(problem, checked)]
    if problems or checked.spec is None:
        problems = [replace(problem, key=_as_typed(problem.key, checked)) for problem in problems]
        raise places.locate(InputError(*sorted(problems, key=lambda problem: places.line(problem.key))))
    return SpecSource(checked.spec, places)


def _follows_from_removal(problem: Problem, checked: Validation) -> bool:
    return any(
        gone[: len(problem.key)] == problem.key or f"'{gone[-1]}'" in problem.message for gone in checked.removed
    )


def _as_typed(key: Key, checked: Validation) -> Key:
    for meant, typed in reversed(checked.renamed.items()):
        if key[: len(meant)] == meant:
            key = (*typed, *key[len(meant) :])
    return key


def apply_override(tree: dict[str, Any], override: str) -> Key:
    """Set `key.path=value`, where the value is YAML and a number in the path is a position in a list."""
    path, equals, text = override.partition("=")
    if not equals or not all(path.split(".")):
        raise InputError(Problem(f"expected key.path=value, such as cv.folds=10, not '{override}'.", place="--set"))
    steps = path.strip().replace("[", ".").replace("]", "").split(".")
    if steps[-3:-1] == ["tune", "preprocess"]:
        steps[-2:] = [".".join(steps[-2:])]
    # A colour or a title would otherwise be read as a comment or as keys.
    is_text = text.startswith("#") or (steps[0] in ("title", "about") and not text.startswith(("[", "{", '"', "'")))
    value = text if is_text else parse(text, f"--set {path}").tree
    key: Key = ()
    parent: Any = tree
    for depth, name in enumerate(steps, start=1):
        step: str | int = name
        if isinstance(parent, list):
            if not name.isdecimal() or int(name) >= len(parent):
                message = f"this is a list of {len(parent)}, so '{name}' must be a position in it, counted from 0."
                raise InputError(Problem(message, key, "--set"))
            step = int(name)
        key = (*key, step)
        held = parent.get(step) if isinstance(parent, dict) else parent[step]
        parent[step] = value if depth == len(steps) else held if isinstance(held, dict | list) else {}
        parent = parent[step]
    if key[0] == "data" and len(key) > 1 and key[1] in _SOURCES and value is not None:
        tree["data"] = {name: item for name, item in tree["data"].items() if name == key[1] or name not in _SOURCES}
    return key
