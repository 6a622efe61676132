"""The rows and the inputs that errors are studied on."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from modelreview.analysis.context import Review
from modelreview.analysis.explanations.expectation import Errors, errors_of
from modelreview.analysis.intervals.sample import Sample
from modelreview.analysis.intervals.units import LIGHT, Dependence
from modelreview.core.arrays import Ints
from modelreview.core.predictions import Predictions
from modelreview.metrics.measure import without_weightless
from modelreview.result.models import ModelResult

FEWEST_UNITS = 8
_MOST_ROWS = 40_000


def inputs_of(review: Review, model: ModelResult) -> list[str]:
    """The features, the most important first."""
    leading, features = (
        [each.column for each in model.drivers.columns] if model.drivers else [],
        review.dataset.features,
    )
    return list(dict.fromkeys([*(name for name in leading if name in features), *features]))


def some_records(p: Predictions, seed: int) -> Predictions:
    """A row for each record, or for each of a seeded sample of them, in the same order."""
    generator = np.random.default_rng([seed, 16])
    if p.count is None or p.weight is None:
        return p if len(p) <= _MOST_ROWS else p.subset(np.sort(generator.choice(len(p), _MOST_ROWS, replace=False)))
    reached = p.count.cumsum()
    drawn = np.sort(generator.choice(reached[-1], min(_MOST_ROWS, reached[-1]), replace=False))
    return replace(p, weight=p.weight / p.count, count=None).subset(np.searchsorted(reached, drawn, side="right"))


def units_of(p: Predictions, dependence: Dependence) -> Ints:
    """Each row's independent unit, numbered from 0. Few periods would leave too few, so then time is ignored."""
    for cluster in (dependence.cluster, dependence.without_time.cluster):
        if cluster is not None:
            unit: Ints = np.unique(cluster[p.rows], return_inverse=True)[1]
            if cluster is dependence.without_time.cluster or unit.max() + 1 >= FEWEST_UNITS:
                return unit
    return np.arange(len(p))


@dataclass(frozen=True)
class StudiedRows:
    review: Review
    held_out: Predictions
    pooled: bool

    @cached_property
    def predictions(self) -> Predictions:
        return some_records(replace(self.held_out, fold=None, repeat=None), self.review.spec.seed)

    @cached_property
    def dependence(self) -> Dependence:
        return self.review.dependence(self.predictions)

    @cached_property
    def errors(self) -> Errors:
        return errors_of(self.predictions, self.predictions)

    def sample(self, p: Predictions) -> Sample:
        return Sample(p, self.dependence, self.review.spec.seed, LIGHT)


def studied_rows(review: Review, model: ModelResult) -> StudiedRows | None:
    """Where the test rows are a random part, the rows that were held out in training are as good, and far more."""
    shown, own, dataset = review.held_out(review.selected), review.predictions[review.selected], review.dataset
    if shown is None:
        return None
    part, p = shown
    more = own.validation or (own.cv if own.cv is None or own.cv.repeat is None else own.cv.subset(own.cv.repeat == 0))
    is_random = dataset.time is None and dataset.stated_part is None
    one_scale = p.score is None or p.is_probability  # the raw scores of models that were fitted apart are not
    pooled = bool(part == "test" and more and is_random and one_scale and model.origin.source == "trained")
    if pooled:
        arrays = [each.name for each in fields(p) if isinstance(getattr(p, each.name), np.ndarray)]
        both: dict[str, Any] = {name: np.concatenate([getattr(p, name), getattr(more, name)]) for name in arrays}
        p = replace(p, **both)
    return StudiedRows(review, p, pooled) if (p := without_weightless(p)) else None
