"""Figures for each slice, period and class, and the gaps between slices."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from modelreview.analysis.context import HeldOutModel
from modelreview.analysis.distributions import ALPHA, Z, critical
from modelreview.analysis.intervals.estimates import estimate
from modelreview.analysis.intervals.sample import Sample
from modelreview.analysis.intervals.units import LIGHT
from modelreview.analysis.slices.slicing import Slicing
from modelreview.core.arrays import Floats, Ints
from modelreview.core.estimate import Estimate
from modelreview.core.limits import SMALLEST_SHOWN
from modelreview.metrics.counts import total_by
from modelreview.metrics.definition import Metric, OfConfusion, OfRanks, Share
from modelreview.metrics.label_metrics import SELECTION_RATE
from modelreview.metrics.table import METRICS
from modelreview.result.models import Gap, Slice, SliceSummary

_BY_CLASS = ("precision", "recall", "specificity", "f1", "roc_auc")
_GAP_METHOD = "from the two slices' intervals, widened for the number of pairs"


class Members:
    """The positions of each slice's rows among some predictions, in the order that they have there."""

    def __init__(self, slicing: Slicing, rows: Ints) -> None:
        code = slicing.code[rows]
        self._labels = slicing.labels
        self._sizes = total_by(code, len(slicing.labels), None).astype(int)
        self._order = np.argsort(code, kind="stable").astype(np.int32)
        small = self._sizes[(self._sizes > 0) & (self._sizes < SMALLEST_SHOWN)]
        self.skipped, self.skipped_rows = len(small), int(small.sum())

    def __iter__(self) -> Iterator[tuple[str, Ints]]:
        ends = np.cumsum(self._sizes)
        for index in np.flatnonzero(self._sizes >= SMALLEST_SHOWN):
            yield self._labels[index], self._order[ends[index] - self._sizes[index] : ends[index]]


def sliced_figures(model: HeldOutModel) -> tuple[dict[str, dict[str, Slice]], dict[str, SliceSummary]]:
    slicings = model.review.slicings if model.part == "test" else {}
    found = dict(zip(slicings, model.review.map(partial(_by_slice, model), slicings.values()), strict=True))
    return {name: both[0] for name, both in found.items()}, {name: both[1] for name, both in found.items()}


def period_figures(model: HeldOutModel) -> tuple[dict[str, Slice], int]:
    """Also how many periods have too few rows to show."""
    if model.part != "test" or not model.review.periods:
        return {}, 0
    periods, summary = _by_slice(model, model.review.periods)
    return periods, summary.skipped


def _by_slice(model: HeldOutModel, slicing: Slicing) -> tuple[dict[str, Slice], SliceSummary]:
    review, p = model.review, model.sample.predictions
    members, slices = Members(slicing, p.rows), {}
    for label, positions in members:
        part = p.subset(positions)
        # A period lies inside a few of the whole test's blocks of time, so it gets blocks of its own.
        dependence = review.dependence(part) if slicing is review.periods else model.dependence
        slices[label] = slice_figures(Sample(part, dependence, review.spec.seed, LIGHT), review.metrics)
    return slices, summarise(slices, members)


def slice_figures(sample: Sample, metrics: Mapping[str, Metric]) -> Slice:
    p, figures = sample.predictions, {name: estimate(sample, metric) for name, metric in metrics.items()}
    if p.task == "regression" and p.predicted is not None:
        actual, predicted = (np.average(values, weights=p.weight) for values in (p.actual, p.predicted))
        return Slice(rows=len(p), metrics=figures, mean_actual=actual, mean_predicted=predicted)
    if p.positive is None:
        return Slice(rows=len(p), metrics=figures)
    return Slice(
        rows=len(p),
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
    for label, rows in enumerate(total_by(p.actual, len(p.classes), None) if p.classes else ()):
        own = {name: estimate(sample, _for_class(METRICS[name], label)) for name in _BY_CLASS if name not in shared}
        figures[p.classes[label]] = Slice(rows=int(rows), metrics=own | shared)
    return figures


def summarise(slices: Mapping[str, Slice], members: Members) -> SliceSummary:
    names = next(iter(slices.values())).metrics if slices else {}
    gaps = {name: _gap({label: s.metrics[name] for label, s in slices.items()}, _difference) for name in names}
    rates = {label: s.selection_rate for label, s in slices.items() if s.selection_rate}
    return SliceSummary(
        skipped=members.skipped,
        skipped_rows=members.skipped_rows,
        gaps={name: gap for name, gap in gaps.items() if gap},
        selection_ratio=_gap(rates, _ratio),
    )


def _gap(figures: Mapping[str, Estimate], compare: Callable[[Floats, float], Estimate | None]) -> Gap | None:
    """The highest and the lowest figure were picked from many, so their intervals are widened as Bonferroni's."""
    known = {label: np.array([f.value, f.low, f.high], float) for label, f in figures.items() if f.value is not None}
    ranked = sorted(known, key=lambda label: known[label][0])
    if len(ranked) < 2:
        return None
    widening = critical(alpha=ALPHA / math.comb(len(ranked), 2)) / Z
    figure = compare(np.append(known[ranked[0]], known[ranked[-1]]), widening)
    return Gap(highest=ranked[-1], lowest=ranked[0], figure=figure) if figure else None


def _difference(extremes: Floats, widening: float) -> Estimate:
    bottom, bottom_low, bottom_high, top, top_low, top_high = extremes.tolist()
    if np.isnan(extremes).any():
        return Estimate(top - bottom, reason="one of the two slices has no interval")
    low = top - bottom - widening * math.hypot(top - top_low, bottom_high - bottom)
    high = top - bottom + widening * math.hypot(top_high - top, bottom - bottom_low)
    return Estimate(top - bottom, max(low, 0), high, method=_GAP_METHOD)


def _ratio(extremes: Floats, widening: float) -> Estimate | None:
    bottom, bottom_low, bottom_high, top, top_low, top_high = extremes.tolist()
    if bottom == 0:
        return Estimate(0, 0, min(1, bottom_high / top_low), method=_GAP_METHOD) if top else None
    down = widening * math.hypot(math.log(bottom / bottom_low), math.log(top_high / top))
    up = widening * math.hypot(math.log(bottom_high / bottom), math.log(top / top_low))
    ratio = bottom / top
    return Estimate(ratio, ratio * math.exp(-down), min(1, ratio * math.exp(up)), method=_GAP_METHOD)
