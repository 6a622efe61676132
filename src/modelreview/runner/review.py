"""A review from end to end: the only module that knows the order of the stages."""

from __future__ import annotations

import hashlib
import json
import platform
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from modelreview.core.errors import InputError, Problem
from modelreview.core.names import Task
from modelreview.core.progress import Progress
from modelreview.runner.options import RunOptions
from modelreview.spec.loader import load_spec
from modelreview.spec.root import Spec

if TYPE_CHECKING:
    from modelreview.core.dataset import Dataset
    from modelreview.core.plan import SplitPlan
    from modelreview.core.predictions import ModelPredictions
    from modelreview.result.data import DataSummary
    from modelreview.result.method import Method
    from modelreview.result.root import Provenance, Result

# The stages are imported where they start, so that a fault in the spec is told before any of them loads.

SpecInput = Path | str | Mapping[str, Any]
_LIBRARIES = ("numpy", "scipy", "scikit-learn", "polars", "altair", "vl-convert-python", "weasyprint")


@dataclass(frozen=True)
class ReviewPlan:
    spec: Spec
    task: Task
    data: DataSummary
    method: Method
    metric: str
    fits: dict[str, int]
    needs_trust: list[str]


def run_review(source: SpecInput, options: RunOptions, progress: Progress) -> Result:
    with _opened(source, options) as spec:
        from modelreview import report

        report.check_can_render(options.formats)
        report.warm_up(options.formats)

        from modelreview.runner.judge import judge
        from modelreview.runner.publish import publish
        from modelreview.store.writing import check_writable

        out = options.out or Path("reports", "review" if isinstance(source, Mapping) else Path(source).stem)
        check_writable(out)
        result, dataset, predictions = _evaluate(spec, options, out / ".cache" if options.cache else None, progress)
        return publish(judge(result, spec, out), spec, dataset, predictions, out, options.formats, progress)


def compute_review(source: SpecInput, options: RunOptions, progress: Progress) -> Result:
    """The figures alone: no history, no gates, and nothing written."""
    with _opened(source, options) as spec:
        return _evaluate(spec, options, None, progress)[0]


def plan_review(source: SpecInput, options: RunOptions) -> ReviewPlan:
    """What a run would do. Fits nothing and runs no user code."""
    with _opened(source, options) as spec:
        from modelreview import modeling, report
        from modelreview.runner.review_metrics import selection_metric

        report.presentation(spec)
        dataset, summary, plan, method = _prepare(spec, options, options.as_of or date.today(), trust=False)
        metric, fits = selection_metric(spec, dataset), modeling.count_fits(spec, dataset, plan)
        return ReviewPlan(spec, dataset.task, summary, method, metric, fits, [str(p) for p in _user_code(spec)])


@contextmanager
def _opened(source: SpecInput, options: RunOptions) -> Iterator[Spec]:
    """The spec. A problem that a stage finds with one of its keys leaves here with that key's file and line."""

    def unknown_columns(spec: Spec) -> list[Problem]:
        from modelreview.data import column_problems

        return column_problems(spec, _frame(options))

    loaded = load_spec(source, options.overrides, options.data, further_problems=unknown_columns)
    try:
        yield loaded.spec
    except InputError as error:
        raise loaded.locate(error) from error


def _frame(options: RunOptions) -> Any:
    return None if isinstance(options.data, Path | str) else options.data


def _user_code(spec: Spec) -> list[Problem]:
    from modelreview import modeling
    from modelreview.runner.review_metrics import untrusted_metrics

    return [*untrusted_metrics(spec), *modeling.untrusted_code(spec)]


def _prepare(
    spec: Spec, options: RunOptions, as_of: date, *, trust: bool
) -> tuple[Dataset, DataSummary, SplitPlan, Method]:
    from modelreview import data, modeling
    from modelreview.analysis.slicing import slice_problems
    from modelreview.runner.review_metrics import metric_problems

    dataset, summary = data.load_dataset(spec, _frame(options), as_of=as_of)
    problems = [*metric_problems(spec, dataset), *slice_problems(spec, dataset)]
    try:
        plan, method = modeling.plan_splits(spec, dataset)
        if len(dataset) and not len(plan.test) and spec.task != "clustering":
            problems += _need_test_rows(spec)
        modeling.check_models(spec, dataset, plan, trust=trust)
    except InputError as error:
        raise InputError(*problems, *error.problems) from error
    if problems:
        raise InputError(*problems)
    return dataset, summary, plan, method


def _need_test_rows(spec: Spec) -> list[Problem]:
    message = "this is judged on test rows, and the split leaves none. Set split.test above 0, or remove the gate."
    return [Problem(message, ("gates", index)) for index, gate in enumerate(spec.gates) if gate.metric]


def _evaluate(
    spec: Spec, options: RunOptions, cache: Path | None, progress: Progress
) -> tuple[Result, Dataset, dict[str, ModelPredictions]]:
    from modelreview import modeling, report
    from modelreview.analysis.analyse import analyse
    from modelreview.result.root import Result
    from modelreview.runner.review_metrics import review_metrics

    if not options.trust and (code := _user_code(spec)):
        raise InputError(*code)
    title, about, look = report.presentation(spec)
    as_of = options.as_of or date.today()
    progress.stage("Reading the data")
    dataset, summary, plan, method = _prepare(spec, options, as_of, trust=options.trust)
    metrics = review_metrics(spec, dataset)
    metric = next(iter(metrics.values()))
    settings = modeling.Settings(jobs=options.jobs, cache=cache, cluster=options.cluster, trust=options.trust)
    fitted = modeling.fit_models(spec, dataset, plan, metrics, metric, settings, progress)
    progress.stage("Computing the figures")
    analysis = analyse(spec, dataset, plan, fitted.models, fitted.predictions, fitted.selected, metrics, options.jobs)
    result = Result(
        title=title,
        task=dataset.task,
        as_of=as_of,
        selected=fitted.selected,
        selected_by=fitted.selected_by,
        metric=metric.name,
        metrics=metrics,
        about=about,
        report=look,
        data=summary,
        method=method,
        record=_provenance(spec, trust=bool(_user_code(spec)), frame=_frame(options) is not None),
        **vars(analysis),
    )
    return result, dataset, fitted.predictions


def _provenance(spec: Spec, *, trust: bool, frame: bool) -> Provenance:
    from importlib.metadata import packages_distributions, version

    from pydantic_core import to_json

    from modelreview.core.version import VERSION
    from modelreview.result.root import Provenance
    from modelreview.runner.review_metrics import code_hashes

    stated = spec.model_dump(exclude_unset=True) | {"seed": spec.seed}
    resolved = json.loads(to_json(stated, inf_nan_mode="strings"))  # a parameter may be .inf
    imported = {model.type.partition(".")[0] for model in spec.models.values() if model.type and "." in model.type}
    owners = packages_distributions() if imported - {"sklearn"} else {}
    libraries = [*_LIBRARIES, *(owner for package in sorted(imported) for owner in owners.get(package, []))]
    if any(model.search.method == "bayes" for model in spec.models.values()):
        libraries.append("optuna")
    return Provenance(
        created=datetime.now(UTC),
        seed=spec.seed,
        versions={"modelreview": VERSION, "python": platform.python_version()} | {n: version(n) for n in libraries},
        spec=resolved,
        spec_sha256=hashlib.sha256(json.dumps(resolved, ensure_ascii=False).encode()).hexdigest(),
        code=code_hashes(spec),
        command=f"modelreview verify . --rerun{' --data FILE' * frame}{' --trust' * trust}",
    )
