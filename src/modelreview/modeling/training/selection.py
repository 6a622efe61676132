"""All the models with a `type`, side by side on the same cores, and the choice among them."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from joblib import cpu_count

from modelreview.core.errors import InputError
from modelreview.core.progress import Progress
from modelreview.modeling.context import Context, ReviewedModel, Settings
from modelreview.modeling.execution.engine import Engine, Procedure, started, together
from modelreview.modeling.execution.workload import Workload
from modelreview.modeling.predictors.inputs import offered_frames, own_labels
from modelreview.modeling.training.clustering import clustered
from modelreview.modeling.training.memory import fit_bytes, spare_bytes
from modelreview.modeling.training.requirements import fits_of, model_configs
from modelreview.modeling.training.supervised import Trainer
from modelreview.modeling.tuning.config import ModelConfig

Selection = tuple[dict[str, ReviewedModel], str]  # the models, and the name of the selected one


def train_models(context: Context, settings: Settings, progress: Progress) -> Selection:
    spec = context.spec
    configs = model_configs(spec, context.dataset, context.plan, trust=settings.trust)
    paths = sorted({path for config in configs for path in config.recipe({}).paths})
    progress.stage("Fitting the models", sum(fits_of(spec, config, context.plan) for config in configs))
    folder = next((str(c.model.folder) for c in configs if c.model.own_types or c.model.factory), None)
    raw = offered_frames(spec, context.dataset) if any(config.raw for config in configs) else {}
    workload = Workload.of(context.dataset, spec.seed, folder, raw)
    if (labels := own_labels(spec, context.dataset)) is not None:
        workload = replace(workload, labels=labels)
    steps = [config.recipe({}).steps for config in configs]
    workload = replace(workload, reuses=any(config.space for config in configs) or len(set(steps)) < len(steps))
    if not settings.cluster:  # as many fits at a time as the memory holds
        need = max(fit_bytes(config, len(context.plan.train) or len(context.dataset)) for config in configs)
        settings = replace(settings, jobs=max(min(settings.jobs or cpu_count(), spare_bytes() // need), 1))
    with started(workload, paths, settings, progress) as engine:
        procedure = _clusterings if spec.task == "clustering" else _supervised
        return engine.complete(procedure(context, configs, engine))


def _clusterings(context: Context, configs: list[ModelConfig], engine: Engine) -> Procedure[Selection]:
    done = yield from together([clustered(context, config, engine) for config in configs])
    by_name = {config.name: entry for config, entry in zip(configs, done, strict=True)}
    selected = _select(context, {name: value for name, (_, value) in by_name.items()})
    return {name: reviewed for name, (reviewed, _) in by_name.items()}, selected


def _supervised(context: Context, configs: list[ModelConfig], engine: Engine) -> Procedure[Selection]:
    trainers = {config.name: Trainer(context, config, engine) for config in configs}
    # With nothing to tune, the final fit can fill a core beside the folds.
    ahead: list[Procedure[Any]] = [t.fit_ahead({}) for t in trainers.values() if not t.config.space]
    chosen = yield from together([*ahead, *(t.choose() for t in trainers.values())])
    choices = dict(zip(trainers, chosen[len(ahead) :], strict=True))
    selected = _select(context, {name: choice.value for name, choice in choices.items()})
    done = yield from together([t.finish(choices[name], selected=name == selected) for name, t in trainers.items()])
    return dict(zip(trainers, done, strict=True)), selected


def _select(context: Context, values: Mapping[str, float | None]) -> str:
    if context.spec.select or len(values) == 1:
        return context.spec.select or next(iter(values))
    merits = {name: context.metric.merit(value) for name, value in values.items() if value is not None}
    if not merits:
        message = f"{context.metric.name} has no value for any model, so it cannot select one."
        raise InputError.at(("metric",), f"{message} Choose another metric, or name a model in 'select'.")
    return max(merits, key=lambda name: merits[name])
