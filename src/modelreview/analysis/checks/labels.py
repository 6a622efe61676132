"""Labels that have come for only some rows."""

import math
from collections.abc import Iterator

import numpy as np
import polars as pl

from modelreview.analysis.checks.check import (
    Check,
    Evidence,
    Found,
    Observed,
    Reports,
    Untested,
    require,
)
from modelreview.analysis.checks.leaks.association import (
    as_numbers,
)
from modelreview.analysis.distributions import critical
from modelreview.analysis.rates import rates_differ
from modelreview.analysis.samples import score_threshold
from modelreview.core.arrays import Array, Bools
from modelreview.core.limits import SMALLEST_SHOWN
from modelreview.core.predictions import Output, Predictions
from modelreview.core.wording import listing, rate_text, value_text

_MANY_MISSING = 0.2
_CUTS = (0.01, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 0.99)  # of the scores
_UNEVEN = 1.25  # times as often labelled on one side of a cut as on the other
_FALSE_ALARMS = 0.001
_ROWS_FOR_CUTS = 20_000


@Check(
    "selective-labels",
    "critical",
    title="The labelled rows stand for all rows",
    criterion="having a label depends on the score, or a fifth of the labels are missing",
    detection=(
        "Rows with and without a label are compared by the model's answers. It is critical when rows on one side of "
        "the threshold, or of a percentile of the scores, are labelled a quarter more often than the rest, beyond "
        f"chance. Otherwise it is a warning when {_MANY_MISSING:.0%} of the labels are missing, or all of a slice's. "
        "Rows that are too young to have an outcome are not counted."
    ),
    why="Figures describe only the labelled rows. If those are the ones that the model flagged, its misses go unseen.",
    remedy="Label a random sample of all rows. If outcomes take time to come, state data.outcome_days.",
    evidence="data",
)
def selective_labels(e: Evidence) -> Reports:
    d = e.dataset
    require(e.supervised, "there is no target to predict")
    side = d.unlabelled
    missing = np.ones(len(side.table) if side else 0, dtype=bool) if d.waiting is None else ~d.waiting
    if side is None or not missing.any():
        yield Observed("Every row has a label." if side is None else "Every row that is old enough has a label.")
        return
    count = np.ones(len(missing)) if side.count is None else side.count
    absent, present = int(count[missing].sum()), d.records()
    share = absent / (absent + present)
    told = f"{absent:,} of {absent + present:,} rows ({rate_text(share)}) have no label."
    yield Observed(told)

    yield from _slices_without_labels(e, side.table.filter(pl.Series(missing)))

    theirs = e.predictions[e.selected].unlabelled
    own = d.outputs.get(e.selected) or e.judged
    compared = missing & ~_are_the_latest(e, side.table)
    if theirs is None or own is None or not _answered(theirs).any():
        yield Untested("The model has no answers for the rows without a label, to show whether they differ.")
    elif (compared := compared & _answered(theirs)).any() and (uneven := _uneven(e, own, theirs, compared, count)):
        # A holdout by time or by file may differ from the unlabelled rows for that reason alone.
        is_sure = e.selected in d.outputs or len(e.plan.test) == len(d) or (d.time is None and d.stated_part is None)
        yield Found(
            severity="critical" if is_sure else "warning",
            headline="Which rows have a label depends on the model's answer.",
            message=f"{uneven} The figures are those of the labelled rows, and may be far from those of all.",
            model=e.selected,
        )
        return
    if share >= _MANY_MISSING:
        message = f"{told} The figures hold for all rows only if those are like the {present:,} that have one."
        yield Found(severity="warning", headline="Many labels are missing.", message=message)


def _slices_without_labels(e: Evidence, unlabelled: pl.DataFrame) -> Reports:
    """Such a slice is in no table, and no gate sees it."""
    for name in dict.fromkeys(column for columns in e.spec.slicings.values() for column in columns):
        if name not in unlabelled.columns or e.dataset.kind(name) != "category":
            continue
        values = unlabelled[name].drop_nulls().cast(pl.String).rename("value")
        unseen = values.filter(~values.is_in(e.dataset.table[name].drop_nulls().unique().cast(pl.String).to_list()))
        slices = unseen.value_counts().filter(pl.col("count") >= SMALLEST_SHOWN).sort("value")
        if len(slices):
            where = f"where {name} is {listing(slices['value'], 3, 'or')}"
            message = f"None of the {slices['count'].sum():,} rows {where} has a label, so no figure covers them."
            yield Found(severity="warning", headline=f"No labels have come {where}.", message=message, columns=[name])


def _are_the_latest(e: Evidence, unlabelled: pl.DataFrame) -> Bools:
    """Rows after the last labelled one lack a label because of their age, and may differ through drift."""
    name = e.spec.data.time
    if name is None or name not in unlabelled.columns or name not in e.dataset.table.columns:
        return np.zeros(len(unlabelled), dtype=bool)
    return as_numbers(unlabelled[name]) > np.nanmax(as_numbers(e.dataset.table[name]))


def _level(answers: Output | Predictions) -> Array:
    """One number a row: the score, the likeliest class's, or the prediction."""
    if answers.score is None:
        return np.asarray(answers.predicted)
    return answers.score if answers.score.ndim == 1 else answers.score.max(1)


def _answered(answers: Output | Predictions) -> Bools:
    level = _level(answers)
    return ~np.isnan(level) if level.dtype.kind == "f" else level >= 0


def _sides(e: Evidence, own: Output | Predictions, theirs: Output) -> Iterator[tuple[str, Bools, Bools]]:
    """Ways to divide both the labelled and the unlabelled rows by the model's answers, with words for one side."""
    d, levels, model = e.dataset, (_level(own), _level(theirs)), e.models[e.selected]
    if d.task == "binary" and own.score is not None and (cut := score_threshold(model)) is not None:
        yield "flagged rows", levels[0] >= cut, levels[1] >= cut
    elif d.classes and (own.score is None or own.score.ndim == 2):
        given = [np.asarray(a.predicted) if a.score is None else a.score.argmax(1) for a in (own, theirs)]
        for label, name in enumerate(d.classes[:50]):
            yield f"rows predicted as '{name}'", given[0] == label, given[1] == label
    if levels[0].dtype.kind == "f":
        some = np.concatenate([level[:: max(1, len(level) // _ROWS_FOR_CUTS)] for level in levels])
        noun = "predictions" if d.task == "regression" else "scores"
        for cut in np.unique(np.nanquantile(some, _CUTS)):
            yield f"rows with {noun} above {value_text(cut)}", levels[0] > cut, levels[1] > cut


def _uneven(e: Evidence, own: Output | Predictions, theirs: Output, compared: Bools, count: Array) -> str | None:
    d, known = e.dataset, _answered(own)
    weight = np.ones(len(known)) if d.count is None else d.count[own.rows if isinstance(own, Predictions) else ...]
    weight, count = weight * known, count * compared
    labelled, unlabelled = weight.sum(), count.sum()
    noisier = 1 if d.group is None else len(d) / (int(d.group.max()) + 1)  # a group may get its labels at once
    sides = [(words, weight @ first, count @ second) for words, first, second in _sides(e, own, theirs)]
    for words, first, second in sides:
        z = rates_differ(first, labelled, second, unlabelled) / math.sqrt(noisier)
        if abs(z) > critical(alpha=_FALSE_ALARMS / len(sides)):
            scale = d.records() / labelled  # the held-out rows stand for all that are labelled
            inside = scale * first / (scale * first + second)
            outside = scale * (labelled - first) / (scale * (labelled - first) + unlabelled - second)
            if max(inside, outside) >= _UNEVEN * min(inside, outside):
                return f"Labels have come for {rate_text(inside)} of the {words}, and {rate_text(outside)} of the rest."
    return None
