"""Trying a model's candidates on some folds, and keeping the best."""

import math
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from modelreview.core.errors import InputError
from modelreview.core.plan import Fold
from modelreview.core.predictions import Predictions, joined
from modelreview.families.sharing import sharing_named
from modelreview.metrics.measure import measure
from modelreview.modeling.context import Context, HeldOut
from modelreview.modeling.execution.engine import Procedure, Request
from modelreview.modeling.execution.jobs import HELD_OUT, TRAIN, Job, JobResult
from modelreview.modeling.recipe import Recipe, Steps
from modelreview.modeling.splits.splitters import LeaveOneOut
from modelreview.modeling.tuning.config import ModelConfig
from modelreview.modeling.tuning.space import Point
from modelreview.modeling.tuning.thresholds import Cutoff, ThresholdPolicy

TRAIN_ROWS = 500  # of each fold, for a candidate's training figure
_TRAIN_FOLDS = 10
_LEAVE_ONE_OUT_JOBS = 32


@dataclass
class Trial:
    point: Point
    number: int
    step: int
    share: float  # of the training rows
    value: float | None = None
    merit: float = -math.inf
    train: float | None = None
    error: str | None = None
    reason: str | None = None  # why a candidate that was fitted has no value
    figures: dict[str, float | None] = field(default_factory=dict)
    stopped_after: int | None = None  # in a race: the folds that `value` is from, where they are not all
    so_far: dict[int, float | None] = field(default_factory=dict)  # in a race: its figure after so many folds


Receiver = Callable[[Trial, list[JobResult]], None]


class Trials(ABC):
    """Scores each candidate when its last fold is in. Only the best one's answers are kept."""

    def __init__(self, context: Context, config: ModelConfig, folds: Sequence[Fold]) -> None:
        self.context, self.config, self.folds = context, config, folds
        self.tried: dict[str, Trial] = {}
        self.rows = len(folds[0].train)
        self.best: Trial | None = None
        self.best_fits: list[JobResult] = []
        size = math.ceil(len(folds) / _LEAVE_ONE_OUT_JOBS) if isinstance(folds, LeaveOneOut) else 1
        self.batches = [folds[start : start + size] for start in range(0, len(folds), size)]

    def run(self, points: Sequence[Point], step: int = 0, share: float = 1) -> Procedure[list[Trial]]:
        """A point that has been tried on these rows is not fitted again."""
        yield from self.fit(self.enter(points, step, share), range(len(self.batches)), self.finish)
        return [self.tried[repr(point)] for point in points]

    def enter(self, points: Sequence[Point], step: int = 0, share: float = 1) -> list[Trial]:
        """The trials of those points that are new."""
        fresh = []
        for point in points:
            earlier = self.tried.get(repr(point))
            if earlier is None or earlier.share != share:
                fresh.append(Trial(point, earlier.number if earlier else len(self.tried), step, share))
                self.tried[repr(point)] = fresh[-1]
        return fresh

    def fit(self, trials: Sequence[Trial], batches: Sequence[int], receive: Receiver) -> Procedure[None]:
        """Hands on each trial with its fits, in the order of `batches`, as soon as they are all in."""

        def deliver(group: list[Trial], arrived: dict[int, list[JobResult]], at: int, fits: list[JobResult]) -> None:
            arrived[at] = fits
            if len(arrived) == len(batches):
                for member, trial in enumerate(group):
                    receive(trial, [arrived[batch][member] for batch in batches])
                arrived.clear()

        requests = []
        for group, recipes in self.sharing(trials):
            arrived: dict[int, list[JobResult]] = {}
            for index in batches:
                job = self._job(Job(recipes, self.batches[index], group[0].share), index)
                requests.append(Request(job, partial(deliver, group, arrived, index)))
        if requests:
            yield requests

    def finish(self, trial: Trial, fits: list[JobResult]) -> None:
        """Scores a trial from its fits on every batch."""
        trial.error = first_error(fits)
        if trial.error is None:
            self._score(trial, fits)
            trial.merit = -math.inf if trial.value is None else self.context.metric.merit(trial.value)
            if trial.share == 1 and (self.best is None or _rank(trial) > _rank(self.best)):
                self.best, self.best_fits = trial, fits

    def cost(self, trial: Trial) -> float:
        recipe = self.config.recipe(trial.point)
        width = self.config.shape.width(recipe.steps or Steps())
        return sum(recipe.family.guess(recipe.params, self.rows, max(width, 1)))

    def winner(self) -> Trial:
        """Raises if no candidate could be fitted, or if there is a choice and nothing to make it by."""
        trials, metric, name = list(self.tried.values()), self.context.metric.name, self.config.name
        if self.best is None:
            errors = Counter(trial.error for trial in trials)
            what = (
                "it could not be fitted"
                if len(trials) == 1
                else f"none of its {len(trials):,} candidates could be fitted"
            )
            message = f"{what}: {errors.most_common(1)[0][0]}. Change its parameters or its preprocessing."
            raise InputError.at(self.config.key, message)
        if self.best.value is None and len(trials) > 1:
            message = f"{metric} cannot tune '{name}', as {self.best.reason}. Change the metric, or the values tried."
            raise InputError.at(("metric",), message)
        return self.best

    def sharing(self, trials: Sequence[Trial]) -> list[tuple[list[Trial], list[Recipe]]]:
        """The trials in groups, each of which one fit serves."""
        named = self.config.family.sharing
        groups: dict[str, tuple[list[Trial], list[Recipe]]] = {}
        for trial in trials:
            recipe, rows = self.config.recipe(trial.point), round(self.rows * trial.share)
            varied = sharing_named(named).varies(recipe.params, rows) if named and len(trials) > 1 else ()
            same = {name: value for name, value in recipe.params.items() if name not in varied}
            members, recipes = groups.setdefault(repr((varied or trial.number, replace(recipe, params=same))), ([], []))
            members.append(trial)
            recipes.append(recipe)
        return list(groups.values())

    @abstractmethod
    def _job(self, job: Job, index: int) -> Job:
        """The job for one batch of folds, with whatever else `_score` needs of it."""

    @abstractmethod
    def _score(self, trial: Trial, fits: list[JobResult]) -> None: ...


def first_error(fits: Sequence[JobResult]) -> str | None:
    return next((fit.error for fit in fits if fit.error is not None), None)


def _rank(trial: Trial) -> tuple[float, int]:
    """Of candidates that differ only by rounding, the first wins."""
    return float(f"{trial.merit:.12g}"), -trial.number


def ranked(trials: Sequence[Trial]) -> list[Trial]:
    return sorted(trials, key=_rank, reverse=True)


class SupervisedTrials(Trials):
    def __init__(self, context: Context, config: ModelConfig, held_out: HeldOut, *, shown: bool) -> None:
        """The candidates of a search that is `shown` get training figures too."""
        super().__init__(context, config, held_out.folds)
        self._held_out, self._policy = held_out, ThresholdPolicy.of(context.spec, config.name)
        self._shown = shown and bool(config.space)
        # What to do beside a race's last round, given the leader, that round's jobs and whether it has no rival left.
        self.ahead: Callable[[Point, int, bool], Procedure[None]] | None = None

    def predictions(self, fits: list[JobResult]) -> Predictions:
        return _predictions(self._held_out, fits)

    def _job(self, job: Job, index: int) -> Job:
        return replace(job, train_rows=TRAIN_ROWS) if self._shown and index < _TRAIN_FOLDS else job

    def _score(self, trial: Trial, fits: list[JobResult]) -> None:
        self.score_on(self._held_out, trial, fits)

    def score_on(self, held_out: HeldOut, trial: Trial, fits: list[JobResult]) -> Predictions:
        """Gives the trial its figures from these folds. Returns its predictions, at its own threshold."""
        predictions = _predictions(held_out, fits)
        cutoff = self._policy.choose(predictions, self.context.metrics)
        predictions = cutoff.apply(predictions)
        trial.value, trial.reason = held_out.value(self.context.metric, predictions)
        trial.train = training_figure(self.context, fits, cutoff)
        return predictions


def _predictions(held_out: HeldOut, fits: Sequence[JobResult]) -> Predictions:
    return held_out.fold_by_fold(joined([fit.outputs[HELD_OUT] for fit in fits]))


def own_predictions(context: Context, fit: JobResult) -> Predictions:
    """A fit's answers for its own training rows."""
    return context.dataset.predictions(np.array(fit.train_rows), fit.outputs[TRAIN])


def training_figure(context: Context, fits: Sequence[JobResult], cutoff: Cutoff) -> float | None:
    own = (cutoff.apply(own_predictions(context, fit)) for fit in fits if TRAIN in fit.outputs)
    known = [value for predictions in own if (value := measure(context.metric, predictions).value) is not None]
    return float(np.mean(known)) if known else None
