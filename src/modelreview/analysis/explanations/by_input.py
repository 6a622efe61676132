"""The errors along one input, with its gaps as a band of their own."""

from dataclasses import replace

import numpy as np

from modelreview.analysis.explanations.bands import Bands, share_between
from modelreview.analysis.explanations.expectation import error_kind
from modelreview.analysis.explanations.rows import StudiedRows
from modelreview.analysis.intervals.estimates import estimate
from modelreview.core.arrays import Floats, Ints
from modelreview.core.estimate import Estimate
from modelreview.core.limits import SMALLEST_SHOWN
from modelreview.core.predictions import take
from modelreview.metrics.table import METRICS
from modelreview.result.explanations import ErrorsByInput, InputBand

_BANDS = 8


def errors_by_input(studied: StudiedRows, name: str, *, of_outcome: bool) -> ErrorsByInput | None:
    """The outcome against the prediction or, where that tells more, the size of the error against what is expected."""
    dataset, p, errors = studied.review.dataset, studied.predictions, studied.errors
    column = dataset.table[name][p.rows]
    bands = Bands.of(column, _BANDS, may_name=dataset.may_name(name))
    bands = bands.commonest(column, _BANDS - 1)
    code = bands.code(column)
    counts = np.bincount(code)
    if len(shown := np.flatnonzero(counts >= SMALLEST_SHOWN)) < 2:
        return None
    observed, expected = errors.error, errors.expected
    if p.task != "multiclass":
        outcome = p.actual if p.task == "regression" else (p.actual == p.positive).astype(float)
        if p.is_probability and p.score is not None:
            predicted = p.score
        else:
            predicted = np.asarray(p.predicted == p.positive) if errors.residual is None else outcome - errors.residual
        of_outcome = of_outcome or share_between(code, outcome - predicted) >= share_between(code, errors.excess)
        if of_outcome:
            observed, expected = outcome, predicted
    of_outcome &= p.task != "multiclass"
    is_rate = p.task != "regression" and (of_outcome or error_kind(p) == "mistakes")

    def band(at: int) -> InputBand:
        rows = np.flatnonzero(code == at)
        return InputBand(
            label=bands.label(at),
            rows=len(rows),
            observed=_mean(studied, rows, observed[rows], is_rate=is_rate),
            expected=np.average(expected[rows], weights=take(p.weight, rows)),
        )

    return ErrorsByInput(of="outcome" if of_outcome else error_kind(p), bands=[band(at) for at in shown.tolist()])


def _mean(studied: StudiedRows, rows: Ints, values: Floats, *, is_rate: bool) -> Estimate:
    """A rate is the accuracy of always saying yes, and a mean the bias against zero: both have their intervals."""
    p = replace(studied.predictions.subset(rows), score=None, is_probability=False)
    if is_rate:
        events = values.astype(np.int8)
        p = replace(p, task="binary", actual=events, predicted=np.ones_like(events), classes=("0", "1"), positive=1)
    else:
        p = replace(p, task="regression", actual=np.zeros(len(p)), predicted=values, classes=(), positive=None)
    return estimate(studied.sample(p), METRICS["accuracy" if is_rate else "bias"])
