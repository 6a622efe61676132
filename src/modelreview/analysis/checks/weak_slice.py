"""Slices in which the model does worse than chance variation explains."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from modelreview.analysis.checks.check import Check, Evidence, Found, require
from modelreview.analysis.distributions import ALPHA, Z, holm, two_sided_p
from modelreview.core.estimate import Estimate
from modelreview.core.wording import counted, decimals_for, figure_text, listing, value_text
from modelreview.metrics.definition import Metric
from modelreview.result.models import Slice


@dataclass(frozen=True)
class _Shortfall:
    slicing: str
    label: str
    metric: Metric
    figure: Estimate
    others: float
    gap: float
    p_value: float


def _shortfalls(slicing: str, slices: Mapping[str, Slice], metric: Metric) -> Iterator[_Shortfall]:
    """Each slice against the others' mean. A figure over pooled rows would also hold the gaps between slices."""
    figures = {label: f for label, s in slices.items() if (f := s.metrics[metric.name]).low is not None}
    if len(figures) < 2:
        return
    rows = np.array([slices[label].rows for label in figures], dtype=float)
    values, lows, highs = np.array([(f.value, f.low, f.high) for f in figures.values()], dtype=float).T
    merit = np.array([metric.merit(value) for value in values])
    rises = {"higher": np.ones(len(rows), dtype=bool), "lower": np.zeros(len(rows), dtype=bool), "zero": values < 0}[
        metric.better
    ]
    could_gain, could_lose = (np.where(up, highs - values, values - lows) / Z for up in (rises, ~rises))
    rest = rows.sum() - rows
    gaps = (rows @ merit - rows * merit) / rest - merit
    rest_variance = (np.square(rows * could_lose).sum() - np.square(rows * could_lose)).clip(min=0) / np.square(rest)
    others = (rows @ values - rows * values) / rest
    for (label, figure), gap, se, other in zip(
        figures.items(), gaps, np.sqrt(np.square(could_gain) + rest_variance), others, strict=True
    ):
        yield _Shortfall(slicing, label, metric, figure, other, gap, two_sided_p(gap / se) if se else 1)


def _is_material(s: _Shortfall) -> bool:
    bounded = s.metric.highest == 1 and not s.metric.custom
    return s.gap >= (0.02 if bounded else 0.1 * abs(s.others)) and s.gap > 0


@Check(
    "weak-slice",
    "warning",
    title="The model works about as well in every slice",
    detection=(
        "Each slice's figure is set against the mean of the others. The gap must survive Holm's correction for the "
        "number of slices, and be at least 0.02 or, for a metric with no fixed scale, a tenth."
    ),
    why="A good overall figure can hide a group for which the model fails.",
    remedy="Find out why: too few training rows, or inputs that mean something else there. Limit its use until then.",
    evidence="slices",
)
def weak_slice(e: Evidence) -> Iterator[Found]:
    sliced = e.models[e.selected].slices
    # An average over classes falls in a small slice just because some classes are scarce there.
    main = "accuracy" if e.metric.name.endswith("_macro") else e.metric.name
    watched = {slicing: [main] for slicing in sliced}
    for gate in e.spec.gates:
        if gate.metric and gate.slicing in watched and gate.metric not in watched[gate.slicing]:
            watched[gate.slicing].append(gate.metric)
    tested = [
        s for by, names in watched.items() for name in names for s in _shortfalls(by, sliced[by], e.metrics[name])
    ]
    require(tested, "there are no slices to compare")
    adjusted = holm([s.p_value for s in tested])
    weak = [s for s, p_value in zip(tested, adjusted, strict=True) if p_value < ALPHA and _is_material(s)]
    for slicing, columns in e.spec.slicings.items():
        if here := [s for s in weak if s.slicing == slicing]:
            worst = max((s for s in here if s.metric is here[0].metric), key=lambda s: s.gap)
            more = list(dict.fromkeys(s.label for s in here if s.label != worst.label))
            figure = figure_text(worst.figure, worst.metric, decimals_for(Estimate(worst.others), worst.metric))
            others = value_text(worst.others, worst.metric)
            rows = sliced[slicing][worst.label].rows
            message = f"{worst.metric.label} is {figure} for {worst.label} ({rows:,} rows), against {others} elsewhere."
            also = f" It is weak in {counted(len(more), 'other slice')} too: {listing(more, 5)}." if more else ""
            yield Found(
                headline=f"Weak where {slicing} is {worst.label}.",
                message=message + also,
                columns=columns,
                model=e.selected,
            )
