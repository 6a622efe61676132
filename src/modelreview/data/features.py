"""Columns that tell rows apart without describing them: counters, ids and free text."""

import re

import numpy as np
import polars as pl

from modelreview.core.arrays import Array
from modelreview.data.words import names_a_measure, names_a_serial, names_an_entity, names_an_id, names_remarks

EMPTY = "it is empty"
CONSTANT = "it has the same value in every row"
COUNTER = "it is a row counter"
ID = "it is an id: nearly every row has its own value"
REPEATED_ID = "it is an id that several rows share"
FREE_TEXT = "it is free text"
MANY_VALUES = "it has too many different values to be a category"
FOLD = "it names the fold of a cross-validation"
STRAY = "it has no name, and hardly any values"

_FEWEST_ROWS = 10  # to tell anything from a column's shape
_FEWEST_ENTITIES = 8
_FOLD_NAME = re.compile(r"(?i)(fold|resample|bootstrap|repeat|cv)[ _-]?\d+(\W?rep\d+)?")
_MOST_NUMBERED_CATEGORIES = 50


def distinct_count(values: Array) -> int:
    """By sorting, which needs less memory than a hash table."""
    ordered = np.sort(values)
    return int(np.count_nonzero(ordered[1:] != ordered[:-1])) + 1 if len(values) else 0


def why_left_out(name: str, column: pl.Series, *, unnamed: bool = False) -> str | None:
    if reason := why_idle(column):
        return reason
    if unnamed and 20 * column.count() <= len(column):
        return STRAY
    if isinstance(column.dtype, pl.Enum) and _names_folds(column.dtype.categories):
        return FOLD
    if isinstance(column.dtype, pl.Enum):
        return _of_category(name, column, column.dtype.categories)
    return _of_number(name, column, unnamed) if column.dtype.is_float() else None


def _names_folds(values: pl.Series) -> bool:
    first = values.head(100).drop_nulls().cast(pl.String).to_list()
    return bool(first) and all(map(_FOLD_NAME.fullmatch, first))


def why_idle(column: pl.Series) -> str | None:
    """One value with gaps is not constant: it is a flag."""
    gaps = column.null_count()
    if gaps == len(column):
        return EMPTY
    values = column.to_physical()
    return CONSTANT if not gaps and values[0] == values[-1] and values.min() == values.max() else None


def why_not_a_category(name: str, rows: int, distinct: int, column: pl.Series) -> str | None:
    if is_repeated_id(name, rows, distinct, column):
        return REPEATED_ID
    if distinct >= 0.95 * rows and (rows >= _FEWEST_ROWS or names_an_id(name)):
        return ID
    return MANY_VALUES if 2 * distinct > rows and distinct >= 2 * _FEWEST_ROWS else None


def is_repeated_id(name: str, rows: int, distinct: int, column: pl.Series) -> bool:
    """By name as well as shape, since by shape alone a patient looks like a postcode."""
    if distinct >= 0.95 * rows or distinct < _FEWEST_ENTITIES or not names_an_id(name) or _names_folds(column):
        return False
    if distinct > _MOST_NUMBERED_CATEGORIES:
        return True
    # A `subject` may be history or physics.
    are_codes = column.head(100).cast(pl.String).str.contains("[0-9]").all()
    return bool(are_codes) and (names_an_entity(name) or (distinct >= 20 and rows <= 20 * distinct))


def _of_category(name: str, column: pl.Series, labels: pl.Series) -> str | None:
    rows = column.count()
    if len(labels) < _FEWEST_ENTITIES <= rows and not names_remarks(name):
        return None
    counts = np.bincount(column.to_physical().drop_nulls().to_numpy(), minlength=len(labels))
    used = labels.filter(counts > 0)
    reason = why_not_a_category(name, rows, len(used), column)
    words = float(np.mean(used.str.count_matches(r"\S+").to_numpy()))
    one_offs = np.count_nonzero(counts == 1)
    if reason in (ID, MANY_VALUES):
        return FREE_TEXT if words >= 3 or names_remarks(name) else reason
    is_prose = names_remarks(name) and words >= 3 and one_offs >= 2
    return FREE_TEXT if is_prose or (words >= 6 and one_offs >= max(5, len(used) / 2)) else reason


def _of_number(name: str, column: pl.Series, unnamed: bool) -> str | None:
    head = column.head(2000).to_numpy()
    head = head[~np.isnan(head)]
    if (head != np.floor(head)).any():
        return None
    is_id = names_an_id(name)
    if not is_id and (names_a_measure(name) or 3 * distinct_count(head) < min(len(head), len(column) / 2)):
        return None
    values = column.drop_nulls().to_numpy()
    rows, distinct = len(values), distinct_count(values)
    if (values != np.floor(values)).any() or (not is_id and rows < 0.9 * len(column)):
        return None
    # It may start again, as in a second file or for each batch.
    steps = np.diff(values)
    counts_on = max(np.count_nonzero(steps == 1), np.count_nonzero(steps == -1)) >= 0.95 * len(steps)
    if counts_on and 3 * distinct >= rows >= _FEWEST_ROWS:
        return COUNTER
    if is_id and (reason := why_not_a_category(name, rows, distinct, column)) != MANY_VALUES:
        return reason
    if distinct < 0.99 * rows:
        return None
    rises = bool((steps > 0).all())
    same_length = len(f"{values.min():.0f}") == len(f"{values.max():.0f}")
    if unnamed or (names_a_serial(name) and (rises or same_length)):
        return ID
    if rises and same_length and values.min() >= 10_000 and rows >= 5 * _FEWEST_ROWS:
        return COUNTER
    # So many measurements in so narrow a range would have many ties; shuffled or filtered row numbers have none.
    expected_ties = rows**2 / 2 / (values.max() - values.min() + 1)
    return COUNTER if expected_ties >= 10 * (1 + rows - distinct) else None
