"""People or things that are on both sides of a split, whatever their column is called."""

import math

import numpy as np
import polars as pl

from modelreview.analysis.checks.check import (
    NOT_TRAINED,
    Check,
    Evidence,
    Found,
    Observed,
    Reports,
    require,
)
from modelreview.analysis.checks.leaks.association import (
    Neighbours,
    as_numbers,
    ranks,
    shuffled_sample,
)
from modelreview.analysis.checks.leaks.without import is_worse, with_and_without
from modelreview.core.arrays import Array, Floats, Ints
from modelreview.core.wording import rate_text

_FEWEST_STRANGERS = 10
_FEWEST_GROUPS = 15
# How alike the targets of rows with one value are, from 0 to 1.
_ALIKE, _WITH_TRAITS, _HALF, _CLOSELY, _ALL_BUT_SAME = 0.1, 0.3, 0.5, 0.75, 0.95


@Check(
    "group-leak",
    "critical",
    title="No person or thing is on both sides of a split",
    criterion="a code that carries the target is on both sides",
    detection=(
        "A code that repeats is followed across the split. It is a leak if its values are on both sides and rows that "
        "share one have similar targets, unless the model does as well on the rows whose value is new. A column that "
        "is not named like an id counts if it has 15 values in no meaningful order and fixes three quarters of the "
        "target; a category must also fix another input, or 95% of the target. Weaker signs are a warning. A stated "
        "group must never be on both sides."
    ),
    why="The model can recognise the individual rather than learn the pattern, and will do worse on new ones.",
    remedy="Name the column as data.group, and keep each group on one side of any split that you supply.",
)
def group_leak(e: Evidence) -> Reports:
    d, data = e.dataset, e.spec.data
    has_training_rows = e.trained or (e.supervised and d.stated_part is not None and len(e.plan.train))
    require(has_training_rows and (e.holdout or e.plan.folds), NOT_TRAINED)
    # Testing on later rows of known individuals is a sound protocol, and stating a group settles which one matters.
    require(not data.time or (data.group and e.trained), "the split is by time")
    suspects = {data.group: (d.group, True)} if data.group and d.group is not None else _suspects(e)
    seen_in = []
    for column, (value, is_sure) in suspects.items():
        rows, seen = e.in_training(value.astype(np.int64) + 1)
        known = rows[(seen > 0) & (value[rows] >= 0)]
        share = len(known) / len(rows)
        if share and (column == data.group or (share >= 0.05 and not _holds_for_strangers(e, known))):
            seen_in.append(column)
            yield Found(
                severity="critical" if is_sure and e.trained else "warning",
                headline=f"The same {column} is in both training and test.",
                message=f"{rate_text(share)} of the held-out rows share their {column} with a training row.",
                columns=[column],
            )
    if not seen_in:
        no_other = "No code that repeats is on both sides and carries the target."
        yield Observed(f"No {data.group} is on both sides." if data.group else no_other)


def _suspects(e: Evidence) -> dict[str, tuple[Ints, bool]]:
    """Each column's groups, numbered with -1 for a gap, and whether they are surely individuals."""
    d = e.dataset
    assert d.target is not None
    rows = shuffled_sample(d.target, len(e.inputs), e.spec.seed)
    target = ranks(d.target[rows]) if d.task == "regression" else d.target[rows]
    suspects = {
        name: (value, True)
        for name, value in d.repeated_ids.items()
        if _alike(np.where(value[rows] < 0, np.nan, value[rows]), target) >= _ALIKE
    }
    sample = d.table[e.inputs][rows] if e.inputs else pl.DataFrame()
    codes = {
        name: as_numbers(sample[name]) for name in e.inputs if name not in d.repeated_ids and d.kind(name) != "date"
    }
    codes |= {name: np.where(value[rows] < 0, np.nan, value[rows]) for name, value in d.repeated_codes.items()}
    unnamed = {}
    for name, code in codes.items():
        is_number = name in e.inputs and d.kind(name) != "category"
        if _could_be_a_code(code, target, is_number) and (alike := _alike(code, target)) >= _WITH_TRAITS:
            others = (other for other in e.inputs[:100] if other != name)
            traits = [_trait(code, as_numbers(sample[other]), d.kind(other) == "category") for other in others]
            # A category may be a town or a product. Numbers in no order are hardly meant as an input.
            is_sure = alike >= _ALL_BUT_SAME or (
                alike >= _CLOSELY and (is_number or max(traits, default=0) >= _CLOSELY)
            )
            if is_sure or alike >= (_HALF if is_number else _CLOSELY) or sum(trait >= 0.99 for trait in traits) >= 2:
                unnamed[name] = alike, is_sure
    if unnamed and not suspects:  # an individual's traits, such as their age, look like codes too
        name = max(unnamed, key=unnamed.__getitem__)
        column = d.repeated_codes.get(name)
        if column is None:
            column = d.table[name].to_physical().rank("dense").cast(pl.Int64).fill_null(-1).to_numpy()
        suspects[name] = column, unnamed[name][1]
    return suspects


def _could_be_a_code(values: Floats, target: Array, is_number: bool) -> bool:
    """Many whole values, of which none is common. A measurement's neighbouring values have similar targets."""
    known = np.flatnonzero(~np.isnan(values))
    if 2 * len(known) < len(values) or (values[known[:200]] % 1).any():
        return False
    levels, first, level, counts = np.unique(values[known], return_index=True, return_inverse=True, return_counts=True)
    if len(levels) < _FEWEST_GROUPS or counts.max() > 0.15 * len(known):
        return False
    has_means = target.dtype.kind == "f" or target.max() == 1
    in_order = np.bincount(level, target[known]) / counts if has_means else target[known[first]]
    return not is_number or _differences(in_order[1:], in_order[:-1]) >= 0.55 * Neighbours(in_order).chance


def _differences(first: Array, second: Array) -> float:
    return float(np.mean(np.square(first - second) if first.dtype.kind == "f" else first != second))


def _alike(code: Floats, values: Array) -> float:
    """1 if rows that share a code have the same value, and 0 if they are no more alike than luck allows."""
    order = np.argsort(code, kind="stable")
    pairs = np.flatnonzero(code[order][1:] == code[order][:-1])
    chance = Neighbours(values).chance
    if not chance or not len(pairs):
        return 0
    alike = 1 - _differences(values[order[pairs]], values[order[pairs + 1]]) / chance
    informative = len(pairs) * (1 if values.dtype.kind == "f" else min(1, 2 * chance))
    return alike if alike >= 4 / math.sqrt(informative) else 0


def _trait(code: Floats, other: Floats, is_category: bool) -> float:
    """How closely the code fixes another input, unless that is only another name for it."""
    levels, level = np.unique(other, return_inverse=True)
    if is_category and len(levels) == len(np.unique(code)):
        return 0
    return _alike(code, level if is_category else ranks(other))


def _holds_for_strangers(e: Evidence, known: Ints) -> bool:
    """There are held-out rows whose value is new, and the model does as well on them."""
    shown = e.held_out((e.trained or [e.selected])[0])
    if not shown or np.count_nonzero(~(familiar := np.isin(shown[1].rows, known))) < _FEWEST_STRANGERS:
        return False
    whole, rest = with_and_without(e, shown[1], familiar)
    return rest.value is not None and whole.low is not None and not is_worse(e.metric, rest, whole)
