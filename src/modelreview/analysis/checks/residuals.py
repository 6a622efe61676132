"""Patterns in a regression's errors."""

import math
from collections.abc import Iterator

import numpy as np

from modelreview.analysis.charts.regression import even_bands
from modelreview.analysis.checks.association import Neighbours, as_numbers, ranks, shuffled_sample
from modelreview.analysis.checks.check import Check, Evidence, Found, require
from modelreview.analysis.distributions import differs_from
from modelreview.analysis.intervals.estimates import estimate
from modelreview.analysis.intervals.sample import Sample
from modelreview.analysis.intervals.units import LIGHT
from modelreview.core.predictions import Predictions
from modelreview.core.wording import listing, value_text
from modelreview.metrics.error_metrics import errors
from modelreview.metrics.measure import measure
from modelreview.metrics.table import METRICS

_ROWS_FOR_PATTERNS = 100_000


@Check(
    "residual-pattern",
    "warning",
    title="The errors show no pattern",
    detection=(
        "The mean error in bands of the prediction, or one input, explains a tenth or more of the errors, beyond "
        "chance. Errors that are three times as large in one band as in another are a note."
    ),
    why="The model is wrong in a way that can be predicted, so it could be better, and one error figure hides this.",
    remedy="If all are off one way, retrain on recent rows. Otherwise transform the target, or use a richer model.",
    evidence="regression",
)
def residual_pattern(e: Evidence) -> Iterator[Found]:
    shown = e.held_out(e.selected) if e.dataset.task == "regression" else None
    require(shown and len(shown[1]) >= 30, "this needs a regression with at least 30 held-out rows")
    assert shown is not None
    p = shown[1].subset(slice(None, None, max(1, len(shown[1]) // _ROWS_FOR_PATTERNS)))
    assert p.predicted is not None
    dependence = e.dependence(p)
    band, bands = even_bands(p.predicted, 5)
    samples = [Sample(p.subset(band == index), dependence, e.spec.seed, LIGHT) for index in range(bands)]
    biases, sizes = ([estimate(sample, METRICS[name]) for sample in samples] for name in ("bias", "mae"))
    means = np.array([bias.value or 0 for bias in biases])
    explained = np.average(np.square(means), weights=np.bincount(band)) / (measure(METRICS["mse"], p).value or math.inf)
    if explained >= 0.1 and any(differs_from(bias, 0, 0.01 / bands) for bias in biases):
        low, high = (f"{value_text(abs(mean))} too {'high' if mean > 0 else 'low'}" for mean in means[[0, -1]])
        middle = means[len(means) // 2]
        message = f"On average the lowest predictions are {low}, and the highest {high}."
        if middle * means[0] < 0 and middle * means[-1] < 0:
            message += f" Those between are {value_text(abs(middle))} off the other way."
        side = "too high" if means.min() > 0 else "too low"
        if means.min() <= 0 <= means.max():
            side = "too high in places and too low in others"
        yield Found(headline=f"The predictions are {side}.", message=message, model=e.selected)
    elif dependence.kind == "rows" and (columns := _inputs_that_tell_errors(e, p)):
        names = listing(columns, 5)
        message = f"Rows with a similar {names} have similar errors, so the model has not used all that is there."
        yield Found(headline=f"The errors follow {names}.", message=message, columns=columns, model=e.selected)
    ends = [(size.value, size.low, size.high) for size in sizes if size.value and size.low is not None and size.high]
    if ends and max(ends)[0] >= 3 * min(ends)[0] and max(ends)[1] > 1.5 * min(ends)[2]:
        least, most = value_text(min(ends)[0]), value_text(max(ends)[0])
        message = f"The average miss runs from {least} to {most} across bands of the prediction."
        yield Found(
            severity="info",
            headline="The size of the errors varies with the prediction.",
            message=message,
            model=e.selected,
        )


def _inputs_that_tell_errors(e: Evidence, p: Predictions) -> list[str]:
    if not e.trained:  # the table's other columns may be unknown to the model, or follow from the outcome
        return []
    error, features = errors(p), e.dataset.features
    rows = shuffled_sample(error, len(features), e.spec.seed)
    neighbours, table = Neighbours(ranks(error[rows])), e.dataset.table[p.rows[rows]]
    return [name for name in features if neighbours.tells(as_numbers(table[name]), 0.1)]
