"""A near-perfect score that a few columns carry. Easy data is carried by many."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np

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
    Neighbours,
    as_points,
    guessed_by_a_line,
    left_by_a_line,
    shuffled_sample,
)
from modelreview.analysis.drift.measure import knows_inputs
from modelreview.core.arrays import Array, Floats
from modelreview.core.wording import listing, value_text
from modelreview.metrics.table import METRICS

_NEAR_PERFECT = {"roc_auc": 0.99, "balanced_accuracy": 0.97, "r2": 0.9}
_FLAWLESS, _ROWS_FOR_FLAWLESS = 0.9999, 200
_ALL_BUT_FLAWLESS = 0.999
_MOST_TOGETHER, _MOST_CANDIDATES, _MOST_OTHERS = 3, 8, 50
_ROWS = 800
_FAR_WORSE = 0.25  # of the target's variation, which the other inputs leave
_WORSE, _TIMES_WORSE = 0.05, 20  # enough in regression, beside a fit that is so much closer


@Check(
    "too-good",
    "warning",
    title="No few columns carry a near-perfect score",
    criterion="up to three inputs alone give a near-perfect score",
    detection=(
        "Where ROC AUC reaches 0.99 or R² 0.9, sets of up to three inputs are tried. It is found when one set all but "
        "fixes the target and the other inputs together do far worse. Where the inputs are not known, or are free "
        "text, a score of 0.999 on 200 rows is found (0.9999 with three or more classes)."
    ),
    why="Real outcomes are seldom so certain. The target may be worked out from these columns, or they from it.",
    remedy="Check that each is known at the time of prediction. Exclude those that are not, or waive the finding.",
    evidence="drivers",
)
def too_good(e: Evidence) -> Reports:
    model = e.models[e.selected]
    p = require(e.judged, "no model was judged on held-out rows")
    figures = {
        name: f.value
        for part in (model.cv, model.validation, model.test)
        for name, f in part.items()
        if f.value is not None
    }
    if not (name := next((name for name in _NEAR_PERFECT if name in figures), None)):
        yield Untested("There is no figure by which to tell whether the score is near perfect.")
        return
    score = f"{METRICS[name].label} is {value_text(figures[name], METRICS[name])}"
    if figures[name] < _NEAR_PERFECT[name]:
        yield Observed(f"{score}, which is not near perfect.")
        return
    require(all(finding.code != "target-leak" for finding in e.findings), "a leak of the target explains the score")
    if e.inputs and (columns := _carriers(e, strict=name == "r2" and figures[name] < 0.995)):
        alone = f"{listing(columns)} {'alone' if len(columns) == 1 else 'together'}"
        others = ", and not by the other inputs" * (len(columns) < len(e.inputs))
        yield Found(
            headline=f"The near-perfect score rests on {listing(columns)}.",
            message=f"{score}. The target is all but fixed by {alone}{others}.",
            columns=columns,
            model=e.selected,
        )
    elif knows_inputs(e.spec) and e.inputs and not e.dataset.text:
        yield Observed(f"{score}, and no set of up to three inputs was seen to carry it alone.")
    elif figures[name] >= _FLAWLESS and len(p) >= _ROWS_FOR_FLAWLESS:
        message = f"{score} on {len(p):,} rows. The predictions may have been made with the outcome in hand."
        yield Found(headline="The score is flawless.", message=message, model=e.selected, evidence="models")
    else:
        why = "free text is not tried" if e.dataset.text else "the inputs are not known: data.features can name them"
        matters = figures[name] >= _ALL_BUT_FLAWLESS and len(p) >= _ROWS_FOR_FLAWLESS and len(e.dataset.classes) <= 2
        yield Untested(
            f"{score}, and {why}.", "A near-perfect score could not be checked for a leak." if matters else None
        )


def _carriers(e: Evidence, *, strict: bool) -> list[str]:
    """The fewest inputs that fix the target, if the rest do not. `strict` asks for an exact formula."""
    d = e.dataset
    assert d.target is not None
    rows = shuffled_sample(d.target, 1, e.spec.seed, _ROWS)
    target, table = d.target[rows], d.table[e.inputs][rows]
    if not Neighbours(target).is_enough:
        return []
    points = {name: as_points(table[name]) for name in e.inputs}
    ranked = _most_telling_first(e, points, target)

    def left_by(names: Sequence[str]) -> float:
        return _left(np.hstack([points[name] for name in names[:_MOST_OTHERS]]), target) if names else 1

    candidates = ranked[:_MOST_CANDIDATES]
    if left_by(ranked[_MOST_CANDIDATES:]) < (_FAR_WORSE if d.classes else _WORSE):
        return []
    fixed = 0.2 if d.classes else 0.002 if strict else 0.03
    for size in range(1, min(_MOST_TOGETHER, len(candidates)) + 1):
        left, names = min((left_by(names), names) for names in combinations(candidates, size))
        if left <= fixed:
            others = left_by([name for name in ranked if name not in names])
            alone = others >= max(_FAR_WORSE, 3 * left) or (
                not d.classes and others >= max(_WORSE, _TIMES_WORSE * left)
            )
            return [name for name in e.inputs if name in names] if alone else []
    return []


def _most_telling_first(e: Evidence, points: Mapping[str, Floats], target: Array) -> list[str]:
    """By each input's best place among these: what the model relies on, what tells alone, and what tells in a sum."""
    neighbours, drivers = Neighbours(target), e.models[e.selected].drivers
    alone = sorted(points, key=lambda name: neighbours.unexplained(points[name][:, 0]))
    summed = alone[: len(target) // 4]
    number = target == np.bincount(target).argmax() if neighbours.is_classes else target
    weights = left_by_a_line(np.column_stack([points[name][:, 0] for name in summed]), number.astype(float))[1]
    orders = [[each.column for each in drivers.columns if each.column in points] if drivers else [], alone]
    orders.append([summed[index] for index in np.argsort(-np.abs(weights))])
    places = sorted((place, name) for order in orders for place, name in enumerate(order))
    return list(dict.fromkeys(name for _, name in places))


def _left(points: Floats, target: Array) -> float:
    """The share of the target's variation that the best of a line, a parabola and the nearest row leaves."""
    rough = points.astype(np.float32)
    distances = np.einsum("ij,ij->i", rough, rough) / 2 - rough @ rough.T
    np.fill_diagonal(distances, np.inf)
    nearest, chance = target[distances.argmin(1)], Neighbours(target).chance
    if target.dtype.kind != "f":
        return min(float(np.mean(guess != target)) for guess in (nearest, guessed_by_a_line(points, target))) / chance
    if points.shape[1] <= _MOST_TOGETHER:
        first, second = np.triu_indices(points.shape[1])
        points = np.hstack([points, points[:, first] * points[:, second]])
    return min(float(np.square(nearest - target).mean()) / chance, left_by_a_line(points, target)[0])
