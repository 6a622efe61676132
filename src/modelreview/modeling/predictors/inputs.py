"""Handing a saved model its columns in the types that it was fitted on."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
import polars as pl

from modelreview.core.labels import label_key

_TRUTH = {"true": True, "false": False}


class Inputs:
    """An encoder that was fitted on the number 1 or on True would quietly take the text "1" or "true" as unknown."""

    def __init__(self, estimator: Any) -> None:
        self._categories: dict[str, list[Any]] = {}
        for part, names in _parts(estimator, None):
            categories = getattr(part, "categories_", None)
            if isinstance(categories, list) and names is not None and len(names) == len(categories):
                self._categories |= {str(name): list(known) for name, known in zip(names, categories, strict=True)}
        self._native = any(
            type(part).__module__.startswith(("xgboost", "lightgbm"))
            or getattr(part, "is_categorical_", None) is not None
            for part, _ in _parts(estimator, None)
        )

    def frame(self, table: Sequence[pl.Series], names: Sequence[str]) -> Any:
        return pd.DataFrame({name: self._column(column, name) for name, column in zip(names, table, strict=True)})

    def _column(self, column: pl.Series, name: str) -> Any:
        known = self._categories.get(name)
        if column.dtype.is_temporal():
            return column.to_numpy()
        if column.dtype.is_numeric():
            if not known or not any(isinstance(value, str) for value in known):
                return column.to_numpy()
            distinct, codes = np.unique(column.to_numpy(), return_inverse=True)
            levels = [None if np.isnan(value) else f"{value:.15g}" for value in distinct]
        else:
            levels = [*column.dtype.categories.to_list(), None]  # type: ignore[attr-defined]
            codes = column.to_physical().cast(pl.Int64).fill_null(len(levels) - 1).to_numpy()
        values = _as_fitted(levels, known)
        series = pd.Series(np.array(values, dtype=object)[codes], dtype=object)
        if not any(isinstance(value, str) for value in values):
            return series.astype(float)
        return series.astype("category") if self._native and not self._categories else series


def _as_fitted(levels: list[str | None], known: list[Any] | None) -> list[Any]:
    gap = None if known and any(value is None for value in known) else np.nan
    if known:
        exact = {value: value for value in known if isinstance(value, str)}
        spelt = {label_key(str(value)): value for value in reversed(known)}
        spelt |= {str(int(value)): value for value in exact if value.isdecimal() and str(int(value)) not in spelt}
        numeric = not exact
        return [
            gap if text is None else exact.get(text, spelt.get(label_key(text), _plain(text) if numeric else text))
            for text in levels
        ]
    plain = [gap if text is None else _plain(text) for text in levels]
    return plain if not any(isinstance(value, str) for value in plain) else [gap if t is None else t for t in levels]


def _plain(text: str) -> Any:
    """As pandas would read it."""
    try:
        return _TRUTH[text.casefold()] if text.casefold() in _TRUTH else float(text)
    except ValueError:
        return text


def _parts(estimator: Any, names: Any) -> Iterator[tuple[Any, Any]]:
    """Every step inside an estimator, with the names of the columns that reach it as far as they are known."""
    names = getattr(estimator, "feature_names_in_", names)
    yield estimator, names
    inner = [step for _, step in getattr(estimator, "steps", [])]
    inner += [step for _, step, _ in getattr(estimator, "transformers_", [])]
    inner += [
        getattr(estimator, name) for name in ("best_estimator_", "estimator_", "regressor_") if hasattr(estimator, name)
    ]
    inner += [fitted.estimator for fitted in getattr(estimator, "calibrated_classifiers_", [])[:1]]
    if hasattr(estimator, "named_estimators_"):
        inner += list(estimator.named_estimators_.values())
    for step in inner:
        if not isinstance(step, str | None):
            yield from _parts(step, names)
