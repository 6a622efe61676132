"""What a reader must know of a metric: its names, its direction and its range."""

from dataclasses import dataclass

from modelreview.core.names import Better


@dataclass(frozen=True, kw_only=True)
class MetricInfo:
    label: str  # such as "ROC AUC"
    plain: str  # what it is to a lay reader, such as "Ranking quality"
    description: str  # one plain sentence
    better: Better
    lowest: float | None = None
    highest: float | None = None
    percent: bool = False  # reads best as a percentage
    custom: bool = False
