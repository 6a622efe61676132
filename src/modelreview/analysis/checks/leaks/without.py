"""What the model's figure would be without the rows that are in doubt."""

from modelreview.analysis.checks.check import (
    Evidence,
)
from modelreview.analysis.intervals.estimates import estimate
from modelreview.analysis.intervals.sample import Sample
from modelreview.core.arrays import Bools
from modelreview.core.estimate import Estimate
from modelreview.core.predictions import Predictions
from modelreview.metrics.definition import Metric


def with_and_without(e: Evidence, p: Predictions, left_out: Bools) -> tuple[Estimate, Estimate]:
    """The selection metric on some held-out rows: on all of them, and without those that are left out."""
    dependence = e.dependence(p)
    whole, rest = (estimate(Sample(rows, dependence, e.spec.seed), e.metric) for rows in (p, p.subset(~left_out)))
    return whole, rest


def is_worse(metric: Metric, rest: Estimate, whole: Estimate) -> bool:
    """The figure of the rest lies beyond the worse end of the whole's interval."""
    if rest.value is None or whole.low is None or whole.high is None:
        return False
    return metric.merit(rest.value) < min(metric.merit(whole.low), metric.merit(whole.high))
