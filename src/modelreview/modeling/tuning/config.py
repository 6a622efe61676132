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
from modelreview.modeling.pipeline import encoded_width
from modelreview.modeling.recipe import Recipe, Steps
from modelreview.modeling.tuning.space import Dimension, Point, Space, is_number, scale_of
from modelreview.spec.models import Model, Preprocess, Range
from modelreview.spec.root import Spec

STEP = "preprocess."
_GRID_STEPS = 5


def estimator_path(spec: Spec, model: Model) -> str:
    assert model.type is not None
    return FAMILIES[model.type].estimators[spec.task].path if model.type in FAMILIES else model.type


@dataclass(frozen=True)
class ModelConfig:
    name: str
    model: Model
    path: str
    space: Space  # empty when nothing is tuned

    @property
    def key(self) -> Key:
        return ("models", self.name)

    @property
    def family(self) -> Family:
        return family_of(self.path)

    def params(self, point: Point) -> dict[str, Any]:
        """As the result shows them: the fixed ones, and the tuned ones with any steps among them."""
        return {**(self.family.defaults if self.model.type in FAMILIES else {}), **self.model.params, **point}

    def recipe(self, point: Point) -> Recipe:
        tuned = {name.removeprefix(STEP): value for name, value in point.items() if name.startswith(STEP)}
        stated = Preprocess.model_validate(self.model.preprocess.model_dump() | tuned)
        params = {name: value for name, value in self.params(point).items() if not name.startswith(STEP)}
        return Recipe(self.path, params, _steps(stated, self.family))


def _steps(stated: Preprocess, family: Family) -> Steps:
    def method(value: str | bool | None, by_default: bool, usual: str) -> str | None:
        value = by_default if value is None else value
        return usual if value is True else None if value in (False, "none") else str(value)

    degree = stated.polynomial or 1
    scale = method(stated.scale, family.scale, "standard")
    if degree > 1 and family.name == "linear_regression" and not (stated.select or stated.pca):
        scale = scale or "standard"  # the same model, but raw powers are too ill-conditioned to solve accurately
    impute = method(stated.impute, family.impute or degree > 1 or bool(stated.select or stated.pca), "median")
    return Steps(impute, scale, stated.encode or "onehot", degree, stated.select, stated.pca)


def model_config(
    spec: Spec, name: str, dataset: Dataset, plan: SplitPlan, defaults: Mapping[str, Any] | None = None
) -> ModelConfig:
    """`defaults` are an imported estimator's, which tell whether a range from 1 to 100 means whole numbers."""
    model = spec.models[name]
    path = estimator_path(spec, model)
    first = plan.folds[0] if plan.folds else None
    rows = len(((first.inner or [first])[0]).train) if first else len(plan.train) or len(dataset)
    tune = _auto(spec, model, family_of(path), rows) if model.tune == "auto" else model.tune or {}
    width = encoded_width(dataset) if tune else 0
    space = {}
    for parameter, values in tune.items():
        stated = values if isinstance(values, list) else values.log or values.linear or []
        numbers = [value for value in stated if is_number(value)]
        real = parameter in REAL or isinstance((defaults or {}).get(parameter), float)
        whole = all(type(number) is int for number in numbers) and (not real or parameter == "max_features")
        bounds = bounds_of(parameter, whole=whole, rows=rows, width=width, clustering=spec.task == "clustering")
        if isinstance(values, Range):
            ends = Dimension(tuple(numbers), "log" if values.log else "linear", whole, bounds, continuous=True)
            on_grid = model.search.method == "grid" or (model.search.method == "halving" and not model.search.trials)
            steps = values.steps or (_GRID_STEPS if on_grid else 0)
            space[parameter] = ends.stepped(min(steps, MAX_CANDIDATES + 1)) if steps else ends
            continue
        distinct = tuple({repr(value): value for value in values}.values())
        ordered = numbers and parameter not in UNORDERED and all(v is None or is_number(v) for v in distinct)
        # For these, 1 is a count and 1.0 a share, and a list with both has no order.
        if not real and not whole and any(type(number) is int for number in numbers) and bounds.high <= 1:
            ordered = False
        dimension = Dimension(distinct, "category", whole, bounds if ordered else None)
        space[parameter] = replace(dimension, scale=scale_of(numbers)) if ordered and None not in values else dimension
    return ModelConfig(name, model, path, space)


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
