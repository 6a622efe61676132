"""Chart data for regression."""

from statistics import NormalDist

import numpy as np

from modelreview.analysis.charts.thinning import bin_of, density, extent, short, without_outliers
from modelreview.analysis.context import HeldOutModel
from modelreview.core.arrays import Bools, Floats, Ints
from modelreview.core.limits import SMALLEST_SHOWN
from modelreview.core.predictions import Predictions
from modelreview.metrics.counts import total_by
from modelreview.metrics.error_metrics import errors
from modelreview.result.charts import Charts, Curve, ErrorBand, Histogram

_CELLS = 44
_QUANTILES = 99
_ROWS_FOR_EDGES = 100_000


def regression_charts(model: HeldOutModel) -> Charts:
    if not model.is_selected:
        return Charts(part=model.part)
    p = model.sample.predictions
    assert p.predicted is not None
    error = errors(p)
    usual_error, usual_prediction = without_outliers(error), without_outliers(p.predicted)
    placed, plotted = usual_error & usual_prediction, usual_prediction & without_outliers(p.actual)
    both = extent(p.actual[plotted], p.predicted[plotted])
    x, y, weight = p.predicted[placed], error[placed], _of(p.weight, placed)
    band, count = even_bands(x, 12)
    return Charts(
        part=model.part,
        predicted_actual=density(p.actual[plotted], p.predicted[plotted], both, both, _CELLS, len(p)),
        residuals=density(x, y, extent(x), extent(y), _CELLS, len(p)),
        residual_trend=Curve(x=short(band_means(x, band, count, weight)), y=short(band_means(y, band, count, weight))),
        residual_histogram=_histogram(error[usual_error], _of(p.weight, usual_error), len(p)),
        residual_quantiles=_against_normal(error[usual_error], _of(p.weight, usual_error)),
        far_residuals=None if usual_error.all() else extent(error),
        error_by_size=_by_size(p, error),
    )


def _of(weight: Floats | None, rows: Bools) -> Floats | None:
    return None if weight is None else weight[rows]


def _histogram(error: Floats, weight: Floats | None, of_rows: int) -> Histogram:
    ends, bins = extent(error), int(np.clip(np.sqrt(len(error)) * 1.5, 5, 40))
    totals = total_by(bin_of(error, ends, bins), bins, weight)
    shares = {"residual": short(totals / totals.sum())}
    return Histogram(edges=short(np.linspace(*ends, bins + 1)), shares=shares, beyond=of_rows - len(error))


def even_bands(values: Floats, most: int) -> tuple[Ints, int]:
    """Each row's band, of about equal and never very few rows, and the number of bands."""
    spread = np.sort(values[:: max(1, len(values) // _ROWS_FOR_EDGES)])
    count = int(np.clip(len(spread) // (SMALLEST_SHOWN * 1.5), 1, most))
    band, start, bands = np.zeros(len(values), dtype=np.uint8), 0, 1
    for edge in spread[np.arange(1, count) * len(spread) // count]:
        below = int(np.searchsorted(spread, edge))
        if min(below - start, len(spread) - below) >= SMALLEST_SHOWN:
            band += values >= edge
            start, bands = below, bands + 1
    return band, bands


def band_means(values: Floats, band: Ints, bands: int, weight: Floats | None) -> Floats:
    return total_by(band, bands, values if weight is None else values * weight) / total_by(band, bands, weight)


def _against_normal(error: Floats, weight: Floats | None) -> Curve:
    points = min(len(error), _QUANTILES)
    shares = (np.arange(points) + 0.5) / points
    mean = np.average(error, weights=weight)
    deviation = np.sqrt(np.average(np.square(error - mean), weights=weight))
    normal = np.array([NormalDist().inv_cdf(share) for share in shares])
    if weight is None:
        quantiles = np.sort(error)[(shares * len(error)).astype(int)]
    else:
        quantiles = np.quantile(error, shares, weights=weight, method="inverted_cdf")
    return Curve(x=short(mean + deviation * normal), y=short(quantiles))


def _by_size(p: Predictions, error: Floats) -> list[ErrorBand]:
    band, bands = even_bands(p.actual, 5)
    sizes, biases = band_means(np.abs(error), band, bands, p.weight), band_means(error, band, bands, p.weight)
    members = (p.actual[band == index] for index in range(bands))
    return [
        ErrorBand(low=actual.min(), high=actual.max(), rows=len(actual), mae=mae, bias=bias)
        for actual, mae, bias in zip(members, sizes, biases, strict=True)
    ]
