"""A supervised model with a `type`: tuned without the test rows, and only then fitted for them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from modelreview.core.errors import InputError
from modelreview.core.plan import Fold
from modelreview.core.predictions import ModelPredictions, Output, Predictions
from modelreview.metrics.measure import measure
from modelreview.modeling.context import Context, HeldOut, Reviewed
from modelreview.modeling.execution.jobs import HELD_OUT, SHUFFLED, Job, Outcome
from modelreview.modeling.execution.procedure import Procedure, outcomes_of, together
from modelreview.modeling.execution.workload import LABELLED, Workload
from modelreview.modeling.inspection.importance import drivers, shuffling_for
from modelreview.modeling.outputs import joined
from modelreview.modeling.preprocess import in_words
from modelreview.modeling.recipe import Recipe
from modelreview.modeling.tuning.config import Blueprint
from modelreview.modeling.tuning.search import described, search
from modelreview.modeling.tuning.thresholds import Cut, Cutter
from modelreview.modeling.tuning.trials import TRAIN_ROWS, SupervisedTrials, mean_of, own_predictions
from modelreview.result.method import LearningPoint, Origin
from modelreview.result.models import ModelResult

LEARNING_SHARES = (0.1, 0.2, 0.4, 0.6, 0.8, 1)
LEARNING_FOLDS = 10
_FINAL_TRAIN_ROWS, _FINAL_TRAIN_ROWS_IF_SLOW = 20_000, 2_000
_OUTER_FOLDS_AT_ONCE = 32


@dataclass(frozen=True)
class Choice:
    """All that was settled on held-out training rows."""

    recipe: Recipe
    cut: Cut
    predictions: Predictions  # for the rows that tune and select, with labels
    value: float | None
    fields: dict[str, Any]  # of the ModelResult
    outcomes: list[Outcome]


@dataclass(frozen=True)
class Trained:
    context: Context
    blueprint: Blueprint
    workload: Workload

    @property
    def cutter(self) -> Cutter:
        return Cutter.of(self.context.spec, self.blueprint.name)

    def choose(self) -> Procedure[Choice]:
        held_out = self.context.choosing
        assert held_out is not None
        choice = yield from self._choose_on(held_out, shown=True)
        if held_out.folds[0].inner and (self.blueprint.space or self.cutter.is_tuned):
            outputs: list[Output] = []
            for start in range(0, len(held_out.folds), _OUTER_FOLDS_AT_ONCE):
                folds = held_out.folds[start : start + _OUTER_FOLDS_AT_ONCE]
                outputs += yield from together([self._outer(fold) for fold in folds])
            nested = held_out.fold_by_fold(joined(outputs))
            choice = replace(choice, predictions=nested, value=held_out.value(self.context.metric, nested)[0])
        return choice

    def _choose_on(self, held_out: HeldOut, *, shown: bool) -> Procedure[Choice]:
        trials = SupervisedTrials(self.context, self.blueprint, held_out, shown=shown)
        searched = yield from search(trials)
        predictions = trials.predictions(trials.best_outcomes)
        cut = self.cutter.choose(predictions, self.context.metrics)
        recipe, fields = self.blueprint.recipe(searched.best.point), described(trials, searched, self.context.part)
        return Choice(recipe, cut, cut.apply(predictions), searched.best.value, fields, trials.best_outcomes)

    def _outer(self, fold: Fold) -> Procedure[Output]:
        """The whole choice, threshold and all, made again without this fold's held-out rows."""
        choice = yield from self._choose_on(HeldOut(self.context.dataset, fold.inner), shown=False)
        outcome = yield from self._fit(Job([choice.recipe], [Fold(fold.train, fold.held_out)]))
        p = choice.cut.apply(self.context.dataset.predictions(fold.held_out, outcome.outputs[HELD_OUT]))
        return Output(p.predicted, p.score, p.is_probability)

    def _fit(self, job: Job) -> Procedure[Outcome]:
        (outcome,) = yield from outcomes_of([job])
        if outcome.error is not None:
            message = f"it could not be fitted: {outcome.error}. Change its parameters or its preprocessing."
            raise InputError.at(self.blueprint.key, message)
        return outcome

    def final_job(self, recipe: Recipe, *, selected: bool) -> Job:
        plan, slow = self.context.plan, recipe.family.consults_rows
        products = len(plan.train) * (self.workload.width + 100) if slow else 0
        return Job(
            [recipe],
            [Fold(plan.train, plan.test)],
            train_rows=_FINAL_TRAIN_ROWS_IF_SLOW if slow else _FINAL_TRAIN_ROWS,
            sides=tuple(name for name in self.workload.matrices if name != LABELLED),
            shuffling=shuffling_for(self.context, len(self.context.dataset.features), products) if selected else None,
        )

    def finish(self, choice: Choice, *, selected: bool, fitted: Outcome | None = None) -> Procedure[Reviewed]:
        """`fitted` is the outcome of `final_job`, where that could be done ahead."""
        context, cut, job = self.context, choice.cut, self.final_job(choice.recipe, selected=selected)
        final = fitted if fitted and fitted.error is None else (yield from self._fit(job))
        fields = dict(choice.fields)
        if job.shuffling:
            names = [context.dataset.features[feature] for feature in final.shuffled]
            fields["drivers"] = drivers(context, job.shuffling, names, final.outputs[SHUFFLED], cut)
        if selected and context.spec.diagnostics.learning_curve:
            fields["learning_curve"] = yield from self._learning_curve(choice)
        train, tested = own_predictions(context, final), final.outputs.get(HELD_OUT)
        notes = fit_notes(context, [*choice.outcomes, final]) + self.cutter.notes(cut, train)
        if len(train) < len(context.plan.train):
            notes.append(f"Its training figures are from a seeded sample of {len(train):,} rows.")
        result = ModelResult(
            origin=origin(context, self.blueprint, choice.recipe, notes, train),
            threshold=self.cutter.shown(cut),
            threshold_choice=self.cutter.described(cut, context.part),
            **fields,
        )
        held_out: dict[str, Any] = {context.part: choice.predictions}
        return Reviewed(
            result,
            ModelPredictions(
                train=cut.apply(train),
                test=cut.apply(context.dataset.predictions(context.plan.test, tested)) if tested else None,
                unlabelled=final.outputs.get("unlabelled"),
                reference=final.outputs.get("reference"),
                **held_out,
            ),
            cut.shortfall,
        )

    def _learning_curve(self, choice: Choice) -> Procedure[list[LearningPoint]]:
        context, whole = self.context, self.context.choosing
        assert whole is not None
        folds = whole.folds if len(whole.folds) == len(whole.rows) else whole.folds[:LEARNING_FOLDS]
        held_out = whole if folds is whole.folds else HeldOut(context.dataset, folds)
        batches = [folds] if len(folds) > LEARNING_FOLDS else [[fold] for fold in folds]
        by_share = yield from together(
            [
                outcomes_of([Job([choice.recipe], batch, share, TRAIN_ROWS) for batch in batches])
                for share in LEARNING_SHARES
            ]
        )
        rows, points = np.mean([len(fold.train) for fold in folds]), {}
        for share, outcomes in zip(LEARNING_SHARES, by_share, strict=True):
            if all(outcome.error is None for outcome in outcomes):  # too few rows are no fault of the model's
                answers = held_out.fold_by_fold(joined([outcome.outputs[HELD_OUT] for outcome in outcomes]))
                own = [choice.cut.apply(own_predictions(context, outcome)) for outcome in outcomes]
                count = max(round(rows * share), 1)
                points[count] = LearningPoint(
                    rows=count,
                    train=mean_of([measure(context.metric, p).value for p in own]),
                    held_out=held_out.value(context.metric, choice.cut.apply(answers))[0],
                )
        return list(points.values())


def fit_notes(context: Context, outcomes: Sequence[Outcome]) -> list[str]:
    notes = []
    if unconverged := sum(outcome.unconverged for outcome in outcomes):
        notes.append(f"{unconverged:,} of its fits stopped at max_iter before converging. A higher max_iter may help.")
    for feature, count in Counter(feature for outcome in outcomes for feature in outcome.empty).most_common(10):
        name = context.dataset.features[feature]
        notes.append(f"The column '{name}' was empty in the training rows of {count:,} of its fits, which left it out.")
    return notes


def origin(
    context: Context, blueprint: Blueprint, recipe: Recipe, notes: list[str], answers: Predictions | None = None
) -> Origin:
    dataset = context.dataset
    kinds = {name: dataset.kind(name) for name in dataset.features}
    scored = answers is not None and answers.score is not None
    return Origin(
        source="trained",
        type=blueprint.model.type,
        description=blueprint.family.label,
        preprocessing=in_words(
            recipe.steps,
            numbers="number" in kinds.values(),
            categories="category" in kinds.values(),
            dates="date" in kinds.values(),
            gaps=any(kind != "category" and dataset.table[name].has_nulls() for name, kind in kinds.items()),
        ),
        score=("probability" if answers and answers.is_probability else "score") if scored else None,
        notes=notes,
    )
