"""A saved model, asked about the review's rows."""

import hashlib
import warnings
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from modelreview.core.arrays import Array, Ints
from modelreview.core.dataset import Dataset
from modelreview.core.errors import InputError, Problem, closest, quoted
from modelreview.core.labels import find_label
from modelreview.core.predictions import Output
from modelreview.families.sharing import answer
from modelreview.modeling.context import Context, Reviewed
from modelreview.modeling.imports import default_parameters, look_in
from modelreview.modeling.inspection.importance import drivers, shuffling_for
from modelreview.modeling.inspection.shuffling import shuffled_answers
from modelreview.modeling.outputs import aligned, in_batches
from modelreview.modeling.predictors import saved
from modelreview.modeling.predictors.saved_inputs import Inputs
from modelreview.modeling.predictors.supplied import given_model
from modelreview.result.method import Origin
from modelreview.spec.root import Spec

_BATCH_CELLS = 5_000_000
_ROWS_COMPARED = 1_000


class Loaded:
    def __init__(self, spec: Spec, name: str, dataset: Dataset, *, trust: bool) -> None:
        path = spec.models[name].file
        assert path is not None
        self.name, self.key, self.file, self._dataset = name, ("models", name, "file"), path.name, dataset
        if trust:
            look_in(spec.folder)
        self.estimator, content = saved.load(path, self.key, trust=trust)
        self.sha256 = hashlib.sha256(content).hexdigest()
        self.notes: list[str] = []
        self._classifies = spec.task == "classification"
        self._refuse_other_kind(spec)
        self._known = self._classes() if self._classifies else np.empty(0, dtype=int)
        self.columns = self._columns(spec)
        self._inputs = Inputs(self.estimator)

    def _refusal(self, message: str) -> InputError:
        return InputError.at(self.key, f"'{self.file}' {message}")

    def _refuse_other_kind(self, spec: Spec) -> None:
        if not hasattr(self.estimator, "predict"):
            raise self._refusal(
                f"holds a {type(self.estimator).__name__}, which cannot predict. Save the model itself."
            )
        if self._classifies and not hasattr(self.estimator, "classes_"):
            raise self._refusal("is not a fitted classifier, as it has no classes_. Check the file and the task.")
        if not self._classifies and hasattr(self.estimator, "classes_"):
            raise self._refusal(f"is a classifier, and the task is {spec.task}. Check the file and the task.")

    def _classes(self) -> Ints:
        labels, classes = [str(label) for label in self.estimator.classes_], self._dataset.classes
        found = [find_label(label, classes) for label in labels]
        if len(classes) == len(found) == 2 and found.count(None) == 1:
            # Where no row has the other class, the data cannot say what it is called.
            other = 1 - next(at for at in found if at is not None)
            if other != self._dataset.positive and not np.any(self._dataset.target == other):
                found[found.index(None)] = other
        if None in found or len(set(found)) < len(found):
            raise self._refusal(
                f"predicts the classes {quoted(labels)}, and the target has {quoted(classes)}. They are matched by "
                "name: write the target as the model knows it, and list any class with no rows under data.classes."
            )
        return np.array(found)

    def _columns(self, spec: Spec) -> list[str]:
        table, features = self._dataset.table, list(self._dataset.features)
        names = getattr(self.estimator, "feature_names_in_", None)
        self._by_name = names is not None and list(names) != [f"Column_{at}" for at in range(len(names))]  # LightGBM's
        if names is None or not self._by_name:
            count = getattr(self.estimator, "n_features_in_", len(features))
            if count != len(features) or (count > 1 and spec.data.features is None):
                raise self._refusal(
                    f"was fitted on {count} columns without names, so they cannot be matched. List them under "
                    "data.features in the order that it was fitted on, or fit it on a data frame."
                )
            self.notes.append("It knows no column names, so it was given the features in the spec's order.")
            return features
        self._names = [str(name) for name in names]
        spelt = {column.strip().replace(" ", "_"): column for column in table.columns}  # as LightGBM writes them
        columns = [name if name in table.columns else spelt.get(name.strip(), name) for name in self._names]
        if spec.data.target in columns:
            raise self._refusal(f"takes the target '{spec.data.target}' as an input. Fit it again without it.")
        problems = []
        for name in [column for column in columns if column not in table.columns][:20]:
            near = closest(name, set(table.columns) - set(columns))
            way_out = f"Is it '{near}'? Rename it in the data." if near else "Add it to the data."
            problems.append(Problem(f"'{self.file}' needs the column '{name}', which is missing. {way_out}", self.key))
        if problems:
            raise InputError(*problems)
        return columns

    def _given(self, table: pl.DataFrame) -> Any:
        frame = self._inputs.frame(
            pl.DataFrame([table[name] for name in self.columns]), self._names if self._by_name else self.columns
        )
        return frame if self._by_name else frame.to_numpy()

    def answer(self, table: pl.DataFrame) -> Output:
        classes = len(self._dataset.classes) if self._classifies else 0

        def batch(rows: slice) -> Output:
            output = answer(self.estimator, self._given(table[rows]), classifies=self._classifies)
            if self._classifies and not output.is_probability and output.predicted is not None:
                output = replace(output, predicted=self._positions(output.predicted))
            return aligned(output, self._known, classes, self._dataset.positive)

        if not len(table):
            has_score = any(hasattr(self.estimator, name) for name in ("predict_proba", "decision_function"))
            return Output(None, np.empty(0) if has_score else None, hasattr(self.estimator, "predict_proba"))
        try:
            with warnings.catch_warnings(action="ignore"):
                return in_batches(batch, len(table), max(_BATCH_CELLS // len(self.columns), 1))
        except Exception as error:
            words = " ".join(str(error).split("\n")[0].split())[:300].rstrip(".")
            raise self._refusal(
                f"could not predict these rows: {type(error).__name__}: {words}. A saved model gets the columns as "
                "they are, so it must hold its own preprocessing, as a Pipeline does."
            ) from error

    def _positions(self, labels: Array) -> Ints:
        order = np.argsort(self.estimator.classes_)
        return order[np.searchsorted(self.estimator.classes_, labels, sorter=order)]

    def mixed(self, rows: Ints, features: Ints, donors: Ints) -> Output:
        table = self._dataset.table
        columns = [table[name].gather(np.where(features == at, donors, rows)) for at, name in enumerate(self.columns)]
        return self.answer(pl.DataFrame(columns))

    def note_own_threshold(self, output: Output) -> None:
        """Such a model would be judged at a threshold that it does not use."""
        if self._dataset.positive is None or output.score is None or not output.is_probability or not len(output.score):
            return
        with warnings.catch_warnings(action="ignore"):
            labels = self.estimator.predict(self._given(self._dataset.table.head(_ROWS_COMPARED)))
        flagged, score = self._known[self._positions(labels)] == self._dataset.positive, output.score[:_ROWS_COMPARED]
        if (flagged != (score > 0.5))[score != 0.5].any():
            self.notes.append(
                "Its own predict method does not cut at 0.5. State its threshold to review it as it runs."
            )


def loaded_model(context: Context, name: str, *, selected: bool, trust: bool) -> Reviewed:
    dataset, spec = context.dataset, context.spec
    model = Loaded(spec, name, dataset, trust=trust)
    with threadpool_limits(1):
        output = model.answer(dataset.table)
        if spec.threshold is None and spec.models[name].threshold is None:
            model.note_own_threshold(output)
        sides: dict[str, Output | None] = {
            part: model.answer(side.table)
            for part, side in (("unlabelled", dataset.unlabelled), ("reference", dataset.reference))
            if side is not None and len(side.table) and set(model.columns) <= set(side.table.columns)
        }
        last = model.estimator.steps[-1][1] if hasattr(model.estimator, "steps") else model.estimator
        origin = Origin(
            source="file",
            description=f"{type(last).__name__} from the file '{model.file}'",
            sha256=model.sha256,
            training_overlap="checked" if name in dataset.trained_on else "unknown",
            notes=model.notes,
        )
        reviewed, cut = given_model(context, name, output, origin, sides)
        fields: dict[str, Any] = {"params": _plain_parameters(last)}
        consulted = getattr(last, "n_samples_fit_", 0) or len(getattr(last, "support_", ()))
        if selected and (plan := shuffling_for(context, len(model.columns), consulted * (len(model.columns) + 100))):
            shuffled, answers = shuffled_answers(plan, model.mixed, len(model.columns))
            fields["drivers"] = drivers(context, plan, [model.columns[at] for at in shuffled], answers, cut)
    return replace(reviewed, result=reviewed.result.model_copy(update=fields))


def _plain_parameters(estimator: Any) -> dict[str, Any]:
    """Those that are plain values and differ from the defaults."""
    if not hasattr(estimator, "get_params"):
        return {}
    defaults = default_parameters(estimator.__class__)
    return {
        name: value
        for name, value in estimator.get_params(deep=False).items()
        if type(value) in (bool, int, float, str) and value == value and value != defaults.get(name)
    }
