"""Probabilities that are written in percent or as logits."""

from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from modelreview.core.arrays import Floats
from modelreview.data.outputs import from_logits
from modelreview.data.scaffold import hints
from modelreview.data.scaffold.evidence import association, correlation, is_calibrated
from modelreview.data.scaffold.exports import Export, FoundModel

_WORDS = {"percent": "percentages", "logit": "logits"}


def as_fractions(export: Export, stated: Collection[str]) -> tuple[Export, dict[str, str]]:
    """The table with such columns turned into probabilities, and how each was written. `stated` are probabilities."""
    written: dict[str, str] = {}
    fractions: dict[str, Floats] = {}
    for group in _runs(export):
        if not written.keys().isdisjoint(group):
            continue
        matrix = np.column_stack([export.numbers[name] for name in group])
        is_named = bool(hints.classes_in(group, export.classes, export.target))
        is_meant = all(name in stated or hints.names_an_output(name) for name in group)
        if (is_named or is_meant) and _add_up_to_100(matrix):
            written |= dict.fromkeys(group, "percent")
            fractions |= dict(zip(group, matrix.T / 100, strict=True))
        elif (is_named or is_meant) and _are_logits(export, group, is_named):
            written |= dict.fromkeys(group, "logit")
            fractions |= dict(zip(group, from_logits(matrix).T, strict=True))
    for name, values in export.numbers.items():
        if name not in written and _is_percentage(export, name, name in stated):
            written[name], fractions[name] = "percent", values / 100
    columns = {name: pl.Series(name, values, nan_to_null=True) for name, values in fractions.items()}
    return replace(export, columns=export.columns | columns), written


def with_scale(model: FoundModel, written: dict[str, str]) -> FoundModel:
    how = written.get(model.columns[0])
    if how is None or "probability" not in model.keys or (how == "logit" and len(model.columns) == 1):
        return model
    return FoundModel(model.keys | {"written_as": how}, f"{model.why}, once read as {_WORDS[how]}", False)


def is_coded_probability(export: Export, name: str) -> bool:
    """A probability but for a code or two, such as -1 for "not scored", which would pass for a rank."""
    values = np.unique(export.numbers[name])
    codes = values[(values < 0) | (values > 1)]
    is_rare = len(codes) <= 2 and len(values) > 10 and bool((codes == codes.round()).all())
    return is_rare and hints.names_a_probability(name)


def _runs(export: Export) -> Iterator[list[str]]:
    """Neighbours, one for each class, that are no probabilities as they stand."""
    names, size = list(export.numbers), len(export.classes)
    runs = (names[at : at + size] for at in range(len(names) - size + 1) if size > 1)
    return (run for run in runs if not all(name in export.shares for name in run))


def _add_up_to_100(matrix: Floats) -> bool:
    return bool(np.nanmin(matrix) >= 0 and not (np.abs(matrix.sum(axis=1) - 100) > max(2, matrix.shape[1] / 2)).any())


def _are_logits(export: Export, group: list[str], is_named: bool) -> bool:
    """Two numbered columns may as well be two models, which would rise together."""
    columns = [export.numbers[name] for name in group]
    if not all(np.nanmin(values) < 0 for values in columns) or any(map(export.is_whole, group)):
        return False
    are_opposed = len(group) > 2 or correlation(*columns) < 0
    if all(map(hints.names_a_logit, group)):
        return are_opposed and (is_named or len(group) > 2)
    is_hinted = all(hints.may_name_an_output(name) or name in export.classes for name in group)
    return are_opposed and is_named and is_hinted


def _is_percentage(export: Export, name: str, is_stated: bool) -> bool:
    """Points from 0 to 100 are no percentage, unless the name or the outcomes say so."""
    if export.positive is None or name in export.shares or not (is_stated or hints.names_a_chance(name)):
        return False
    values, outcome = export.numbers[name], export.is_class(export.positive)
    if np.nanmin(values) < 0 or np.nanmax(values) > 100 or len(np.unique(values[values > 1])) <= 2:
        return False
    if is_stated or hints.names_a_percentage(name):
        return True
    return bool(association(values, outcome)) and any(is_calibrated(values / 100, o) for o in (outcome, 1 - outcome))
