"""Patterns in a regression's errors."""

import math

import numpy as np

from modelreview.analysis.charts.regression import even_bands
from modelreview.analysis.checks.check import (
    Check,
    Evidence,
    Found,
    Observed,
    Reports,
    Untested,
    require,
)
from modelreview.analysis.checks.leaks.association import (
    as_numbers,
    shuffled_sample,
)
from modelreview.analysis.distributions import chi_square_limit, differs_from
from modelreview.analysis.drift.measure import knows_inputs
from modelreview.analysis.intervals.estimates import estimate
from modelreview.analysis.intervals.sample import Sample
from modelreview.analysis.intervals.units import LIGHT
from modelreview.core.arrays import sampled
from modelreview.core.predictions import Predictions
from modelreview.core.wording import listing, share_text, value_text
from modelreview.metrics.error_metrics import errors
from modelreview.metrics.measure import measure
from modelreview.metrics.table import METRICS

_ROWS_FOR_PATTERNS = 100_000


@Check(
    "residual-pattern",
    "warning",
    title="The errors show no pattern",
    criterion="the prediction or an input explains a tenth of the errors",
    detection=(
        "The mean error in bands of the prediction, or of one input, explains a tenth or more of the errors, beyond "
        "chance. Errors that are three times as large in one band as in another are a note."
    ),
    why="The model is wrong in a way that can be predicted, so it could be better, and one error figure hides this.",
    remedy="If all are off one way, retrain on recent rows. Otherwise transform the target, or use a richer model.",
    evidence="regression",
)
def residual_pattern(e: Evidence) -> Reports:
    judged = require(e.judged if e.dataset.task == "regression" else None, "this needs a regression's held-out rows")
    if len(judged) < 30:
        yield Untested("Patterns cannot be told in under 30 rows.")
        return
    p = judged.subset(sampled(np.arange(len(judged)), _ROWS_FOR_PATTERNS, e.spec.seed))
    assert p.predicted is not None
    dependence = e.dependence(p)
    band, bands = even_bands(p.predicted, 5)
    samples = [Sample(p.subset(band == index), dependence, e.spec.seed, LIGHT) for index in range(bands)]
    biases, sizes = ([estimate(sample, METRICS[name]) for sample in samples] for name in ("bias", "mae"))
    means = np.array([bias.value or 0 for bias in biases])
    explained = np.average(np.square(means), weights=np.bincount(band)) / (measure(METRICS["mse"], p).value or math.inf)
    by_input = knows_inputs(e.spec) and bool(e.inputs)
    yield Observed(
        f"The mean error in bands of the prediction explains {share_text(round(explained, 2))} of the errors."
    )
    if by_input and dependence.kind != "rows":
        yield Untested("The errors were not set against each input, as the rows are not independent.")
    # A band that holds few of a rare amount seems too high, and sure of it.
    sure = (
        bias for bias, sample in zip(biases, samples, strict=True) if np.count_nonzero(sample.predictions.actual) >= 5
    )
    if explained >= 0.1 and any(differs_from(bias, 0, 0.01 / bands) for bias in sure):
        low, high = (f"{value_text(abs(mean))} too {'high' if mean > 0 else 'low'}" for mean in means[[0, -1]])
        middle = means[len(means) // 2]
        message = f"On average the lowest predictions are {low}, and the highest {high}."
        if middle * means[0] < 0 and middle * means[-1] < 0:
            message += f" Those between are {value_text(abs(middle))} off the other way."
        side = "too high" if means.min() > 0 else "too low"
        if means.min() <= 0 <= means.max():
            side = "too high in places and too low in others"
        yield Found(headline=f"The predictions are {side}.", message=message, model=e.selected)
    elif by_input and dependence.kind == "rows" and (columns := _inputs_that_tell_errors(e, p)):
        names = listing(columns, 5)
        message = f"Rows with a similar {names} have similar errors, so the model has not used all that is there."
        yield Found(
            headline=f"The errors follow {names}.",
            message=message,
            columns=columns,
            model=e.selected,
            evidence="errors-by-input",
        )
    ends = [(size.value, size.low, size.high) for size in sizes if size.value and size.low is not None and size.high]
    if ends and not e.is_tariff and max(ends)[0] >= 3 * min(ends)[0] and max(ends)[1] > 1.5 * min(ends)[2]:
        least, most = value_text(min(ends)[0]), value_text(max(ends)[0])
        message = f"The average miss runs from {least} to {most} across bands of the prediction."
        yield Found(
            severity="info",
            headline="The size of the errors varies with the prediction.",
            message=message,
            model=e.selected,
        )


def _inputs_that_tell_errors(e: Evidence, p: Predictions) -> list[str]:
    """By the mean error in bands of each input, where a gap is a band too."""
    rows = shuffled_sample(errors(p), len(e.inputs), e.spec.seed)
    error, table = errors(p)[rows], e.dataset.table[e.inputs][p.rows[rows]]
    weight = np.ones(len(rows)) if p.weight is None else p.weight[rows]
    pull = weight * (error - np.average(error, weights=weight))
    total, found = float(np.square(pull).sum()), []
    for name in e.inputs if total else []:
        values = as_numbers(table[name])
        known, band = ~np.isnan(values), np.zeros(len(rows), dtype=int)
        if known.any():
            band[known] = 1 + (
                values[known] if e.dataset.kind(name) == "category" else even_bands(values[known], 12)[0]
            )
        sizes, sums = np.bincount(band, np.square(weight)), np.bincount(band, pull)
        usual = sizes * total / sizes.sum()
        # Skewed errors leave some bands with too little spread, so none is taken to have less than all the rows.
        statistic = (np.square(sums) / np.maximum(np.bincount(band, np.square(pull)), usual).clip(1e-300)).sum()
        bands = int(np.count_nonzero(sizes))
        explained = ((np.square(sums) / usual.clip(1e-300)).sum() - bands + 1) / len(rows)
        if bands > 1 and explained >= 0.1 and statistic > chi_square_limit(bands - 1, 0.002 / len(e.inputs)):
            found.append(name)
    return found
