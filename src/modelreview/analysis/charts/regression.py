"""Chart data for regression."""

from statistics import NormalDist

import numpy as np

from modelreview.analysis.charts.thinning import bin_of, density, extent, short
from modelreview.analysis.context import HeldOutModel
from modelreview.core.arrays import Floats, Ints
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
    both, error_ends = extent(p.actual, p.predicted), extent(error)
    bins = int(np.clip(np.sqrt(len(p)) * 1.5, 5, 40))
    shares = total_by(bin_of(error, error_ends, bins), bins, p.weight)
    band, count = even_bands(p.predicted, 12)
    return Charts(
        part=model.part,
        predicted_actual=density(p.actual, p.predicted, both, both, _CELLS),
        residuals=density(p.predicted, error, extent(p.predicted), error_ends, _CELLS),
        residual_trend=Curve(
            x=short(band_means(p.predicted, band, count, p.weight)), y=short(band_means(error, band, count, p.weight))
        ),
        residual_histogram=Histogram(
            edges=short(np.linspace(*error_ends, bins + 1)), shares={"residual": short(shares / shares.sum())}
        ),
        residual_quantiles=_against_normal(error, p.weight),
        error_by_size=_by_size(p, error),
    )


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
