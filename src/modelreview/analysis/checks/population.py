"""Whether the rows are enough, and cover what the model must know."""

import numpy as np

from modelreview.analysis.checks.check import (
    NOT_TRAINED,
    Check,
    Evidence,
    Found,
    Observed,
    Reports,
    require,
)
from modelreview.analysis.drift.measure import tells_the_time
from modelreview.core.arrays import Array, Ints
from modelreview.core.dataset import Dataset
from modelreview.core.predictions import Predictions, take
from modelreview.core.wording import counted, listing, rate_text
from modelreview.metrics.counts import total_by

_FEW_ROWS = 100
_FEW_OF_A_CLASS = 20
_FEW_GROUPS = 10
_ROWS_FOR_REPEATS = 50_000
_RARE = 0.2  # of an even share


@Check(
    "small-test",
    "warning",
    title="There are enough test rows",
    criterion="under 100 rows, 10 groups or 20 rows of a class, or rows that repeat",
    detection=(
        f"The test has under {_FEW_ROWS} rows, under {_FEW_GROUPS} groups, or under {_FEW_OF_A_CLASS} rows of one of "
        "two classes (half as many with more classes). Uneven weights or groups that leave half of that in effect "
        "count too. So do repeats: a third of the scores occur more than once, and such rows share their target ten "
        "times as surely as rows with neighbouring scores."
    ),
    why="The figures are uncertain, and their intervals are themselves only approximate.",
    remedy="Read the intervals rather than the values. Test on more rows, or lean on the cross-validated figures.",
)
def small_test(e: Evidence) -> Reports:
    d, test = e.dataset, e.plan.test
    require(e.supervised and len(test), "there are no test rows")
    assert d.target is not None
    rows = d.records(test)
    seen = counted(rows, "row")
    few = [seen] if rows < _FEW_ROWS else []
    if not few and d.weight is not None and d.count is None and (even := _in_effect(d.weight[test])) < _FEW_ROWS / 2:
        few.append(f"{counted(even, 'row')} in effect, as a few hold most of the weight")
    if d.group is not None:
        members = np.bincount(d.group[test], take(d.count, test))
        if (groups := np.count_nonzero(members)) < _FEW_GROUPS:
            few.append(counted(int(groups), "group"))
        elif (even := _in_effect(members)) < _FEW_GROUPS / 2:
            few.append(f"{counted(even, 'group')} in effect, as a few hold most of the rows")
    if d.classes:
        target = d.target if len(test) == len(d) else d.target[test]
        sizes = total_by(target, len(d.classes), take(d.count, test)).astype(int)
        seen += f", with {sizes.min():,} of the rarest class"
        if sizes.min() < (_FEW_OF_A_CLASS if d.task == "binary" else _FEW_OF_A_CLASS / 2):
            few.append(f"{counted(sizes.min(), 'row')} of the class '{d.classes[sizes.argmin()]}'")
    yield Observed(f"The test has {seen}.")
    if few:
        yield Found(
            headline="The test is small, so its figures are uncertain.", message=f"The test has only {listing(few)}."
        )
    if d.group is None and not e.spec.data.count and e.judged and (times := _times_repeated(e.judged)):
        yield Found(
            headline="The test rows repeat each other, so the intervals are too narrow.",
            message=f"Each record seems to be there about {times:.1f} times, with the same answer and outcome. Remove "
            "the repeats, or name a column that they share as data.group.",
        )


def _in_effect(sizes: Array) -> int:
    """Kish's number of equal ones that would tell as much."""
    shares = sizes / (sizes.sum() or 1)
    return round(1 / float(shares @ shares)) if shares.any() else 0


def _times_repeated(p: Predictions) -> float | None:
    """Different records that tie in their score differ in their target as neighbours do. Copies never differ."""
    level = np.asarray(p.predicted if p.score is None else p.score).reshape(len(p), -1)[:, 0]
    actual, step = p.actual, len(p) // _ROWS_FOR_REPEATS
    if step > 1:
        highest = np.flatnonzero(level > np.quantile(level[::step], 1 - 1 / step))
        level, actual = level[highest], actual[highest]
    if level.dtype.kind != "f" or not len(level):
        return None
    order = np.argsort(level)
    _, starts, sizes = np.unique(level[order], return_index=True, return_counts=True)
    low, high = (end.reduceat(actual[order], starts) for end in (np.minimum, np.maximum))
    repeated = sizes > 1
    mixed, unlike_the_next = np.sum(low != high), np.sum(repeated[:-1] & (low[:-1] != low[1:]))
    return float(sizes.mean()) if repeated.mean() >= 1 / 3 and unlike_the_next >= max(12, 10 * mixed) else None


@Check(
    "imbalance",
    "warning",
    title="No class is rare",
    criterion="a class has under a fifth of an even share",
    detection=(
        "The smallest class has under a fifth of an even share: 10% with two classes. It is a warning only where "
        "accuracy selects the model or is a requirement."
    ),
    why="A model that never predicts the rare class can still have a high accuracy.",
    remedy="Judge by recall, precision or average precision, and choose the threshold for the costs at stake.",
)
def imbalance(e: Evidence) -> Reports:
    d = e.dataset
    require(e.supervised and d.classes, "there are no classes")
    assert d.target is not None
    shares = total_by(d.target, len(d.classes), d.count) / d.records()
    yield Observed(f"The rarest class is {rate_text(shares.min())} of the rows.")
    if shares.min() < _RARE / len(shares):
        rarest, commonest = d.classes[shares.argmin()], d.classes[shares.argmax()]
        relied_on = "accuracy" in (e.metric.name, *(gate.metric for gate in e.spec.gates))
        yield Found(
            severity="warning" if relied_on else "info",
            headline=f"The class '{rarest}' is rare.",
            message=f"'{rarest}' is {rate_text(shares.min())} of the rows, and always answering '{commonest}' is right "
            f"{rate_text(shares.max())} of the time.",
        )


def _levels(d: Dataset, name: str) -> Ints | None:
    """0 for a gap, then each category; a number with gaps has the one level of being there."""
    column = d.table[name]
    if d.kind(name) == "category":
        return column.to_physical().cast(int).fill_null(-1).to_numpy() + 1
    return column.is_not_null().to_numpy().astype(np.int8) if column.null_count() > len(column) / 2 else None


@Check(
    "unseen-category",
    "warning",
    title="Held-out rows have no categories that the model never saw",
    criterion="a held-out row has a category that no training row has",
    detection=(
        "Held-out rows are counted whose category, or any value of a mostly empty column, is absent from the rows that "
        "trained their model. It is a warning from 5% of the rows."
    ),
    why="The model has learned nothing about such a value, and treats it as it would any rare one.",
    remedy="Merge rare categories, leave the column out, or train on rows that cover them.",
)
def unseen_category(e: Evidence) -> Reports:
    d = e.dataset
    require(e.trained and (e.holdout or e.plan.folds), NOT_TRAINED)
    levels = {name: level for name in e.inputs if (level := _levels(d, name)) is not None}
    require(levels, "no input is a category")
    ways = {"held-out": e.in_training} if e.holdout else {}
    ways |= {"cross-validated": e.in_folds_training} if e.plan.folds else {}
    columns, sentences, worst = [], [], 0.0
    for rows_are, in_training in ways.items():
        unseen = {}
        for name, level in levels.items():
            rows, seen = in_training(level)
            unseen[name] = (seen == 0) & (level[rows] > 0)
        if names := [name for name in unseen if unseen[name].any() and not tells_the_time(d, name)]:
            affected = np.logical_or.reduce([unseen[name] for name in names])
            worst = max(worst, float(affected.mean()))
            columns += names
            sentences.append(
                f"In {affected.sum():,} of the {len(affected):,} {rows_are} rows, {listing(names, 5)} held a value "
                "that the model had not seen."
            )
    if not columns:
        but = "" if d.time is None else ", unless it follows the calendar"
        yield Observed(f"No held-out row has a new value in {counted(len(levels), 'input')} with categories{but}.")
    else:
        yield Found(
            severity="warning" if worst >= 0.05 else "info",
            headline="Some rows have categories that the model never saw.",
            message=" ".join(sentences),
            columns=list(dict.fromkeys(columns)),
        )
