"""Resamples of a user's function, which has to be called for each."""

import math

import numpy as np

from modelreview.analysis.intervals.sample import Sample
from modelreview.core.arrays import Floats
from modelreview.core.predictions import Predictions
from modelreview.metrics.definition import OfPredictions

_ROWS_IN_ALL_CALLS = 10_000_000
_FEWEST_CALLS = 100
_ROWS_IN_A_BATCH = 2_000
_FEWEST_BATCHES, _MOST_BATCHES = 5, 100
_BATCH_VALUES = 300


def function_resamples(sample: Sample, formula: OfPredictions, value: float) -> Floats:
    units = sample.units
    batches = min(units.rows // _ROWS_IN_A_BATCH, _MOST_BATCHES)
    if batches >= _FEWEST_BATCHES and units.count > units.bundles:
        spread = _from_batches(sample, formula, batches)
        if spread is not None:
            return value + spread
    return _from_whole_resamples(sample, formula)


def _from_whole_resamples(sample: Sample, formula: OfPredictions) -> Floats:
    """Draws exactly as many units as there are, because the function may be a total."""
    p, units = sample.predictions, sample.units
    calls = int(np.clip(_ROWS_IN_ALL_CALLS // len(p), _FEWEST_CALLS, units.effort.resamples // 2))
    generator = np.random.default_rng([units.seed, 3])
    positions = np.arange(len(p), dtype=np.int32)
    values = np.empty(calls)
    for call in range(calls):
        drawn = np.bincount(generator.integers(units.bundles, size=units.bundles), minlength=units.bundles)
        values[call] = formula.function(p.subset(np.repeat(positions, drawn[units.bundle])))
    return values


def _from_batches(sample: Sample, formula: OfPredictions, batches: int) -> Floats | None:
    """Deviations from the spread over separate batches of the rows, which costs a pass where resampling costs hundreds.

    None unless the function is seen to be a rate or a total, and has a value for every batch.
    """
    p, units = sample.predictions, sample.units
    generator = np.random.default_rng([units.seed, 7])
    deviations, scale = [], None
    for _ in range(math.ceil(_BATCH_VALUES / batches)):
        batch = (generator.permutation(units.bundles) % batches).astype(np.uint8)[units.bundle]
        members = np.split(np.argsort(batch, kind="stable"), np.cumsum(np.bincount(batch))[:-1])
        values = np.array([formula.function(p.subset(rows)) for rows in members])
        scale = scale or _scale(formula, p.subset(members[np.abs(values).argmax()]), batches)
        if scale is None or not np.isfinite(values).all():
            return None
        deviations.append((values - values.mean()) * scale / math.sqrt(batches - 1))
    return np.concatenate(deviations)


def _scale(formula: OfPredictions, batch: Predictions, batches: int) -> int | None:
    """Listing every row twice leaves a rate as it is, and doubles a total."""
    once, twice = formula.function(batch), formula.function(batch.subset(np.repeat(np.arange(len(batch)), 2)))
    return 1 if math.isclose(twice, once) else batches if math.isclose(twice, 2 * once) else None
