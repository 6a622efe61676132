"""A saved model, asked about the review's rows."""

from typing import Any

import numpy as np

from modelreview.core.arrays import Ints
from modelreview.core.dataset import Dataset
from modelreview.core.errors import InputError, Problem, closest, quoted
from modelreview.core.hashing import file_sha256
from modelreview.core.labels import find_label
from modelreview.core.predictions import Output
from modelreview.modeling.context import Context, ReviewedModel, SearchSummary
from modelreview.modeling.imports import default_parameters, look_in
from modelreview.modeling.outputs import error_text, estimator_output, in_batches, on_one_core, positions_of, score_kind
from modelreview.modeling.predictors import loaders
from modelreview.modeling.predictors.inputs import Inputs
from modelreview.modeling.predictors.interface import SIDES, Frame, Predictor, Table
from modelreview.modeling.predictors.supplied import supplied_parts
from modelreview.result.method import Origin
from modelreview.spec.root import Spec

_BATCH_CELLS = 5_000_000
_ROWS_COMPARED = 1_000
_OWN_THRESHOLD = "Its own predict method does not cut at 0.5. State its threshold to review it as it runs."


class SavedPredictor(Predictor):
    def __init__(self, spec: Spec, name: str, dataset: Dataset, *, trust: bool) -> None:
        path = spec.models[name].file
        assert path is not None
        self.name, self.key, self.file, self._dataset = name, ("models", name, "file"), path.name, dataset
        if trust:
            look_in(spec.folder)
        self._estimator = loaders.load(path, self.key, trust=trust)
        self.sha256 = file_sha256(path)
        self.notes: list[str] = []
        self._classifies = spec.task == "classification"
        self._refuse_other_kind(spec)
        self._known = self._classes() if self._classifies else np.empty(0, dtype=int)
        self.columns = tuple(self._columns(spec))
        self._inputs = Inputs(self.estimator)
        self.last_step = self.estimator.steps[-1][1] if hasattr(self.estimator, "steps") else self.estimator
        consulted = getattr(self.last_step, "n_samples_fit_", 0) or len(getattr(self.last_step, "support_", ()))
        self.cost = consulted * (len(self.columns) + 100)

    @property
    def estimator(self) -> Any:
        return self._estimator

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

    def frame(self, table: Table = "labelled") -> Frame | None:
        side = self._dataset if table == "labelled" else getattr(self._dataset, table)
        if side is None or not set(self.columns) <= set(side.table.columns):
            return None
        return self._inputs.frame([side.table[n] for n in self.columns], self._names if self._by_name else self.columns)

    def _input(self, rows: Frame) -> Any:
        return rows if self._by_name else rows.to_numpy()

    def answer(self, rows: Frame) -> Output:
        classes = len(self._dataset.classes) if self._classifies else 0

        def batch(at: slice) -> Output:
            asked = self._input(rows.iloc[at])
            return estimator_output(self.estimator, asked, self._known, classes, self._dataset.positive)

        if not len(rows):
            has_score = any(hasattr(self.estimator, name) for name in ("predict_proba", "decision_function"))
            return Output(None, np.empty(0) if has_score else None, hasattr(self.estimator, "predict_proba"))
        try:
            return in_batches(batch, len(rows), max(_BATCH_CELLS // len(self.columns), 1))
        except Exception as error:
            raise self._refusal(
                f"could not predict these rows: {error_text(error)}. A saved model gets the columns as they are, so it "
                "must hold its own preprocessing, as a Pipeline does."
            ) from error

    def has_own_threshold(self, rows: Frame, output: Output) -> bool:
        """Such a model would be judged at a threshold that it does not use."""
        if self._dataset.positive is None or output.score is None or not output.is_probability or not len(rows):
            return False
        labels, score = self.estimator.predict(self._input(rows.head(_ROWS_COMPARED))), output.score[:_ROWS_COMPARED]
        flagged = self._known[positions_of(labels, self.estimator.classes_)] == self._dataset.positive
        return bool((flagged != (score > 0.5))[score != 0.5].any())


def saved_model(context: Context, name: str, *, trust: bool) -> ReviewedModel:
    dataset, spec = context.dataset, context.spec
    model = SavedPredictor(spec, name, dataset, trust=trust)
    with on_one_core():
        output = model.answer(rows := model.frame())
        if spec.threshold is None and spec.models[name].threshold is None and model.has_own_threshold(rows, output):
            model.notes.append(_OWN_THRESHOLD)
        sides: dict[str, Output] = {t: model.answer(f) for t in SIDES if (f := model.frame(t)) is not None and len(f)}
    predictions, cutoff, notes = supplied_parts(context, name, output, sides)
    origin = Origin(
        source="file",
        description=f"{type(model.last_step).__name__} from the file '{model.file}'",
        sha256=model.sha256,
        training_overlap="checked" if name in dataset.trained_on else "unknown",
        score=score_kind(output),
        notes=model.notes + notes,
    )
    return ReviewedModel(origin, predictions, cutoff, SearchSummary(_plain_parameters(model.last_step)), model)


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
