"""Probabilities and amounts that do not mean what they say."""

import math
from dataclasses import dataclass

import numpy as np

from modelreview.analysis.backtest.figures import grades_of
from modelreview.analysis.checks.check import (
    Check,
    Evidence,
    Found,
    Observed,
    Reports,
    Untested,
    require,
)
from modelreview.analysis.distributions import critical, differs_from
from modelreview.analysis.intervals.estimates import estimate
from modelreview.analysis.intervals.sample import Sample
from modelreview.analysis.rates import exceeds_expected
from modelreview.core.arrays import Bools, Floats, Ints, stretches
from modelreview.core.limits import SMALLEST_SHOWN
from modelreview.core.predictions import Predictions, take
from modelreview.core.wording import listing, rate_text, value_text
from modelreview.metrics.counts import total_by
from modelreview.metrics.table import METRICS
from modelreview.spec.grouping import Grades

_FALSE_ALARMS = 0.002  # for each of the tests: overall, in all slices together, and of the slope
_OVERALL, _IN_A_SLICE = 1.1, 1.25  # the ratio of actual and expected that is material
_FEWEST_AMOUNTS = 20  # that are not 0; fewer show too little of their spread


@Check(
    "miscalibrated",
    "warning",
    title="Predictions mean what they say",
    criterion="actual and expected differ by a tenth (a quarter in a slice or grade), or the slope is far from 1",
    detection=(
        "Actual outcomes are set against those that the predictions expect. It is found when they differ beyond "
        "chance, by a tenth overall or by a quarter in a slice or a grade; or when the calibration slope is under "
        "0.75 or over 1.33, beyond chance, and the gaps are material. In regression the total of an amount is tested, "
        "and any grades or bands."
    ),
    why="Decisions or prices that take the predictions at face value will be wrong, even if the ranking is good.",
    remedy="Recalibrate the model on held-out rows, or use its output only to rank.",
    evidence="calibration",
)
def miscalibrated(e: Evidence) -> Reports:
    p = require(e.judged, "no model was judged on held-out rows")
    if p.task == "regression":
        yield from _of_amounts(e, p)
        return
    charts = e.models[e.selected].charts
    c = require(charts.calibration if charts else None, "the model gives no probabilities")
    assert p.score is not None
    binary = p.score.ndim == 1
    chance, happened = (p.score, p.actual == p.positive) if binary else (p.score.max(1), p.score.argmax(1) == p.actual)
    events = _Events(chance, happened, p.weight, take(e.dataset.count, p.rows), take(e.dependence(p).cluster, p.rows))
    whole = events.by(np.zeros(len(p), dtype=np.uint8), 1)
    subject = "probabilities" if binary else "probabilities of the predicted classes"
    level = f"The {subject} average {whole.told(0)}"
    slope = "" if c.slope.value is None else f"The calibration slope is {value_text(c.slope.value)}, where 1 is ideal."
    yield Observed(f"{level} {slope}".strip())

    faults = {}
    if is_off := whole.are_off(_OVERALL, _FALSE_ALARMS)[0]:
        faults["too low" if whole.z[0] > 0 else "too high"] = level
    is_material = c.error >= min(0.03, 0.15 * min(c.mean_observed, 1 - c.mean_observed))
    if is_material and not 0.75 <= (c.slope.value or 0) <= 4 / 3 and differs_from(c.slope, 1, _FALSE_ALARMS):
        faults["too extreme" if (c.slope.value or 0) < 1 else "too cautious"] = slope
    if faults:
        yield Found(
            headline=f"The probabilities are {listing(faults)}.", message=" ".join(faults.values()), model=e.selected
        )

    if binary and not faults and (grades := grades_of(e, p)):
        code = np.zeros(len(p), dtype=np.uint8)
        for at, grade in enumerate(grades):
            code[grade.positions] = at
        totals = events.by(code, len(grades))
        off = totals.are_off(_IN_A_SLICE, _FALSE_ALARMS / len(grades)) & (totals.rows >= SMALLEST_SHOWN)
        if off.any():
            at = int(np.argmax(np.abs(totals.z) * off))
            message = f"There the probabilities average {totals.told(at)}"
            yield _in_grade(e, "probabilities", grades[at].name, message, too_low=totals.z[at] > 0)

    sliced = {name: events.by(s.code[p.rows], len(s.labels)) for name, s in e.slicings.items()}
    tests = sum(np.count_nonzero(totals.rows >= SMALLEST_SHOWN) for totals in sliced.values())
    for name, totals in sliced.items():
        # Where all are off, only a slice that is further off still is news.
        off = totals.are_off(_IN_A_SLICE * (whole.ratio[0] if is_off else 1), _FALSE_ALARMS / max(tests, 1))
        if len(found := np.flatnonzero(off & (totals.rows >= SMALLEST_SHOWN))):
            worst, *more = sorted(found.tolist(), key=lambda at: -abs(totals.z[at]))
            labels = e.slicings[name].labels
            side, rows = "low" if totals.z[worst] > 0 else "high", totals.rows[worst]
            also = f" They are off in {listing((labels[at] for at in more), 5)} too." if more else ""
            yield Found(
                headline=f"The probabilities are too {side} where {name} is {labels[worst]}.",
                message=f"For {labels[worst]} ({rows:,.0f} rows) the {subject} average {totals.told(worst)}{also}",
                columns=e.spec.slicings[name],
                model=e.selected,
                evidence="slices",
                row=labels[worst],
            )


def _in_grade(e: Evidence, subject: str, name: str, message: str, *, too_low: bool) -> Found:
    place = f"grade {name}" if isinstance(e.spec.grades, Grades) else name
    headline = f"The {subject} are too {'low' if too_low else 'high'} in {place}."
    return Found(headline=headline, message=message, model=e.selected, evidence="grades", row=name)


@dataclass(frozen=True)
class _Totals:
    """For each slice."""

    rows: Floats
    expected: Floats  # rates
    actual: Floats
    z: Floats
    df: Floats

    @property
    def ratio(self) -> Floats:
        """Of the rarer outcome's two rates, the larger over the smaller."""
        rates = np.array([self.actual, self.expected])
        rates = np.where(self.expected > 0.5, 1 - rates, rates)
        return rates.max(0) / rates.min(0).clip(1e-12)

    def are_off(self, ratio: float, alpha: float) -> Bools:
        off = (self.ratio >= ratio) & (np.abs(self.z) > critical(alpha=alpha))
        for at in np.flatnonzero(off):
            off[at] = abs(self.z[at]) > critical(self.df[at], alpha)
        return off

    def told(self, at: int) -> str:
        return f"{rate_text(self.expected[at])}, and {rate_text(self.actual[at])} came true."


class _Events:
    def __init__(
        self, chance: Floats, happened: Bools, weight: Floats | None, count: Ints | None, cluster: Ints | None
    ) -> None:
        self._count, self._weight, self._cluster = count, weight, cluster
        self._expected, self._actual = (values if weight is None else values * weight for values in (chance, happened))

    def _variance(self, some: slice) -> Floats:
        """Of each row's weighted outcome, if its probability is right."""
        weight = 1 if self._weight is None else self._weight[some]
        return (
            self._expected[some] * (weight - self._expected[some]) / (1 if self._count is None else self._count[some])
        )

    def by(self, code: Ints, slices: int) -> _Totals:
        """Weights and clusters count as so many fewer independent rows."""
        rows = total_by(code, slices, self._count)
        weight = (rows if self._weight is None else total_by(code, slices, self._weight)).clip(1e-300)
        expected, actual = (total_by(code, slices, values) / weight for values in (self._expected, self._actual))
        expected, df = expected.clip(1e-9, 1 - 1e-9), np.full(slices, np.inf)
        variance = np.sum([np.bincount(code[at], self._variance(at), slices) for at in stretches(len(code))], axis=0)
        if self._cluster is not None:
            cells, cell = np.unique(self._cluster.astype(np.int64) * slices + code, return_inverse=True)
            size = total_by(cell, len(cells), self._weight)
            excess = np.bincount(cell, self._actual - self._expected) - size * (actual - expected)[cells % slices]
            df = (np.bincount(cells % slices, minlength=slices) - 1.0).clip(1)
            variance = np.maximum(variance, np.bincount(cells % slices, np.square(excess), slices) * (1 + 1 / df))
        effective = np.minimum(rows * 2, expected * (1 - expected) / (variance / weight / weight).clip(1e-30))
        return _Totals(
            rows, expected, actual, exceeds_expected(actual * effective, expected * effective, effective), df
        )


def _of_amounts(e: Evidence, p: Predictions) -> Reports:
    assert p.predicted is not None
    require(p.actual.min() >= 0 and p.actual.any(), "the target is not an amount, whose total could be compared")
    actual, expected = (float(np.average(values, weights=p.weight)) for values in (p.actual, p.predicted))
    told = f"The predictions average {value_text(expected)}, and the actual values {value_text(actual)}."
    bias = e.models[e.selected].test.get("bias") or estimate(Sample(p, e.dependence(p), e.spec.seed), METRICS["bias"])
    yield Observed(told) if bias.low is not None else Untested(f"{told} There are too few rows to test that.")
    # Rare, large amounts leave most samples short of their mean, by more than those samples show.
    by_chance = actual < expected < actual * (1 + 4 * np.linalg.norm(p.actual - p.predicted) / p.actual.sum())
    if (
        max(actual, expected) >= _OVERALL * min(actual, expected)
        and differs_from(bias, 0, _FALSE_ALARMS)
        and not by_chance
    ):
        headline = f"The predictions are too {'high' if expected > actual else 'low'} in total."
        yield Found(headline=headline, message=told, model=e.selected, evidence="regression")
    else:
        yield from _of_graded_amounts(e)


def _of_graded_amounts(e: Evidence) -> Reports:
    """A total can be right while the cheap rows pay for the dear ones."""
    grades = e.models[e.selected].grades
    off = {
        name: abs(math.log(grade.ratio.value))
        for name, grade in grades.items()
        if grade.events >= _FEWEST_AMOUNTS
        and grade.ratio.value is not None
        and grade.ratio.value > 0
        and differs_from(grade.ratio, 1, _FALSE_ALARMS / len(grades))
    }
    if off and off[name := max(off, key=off.__getitem__)] >= math.log(_IN_A_SLICE):
        actual, expected = grades[name].observed, grades[name].expected or 0
        message = f"There the predictions average {value_text(expected)}, and the actual values {value_text(actual)}."
        yield _in_grade(e, "predictions", name, message, too_low=actual > expected)
