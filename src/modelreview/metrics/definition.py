"""What a metric declares. The kind of its formula decides how it is tallied and how it gets an interval."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

from modelreview.core.arrays import Floats
from modelreview.core.metric_info import MetricInfo
from modelreview.core.names import Better, Task
from modelreview.core.predictions import Clusters, Predictions
from modelreview.metrics.counts import ConfusionCounts, Ranks

Needs = Literal["labels", "scores", "probabilities", "values", "clusters", "groups"]

BINARY: tuple[Task, ...] = ("binary",)
MULTICLASS: tuple[Task, ...] = ("multiclass",)
CLASSIFICATION: tuple[Task, ...] = ("binary", "multiclass")
REGRESSION: tuple[Task, ...] = ("regression",)


@dataclass(frozen=True)
class OfConfusion:
    """Any function of the confusion matrix's margins."""

    function: Callable[[ConfusionCounts], Floats]


@dataclass(frozen=True)
class Share:
    """A proportion: the rows that count, and the rows that could have."""

    terms: Callable[[ConfusionCounts], tuple[Floats, Floats]]

    def function(self, counts: ConfusionCounts) -> Floats:
        part, whole = self.terms(counts)
        return part / whole


@dataclass(frozen=True)
class OfRanks:
    """A function of one class's ranking against the rest, averaged over the classes when there are three or more."""

    function: Callable[[Ranks], Floats]
    only: int | None = None  # this class alone, in place of the average


@dataclass(frozen=True)
class AreaUnderRoc(OfRanks):
    """The area, or the area stretched over the metric's range.

    With `pairwise`, each other class counts the same among "the rest", which is one-vs-one.
    """

    pairwise: bool = False


@dataclass(frozen=True)
class RowMean:
    """The mean of a value for each row or, with `relative_to`, its ratio to another such mean; then `finish`."""

    values: Callable[[Predictions], Floats]
    relative_to: Callable[[Predictions], Floats] | None = None
    finish: Callable[[Floats], Floats] = lambda mean: mean


@dataclass(frozen=True)
class RowRatio:
    """The ratio of two means, whose terms for one row depend on all the rows; then `finish`."""

    terms: Callable[[Predictions], tuple[Floats, Floats]]
    finish: Callable[[Floats], Floats] = lambda ratio: ratio


@dataclass(frozen=True)
class EventRatio(RowMean):
    """Events, as 0 or 1, relative to their probabilities."""


@dataclass(frozen=True)
class Coefficient:
    """Of the logistic regression of the outcome on the model's log odds."""

    with_slope: bool  # the slope or, with the slope held at 1, the intercept


@dataclass(frozen=True)
class RowMedian:
    values: Callable[[Predictions], Floats]


@dataclass(frozen=True)
class OfPredictions:
    """A user's function, of which nothing is known."""

    function: Callable[[Predictions], float]


@dataclass(frozen=True)
class OfClusters:
    """A function of the clustering, a row of weights for each resample, and a seed."""

    function: Callable[[Clusters, Floats, int], Floats]


Formula = OfConfusion | Share | OfRanks | RowMean | RowRatio | RowMedian | Coefficient | OfPredictions | OfClusters


@dataclass(frozen=True, kw_only=True)
class Metric(MetricInfo):
    name: str
    tasks: tuple[Task, ...]
    needs: Needs
    formula: Formula  # gives NaN or an infinity where the metric is not defined
    undefined: str = "it is not defined for these rows"
    better: Better = "higher"
    lowest: float | None = 0
    highest: float | None = 1
    fingerprint: str = ""  # changes with a custom metric's values, code or columns
    # What the best guess scores, where that is the same on all data; else a regression's best constant prediction.
    guess: float | None = None
    best_constant: Callable[[Floats, Floats | None], float] | None = None
    squares_errors: bool = False  # it is a function of the MSE, which a few great misses can rule
    variants: Mapping[Task, Mapping[str, Any]] = field(default_factory=dict, compare=False)  # fields that differ

    def on(self, task: Task) -> Self:
        """The metric as it is for one of its tasks."""
        return replace(self, variants={}, **self.variants[task]) if task in self.variants else self
