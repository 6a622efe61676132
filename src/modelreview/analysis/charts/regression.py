"""Chart data for regression."""

from statistics import NormalDist

import numpy as np

from modelreview.analysis.charts.lift import double_lift, lorenz
from modelreview.analysis.charts.thinning import bin_of, density, extent, short, without_outliers
from modelreview.analysis.context import HeldOutModel
from modelreview.analysis.slices.slicing import rounded_edges
from modelreview.core.arrays import Floats, Ints
from modelreview.core.limits import SMALLEST_SHOWN
from modelreview.core.predictions import Predictions, take
from modelreview.metrics.counts import total_by
from modelreview.metrics.error_metrics import errors
from modelreview.metrics.measure import without_weightless
from modelreview.result.charts import Charts, Curve, ErrorBand, Histogram

_CELLS = 44
_QUANTILES = 99
_ROWS_FOR_EDGES = 100_000


def regression_charts(model: HeldOutModel) -> Charts:
    review, p = model.review, model.sample.predictions
    curve = lorenz(p) if review.is_tariff else None
    if not model.is_selected:
        both_models = [
            without_weightless(held[1]) for name in (review.selected, model.name) if (held := review.held_out(name))
        ]
        return Charts(part=model.part, lorenz=curve, double_lift=double_lift(*both_models) if curve else None)
    assert p.predicted is not None
    error = errors(p)
    usual_error, usual_prediction = without_outliers(error), without_outliers(p.predicted)
    placed, plotted = usual_error & usual_prediction, usual_prediction & without_outliers(p.actual)
    both = extent(p.actual[plotted], p.predicted[plotted])
    x, y, weight = p.predicted[placed], error[placed], take(p.weight, placed)
    (band, count), records = even_bands(x, 12), review.dataset.records(p.rows)
    return Charts(
        part=model.part,
        predicted_actual=density(
            p.actual[plotted], p.predicted[plotted], both, both, _CELLS, records, take(p.count, plotted)
        ),
        residuals=density(x, y, extent(x), extent(y), _CELLS, records, take(p.count, placed)),
        residual_trend=Curve(x=short(band_means(x, band, count, weight)), y=short(band_means(y, band, count, weight))),
        residual_histogram=_histogram(error[usual_error], take(p.weight, usual_error), len(p)),
        residual_quantiles=_against_normal(error[usual_error], take(p.weight, usual_error)),
        far_residuals=None if usual_error.all() else extent(error),
        lorenz=curve,
        error_by_size=_by_size(p, error),
    )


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
    spread = np.sort(p.actual[:: max(1, len(p) // _ROWS_FOR_EDGES)])
    count, edges, start = min(len(spread) // (2 * SMALLEST_SHOWN), 5), list[float](), 0
    for edge in rounded_edges(spread, count).tolist() if count > 1 and spread[0] < spread[-1] else []:
        below = int(np.searchsorted(spread, edge))
        if min(below - start, len(spread) - below) >= SMALLEST_SHOWN:
            edges, start = [*edges, edge], below
    band, bands = np.searchsorted(edges, p.actual, side="right"), len(edges) + 1
    sizes, biases = band_means(np.abs(error), band, bands, p.weight), band_means(error, band, bands, p.weight)
    rows, ends = np.bincount(band, p.count, bands), [None, *edges, None]
    return [
        ErrorBand(low=ends[at], high=ends[at + 1], rows=int(rows[at]), mae=sizes[at], bias=biases[at])
        for at in range(bands)
    ]
