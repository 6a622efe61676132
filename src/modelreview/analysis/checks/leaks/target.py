"""Features that give the answer away. Easy data is not a leak, so being a strong feature is never enough."""

import math
from collections.abc import Mapping, Sequence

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
    as_numbers,
    guessed_by_a_line,
    left_by_a_line,
    ranks,
    shuffled_sample,
    standardised,
)
from modelreview.analysis.drift.measure import knows_inputs
from modelreview.core.arrays import Bools, Floats, Ints
from modelreview.core.dataset import Dataset
from modelreview.core.wording import counted, listing, rate_text, share_text

# Shares of the target's variation that are left unexplained.
_ALL_BUT_EXACT = 0.02
_NEARLY_EXACT = 0.15
_BY_GAPS = 0.2
_BY_ONE_NUMBER = 1e-3
_BY_A_FORMULA = 1e-4
_BY_A_NOISY_COPY = 0.03
_FEW_VALUES = 20
_FEWEST_MARKED = 25
_MOST_IN_A_FORMULA = 500


@Check(
    "target-leak",
    "critical",
    title="No input gives the answer away",
    criterion="one input, or a sum of inputs, all but copies the target",
    detection=(
        "Each input is tried alone, by its values and by whether it is missing. It is a leak if it all but copies the "
        "target, or if the other inputs together do far worse and it all but fixes the target, is a flag that agrees "
        "with it in 94% of each class, or is set for most of one class and hardly any other. In regression, the target "
        "plus a little noise is one too, as is a weighted sum of inputs that explains 99.99% of it."
    ),
    why="Such a column is usually filled in after the outcome, so the model will not have it when it is used.",
    remedy="Add the column to data.exclude. If it is truly known at the time of prediction, waive the finding.",
)
def target_leak(e: Evidence) -> Reports:
    d = e.dataset
    require(e.supervised, "there is no target to predict")
    require(knows_inputs(e.spec) and d.features, "the model's inputs are not known")
    assert d.target is not None
    rows = shuffled_sample(d.target, len(d.features), e.spec.seed)
    target = d.target[rows]
    neighbours = Neighbours(ranks(target) if d.task == "regression" else target)
    if not neighbours.is_enough:
        yield Untested("There are too few rows to tell a leak from luck.")
        return
    if d.text:
        yield Untested(f"Free text is not tried: {listing(d.text)}.")
    if not e.inputs:
        return
    sample = d.table[e.inputs][rows]
    columns = {name: as_numbers(sample[name]) for name in e.inputs}
    left = {name: neighbours.unexplained(values) for name, values in columns.items()}
    strongest = min(left, key=left.__getitem__)
    yield Observed(
        f"Of {counted(len(left), 'input')}, the strongest alone is {strongest}, which explains about "
        f"{share_text(round(max(1 - left[strongest], 0), 2))} of the target."
    )
    how = {name: way for name in columns if (way := _by_gaps(np.isnan(columns[name]), neighbours, d))}
    rest = {name: values for name, values in columns.items() if name not in how}
    categories = {name for name in rest if d.kind(name) == "category"}
    if d.task == "regression":
        how |= _fixing_a_number(rest, categories, left, target)
    else:
        how |= _fixing_a_class(rest, categories, left, neighbours, d.classes)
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


def _fixing_a_class(
    columns: Mapping[str, Floats],
    categories: set[str],
    left: Mapping[str, float],
    neighbours: Neighbours,
    classes: Sequence[str],
) -> dict[str, str]:
    target = neighbours.target
    near = [name for name in columns if left[name] <= _NEARLY_EXACT]
    coded = {name for name in near if name in categories or len(np.unique(columns[name])) <= _FEW_VALUES}
    exact = [name for name in near if left[name] <= _ALL_BUT_EXACT]
    copies = [name for name in exact if name in coded or _within_classes(columns[name], target) <= _ALL_BUT_EXACT]
    how = {name: _alone(left[name]) for name in copies}

    def left_without(suspects: Sequence[str]) -> float:
        """By the other inputs together; 0 if there are none, as nothing then shows that the data is not easy."""
        others = sorted((name for name in columns if name not in how and name not in suspects), key=left.__getitem__)
        if not (others := others[: min(50, max(2, len(target) // 10))]):
            return 0
        design = np.hstack([_encoded(columns[name], name in categories) for name in others])
        return min(left[others[0]], neighbours.unexplained(guessed_by_a_line(design, target)))

    def beside(together: float) -> str:
        return f" The other inputs together explain about {share_text(round(max(1 - together, 0), 2))}."

    # Several columns that each part the classes are the mark of easy data.
    parting = [name for name in exact if name not in how]
    suspects = [parting] if len(parting) == 1 or 2 * len(parting) < min(len(columns), 5) else []
    margin = max(0.04, 8 / (len(target) * neighbours.chance))
    for suspect in filter(None, [*suspects, *([name] for name in near if name in coded and name not in exact)]):
        if (together := left_without(suspect)) >= 4 * max(left[name] for name in suspect) + margin:
            how |= {name: _alone(left[name]) + beside(together) for name in suspect}
    marks = {
        name: way for name in columns if name not in how and (way := _marks_a_class(columns[name], target, classes))
    }
    if 0 < len(marks) <= 3 and (together := left_without(list(marks))) >= 0.4:
        how |= {name: way + beside(together) for name, way in marks.items() if together >= left[name] + 0.15}
    return how


def _marks_a_class(values: Floats, target: Ints, classes: Sequence[str]) -> str | None:
    """Whether the column's usual value, against all others, is a noisy or a partial copy of one class."""
    if np.count_nonzero(sizes := np.bincount(target)) != 2:  # among many classes, one that is easy to tell is no leak
        return None
    if values.std() < 0.6 and np.abs(values - values.round()).mean() < 0.4 * values.round().std():
        values = values.round()  # a flag with a little noise
    levels, counts = np.unique(values[:500], return_counts=True)
    usual = levels[counts.argmax()]
    if counts.max() < 0.2 * counts.sum():
        return None
    unusual = np.bincount(target[~np.isnan(values) if np.isnan(usual) else values != usual], minlength=len(sizes))
    for side, marked in (("differs from its usual value", unusual), ("has its usual value", sizes - unusual)):
        label = int((marked / sizes.clip(1) * (sizes >= _FEWEST_MARKED)).argmax())
        if marked[label] < _FEWEST_MARKED:
            continue
        within, beyond = marked[label] / sizes[label], (marked.sum() - marked[label]) / (len(target) - sizes[label])
        is_pure = marked[label] >= 0.98 * marked.sum() and sizes[label] <= 0.7 * len(target)
        if within - beyond >= (0.75 if beyond <= 0.02 else 0.88) or (is_pure and within >= 0.5):
            shares = f"{rate_text(within)} of the '{classes[label]}' rows, and {rate_text(beyond)} of the rest"
            return f"it {side} in {shares}."
    return None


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


def _fixing_a_number(
    columns: Mapping[str, Floats], categories: set[str], left: Mapping[str, float], target: Floats
) -> dict[str, str]:
    how = {}
    for name, values in columns.items():
        known = ~np.isnan(values)
        is_number = name not in categories and known.sum() >= max(20, len(known) / 2)
        by_a_line = left_by_a_line(values[known, None], target[known])[0] if is_number and left[name] < 0.6 else 1
        if min(left[name], by_a_line) <= _BY_ONE_NUMBER:
            how[name] = _alone(min(left[name], by_a_line))
        elif by_a_line <= _BY_A_NOISY_COPY and _is_noisy_copy(values[known], target[known]):
            how[name] = f"it is the target plus a little noise, and explains {rate_text(1 - by_a_line)} of it."
    return how


def _is_noisy_copy(values: Floats, target: Floats) -> bool:
    """An honest forecast's errors go with the target. Noise that was added to the target goes with the copy."""
    noise, chance = values - target, 1 / math.sqrt(len(target))
    if not 0 < noise.var() <= 2 * _BY_A_NOISY_COPY * target.var() or abs(noise.mean()) > 4 * chance * noise.std():
        return False
    with_copy, with_target = (
        float(standardised(noise) @ standardised(other)) / len(noise) for other in (values, target)
    )
    return with_copy > 4 * chance and abs(with_target) < min(3 * chance, with_copy / 2)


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
    left, coefficients = left_by_a_line(design, target)
    if left > _BY_A_FORMULA:
        return []
    strongest = np.argsort(-np.abs(coefficients))
    counts = (
        n for n in range(1, min(len(names), 30)) if left_by_a_line(design[:, strongest[:n]], target)[0] <= _BY_A_FORMULA
    )
    terms = {names[index] for index in strongest[: next(counts, len(names))]}
    return [name for name in numbers if name in terms]
