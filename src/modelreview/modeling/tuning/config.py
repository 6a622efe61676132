"""A model with a `type`, with its family's defaults filled in and its search space laid out."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from modelreview.core.dataset import Dataset
from modelreview.core.errors import Key
from modelreview.core.limits import MAX_CANDIDATES
from modelreview.core.plan import SplitPlan
from modelreview.families.bounds import REAL, UNORDERED, bounds_of
from modelreview.families.imported import family_of
from modelreview.families.table import FAMILIES, Family
from modelreview.modeling.imports import class_path
from modelreview.modeling.predictors.inputs import offered_frames
from modelreview.modeling.preprocessing.shape import Shape
from modelreview.modeling.recipe import Recipe, Steps
from modelreview.modeling.templates import Template
from modelreview.modeling.tuning.space import Dimension, Point, Space, is_number, scale_of
from modelreview.spec.models import WRAPPERS, Model, Preprocess, Range, is_nested_model, is_parameter
from modelreview.spec.root import Spec

STEP = "preprocess."
_GRID_STEPS = 5
# Parameters that refer to the one-hot columns, or leave too few bins for a category's values.
_AGAINST_NATIVE = {"categorical_features", "interaction_cst", "max_bins", "monotonic_cst"}
_SPARSE_SOLVERS = ("auto", "lbfgs", "liblinear", "lsqr", "newton-cg", "sparse_cg")


def estimator_path(spec: Spec, model: Model, template: Template | None = None) -> str:
    if model.type is None:  # without trust, a factory has not been called
        return class_path(template.last_step[1]) if template else str(model.factory)
    return FAMILIES[model.type].estimators[spec.task].path if model.type in FAMILIES else model.type


@dataclass(frozen=True)
class ModelConfig:
    name: str
    model: Model
    path: str
    space: Space  # empty when nothing is tuned
    task: str
    shape: Shape
    logarithm: str  # the one that `transform: log` means for this target
    template: Template | None = None
    raw: bool = False  # the template takes the rows as they came

    @property
    def key(self) -> Key:
        return ("models", self.name)

    @property
    def family(self) -> Family:
        return Recipe(self.path, {}, None, self.template).family

    def params(self, point: Point) -> dict[str, Any]:
        """As the result shows them: the fixed ones, and the tuned ones with any steps among them."""
        return {**(family_of(self.path).defaults if self.model.type in FAMILIES else {}), **self.model.params, **point}

    def recipe(self, point: Point) -> Recipe:
        tuned = {name.removeprefix(STEP): value for name, value in point.items() if name.startswith(STEP)}
        stated = Preprocess.model_validate(self.model.preprocess.model_dump() | tuned)
        params = {name: self._resolved(v) for name, v in self.params(point).items() if is_parameter(name)}
        calibrate, transform = (point.get(name, getattr(self.model, name)) for name in WRAPPERS)
        return Recipe(
            self.path,
            params,
            None if self.raw else self._steps(stated, params),
            self.template,
            None if calibrate == "none" else calibrate,
            self.logarithm if transform == "log" else None,
        )

    def _steps(self, stated: Preprocess, params: Mapping[str, Any]) -> Steps:
        family = family_of(self.path)
        if self.template:  # a user's estimator gets only the steps that it cannot do without, or that the spec states
            family = replace(family, scale=False)
        steps = _steps(stated, family)
        reshaped = steps.polynomial > 1 or steps.select or steps.pca
        usual = not (self.template or reshaped or _AGAINST_NATIVE & params.keys())
        if family.name == "hist_gradient_boosting" and usual and not stated.encode:
            steps = replace(steps, encode="native")
        if family.sparse and not steps.pca and params.get("solver", "auto") in _SPARSE_SOLVERS:
            # Other families solve a sparse problem in another way, so they get one only where it holds more.
            quicker = family.name == "logistic_regression" and not self.template and self.shape.is_mostly_zeros(steps)
            steps = replace(steps, sparse=quicker or self.shape.needs_sparse(steps))
        return steps

    def _resolved(self, value: Any) -> Any:
        """With an import path for each family that a parameter names."""
        if isinstance(value, list):
            return [self._resolved(item) for item in value]
        if not is_nested_model(value):
            return value
        params = {name: self._resolved(item) for name, item in (value.get("params") or {}).items()}
        if family := FAMILIES.get(value["type"]):
            return {"type": family.estimators[self.task].path, "params": {**family.defaults, **params}}
        return {"type": value["type"], "params": params}


def _steps(stated: Preprocess, family: Family) -> Steps:
    def method(value: str | bool | None, by_default: bool, usual: str) -> str | None:
        value = by_default if value is None else value
        return usual if value is True else None if value in (False, "none") else str(value)

    degree = stated.polynomial or 1
    scale = method(stated.scale, family.scale, "standard")
    if degree > 1 and family.name == "linear_regression" and not (stated.select or stated.pca):
        scale = scale or "standard"  # the same model, but raw powers are too ill-conditioned to solve accurately
    impute = method(stated.impute, family.impute or degree > 1 or bool(stated.select or stated.pca), "median")
    encode = stated.encode or "onehot"
    return Steps(impute, scale, encode, degree, stated.select, stated.pca, stated.ngrams or 1, stated.terms)


def model_config(
    spec: Spec,
    name: str,
    dataset: Dataset,
    plan: SplitPlan,
    defaults: Mapping[str, Any] | None = None,
    template: Template | None = None,
) -> ModelConfig:
    """`defaults` are an imported estimator's, which tell whether a range from 1 to 100 means whole numbers."""
    model = spec.models[name]
    path = estimator_path(spec, model, template)
    first = plan.folds[0] if plan.folds else None
    rows = len(((first.inner or [first])[0]).train) if first else len(plan.train) or len(dataset)
    tune = _auto(spec, model, family_of(path), rows) if model.tune == "auto" else model.tune or {}
    if template and model.tune == "auto":
        tune = {template.last_step[0] + name: values for name, values in tune.items() if not name.startswith(STEP)}
    shape = Shape.of(dataset)
    width = shape.width(Steps())
    space = {}
    for parameter, values in tune.items():
        stated = values if isinstance(values, list) else values.log or values.linear or []
        numbers = [value for value in stated if is_number(value)]
        own = parameter.rpartition("__")[2]
        real = own in REAL or isinstance((defaults or {}).get(parameter), float)
        whole = all(type(number) is int for number in numbers) and (not real or own == "max_features")
        bounds = bounds_of(own, whole=whole, rows=rows, width=width, clustering=spec.task == "clustering")
        if isinstance(values, Range):
            ends = Dimension(tuple(numbers), "log" if values.log else "linear", whole, bounds, continuous=True)
            on_grid = model.search_method in ("grid", "halving", "race") and not model.search.trials
            steps = values.steps or (_GRID_STEPS if on_grid else 0)
            space[parameter] = ends.stepped(min(steps, MAX_CANDIDATES + 1)) if steps else ends
            continue
        distinct = tuple({repr(value): value for value in values}.values())
        ordered = numbers and own not in UNORDERED and all(v is None or is_number(v) for v in distinct)
        # For these, 1 is a count and 1.0 a share, and a list with both has no order.
        if not real and not whole and any(type(number) is int for number in numbers) and bounds.high <= 1:
            ordered = False
        dimension = Dimension(distinct, "category", whole, bounds if ordered else None)
        space[parameter] = replace(dimension, scale=scale_of(numbers)) if ordered and None not in values else dimension
    stated_steps = "preprocess" in model.model_fields_set or any(name.startswith(STEP) for name in space)
    raw = bool(template and not stated_steps and template.takes(offered_frames(spec, dataset)["labelled"]))
    zeros = spec.task == "regression" and dataset.target is not None and (dataset.target[plan.train] == 0).any()
    return ModelConfig(name, model, path, space, spec.task, shape, "log1p" if zeros else "log", template, raw)


def _auto(spec: Spec, model: Model, family: Family, rows: int) -> dict[str, list[Any] | Range]:
    """The family's space, without what the spec has fixed and what the rows are too few for."""
    fixed = {*model.params, *(STEP + step for step in model.preprocess.model_dump(exclude_none=True))}
    if model.params.get("kernel") == "linear":
        fixed.add("gamma")
    auto = family.estimators[spec.task].auto if spec.task in family.estimators else {}
    counts_rows = ("n_neighbors", "n_clusters", "n_components")
    return {
        name: [value for value in values if name not in counts_rows or value < rows] or values[:1]
        for name, values in auto.items()
        if name not in fixed
    }
