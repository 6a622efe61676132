"""Metrics of regression errors."""

from functools import partial

import numpy as np

from modelreview.core.arrays import Floats
from modelreview.core.predictions import Predictions
from modelreview.metrics.counts import ascending, weighted_quantile
from modelreview.metrics.definition import REGRESSION, Metric, RowMean, RowMedian, RowRatio


def predicted(p: Predictions) -> Floats:
    assert p.predicted is not None
    return p.predicted


def errors(p: Predictions) -> Floats:
    return predicted(p) - p.actual


def _absolute(p: Predictions) -> Floats:
    return np.abs(errors(p))


def _squared(p: Predictions) -> Floats:
    return np.square(errors(p))


def _squared_deviations(p: Predictions) -> Floats:
    shifted = p.actual - p.actual[0]  # a constant truth gives exact zeros, where its rounded mean would not
    return np.square(shifted - np.average(shifted, weights=p.weight))


def _squared_log_errors(p: Predictions) -> Floats:
    return np.square(np.log1p(predicted(p)) - np.log1p(p.actual))


def _deviances(p: Predictions, power: float) -> Floats:
    actual, mean = p.actual, predicted(p)
    if power == 0:
        return _squared(p)
    if power == 1:
        half = actual * np.log(np.where(actual == 0, 1, actual / mean)) - actual + mean
    elif power == 2:
        half = np.log(mean / actual) + actual / mean - 1
    else:
        one, two = 1 - power, 2 - power
        half = actual**two / (one * two) - actual * mean**one / one + mean**two / two
    return np.where((mean > 0) & (actual >= 0), 2 * half * (actual != mean), np.nan)


def _mean(actual: Floats, weight: Floats | None) -> float:
    return float(np.average(actual, weights=weight))


def _median(actual: Floats, weight: Floats | None) -> float:
    order = ascending(actual)
    return weighted_quantile(actual[order], None if weight is None else weight[order], 0.5)


def _middle_of_shortest_half(actual: Floats, weight: Floats | None) -> float:
    order = ascending(actual)
    values, reached = actual[order], np.cumsum(np.ones(len(actual)) if weight is None else weight[order])
    last = np.searchsorted(reached, np.append(0, reached[:-1]) + reached[-1] / 2, side="right")
    highs = values[last[last < len(values)]]
    first = int((highs - values[: len(highs)]).argmin())
    return float(values[first] + highs[first]) / 2


_error = partial(Metric, tasks=REGRESSION, needs="values", better="lower", highest=None, best_constant=_mean)


def deviance(name: str, power: float) -> Metric:
    family = {1.0: "Poisson deviance", 2.0: "Gamma deviance"}.get(power, f"Tweedie deviance ({power:g})")
    suits = "counts" if power == 1 else "amounts that are often 0" if 1 < power < 2 else "amounts"
    return _error(
        name=name,
        label=family,
        in_text=family.replace("Gamma", "gamma"),
        plain="Error in the expected value",
        description=f"The mean deviance at a power of {power:g}, which suits {suits}; the true mean scores best.",
        formula=RowMean(partial(_deviances, power=power)),
        undefined=f"a prediction is 0 or less, or an actual value is {'under 0' if power < 2 else '0 or less'}",
        fingerprint=f"power {power}",
    )


ERROR_METRICS = [
    _error(
        name="rmse",
        label="RMSE",
        plain="Typical error",
        description="The square root of the mean squared error, in the target's units; large misses count for more.",
        formula=RowMean(_squared, finish=np.sqrt),
        squares_errors=True,
    ),
    _error(
        name="mse",
        label="MSE",
        plain="Squared error",
        description="The mean of the squared errors.",
        formula=RowMean(_squared),
        squares_errors=True,
    ),
    _error(
        name="mae",
        label="MAE",
        plain="Average miss",
        description="The mean size of the errors, in the target's units.",
        formula=RowMean(_absolute),
        best_constant=_median,
    ),
    _error(
        name="median_ae",
        label="Median absolute error",
        in_text="median absolute error",
        plain="Middle miss",
        description="Half of the errors are smaller than this, and half are larger.",
        formula=RowMedian(_absolute),
        best_constant=_middle_of_shortest_half,
    ),
    _error(
        name="mape",
        label="MAPE",
        plain="Average relative miss",
        description="The mean size of the errors, each as a fraction of the actual value.",
        formula=RowMean(lambda p: np.abs(errors(p) / p.actual)),
        undefined="an actual value is 0",
        percent=True,
        best_constant=lambda actual, weight: _median(actual, (1 if weight is None else weight) / np.abs(actual)),
    ),
    _error(
        name="wape",
        label="WAPE",
        plain="Total relative miss",
        description="The total size of the errors, as a fraction of the total size of the actual values.",
        formula=RowMean(_absolute, relative_to=lambda p: np.abs(p.actual)),
        undefined="every actual value is 0",
        percent=True,
        best_constant=_median,
    ),
    _error(
        name="rmsle",
        label="RMSLE",
        plain="Typical relative error",
        description="The RMSE of the logarithms of 1 plus each value, so that a miss counts by its ratio.",
        formula=RowMean(_squared_log_errors, finish=np.sqrt),
        undefined="a prediction or an actual value is -1 or less",
        best_constant=lambda actual, weight: float(np.expm1(_mean(np.log1p(actual), weight))),
    ),
    _error(
        name="r2",
        label="R²",
        plain="Variation explained",
        description="The share of the target's variance that the model explains: 1 is perfect and 0 is the mean.",
        formula=RowRatio(lambda p: (_squared(p), _squared_deviations(p)), finish=lambda unexplained: 1 - unexplained),
        undefined="the actual values are all the same",
        better="higher",
        lowest=None,
        highest=1,
        squares_errors=True,
        guess=0,
    ),
    _error(
        name="bias",
        label="Bias",
        in_text="bias",
        plain="Too high or too low",
        description="The mean of predicted minus actual: above 0 the model predicts too much.",
        formula=RowMean(errors),
        better="zero",
        lowest=None,
        guess=0,
    ),
    deviance("poisson_deviance", 1),
    deviance("gamma_deviance", 2),
    deviance("tweedie_deviance", 1.5),
]
