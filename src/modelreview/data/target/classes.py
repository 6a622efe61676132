"""The classes of a target, and which of them is positive."""

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from modelreview.core.errors import InputError, Key, closest, quoted
from modelreview.core.labels import find_label, label_key, match_labels, sorted_labels, spelling_key
from modelreview.core.limits import MAX_CLASSES
from modelreview.data.parsing.categories import levels
from modelreview.data.parsing.cells import mask, shown
from modelreview.data.readers.source import Ambiguity, Source
from modelreview.data.tables.naming import match_names
from modelreview.data.words import GAPS_AMONG_NUMBERS
from modelreview.spec.root import Spec

# The negative class first.
_PAIRS = (("0", "1"), ("-1", "1"), ("false", "true"), ("no", "yes"))
_BUILTIN_POSITIVE = {"breast_cancer": "malignant"}
_MOST_FRACTIONS = 20
_AS_AMOUNT = "If it is an amount, set task to regression (init takes --task regression)"
_CLASSES: Key = ("data", "classes")
_POSITIVE: Key = ("data", "positive")


@dataclass(frozen=True)
class LabelColumn:
    """A column of labels, and where each of its rows comes from."""

    values: pl.Series
    place: Callable[[int], str]

    def counts(self) -> dict[str, int]:
        """Of the labels that occur, in their order."""
        found = dict(self.values.drop_nulls().rename("label").value_counts().iter_rows())
        return {label: found[label] for label in levels(self.values) if label in found}

    def point_to(self, labels: Sequence[str]) -> str:
        row = int(np.argmax(mask(self.values.is_in(list(labels)))))
        return f"{self.place(row)}: {shown(self.values[row])}"

    def __getitem__(self, rows: slice) -> "LabelColumn":
        return LabelColumn(self.values[rows], lambda row: self.place(rows.start + row))


def usual_positive(labels: Iterable[str]) -> str | None:
    by_key = {label_key(label): label for label in labels}
    return next((by_key[pair[1]] for pair in _PAIRS if set(pair) == set(by_key)), None)


def unknown(labels: Iterable[str], classes: Iterable[str]) -> list[str]:
    listed = list(labels)
    found = zip(listed, match_labels(listed, classes), strict=True)
    return list({spelling_key(label): label for label, at in found if at is None}.values())


def recode_advice(strangers: Sequence[str], classes: Sequence[str]) -> str:
    example = json.dumps({text: closest(text, classes) or "..." for text in strangers[:4]}, ensure_ascii=False)
    return f"If it is another spelling of one, say which in data.recode, as in {example}."


def too_many_classes(spec: Spec, name: str) -> InputError:
    message = f"'{name}' has too many different values: the limit is {MAX_CLASSES:,} classes."
    if name != spec.data.target:
        return InputError.at(("models",), f"{message} Numbers that rank the rows go under 'probability' or 'score'.")
    advice = "Name another column" if spec.task == "clustering" else _AS_AMOUNT
    return InputError.at(("data", "target"), f"{message} {advice}.")


def check_class_count(spec: Spec, name: str, labels: Sequence[str]) -> None:
    if len(labels) > MAX_CLASSES:
        raise too_many_classes(spec, name)
    fractions = sum(1 for label in labels if re.fullmatch(r"-?[0-9]*\.[0-9]+", label))
    if fractions > _MOST_FRACTIONS and spec.task == "classification" and not spec.data.classes:
        raise InputError.at(
            ("data", "target"),
            f"'{name}' has {len(labels):,} different values with decimals. {_AS_AMOUNT}; "
            "if they are classes, list them in data.classes.",
        )


def find_classes(
    spec: Spec,
    name: str,
    truth: LabelColumn,
    tested: slice,
    reference: LabelColumn,
    predicted: Mapping[str, LabelColumn],
) -> tuple[list[str], int | None]:
    """The classes in order, and the positive one's position. `tested` are the rows of a test file."""
    data, counts = spec.data, truth.counts()
    check_class_count(spec, name, list(counts))
    classes = list(counts)
    if data.classes:
        if strangers := unknown(counts, data.classes):
            raise InputError.at(
                _CLASSES,
                f"{truth.point_to(strangers)} is none of {quoted(data.classes)}. Mend it, add it here or, if it means "
                "that there is no label, list it in data.missing. "
                f"{recode_advice(strangers, data.classes)}",
            )
        classes += unknown(data.classes, classes)
    else:
        _refuse_gap_words(spec, truth, classes)
        if tested.stop > tested.start:
            _refuse_new_in_test(truth[slice(0, tested.start)], truth[tested])
        if spec.trains and len(classes) < 2:
            message = f"every row of '{name}' is {quoted(classes)}, and a model needs two classes to learn from."
            raise InputError.at(("data", "target"), f"{message} Check that this is the column to predict.")
        classes = _completed(spec, classes, reference, predicted)
    if len(classes) < 2:
        raise InputError.at(_CLASSES, "these are one class, spelt in different ways. List at least two.")
    classes = sorted_labels(classes)
    check_class_count(spec, name, classes)
    _check_reference(reference, classes)
    return classes, _positive(spec, name, truth, counts, classes)


def _refuse_gap_words(spec: Spec, truth: LabelColumn, labels: list[str]) -> None:
    """Beside yes and no, `NA` is as likely a gap as a third class."""
    words = [label for label in labels if label.lower() in GAPS_AMONG_NUMBERS]
    rest, positive = unknown(labels, words), spec.data.positive
    if words and len(rest) == 2 and (positive is not None or usual_positive(rest)):
        message = (
            f"{truth.point_to(words)} could be a third class, or mean that the row has no label. List it in "
            "data.missing, or list all the classes in data.classes."
        )
        guess = "in the target, this stands for no label"
        raise InputError(Ambiguity(message, ("data", "missing"), answer=[*spec.data.missing, *words], guess=guess))


def _refuse_new_in_test(training: LabelColumn, test: LabelColumn) -> None:
    known = list(training.counts())
    if known and (strangers := unknown(test.counts(), known)):
        raise InputError.at(
            ("split", "test_path"),
            f"{test.point_to(strangers)} matches no label of the training rows: {quoted(known)}. "
            f"{recode_advice(strangers, known)} If it is a class of its own, list all the classes in data.classes.",
        )


def _completed(
    spec: Spec, classes: list[str], reference: LabelColumn, predicted: Mapping[str, LabelColumn]
) -> list[str]:
    """A batch need not hold every class. The others show in the spec, the reference and the predictions."""
    positive = spec.data.positive
    mapped = [label for m in spec.models.values() if isinstance(m.probability, dict) for label in m.probability]
    if not unknown(classes, mapped):
        classes = classes + unknown(mapped, classes)
    if len(classes) < 2 or (len(classes) == 2 and positive is None and not usual_positive(classes)):
        earlier = list(reference.counts())
        if not spec.trains and not unknown(classes, earlier):
            classes = classes + unknown(earlier, classes)
    if len(classes) < 2 and positive is not None:
        classes = classes + unknown([positive], classes)
    for column in predicted.values():
        counts = column.counts()
        others = unknown(counts, classes)
        if len(classes) < 2:
            is_plausible = len(others) < len(counts) or not classes or len(others) == 1
        else:
            # Labels on another scheme, such as 0 to 2 for 1 to 3, leave a class that is never predicted.
            is_rare = 20 * sum(counts[label] for label in others) <= sum(counts.values())
            is_plausible = len(classes) > 2 and (is_rare or not unknown(classes, counts))
        if is_plausible and len(others) <= MAX_CLASSES and not spec.trains:
            classes = classes + others
    if len(classes) == 1:
        key = label_key(classes[0])
        pair = next((pair for pair in _PAIRS if key in pair), None)
        if pair is None and positive is None:
            message = f"every row is {quoted(classes)}, so the other class cannot be told. List all the classes here."
            raise InputError.at(_CLASSES, message)
        other = _in_case_of(classes[0], pair[key == pair[0]]) if pair else f"not {classes[0]}"
        return [*classes, other]
    return classes or list(_PAIRS[0])


def _in_case_of(model: str, word: str) -> str:
    return word.upper() if model.isupper() else word.title() if model.istitle() else word


def _check_reference(reference: LabelColumn, classes: Sequence[str]) -> None:
    labels = list(reference.counts())
    strangers = unknown(labels, classes)
    if strangers and (len(classes) == 2 or len(strangers) == len(labels)):
        raise InputError.at(
            ("reference",),
            f"{reference.point_to(strangers)} is none of the classes {quoted(classes)}. "
            f"{recode_advice(strangers, classes)} Otherwise list it in data.classes or reference.missing.",
        )


def _positive(
    spec: Spec, name: str, truth: LabelColumn, counts: Mapping[str, int], classes: Sequence[str]
) -> int | None:
    stated = spec.data.positive
    if (
        stated is not None
        and find_label(stated, classes) is None
        and (at := find_label(stated, spec.data.recode)) is not None
    ):
        stated = list(spec.data.recode.values())[at]
    if len(classes) > 2:
        if stated is None:
            return None
        rarest = f" The rarest is at {truth.point_to([min(counts, key=counts.__getitem__)])}." if counts else ""
        raise InputError.at(
            _POSITIVE,
            f"a positive class needs two classes, and '{name}' has {len(classes)}: {quoted(classes)}.{rarest} Mend the "
            "labels, list those that mean no label in data.missing and other spellings in data.recode, or remove this "
            "key.",
        )
    if stated is None:
        stated = usual_positive(classes) or _BUILTIN_POSITIVE.get(spec.data.builtin or "")
    if stated is None:
        raise InputError.at(
            _POSITIVE,
            f"say which class is the one of interest, '{classes[0]}' or '{classes[1]}': precision, recall and every "
            "probability are about it. Add data.positive.",
        )
    if (position := find_label(stated, classes)) is None:
        message = f"'{stated}' is neither of the classes of '{name}'. Choose '{classes[0]}' or '{classes[1]}'."
        raise InputError.at(_POSITIVE, message)
    return position


def with_value_labels(spec: Spec, sources: Iterable[Source]) -> Spec:
    """Where a file has words for the target's codes, predictions and `positive` may still use the codes."""
    data = spec.data
    words: dict[str, str] = {}
    for source in sources:
        if data.target and (own := match_names([data.target], source.names).get(data.target)):
            words |= source.value_labels.get(own, {})
    if not words or spec.task == "regression" or len(unknown(words.values(), words)) < len(words):
        return spec  # a word that is also a code could mean either
    recode = {code: data.recode.get(word, word) for code, word in words.items()} | data.recode
    return spec.model_copy(update={"data": data.model_copy(update={"recode": recode})})
