"""A model's back-test, where the spec or the kind of target calls for one."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from modelreview.analysis.backtest.grading import Grade, forecast, in_bands, in_grades
from modelreview.analysis.backtest.tests import hosmer_lemeshow, jeffreys_p, rows_for_power
from modelreview.analysis.context import HeldOutModel, Review
from modelreview.analysis.distributions import Z, differs_from
from modelreview.analysis.intervals.estimates import estimate
from modelreview.analysis.intervals.sample import Sample
from modelreview.analysis.intervals.units import LIGHT
from modelreview.analysis.slices.figures import Members
from modelreview.analysis.slices.slicing import Slicing, by_value
from modelreview.core.arrays import Ints
from modelreview.core.estimate import Estimate
from modelreview.core.limits import SMALLEST_SHOWN
from modelreview.core.names import Light
from modelreview.core.predictions import Predictions
from modelreview.metrics.table import METRICS
from modelreview.result.backtest import Backtest, Inversion, Tested
from modelreview.spec.gates import BacktestGate
from modelreview.spec.grouping import Grades

RATIO = "actual_to_expected"
_BANDS = 10
_RED, _AMBER = 0.01, 0.05


def is_asked_for(review: Review) -> bool:
    spec = review.spec
    gated = any(isinstance(gate, BacktestGate) for gate in spec.gates)
    return bool(spec.grades or gated or review.is_named(RATIO) or review.is_tariff)


def backtest(model: HeldOutModel) -> tuple[dict[str, Tested], Backtest | None]:
    review, p = model.review, model.sample.predictions
    if not is_asked_for(review) or p.task == "multiclass" or forecast(p) is None:
        return {}, None
    gates = [gate for gate in review.spec.gates if isinstance(gate, BacktestGate)]
    red = max((gate.min for gate in gates), default=_RED)
    tester = _Tester(model, red, max([red, *(gate.warn or _AMBER for gate in gates)]) if gates else _AMBER)
    grades = grades_of(review, p)
    shown = [grade for grade in grades if tester.records(grade.positions) >= SMALLEST_SHOWN]
    tested = {grade.name: tester.tested(p.subset(grade.positions), grade) for grade in shown}
    overall, scale = tester.of(model.sample), [grade for grade in shown if grade.is_known]
    rates = [
        (tester.independent(p.subset(g.positions)), tested[g.name].observed, tested[g.name].expected) for g in shown
    ]
    shares = np.array([tester.weight(p.subset(grade.positions)) for grade in grades if grade.is_known])
    has_p = overall.p_value is not None
    return tested, Backtest(
        overall=overall,
        red_below=tester.red,
        amber_below=tester.amber,
        # Rows with no grade are nobody's neighbours, unless they are too few to be tested by themselves.
        pools=tester.pools([g for g in grades if g.is_known or g.name not in tested]) if has_p else {},
        skipped=len(grades) - len(shown),
        hosmer_lemeshow=hosmer_lemeshow([(n, seen, rate or 0) for n, seen, rate in rates]) if has_p else None,
        concentration=float(np.square(shares / shares.sum()).sum()) if len(shares) else None,
        inversions=tester.inversions(scale),
        slices={name: tester.in_each(each) for name, each in review.slicings.items() if model.is_selected},
        periods=tester.in_each(review.periods) if review.periods and model.is_selected else {},
    )


def grades_of(review: Review, p: Predictions) -> list[Grade]:
    stated = review.spec.grades
    if isinstance(stated, Grades):
        return in_grades(p, by_value(review.dataset.table[stated.column]), stated.order)
    bands = stated or (_BANDS if p.task == "regression" else 0)
    return in_bands(p, bands, review.dataset.records(p.rows)) if bands else []


@dataclass(frozen=True)
class _Tester:
    model: HeldOutModel
    red: float
    amber: float

    @property
    def all(self) -> Predictions:
        return self.model.sample.predictions

    def records(self, positions: Ints) -> int:
        return self.model.review.dataset.records(self.all.rows[positions])

    @staticmethod
    def weight(p: Predictions) -> float:
        return len(p) if p.weight is None else float(p.weight.sum())

    @staticmethod
    def independent(p: Predictions) -> float:
        """How many equal records would be as informative as these weighted ones."""
        if p.weight is None:
            return len(p)
        return float(p.weight.sum() ** 2 / (np.square(p.weight) / (1 if p.count is None else p.count)).sum())

    @staticmethod
    def means(p: Predictions) -> tuple[float, float]:
        """Observed, and predicted."""
        values, outcome = forecast(p), p.actual if p.task == "regression" else p.actual == p.positive
        assert values is not None
        return float(np.average(outcome, weights=p.weight)), float(np.average(values, weights=p.weight))

    def in_each(self, slicing: Slicing) -> dict[str, Tested]:
        members = Members(slicing, self.all)
        return {
            label: self.tested(self.all.subset(at), is_period=slicing is self.model.review.periods)
            for label, at in members
        }

    def tested(self, p: Predictions, grade: Grade | None = None, *, is_period: bool = False) -> Tested:
        dependence = self.model.review.dependence(p) if is_period else self.model.dependence
        return self.of(Sample(p, dependence, self.model.review.spec.seed, LIGHT), grade)

    def of(self, sample: Sample, grade: Grade | None = None) -> Tested:
        p, dataset = sample.predictions, self.model.review.dataset
        (observed, expected), rows = self.means(p), dataset.records(p.rows)
        ratio, p_value, wanted = estimate(sample, METRICS[RATIO]), None, None
        if p.task == "binary" and p.is_probability:
            p_value, lack = jeffreys_p(self.independent(p), observed, expected), self.shortfall(p)
            wanted = math.ceil(rows * lack) if lack > 1 else None
        return Tested(
            rows=rows,
            events=dataset.records(p.rows[p.actual != 0 if p.task == "regression" else p.actual == p.positive]),
            share=self.weight(p) / self.weight(self.all),
            expected=expected if p.task == "regression" or p.is_probability else None,
            observed=observed,
            ratio=ratio,
            p_value=p_value,
            rows_for_power=wanted,
            # Where next to nothing is expected, the prior's half an event makes p small even with no event at all.
            light=self.light(ratio, p_value if observed or p_value is None else 1, is_thin=wanted is not None),
            ends=grade and grade.ends,
        )

    def shortfall(self, p: Predictions) -> float:
        """By how many times the rows must grow for the test to have power."""
        return rows_for_power(self.means(p)[1], self.red) / self.independent(p)

    def light(self, ratio: Estimate, p_value: float | None, *, is_thin: bool) -> Light:
        """Green needs evidence, so rows that are too few to show a fault are grey. Regression has two sides."""
        if p_value is not None:
            return "red" if p_value < self.red else "amber" if p_value < self.amber else "grey" if is_thin else "green"
        if ratio.low is None or ratio.high is None or ratio.low == ratio.high == 0:
            return "grey"
        if differs_from(ratio, 1, _AMBER):
            return "red" if differs_from(ratio, 1, _RED) else "amber"
        return "green" if ratio.low >= 0.5 and ratio.high <= 2 else "grey"

    def pools(self, grades: list[Grade]) -> dict[str, Tested]:
        """Each run of neighbours grows until the test has power in it. What is left joins the last run."""
        runs: list[list[Grade]] = []
        growing: list[Grade] = []
        for grade in grades:
            growing.append(grade)
            positions = _together(growing)
            if self.records(positions) >= SMALLEST_SHOWN and self.shortfall(self.all.subset(positions)) <= 1:
                runs, growing = [*runs, growing], []
        if runs:
            runs[-1] += growing
        pooled = [run for run in runs or [growing] if len(run) > 1 and len(_together(run)) < len(self.all)]
        return {self.name(run): self.tested(self.all.subset(_together(run))) for run in pooled}

    def name(self, run: list[Grade]) -> str:
        named = [grade.name for grade in run if self.records(grade.positions) >= SMALLEST_SHOWN]
        if len(named) > 1:
            return f"{named[0]} to {named[-1]} together"
        return f"{named[0]} with small grades" if named else f"Small grades, {self.records(_together(run)):,} rows"

    def inversions(self, scale: list[Grade]) -> list[Inversion]:
        if len(scale) < 2:
            return []
        parts = {grade.name: self.all.subset(grade.positions) for grade in scale}
        rising = 1 if self.means(parts[scale[-1].name])[1] >= self.means(parts[scale[0].name])[1] else -1
        found = []
        for (first, a), (second, b) in pairwise(parts.items()):
            if (fall := rising * (self.means(a)[0] - self.means(b)[0])) > 0:
                variances = [self.variance(each) for each in (a, b)]
                found.append(Inversion(grades=(first, second), beyond_chance=fall > Z * math.sqrt(sum(variances))))
        return found

    def variance(self, p: Predictions) -> float:
        """Of the observed mean. A rate gets one more row of each outcome, so that one of 0 is not certain."""
        observed, rows = self.means(p)[0], self.independent(p)
        if p.task == "regression":
            return float(np.average(np.square(p.actual - observed), weights=p.weight)) / rows
        rate = (observed * rows + 1) / (rows + 2)
        return rate * (1 - rate) / (rows + 2)


def _together(grades: list[Grade]) -> Ints:
    return np.sort(np.concatenate([grade.positions for grade in grades]))
