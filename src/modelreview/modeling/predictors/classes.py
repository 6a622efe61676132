"""A user's model has classes of its own, which are matched with the target's."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from modelreview.core.arrays import Bools, Ints
from modelreview.core.dataset import Dataset
from modelreview.core.errors import quoted
from modelreview.core.labels import find_label
from modelreview.core.predictions import Output
from modelreview.core.wording import listing
from modelreview.modeling.outputs import aligned, estimator_output, positions_of
from modelreview.modeling.predictors.introspection import Profile


@dataclass(frozen=True)
class ClassMatch:
    """Its methods raise ValueError, with words that follow the model's name."""

    dataset: Dataset
    known: Ints  # where each of the model's classes stands among the dataset's
    has_classes: bool = True  # if not, only its answers tell what they are
    stated: bool = False
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, model: Any, profile: Profile, stated: list[str] | None, dataset: Dataset) -> Self:
        own = profile.classes
        if dataset.task == "regression":
            if own is not None:
                raise ValueError("is a classifier, and the task is regression. Check the file and the task.")
            return cls(dataset, np.empty(0, dtype=int))
        if own is None and profile.regresses:
            raise ValueError("is not a fitted classifier, as it has no classes_. Check the file and the task.")
        if own is not None and stated and len(stated) != len(own):
            raise ValueError(f"has {len(own)} classes, and 'classes' lists {len(stated)}. List them all, in its order.")
        labels, notes = stated or [str(label) for label in own or range(len(dataset.classes))], []
        known = _positions(labels, dataset)
        if known is None and not stated and (own is None or getattr(model, "numbers_its_classes", False)):
            known, order = np.arange(len(dataset.classes)), listing(dataset.classes)
            if own is not None and (len(own) != len(known) or dataset.positive == 0):
                raise ValueError(
                    f"numbers its {len(own)} classes, and the target has {quoted(dataset.classes)}. Say which is "
                    "which, in the model's order, under the model's key 'classes'."
                )
            notes = [f"It numbers its classes, which were taken to be {order}, in that order."] * (own is not None)
        if known is None:
            raise ValueError(
                f"predicts the classes {quoted(labels)}, and the target has {quoted(dataset.classes)}. They are "
                "matched by name: give the target's names, in the model's order, under the model's key 'classes', and "
                "list any class with no rows under data.classes."
            )
        return cls(dataset, known, own is not None, bool(stated), notes)

    def output(self, model: Any, rows: Any) -> Output:
        classes, positive = self.dataset.classes, self.dataset.positive
        if self.has_classes:
            return estimator_output(model, rows, self.known, len(classes), positive)
        values = np.asarray((getattr(model, "predict_proba", None) or model.predict)(rows))
        values = values[:, 0] if values.shape[1:] == (1,) else values
        if values.ndim == 2:
            if positive == 0 and not self.stated:
                raise ValueError("it names no classes: list them in its order, under the model's key 'classes'")
            return aligned(Output(values.argmax(1), values.astype(float), True), self.known, len(classes), positive)
        if positive is not None and values.dtype.kind == "f":  # the probability of the positive class
            both = np.column_stack([1 - values, values]).astype(float)
            return aligned(Output(None, both, True), np.array([1 - positive, positive]), 2, positive)
        distinct, at = np.unique(values, return_inverse=True)
        found = [find_label(str(label), classes) for label in distinct]
        if self.stated and distinct.dtype.kind in "iu":
            found = self.known[distinct].tolist()
        if None in found:
            raise ValueError(f"it predicts {quoted(map(str, distinct))}, and the target has {quoted(classes)}")
        return Output(np.array(found, dtype=np.int16)[at])

    def flags(self, model: Any, rows: Any) -> Bools | None:
        """The rows that its own `predict` calls positive."""
        if not self.has_classes:
            return None
        labels = np.asarray(model.predict(rows)).reshape(-1)
        return self.known[positions_of(labels, model.classes_)] == self.dataset.positive


def _positions(labels: list[str], dataset: Dataset) -> Ints | None:
    classes = dataset.classes
    found = [classes.index(label) if label in classes else find_label(label, classes) for label in labels]
    if len(classes) == len(found) == 2 and found.count(None) == 1:
        # Where no row has the other class, the data cannot say what it is called.
        other = 1 - next(at for at in found if at is not None)
        if other != dataset.positive and not np.any(dataset.target == other):
            found[found.index(None)] = other
    return None if None in found or len(set(found)) < len(found) else np.array(found)
