"""The analysis stage's entry point."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from threadpoolctl import threadpool_limits

from modelreview.analysis.checks import run_checks
from modelreview.analysis.checks.evidence import Evidence
from modelreview.analysis.clusters import cluster_figures
from modelreview.analysis.drift import measure_drift
from modelreview.analysis.records import sample_rows, worst_errors
from modelreview.analysis.supervised import Supervised
from modelreview.core.dataset import Dataset
from modelreview.core.plan import SplitPlan
from modelreview.core.predictions import ModelPredictions
from modelreview.metrics.definition import Metric
from modelreview.result.drift import Drift, DriftBasis
from modelreview.result.findings import CheckOutcome, Finding
from modelreview.result.models import Comparison, ModelResult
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
    models: Mapping[str, ModelResult],
    predictions: Mapping[str, ModelPredictions],
    selected: str,
    metrics: Mapping[str, Metric],
    jobs: int | None,
) -> Analysis:
    # A user's function may not be safe in threads. One BLAS thread keeps sums in one order, whatever the machine.
    serial = jobs == 1 or any(metric.python for metric in spec.custom_metrics)
    with threadpool_limits(1), ThreadPoolExecutor(_THREADS) as pool:
        comparisons: list[Comparison] = []
        if dataset.task == "clustering":
            measured = cluster_figures(dataset, models, predictions, selected, metrics, spec.seed)
        else:
            supervised = Supervised(spec, dataset, plan, metrics, map if serial else pool.map)
            measured, comparisons = supervised.figures(models, predictions, selected)
        drift, basis = measure_drift(spec, dataset, plan, predictions, selected)
        evidence = Evidence(spec, dataset, plan, measured, predictions, selected, metrics, comparisons, drift)
        findings, checks = run_checks(evidence)
    records = sample_rows(spec, dataset), worst_errors(spec, dataset, predictions[selected])
    return Analysis(measured, comparisons, drift, basis, findings, checks, *records)
