"""A clustering model: every candidate divides all the rows, and the best division is kept."""

from dataclasses import replace

import numpy as np

from modelreview.core.plan import Fold
from modelreview.core.predictions import Clusters, ModelPredictions, Output
from modelreview.modeling.context import Context, ReviewedModel
from modelreview.modeling.execution.engine import Engine, Procedure
from modelreview.modeling.execution.jobs import HELD_OUT, Job, JobResult
from modelreview.modeling.predictors.trained import TrainedPredictor
from modelreview.modeling.training.description import fit_notes, origin
from modelreview.modeling.tuning.config import ModelConfig
from modelreview.modeling.tuning.search import search, summary
from modelreview.modeling.tuning.trials import Trial, Trials
from modelreview.result.clusters import ElbowPoint

_COUNTS = ("n_clusters", "n_components")


class _ClusteringTrials(Trials):
    def _job(self, job: Job, index: int) -> Job:
        elbow = ("inertia", "silhouette") if set(_COUNTS) & set(self.config.space) else ()
        return replace(job, figures=(self.context.metric.name, *elbow))

    def _score(self, trial: Trial, fits: list[JobResult]) -> None:
        trial.figures = fits[0].figures
        trial.value, trial.reason = trial.figures[self.context.metric.name], self.context.metric.undefined


def clustered(context: Context, config: ModelConfig, engine: Engine) -> Procedure[tuple[ReviewedModel, float | None]]:
    """The model, and its figure."""
    rows = np.arange(len(context.dataset))
    trials = _ClusteringTrials(context, config, [Fold(rows, rows[:0])])
    searched = yield from search(trials)
    recipe, labels = config.recipe(searched.best.point), trials.best_fits[0].outputs[HELD_OUT].predicted
    assert labels is not None and recipe.steps is not None
    matrix = engine.workload.prepared(recipe.steps, trials.folds[0]).train
    return ReviewedModel(
        origin(context.dataset, config, recipe, fit_notes(trials.best_fits), Output()),
        ModelPredictions(clusters=Clusters(labels, matrix, context.dataset.target)),
        search=summary(trials, searched, "all"),
        predictor=TrainedPredictor(engine.workload, Job([recipe], trials.folds, final=True), JobResult(), None),
        elbow=_elbow(trials, searched.best),
    ), searched.best.value


def _elbow(trials: Trials, best: Trial) -> list[ElbowPoint]:
    """The candidates that differ from the best in the number of clusters alone."""
    count = next((name for name in _COUNTS if name in best.point), None)
    if count is None:
        return []
    points = [
        ElbowPoint(clusters=t.point[count], inertia=t.figures["inertia"], silhouette=t.figures["silhouette"])
        for t in trials.tried.values()
        if t.error is None and type(t.point[count]) is int and t.point | {count: best.point[count]} == best.point
    ]
    return sorted(points, key=lambda point: point.clusters)
