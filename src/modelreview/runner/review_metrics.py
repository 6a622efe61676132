"""The metrics of one review: the task's usual set, those that the spec names, and its own."""

import hashlib
import json
import runpy
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from modelreview.core.dataset import Dataset
from modelreview.core.errors import InputError, Key, Problem, did_you_mean, quoted
from modelreview.core.labels import find_label
from modelreview.core.system.hashing import file_sha256
from modelreview.metrics.custom import UserFunction, mean_of_matrix, mean_of_outcomes
from modelreview.metrics.definition import Formula, Metric, Needs
from modelreview.metrics.error_metrics import deviance
from modelreview.metrics.table import METRICS, USUAL
from modelreview.spec.gates import BacktestGate
from modelreview.spec.metric_rules import COST, named_metrics, stated_costs, unknown_metrics
from modelreview.spec.models import Model
from modelreview.spec.protocol import Threshold
from modelreview.spec.requirements import CustomMetric
from modelreview.spec.root import Spec

_RARE = 0.1
_POSITIVE_LOSSES = ("poisson", "gamma", "tweedie")


def selection_metric(spec: Spec, dataset: Dataset) -> str:
    if spec.metric:
        return spec.metric
    # Labels alone rank nothing, so the default would have no value for any model.
    if dataset.task == "binary" and all(model.prediction for model in spec.models.values()):
        return "balanced_accuracy"
    # Elsewhere RMSE stands in: it too favours the true mean, and has a value for a prediction of 0 or less.
    if _is_mostly_zeros(dataset) and dataset.target is not None and dataset.target.min() >= 0:
        positive = all(_stays_positive(*named, dataset) for named in spec.models.items())
        return "poisson_deviance" if positive else "rmse"
    return USUAL[dataset.task][0]


def _is_mostly_zeros(dataset: Dataset) -> bool:
    """As claims or sales are. MAE then favours predictions that are too low."""
    target = dataset.target
    if dataset.task != "regression" or target is None or not len(target):
        return False
    few_recoveries = -target[target < 0].sum() < 0.1 * target.sum()
    return bool(few_recoveries and 0.5 < np.average(target == 0, weights=dataset.count) < 1)


def _stays_positive(name: str, model: Model, dataset: Dataset) -> bool:
    if (output := dataset.outputs.get(name)) and output.predicted is not None:
        return not (output.predicted <= 0).any()
    stated = f"{model.type} {model.params.get('loss')} {model.params.get('objective')}".lower()
    return any(loss in stated for loss in _POSITIVE_LOSSES)


def _unasked(spec: Spec, dataset: Dataset) -> list[str]:
    names = [*("actual_to_expected", "gini", "poisson_deviance") * _is_mostly_zeros(dataset), *USUAL[dataset.task]]
    if dataset.task == "regression" and (spec.grades or any(name == "gini" for _, name in named_metrics(spec))):
        names += ["actual_to_expected", "gini"]
    if dataset.task == "clustering" and dataset.target is not None:
        names.append("adjusted_rand")
    if dataset.task != "binary":
        return names
    names += _unasked_of_two_classes(spec, dataset)
    return [name for name in names if _gives_labels(spec) or METRICS[name].needs not in ("labels", "groups")]


def _thresholds(spec: Spec) -> list[Threshold | None]:
    return [spec.threshold if model.threshold is None else model.threshold for model in spec.models.values()]


def _gives_labels(spec: Spec) -> bool:
    return any(stated != "none" for stated in _thresholds(spec)) or any(m.prediction for m in spec.models.values())


def _unasked_of_two_classes(spec: Spec, dataset: Dataset) -> Iterator[str]:
    stated = _thresholds(spec)
    if spec.slicings:
        yield from ("fpr", "fnr")
    if spec.fairness:
        yield from ("selection_rate", "impact_ratio")
    if spec.split and spec.split.column and (spec.split.samples or not spec.trains):
        yield from ("gini", "ks")
    if spec.grades or any(isinstance(gate, BacktestGate) for gate in spec.gates):
        yield from ("gini", "ks", "actual_to_expected")
    if spec.diagnostics.decision_curve:
        yield from ("npv", "actual_to_expected", "calibration_slope")
        yield from ["net_benefit"] * any(isinstance(threshold, float) for threshold in stated)
    if any(model.probability or model.source != "column" for model in spec.models.values()) and len(dataset):
        is_rare = np.average(dataset.target == dataset.positive, weights=dataset.count) <= _RARE
        if "none" in stated or (is_rare and all(threshold is None for threshold in stated)):
            yield from ("actual_to_expected", "calibration_slope")  # the probability itself is what is used


def _python_metrics(spec: Spec) -> Iterator[tuple[Key, Path]]:
    for index, metric in enumerate(spec.metrics):
        if isinstance(metric, CustomMetric) and metric.python:
            yield ("metrics", index, "python"), spec.folder / metric.python.rpartition(":")[0]


def untrusted_metrics(spec: Spec) -> list[Problem]:
    message = "this would run the Python file '{}'. If you trust it, add --trust."
    return [Problem(message.format(path.name), key) for key, path in _python_metrics(spec)]


def code_hashes(spec: Spec) -> dict[str, str]:
    return {path.name: file_sha256(path) for _, path in _python_metrics(spec)}


def metric_problems(spec: Spec, dataset: Dataset) -> list[Problem]:
    """What shows once the classes are known. Runs no user code."""
    problems = list(unknown_metrics(spec, (dataset.task,)))
    for index, metric in enumerate(spec.metrics):
        if isinstance(metric, CustomMetric) and metric.values:
            try:
                _of_values(metric.values, dataset, ("metrics", index, "values"))
            except InputError as error:
                problems += error.problems
    return problems


def review_metrics(spec: Spec, dataset: Dataset) -> dict[str, Metric]:
    """By name, with the one that tunes and selects first."""
    known = {name: metric.on(dataset.task) for name, metric in METRICS.items()}
    for key, costs in stated_costs(spec)[:1]:
        known[COST] = _custom(CustomMetric(name=COST, values=dict(costs), better="lower"), spec, dataset, key)
    for index, metric in enumerate(spec.metrics):
        if isinstance(metric, CustomMetric):
            known[metric.name] = _custom(metric, spec, dataset, ("metrics", index))
    names = [selection_metric(spec, dataset), *_unasked(spec, dataset)]
    names += [COST] * (COST in known) + [name for _, name in named_metrics(spec)]
    metrics = {name: known[name] for name in names}
    for name in names:
        if other := known[name].same_as:  # one figure under two names, and the report uses the spec's word
            metrics[other] = replace(known[other], label=known[name].label, in_text=known[name].in_text)
    return metrics


def _custom(stated: CustomMetric, spec: Spec, dataset: Dataset, key: Key) -> Metric:
    if stated.power is not None:
        return deviance(stated.name, stated.power)
    needs: Needs = "labels"
    lowest = highest = None
    if stated.values is not None:
        formula, lowest, highest = _of_values(stated.values, dataset, (*key, "values"))
        description = f"The mean for one row, where the outcomes count as follows: {_in_words(stated.values)}."
        content: Any = stated.values
    else:
        assert stated.python is not None
        file, _, name = stated.python.rpartition(":")
        columns = {column: _column_values(dataset, column) for column in stated.columns}
        function = _load_function(spec.folder / file, name, (*key, "python"))
        user = UserFunction(function, columns, (*key, "python"), weighted=dataset.weight is not None)
        formula, needs = user.formula, user.needs(regression=dataset.task == "regression")
        description = f"Computed by the function {name} in {Path(file).name}."
        column_hashes = [hashlib.sha256(dataset.table[c].hash().to_numpy().data).hexdigest() for c in stated.columns]
        content = [file_sha256(spec.folder / file), name, stated.columns, column_hashes]
    words = stated.name.replace("_", " ")
    label = words[0].upper() + words[1:]
    return Metric(
        name=stated.name,
        label=label,
        in_text=words,
        plain=label,
        description=description,
        tasks=(dataset.task,),
        needs=needs,
        formula=formula,
        undefined="the function gives no finite number for these rows",
        better=stated.better,
        lowest=lowest,
        highest=highest,
        custom=True,
        fingerprint=hashlib.sha256(json.dumps([content, stated.better]).encode()).hexdigest(),
    )


def _column_values(dataset: Dataset, column: str) -> Any:
    series = dataset.table[column]
    return series.cast(str).to_numpy() if dataset.kind(column) == "category" else series.to_numpy()


def _in_words(values: dict[str, Any]) -> str:
    if any(isinstance(value, dict) for value in values.values()):
        return "a stated value for each pair of actual and predicted class"
    return ", ".join(f"{outcome.replace('_', ' ')} {value:g}" for outcome, value in values.items())


def _of_values(values: dict[str, Any], dataset: Dataset, key: Key) -> tuple[Formula, float, float]:
    """The formula, and the least and the most that it can give."""
    classes = dataset.classes
    if not isinstance(next(iter(values.values())), dict):
        if dataset.task != "binary":
            raise InputError.at(key, "with three or more classes, give a matrix, such as {A: {A: 0, B: -5}, B: ...}.")
        worths = [*values.values(), *[0] * (len(values) < 4)]
        return mean_of_outcomes(values), min(worths), max(worths)

    def position(label: str, at: Key) -> int:
        if (found := find_label(label, classes)) is None:
            raise InputError.at(at, f"there is no class '{label}'. {did_you_mean(label, classes)}")
        return found

    matrix = np.full((len(classes), len(classes)), np.nan)
    for actual, row in values.items():
        for predicted, value in row.items():
            matrix[position(actual, (*key, actual)), position(predicted, (*key, actual, predicted))] = value
    if absent := [f"{classes[a]} as {classes[p]}" for a, p in np.argwhere(np.isnan(matrix))]:
        raise InputError.at(key, f"the matrix has no value for {quoted(absent)}. Give every pair one, even if it is 0.")
    if (yes := dataset.positive) is None:
        return mean_of_matrix(matrix), float(matrix.min()), float(matrix.max())
    no = 1 - yes
    cells = {"true_positive": (yes, yes), "false_positive": (no, yes), "false_negative": (yes, no)}
    outcomes = {name: float(matrix[cell]) for name, cell in (cells | {"true_negative": (no, no)}).items()}
    return _of_values(outcomes, dataset, key)


def _load_function(path: Path, name: str, key: Key) -> Any:
    try:
        namespace = runpy.run_path(str(path))
    except (Exception, SystemExit) as error:
        raise InputError.at(key, f"'{path.name}' failed to load: {type(error).__name__}: {error}. Mend it.") from error
    functions = [other for other, value in namespace.items() if callable(value)]
    if name not in functions:
        raise InputError.at(key, f"'{path.name}' has no function '{name}'. {did_you_mean(name, functions)}")
    return namespace[name]
