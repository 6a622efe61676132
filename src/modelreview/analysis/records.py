"""Single records, which the spec must ask for."""

import numpy as np
import polars as pl

from modelreview.analysis.context import Review
from modelreview.core.arrays import Array, Ints
from modelreview.core.dataset import Dataset
from modelreview.result.root import Records

_MOST_FEATURES = 30


def sample_rows(review: Review) -> Records | None:
    spec, dataset = review.spec, review.dataset
    if not (count := min(spec.report.sample_rows, len(dataset))):
        return None
    rows = np.sort(np.random.default_rng(spec.seed).choice(len(dataset), count, replace=False))
    return _records(dataset, rows, {} if dataset.target is None else {"actual": _shown(dataset, dataset.target[rows])})


def worst_errors(review: Review) -> Records | None:
    spec, dataset = review.spec, review.dataset
    if not spec.report.worst_errors or not (shown := review.held_out(review.selected)):
        return None
    p = shown[1]
    if p.task == "regression":
        badness = np.abs(p.predicted - p.actual)
    elif p.score is None:
        badness = np.ones(len(p))
    elif p.score.ndim == 1:
        is_positive = p.actual == p.positive
        middle = 0.5 if p.is_probability else np.median(p.score)
        badness = np.where(is_positive, middle - p.score, p.score - middle)
    else:
        badness = p.score.max(1) - p.score[np.arange(len(p)), p.actual]
    wrong = np.arange(len(p)) if p.predicted is None else np.flatnonzero(p.predicted != p.actual)
    worst = p.subset(wrong[np.argsort(-badness[wrong], kind="stable")[: spec.report.worst_errors]])
    answers = {"actual": _shown(dataset, worst.actual)}
    if worst.predicted is not None:
        answers["predicted"] = _shown(dataset, worst.predicted)
    if worst.score is not None:
        answers["score"] = (worst.score if worst.score.ndim == 1 else worst.score.max(1)).tolist()
    return _records(dataset, worst.rows, answers) if len(worst) else None


def _shown(dataset: Dataset, values: Array) -> list[str | float | None]:
    return [dataset.classes[code] if code >= 0 else None for code in values] if dataset.classes else values.tolist()


def _records(dataset: Dataset, rows: Ints, answers: dict[str, list[str | float | None]]) -> Records:
    features = dataset.features[:_MOST_FEATURES]
    inputs = [dataset.table[name].gather(rows) for name in features]
    cells = [(c if c.dtype.is_numeric() else c.cast(pl.String).str.strip_suffix(" 00:00:00.000000")) for c in inputs]
    columns = [[str(row) for row in dataset.row[rows]], *answers.values(), *(column.to_list() for column in cells)]
    return Records(columns=["row", *answers, *features], rows=[list(row) for row in zip(*columns, strict=True)])
