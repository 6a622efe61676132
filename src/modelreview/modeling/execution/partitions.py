"""The part of a job that is particular to clustering."""

from typing import Any

import numpy as np
from sklearn.neighbors import NearestNeighbors

from modelreview.core.arrays import Floats, Ints, sampled
from modelreview.core.predictions import Clusters, Output
from modelreview.metrics.clustering import CLUSTER_METRICS, measure_clusters
from modelreview.modeling.execution.workload import Workload

_MOST_NEIGHBOURS = 250_000_000  # two gigabytes
_PROBES = 200


def partition(estimator: Any, matrix: Floats, seed: int) -> Output:
    if type(estimator).__name__ == "DBSCAN" and len(matrix) ** 2 > _MOST_NEIGHBOURS:
        _refuse_crowded(estimator, matrix, seed)
    return Output(np.asarray(estimator.fit_predict(matrix)))


def _refuse_crowded(dbscan: Any, matrix: Floats, seed: int) -> None:
    """DBSCAN holds every pair of rows that lie within `eps` of each other."""
    shared = {name: getattr(dbscan, name) for name in ("metric", "metric_params", "p")}
    index = NearestNeighbors(radius=dbscan.eps, algorithm="brute", **shared | {"p": dbscan.p or 2}).fit(matrix)
    near = index.radius_neighbors(matrix[sampled(np.arange(len(matrix)), _PROBES, seed)], return_distance=False)
    if (each := np.mean([len(rows) for rows in near])) * len(matrix) > _MOST_NEIGHBOURS:
        raise ValueError(f"at eps {dbscan.eps} a row has about {each:,.0f} neighbours, too many to hold in memory")


def partition_figures(
    output: Output, matrix: Floats, workload: Workload, names: tuple[str, ...]
) -> tuple[Ints, dict[str, float | None]]:
    """The labels, numbered in the order in which they first occur so that every route agrees, and their figures."""
    assert output.predicted is not None
    clustered = output.predicted >= 0
    _, first, position = np.unique(output.predicted[clustered], return_index=True, return_inverse=True)
    labels = np.full(len(matrix), -1, dtype=np.int32)
    labels[clustered] = np.argsort(np.argsort(first))[position]
    clusters = Clusters(labels, matrix, workload.target)
    wanted = [metric for metric in CLUSTER_METRICS if metric.name in names]
    return labels, {metric.name: measure_clusters(metric, clusters, workload.seed).value for metric in wanted}
