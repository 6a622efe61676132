"""The memory that a fit will need, and the memory that there is."""

import itertools
import sys
from contextlib import suppress
from pathlib import Path

import psutil

from modelreview.modeling.preprocessing.shape import Shape
from modelreview.modeling.recipe import Recipe
from modelreview.modeling.tuning.config import STEP, ModelConfig

_CELL = 8
_COPIES = 3  # of the matrix: its parts, the whole, and the estimator's own
_PER_CLASS = 4  # arrays with a number for each row and class, such as scores and gradients
_PER_WEIGHT = 4  # numbers in a network: the weight, its gradient and the optimiser's two
_PRUNING = ("ccp_alpha", "min_impurity_decrease", "min_weight_fraction_leaf")  # these may leave one node
_NODE = 64  # bytes of a tree's node, without its values
_NODES_PER_ROW = {0: 1.25, 2: 0.25}  # by the classes; with more, about 0.75
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def spare_bytes() -> int:
    """What the machine, its container and the process's own limit leave, beside what the review holds already."""
    process = psutil.Process()
    held = process.memory_info()
    spare = [psutil.virtual_memory().total - held.rss]
    for file in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            spare.append(int(Path(file).read_text()) - held.rss)
    if sys.platform == "linux" and (most := process.rlimit(psutil.RLIMIT_AS)[0]) != psutil.RLIM_INFINITY:
        spare.append(most - held.vms)
    return int(max(min(spare), 0))


def widest_recipes(config: ModelConfig) -> list[Recipe]:
    """Among them is the candidate with the largest matrix."""
    tuned = {name: config.space[name] for name in (f"{STEP}polynomial", f"{STEP}terms") if name in config.space}
    largest = {name: int(max(dimension.numbers, default=1)) for name, dimension in tuned.items()}
    tried = {name: config.space[name].values for name in (f"{STEP}encode",) if name in config.space}
    return [config.recipe(largest | dict(zip(tried, v, strict=True))) for v in itertools.product(*tried.values())]


def matrix_bytes(recipe: Recipe, shape: Shape, rows: int) -> int:
    return rows * shape.width(recipe.steps) * _CELL * _COPIES if recipe.steps else 0


def model_bytes(config: ModelConfig, rows: int) -> int:
    """A low guess: how far trees grow depends on the noise."""
    shape = config.shape
    need = rows * max(shape.classes, 1) * _CELL * _PER_CLASS
    params = config.model.params | {name: d.numbers[0] for name, d in config.space.items() if d.numbers}
    if config.family.name == "mlp" and isinstance(hidden := params.get("hidden_layer_sizes"), list):
        layers = [size for size in hidden if type(size) is int]
        return need + sum(a * b for a, b in itertools.pairwise(layers)) * _CELL * _PER_WEIGHT
    if config.family.sharing != "forest.Forest" or any(params.get(name) for name in _PRUNING):
        return need
    counts = {name: value for name, value in params.items() if type(value) is int and value > 0}
    if any(isinstance(params.get(name), float) for name in ("min_samples_leaf", "min_samples_split", "max_samples")):
        return need
    leaf = max(counts.get("min_samples_leaf", 1), counts.get("min_samples_split", 2) // 2)
    nodes = counts.get("max_samples", rows) * _NODES_PER_ROW.get(shape.classes, 0.75) / leaf
    nodes = min(nodes, 2 ** (min(counts.get("max_depth", 60), 60) + 1), 2 * counts.get("max_leaf_nodes", rows))
    return need + round(counts.get("n_estimators", 100) * nodes) * (_NODE + _CELL * max(shape.classes, 1))


def fit_bytes(config: ModelConfig, rows: int) -> int:
    largest = max(matrix_bytes(recipe, config.shape, rows) for recipe in widest_recipes(config))
    return largest + model_bytes(config, rows)
