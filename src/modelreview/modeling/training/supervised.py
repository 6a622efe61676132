"""A supervised model with a `type`: tuned without the test rows, and only then fitted for them."""

from dataclasses import dataclass, field, replace

import numpy as np

from modelreview.core.errors import InputError
from modelreview.core.plan import Fold
from modelreview.core.predictions import Output, Predictions, joined
from modelreview.core.wording import counted
from modelreview.modeling.context import Context, HeldOut, ReviewedModel, SearchSummary, model_predictions
from modelreview.modeling.execution.engine import Engine, Procedure, results_of, together
from modelreview.modeling.execution.jobs import HELD_OUT, TRAIN, Job, JobResult
from modelreview.modeling.predictors.inputs import offered_columns, unchecked_note
from modelreview.modeling.predictors.trained import TrainedPredictor
from modelreview.modeling.recipe import Recipe
from modelreview.modeling.training.description import fit_notes, origin
from modelreview.modeling.tuning.config import ModelConfig
from modelreview.modeling.tuning.search import search, summary
from modelreview.modeling.tuning.space import Point
from modelreview.modeling.tuning.thresholds import Cutoff, ThresholdPolicy
from modelreview.modeling.tuning.trials import TRAIN_ROWS, SupervisedTrials, own_predictions, training_figure
from modelreview.result.method import LearningPoint

LEARNING_SHARES = (0.1, 0.2, 0.4, 0.6, 0.8, 1)
LEARNING_FOLDS = 10
_FINAL_TRAIN_ROWS, _FINAL_TRAIN_ROWS_IF_SLOW = 20_000, 2_000
_OUTER_FOLDS_AT_ONCE = 32


@dataclass(frozen=True)
class Choice:
    """All that was settled on held-out training rows."""

    recipe: Recipe
    cutoff: Cutoff
    predictions: Predictions  # for the rows that tune and select, with labels
    value: float | None
    search: SearchSummary
    fits: list[JobResult]


@dataclass(frozen=True)
class Trainer:
    context: Context
    config: ModelConfig
    engine: Engine
    _fitted_ahead: dict[str, JobResult] = field(default_factory=dict, init=False)  # by the recipe's repr

    @property
    def policy(self) -> ThresholdPolicy:
        return ThresholdPolicy.of(self.context.spec, self.config.name)

    def choose(self) -> Procedure[Choice]:
        held_out = self.context.choosing
        assert held_out is not None
        choice = yield from self._choose_on(held_out, shown=True)
        if held_out.folds[0].inner and (self.config.space or self.policy.is_tuned):
            outputs: list[Output] = []
            for start in range(0, len(held_out.folds), _OUTER_FOLDS_AT_ONCE):
                folds = held_out.folds[start : start + _OUTER_FOLDS_AT_ONCE]
                outputs += yield from together([self._outer(fold) for fold in folds])
            nested = held_out.fold_by_fold(joined(outputs))
            choice = replace(choice, predictions=nested, value=held_out.value(self.context.metric, nested)[0])
        return choice

    def _choose_on(self, held_out: HeldOut, *, shown: bool) -> Procedure[Choice]:
        trials = SupervisedTrials(self.context, self.config, held_out, shown=shown)
        trials.ahead = self._on_a_spare_core if shown else None
        searched = yield from search(trials)
        predictions = trials.predictions(trials.best_fits)
        cutoff = self.policy.choose(predictions, self.context.metrics)
        recipe, tuned = self.config.recipe(searched.best.point), summary(trials, searched, self.context.part)
        return Choice(recipe, cutoff, cutoff.apply(predictions), searched.best.value, tuned, trials.best_fits)

    def _outer(self, fold: Fold) -> Procedure[Output]:
        """The whole choice, threshold and all, made again without this fold's held-out rows."""
        choice = yield from self._choose_on(HeldOut(self.context.dataset, fold.inner), shown=False)
        fit = yield from self._fit(Job([choice.recipe], [Fold(fold.train, fold.held_out)]))
        p = choice.cutoff.apply(self.context.dataset.predictions(fold.held_out, fit.outputs[HELD_OUT]))
        return Output(p.predicted, p.score, p.is_probability)

    def _fit(self, job: Job) -> Procedure[JobResult]:
        (fit,) = yield from results_of([job])
        if fit.error is not None:
            message = f"it could not be fitted: {fit.error}. Change its parameters or its preprocessing."
            raise InputError.at(self.config.key, message)
        return fit

    def final_job(self, recipe: Recipe) -> Job:
        rows = _FINAL_TRAIN_ROWS_IF_SLOW if recipe.family.consults_rows else _FINAL_TRAIN_ROWS
        return Job([recipe], [Fold(self.context.plan.train, self.context.plan.test)], train_rows=rows, final=True)

    def fit_ahead(self, point: Point) -> Procedure[None]:
        """The final fit, beside the folds. It is looked at only if they choose this point."""
        recipe = self.config.recipe(point)
        (self._fitted_ahead[repr(recipe)],) = yield from results_of([self.final_job(recipe)])

    def _on_a_spare_core(self, point: Point, jobs: int, is_sure: bool) -> Procedure[None]:
        if is_sure or jobs % self.engine.cores:
            yield from self.fit_ahead(point)

    def finish(self, choice: Choice, *, selected: bool) -> Procedure[ReviewedModel]:
        context, job = self.context, self.final_job(choice.recipe)
        fitted = self._fitted_ahead.get(repr(choice.recipe))
        self._fitted_ahead.clear()
        final = fitted if fitted and fitted.error is None else (yield from self._fit(job))
        if not selected:
            final.pipeline = None
        wants_curve = selected and context.spec.diagnostics.learning_curve
        curve = (yield from self._learning_curve(choice)) if wants_curve else []
        parts = {"train": own_predictions(context, final)}
        if HELD_OUT in final.outputs:
            parts["test"] = context.dataset.predictions(context.plan.test, final.outputs[HELD_OUT])
        notes = fit_notes([*choice.fits, final]) + self.policy.notes(choice.cutoff, final.outputs[TRAIN])
        if self.config.raw:
            notes += unchecked_note(context.dataset, offered_columns(context.spec, context.dataset))
        if (rows := len(final.train_rows)) < len(context.plan.train):
            notes.append(f"Its training figures are from a seeded sample of {counted(rows, 'row')}.")
        predictions = model_predictions(choice.cutoff, parts, final.outputs)
        # Its held-out rows have their labels already, which in nested folds come from each fold's own threshold.
        if context.part == "cv":
            predictions = replace(predictions, cv=choice.predictions)
        else:
            predictions = replace(predictions, validation=choice.predictions)
        return ReviewedModel(
            origin(context.dataset, self.config, choice.recipe, notes, final.outputs[TRAIN]),
            predictions,
            self.policy.described(choice.cutoff, context.part),
            choice.search,
            TrainedPredictor(self.engine.workload, job, final, self.engine.cache, self.engine.cores)
            if selected
            else None,
            curve,
        )

    def _learning_curve(self, choice: Choice) -> Procedure[list[LearningPoint]]:
        context, whole = self.context, self.context.choosing
        assert whole is not None
        folds = whole.folds if len(whole.folds) == len(whole.rows) else whole.folds[:LEARNING_FOLDS]
        held_out = whole if folds is whole.folds else HeldOut(context.dataset, folds)
        batches = [folds] if len(folds) > LEARNING_FOLDS else [[fold] for fold in folds]
        by_share = yield from together(
            [
                results_of([Job([choice.recipe], batch, share, TRAIN_ROWS) for batch in batches])
                for share in LEARNING_SHARES
            ]
        )
        rows, points = np.mean([len(fold.train) for fold in folds]), {}
        for share, fits in zip(LEARNING_SHARES, by_share, strict=True):
            if all(fit.error is None for fit in fits):  # too few rows are no fault of the model's
                answers = held_out.fold_by_fold(joined([fit.outputs[HELD_OUT] for fit in fits]))
                value = held_out.value(context.metric, choice.cutoff.apply(answers))[0]
                count, train = max(round(rows * share), 1), training_figure(context, fits, choice.cutoff)
                points[count] = LearningPoint(rows=count, train=train, held_out=value)
        return list(points.values())
