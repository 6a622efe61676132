"""Whether probabilities mean what they say."""

from bisect import bisect_right
from dataclasses import replace

import numpy as np

from modelreview.analysis.charts.clinical import smoothed
from modelreview.analysis.charts.gains import RARE
from modelreview.analysis.intervals.estimates import estimate
from modelreview.analysis.intervals.sample import Sample
from modelreview.analysis.intervals.units import LIGHT, Dependence
from modelreview.core.arrays import Floats, Ints
from modelreview.metrics.calibration import CALIBRATION_INTERCEPT
from modelreview.metrics.counts import ascending
from modelreview.metrics.label_metrics import SELECTION_RATE
from modelreview.metrics.table import METRICS
from modelreview.result.charts import Calibration, CalibrationBin

_BINS = 10
_ROWS_IN_A_BIN, _EVENTS_IN_A_BIN = 20, 10


def calibration(sample: Sample, dependence: Dependence, *, smooth: bool = False) -> Calibration | None:
    p = sample.predictions
    if not p.is_probability or p.score is None or len(p) < 2:
        return None
    if p.score.ndim == 1:
        chance, happened = p.score, p.actual == p.positive
    else:
        chance, happened = p.score.max(1), p.score.argmax(1) == p.actual
    # As predictions that flag the rows where it happened, so that the observed rate is a selection rate.
    outcome = happened.view(np.int8)
    events = replace(
        p, task="binary", classes=("no", "yes"), positive=1, actual=outcome, predicted=outcome, score=chance
    )
    events = events.subset(ascending(chance))
    assert events.score is not None

    bins, shares = [], []
    for members in _even_bins(events.score, events.count):
        part = events.subset(members)
        assert part.score is not None
        observed = estimate(Sample(part, dependence, sample.units.seed, LIGHT), SELECTION_RATE)
        bins.append(
            CalibrationBin(
                rows=len(part) if part.count is None else int(part.count.sum()),
                predicted=np.average(part.score, weights=part.weight),
                observed=observed,
            )
        )
        shares.append(len(part) if part.weight is None else part.weight.sum())
    predicted, rates = np.array([(b.predicted, b.observed.value) for b in bins], dtype=float).T
    whole = sample if p.task == "binary" else Sample(events, dependence, sample.units.seed, LIGHT)
    return Calibration(
        bins=bins,
        slope=estimate(whole, METRICS["calibration_slope"]),
        intercept=estimate(whole, CALIBRATION_INTERCEPT),
        smoothed=smoothed(events) if smooth else None,
        mean_predicted=np.average(predicted, weights=shares),
        mean_observed=np.average(rates, weights=shares),
        error=np.average(np.abs(predicted - rates), weights=shares),
    )


def _even_bins(chance: Floats, records: Ints | None) -> list[slice]:
    """Equal probabilities share a bin, and no bin is left with only a few records.

    Where events are rare, bins of equal size would nearly all be empty of them, so bins expect equally many events.
    """
    before = range(len(chance) + 1) if records is None else np.append(0, np.cumsum(records))
    total, events = int(before[-1]), chance if records is None else chance * records
    count = int(np.clip(total // _ROWS_IN_A_BIN, 1, _BINS))
    at = chance[[bisect_right(before, step * total // count) - 1 for step in range(1, count)]]
    if 0 < (expected := float(events.sum())) < RARE * total:
        count = min(count, max(int(expected) // _EVENTS_IN_A_BIN, 3))
        at = chance[np.searchsorted(np.cumsum(events), np.arange(1, count) * expected / count)]
    starts, fewest = [0], _ROWS_IN_A_BIN / 2
    for sides in zip(np.searchsorted(chance, at), np.searchsorted(chance, at, side="right"), strict=True):
        start = next((side for side in sides if before[side] - before[starts[-1]] >= fewest), len(chance))
        if total - before[start] >= fewest:
            starts.append(int(start))
    return [slice(start, end) for start, end in zip(starts, [*starts[1:], len(chance)], strict=True)]
