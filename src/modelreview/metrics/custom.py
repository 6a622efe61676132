"""Domain metrics: a value for each outcome, or a user's function."""

import inspect
import re
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from modelreview.core.arrays import Array, Floats
from modelreview.core.errors import InputError, Key, quoted
from modelreview.core.predictions import Predictions
from modelreview.metrics.counts import ConfusionCounts
from modelreview.metrics.definition import Needs, OfConfusion, OfPredictions, RowMean

OUTCOMES = ("true_positive", "false_positive", "false_negative", "true_negative")
_SCORE_NAME = re.compile("score|prob", re.IGNORECASE)
_OFFERED = ("score", "weight", "columns")


def mean_of_outcomes(values: Mapping[str, float]) -> OfConfusion:
    tp, fp, fn, tn = (values.get(outcome, 0) for outcome in OUTCOMES)

    def mean(o: ConfusionCounts) -> Floats:
        return (tp * o.tp + fp * o.fp + fn * o.fn + tn * o.tn) / o.total

    return OfConfusion(mean)


def mean_of_matrix(values: Floats) -> RowMean:
    """A row of `values` is an actual class."""
    return RowMean(lambda p: values[p.actual, p.predicted])


class UserFunction:
    """Calls `function(actual, predicted, ...)`, adding by name whatever else it has a parameter for."""

    def __init__(self, function: Callable[..., Any], columns: Mapping[str, Array], key: Key, *, weighted: bool) -> None:
        self._function, self._columns, self._key = function, columns, key
        parameters = list(inspect.signature(function).parameters.values())
        leading = [p for p in parameters[:2] if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
        if len(leading) < 2:
            raise InputError.at(key, "the function must start with two parameters, as in def roi(actual, predicted).")
        self._score_second = bool(_SCORE_NAME.search(leading[1].name))
        named = [p for p in parameters[2:] if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
        offered = [*_OFFERED, *columns]
        if unknown := [p.name for p in named if p.name not in offered and p.default is p.empty]:
            message = f"the function asks for {quoted(unknown)}, but can be given only {quoted(offered)}."
            raise InputError.at(key, f"{message} Rename the parameter, or list that column under 'columns'.")
        self._wanted = {p.name for p in named if p.name in offered}
        self._needs_score = self._score_second or any(p.name == "score" and p.default is p.empty for p in named)
        if any(p.kind == p.VAR_KEYWORD for p in parameters):
            self._wanted.update(columns)
        if weighted and "weight" not in self._wanted:
            raise InputError.at(key, "the rows have weights, so the function needs a parameter named 'weight'.")

    def needs(self, *, regression: bool) -> Needs:
        return "values" if regression else "scores" if self._needs_score else "labels"

    @property
    def formula(self) -> OfPredictions:
        return OfPredictions(self)

    def __call__(self, p: Predictions) -> float:
        # Copies throughout: a function that changes its arguments must not change the review.
        columns = {name: values[p.rows] for name, values in self._columns.items()}
        offered: dict[str, Callable[[], Any]] = {
            "score": lambda: None if p.score is None else p.score.copy(),
            "weight": lambda: np.ones(len(p)) if p.weight is None else p.weight.copy(),
            "columns": lambda: columns,
        }
        arguments = {name: columns[name] if name in columns else offered[name]() for name in self._wanted}
        second = offered["score"]() if self._score_second else _as_given(p, p.predicted)
        try:
            value = self._function(_as_given(p, p.actual), second, **arguments)
        except ZeroDivisionError:
            return np.nan
        except Exception as error:
            message = f"the function raised {type(error).__name__}: {error}. Mend it, or add --debug to see where."
            raise InputError.at(self._key, message) from error
        try:
            return np.nan if value is None else float(value)
        except (TypeError, ValueError) as error:
            message = f"the function must return one number, and returned a {type(value).__name__}."
            raise InputError.at(self._key, message) from error


class _Flags(np.ndarray[Any, Any]):
    """Booleans. NumPy would find them unequal to any label, and the function would go on to a wrong figure."""

    def __eq__(self, other: object) -> Any:
        if isinstance(other, str):
            raise TypeError(f"two classes come as booleans, true for the positive one, so none equals '{other}'")
        return np.asarray(self) == other

    def __ne__(self, other: object) -> Any:
        return ~(self == other)


def _as_given(p: Predictions, values: Array | None) -> Array | None:
    if values is None:
        return None
    if p.task == "regression":
        return values.copy()
    return (values == p.positive).view(_Flags) if p.task == "binary" else np.array(p.classes)[values]
