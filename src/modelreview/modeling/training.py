"""All the models with a `type`, side by side on the same cores. Only a review that has some loads this."""

from collections.abc import Mapping
from typing import Any

from modelreview.core.errors import InputError
from modelreview.core.progress import Progress
from modelreview.modeling.clustering import clustered
from modelreview.modeling.context import Context, Reviewed
from modelreview.modeling.execution.engine import started
from modelreview.modeling.execution.procedure import Procedure, outcomes_of, together
from modelreview.modeling.execution.settings import Settings
from modelreview.modeling.execution.workload import Workload
from modelreview.modeling.features import workload_of
from modelreview.modeling.imports import estimator_class, is_trusted
from modelreview.modeling.predictors.trained import Trained
from modelreview.modeling.tuning.config import Blueprint
from modelreview.modeling.tuning.counting import fits_of


def train_models(
    context: Context, blueprints: list[Blueprint], settings: Settings, progress: Progress
) -> tuple[dict[str, Reviewed], str]:
    """The models, and the name of the selected one."""
    spec, paths = context.spec, sorted({blueprint.path for blueprint in blueprints})
    progress.stage("Fitting the models", sum(fits_of(spec, b, context.plan) for b in blueprints))
    for path in paths:  # before any thread starts, and before the libraries' own threads are capped
        estimator_class(path)
    workload = workload_of(context.dataset, spec.seed, None if all(map(is_trusted, paths)) else str(spec.folder))
    with started(workload, paths, settings, progress) as engine:
        procedure = _clusterings if spec.task == "clustering" else _supervised
        return engine.complete(procedure(context, blueprints, workload))


def _clusterings(
    context: Context, blueprints: list[Blueprint], workload: Workload
) -> Procedure[tuple[dict[str, Reviewed], str]]:
    done = yield from together([clustered(context, blueprint, workload) for blueprint in blueprints])
    by_name = {blueprint.name: entry for blueprint, entry in zip(blueprints, done, strict=True)}
    selected = _select(context, {name: value for name, (_, value) in by_name.items()})
    return {name: reviewed for name, (reviewed, _) in by_name.items()}, selected


def _supervised(
    context: Context, blueprints: list[Blueprint], workload: Workload
) -> Procedure[tuple[dict[str, Reviewed], str]]:
    spec = context.spec
    models = {blueprint.name: Trained(context, blueprint, workload) for blueprint in blueprints}
    # With nothing to tune, the final fit can fill a core beside the folds, unless it must wait to hear if it won.
    certain = spec.select or (blueprints[0].name if len(models) == 1 else None)
    ahead = {
        name: model.final_job(model.blueprint.recipe({}), selected=name == certain)
        for name, model in models.items()
        if not model.blueprint.space and (certain or not spec.diagnostics.importance)
    }
    first: list[Procedure[Any]] = [outcomes_of(list(ahead.values())), *(model.choose() for model in models.values())]
    outcomes, *chosen = yield from together(first)
    fitted, choices = dict(zip(ahead, outcomes, strict=True)), dict(zip(models, chosen, strict=True))
    selected = _select(context, {name: choice.value for name, choice in choices.items()})
    done = yield from together(
        [m.finish(choices[name], selected=name == selected, fitted=fitted.get(name)) for name, m in models.items()]
    )
    return dict(zip(models, done, strict=True)), selected


def _select(context: Context, values: Mapping[str, float | None]) -> str:
    if context.spec.select or len(values) == 1:
        return context.spec.select or next(iter(values))
    merits = {name: context.metric.merit(value) for name, value in values.items() if value is not None}
    if not merits:
        message = f"{context.metric.name} has no value for any model, so it cannot select one."
        raise InputError.at(("metric",), f"{message} Choose another metric, or name a model in 'select'.")
    return max(merits, key=lambda name: merits[name])
