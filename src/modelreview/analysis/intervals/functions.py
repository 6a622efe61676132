"""Resamples of a user's function, which has to be called for each."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from modelreview.analysis.intervals.sample import Sample
from modelreview.core.arrays import Floats
from modelreview.core.predictions import Predictions
from modelreview.metrics.definition import OfPredictions

_ROWS_IN_A_BATCH = 2_000
_FEWEST_BATCHES = 5


def function_resamples(sample: Sample, formula: OfPredictions, value: float) -> Floats:
    units = sample.units
    batches = min(len(sample.predictions) // _ROWS_IN_A_BATCH, units.effort.calls[0])
    if batches >= _FEWEST_BATCHES and units.count > units.bundles and units.repeats is None:
        spread = _from_batches(sample, formula, batches)
        if spread is not None:
            return value + spread
    return np.array([formula.function(drawn) for drawn in _whole_resamples(sample)])


def _whole_resamples(sample: Sample) -> Iterator[Predictions]:
    """Each draws exactly as many units as there are, because the function may be a total."""
    p, units = sample.predictions, sample.units
    positions = np.arange(len(p), dtype=np.int32)
    if units.is_jackknife:
        yield from (p.subset(units.bundle != left_out) for left_out in range(units.bundles))
        return
    generator = np.random.default_rng([units.seed, 3])
    for _ in range(np.clip(units.effort.rows_in_calls // len(p), *units.effort.calls)):
        if units.repeats is not None and p.weight is not None:
            drawn = generator.multinomial(units.count, units.repeats / units.count)
            yield replace(p, weight=p.weight * drawn / units.repeats).subset(drawn > 0)
        else:
            drawn = np.bincount(generator.integers(units.count, size=units.count), minlength=units.count)
            yield p.subset(np.repeat(positions, drawn if units.of_row is None else drawn[units.of_row]))


def _from_batches(sample: Sample, formula: OfPredictions, batches: int) -> Floats | None:
    """Deviations from the spread over separate batches of the rows, which costs a pass where resampling costs hundreds.

    None unless the function is seen to be a rate or a total, and has a value for every batch.
    """
    p, units = sample.predictions, sample.units
    generator = np.random.default_rng([units.seed, 7])
    deviations, scale = [], None
    for _ in range(math.ceil(units.effort.calls[0] / batches)):
        batch = generator.permutation(np.resize(np.arange(batches, dtype=np.uint8), units.count))
        batch = batch if units.of_row is None else batch[units.of_row]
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
