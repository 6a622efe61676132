"""Single records, which the spec must ask for."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from modelreview.analysis.context import Review
from modelreview.analysis.explanations.rows import inputs_of
from modelreview.core.arrays import Array, Ints
from modelreview.core.dataset import Dataset
from modelreview.metrics.worst import most_wrong
from modelreview.result.models import ModelResult
from modelreview.result.root import Records

_MOST_FEATURES = 30


def sample_rows(review: Review) -> Records | None:
    spec, dataset = review.spec, review.dataset
    if not (count := min(spec.report.sample_rows, len(dataset))):
        return None
    rows = np.sort(np.random.default_rng(spec.seed).choice(len(dataset), count, replace=False))
    answers = {} if dataset.target is None else {"actual": _shown(dataset, dataset.target[rows])}
    return _records(review, rows, answers, dataset.features)


def worst_errors(review: Review, model: ModelResult) -> Records | None:
    spec, dataset = review.spec, review.dataset
    if not spec.report.worst_errors or not (shown := review.held_out(review.selected)):
        return None
    worst = most_wrong(shown[1], spec.report.worst_errors)
    answers = {"actual": _shown(dataset, worst.actual)}
    if worst.predicted is not None:
        answers["predicted"] = _shown(dataset, worst.predicted)
    if worst.score is not None:
        sign = -1 if model.origin.higher_is == "negative" else 1
        answers["score"] = (sign * worst.score if worst.score.ndim == 1 else worst.score.max(1)).tolist()
    return _records(review, worst.rows, answers, inputs_of(review, model)) if len(worst) else None


def _shown(dataset: Dataset, values: Array) -> list[str | float | None]:
    return [dataset.classes[code] if code >= 0 else None for code in values] if dataset.classes else values.tolist()


def _records(
    review: Review, rows: Ints, answers: dict[str, list[str | float | None]], features: Sequence[str]
) -> Records:
    dataset, features = review.dataset, features[:_MOST_FEATURES]
    names = {"row": [str(row) for row in dataset.row[rows]]}
    if dataset.ids is not None:
        names[review.spec.data.id or "id"] = dataset.ids.gather(rows).to_list()
    inputs = [dataset.table[name].gather(rows) for name in features]
    cells = [(c if c.dtype.is_numeric() else c.cast(pl.String).str.strip_suffix(" 00:00:00.000000")) for c in inputs]
    columns = [*names.values(), *answers.values(), *(column.to_list() for column in cells)]
    return Records(columns=[*names, *answers, *features], rows=[list(row) for row in zip(*columns, strict=True)])
