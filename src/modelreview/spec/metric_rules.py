"""Rules for the metrics, thresholds and gates of a spec."""

from collections.abc import Iterator
from dataclasses import replace

from modelreview.core.errors import Key, Problem, did_you_mean
from modelreview.core.metric_info import MetricInfo
from modelreview.core.names import BASELINE, Better, Task
from modelreview.core.wording import PLAIN
from modelreview.metrics.custom import OUTCOMES
from modelreview.metrics.definition import Metric
from modelreview.metrics.table import METRICS, USUAL
from modelreview.spec.gates import BacktestGate, DeclineGate, Gate
from modelreview.spec.protocol import Threshold, ThresholdRule
from modelreview.spec.requirements import CustomMetric
from modelreview.spec.root import Spec
from modelreview.spec.stated import needless, one_of

COST = "cost"
TASK_WORDS: dict[Task, str] = {
    "binary": "two classes",
    "multiclass": "three or more classes",
    "regression": "regression",
    "clustering": "clustering",
}


def thresholds(spec: Spec) -> list[tuple[Key, Threshold]]:
    places: list[tuple[Key, Threshold | None]] = [(("threshold",), spec.threshold)]
    places += [(("models", name, "threshold"), model.threshold) for name, model in spec.models.items()]
    return [(key, threshold) for key, threshold in places if threshold is not None]


def stated_costs(spec: Spec) -> list[tuple[Key, dict[str, float]]]:
    return [
        ((*key, "costs"), rule.costs.model_dump())
        for key, rule in thresholds(spec)
        if isinstance(rule, ThresholdRule) and rule.costs
    ]


def named_metrics(spec: Spec) -> list[tuple[Key, str]]:
    """Every metric that the spec names, with the key that names it."""
    named: list[tuple[Key, str | None]] = [(("metric",), spec.metric)]
    named += [(("metrics", i), m if isinstance(m, str) else m.name) for i, m in enumerate(spec.metrics)]
    named += [((*key, "maximize"), t.maximize) for key, t in thresholds(spec) if isinstance(t, ThresholdRule)]
    named += [(("gates", index, "metric"), gate.metric) for index, gate in enumerate(spec.gates)]
    return [(key, name) for key, name in named if name is not None]


def unknown_metrics(spec: Spec, tasks: tuple[Task, ...]) -> Iterator[Problem]:
    usable = [name for name, metric in METRICS.items() if set(metric.tasks) & set(tasks)]
    usable += [metric.name for metric in spec.custom_metrics] + [COST] * bool(stated_costs(spec))
    for key, name in named_metrics(spec):
        if name not in usable:
            wrong = f"there is no metric '{name}'"
            if name in METRICS:
                wrong = f"'{name}' is a metric for {' or '.join(TASK_WORDS[task] for task in METRICS[name].tasks)}"
            averages = [other for other in usable if other == f"{name}_macro"]
            yield Problem(f"{wrong}. {did_you_mean(*((averages[0], averages) if averages else (name, usable)))}", key)


def metric_problems(spec: Spec) -> Iterator[Problem]:
    yield from unknown_metrics(spec, ("binary", "multiclass") if spec.task == "classification" else (spec.task,))
    if spec.metric == "inertia" and spec.task == "clustering":
        yield Problem("inertia always favours more clusters, so it cannot select. Use silhouette.", ("metric",))
    for key, name in named_metrics(spec):
        if name == "adjusted_rand" and spec.data.target is None and not spec.data.builtin:
            yield Problem("adjusted_rand compares the clusters with known classes. Name them in data.target.", key)
    if spec.metric and (why := _why_it_cannot_choose(spec, spec.metric)):
        yield Problem(f"{why}, so it cannot select a model. Choose another.", ("metric",))
    # A name that is seldom reported stays free, as npv does for a net present value.
    taken = {*(name for names in USUAL.values() for name in names), "fpr", "fnr", "impact_ratio"}
    for index, metric in enumerate(spec.metrics):
        if isinstance(metric, CustomMetric):
            if metric.name in taken or not metric.name.strip():
                yield Problem(f"the name '{metric.name}' is taken. Choose another.", ("metrics", index, "name"))
            taken.add(metric.name)
            yield from _custom(spec, metric, ("metrics", index))
    for key, threshold in thresholds(spec):
        yield from _threshold(spec, threshold, key)
    costs = stated_costs(spec)
    for key, other in costs[1:]:
        if other != costs[0][1]:
            yield Problem("a review has one set of costs, so that its models compare. State them once.", key)
    for index, gate in enumerate(spec.gates):
        yield from _gate(spec, gate, ("gates", index))


def _why_it_cannot_choose(spec: Spec, name: str) -> str | None:
    info = _described(spec, name)
    if info.better == "neither":
        return f"neither a higher nor a lower {name} is better"
    return f"{name} says nothing of whether the answers are right" if name == "impact_ratio" else None


def _custom(spec: Spec, metric: CustomMetric, key: Key) -> Iterator[Problem]:
    yield from one_of(metric, key, "values", "python", "power")
    if spec.task == "clustering":
        yield Problem("a domain metric scores predictions, and clustering makes none. Remove it.", key)
    if metric.python is not None:
        file, _, function = metric.python.rpartition(":")
        if not file.endswith(".py") or not function.isidentifier():
            yield Problem("expected a file and a function, such as finance.py:roi.", (*key, "python"))
        elif not (spec.folder / file).is_file():
            yield Problem(f"there is no file '{file}'. The path is relative to the spec.", (*key, "python"))
    elif metric.power is not None:
        yield from needless(metric, key, ["columns"], "only a 'python' function reads columns")
        if spec.task == "classification":
            yield Problem("a deviance is a metric for regression. Remove it.", (*key, "power"))
        elif metric.power < 1 and metric.power != 0:
            yield Problem("the power is 0, or 1 or more. Amounts that are often 0 suit 1.5.", (*key, "power"))
    elif metric.values is not None:
        yield from needless(metric, key, ["columns"], "only a 'python' function reads columns")
        rows = [isinstance(value, dict) for value in metric.values.values()]
        if spec.task == "regression":
            yield Problem("regression has no outcomes to value. Use a 'python' function.", (*key, "values"))
        elif not rows or any(rows) != all(rows):
            message = "give a number for each outcome or, for each actual class, a number for each predicted class."
            yield Problem(message, (*key, "values"))
        elif not any(rows):
            for name in metric.values:
                if name not in OUTCOMES:
                    yield Problem(f"there is no such outcome. {did_you_mean(name, OUTCOMES)}", (*key, "values", name))


def _threshold(spec: Spec, threshold: Threshold, key: Key) -> Iterator[Problem]:
    if spec.task != "classification":
        yield Problem(f"a threshold divides two classes, and this is {spec.task}. Remove it.", key)
    elif isinstance(threshold, ThresholdRule):
        yield from one_of(threshold, key, "maximize", "costs", "min_recall", "min_precision", "top")
        metric = _described(spec, threshold.maximize)
        if isinstance(metric, Metric) and (why := _why_it_cannot_choose(spec, metric.name)):
            yield Problem(f"{why}, so it cannot set a threshold. Choose another.", (*key, "maximize"))
        elif isinstance(metric, Metric) and metric.name == "net_benefit":
            message = "net_benefit takes the threshold as given, since that says what a false alarm costs."
            yield Problem(f"{message} State a number, or 'costs'.", (*key, "maximize"))
        elif isinstance(metric, Metric) and metric.needs != "labels":
            message = f"{metric.name} is the same at every threshold. Choose a metric of labels, such as f1."
            yield Problem(message, (*key, "maximize"))
        if threshold.costs and not any(threshold.costs.model_dump().values()):
            yield Problem("state what false_negative and false_positive cost.", (*key, "costs"))


def _described(spec: Spec, name: str | None) -> MetricInfo:
    """As far as that is known before the data is read."""
    stated = {metric.name: metric for metric in spec.custom_metrics}.get(name or "")
    if stated and stated.power is not None:
        return METRICS["tweedie_deviance"]
    if not stated and name in METRICS:
        return METRICS[name].on("regression") if spec.task == "regression" else METRICS[name]
    # An unknown name is told elsewhere, so it gets a direction that suits every limit.
    better: Better = stated.better if stated else "lower" if name == COST else "one"
    return replace(PLAIN, label=name or "", better=better)


def _gate(spec: Spec, gate: Gate, key: Key) -> Iterator[Problem]:
    yield from gate.problems(key, _described(spec, gate.metric))
    if isinstance(gate, DeclineGate) and gate.since == "reference" and spec.reference is None:
        yield Problem("there is no 'reference' to compare with. Add one that has the target.", (*key, "since"))
    if isinstance(gate, BacktestGate) and spec.task != "classification":
        yield Problem("a back-test counts events, so it needs two classes. Gate actual_to_expected instead.", key)
    if spec.task == "clustering" and (gate.slicing or gate.rival):
        yield Problem("a clustering has no slices and no paired test. Remove this gate.", key)
    elif gate.rival is not None and gate.rival not in (rivals := [*spec.models, BASELINE]):
        yield Problem(f"there is no model '{gate.rival}'. {did_you_mean(gate.rival, rivals)}", (*key, gate.marks[0]))
    elif gate.rival is not None and gate.rival == (spec.select or (len(spec.models) == 1 and rivals[0])):
        yield Problem("this is the selected model, which cannot beat itself. Name another.", (*key, gate.marks[0]))
