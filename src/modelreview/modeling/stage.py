"""From a plan to every model's predictions.

What trains or loads a model is imported where it is needed, so that a review of columns needs no scikit-learn.
"""

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import Literal

from modelreview.core.dataset import Dataset
from modelreview.core.errors import InputError
from modelreview.core.names import BASELINE
from modelreview.core.plan import SplitPlan
from modelreview.core.predictions import ModelPredictions
from modelreview.core.progress import Progress
from modelreview.metrics.definition import Metric
from modelreview.modeling.context import Context, ReviewedModel, Settings
from modelreview.modeling.inspection.diagnostics import inspected
from modelreview.modeling.inspection.shapley import shap_library
from modelreview.modeling.predictors.baseline import baseline
from modelreview.modeling.predictors.interface import Predictor
from modelreview.modeling.predictors.supplied import column_model
from modelreview.modeling.tuning.budget import budgets_as_shares
from modelreview.modeling.tuning.thresholds import Cutoff, ThresholdPolicy
from modelreview.modeling.user_code import code_hashes, module_files
from modelreview.result.models import FitResult
from modelreview.spec.root import Spec

SelectedBy = Literal["spec", "cv", "validation", "all", "first", "only"]


@dataclass(frozen=True)
class Fitted:
    models: dict[str, FitResult]  # in the spec's order, and the baseline last
    predictions: dict[str, ModelPredictions]
    selected: str
    selected_by: SelectedBy
    predictor: Predictor | None  # the selected model, unless it is a column. It never enters the Result.
    cutoff: Cutoff  # the selected model's
    code: dict[str, str]  # the user's Python files that the models rest on, to their SHA-256
    packages: set[str]  # that the parts of models from elsewhere come from


def count_fits(spec: Spec, dataset: Dataset, plan: SplitPlan) -> dict[str, int]:
    counts = dict.fromkeys(spec.models, 0)
    if spec.trains:
        from modelreview.modeling.training.requirements import fits_of, model_configs

        counts |= {c.name: fits_of(spec, c, plan) for c in model_configs(spec, dataset, plan, trust=False)}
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
    if spec.diagnostics.shap:
        shap_library()  # a missing extra is told before any fit
    with ExitStack() as stack:
        return _fitted(
            Context(budgets_as_shares(spec, plan), dataset, plan, metrics, metric), settings, progress, stack
        )


def _fitted(context: Context, settings: Settings, progress: Progress, stack: ExitStack) -> Fitted:
    spec, modules = context.spec, {}
    stated = {name for name in spec.models if ThresholdPolicy.of(spec, name).stated is not None}
    selected = spec.select or next(iter(spec.models))
    done: dict[str, ReviewedModel] = {}
    for name, model in spec.models.items():  # the quick ones first, so that their faults are told early
        if model.source == "column":
            done[name] = column_model(context, name)
        elif model.source == "file":
            from modelreview.modeling.outputs import on_one_core
            from modelreview.modeling.predictors.saved import SavedPredictor, opened, saved_model

            estimator = opened(name, model, trust=settings.trust)
            if model.python:
                stack.callback(estimator.close)
            predictor = SavedPredictor(spec, name, context.dataset, estimator)
            with on_one_core():
                context = _with_threshold(context, name, None if name in stated else predictor.own_threshold())
            done[name], modules[name] = saved_model(context, name, predictor), predictor.profile.modules
        elif model.brings_pipeline and name not in stated and context.dataset.task == "binary":
            from modelreview.modeling.predictors.own_threshold import unfitted_threshold
            from modelreview.modeling.templates import template_of

            estimator = template_of(model, ("models", name)).estimator
            context = _with_threshold(context, name, unfitted_threshold(name, estimator, context.dataset))
    if spec.trains:
        from modelreview.modeling.training.selection import train_models

        trained, selected = train_models(context, settings, progress)
        done |= trained
    elif settings.cluster:
        progress.warn("No model is trained here, so the cluster has nothing to do.")
    if shortfall := done[selected].cutoff.shortfall:
        raise InputError.at(ThresholdPolicy.of(spec, selected).key, f"for '{selected}', {shortfall}. Lower the floor.")
    ordered = {n: replace(done[n], cutoff=done[n].cutoff.on(done[n].predictions.test)) for n in spec.models}
    if spec.task != "clustering":
        ordered[BASELINE] = baseline(context, selected)
    return Fitted(
        {name: _result(context, model, selected=name == selected) for name, model in ordered.items()},
        {name: model.predictions for name, model in ordered.items()},
        selected,
        _selected_by(context),
        done[selected].predictor,
        ordered[selected].cutoff,
        _code(spec, modules),
        {module.partition(".")[0] for name in modules if not spec.models[name].python for module in modules[name]},
    )


def _with_threshold(context: Context, name: str, threshold: float | None) -> Context:
    """A model's own threshold counts as if the spec stated it."""
    if threshold is None:
        return context
    models = context.spec.models | {name: context.spec.models[name].model_copy(update={"threshold": threshold})}
    return replace(context, spec=context.spec.model_copy(update={"models": models}))


def _code(spec: Spec, modules: Mapping[str, list[str]]) -> dict[str, str]:
    hashes: dict[str, str] = {}
    for name, model in spec.models.items():
        files = module_files([*modules.get(name, ()), *(path.rpartition(".")[0] for path in model.own_types)])
        hashes |= code_hashes([*files, *filter(None, [model.factory_file])], model.folder)
    return hashes


def _result(context: Context, model: ReviewedModel, *, selected: bool) -> FitResult:
    return FitResult(
        origin=model.origin,
        params=model.search.params,
        threshold=model.cutoff.shown,
        threshold_choice=model.cutoff.choice,
        candidates=model.search.candidates,
        tuning=model.search.tuning,
        learning_curve=model.learning_curve,
        elbow=model.elbow,
        **(inspected(context, model) if selected else {}),
    )


def _selected_by(context: Context) -> SelectedBy:
    spec = context.spec
    if spec.select or len(spec.models) == 1:
        return "spec" if spec.select else "only"
    return "all" if spec.task == "clustering" else context.part if spec.trains else "first"
