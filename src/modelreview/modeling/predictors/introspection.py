"""What a fitted model tells of itself.

This file also runs in a model's own environment, from Python 3.8 on, so it imports the standard library alone and
gives plain values.
"""

from __future__ import annotations

import inspect
import json
from collections.abc import Iterator
from typing import Any, NamedTuple

_METHODS = ("predict", "predict_proba", "decision_function")
UNPLACED = "unplaced"  # with a number, the key of categories whose column is not known
_KNOWN = ("sklearn", "xgboost", "lightgbm", "catboost")


class Levels(NamedTuple):
    """What is known of one input that is a category."""

    known: list[Any] | None = None  # in the model's order
    as_category: bool = False  # it must come with pandas' category type
    direct: bool = True  # no step of the user's comes first, so a value that is not known is new to the model
    no_gaps: bool = False  # a gap must come as empty text
    garbled: tuple[int, bytes] | None = None  # XGBoost cuts names outside ASCII short: their count, and what is left


class Profile(NamedTuple):
    label: str
    methods: list[str]
    classes: list[Any] | None
    regresses: bool  # or, at least, it is a scikit-learn estimator without classes
    names: list[Any] | None  # of its inputs
    width: int  # how many inputs; 0 where it does not say
    levels: dict[Any, Levels]  # by an input's name or, without names, its position
    params: dict[str, Any]  # of its last step: those that are plain values and differ from the defaults
    rows_consulted: int  # by each prediction
    modules: list[str]  # that define its parts


def profile(model: Any) -> Profile:
    last = model
    while isinstance(getattr(last, "steps", None), list):
        last = last.steps[-1][1]
    names, classes = _names(model), getattr(model, "classes_", None)
    parts = list(_parts(model, names, True, set()))
    levels: dict[Any, Levels] = {}
    for part, reaching, direct in parts:
        for name, found in levels_of(part, reaching).items():
            levels.setdefault(name, found._replace(direct=direct))
    width = getattr(model, "n_features_in_", 0) or len(getattr(model, "feature_names_", None) or ())
    return Profile(
        label=getattr(model, "label_", type(last).__name__),
        methods=[name for name in _METHODS if hasattr(model, name)],
        classes=[_plain(label) for label in classes] if classes is not None and len(classes) else None,
        regresses=getattr(model, "regresses_", hasattr(model, "get_params") and _library(last) in _KNOWN),
        names=names,
        width=int(width),
        levels=levels,
        params=changed_parameters(last),
        rows_consulted=int(getattr(last, "n_samples_fit_", 0) or len(getattr(last, "support_", ()))),
        modules=sorted({getattr(getattr(p, "func", None) or type(p), "__module__", "") or "" for p, _, _ in parts}),
    )


def changed_parameters(estimator: Any, *, plain: bool = True, deep: bool = False) -> dict[str, Any]:
    """Those that differ from the defaults. With `plain`, only numbers, text and truth values."""
    if not hasattr(estimator, "get_params"):
        return {}
    defaults = {name: p.default for name, p in inspect.signature(type(estimator)).parameters.items()}
    found = {}
    for name, value in estimator.get_params(deep=False).items():
        if type(value) in (bool, int, float, str):
            if value == value and value != defaults.get(name):
                found[name] = value
        elif not plain and value is not defaults.get(name):
            found[name] = value
    for name, part in estimator.get_params(deep=True).items() if deep else ():
        if hasattr(part, "get_params") and not isinstance(part, type):
            found[name] = type(part).__name__
            found.update({f"{name}__{own}": value for own, value in changed_parameters(part).items()})
    return found


def _plain(value: Any) -> Any:
    value = value.item() if hasattr(value, "item") else value
    return value if value is None or isinstance(value, (str, int, float)) else str(value)


def _library(part: Any) -> str:
    return type(part).__module__.partition(".")[0]


def _names(model: Any) -> list[Any] | None:
    """The boosting libraries make names up for columns that had none."""
    for attribute in ("feature_names_in_", "feature_names_", "feature_name_"):
        found = getattr(model, attribute, None)
        if found is not None and len(found):
            names = [str(name) for name in found]
            made_up = any(names == [f"{stem}{at}" for at in range(len(names))] for stem in ("Column_", ""))
            return None if made_up else names
    steps = getattr(model, "steps", None)
    return _names(steps[0][1]) if isinstance(steps, list) else None


def _is_step(value: Any) -> bool:
    has_methods = any(hasattr(type(value), name) for name in ("fit", "run", *_METHODS))
    return hasattr(value, "__dict__") and (has_methods or type(value).__name__ == "_CalibratedClassifier")


def _parts(model: Any, names: Any, direct: bool, seen: set[int]) -> Iterator[tuple[Any, Any, bool]]:
    """Every step inside a model, with the names of the columns that reach it as far as they are known."""
    if isinstance(model, (list, tuple)):
        for item in model[:200]:
            if not isinstance(item, str):
                yield from _parts(item, names, direct, seen)
    elif id(model) not in seen and _is_step(model):
        seen.add(id(model))
        names = _names(model) or names
        yield model, names, direct
        for step in [step for _, step in getattr(model, "steps", None) or ()]:
            yield from _parts(step, names, direct, seen)
            direct = direct and _library(step) in ("sklearn", "builtins") and not hasattr(step, "func")
        yield from _parts(list(vars(model).values()), names, direct, seen)


def levels_of(part: Any, names: Any) -> dict[Any, Levels]:
    if hasattr(part, "levels_"):  # one of our loaders'
        return part.levels_
    found: dict[int, Levels] = {}
    if isinstance(getattr(part, "categories_", None), list):
        if names is not None and len(names) == len(part.categories_):
            found = {at: Levels([_plain(value) for value in known]) for at, known in enumerate(part.categories_)}
    elif _library(part) == "xgboost" and (hasattr(part, "save_raw") or hasattr(part, "n_features_in_")):
        booster = part if hasattr(part, "save_raw") else part.get_booster()
        found, names = _of_xgboost(booster), booster.feature_names
    elif hasattr(part, "pandas_categorical"):
        stated = part.params.get("categorical_column") or part.params.get("categorical_feature") or []
        lists = part.pandas_categorical or []
        if len(stated) != len(lists):  # it does not say which columns its ordered categories are for
            return {(UNPLACED, at): Levels([_plain(value) for value in known], True) for at, known in enumerate(lists)}
        found = {at: Levels([_plain(v) for v in lists[place]], True) for place, at in enumerate(sorted(stated))}
        names = part.feature_name()
    elif _library(part) == "catboost" and hasattr(part, "is_fitted") and part.is_fitted():
        indices = [*part.get_cat_feature_indices(), *part.get_text_feature_indices()]
        found = dict.fromkeys(indices, Levels(no_gaps=True))
    return {names[at] if names else at: levels for at, levels in found.items()}


def _of_xgboost(booster: Any) -> dict[int, Levels]:
    """Before 3.1 it kept no categories, only their numbers."""
    positions = [at for at, kind in enumerate(booster.feature_types or ()) if kind == "c"]
    if not positions:
        return {}
    trees = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]
    kept = trees.get("gbtree", trees)["model"].get("cats", {}).get("enc")
    found = dict.fromkeys(positions, Levels(as_category=True))
    for at in positions if kept else ():
        values, offsets = kept[at]["values"], kept[at].get("offsets")
        if offsets is None:
            found[at] = Levels(values, True)
        elif (text := bytes(value % 256 for value in values)).isascii():
            found[at] = Levels([text[offsets[i] : offsets[i + 1]].decode() for i in range(len(offsets) - 1)], True)
        else:
            found[at] = Levels(as_category=True, garbled=(len(offsets) - 1, text))
    return found
