"""Partial dependence: the model's mean answer when every row is given the same value of one input."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import polars as pl

from modelreview.core.arrays import Floats, Ints, sampled
from modelreview.core.errors import InputError
from modelreview.core.limits import SMALLEST_SHOWN
from modelreview.core.predictions import take
from modelreview.core.round_values import as_floats, day_of, round_quantiles
from modelreview.modeling.inspection.questions import Part, Questioner, answer_budget
from modelreview.result.explanations import Effect, EffectBasis, EffectOfGap

_INPUTS = 6
_SHARES = np.linspace(0.025, 0.975, 10)
_MOST_VALUES = 16
_ALL_ROWS, _THINNED_ROWS = 2_000, 250
_CELLS = 200_000  # rows times inputs
_ROWS_DESCRIBED = 100_000


@dataclass(frozen=True)
class _Grid:
    values: list[float] | list[str]
    place: Ints  # for each described row, a position in `values`; one more for a gap, and two more for neither
    donors: Ints | None = None  # for each value, a row that has it


def partial_dependence(
    asked: Questioner, part: Part, inputs: Sequence[str]
) -> tuple[dict[str, Effect], EffectBasis | None]:
    """For the first few `inputs` that can be shown."""
    dataset, known = asked.dataset, asked.known
    affordable = min(answer_budget(asked.predictor, dataset) // (_INPUTS * len(_SHARES)), _CELLS // len(inputs) + 50)
    step = 1 if len(known) <= min(_ALL_ROWS, affordable) else -(-len(known) // min(_THINNED_ROWS, affordable))
    # Rows that are spread evenly over the answers give nearly the mean of all, where a random sample would not.
    rows = np.sort(known.rows[np.argsort(asked.numbers(known)[:, 0], kind="stable")[step // 2 :: step]])
    if dataset.weight is not None and not dataset.weight[rows].any():
        return {}, None
    described, effects = sampled(np.arange(len(dataset)), _ROWS_DESCRIBED, 0), dict[str, Effect]()
    for name in inputs:
        if len(effects) == _INPUTS:
            break
        if asked.may_show(name) and (effect := _effect_of(asked, name, rows, described)):
            effects[name] = effect
    return effects, EffectBasis(part=part, rows=len(rows), step=step, of=asked.answers_are) if effects else None


def _effect_of(asked: Questioner, name: str, rows: Ints, described: Ints) -> Effect | None:
    # A user's model may refuse a number that it has never seen, as an encoder does.
    for new_values in (asked.can_set(name), False):
        with suppress(InputError):
            grid = _grid(asked, name, described, new_values=new_values)
            return _effect(asked, name, grid, rows, described) if grid else None
    return None


def _grid(asked: Questioner, name: str, described: Ints, *, new_values: bool) -> _Grid | None:
    column, kind = asked.dataset.table[name][described], asked.dataset.kind(name)
    values = as_floats(column)
    gap = np.isnan(values)
    distinct, first, counts = np.unique(values[~gap], return_index=True, return_counts=True)
    if kind != "category" and len(distinct) > _MOST_VALUES and new_values:
        points, donors = round_quantiles(column, _SHARES), None
        place = np.searchsorted((points[1:] + points[:-1]) / 2, values)
    else:
        commonest = np.argsort(-counts, kind="stable")[:_MOST_VALUES]
        kept = np.sort(commonest[counts[commonest] >= SMALLEST_SHOWN])
        points, donors = distinct[kept], described[~gap][first[kept]]
        place = np.where(np.isin(values, points), np.searchsorted(points, values), len(points) + 1)
    if not len(points) or len(points) + (gap.sum() >= SMALLEST_SHOWN) < 2:
        return None
    place[gap] = len(points)
    if kind == "number":
        return _Grid(points.tolist(), place, donors)
    if donors is None:
        return _Grid([day_of(days).isoformat() for days in points], place)
    labels = asked.dataset.table[name][donors].cast(pl.String).str.strip_suffix(" 00:00:00.000000")
    return _Grid(labels.to_list(), place, donors)


def _effect(asked: Questioner, name: str, grid: _Grid, rows: Ints, described: Ints) -> Effect:
    dataset, points = asked.dataset, len(grid.values)

    def means(answers: Floats) -> Floats:
        return np.average(answers.reshape(-1, len(rows), answers.shape[1]), axis=1, weights=take(dataset.weight, rows))

    def with_values_of(donors: Ints) -> Floats:
        return means(asked.ask_mixed(np.tile(rows, len(donors)), {name: np.repeat(donors, len(rows))}))

    if grid.donors is None:
        values = pl.Series(grid.values).str.to_datetime() if dataset.kind(name) == "date" else pl.Series(grid.values)
        average = means(asked.ask_set(np.tile(rows, points), name, values[np.repeat(np.arange(points), len(rows))]))
    else:
        average = with_values_of(grid.donors)
    label = int(np.ptp(average, axis=0).argmax())

    assert dataset.target is not None
    weight = np.ones(len(described)) if dataset.weight is None else dataset.weight[described]
    outcome = asked.outcomes(dataset.target[described])[:, label]
    counts, totals, sums = (np.bincount(grid.place, each, points + 2) for each in (None, weight, weight * outcome))
    shown = (counts >= SMALLEST_SHOWN) & (totals > 0)
    observed = [sums[at] / totals[at] if shown[at] else None for at in range(points + 1)]
    shares, gap = (totals / totals.sum()).tolist(), None
    if counts[points] >= SMALLEST_SHOWN:
        at_gap = with_values_of(described[grid.place == points][:1])[0, label]
        gap = EffectOfGap(average=at_gap, share=shares[points], observed=observed[points])
    return Effect(
        kind=dataset.kind(name),
        grid=grid.values,
        average=average[:, label].tolist(),
        share=shares[:points],
        observed=observed[:points],
        gap=gap,
        label=dataset.classes[label] if dataset.task == "multiclass" else None,
    )
