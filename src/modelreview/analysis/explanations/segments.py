"""Weak segments: rules are found on half of the held-out rows, and measured on the other half."""

import math
from dataclasses import dataclass

import numpy as np

from modelreview.analysis.context import Review
from modelreview.analysis.distributions import critical, differs_from
from modelreview.analysis.explanations.bands import Bands, share_between
from modelreview.analysis.explanations.expectation import Errors, error_kind, errors_as_stated, errors_of
from modelreview.analysis.explanations.rows import FEWEST_UNITS, StudiedRows, inputs_of, units_of
from modelreview.analysis.explanations.rules import Condition, Rule, best_rule
from modelreview.analysis.intervals.estimates import estimate
from modelreview.core.arrays import Bools, Floats, Ints
from modelreview.core.estimate import Estimate
from modelreview.core.limits import SMALLEST_SHOWN
from modelreview.core.predictions import Predictions
from modelreview.result.explanations import Segment, SegmentSearch
from modelreview.result.models import ModelResult

_FEWEST_ROWS = 200
_MOST_INPUTS = 100
_BANDS = 20
_FALSE_ALARMS = (0.02, 0.01, 0.01)  # for each rule in turn: two-sided, and only an excess counts
_SMALLEST_RATIO = 1.1
_FEWEST_MISTAKES = 3
_ROUNDING = 1e-5  # of the outcome's spread
_STEERING, _DECIDING = 0.02, 0.1  # shares of the variance of the labels that a model gives


def weak_segments(
    review: Review, model: ModelResult, studied: StudiedRows | None
) -> tuple[list[Segment], SegmentSearch]:
    dataset, names = review.dataset, inputs_of(review, model)
    if studied is None or dataset.records(studied.held_out.rows) < _FEWEST_ROWS:
        return [], SegmentSearch(reason=f"a search needs at least {_FEWEST_ROWS} held-out rows")
    p = studied.predictions
    unit = units_of(p, studied.dependence)
    if unit.max() + 1 < FEWEST_UNITS:
        return [], SegmentSearch(reason=f"a search needs at least {FEWEST_UNITS} groups")
    inputs = {}
    for name in names[:_MOST_INPUTS]:
        column = dataset.table[name][p.rows]
        bands = Bands.of(column, _BANDS, may_name=dataset.may_name(name))
        code = bands.code(column)
        if code.min() < code.max() and (model.origin.source != "column" or not _follows_from_outcome(bands, code, p)):
            inputs[name] = bands, code
    if not inputs:
        return [], SegmentSearch(reason="the data has no inputs that a rule could name")
    searched = (np.random.default_rng([review.spec.seed, 19]).permutation(unit.max() + 1) % 2 == 0)[unit]
    weight = np.ones(len(p)) if p.weight is None else p.weight / p.weight.mean()
    segments = _Search(studied, inputs, weight, unit, searched).segments()
    return sorted(segments, key=lambda segment: (segment.may_be_hard, -segment.at_stake)), SegmentSearch(
        error=error_kind(p),
        pooled=studied.pooled,
        searched=searched.sum(),
        measured=(~searched).sum(),
        inputs=len(inputs),
        inputs_left_out=max(len(names) - _MOST_INPUTS, 0),
    )


def _follows_from_outcome(bands: Bands, code: Ints, p: Predictions) -> bool:
    """An export may hold the outcome again, or the error itself. A rule on that would be true and useless."""
    if p.task == "regression":
        residual = p.actual - p.predicted
        copies = [residual, np.abs(residual)] if bands.named > 4 and bands.edges is not None else []
    else:
        copies = [p.actual, *([] if p.predicted is None else [p.actual != p.predicted])]
    return any(share_between(code, copy) > 0.9 for copy in copies)


@dataclass(frozen=True)
class _Candidate:
    rule: Rule
    rows: Bools
    found_by: Errors
    errors: Errors  # with what is expected learnt from the other rows alone, so that the segment cannot hide in it


@dataclass(frozen=True)
class _Search:
    studied: StudiedRows
    inputs: dict[str, tuple[Bands, Ints]]
    weight: Floats
    unit: Ints
    searched: Bools

    def segments(self) -> list[Segment]:
        """Each later rule is sought, and must hold, among the rows that the earlier ones leave."""
        segments, rest = [], np.ones(len(self.searched), dtype=bool)
        ways = [self.studied.errors, errors_as_stated(self.studied.predictions, self.studied.errors)]
        for alpha in _FALSE_ALARMS:
            candidates = [found for errors in ways if errors and (found := self._candidate(errors, rest))]
            if not candidates:
                break
            best = max(candidates, key=lambda c: self._ratio(c.errors, c.rows, rest & self.searched).low or 0)
            ratios = [self._ratio(errors, best.rows, rest & ~self.searched) for errors in (best.found_by, best.errors)]
            holds = all((ratio.value or 0) >= _SMALLEST_RATIO and differs_from(ratio, 1, alpha) for ratio in ratios)
            if holds and self._has_mistakes(best):
                segments.append(self._segment(best, rest))
                ways = [best.errors]
            rest = rest & ~best.rows
        return segments

    def _candidate(self, errors: Errors, rest: Bools) -> _Candidate | None:
        free, p = np.flatnonzero(rest & self.searched), self.studied.predictions
        weight, excess = self.weight[free], errors.excess[free]
        excess = weight * (excess - np.average(excess, weights=weight))
        if not (rule := best_rule([(bands, code[free]) for bands, code in self.inputs.values()], excess)):
            return None
        rows = np.logical_and.reduce([each.members[self.inputs[each.bands.name][1]] for each in rule])
        return _Candidate(rule, rows, errors, errors_of(p, p.subset(rest & ~rows)))

    def _ratio(self, errors: Errors, rows: Bools, among: Bools) -> Estimate:
        """Error over expected error in these rows, against the same in the others."""
        error, expected = self.weight * errors.error, self.weight * errors.expected
        sides = among & rows, among & ~rows
        units = min(int(np.count_nonzero(np.bincount(self.unit[side]))) for side in sides)
        if min(side.sum() for side in sides) < SMALLEST_SHOWN or units < 3 or not error[sides[0]].any():
            return Estimate(None)
        ratios, pulls = [], []
        for side in sides:
            # Flawless rows count as a small part of the error, which keeps the ratio finite.
            total = max(error[side].sum(), error[among].sum() / 1_000)
            ratios.append(total / max(expected[side].sum(), total / 1e6))
            pulls.append(np.bincount(self.unit, side * (error - ratios[-1] * expected)) / total)
        se = math.sqrt(np.square(pulls[0] - pulls[1]).sum() * units / (units - 1))
        value, reach = ratios[0] / ratios[1], math.exp(min(critical(units - 1) * se, 50))
        return Estimate(value, value / reach, value * reach, method="delta method, on the log scale")

    def _has_mistakes(self, found: _Candidate) -> bool:
        """Where a model is all but flawless, many times next to no error is still none."""
        p, rows = self.studied.predictions, found.rows & ~self.searched
        if not p.classes:
            return bool(found.errors.error[rows].mean() > _ROUNDING * np.median(np.abs(p.actual - np.median(p.actual))))
        return bool((self.weight * found.errors.excess)[rows].sum() >= _FEWEST_MISTAKES)

    def _may_be_hard(self, condition: Condition) -> bool:
        """Errors gather where the label changes, and without scores nothing says how near that a row is."""
        p, code = self.studied.predictions, self.inputs[condition.bands.name][1]
        # A fully grown tree has scores, but only one for each label.
        if not p.classes or (p.score is not None and len(np.unique(p.score)) > len(p.classes)):
            return False
        labels = np.asarray(p.score if p.predicted is None else p.predicted)
        given = [labels == label for label in np.unique(labels)]
        steering, inside = max(share_between(code, each) for each in given), condition.members[code]
        # How often two rows of one band get different labels.
        shares = np.array([np.bincount(code, each) for each in given]) / np.bincount(code).clip(1)
        mixed = 1 - np.square(shares).sum(0)[code]
        is_more_mixed = mixed[inside].mean() > _SMALLEST_RATIO * mixed[~inside].mean()
        return bool(steering > (_STEERING if is_more_mixed else _DECIDING))

    def _segment(self, found: _Candidate, rest: Bools) -> Segment:
        review, held_out, measured = self.studied.review, self.studied.held_out, ~self.searched
        sample, rows = self.studied.sample(self.studied.predictions.subset(found.rows & measured)), held_out.rows
        for each in found.rule:
            rows = rows[each.members[each.bands.code(review.dataset.table[each.bands.name][rows])]]
        ratio = self._ratio(found.errors, found.rows, measured & (rest | found.rows))
        error = self.weight * found.errors.error * measured
        return Segment(
            rule=" and ".join(each.bands.condition(each.members) for each in found.rule),
            columns=[each.bands.name for each in found.rule],
            rows=len(sample.predictions),
            metrics={name: estimate(sample, metric) for name, metric in review.metrics.items()},
            covers=review.dataset.records(rows),
            share=review.dataset.records(rows) / review.dataset.records(held_out.rows),
            error_ratio=ratio,
            may_be_hard=any(self._may_be_hard(each) for each in found.rule),
            at_stake=max(error[found.rows].sum() / error.sum() * (1 - 1 / (ratio.value or 1)), 0),
        )
