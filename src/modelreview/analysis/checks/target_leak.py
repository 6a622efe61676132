"""Features that give the answer away. Easy data is not a leak, so being a strong feature is never enough."""

from collections.abc import Iterator, Mapping

import numpy as np

from modelreview.analysis.checks.association import Neighbours, as_numbers, ranks, shuffled_sample
from modelreview.analysis.checks.check import Check, Evidence, Found, require
from modelreview.core.arrays import Bools, Floats, Ints
from modelreview.core.dataset import Dataset
from modelreview.core.wording import listing, rate_text

# Shares of the target's variation that are left unexplained.
_ALL_BUT_EXACT = 0.02
_NEARLY_EXACT = 0.15
_BY_GAPS = 0.2
_BY_ONE_NUMBER = 1e-3
_BY_A_FORMULA = 1e-4
_FEW_VALUES = 20
_MOST_IN_A_FORMULA = 500


@Check(
    "target-leak",
    "critical",
    title="No input gives the answer away",
    detection=(
        "Each input is tried alone, by its values and by whether it is missing. It is a leak if it all but copies the "
        "target, or all but fixes it where the other inputs together do far worse. In regression, a weighted sum of "
        "inputs that explains 99.99% of the target is one too."
    ),
    why="Such a column is usually filled in after the outcome, so the model will not have it when it is used.",
    remedy="Add the column to data.exclude. If it is truly known at the time of prediction, waive the finding.",
)
def target_leak(e: Evidence) -> Iterator[Found]:
    d = e.dataset
    require(e.supervised, "there is no target to predict")
    reads_features = any(model.source != "column" for model in e.spec.models.values()) or e.spec.data.features
    require(reads_features and d.features, "the model's inputs are not known")
    assert d.target is not None
    rows = shuffled_sample(d.target, len(d.features), e.spec.seed)
    target = d.target[rows]
    neighbours = Neighbours(ranks(target) if d.task == "regression" else target)
    require(neighbours.is_enough, "there are too few rows to tell a leak from luck")
    sample = d.table[rows]
    columns = {name: as_numbers(sample[name]) for name in d.features}
    how = {name: way for name in columns if (way := _by_gaps(np.isnan(columns[name]), neighbours, d))}
    rest = {name: values for name, values in columns.items() if name not in how}
    categories = {name for name in rest if d.kind(name) == "category"}
    if d.task == "regression":
        how |= _fixing_a_number(rest, categories, neighbours, target)
    else:
        how |= _fixing_a_class(rest, categories, neighbours)
    for name, way in how.items():
        yield Found(headline=f"The column {name} gives the answer away.", message=f"{name}: {way}", columns=[name])
    numbers = {name: values for name, values in rest.items() if name not in how and name not in categories}
    if d.task == "regression" and (terms := _formula(numbers, target)):
        yield Found(
            headline=f"The target is a formula of {listing(terms, 5)}.",
            message=f"A weighted sum of {listing(terms, 11)} reproduces the target all but exactly.",
            columns=terms,
        )


def _by_gaps(missing: Bools, neighbours: Neighbours, d: Dataset) -> str | None:
    if not 0 < missing.sum() < len(missing):
        return None
    target = neighbours.target
    if (left := neighbours.unexplained(missing)) <= (_BY_GAPS if neighbours.is_classes else _ALL_BUT_EXACT):
        return f"whether it is filled in explains {rate_text(1 - left)} of the variation in the target."
    if not neighbours.is_classes:
        return None
    sizes = np.bincount(target)
    for state, side in (("filled in", ~missing), ("empty", missing)):
        counts = np.bincount(target[side])
        label = int(counts.argmax())
        usual, purity = sizes[label] / len(target), counts[label] / side.sum()
        if purity >= 0.995 and usual <= 0.7 and counts[label] >= sizes[label] / 10 and usual ** side.sum() < 1e-12:
            name = d.classes[label]
            return (
                f"where it is {state}, {rate_text(purity)} of the rows are '{name}', against {rate_text(usual)} of all."
            )
    return None


def _alone(left: float) -> str:
    return f"by itself it explains {rate_text(1 - left)} of the variation in the target."


def _fixing_a_class(columns: Mapping[str, Floats], categories: set[str], neighbours: Neighbours) -> dict[str, str]:
    target = neighbours.target
    left = {name: neighbours.unexplained(values) for name, values in columns.items()}
    near = [name for name in columns if left[name] <= _NEARLY_EXACT]
    coded = {name for name in near if name in categories or len(np.unique(columns[name])) <= _FEW_VALUES}
    exact = [name for name in near if left[name] <= _ALL_BUT_EXACT]
    copies = [name for name in exact if name in coded or _within_classes(columns[name], target) <= _ALL_BUT_EXACT]
    how = {name: _alone(left[name]) for name in copies}
    # Several measurements that each part the classes are the mark of easy data.
    parting = [name for name in exact if name not in how]
    suspects = [parting] if len(parting) == 1 or 2 * len(parting) < min(len(columns), 5) else []
    for suspect in filter(None, [*suspects, *([name] for name in near if name in coded and name not in exact)]):
        others = sorted((name for name in columns if name not in how and name not in suspect), key=left.__getitem__)
        others = others[: min(50, max(2, len(target) // 10))]
        if not others:
            continue
        together = min(
            left[others[0]], _left_together([_encoded(columns[n], n in categories) for n in others], neighbours)
        )
        if together >= 4 * max(left[name] for name in suspect) + max(0.04, 8 / (len(target) * neighbours.chance)):
            rest = f" The other inputs together explain about {rate_text(max(1 - together, 0))}."
            how |= {name: _alone(left[name]) + rest for name in suspect}
    return how


def _within_classes(values: Floats, target: Ints) -> float:
    """The share of a number's variance that lies within the classes."""
    values = _filled(values)
    means = np.bincount(target, values) / np.bincount(target).clip(min=1)
    return float(np.square(values - means[target]).mean() / (values.var() or 1))


def _filled(values: Floats) -> Floats:
    known = ~np.isnan(values)
    return np.where(known, values, values[known].mean() if known.any() else 0)


def _encoded(values: Floats, is_category: bool) -> Floats:
    """A number, or an indicator for each of a category's commonest values."""
    if not is_category:
        return _filled(values)[:, None]
    levels, counts = np.unique(values, return_counts=True)
    return (values[:, None] == levels[np.argsort(-counts, kind="stable")[:10]]).astype(np.float64)


def _left_together(encoded: list[Floats], neighbours: Neighbours) -> float:
    """What a linear discriminant on the columns leaves unexplained."""
    design = np.hstack(encoded)
    design = (design - design.mean(0)) / np.where(design.std(0) > 0, design.std(0), 1)
    _, label, sizes = np.unique(neighbours.target, return_inverse=True, return_counts=True)
    means = np.column_stack([np.bincount(label, column) for column in design.T]) / sizes[:, None]
    within = design - means[label]
    directions = np.linalg.solve(within.T @ within / len(design) + 1e-3 * np.eye(design.shape[1]), means.T)
    guess = (design @ directions - np.einsum("kd,dk->k", means, directions) / 2 + np.log(sizes)).argmax(1)
    return neighbours.unexplained(guess)


def _fixing_a_number(
    columns: Mapping[str, Floats], categories: set[str], neighbours: Neighbours, target: Floats
) -> dict[str, str]:
    how = {}
    for name, values in columns.items():
        left = neighbours.unexplained(values)
        known = ~np.isnan(values)
        if name not in categories and known.sum() >= max(20, len(known) / 2):
            left = min(left, _left_by_a_line(values[known, None], target[known])[0])
        if left <= _BY_ONE_NUMBER:
            how[name] = _alone(left)
    return how


def _left_by_a_line(design: Floats, target: Floats) -> tuple[float, Floats]:
    """The share of the variance that least squares leaves, and the standardised coefficients."""
    if not target.std():
        return 1, np.zeros(design.shape[1])
    design = (design - design.mean(0)) / np.where(design.std(0) > 0, design.std(0), 1)
    target = (target - target.mean()) / target.std()
    coefficients = np.linalg.lstsq(design.T @ design, design.T @ target)[0]
    return float(np.square(target - design @ coefficients).mean()), coefficients


def _formula(numbers: Mapping[str, Floats], target: Floats) -> list[str]:
    """The columns whose weighted sum is the target, if there are any."""
    gaps = {name: np.isnan(values) for name, values in numbers.items()}
    names: list[str] = []
    complete = np.ones(len(target), dtype=bool)
    for name in sorted(numbers, key=lambda name: gaps[name].sum())[:_MOST_IN_A_FORMULA]:
        if (complete & ~gaps[name]).sum() >= max(len(target) / 2, 2 * len(names) + 20):
            complete &= ~gaps[name]
            names.append(name)
    if len(names) < 2:
        return []
    design, target = np.column_stack([numbers[name][complete] for name in names]), target[complete]
    left, coefficients = _left_by_a_line(design, target)
    if left > _BY_A_FORMULA:
        return []
    strongest = np.argsort(-np.abs(coefficients))
    counts = (
        n
        for n in range(1, min(len(names), 30))
        if _left_by_a_line(design[:, strongest[:n]], target)[0] <= _BY_A_FORMULA
    )
    terms = {names[index] for index in strongest[: next(counts, len(names))]}
    return [name for name in numbers if name in terms]
