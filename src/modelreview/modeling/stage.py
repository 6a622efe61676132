"""From a plan to every model's predictions."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from modelreview.core.dataset import Dataset
from modelreview.core.errors import InputError
from modelreview.core.names import BASELINE
from modelreview.core.plan import SplitPlan
from modelreview.core.predictions import ModelPredictions
from modelreview.core.progress import Progress
from modelreview.metrics.definition import Metric
from modelreview.modeling.context import Context, Reviewed
from modelreview.modeling.execution.settings import Settings
from modelreview.modeling.predictors.baseline import baseline
from modelreview.modeling.predictors.supplied import column_model
from modelreview.modeling.tuning.thresholds import Cutter
from modelreview.result.models import ModelResult
from modelreview.spec.root import Spec

SelectedBy = Literal["spec", "cv", "validation", "all", "first", "only"]

# What trains or loads a model is imported where it is needed, so that a review of columns starts sooner.


@dataclass(frozen=True)
class Fitted:
    models: dict[str, ModelResult]  # in the spec's order, and the baseline last
    predictions: dict[str, ModelPredictions]
    selected: str
    selected_by: SelectedBy


def count_fits(spec: Spec, dataset: Dataset, plan: SplitPlan) -> dict[str, int]:
    counts = dict.fromkeys(spec.models, 0)
    if spec.trains:
        from modelreview.modeling.trainable import laid_out
        from modelreview.modeling.tuning.counting import fits_of

        for name in _trained(spec):
            counts[name] = fits_of(spec, laid_out(spec, name, dataset, plan, trust=False)[0], plan)
    return counts


def fit_models(
    spec: Spec,
    dataset: Dataset,
    plan: SplitPlan,
    metrics: Mapping[str, Metric],
    metric: Metric,
    settings: Settings,
    progress: Progress,
) -> Fitted:
    context = Context(spec, dataset, plan, metrics, metric)
    selected = spec.select or (None if spec.trains else next(iter(spec.models)))
    done: dict[str, Reviewed] = {}
    for name, model in spec.models.items():  # the quick ones first, so that their faults are told early
        if model.source == "column":
            done[name] = column_model(context, name)
        elif model.source == "file":
            from modelreview.modeling.predictors.loaded import loaded_model

            done[name] = loaded_model(context, name, selected=name == selected, trust=settings.trust)
    if spec.trains:
        from modelreview.modeling.trainable import laid_out
        from modelreview.modeling.training import train_models

        blueprints = [laid_out(spec, name, dataset, plan, trust=settings.trust)[0] for name in _trained(spec)]
        trained, selected = train_models(context, blueprints, settings, progress)
        done |= trained
    elif settings.cluster:
        progress.warn("No model is trained here, so the cluster has nothing to do.")
    assert selected is not None
    if shortfall := done[selected].shortfall:
        raise InputError.at(Cutter.of(spec, selected).key, f"for '{selected}', {shortfall}. Lower the floor.")
    ordered = {name: done[name] for name in spec.models}
    if spec.task != "clustering":
        ordered[BASELINE] = baseline(context, selected)
    return Fitted(
        {name: reviewed.result for name, reviewed in ordered.items()},
        {name: reviewed.predictions for name, reviewed in ordered.items()},
        selected,
        _selected_by(context),
    )


def _trained(spec: Spec) -> list[str]:
    return [name for name, model in spec.models.items() if model.type]


def _selected_by(context: Context) -> SelectedBy:
    spec = context.spec
    if spec.select or len(spec.models) == 1:
        return "spec" if spec.select else "only"
    return "all" if spec.task == "clustering" else context.part if spec.trains else "first"
