"""Metrics of regression errors."""

from functools import partial

import numpy as np

from modelreview.core.arrays import Floats
from modelreview.core.predictions import Predictions
from modelreview.metrics.definition import REGRESSION, Metric, RowMean, RowMedian


def errors(p: Predictions) -> Floats:
    assert p.predicted is not None
    return p.predicted - p.actual


def _absolute(p: Predictions) -> Floats:
    return np.abs(errors(p))


def _squared(p: Predictions) -> Floats:
    return np.square(errors(p))


def _squared_deviations(p: Predictions) -> Floats:
    shifted = p.actual - p.actual[0]  # a constant truth gives exact zeros, where its rounded mean would not
    return np.square(shifted - np.average(shifted, weights=p.weight))


_error = partial(Metric, tasks=REGRESSION, needs="values", better="lower", highest=None)

ERROR_METRICS = [
    _error(
        name="rmse",
        label="RMSE",
        plain="Typical error",
        description="The square root of the mean squared error, in the target's units; large misses count for more.",
        formula=RowMean(_squared, finish=np.sqrt),
    ),
    _error(
        name="mse",
        label="MSE",
        plain="Squared error",
        description="The mean of the squared errors.",
        formula=RowMean(_squared),
    ),
    _error(
        name="mae",
        label="MAE",
        plain="Average miss",
        description="The mean size of the errors, in the target's units.",
        formula=RowMean(_absolute),
    ),
    _error(
        name="median_ae",
        label="Median absolute error",
        plain="Middle miss",
        description="Half of the errors are smaller than this, and half are larger.",
        formula=RowMedian(_absolute),
    ),
    _error(
        name="mape",
        label="MAPE",
        plain="Average miss, relative",
        description="The mean size of the errors, each as a fraction of the actual value.",
        formula=RowMean(lambda p: np.abs(errors(p) / p.actual)),
        undefined="an actual value is 0",
        percent=True,
    ),
    _error(
        name="r2",
        label="R²",
        plain="Variation explained",
        description="The share of the target's variance that the model explains: 1 is perfect and 0 is the mean.",
        formula=RowMean(_squared, relative_to=_squared_deviations, finish=lambda unexplained: 1 - unexplained),
        undefined="the actual values are all the same",
        better="higher",
        lowest=None,
        highest=1,
    ),
    _error(
        name="bias",
        label="Bias",
        plain="Too high or too low",
        description="The mean of predicted minus actual: above 0 the model predicts too much.",
        formula=RowMean(errors),
        better="zero",
        lowest=None,
    ),
]
