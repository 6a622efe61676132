"""A clustering's figures, and what its clusters look like."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import polars as pl

from modelreview.analysis.charts.thinning import density, extent, short
from modelreview.analysis.context import Review
from modelreview.analysis.distributions import Z
from modelreview.analysis.intervals.units import FULL, Dependence, Units
from modelreview.core.arrays import Floats, Ints
from modelreview.core.dataset import Dataset
from modelreview.core.estimate import Estimate
from modelreview.core.limits import SMALLEST_SHOWN
from modelreview.core.predictions import Clusters
from modelreview.metrics.clustering import silhouette_rows, silhouettes
from modelreview.metrics.definition import Metric, OfClusters
from modelreview.metrics.measure import estimate_of, within_range
from modelreview.result.clusters import Cluster, Clustering, Trait
from modelreview.result.models import FitResult, ModelResult

_WEIGHTS = 20_000_000  # rows times resamples
_TRAITS = 5
_CELLS = 50
_METHOD = "bootstrap, with the clusters held fixed"


def cluster_figures(review: Review, fits: Mapping[str, FitResult]) -> dict[str, ModelResult]:
    dataset, seed = review.dataset, review.spec.seed
    rows = np.arange(len(dataset))
    units = Units(rows, None, Dependence.among(rows, dataset.group, dataset.time), FULL, seed)
    resamples = int(np.clip(_WEIGHTS // len(rows), 40, 500))
    # Every row keeps some weight, so that no cluster vanishes; the first row of weights gives the figure itself.
    drawn = np.random.default_rng([seed, 4]).exponential(size=(resamples, units.bundles))
    drawn[0] = 1
    weights = drawn[:, units.bundle]
    weights /= weights.mean(1, keepdims=True)
    measured = {}
    for name, fit in fits.items():
        clusters = review.predictions[name].clusters
        assert clusters is not None
        test = {key: _estimate(metric, clusters, weights, units) for key, metric in review.metrics.items()}
        described = _describe(dataset, clusters, seed, in_full=name == review.selected)
        if test["silhouette"].method and described.silhouette_rows < len(rows):
            method = f"{test['silhouette'].method}, on a seeded sample of {described.silhouette_rows:,} rows"
            test["silhouette"] = replace(test["silhouette"], method=method)
        measured[name] = ModelResult(**fit.fit_fields(), test=test, clustering=described)
    return measured


def _estimate(metric: Metric, clusters: Clusters, weights: Floats, units: Units) -> Estimate:
    assert isinstance(metric.formula, OfClusters)
    with np.errstate(divide="ignore", invalid="ignore"):
        values = metric.formula.function(clusters, weights, units.seed)
    point = estimate_of(metric, float(values[0]))
    if point.value is None:
        return point
    se = float(values[1:][np.isfinite(values[1:])].std()) if np.isfinite(values[1:]).any() else 0
    if se <= 1e-9 * abs(point.value) or units.count < 2:
        return Estimate(point.value, reason="no resample of these rows gives another value")
    low, high = (within_range(metric, point.value + side * Z * se) for side in (-1, 1))
    return Estimate(point.value, low, high, se, units.named(_METHOD))


def _describe(dataset: Dataset, clusters: Clusters, seed: int, *, in_full: bool) -> Clustering:
    sampled = silhouette_rows(len(dataset), seed)
    widths = silhouettes(clusters, seed)
    labels, position, sizes = np.unique(clusters.labels, return_inverse=True, return_counts=True)
    traits = _traits(dataset, position, sizes) if in_full else {}
    points, kept = _projection(clusters.matrix, sampled) if in_full else (None, None)
    described = []
    for index in np.argsort(labels < 0, kind="stable"):
        own = widths[position[sampled] == index]
        known, shown = len(own) > 0 and np.isfinite(own).all(), sizes[index] >= SMALLEST_SHOWN
        spot = None
        if points is not None:
            x, y = points[position == index].T
            spot = density(x, y, extent(points[:, 0]), extent(points[:, 1]), _CELLS)
        described.append(
            Cluster(
                name="noise" if labels[index] < 0 else str(labels[index]),
                rows=int(sizes[index]),
                silhouette=float(own.mean()) if known else None,
                silhouette_quantiles=short(np.quantile(own, np.linspace(0, 1, 21))) if known and in_full else [],
                traits=traits.get(int(index), []) if shown else [],
                projection=spot,
            )
        )
    noise = float(np.mean(clusters.labels < 0))
    return Clustering(clusters=described, noise_share=noise, silhouette_rows=len(sampled), projection_variance=kept)


def _projection(matrix: Floats, sampled: Ints) -> tuple[Floats, float | None]:
    """The rows on the first two principal components, and the share of the variance that those keep."""
    if matrix.shape[1] == 1 or not np.ptp(matrix[sampled], axis=0).any():
        return np.column_stack([matrix[:, 0], np.zeros(len(matrix))]), None
    from sklearn.decomposition import PCA

    components = PCA(2, random_state=0).fit(matrix[sampled])
    return components.transform(matrix), float(components.explained_variance_ratio_.sum())


def _traits(dataset: Dataset, position: Ints, sizes: Ints) -> dict[int, list[Trait]]:
    """For each cluster, the features on which it stands furthest from all rows."""
    found: dict[int, list[Trait]] = {index: [] for index in np.flatnonzero(sizes >= SMALLEST_SHOWN).tolist()}
    for name in dataset.features:
        column = dataset.table[name]
        series: dict[str | None, Floats] = {}
        if dataset.kind(name) == "number":
            series[None] = column.to_numpy()
        elif dataset.kind(name) == "category" and dataset.may_name(name):
            counts = column.drop_nulls().rename("level").value_counts().sort("count", "level", descending=True)
            for level in counts.filter(pl.col("count") >= SMALLEST_SHOWN)["level"].head(20):
                series[level] = (column == level).fill_null(False).to_numpy().astype(float)
        best: dict[int, Trait] = {}
        for level, values in series.items():
            known = np.isfinite(values)
            if not known.any() or not (deviation := values[known].std()):
                continue
            rows, overall = np.bincount(position[known], minlength=len(sizes)), values[known].mean()
            means = np.bincount(position[known], values[known], minlength=len(sizes)) / np.maximum(rows, 1)
            for index in (index for index in found if rows[index] >= SMALLEST_SHOWN):
                contrast = (means[index] - overall) / deviation
                if index not in best or contrast > best[index].contrast:
                    best[index] = Trait(
                        column=name, category=level, value=means[index], overall=overall, contrast=contrast
                    )
        for index, trait in best.items():
            found[index].append(trait)
    return {index: sorted(traits, key=lambda t: -abs(t.contrast))[:_TRAITS] for index, traits in found.items()}
