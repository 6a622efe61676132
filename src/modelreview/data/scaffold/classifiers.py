"""Finding a classifier's output in a table: by the values, with the names as hints."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
import polars as pl

from modelreview.core.arrays import Floats, Ints
from modelreview.core.labels import label_key, match_labels
from modelreview.data.outputs import from_logits
from modelreview.data.scaffold import hints
from modelreview.data.scaffold.evidence import association, correlation, is_calibrated, sums_up, threshold_between
from modelreview.data.scaffold.exports import Export, FoundModel, FoundModels
from modelreview.data.scaffold.scales import as_fractions, is_coded_probability, with_scale
from modelreview.data.target.classes import usual_positive

_MOST_UNNAMED = 5  # with more columns between 0 and 1, the inputs have been scaled
_MOST_PAIRED = 40


def find_classifiers(export: Export, stated: Sequence[FoundModel]) -> FoundModels:
    """Models that the user has stated are the only ones."""
    found = FoundModels(list(stated))
    export, written = as_fractions(export, [n for m in stated if "probability" in m.keys for n in m.columns])
    groups = list(_summing_to_one(export))
    labels = _label_columns(export, found)
    if not stated:
        found.models += filter(None, (_class_probabilities(export, group, labels) for group in groups))
        confidences = _confidences(export, labels, found)
        found.excluded |= dict.fromkeys(confidences, "it is the confidence in the predicted label, not a probability")
        if export.positive is not None:
            _add_scores(export, found, labels)
        for name, predicted in labels.items():
            _add_labels(export, found, name, predicted, labels)
    for name in (name for name in export.columns if name not in found.taken):
        if hints.names_an_output(name) or any(name in group and found.taken.intersection(group) for group in groups):
            found.excluded[name] = "CHECK: it seems to be a model's output"
    found.models = [with_scale(model, written) for model in found.models]
    return found


def _summing_to_one(export: Export) -> Iterator[list[str]]:
    """Neighbours or, with two classes, any two."""
    names, size = list(export.shares), max(len(export.classes), 2)
    # The rows may lack a class or two.
    runs = (names[at : at + length] for length in (size, size + 1, size + 2) for at in range(len(names) - length + 1))
    pairs = combinations(names, 2) if size == 2 and len(names) <= _MOST_PAIRED else ()
    taken: set[str] = set()
    for group in (*runs, *pairs):
        if taken.isdisjoint(group) and export.add_up(group):
            taken.update(group)
            yield list(group)


def _class_probabilities(export: Export, group: list[str], labels: dict[str, Ints]) -> FoundModel | None:
    """The names decide where they can, or a bad model would be turned into a good one."""
    from scipy.optimize import linear_sum_assignment

    classes, matrix = export.classes, np.nan_to_num(np.column_stack([export.shares[name] for name in group]))

    def likeliest(truths: list[Floats]) -> tuple[list[str], float]:
        fit = (matrix - matrix.mean(0)).T @ np.column_stack(truths)
        order = linear_sum_assignment(fit, maximize=True)[1]
        chosen = np.column_stack([truths[at] for at in order])
        return [classes[at] for at in order], association(matrix.ravel(), (chosen - chosen.mean(0)).ravel())

    named = hints.classes_in(group, classes, export.target)
    if len(group) != len(classes):
        why = "they add up to 1; the rows lack some of these classes"
        return FoundModel({"probability": dict(zip(named, group, strict=True))}, why, False) if named else None
    seen, strength = likeliest([export.is_class(label) for label in classes])
    if named is not None:
        keys = {"probability": dict(zip(named, group, strict=True))}
        if seen != named and strength:
            return FoundModel(keys, "matched to the classes by name, but the labels suggest another order", False)
        return FoundModel(keys, "they add up to 1, and are named after the classes")
    if not strength and not any(map(hints.names_a_probability, group)):
        return None
    for predicted in labels.values():
        own, _ = likeliest([(predicted == at).astype(np.float64) for at in range(len(classes))])
        if np.mean(np.array(own)[matrix.argmax(1)] == np.array(classes)[predicted]) > 0.99:
            return FoundModel({"probability": dict(zip(own, group, strict=True))}, "matched by the predicted labels")
    why = "they add up to 1; the names do not say the classes, so the labels did"
    return FoundModel({"probability": dict(zip(seen, group, strict=True))}, why, False)


def _label_columns(export: Export, found: FoundModels) -> dict[str, Ints]:
    """The columns that hold the target's labels, as positions among the classes, with -1 for a gap or a stranger."""
    columns = {}
    for name, column in export.columns.items():
        if name in export.numbers and column.head(5_000).n_unique() <= 2 * len(export.classes) + 1:
            column = column.cast(pl.String).str.strip_suffix(".0")
        elif not isinstance(column.dtype, pl.Enum):
            continue
        if not 0 < len(spelt := column.drop_nulls().unique().cast(pl.String).to_list()) <= 2 * len(export.classes):
            continue
        positions, is_named = match_labels(spelt, export.classes), hints.names_an_output(name)
        one = usual_positive(spelt) if is_named and positions == [None, None] and not found.recode else None
        if one and export.positive and len(export.classes) == 2:  # such as 0 and 1, for no and yes
            positive = usual_positive(export.classes) or export.positive
            (negative,) = set(export.classes) - {positive}
            found.recode = {text: positive if text == one else negative for text in sorted(spelt)}
            spelt, positions = list(found.recode), match_labels(found.recode.values(), export.classes)
        strangers = [text for text, at in zip(spelt, positions, strict=True) if at is None]
        is_rare = len(export.classes) > 2 and 20 * column.cast(pl.String).is_in(strangers).sum() < len(column)
        if (not strangers or is_rare) and (len(spelt) > 1 or is_named):
            numbered = column.cast(pl.String).replace_strict(spelt, positions, default=None, return_dtype=pl.Int16)
            columns[name] = numbered.fill_null(-1).to_numpy()
    return columns


def _agreement(export: Export, predicted: Ints) -> float:
    """Cohen's kappa."""
    truths = [export.is_class(label) for label in export.classes]
    right = sum(truth[predicted == at].sum() for at, truth in enumerate(truths)) / len(predicted)
    chance = sum(truth.mean() * np.mean(predicted == at) for at, truth in enumerate(truths))
    return float((right - chance) / (1 - chance)) if chance < 1 else 0.0


def _confidences(export: Export, labels: dict[str, Ints], found: FoundModels) -> list[str]:
    """Such a column is high for a sure prediction of any class."""
    confidences = []
    highest = [np.max([export.numbers[name] for name in model.columns], axis=0) for model in found.models]
    for name, values in export.shares.items():
        if name in found.taken or export.is_whole(name):
            continue
        if any(np.allclose(values, top, atol=1e-3, equal_nan=True) for top in highest):
            confidences.append(name)
        for label, predicted in labels.items():
            if not _is_prediction(export, label, predicted, labels):
                continue
            is_high = float(np.nanmin(values)) >= 1 / len(export.classes) - 0.01
            if export.positive is not None:
                flagged = predicted == export.classes.index(export.positive)
                is_cut = any(threshold_between(sign * values, flagged) is not None for sign in (1, -1))
                turned = np.where(flagged, values, 1 - values)
                is_high = not is_cut and threshold_between(turned, flagged) is not None
            if is_high and (hints.may_name_an_output(name) or np.nanmax(values) > 0.8):
                confidences.append(name)
    return confidences


def _is_prediction(export: Export, name: str, predicted: Ints, labels: dict[str, Ints]) -> bool:
    """Many an input says yes or no, or 0 or 1, as the target does. Few say `setosa`."""
    if hints.names_an_output(name):
        return True
    agreement = _agreement(export, predicted)
    is_common = usual_positive(export.classes) or all(label_key(label).isdigit() for label in export.classes)
    inputs = set(export.usable) - set(labels) - set(export.shares)
    if agreement == 1 or agreement * np.sqrt(len(predicted)) < 3 or hints.names_an_input(name, export.target):
        return False
    if not is_common or hints.may_name_an_output(name) or name in export.appended or (not inputs and len(labels) <= 2):
        return agreement > 0.2
    return agreement > 0.4 and sum(_agreement(export, other) > 0.15 for other in labels.values()) == 1


def _add_scores(export: Export, found: FoundModels, labels: dict[str, Ints]) -> None:
    """Two classes: the columns that rank the rows, one for each model."""
    assert export.positive is not None
    outcome = export.is_class(export.positive)
    free = [name for name in export.numbers if name not in found.taken and export.columns[name].n_unique() > 2]
    shares = [name for name in free if name in export.shares or is_coded_probability(export, name)]
    signed = [name for name in free if np.nanmin(export.numbers[name]) < 0 and not export.is_whole(name)]
    for name in sorted(free, key=lambda name: (name not in shares, not hints.names_a_probability(name))):
        values = export.numbers[name]
        is_named = hints.names_a_probability(name) if name in shares else hints.names_a_score(name)
        is_cut = _is_cut_into_labels(export, name, labels)
        is_likely = hints.may_name_an_output(name) or name in export.appended
        is_likely |= name in shares and len(shares) <= _MOST_UNNAMED
        is_likely |= signed == [name] and is_calibrated(from_logits(values[:, None])[:, 0], outcome)
        is_alone = export.usable == [name] and name in shares and not hints.names_a_ratio(name)
        is_error = hints.names_an_error(name) and not hints.class_in(name, export.classes, export.target)
        if is_error or not (is_named or is_cut or is_likely or is_alone):
            continue
        known = [_score(export, model) for model in found.models]
        if any(_orders_alike(values, score) for score in known):
            found.excluded[name] = "it orders the rows as a model's own column does"
        elif is_named or is_cut or is_alone or _acts_as_score(export, name, outcome, known):
            found.models.append(score_model(export, name, "probability" if name in shares else "score", is_named))


def _is_cut_into_labels(export: Export, name: str, labels: dict[str, Ints]) -> bool:
    """At the usual place, and not as an amount is cut into a flag: `balance` into `has_balance`."""
    values, positive = export.numbers[name], export.classes.index(export.positive or "")
    usual = 0.5 if name in export.shares else 0
    return not export.is_whole(name) and any(
        threshold_between(values, predicted == positive) == usual
        and _agreement(export, predicted) > 0.1
        and ((name in export.shares and name in export.appended) or _is_prediction(export, label, predicted, labels))
        for label, predicted in labels.items()
    )


def _orders_alike(one: Floats, other: Floats) -> bool:
    """Where they are not equal or opposite, two models could still differ in calibration."""
    if np.nanmin(one) >= 0 and np.nanmax(one) <= 1.01:
        return bool(np.allclose(one, other, atol=1e-6, equal_nan=True) or np.allclose(one, 1 - other, equal_nan=True))
    steps = np.diff(one[np.lexsort((one, other))])
    return bool((steps >= 0).all() or (np.diff(one[np.lexsort((-one, other))]) <= 0).all())


def _acts_as_score(export: Export, name: str, outcome: Floats, known: list[Floats]) -> bool:
    values = export.numbers[name]
    if not association(values, outcome) or hints.names_a_ratio(name):
        return False
    if name in export.shares and not hints.may_name_an_output(name):
        is_wide = np.nanmax(values) - np.nanmin(values) > 0.6
        if not (is_wide or is_calibrated(values, outcome) or is_calibrated(1 - values, outcome)):
            return False

    def is_rival(other: str) -> bool:
        return (
            {name, other} <= export.shares.keys()
            and not export.is_whole(other)
            and abs(correlation(values, export.shares[other])) > 0.3
        )

    if known:
        return name in export.shares and any(abs(correlation(values, score)) > 0.3 for score in known)
    others = [export.numbers[n] for n in export.usable if n in export.numbers and n != name and not is_rival(n)]
    is_best = all(abs(association(other, outcome)) < abs(association(values, outcome)) + 0.01 for other in others)
    return is_best and sums_up(values, outcome, others)


def score_model(export: Export, name: str, role: str, is_named: bool) -> FoundModel:
    """Which class a column speaks for: the one in its name, the usual one, or else the one that it rises with."""
    assert export.positive is not None
    (negative,) = set(export.classes) - {export.positive}
    falls = association(export.numbers[name], export.is_class(export.positive)) < 0
    label, doubt = hints.class_in(name, export.classes, export.target), ""
    is_opposite = hints.names_the_opposite(name, export.target)
    if label is None and role == "probability" and is_named and not (falls and is_opposite):
        label = usual_positive(export.classes)
    if label is None:
        label = negative if falls else export.positive
        doubt = f"it is higher for {negative}, so it is taken to speak for that class" if falls else ""
    elif falls != (label == negative) and association(export.numbers[name], export.is_class(label)):
        doubt = f"it should speak for {label}, but is lower in those rows"
    if not association(export.numbers[name], export.is_class(export.positive)):
        doubt = "it does not follow the target, so it is a weak model; or, if it is an input, train"
    elif doubt and not is_named:
        doubt += "; if it is an input, train"
    keys: dict[str, object] = {role: name}
    if label == negative:
        keys = {"probability": {label: name}} if role == "probability" else {"score": name, "higher_is": "negative"}
    why = (
        "its name and values are a model's" if is_named else "its values look like a model's; if it is an input, train"
    )
    return FoundModel(keys, doubt or why, is_named and not doubt)


def _score(export: Export, model: FoundModel) -> Floats:
    """Two classes: as the review will read it."""
    stated = model.keys.get("probability") or model.keys["score"]
    if not isinstance(stated, dict):
        return -export.numbers[stated] if model.keys.get("higher_is") else export.numbers[stated]
    if export.positive in stated:
        return export.numbers[stated[export.positive]]
    return 1 - export.numbers[model.columns[0]]


def _add_labels(export: Export, found: FoundModels, name: str, predicted: Ints, labels: dict[str, Ints]) -> None:
    """Labels that follow from a model's scores are that model's, and say where it is cut."""
    for at, model in enumerate(found.models):
        if "prediction" in model.keys or "threshold" in model.keys:
            continue
        if export.positive is not None and len(model.columns) <= 2:
            flagged = predicted == export.classes.index(export.positive)
            if (cut := threshold_between(_score(export, model), flagged)) is not None:
                sign = -1 if model.keys.get("higher_is") else 1
                why = f"{model.why}; the threshold gives the labels in {name}"
                found.models[at] = replace(model, keys=model.keys | {"threshold": sign * cut}, why=why)
                found.excluded[name] = "it holds the labels that the model's threshold gives"
                return
        elif isinstance(stated := model.keys.get("probability"), dict):
            likeliest = np.column_stack([export.numbers[column] for column in stated.values()]).argmax(1)
            if (np.array(list(stated))[likeliest] == np.array(export.classes)[predicted]).mean() > 0.99:
                found.excluded[name] = "it holds the model's likeliest class"
                return
    if _is_prediction(export, name, predicted, labels):
        is_named = hints.names_an_output(name)
        why = "it holds the target's labels" + ("" if is_named else ", and agrees with it; if it is an input, train")
        found.models.append(FoundModel({"prediction": name}, why, is_named and not found.recode))
