"""Training on rows that are later than those that judge the model."""

import numpy as np

from modelreview.analysis.checks.check import (
    NOT_TRAINED,
    Check,
    Evidence,
    Found,
    Observed,
    Reports,
    Untested,
    require,
)
from modelreview.analysis.checks.leaks.association import (
    Neighbours,
    as_numbers,
    ranks,
)

_FEWEST_DATES = 60


@Check(
    "time-leak",
    "critical",
    title="The model is not trained on the future",
    criterion="training rows are later than test rows, where time matters",
    detection=(
        "With data.time, no training row may be later than a test row. Without it, a random split is a leak if a date "
        "column with 60 or more dates by itself explains half of how the target varies from date to date."
    ),
    why="In use the model only has the past, so a test that lets it see later rows flatters it.",
    remedy="Name the column as data.time, and let any split that you supply test on the later rows.",
)
def time_leak(e: Evidence) -> Reports:
    d, name, holdout = e.dataset, e.spec.data.time, e.holdout
    require(e.trained and (holdout or e.plan.folds), NOT_TRAINED)
    if name and d.time is not None:
        if holdout and (late := int((d.time[holdout.train] > d.time[holdout.held_out].min()).sum())):
            message = (
                f"{late:,} of the {len(holdout.train):,} training rows are later, by {name}, than the first test row."
            )
            yield Found(headline="Some training rows are later than test rows.", message=message, columns=[name])
        else:
            yield Observed(f"By {name}, no training row is later than the rows that judge it.")
        return
    assert d.target is not None
    for column in require([column for column in d.table.columns if d.kind(column) == "date"], "the data has no dates"):
        times = as_numbers(d.table[column])
        if holdout and np.nanmax(times[holdout.train], initial=-np.inf) <= np.nanmin(
            times[holdout.held_out], initial=np.inf
        ):
            yield Observed(f"The test rows are the latest by {column}.")
            continue
        # One row a date, or records that were merely collected in batches would pass for a trend.
        rows = np.unique(times, return_index=True)[1]
        rows = np.random.default_rng([e.spec.seed, 6]).permutation(rows[~np.isnan(times[rows])])
        if len(rows) < _FEWEST_DATES:
            yield Untested(f"{column} has too few dates to show whether the target follows it.")
        elif Neighbours(ranks(d.target[rows]) if d.task == "regression" else d.target[rows]).tells(times[rows], 0.5):
            yield Found(
                headline=f"The split ignores {column}, which the target follows.",
                message=f"Rows that are close in {column} have similar targets, and the model was trained on rows "
                "from both before and after those that judge it.",
                columns=[column],
            )
        else:
            yield Observed(f"The split ignores {column}, which the target does not follow closely.")
