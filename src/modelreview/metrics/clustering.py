"""Metrics of a clustering. Noise scores silhouette 0, is one cluster to the Rand index, and is otherwise left out."""

from functools import partial

import numpy as np

from modelreview.core.arrays import Floats, Ints
from modelreview.core.estimate import Estimate
from modelreview.core.predictions import Clusters
from modelreview.metrics.definition import Metric, OfClusters

SILHOUETTE_ROWS = 10_000
_DISTANCES_MIB = 8  # at a time, which stay in the processor's cache
_TOO_FEW = "it needs at least two clusters, and fewer clusters than rows"


def silhouette_rows(rows: int, seed: int) -> Ints:
    """All the rows, or a seeded sample where their distances would be too many."""
    if rows <= SILHOUETTE_ROWS:
        return np.arange(rows)
    return np.sort(np.random.default_rng(seed).choice(rows, SILHOUETTE_ROWS, replace=False))


def silhouettes(clusters: Clusters, seed: int) -> Floats:
    """One for each of `silhouette_rows`. They take a distance for every pair, so they are worked out once."""
    if seed not in clusters.silhouettes:
        clusters.silhouettes[seed] = _widths(clusters, silhouette_rows(len(clusters.labels), seed))
    return clusters.silhouettes[seed]


def _widths(clusters: Clusters, rows: Ints) -> Floats:
    from sklearn import config_context
    from sklearn.metrics import silhouette_samples

    clustered = clusters.labels[rows] >= 0
    members = rows[clustered]
    if not 2 <= len(np.unique(clusters.labels[members])) < len(members):
        return np.full(len(rows), np.nan)
    values = np.zeros(len(rows))
    with config_context(working_memory=_DISTANCES_MIB):
        values[clustered] = silhouette_samples(clusters.matrix[members], clusters.labels[members])
    return values


def _silhouette(clusters: Clusters, weights: Floats, seed: int) -> Floats:
    rows = silhouette_rows(len(clusters.labels), seed)
    return weights[:, rows] @ silhouettes(clusters, seed) / weights[:, rows].sum(-1)


class _Scatter:
    """Each cluster's size, centre and spread, on the second axis, for each row of weights."""

    def __init__(self, clusters: Clusters, weights: Floats) -> None:
        sizes, centres, squares, distances = [], [], [], []
        for label in np.unique(clusters.labels[clusters.labels >= 0]):
            members = np.flatnonzero(clusters.labels == label)
            weight, centre = weights[:, members], clusters.matrix[members].mean(0, dtype=np.float64)
            offsets = clusters.matrix[members] - centre
            squared = np.einsum("ij,ij->i", offsets, offsets)
            size = weight.sum(-1)
            shift = weight @ offsets / size[:, None]
            sizes.append(size)
            centres.append(centre + shift)
            squares.append(weight @ squared - size * np.square(shift).sum(-1))
            distances.append(weight @ np.sqrt(squared) / size)
        self.count = len(sizes)
        if sizes:
            self.size, self.centre = np.stack(sizes, 1), np.stack(centres, 1)
            self.within, self.radius = np.stack(squares, 1).sum(1), np.stack(distances, 1)
        self.separable = 2 <= self.count < np.count_nonzero(clusters.labels >= 0)


def _inertia(clusters: Clusters, weights: Floats, _: int) -> Floats:
    scatter = _Scatter(clusters, weights)
    return scatter.within if scatter.count else np.full(len(weights), np.nan)


def _calinski_harabasz(clusters: Clusters, weights: Floats, _: int) -> Floats:
    s = _Scatter(clusters, weights)
    if not s.separable:
        return np.full(len(weights), np.nan)
    rows = s.size.sum(1)
    middle = np.einsum("bk,bkd->bd", s.size, s.centre) / rows[:, None]
    between = (s.size * np.square(s.centre - middle[:, None]).sum(-1)).sum(1)
    return between * (rows - s.count) / (s.within * (s.count - 1))


def _davies_bouldin(clusters: Clusters, weights: Floats, _: int) -> Floats:
    s = _Scatter(clusters, weights)
    if not s.separable:
        return np.full(len(weights), np.nan)
    worst = np.zeros_like(s.radius)
    for k in range(s.count):
        apart = np.linalg.norm(s.centre - s.centre[:, k : k + 1], axis=-1)
        worst[:, k] = np.where(apart > 0, (s.radius + s.radius[:, k : k + 1]) / apart, 0).max(1)
    return worst.mean(1)


def _adjusted_rand(clusters: Clusters, weights: Floats, _: int) -> Floats:
    if clusters.actual is None or not (known := clusters.actual >= 0).any():
        return np.full(len(weights), np.nan)
    actual, labels = clusters.actual[known].astype(np.int64), clusters.labels[known].astype(np.int64) + 1

    def pairs(key: Ints) -> Floats:
        cell = np.unique(key, return_inverse=True)[1]
        counts = np.stack([np.bincount(cell, weight[known]) for weight in weights])
        return (counts * (counts - 1)).sum(-1) / 2

    both, in_class, in_cluster = pairs(actual * (labels.max() + 1) + labels), pairs(actual), pairs(labels)
    by_chance = in_class * in_cluster / pairs(np.zeros_like(actual))
    return (both - by_chance) / ((in_class + in_cluster) / 2 - by_chance)


def measure_clusters(metric: Metric, clusters: Clusters, seed: int) -> Estimate:
    assert isinstance(metric.formula, OfClusters)
    with np.errstate(divide="ignore", invalid="ignore"):
        value = float(metric.formula.function(clusters, np.ones((1, len(clusters.labels))), seed)[0])
    return Estimate(value) if np.isfinite(value) else Estimate(None, reason=metric.undefined)


_clusters = partial(Metric, tasks=("clustering",), needs="clusters", undefined=_TOO_FEW)

CLUSTER_METRICS = [
    _clusters(
        name="silhouette",
        label="Silhouette",
        in_text="silhouette",
        plain="Separation of the clusters",
        description="How much nearer a row is to its own cluster than to the next: 1 is distinct and 0 is overlapping.",
        formula=OfClusters(_silhouette),
        lowest=-1,
    ),
    _clusters(
        name="inertia",
        label="Inertia",
        in_text="inertia",
        plain="Spread within clusters",
        description="The sum of squared distances from rows to their cluster's centre; more clusters always lower it.",
        formula=OfClusters(_inertia),
        undefined="every row is noise",
        better="lower",
        highest=None,
    ),
    _clusters(
        name="davies_bouldin",
        label="Davies-Bouldin index",
        plain="Overlap of the clusters",
        description="Each cluster's width against its distance from the most similar one, averaged: 0 is ideal.",
        formula=OfClusters(_davies_bouldin),
        better="lower",
        highest=None,
    ),
    _clusters(
        name="calinski_harabasz",
        label="Calinski-Harabasz index",
        plain="Contrast between clusters",
        description="The variance between clusters over the variance within them.",
        formula=OfClusters(_calinski_harabasz),
        undefined="it needs at least two clusters, with some spread within them",
        highest=None,
    ),
    _clusters(
        name="adjusted_rand",
        label="Adjusted Rand index",
        in_text="adjusted Rand index",
        plain="Match with the known classes",
        description="How well the clusters agree with the target's classes: 1 is identical and 0 is chance.",
        formula=OfClusters(_adjusted_rand),
        undefined="it needs a target, and more than one class or cluster",
        lowest=-0.5,
    ),
]
