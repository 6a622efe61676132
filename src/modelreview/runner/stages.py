"""The stages of a review, in their order: data, splits, models, figures, verdict, documents."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

from modelreview import data, modeling, report
from modelreview.analysis.analyse import analyse
from modelreview.analysis.problems import analysis_problems
from modelreview.core.dataset import Dataset
from modelreview.core.errors import InputError, Problem
from modelreview.core.names import Task
from modelreview.core.plan import SplitPlan
from modelreview.core.progress import Progress
from modelreview.result.data import DataSummary
from modelreview.result.method import Method
from modelreview.result.root import Result
from modelreview.runner.judge import judge
from modelreview.runner.options import RunOptions
from modelreview.runner.provenance import provenance
from modelreview.runner.publish import drafted, publish
from modelreview.runner.review_metrics import metric_problems, review_metrics, selection_metric, untrusted_metrics
from modelreview.spec.gates import DriftGate
from modelreview.spec.root import Spec
from modelreview.store.writing import check_writable


@dataclass(frozen=True)
class ReviewPlan:
    spec: Spec
    task: Task
    data: DataSummary
    method: Method
    metric: str
    fits: dict[str, int]
    needs_trust: list[str]


@dataclass(frozen=True)
class Run:
    result: Result
    dataset: Dataset
    fitted: modeling.Fitted


def run(spec: Spec, options: RunOptions, out: Path | None, progress: Progress) -> Run:
    if options.save_model:
        _check_can_save(spec, out)
    if out:
        check_writable(out)
    dataset, fitted, figures = fit(spec, options, out / ".cache" if out and options.cache else None, progress)
    with drafted(out, dataset, fitted) if out else nullcontext() as draft:
        # The documents come from the result as it reads back, so that `render` gives the same bytes.
        result = Result.model_validate_json(judge(figures(), spec, out).to_json())
        if draft:
            result = publish(result, spec, dataset, fitted, draft, options, progress)
    return Run(result, dataset, fitted)


def _check_can_save(spec: Spec, out: Path | None) -> None:
    selected = spec.select or (None if spec.trains else next(iter(spec.models)))
    if out is None:
        raise InputError(Problem("the model is saved in a run's folder. Give 'out', or pickle review.estimator."))
    if selected and spec.models[selected].source == "column":
        message = (
            f"'{selected}' is a column of predictions, so there is no model to save. Remove it, or select another."
        )
        raise InputError(Problem(message, place="--save-model"))


def dry_run(spec: Spec, options: RunOptions) -> ReviewPlan:
    report.presentation(spec)
    dataset, summary, plan, method = _prepare(spec, options, trust=False)
    metric, fits = selection_metric(spec, dataset), modeling.count_fits(spec, dataset, plan)
    return ReviewPlan(spec, dataset.task, summary, method, metric, fits, [str(p) for p in _user_code(spec)])


def fit(
    spec: Spec, options: RunOptions, cache: Path | None, progress: Progress
) -> tuple[Dataset, modeling.Fitted, Callable[[], Result]]:
    """The data, the models' predictions, and the step that computes their figures."""
    if not options.trust and (code := _user_code(spec)):
        raise InputError(*code)
    title, about, look = report.presentation(spec)
    progress.stage("Reading the data")
    dataset, summary, plan, method = _prepare(spec, options, trust=options.trust)
    metrics = review_metrics(spec, dataset)
    metric = next(iter(metrics.values()))
    settings = modeling.Settings(jobs=options.jobs, cache=cache, cluster=options.cluster, trust=options.trust)
    fitted = modeling.fit_models(spec, dataset, plan, metrics, metric, settings, progress)

    def figures() -> Result:
        progress.stage("Computing the figures")
        found = analyse(spec, dataset, plan, fitted.models, fitted.predictions, fitted.selected, metrics, options.jobs)
        return Result(
            title=title,
            task=dataset.task,
            as_of=options.as_of,
            selected=fitted.selected,
            selected_by=fitted.selected_by,
            metric=metric.name,
            metrics=metrics,
            about=about,
            report=look,
            data=summary,
            method=method,
            record=provenance(spec, fitted, trust=bool(_user_code(spec)), frame=options.frame is not None),
            **vars(found),
        )

    return dataset, fitted, figures


def _user_code(spec: Spec) -> list[Problem]:
    return [*untrusted_metrics(spec), *modeling.untrusted_code(spec)]


def _prepare(spec: Spec, options: RunOptions, *, trust: bool) -> tuple[Dataset, DataSummary, SplitPlan, Method]:
    dataset, summary = data.load_dataset(spec, options.frame, as_of=options.as_of)
    problems = [*metric_problems(spec, dataset), *analysis_problems(spec, dataset)]
    try:
        plan, method = modeling.plan_splits(spec, dataset)
        if len(dataset) and not len(plan.test) and spec.task != "clustering" and not summary.waiting:
            message = "this is judged on test rows, and the split leaves none. Set split.test above 0, or remove it."
            gates = [index for index, gate in enumerate(spec.gates) if not isinstance(gate, DriftGate)]
            problems += [Problem(message, ("gates", index)) for index in gates]
        modeling.check_models(spec, dataset, plan, trust=trust)
    except InputError as error:
        raise InputError(*problems, *error.problems) from error
    if problems:
        raise InputError(*problems)
    return dataset, summary, plan, method
