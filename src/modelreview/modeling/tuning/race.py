"""A race: the folds come a few at a time, and a candidate stops once it cannot win by enough to matter.

The rounds depend on the folds and the scores alone, so the outcome is the same on any number of cores.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile
from statistics import NormalDist
from typing import Any

import numpy as np

from modelreview.core.arrays import Floats, Ints
from modelreview.core.predictions import Predictions
from modelreview.families.sharing import sharing_named
from modelreview.metrics.definition import Metric
from modelreview.metrics.measure import measure, within_range
from modelreview.modeling.context import Context, HeldOut
from modelreview.modeling.execution.engine import Procedure, together
from modelreview.modeling.execution.jobs import JobResult
from modelreview.modeling.tuning.space import Point
from modelreview.modeling.tuning.trials import SupervisedTrials, Trial, Trials, first_error

# A candidate runs on if it can be expected to add this much to the winner's figure, in standard errors of the test
# figure: the price, times its share of the whole search's work, and never more than the most.
_PRICE, _MOST_ASKED = 3.5, 0.5
# With fewer training rows, fits are quick and one fold misleads more often, so less is asked.
_FULL_PRICE_ROWS = 2_500
_GROWTH = 1.5  # of the folds seen, from round to round
_FEWEST_ROWS = 80
_FEWEST_OF_A_CLASS = 10
_FEWEST_BLOCKS, _MOST_BLOCKS = 8, 24


def race(trials: Trials, points: Sequence[Point]) -> Procedure[None]:
    if not isinstance(trials, SupervisedTrials):  # a clustering has no folds
        yield from trials.run(points)
        return
    running = trials.enter(points)
    # If all that went on have failed, or end without a figure, the others get their chance back.
    while running and (trials.best is None or trials.best.value is None):
        yield from _heat(trials, running)
        running = [trial for trial in running if trial.stopped_after]


def adjusted(trial: Trial, winner: Trial, metric: Metric) -> float | None:
    """Some folds are easier than others, so a stopped trial compares only by its gap to the winner on the same ones."""
    beside = winner.so_far.get(trial.stopped_after or 0)
    if trial.value is None or winner.value is None or beside is None:
        return None
    return within_range(metric, winner.value + trial.value - beside)


def _heat(trials: SupervisedTrials, running: list[Trial]) -> Procedure[None]:
    fits: dict[int, dict[int, JobResult]] = defaultdict(dict)  # by trial, then by batch
    done: list[int] = []

    def advance(batches: Sequence[int]) -> Procedure[list[Trial]]:
        def receive(trial: Trial, found: list[JobResult]) -> None:
            fits[trial.number].update(zip(batches, found, strict=True))
            trial.value, trial.train, trial.stopped_after, trial.error = None, None, None, first_error(found)

        yield from trials.fit(running, batches, receive)
        done[:] = sorted([*done, *batches])
        return [trial for trial in running if trial.error is None]

    for seen in _rounds(trials):
        if len(trials.sharing(running)) < 2:  # one fit serves them all, so its folds may as well share the cores
            break
        folds = [fold for batch in seen for fold in trials.batches[batch]]
        held_out = HeldOut(trials.context.dataset, folds)
        if (blocks := _blocks(trials.context, held_out.rows)) is None:
            continue
        running = yield from advance([batch for batch in seen if batch not in done])
        predictions = {}
        for trial in running:
            predictions[trial.number] = trials.score_on(held_out, trial, [fits[trial.number][at] for at in done])
            trial.so_far[len(folds)] = trial.value
        for trial in _beaten(trials, running, predictions, held_out, blocks):
            trial.stopped_after = len(folds)
            del fits[trial.number]
        running = [trial for trial in running if not trial.stopped_after]
    rest, leader = [batch for batch in range(len(trials.batches)) if batch not in done], _leader(trials, running)
    last: list[Procedure[Any]] = [advance(rest)]
    if leader and trials.ahead:
        last.append(trials.ahead(leader.point, len(rest) * len(trials.sharing(running)), len(running) == 1))
    for trial in (yield from together(last))[0]:
        trials.finish(trial, [fits[trial.number][batch] for batch in done])


def _rounds(trials: Trials) -> Iterator[list[int]]:
    """The batches of folds that have been seen at each stop."""
    order, count = list(range(len(trials.batches))), 1
    if trials.context.dataset.time is not None:
        # An early window has few training rows, which favours simple models, so the last one joins it.
        order, count = order[-1:] + order[:-1], 2
    while count < len(order):
        yield sorted(order[:count])
        count = math.ceil(count * _GROWTH)


def _blocks(context: Context, rows: Ints) -> Ints | None:
    """A block for each row, with groups and stretches of time kept whole. None if the rows are too few to judge by."""
    dataset, distinct = context.dataset, np.unique(rows)
    assert dataset.target is not None
    if len(distinct) < _FEWEST_ROWS:
        return None
    if dataset.task != "regression":
        counts = np.bincount(dataset.target[distinct], minlength=len(dataset.classes))
        if len(distinct) - counts.max() < _FEWEST_OF_A_CLASS:
            return None
    units = dataset.group if dataset.group is not None else dataset.time
    unit = np.unique(rows if units is None else units[rows], return_inverse=True)[1]
    count = int(unit.max()) + 1
    if units is None or dataset.group is not None:
        unit = np.random.default_rng([context.spec.seed, 9]).permutation(count)[unit]
    return unit * min(count, _MOST_BLOCKS) // count if count >= _FEWEST_BLOCKS else None


def _without_each(blocks: Ints, predictions: Predictions, metric: Metric) -> Floats:
    """The merit with each block left out in turn, which gives any metric a jackknife. NaN where it has none."""
    values = (measure(metric, predictions.subset(blocks != block)).value for block in range(blocks.max() + 1))
    return np.array([np.nan if value is None else metric.merit(value) for value in values])


def _standard_error(jackknife: Floats) -> float:
    return float(jackknife.std() * math.sqrt(len(jackknife) - 1))


def _expected_win(lead: float, spread: float) -> float:
    """The mean of a normal lead, with a loss counted as 0."""
    if spread == 0:
        return max(lead, 0)
    return lead * NormalDist().cdf(lead / spread) + spread * NormalDist().pdf(lead / spread)


def _leader(trials: Trials, running: Sequence[Trial]) -> Trial | None:
    scored = [(trials.context.metric.merit(trial.value), trial) for trial in running if trial.value is not None]
    return max(scored, key=lambda entry: float(f"{entry[0]:.12g}"))[1] if scored else None


def _beaten(
    trials: Trials, running: list[Trial], predictions: Mapping[int, Predictions], seen: HeldOut, blocks: Ints
) -> Iterator[Trial]:
    """Those whose further folds are not worth their work. Whatever cannot be judged runs on."""
    context, metric, leader = trials.context, trials.context.metric, _leader(trials, running)
    if leader is None or leader.value is None:
        return
    best, leading = metric.merit(leader.value), _without_each(blocks, predictions[leader.number], metric)
    test_rows = len(context.plan.test) or len(context.plan.train)
    test_error = _standard_error(leading) * math.sqrt(len(np.unique(seen.rows)) / test_rows)
    unseen = math.sqrt(1 - len(seen.folds) / len(trials.folds))  # the less that is to come, the less it can change
    costs = {trial.number: trials.cost(trial) for trial in trials.tried.values()}
    whole, discount = sum(costs.values()), min(trials.rows / _FULL_PRICE_ROWS, 1) ** 2

    def is_beaten(trial: Trial) -> bool:
        if trial is leader or trial.value is None:
            return False
        spread = unseen * _standard_error(_without_each(blocks, predictions[trial.number], metric) - leading)
        asked = test_error * discount * min(_PRICE * costs[trial.number] / whole, _MOST_ASKED)
        return _expected_win(metric.merit(trial.value) - best, spread) < asked

    nested = (named := trials.config.family.sharing) and sharing_named(named).nested
    for group, _ in trials.sharing(running):
        group.sort(key=lambda trial: -costs[trial.number])
        if nested:  # a smaller candidate comes free with any that runs on
            beaten = list(takewhile(is_beaten, group))
            paid = costs[group[len(beaten)].number] if len(beaten) < len(group) else 0
            yield from (trial for trial in beaten if costs[trial.number] > paid)
        else:
            yield from filter(is_beaten, group)
