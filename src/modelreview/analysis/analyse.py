"""The analysis stage's entry point."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from threadpoolctl import threadpool_limits

from modelreview.analysis.checks import run_checks
from modelreview.analysis.checks.check import Evidence
from modelreview.analysis.clusters import cluster_figures
from modelreview.analysis.context import Review
from modelreview.analysis.drift.measure import measure_drift
from modelreview.analysis.explanations.explain import Explainer
from modelreview.analysis.records import sample_rows, worst_errors
from modelreview.analysis.supervised import supervised_figures
from modelreview.core.dataset import Dataset
from modelreview.core.plan import SplitPlan
from modelreview.core.predictions import ModelPredictions
from modelreview.metrics.definition import Metric
from modelreview.result.drift import Drift, DriftBasis
from modelreview.result.findings import CheckOutcome, Finding
from modelreview.result.models import Comparison, FitResult, ModelResult
from modelreview.result.root import Records
from modelreview.spec.root import Spec

_THREADS = 2  # each holds a slice's copy of the predictions, so more would cost memory for little time


@dataclass(frozen=True)
class Analysis:
    """Fields of the Result."""

    models: dict[str, ModelResult]
    comparisons: list[Comparison]
    drift: dict[str, Drift]
    drift_basis: DriftBasis | None
    findings: list[Finding]
    checks: list[CheckOutcome]
    sample_rows: Records | None
    worst_errors: Records | None


def analyse(
    spec: Spec,
    dataset: Dataset,
    plan: SplitPlan,
    fits: Mapping[str, FitResult],
    predictions: Mapping[str, ModelPredictions],
    selected: str,
    metrics: Mapping[str, Metric],
    jobs: int | None,
) -> Analysis:
    # A user's function may not be safe in threads. One BLAS thread keeps sums in one order, whatever the machine.
    serial = jobs == 1 or any(metric.python for metric in spec.custom_metrics)
    with threadpool_limits(1), ThreadPoolExecutor(_THREADS) as pool:
        review = Review(spec, dataset, plan, predictions, selected, metrics, map if serial else pool.map)
        if dataset.task == "clustering":
            models, comparisons = cluster_figures(review, fits), list[Comparison]()
        else:
            models, comparisons = supervised_figures(review, fits)
        drift, basis = measure_drift(review)
        explainer = Explainer(review, models[selected])
        models[selected] = explainer.before_checks()
        evidence = Evidence(spec, dataset, plan, predictions, selected, metrics, review.map, models, comparisons, drift)
        findings, checks = run_checks(evidence)
        models[selected] = explainer.after_checks(findings)
    records = sample_rows(review), worst_errors(review, models[selected])
    return Analysis(models, comparisons, drift, basis, findings, checks, *records)
