"""Which grade, or band of the prediction, each row falls in."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from modelreview.analysis.slices.slicing import Slicing, by_value
from modelreview.core.arrays import Floats, Ints
from modelreview.core.dataset import Dataset
from modelreview.core.errors import Problem, did_you_mean, quoted
from modelreview.core.labels import find_label
from modelreview.core.limits import SMALLEST_SHOWN
from modelreview.core.predictions import Predictions
from modelreview.metrics.counts import total_by
from modelreview.spec.grouping import MOST_GRADES, Grades
from modelreview.spec.root import Spec


@dataclass(frozen=True)
class Grade:
    name: str
    positions: Ints  # among the predictions
    ends: tuple[float | None, float | None] | None = None
    is_known: bool = True  # rows that have no grade stand last, outside the scale


def forecast(p: Predictions) -> Floats | None:
    return p.predicted if p.task == "regression" else p.score


def equal_bands(values: Floats, weight: Floats | None, bands: int, records: int = 0) -> tuple[Ints, Floats]:
    """Each row's band, of about equal weight, and where each but the first starts. Equal values share a band."""
    order = np.argsort(values, kind="stable")
    count = int(np.clip((records or len(values)) // SMALLEST_SHOWN, 1, bands))
    reached = np.arange(1, len(values) + 1) if weight is None else np.cumsum(weight[order])
    starts = np.searchsorted(reached, reached[-1] * (np.arange(1, count) / count + 1e-12)).clip(max=len(values) - 1)
    ascending = values[order]
    # Where the lowest value fills several bands, the next value starts the second.
    starts = starts.clip(min=np.searchsorted(ascending, ascending[0], side="right"))
    edges = np.unique(ascending[starts[starts < len(values)]])
    return np.searchsorted(edges, values, side="right"), edges


def in_bands(p: Predictions, bands: int, records: int) -> list[Grade]:
    values = forecast(p)
    assert values is not None
    band, edges = equal_bands(values, p.weight, bands, records)
    ends = [None, *_rounded(edges), None]
    return [
        Grade(f"Band {at + 1}", np.flatnonzero(band == at), (ends[at], ends[at + 1])) for at in range(len(edges) + 1)
    ]


def _rounded(edges: Floats) -> list[float]:
    for digits in range(2, 18):
        rounded = [float(f"{edge:.{digits}g}") for edge in edges.tolist()]
        if len(set(rounded)) == len(edges):
            break
    return rounded


def in_grades(p: Predictions, slicing: Slicing, order: list[str] | None) -> list[Grade]:
    labels, code, values = slicing.labels, slicing.code[p.rows], forecast(p)
    assert values is not None
    weights = total_by(code, len(labels), p.weight)
    present = [int(at) for at in np.flatnonzero(weights[:-1])]
    if order:
        places = [find_label(name, labels) for name in order]
        present.sort(key=places.index)
    else:
        totals = total_by(code, len(labels), values if p.weight is None else values * p.weight)
        present.sort(key=lambda at: totals[at] / weights[at])
    grades = [Grade(labels[at], np.flatnonzero(code == at)) for at in present]
    unknown = np.flatnonzero(code == len(labels) - 1)
    return [*grades, Grade(labels[-1], unknown, is_known=False)] if len(unknown) else grades


def grade_problems(spec: Spec, dataset: Dataset) -> Iterator[Problem]:
    if spec.grades is None:
        return
    if dataset.task == "multiclass":
        yield Problem(f"grades are for two classes or regression, and there are {len(dataset.classes)}.", ("grades",))
    elif dataset.task == "binary" and all(model.prediction for model in spec.models.values()):
        yield Problem("labels expect no rate of events. Give the model's 'probability', or remove this.", ("grades",))
    if not isinstance(spec.grades, Grades):
        return
    column, order = spec.grades.column, spec.grades.order
    if (count := dataset.table[column].n_unique()) > MOST_GRADES:
        message = f"'{column}' has {count:,} values, and a scale may have {MOST_GRADES}. For bands, write grades: 10."
        yield Problem(message, ("grades", "column"))
    elif order:
        slicing = by_value(dataset.table[column])
        listed = {find_label(name, slicing.labels) for name in order} | {len(slicing.labels) - 1}
        if absent := [slicing.labels[at] for at in np.unique(slicing.code) if at not in listed]:
            message = f"the data also has {quoted(absent)}, which must have a place on the scale."
            yield Problem(f"{message} {did_you_mean(absent[0], order)}", ("grades", "order"))
