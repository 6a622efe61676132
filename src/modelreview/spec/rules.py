"""What the spec's keys cannot mean together, as far as that shows without the data."""

from collections.abc import Iterator

from modelreview.core.errors import Problem, did_you_mean
from modelreview.spec.grouping_rules import grouping_problems
from modelreview.spec.metric_rules import metric_problems
from modelreview.spec.model_rules import model_problems
from modelreview.spec.root import Spec
from modelreview.spec.stated import needless, one_of, stated


def rule_problems(spec: Spec, *, has_source: bool = False) -> list[Problem]:
    rules = (
        _data(spec, has_source),
        _split(spec),
        _clustering(spec),
        grouping_problems(spec),
        model_problems(spec),
        metric_problems(spec),
    )
    problems = [problem for rule in rules for problem in rule]
    if spec.select is not None and spec.select not in spec.models:
        problems.append(
            Problem(f"there is no model '{spec.select}'. {did_you_mean(spec.select, spec.models)}", ("select",))
        )
    if spec.diagnostics.shap and all(model.source == "column" for model in spec.models.values()):
        message = "SHAP asks the model about other rows, which a column cannot answer. Name its file, or remove this."
        problems.append(Problem(message, ("diagnostics", "shap")))
    problems += [
        Problem("a waiver needs a reason, which the report prints. State it.", ("waive", code, "reason"))
        for code, waiver in spec.waive.items()
        if not waiver.reason.strip()
    ]
    return problems


def _data(spec: Spec, has_source: bool) -> Iterator[Problem]:
    data = spec.data
    if not has_source:
        yield from one_of(data, ("data",), "path", "builtin", "sql")
    if data.labels:
        yield from one_of(data.labels, ("data", "labels"), "path", "sql")
    if spec.reference:
        yield from one_of(spec.reference, ("reference",), "path", "sql")
    if data.target is None and not data.builtin and (spec.task != "clustering" or data.labels):
        yield Problem("this key is required. Name the column to predict.", ("data", "target"))
    yield from one_of(data, ("data",), "features", "exclude", optional=True)
    if spec.task != "classification":
        yield from needless(data, ("data",), ["positive"], f"{spec.task} has no positive class")
    if data.time is None:
        yield from needless(data, ("data",), ["period"], "periods need a column in 'time'")


def _split(spec: Spec) -> Iterator[Problem]:
    if split := spec.split:
        ways = ("test", "test_path", "column")["test" in split.samples :]
        yield from one_of(split, ("split",), *ways, optional=True)
        left = round(1 - split.validation_share - (0 if split.test_path else split.test_share), 9)
        if split.samples and not split.column:
            yield Problem("a list names values of a column. Add split.column.", ("split", next(iter(split.samples))))
        if split.column and split.validation_share:
            yield from needless(split, ("split",), ["validation"], "'column' says which rows validate")
        elif split.validation_share and (left < 0 or (left == 0 and spec.trains)):
            yield Problem("the shares leave no rows to train on. Make them add up to less than 1.", ("split",))
        if split.test == 1 and spec.trains:
            yield Problem("this leaves no rows to train on. Use a share such as 0.2.", ("split", "test"))
        if split.validation and spec.cv:
            message = "validation rows and 'cv' are two ways to tune and select. Keep one of them."
            yield Problem(message, ("split", "validation"))
    if cv := spec.cv:
        if spec.data.time and cv.folds == "loo":
            message = "leave-one-out would train on the future, as the data has 'time'. Give a number of folds."
            yield Problem(message, ("cv", "folds"))
        if cv.repeats > 1 and (spec.data.time or cv.folds == "loo"):
            folds = "folds in time order" if spec.data.time else "leave-one-out folds"
            yield Problem(f"{folds} are the same each time, so they cannot be repeated. Remove it.", ("cv", "repeats"))


def _clustering(spec: Spec) -> Iterator[Problem]:
    if spec.task != "clustering":
        return
    yield from needless(spec, (), ["split", "cv"], "clustering uses every row")
    yield from needless(spec, (), ["slices", "grades", "fairness"], "a clustering is measured as a whole")
    yield from needless(spec.data, ("data",), ["period"], "a clustering is measured as a whole")
    yield from needless(spec.data, ("data",), ["weight"], "the clustering metrics take no weights")
    yield from needless(spec.report, ("report",), ["worst_errors"], "a clustering has no errors")
    yield from needless(spec.diagnostics, ("diagnostics",), ["shap"], "a clustering gives no answer to explain")
    if stated(spec.diagnostics, "learning_curve"):
        yield Problem("clustering has no learning curve. Remove it.", ("diagnostics", "learning_curve"))
