"""skops files. The parts of ordinary scikit-learn models, which skops leaves to its caller, are vouched for here."""

import importlib
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from modelreview.core.errors import import_extra, quoted
from modelreview.modeling.predictors.loaders.pickle_file import same_scikit_learn

# Arithmetic and plain holders of values. Any function or estimator inside one is vetted in its own right.
_INERT_MODULES = {
    "sklearn.calibration",
    "sklearn.feature_selection._mutual_info",
    "sklearn.feature_selection._univariate_selection",
    "sklearn.metrics._classification",
    "sklearn.metrics._ranking",
    "sklearn.metrics._regression",
    "sklearn.metrics._scorer",
    "sklearn.model_selection._split",
    "sklearn.neural_network._stochastic_optimizers",
}
_INERT_TYPES = {
    "collections.OrderedDict",
    "numpy.dtype",
    "sklearn.compose._column_transformer._RemainderColsList",
    "sklearn.compose._column_transformer.make_column_selector",
    "sklearn.metrics._dist_metrics.EuclideanDistance64",
    "sklearn.metrics._dist_metrics.ManhattanDistance64",
}
# These run no code, but hold positions that compiled code follows unchecked. `_is_sound` checks them first.
_INDEXED_TYPES = {
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    "sklearn.neighbors._ball_tree.BallTree",
    "sklearn.neighbors._kd_tree.KDTree",
    "sklearn.tree._tree.Tree",
}


def recognises(path: Path) -> bool:
    return path.suffix.lower() == ".skops" or zipfile.is_zipfile(path)


def why_untrusted(path: Path) -> str | None:
    types = import_extra("skops.io", "skops").get_untrusted_types(file=path)
    risky = [name for name in types if not runs_no_code(name)]
    return f"this skops file holds types that could run code: {quoted(risky)}" if risky else None


def load(path: Path) -> Any:
    skops = import_extra("skops.io", "skops")
    with same_scikit_learn(path):
        model = skops.load(path, trusted=skops.get_untrusted_types(file=path))
    refuse_broken_trees(model)
    return model


def refuse_broken_trees(model: Any) -> None:
    if not all(_is_sound(part, width) for part, width in _indexed_parts(model, 0, set())):
        raise ValueError("one of its trees points outside itself")


def runs_no_code(name: str) -> bool:
    module, _, attribute = name.rpartition(".")
    if module not in _INERT_MODULES:
        return name in _INERT_TYPES or name in _INDEXED_TYPES
    # A module also holds whatever it imports.
    return getattr(getattr(importlib.import_module(module), attribute, None), "__module__", None) == module


def _indexed_parts(value: Any, width: int, seen: set[int]) -> Iterator[tuple[Any, int]]:
    """Each with the number of features of the estimator that holds it."""
    if id(value) in seen:
        return
    seen.add(id(value))
    if f"{type(value).__module__}.{type(value).__name__}" in _INDEXED_TYPES:
        yield value, width
        return
    inside: Any = ()
    if isinstance(value, dict):
        inside = value.values()
    elif isinstance(value, list | tuple | set):
        inside = value
    elif isinstance(value, np.ndarray):
        inside = value.flat if value.dtype == object else ()
    elif hasattr(value, "__dict__") and not isinstance(value, type):
        inside, width = vars(value).values(), vars(value).get("n_features_in_", width)
    for item in inside:
        yield from _indexed_parts(item, width, seen)


def _within(positions: Any, low: Any, high: int) -> bool:
    return bool(((positions >= low) & (positions < high)).all())


def _is_sound(tree: Any, width: int) -> bool:
    if hasattr(tree, "get_arrays"):
        rows, order, nodes, _ = tree.get_arrays()
        ends = (_within(nodes[end], 0, len(order) + 1) for end in ("idx_start", "idx_end"))
        return len(nodes) > 0 and _within(order, 0, len(rows)) and all(ends)
    if hasattr(tree, "children_left"):
        if not 0 < tree.node_count <= tree.capacity:
            return False
        left, right, feature, splits = tree.children_left, tree.children_right, tree.feature, tree.children_left != -1
    else:
        nodes = tree.nodes
        left, right, feature, splits = nodes["left"], nodes["right"], nodes["feature_idx"], nodes["is_leaf"] == 0
        sets = min(len(tree.raw_left_cat_bitsets), len(tree.binned_left_cat_bitsets))
        if not len(nodes) or not _within(nodes["bitset_idx"][splits & (nodes["is_categorical"] != 0)], 0, sets):
            return False
    after = np.flatnonzero(splits) + 1  # a child follows its parent, so that no path loops
    return all(_within(side[splits], after, len(left)) for side in (left, right)) and _within(feature[splits], 0, width)
