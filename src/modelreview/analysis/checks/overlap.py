"""Ways in which the rows that judge a model are not new to it."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from modelreview.analysis.checks.association import Neighbours, as_numbers, ranks
from modelreview.analysis.checks.check import NOT_TRAINED, ROWS_OF, Check, Evidence, Found, require
from modelreview.analysis.intervals.estimates import estimate
from modelreview.analysis.intervals.sample import Sample
from modelreview.core.arrays import Array, Bools, Ints
from modelreview.core.dataset import Dataset, SideTable
from modelreview.core.estimate import Estimate
from modelreview.core.predictions import Predictions
from modelreview.core.wording import figure_text, rate_text, value_text

_FEWEST_STRANGERS = 10
_FEWEST_DATES = 60


def _content(rows: Dataset | SideTable, features: Sequence[str], *, target: bool) -> list[pl.Series]:
    """Each column's hashes."""
    columns = rows.table[list(features)].select(pl.all().to_physical().hash()).get_columns()
    if target and rows.target is not None:
        columns.append(pl.Series(rows.target.astype(np.float64)).hash())
    return columns


def _row_keys(content: Sequence[pl.Series], shuffle: np.random.Generator | None = None) -> Array:
    """Equal for equal rows. With `shuffle`, of rows that are put together from the columns at random."""
    keys = np.zeros(len(content[0]), dtype=np.uint64)
    for column in content:
        keys *= np.uint64(0x9E3779B97F4A7C15)
        keys += column.to_numpy() if shuffle is None else np.roll(column.to_numpy(), shuffle.integers(len(keys)))
    return keys


def _numbered(keys: Array) -> Ints:
    return np.unique(keys, return_inverse=True)[1]


@Check(
    "duplicate-leak",
    "critical",
    title="The test rows are not repeats of training rows",
    detection=(
        "Rows with the same inputs and target as a training row are counted, unless the inputs take so few values that "
        "such matches are coincidence. It is critical when the selected model's figure without them falls outside its "
        "interval, or no row remains."
    ),
    why="A model can remember a row that it has seen, so repeats make it look better than it will be on new rows.",
    remedy="Remove the repeats, or name a column that they share as data.group.",
)
def duplicate_leak(e: Evidence) -> Iterator[Found]:
    d = e.dataset
    trained = e.trained[:1] if d.features and (e.holdout or e.plan.folds) else []
    require(e.supervised and (trained or d.trained_on), "there are no training rows to set beside held-out ones")
    shuffle = np.random.default_rng([e.spec.seed, 5])
    for name in trained:
        content = _content(d, d.features, target=True)
        rows, seen = e.in_training(_numbered(_row_keys(content)))
        if seen.any() and np.count_nonzero(seen) > 2 * np.count_nonzero(
            e.in_training(_numbered(_row_keys(content, shuffle)))[1]
        ):
            yield from _without_repeats(e, name, rows[seen > 0])
    for name, training in d.trained_on.items():
        shared = [column for column in d.features if column in training.table.columns]
        if shared:
            own, theirs = (_content(side, shared, target=training.target is not None) for side in (d, training))
            repeated, by_chance = (np.isin(_row_keys(own, mix), _row_keys(theirs)) for mix in (None, shuffle))
            if repeated.sum() > 2 * by_chance.sum():
                yield from _without_repeats(e, name, np.flatnonzero(repeated))


def _with_and_without(e: Evidence, model: str, p: Predictions, left_out: Bools) -> tuple[Estimate, Estimate]:
    """The selection metric on held-out rows: on all of them, and without some."""
    dependence = e.dependence(p)
    whole = e.models[model].test.get(e.metric.name) or estimate(Sample(p, dependence, e.spec.seed), e.metric)
    return whole, estimate(Sample(p.subset(~left_out), dependence, e.spec.seed), e.metric)


def _without_repeats(e: Evidence, model: str, repeats: Ints) -> Iterator[Found]:
    if not (shown := e.held_out(model)):
        return
    part, p = shown
    repeated: Bools = np.isin(p.rows, repeats)
    if not (count := int(repeated.sum())):
        return
    metric, (whole, fresh) = e.metric, _with_and_without(e, model, p, repeated)
    share = rate_text(count / len(p))
    message = f"{count:,} of the {len(p):,} {ROWS_OF[part]} ({share}) repeat a row that {model} was trained on."
    matters = count == len(p)
    if matters:
        message += " No row remains without them."
    elif fresh.value is not None and whole.value is not None:
        matters = whole.low is not None and whole.high is not None and not whole.low <= fresh.value <= whole.high
        message += (
            f" {metric.label} is {value_text(fresh.value, metric)} without them, against {figure_text(whole, metric)}."
        )
    flattering = matters and (fresh.value is None or metric.merit(fresh.value) < metric.merit(whole.value or 0))
    slight = not matters and count < max(5, len(p) / 100)
    yield Found(
        severity="critical" if matters and model == e.selected else "info" if slight else "warning",
        headline="Repeated rows flatter the model." if flattering else "Some rows are repeats.",
        message=message,
        model=model,
        figure=fresh,
    )


def _target_follows(e: Evidence, column: Array, rows: Ints, share: float) -> bool:
    """Whether rows that are neighbours in a column have targets that are alike."""
    assert e.dataset.target is not None
    rows = rows[np.random.default_rng([e.spec.seed, 6]).permutation(len(rows))]
    target = e.dataset.target[rows]
    return len(rows) > 1 and Neighbours(ranks(target) if e.dataset.task == "regression" else target).tells(
        column[rows], share
    )


def _holds_for_strangers(e: Evidence, known: Ints) -> bool:
    """There are held-out rows whose id is new, and the model does as well on them."""
    shown = e.held_out(e.trained[0])
    assert shown is not None
    familiar = np.isin(shown[1].rows, known)
    if np.count_nonzero(~familiar) < _FEWEST_STRANGERS:
        return False
    whole, fresh = _with_and_without(e, e.trained[0], shown[1], familiar)
    if fresh.value is None or whole.low is None or whole.high is None:
        return False
    return e.metric.merit(fresh.value) >= min(map(e.metric.merit, (whole.low, whole.high)))


@Check(
    "group-leak",
    "critical",
    title="No person or thing is on both sides of a split",
    detection=(
        "A column that looks like an id, but repeats, is followed across the split. It is a leak if its values are "
        "on both sides and rows that share a value have similar targets, unless the model does as well on "
        "the rows whose value is new. A stated group must never be on both sides."
    ),
    why="The model can recognise the individual rather than learn the pattern, and will do worse on new ones.",
    remedy="Name the column as data.group, and keep each group on one side of any split that you supply.",
)
def group_leak(e: Evidence) -> Iterator[Found]:
    d, data = e.dataset, e.spec.data
    require(e.trained and (e.holdout or e.plan.folds), NOT_TRAINED)
    # Testing on later rows of known individuals is a sound protocol, and stating a group settles which one matters.
    suspects = {} if data.group or data.time else dict(d.repeated_ids)
    if data.group and d.group is not None:
        suspects[data.group] = d.group
    require(
        suspects,
        "no group is stated, and the split is by time" if data.time else "no column looks like an id that repeats",
    )
    for column, value in suspects.items():
        rows, seen = e.in_training(value.astype(np.int64) + 1)
        known = rows[(seen > 0) & (value[rows] >= 0)]
        share = len(known) / len(rows)
        suspect = share >= 0.05 and _target_follows(e, value, np.flatnonzero(value >= 0), 0.1)
        if share and (column == data.group or (suspect and not _holds_for_strangers(e, known))):
            yield Found(
                headline=f"The same {column} is in both training and test.",
                message=f"{rate_text(share)} of the held-out rows share their {column} with a training row.",
                columns=[column],
            )


@Check(
    "time-leak",
    "critical",
    title="The model is not trained on the future",
    detection=(
        "With data.time, no training row may be later than a test row. Without it, a random split is a leak if a date "
        "column with 60 or more dates by itself explains half of how the target varies from date to date."
    ),
    why="In use the model only has the past, so a test that lets it see later rows flatters it.",
    remedy="Name the column as data.time, and let any split that you supply test on the later rows.",
)
def time_leak(e: Evidence) -> Iterator[Found]:
    d, name = e.dataset, e.spec.data.time
    require(e.trained and (e.holdout or e.plan.folds), NOT_TRAINED)
    if name and d.time is not None:
        if e.holdout and (late := int((d.time[e.holdout.train] > d.time[e.holdout.held_out].min()).sum())):
            message = (
                f"{late:,} of the {len(e.holdout.train):,} training rows are later, by {name}, than the first test row."
            )
            yield Found(headline="Some training rows are later than test rows.", message=message, columns=[name])
        return
    dates = [column for column in d.table.columns if d.kind(column) == "date"]
    require(dates, "the data has no dates")
    for column in dates:
        times = as_numbers(d.table[column])
        if e.holdout and np.nanmax(times[e.holdout.train], initial=-np.inf) <= np.nanmin(
            times[e.holdout.held_out], initial=np.inf
        ):
            continue
        # One row a date, or records that were merely collected in batches would pass for a trend.
        each_date = np.unique(times, return_index=True)[1]
        each_date = each_date[~np.isnan(times[each_date])]
        if len(each_date) >= _FEWEST_DATES and _target_follows(e, times, each_date, 0.5):
            yield Found(
                headline=f"The split ignores {column}, which the target follows.",
                message=f"Rows that are close in {column} have similar targets, and the model was trained on rows "
                "from both before and after those that judge it.",
                columns=[column],
            )
