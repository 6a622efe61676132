"""Figures for each slice, period and class, and the gaps between slices."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from modelreview.analysis.context import HeldOutModel
from modelreview.analysis.intervals.estimates import estimate
from modelreview.analysis.intervals.sample import Sample
from modelreview.analysis.intervals.units import LIGHT
from modelreview.analysis.slices.gaps import widest_gap
from modelreview.analysis.slices.slicing import Slicing
from modelreview.core.arrays import Ints, gathered, stretches
from modelreview.core.limits import SMALLEST_SHOWN
from modelreview.core.names import POOLED
from modelreview.core.predictions import Predictions
from modelreview.metrics.counts import total_by
from modelreview.metrics.definition import Metric, OfConfusion, OfRanks, Share
from modelreview.metrics.label_metrics import SELECTION_RATE
from modelreview.metrics.table import METRICS
from modelreview.result.models import Slice, SliceSummary

_BY_CLASS = ("precision", "recall", "specificity", "f1", "roc_auc")


class Members:
    """The positions of each slice's rows among some predictions, in the order that they have there."""

    def __init__(self, slicing: Slicing, p: Predictions) -> None:
        code = gathered(slicing.code, p.rows)
        self._labels = slicing.labels
        self._lengths = total_by(code, len(slicing.labels), None).astype(int)
        self._sizes = (
            self._lengths if p.count is None else total_by(code, len(slicing.labels), 1.0 * p.count).astype(int)
        )
        self._order = _grouped(code, self._lengths)
        small = self._sizes[(self._sizes > 0) & (self._sizes < SMALLEST_SHOWN)]
        self.skipped, self.skipped_rows = len(small), int(small.sum())
        self.pooled = (
            np.flatnonzero(self._sizes[code] < SMALLEST_SHOWN) if self.skipped_rows >= SMALLEST_SHOWN else None
        )

    def __iter__(self) -> Iterator[tuple[str, Ints]]:
        ends = np.cumsum(self._lengths)
        for index in np.flatnonzero(self._sizes >= SMALLEST_SHOWN):
            yield self._labels[index], self._order[ends[index] - self._lengths[index] : ends[index]]


def _grouped(code: Ints, lengths: Ints) -> Ints:
    """The stable order of `code`, a stretch at a time, in a quarter of the memory that one `argsort` takes."""
    order, filled = np.empty(len(code), dtype=np.int32), np.cumsum(lengths) - lengths
    for some in stretches(len(code)):
        sizes = np.bincount(code[some], minlength=len(lengths))
        own = np.argsort(code[some], kind="stable")
        order[np.repeat(filled + sizes - np.cumsum(sizes), sizes) + np.arange(len(own))] = own + some.start
        filled += sizes
    return order


def sliced_figures(model: HeldOutModel) -> tuple[dict[str, dict[str, Slice]], dict[str, SliceSummary]]:
    slicings = model.review.slicings
    found = dict(zip(slicings, model.review.map(partial(_by_slice, model), slicings.values()), strict=True))
    return {name: both[0] for name, both in found.items()}, {name: both[1] for name, both in found.items()}


def period_figures(model: HeldOutModel) -> tuple[dict[str, Slice], int]:
    """Also how many periods have too few rows to show."""
    if not model.review.periods:
        return {}, 0
    periods, summary = _by_slice(model, model.review.periods)
    return periods, summary.skipped


def _by_slice(model: HeldOutModel, slicing: Slicing) -> tuple[dict[str, Slice], SliceSummary]:
    review, p = model.review, model.sample.predictions
    members = Members(slicing, p)

    def figures(positions: Ints) -> Slice:
        part = p.subset(positions)
        # A period lies inside a few of the whole test's blocks of time, so it gets blocks of its own.
        dependence = review.dependence(part) if slicing is review.periods else model.dependence
        return slice_figures(Sample(part, dependence, review.spec.seed, LIGHT), review.metrics)

    slices = {label: figures(positions) for label, positions in members}
    pooled = None if members.pooled is None else figures(members.pooled)
    compared = slices | ({POOLED: pooled} if pooled else {})
    gaps = {name: widest_gap({label: s.metrics[name] for label, s in compared.items()}) for name in review.metrics}
    return slices, SliceSummary(
        skipped=members.skipped,
        skipped_rows=members.skipped_rows,
        pooled=pooled,
        gaps={name: gap for name, gap in gaps.items() if gap},
    )


def slice_figures(sample: Sample, metrics: Mapping[str, Metric]) -> Slice:
    p, figures = sample.predictions, {name: estimate(sample, metric) for name, metric in metrics.items()}
    rows = len(p) if p.count is None else int(p.count.sum())
    if p.task == "regression" and p.predicted is not None:
        actual, predicted = (np.average(values, weights=p.weight) for values in (p.actual, p.predicted))
        return Slice(rows=rows, metrics=figures, mean_actual=actual, mean_predicted=predicted)
    if p.positive is None:
        return Slice(rows=rows, metrics=figures)
    return Slice(
        rows=rows,
        metrics=figures,
        positive_rate=sample.tally.class_totals[p.positive] / sample.tally.class_totals.sum(),
        selection_rate=None if p.predicted is None else estimate(sample, SELECTION_RATE),
        mean_predicted=np.average(p.score, weights=p.weight) if p.is_probability and p.score is not None else None,
    )


def _for_class(metric: Metric, label: int) -> Metric:
    match formula := metric.formula:
        case Share():
            return replace(metric, formula=Share(lambda o: formula.terms(o.against_rest(label))))
        case OfConfusion():
            return replace(metric, formula=OfConfusion(lambda o: formula.function(o.against_rest(label))))
    assert isinstance(formula, OfRanks)
    return replace(metric, formula=replace(formula, only=label))


def class_figures(sample: Sample) -> dict[str, Slice]:
    """Each class against the rest."""
    p, figures = sample.predictions, {}
    # Two classes share one ranking.
    shared = {"roc_auc": estimate(sample, METRICS["roc_auc"])} if p.task == "binary" else {}
    for label, rows in enumerate(
        total_by(p.actual, len(p.classes), None if p.count is None else 1.0 * p.count) if p.classes else ()
    ):
        own = {name: estimate(sample, _for_class(METRICS[name], label)) for name in _BY_CLASS if name not in shared}
        figures[p.classes[label]] = Slice(rows=int(rows), metrics=own | shared)
    return figures
