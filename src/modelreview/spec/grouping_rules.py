"""Rules for cut-points, grades, fairness and the diagnostics that need classes."""

from collections.abc import Iterator
from itertools import pairwise

from modelreview.core.errors import Problem, did_you_mean, quoted
from modelreview.spec.grouping import CutColumn, Grades
from modelreview.spec.metric_rules import named_metrics, thresholds
from modelreview.spec.models import Model
from modelreview.spec.protocol import ThresholdRule
from modelreview.spec.root import Spec
from modelreview.spec.stated import needless

IMPACT_RATIO = "impact_ratio"


def grouping_problems(spec: Spec) -> Iterator[Problem]:
    for index, item in enumerate(spec.slices):
        if isinstance(item, CutColumn) and any(low >= high for low, high in pairwise(item.at)):
            yield Problem("the points must ascend, and none may repeat. Sort them.", ("slices", index, "at"))
        elif isinstance(item, CutColumn) and item.at != spec.cut_points[item.column]:
            yield Problem(f"'{item.column}' is cut in two ways. Keep one of them.", ("slices", index))
    order = spec.grades.order or [] if isinstance(spec.grades, Grades) else []
    if repeated := [grade for grade in dict.fromkeys(order) if order.count(grade) > 1]:
        yield Problem(f"{quoted(repeated)} must stand in one place only. Remove the repeat.", ("grades", "order"))
    for key, rule in thresholds(spec):
        if isinstance(rule, ThresholdRule) and rule.top and rule.top > 1 and not rule.top.is_integer():
            yield Problem("from 1 up this is a number of rows. For 2.5% of them, write 0.025.", (*key, "top"))
    if spec.task != "classification":
        names = ["decision_curve", "inputs_by_outcome"]
        yield from needless(spec.diagnostics, ("diagnostics",), names, f"{spec.task} has no classes to predict")
    if spec.task == "regression":
        yield from needless(spec, (), ["fairness"], "regression has no favourable outcome; 'slices' compares groups")
    yield from _fairness(spec)


def _decides(spec: Spec, model: Model) -> bool:
    threshold = spec.threshold if model.threshold is None else model.threshold
    return bool(model.prediction) or (threshold != "none" and (threshold is not None or not model.score))


def _fairness(spec: Spec) -> Iterator[Problem]:
    if not (fairness := spec.fairness):
        message = "this needs to know which outcome is favourable. Add fairness: {columns: [...], favourable: ...}."
        yield from (Problem(message, key) for key, name in named_metrics(spec) if name == IMPACT_RATIO)
        return
    reviewed = [model for name, model in spec.models.items() if spec.select in (None, name)]
    if reviewed and not any(_decides(spec, model) for model in reviewed):
        yield Problem("a score alone favours nobody. State the 'threshold' at which it is used.", ("fairness",))
    if len(set(fairness.columns)) < len(fairness.columns):
        yield Problem("a column is listed twice. Remove the repeat.", ("fairness", "columns"))
    for column in fairness.reference:
        if column not in fairness.columns:
            message = f"this is not among fairness.columns. {did_you_mean(column, fairness.columns)}"
            yield Problem(message, ("fairness", "reference", column))
    for index, gate in enumerate(spec.gates):
        if gate.metric != IMPACT_RATIO:
            continue
        if hasattr(gate, "between"):
            yield Problem("this ratio already compares the groups. Use 'min' with 'each'.", ("gates", index))
        elif gate.slicing and gate.slicing not in fairness.groupings:
            message = f"name one of fairness.columns, or two in their order there: {quoted(fairness.columns)}."
            yield Problem(message, ("gates", index, "each"))
