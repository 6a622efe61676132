"""What a clustering looks like."""

from modelreview.result.base import Record
from modelreview.result.charts import Density


class Trait(Record):
    """A feature in one cluster beside all rows: a number's mean, or the share of one category."""

    column: str
    category: str | None = None
    value: float
    overall: float
    contrast: float  # value minus overall, in standard deviations


class Cluster(Record):
    name: str  # "0", "1", ... as in predictions.parquet, or "noise"
    rows: int
    silhouette: float | None  # the mean
    silhouette_quantiles: list[float] = []  # ascending, at even steps from 0 to 1
    traits: list[Trait] = []  # what sets it apart most comes first; none for a cluster too small to show
    projection: Density | None = None  # on the first two principal components


class ElbowPoint(Record):
    clusters: int
    inertia: float | None
    silhouette: float | None


class Clustering(Record):
    clusters: list[Cluster]
    noise_share: float
    silhouette_rows: int  # fewer than the data's rows when a seeded sample was used
    projection_variance: float | None = None  # the share that the two components keep
