"""Rules for the models of a spec."""

import re
from collections.abc import Iterator
from typing import Any

from pydantic import ValidationError

from modelreview.core.errors import Key, Problem, did_you_mean, quoted
from modelreview.core.names import BASELINE
from modelreview.families.table import FAMILIES
from modelreview.spec.models import WRAPPERS, Model, Preprocess, Range, is_parameter
from modelreview.spec.root import Spec
from modelreview.spec.stated import needless, one_of

_STEP = "preprocess."


def model_problems(spec: Spec) -> Iterator[Problem]:
    for name, model in spec.models.items():
        key = ("models", name)
        if name.strip().casefold() in (BASELINE, ""):
            yield Problem(f"a model needs a name, and '{BASELINE}' is taken by the built-in one. Rename it.", key)
        kinds = ("type", "factory", "file", "probability", "score", "prediction")
        yield from one_of(model, key, *kinds, *["estimator"] * bool(model.estimator))
        yield from _keys_of_other_kinds(spec, model, key)
        if model.type is not None:
            yield from _family(spec, model, key)
        if model.source == "trained":
            yield from _search(model, key)
            yield from _wrappers(spec, model, key)
            yield from _nested(spec, model, key)
        if model.factory and not re.fullmatch(r".+\.py:\w+", model.factory):
            yield Problem("expected a file and a function in it, such as models.py:make.", (*key, "factory"))


def _keys_of_other_kinds(spec: Spec, model: Model, key: Key) -> Iterator[Problem]:
    if model.source != "trained":
        why = "it is fitted already" if model.estimator else "only a 'type' or a 'factory' is trained here"
        yield from needless(model, key, ["params", "preprocess", "tune", "search", *WRAPPERS], why)
    if model.source != "file":
        yield from needless(model, key, ["trained_on", "classes"], "it describes a model in a 'file'")
    elif spec.task == "regression":
        yield from needless(model, key, ["classes"], "regression has no classes")
    if model.file is None:
        yield from needless(model, key, ["python"], "it describes a model in a 'file'")
    if model.probability is None:
        yield from needless(model, key, ["written_as"], "it describes a 'probability' column")
    if model.score is None:
        yield from needless(model, key, ["higher_is"], "it describes a 'score' column")
    if model.prediction is not None:
        yield from needless(model, key, ["threshold"], "a 'prediction' column has no score")
    if spec.task == "regression":
        for role in ("probability", "score"):
            if getattr(model, role) is not None:
                yield Problem("in regression, a column of predictions goes under 'prediction'.", (*key, role))
    if spec.task == "clustering" and model.source != "trained":
        yield Problem("a clustering is made here, so the model needs a 'type', such as kmeans.", key)


def _family(spec: Spec, model: Model, key: Key) -> Iterator[Problem]:
    assert model.type is not None
    if "." in model.type:
        return  # an import path is checked where it is imported
    suitable = [name for name, family in FAMILIES.items() if spec.task in family.tasks]
    if model.type not in suitable:
        wrong = f"'{model.type}' does no {spec.task}" if model.type in FAMILIES else f"there is no type '{model.type}'"
        yield Problem(f"{wrong}. {did_you_mean(model.type, suitable)}", (*key, "type"))
        return
    known = FAMILIES[model.type].parameters(spec.task)
    tuned = [name for name in model.tune if is_parameter(name)] if isinstance(model.tune, dict) else []
    for section, names in (("params", model.params), ("tune", tuned)):
        for name in names:
            if name.partition("__")[0] not in known:
                message = f"{model.type} has no parameter '{name}'. {did_you_mean(name, known)}"
                yield Problem(message, (*key, section, name))


def _nested(spec: Spec, model: Model, key: Key) -> Iterator[Problem]:
    suitable = [name for name, family in FAMILIES.items() if spec.task in family.tasks]
    for kind in (nested["type"] for nested in model.nested):
        if "." not in kind and kind not in suitable:
            yield Problem(f"there is no type '{kind}' for {spec.task}. {did_you_mean(kind, suitable)}", key)


def _search(model: Model, key: Key) -> Iterator[Problem]:
    if not model.tune:
        yield from needless(model, key, ["search"], "there is nothing in 'tune'")
    elif model.search_method == "grid":
        yield from needless(model.search, (*key, "search"), ["trials"], "a grid tries every candidate")
    else:
        yield from needless(model.search, (*key, "search"), ["expand"], "only a grid can grow")
    for name, values in model.tune.items() if isinstance(model.tune, dict) else ():
        at = (*key, "tune", name)
        step = name.removeprefix(_STEP) if name.startswith(_STEP) else None
        if name in model.params or (step and getattr(model.preprocess, step, None) is not None):
            yield Problem("this is both fixed and tuned. Keep one of them.", at)
        if isinstance(values, Range):
            yield from _range(values, at)
        if step is not None:
            yield from _step(step, values if isinstance(values, list) else [], at)


def _wrappers(spec: Spec, model: Model, key: Key) -> Iterator[Problem]:
    tune = model.tune if isinstance(model.tune, dict) else {}
    for (name, known), task in zip(WRAPPERS.items(), ("classification", "regression"), strict=True):
        at = (*key, "tune", name) if name in tune else (*key, name)
        values = tune.get(name, [getattr(model, name)])
        if isinstance(values, Range) or any(value not in (*known, None) for value in values):
            yield Problem(f"expected a list of {quoted(known)}.", at)
        elif name in tune and getattr(model, name):
            yield Problem("this is both fixed and tuned. Keep one of them.", at)
        elif spec.task != task and set(values) - {None, "none"}:
            yield Problem(f"this is for {task}, and the task is {spec.task}. Remove it.", at)
    for step in ("ngrams", "terms"):
        if (getattr(model.preprocess, step) or _STEP + step in tune) and not getattr(spec.data, "text", None):
            yield Problem("this would have no effect, as data.text names no column. Remove it.", (*key, "preprocess"))


def _range(values: Range, key: Key) -> Iterator[Problem]:
    yield from one_of(values, key, "log", "linear")
    for scale, ends in (("log", values.log), ("linear", values.linear)):
        if ends is None:
            continue
        if not all(type(end) in (int, float) for end in ends) or not -1e300 < ends[0] < ends[1] < 1e300:
            yield Problem("expected two numbers, the lower one first.", (*key, scale))
        elif scale == "log" and ends[0] <= 0:
            yield Problem("a log scale needs ends above 0. Raise the lower end, or use 'linear'.", (*key, scale))


def _step(step: str, values: list[Any], key: Key) -> Iterator[Problem]:
    if step not in Preprocess.model_fields:
        yield Problem(f"there is no step '{step}'. {did_you_mean(step, Preprocess.model_fields)}", key)
        return
    for index, value in enumerate(values):
        try:
            Preprocess.model_validate({step: value})
        except ValidationError as error:
            wanted = " or ".join(e["msg"].removeprefix("Input should be ").split(", unable")[0] for e in error.errors())
            yield Problem(f"expected {wanted}, and found '{value}'.", (*key, index))
