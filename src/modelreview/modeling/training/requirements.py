"""Whether a model with a `type` can be trained as the spec says, and in how many fits."""

import inspect
from collections.abc import Iterator
from typing import Any

import numpy as np
from pydantic import ValidationError

from modelreview.core.dataset import Dataset
from modelreview.core.errors import Problem, did_you_mean, import_extra
from modelreview.core.limits import MAX_CANDIDATES, MAX_FITS
from modelreview.core.plan import SplitPlan
from modelreview.core.wording import counted
from modelreview.families.table import FAMILIES
from modelreview.modeling.context import choosing_folds
from modelreview.modeling.imports import default_parameters, estimator_class, is_trusted, look_in
from modelreview.modeling.templates import template_of
from modelreview.modeling.training.memory import fit_bytes, matrix_bytes, spare_bytes, widest_recipes
from modelreview.modeling.training.supervised import LEARNING_FOLDS, LEARNING_SHARES
from modelreview.modeling.tuning.config import STEP, ModelConfig, estimator_path, model_config
from modelreview.modeling.tuning.search import first_candidates, halving_rounds
from modelreview.modeling.tuning.thresholds import ThresholdPolicy
from modelreview.spec.models import is_parameter
from modelreview.spec.root import Spec

_TASKS = {"classifier": "classification", "regressor": "regression", "clusterer": "clustering"}
_MOST_TERMS = 100_000
_SET_BY_THE_REVIEW = {"decision_function_shape": "ovr"}


def model_configs(spec: Spec, dataset: Dataset, plan: SplitPlan, *, trust: bool) -> list[ModelConfig]:
    return [
        _configured(spec, name, dataset, plan, trust=trust)[0]
        for name, m in spec.models.items()
        if m.source == "trained"
    ]


def _configured(spec: Spec, name: str, dataset: Dataset, plan: SplitPlan, *, trust: bool) -> tuple[ModelConfig, Any]:
    """The config, and the estimator's class where it may be imported."""
    model = spec.models[name]
    key, template = ("models", name), None
    estimator: Any = None
    if trust and model.own_types:
        look_in(model.folder)
    for nested in model.nested:
        if "." in nested["type"] and (trust or is_trusted(nested["type"])):
            estimator_class(nested["type"], key)
    if model.estimator or (model.factory and trust):
        template = template_of(model, key)
        estimator = type(template.last_step[1])
    elif model.type and (trust or is_trusted(estimator_path(spec, model))):
        estimator = estimator_class(estimator_path(spec, model), (*key, "type"))
    defaults = None
    if estimator and model.type not in FAMILIES:
        defaults = template.estimator.get_params() if template else default_parameters(estimator)
    return model_config(spec, name, dataset, plan, defaults, template), estimator


def training_problems(spec: Spec, name: str, dataset: Dataset, plan: SplitPlan, *, trust: bool) -> list[Problem]:
    if not dataset.features and spec.models[name].type:
        return [Problem("no column is left to learn from. Name the inputs under data.features.", ("data",))]
    model, estimator = _configured(spec, name, dataset, plan, trust=trust)
    problems = [*_search(spec, model, plan), *_step_ranges(model)]
    problems = problems or [*_encoding(spec, model), *_size(spec, model, dataset, plan)]
    problems += _logarithm(model, dataset, plan)
    if model.raw and spec.task == "clustering":
        message = "a clustering is measured on the matrix that we prepare. State 'preprocess', or use a 'type'."
        problems.append(Problem(message, model.key))
    if estimator is not None:
        problems += [*_parameters(model, estimator), *_abilities(spec, model, estimator, dataset)]
    return problems


def _search(spec: Spec, model: ModelConfig, plan: SplitPlan) -> Iterator[Problem]:
    key, method = model.key, model.model.search_method
    if model.model.tune == "auto" and not model.space:
        why = (
            "'params' fixes all that it would tune" if model.family.estimators else "this estimator has no usual space"
        )
        yield Problem(f"{why}. List the parameters and their values, or remove it.", (*key, "tune"))
    if (count := first_candidates(model)) > MAX_CANDIDATES:
        message = f"this is {count:,} candidates, and the most is {MAX_CANDIDATES:,}. Try fewer values"
        yield Problem(f"{message}, or search: {{method: random, trials: 100}}.", (*key, "tune"))
    elif (fits := fits_of(spec, model, plan)) > MAX_FITS:
        yield Problem(f"this is {fits:,} fits, and the most is {MAX_FITS:,}. Use fewer candidates or folds.", key)
    if method == "halving" and spec.task == "clustering":
        message = "halving starts on a part of the rows, and a clustering uses them all. Use grid, random or bayes."
        yield Problem(message, (*key, "search", "method"))
    if method == "bayes":
        import_extra("optuna", "bayes", (*key, "search", "method"))
    if spec.task == "clustering" and (model.model.preprocess.select or f"{STEP}select" in model.space):
        yield Problem("selecting features needs a target to predict. Use 'pca' instead.", (*key, "preprocess"))
    for name, value in _SET_BY_THE_REVIEW.items():
        if name in model.space or model.model.params.get(name, value) != value:
            yield Problem(f"{name} must be '{value}', which gives one score for each class. Remove it.", key)


def _step_ranges(model: ModelConfig) -> Iterator[Problem]:
    for name, dimension in model.space.items():
        if name.startswith(STEP) and dimension.numbers:
            try:
                for value in dimension.values:
                    model.recipe({name: value if dimension.whole or not dimension.continuous else float(value)})
            except ValidationError:
                message = f"this range holds {value}, which the step cannot take. Change its ends, or list the values."
                yield Problem(message, (*model.key, "tune", name))


def _size(spec: Spec, model: ModelConfig, dataset: Dataset, plan: SplitPlan) -> Iterator[Problem]:
    rows = len(dataset) if spec.task == "clustering" else len(plan.train)
    if (most := model.family.most_rows) and rows > most:
        other = "kmeans or gaussian_mixture" if spec.task == "clustering" else "hist_gradient_boosting"
        yield Problem(
            f"{model.model.type or model.family.label} compares every row with every other, so it takes at most "
            f"{most:,} rows, and there are {rows:,}. Use {other}, or a sample of the data.",
            (*model.key, "type"),
        )
    recipes, shape = widest_recipes(model), model.shape
    powers = any(r.steps and r.steps.polynomial > 1 for r in recipes)
    if powers and any(r.steps and shape.width(r.steps) > _MOST_TERMS for r in recipes):
        message = f"this would make too many columns, over {_MOST_TERMS:,}. Lower the degree, or use fewer features."
        yield Problem(message, model.key)
    elif (need := fit_bytes(model, rows)) > (spare := spare_bytes()):
        if 2 * max(matrix_bytes(recipe, shape, rows) for recipe in recipes) < need:
            smaller = {"mlp": "Lower hidden_layer_sizes"}.get(model.family.name, "Raise min_samples_leaf")
            way_out = f"{smaller}, or use hist_gradient_boosting"
        elif powers:
            way_out = "Lower the polynomial's degree"
        else:
            one_hot = shape.levels and any(
                r.steps and r.steps.encode == "onehot" and not r.steps.sparse for r in recipes
            )
            way_out = "Set preprocess: {encode: target}" if one_hot else "Use fewer features"
        message = f"a fit on {rows:,} rows needs about {need / 2**30:,.1f} GiB of memory, and there are"
        yield Problem(f"{message} {spare / 2**30:,.1f} GiB. {way_out}, or take a sample of the data.", model.key)


def _encoding(spec: Spec, model: ModelConfig) -> Iterator[Problem]:
    key, encodings = (*model.key, "preprocess"), {r.steps.encode for r in widest_recipes(model) if r.steps}
    if "target" in encodings and spec.task == "clustering":
        yield Problem("encode: target needs a target to predict. Use onehot.", key)
    stated = model.model.preprocess.encode == "native" or ("native" in encodings and f"{STEP}encode" in model.space)
    if not stated or (model.model.factory and not model.template):
        return
    steps = {*model.model.preprocess.model_dump(exclude_none=True), *(name.removeprefix(STEP) for name in model.space)}
    if not model.family.native or (model.template and model.template.last_step[0]):
        message = "only hist_gradient_boosting, XGBoost and LightGBM take categories natively."
        yield Problem(f"{message} Use onehot or target.", key)
    elif mixing := sorted(steps & {"select", "pca"}):
        yield Problem(f"'{mixing[0]}' would take the codes of encode: native for numbers. Use onehot or target.", key)


def _logarithm(model: ModelConfig, dataset: Dataset, plan: SplitPlan) -> Iterator[Problem]:
    asked = model.space["transform"].values if "transform" in model.space else [model.model.transform]
    if "log" in asked and dataset.target is not None and (below := int((dataset.target[plan.train] < 0).sum())):
        message = f"the target is below 0 in {counted(below, 'training row')}, where it has no logarithm. Remove this."
        yield Problem(message, (*model.key, "transform"))


def _parameters(model: ModelConfig, estimator: Any) -> Iterator[Problem]:
    known = model.template.estimator.get_params() if model.template else default_parameters(estimator)
    signature = inspect.signature(estimator).parameters.values()
    if not is_trusted(model.path) and any(p.kind == p.VAR_KEYWORD for p in signature):
        return
    tuned = [name for name in model.space if is_parameter(name)]
    for section, names in (("params", model.model.params), ("tune", tuned)):
        for name in names:
            if (name if model.template else name.partition("__")[0]) not in known:
                hint = did_you_mean(name, known) if known else "It takes none."
                whose = "it" if model.template else f"the installed {estimator.__name__}"
                message = f"{whose} has no parameter '{name}'. {hint}"
                yield Problem(message, (*model.key, section, name))
    for name, default in known.items():
        if default is inspect.Parameter.empty and name not in model.model.params and name not in tuned:
            message = f"{estimator.__name__} needs the parameter '{name}'. State it under 'params'; an estimator is"
            yield Problem(f"{message} written {{type: ..., params: ...}}.", (*model.key, "type"))


def _abilities(spec: Spec, model: ModelConfig, estimator: Any, dataset: Dataset) -> Iterator[Problem]:
    key = model.key if model.template else (*model.key, "type")
    bases = {base.__name__.removesuffix("Mixin").casefold() for base in estimator.__mro__}
    tasks = [task for kind, task in _TASKS.items() if kind in bases or (kind == "clusterer" and "cluster" in bases)]
    if tasks and spec.task not in tasks:
        yield Problem(f"{estimator.__name__} does {tasks[0]}, and the task is {spec.task}. Choose another.", key)
    elif not hasattr(estimator, method := "fit_predict" if spec.task == "clustering" else "predict"):
        yield Problem(f"{estimator.__name__} has no {method} method, so it does no {spec.task}. Choose another.", key)
    takes = inspect.signature(estimator.fit).parameters
    if dataset.weight is not None and not {"sample_weight", "fit_params"} & takes.keys():
        message = f"{model.model.type or estimator.__name__} takes no row weights, and data.weight gives some."
        yield Problem(f"{message} Choose another model, or remove the weights.", key)
    elif dataset.weight is not None and dataset.task == "multiclass" and "baselibsvm" in bases:
        assert dataset.target is not None
        for label in np.flatnonzero(np.bincount(dataset.target, dataset.weight) == 0):
            message = f"an SVM cannot be fitted while every row of the class '{dataset.classes[label]}' has weight 0."
            yield Problem(f"{message} Give it some weight, remove its rows, or choose another model.", key)


def fits_of(spec: Spec, config: ModelConfig, plan: SplitPlan) -> int:
    """Before candidates share work, a race stops any, and any grid grows."""
    candidates = int(first_candidates(config))
    if spec.task == "clustering":
        return candidates
    folds = choosing_folds(plan)

    def searched(rows: int) -> int:
        halved = config.model.search.method == "halving"
        return sum(count for count, _ in halving_rounds(candidates, rows)) if halved else candidates

    fits = searched(len(folds[0].train)) * len(folds) + 1
    if (inner := folds[0].inner) and (config.space or ThresholdPolicy.of(spec, config.name).is_tuned):
        fits += len(folds) * (searched(len(inner[0].train)) * len(inner) + 1)
    # Which model the curve is for may not be known yet, so it is counted with the first.
    first = next(name for name, model in spec.models.items() if model.source == "trained")
    if spec.diagnostics.learning_curve and config.name == (spec.select or first):
        one_row_each = len(folds) == len(plan.train)
        fits += len(LEARNING_SHARES) * (len(folds) if one_row_each else min(len(folds), LEARNING_FOLDS))
    return fits
