"""A clustering model: every candidate divides all the rows, and the best division is kept."""

from dataclasses import replace

import numpy as np

from modelreview.core.plan import Fold
from modelreview.core.predictions import Clusters, ModelPredictions
from modelreview.modeling.context import Context, Reviewed
from modelreview.modeling.execution.jobs import HELD_OUT, Job, Outcome
from modelreview.modeling.execution.procedure import Procedure
from modelreview.modeling.execution.workload import Workload
from modelreview.modeling.predictors.trained import fit_notes, origin
from modelreview.modeling.tuning.config import Blueprint
from modelreview.modeling.tuning.search import described, search
from modelreview.modeling.tuning.trials import Trial, Trials
from modelreview.result.clusters import ElbowPoint
from modelreview.result.models import ModelResult

_COUNTS = ("n_clusters", "n_components")


class _ClusteringTrials(Trials):
    def _job(self, job: Job, index: int) -> Job:
        elbow = ("inertia", "silhouette") if set(_COUNTS) & set(self.blueprint.space) else ()
        return replace(job, figures=(self.context.metric.name, *elbow))

    def _score(self, trial: Trial, outcomes: list[Outcome]) -> None:
        trial.figures = outcomes[0].figures
        trial.value, trial.reason = trial.figures[self.context.metric.name], self.context.metric.undefined


def clustered(context: Context, blueprint: Blueprint, workload: Workload) -> Procedure[tuple[Reviewed, float | None]]:
    """The model, and its figure."""
    rows = np.arange(len(context.dataset))
    trials = _ClusteringTrials(context, blueprint, [Fold(rows, rows[:0])])
    searched = yield from search(trials)
    recipe, labels = blueprint.recipe(searched.best.point), trials.best_outcomes[0].outputs[HELD_OUT].predicted
    assert labels is not None
    result = ModelResult(
        origin=origin(context, blueprint, recipe, fit_notes(context, trials.best_outcomes)),
        elbow=_elbow(trials, searched.best),
        **described(trials, searched, "all"),
    )
    clusters = Clusters(labels, workload.prepared(recipe.steps, rows)[1], context.dataset.target)
    return Reviewed(result, ModelPredictions(clusters=clusters)), searched.best.value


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
