"""Finding a regressor's output in a table: a number on the target's scale that tracks it."""

from collections.abc import Sequence

import numpy as np

from modelreview.core.arrays import Floats
from modelreview.data.scaffold import hints
from modelreview.data.scaffold.evidence import correlation, is_on_scale, sums_up
from modelreview.data.scaffold.exports import Export, FoundModel, FoundModels
from modelreview.data.words import name_words

_MOST_UNNAMED = 5  # more columns on the target's scale are its lags, or readings of its kind


def find_regressors(export: Export, stated: Sequence[FoundModel]) -> FoundModels:
    """Models that the user has stated are the only ones."""
    found, actual = FoundModels(list(stated)), export.actual.to_numpy()
    numbers = {name: values for name, values in export.numbers.items() if not hints.names_an_error(name)}
    tracking = {n: v for n, v in numbers.items() if is_on_scale(v, actual) and not np.array_equal(v, actual)}
    if not stated:
        named = [name for name in numbers if hints.names_an_output(name)]
        for name in sorted(named, key=lambda name: name not in tracking):
            why = "it is named as a prediction" + ("" if name in tracking else ", but does not track the target")
            found.models.append(FoundModel({"prediction": name}, why, name in tracking))
        if not named and len(tracking) <= _MOST_UNNAMED and any(_sums_up(export, n, tracking) for n in tracking):
            why = "it tracks the target, on its scale; if it is an input, train"
            found.models += [FoundModel({"prediction": name}, why, False) for name in tracking]
        elif named:
            rivals = [
                n for n in tracking if n not in named and (hints.may_name_an_output(n) or len(export.usable) <= 4)
            ]
            found.models += [FoundModel({"prediction": name}, "it tracks the target too", False) for name in rivals]
    errors = [actual - export.numbers[name] for name in found.taken if name in export.numbers]
    for name in (name for name in export.columns if name not in found.taken):
        if hints.names_an_output(name):
            found.excluded[name] = "CHECK: it seems to be a model's output"
        elif name in export.numbers and any(_is_error(export.numbers[name], error) for error in errors):
            found.excluded[name] = "it holds a model's errors"
    return found


def _is_error(values: Floats, error: Floats) -> bool:
    return any(abs(correlation(values, form)) > 0.9999 for form in (error, np.abs(error), error**2))


def _sums_up(export: Export, name: str, tracking: dict[str, Floats]) -> bool:
    values, actual = tracking[name], export.actual.to_numpy()
    if hints.names_an_input(name, export.target):
        return False
    # `reading score` beside `math score` is another mark, though it has a model's word and stands where one would.
    is_sibling = name_words(name).split()[-1:] == name_words(export.target).split()[-1:]
    is_likely = hints.may_name_an_output(name) or name in export.appended
    is_likely &= not (is_sibling and hints.may_name_an_output(export.target))
    if export.is_whole(name) and not is_likely and len(export.usable) > len(tracking):
        return False
    others = [export.numbers[n] for n in export.usable if n in export.numbers and n not in tracking]
    return sums_up(values, actual, (other for other in others if not _is_error(other, actual - values)))
