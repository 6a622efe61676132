"""A model that was fitted elsewhere: in a file, in another environment, or handed over in memory."""

from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from modelreview.core.dataset import Dataset
from modelreview.core.errors import InputError, Problem, closest
from modelreview.core.predictions import Output
from modelreview.core.wording import count_text, counted, listing
from modelreview.modeling.context import Context, ReviewedModel, SearchSummary
from modelreview.modeling.imports import look_in
from modelreview.modeling.outputs import error_text, in_batches, on_one_core, score_kind
from modelreview.modeling.predictors import inputs, loaders, own_threshold
from modelreview.modeling.predictors.classes import ClassMatch
from modelreview.modeling.predictors.interface import SIDES, Frame, Predictor, Table, take_rows
from modelreview.modeling.predictors.introspection import profile
from modelreview.modeling.predictors.loaders.boosters import as_estimator
from modelreview.modeling.predictors.remote import RemoteModel
from modelreview.modeling.predictors.supplied import supplied_parts
from modelreview.result.method import Origin, UnknownCategories
from modelreview.spec.models import Form, Model
from modelreview.spec.root import Spec

_BATCH_CELLS = 5_000_000
_ROWS_COMPARED = 1_000
_NO_THRESHOLD = "Its own predict method follows no threshold on its score, so its labels may differ from these."
_NO_CATEGORY = "\x7f no category"
_NO_CODES = (
    "knows the categories of '{}' only by their numbers, as XGBoost keeps them before 3.1 or outside ASCII, and these "
    "rows cannot tell which is which. Review its predictions instead, as a column or an array, or fit it again under "
    "XGBoost 3.1 or later with categories in ASCII."
)


def opened(name: str, model: Model, *, trust: bool) -> Any:
    """The model that the spec names, with the methods of a scikit-learn estimator."""
    if model.estimator:
        return as_estimator(model.estimator.value)
    assert model.file is not None
    if trust:
        look_in(model.folder)
    if not model.python:
        return loaders.load(model.file, ("models", name, "file"), trust=trust)
    if not trust:
        raise InputError.at(("models", name, "python"), "this would run that program. If you trust it, add --trust.")
    return RemoteModel(model.python, model.file, model.folder, ("models", name))


class Settled(NamedTuple):
    """How an earlier review asked the model."""

    columns: list[str]
    form: Form
    typed: bool


class SavedPredictor(Predictor):
    def __init__(self, spec: Spec, name: str, dataset: Dataset, fitted: Any, settled: Settled | None = None) -> None:
        model, self._dataset, self._fitted = spec.models[name], dataset, fitted
        self._key = ("models", name, "file") if model.file else ("models", name)
        self._title = f"'{model.file.name}'" if model.file else "the model"
        self.profile = fitted.profile if isinstance(fitted, RemoteModel) else profile(fitted)
        self.form: Form = settled.form if settled else model.estimator.form if model.estimator else "frame"
        self.notes: list[str] = []
        if "predict" not in self.profile.methods:
            raise self._refusal(f"holds a {self.profile.label}, which cannot predict. Save the model itself.")
        try:
            self._classes = ClassMatch.of(fitted, self.profile, model.classes, dataset)
        except ValueError as error:
            raise self._refusal(str(error)) from error
        self.notes += self._classes.notes
        self._names = self._matched(
            spec, settled.columns if settled else None, ordered=bool(model.estimator or settled)
        )
        self.columns = tuple(self._names)
        self.cost = self.profile.rows_consulted * (len(self.columns) + 100)
        by_name = self.profile.levels
        found = {name: by_name.get(own or name, by_name.get(at)) for at, (name, own) in enumerate(self._names.items())}
        self._levels = {name: levels for name, levels in found.items() if levels}
        unplaced = [levels for key, levels in by_name.items() if isinstance(key, tuple)]
        self._levels |= inputs.placed(inputs.original_of(dataset), self.columns, unplaced)
        # Where the spec says how to read the file, that comes first.
        self.typed = (
            settled.typed
            if settled
            else bool({"missing", "decimal", "percent", "units", "date_format"} & spec.data.model_fields_set)
        )
        self._frames: dict[Table, Frame] = {}

    @property
    def estimator(self) -> Any:
        return self._fitted

    def _refusal(self, message: str) -> InputError:
        return InputError.at(self._key, f"{self._title} {message}")

    def _matched(self, spec: Spec, stated: list[str] | None, *, ordered: bool) -> dict[str, Any]:
        """Each of its inputs as the dataset names it, to the model's own name for it."""
        names, width = self.profile.names, self.profile.width
        if names is None:
            columns = stated or inputs.offered_columns(spec, self._dataset)
            if width and (width != len(columns) or not (ordered or width == 1 or spec.data.features is not None)):
                raise self._refusal(
                    f"was fitted on {counted(width, 'column')} without names, so they cannot be matched. List them "
                    "under data.features in the order that it was fitted on, or fit it on a data frame."
                )
            if width and not ordered:
                self.notes.append("It knows no column names, so it was given the features in the spec's order.")
            if width and self.form == "frame" and not self.profile.levels:
                self.form = "array"
            present = inputs.original_of(self._dataset).names
            if missing := [name for name in columns if name not in present]:
                raise self._refusal(f"needs the column '{missing[0]}', which is missing. Add it to the data.")
            return dict.fromkeys(columns)
        present = inputs.original_of(self._dataset).names
        found = {own: own if own in present else inputs.label_among(own, present) for own in names}
        target = spec.data.target
        if target and (target in found.values() or target in names):
            raise self._refusal(f"takes the target '{target}' as an input. Fit it again without it.")
        problems = []
        for own in [own for own, name in found.items() if name is None][:20]:
            near = closest(own, present.keys() - found.values() - {target})
            way_out = f"Is it '{near}'? Rename it in the data." if near else "Add it to the data."
            problems.append(Problem(f"{self._title} needs the column '{own}', which is missing. {way_out}", self._key))
        if problems:
            raise InputError(*problems)
        return {name: own for own, name in found.items() if name}

    def frame(self, table: Table = "labelled") -> Frame | None:
        side = self._dataset if table == "labelled" else getattr(self._dataset, table)
        if table not in self._frames and side is not None:
            try:
                rows = inputs.user_frame(side, self._names, self._levels, typed=self.typed)
            except inputs.UnknownCodesError as error:
                raise self._refusal(_NO_CODES.format(error)) from error
            self._frames[table] = rows if rows is None or inputs.original_of(side).from_user else self._respelt(rows)
        return self._frames.get(table)

    def _respelt(self, rows: Frame) -> Frame:
        """CatBoost does not tell its categories. It knows those that it answers otherwise than a made-up one."""

        def answers(column: str, spelling: dict[str, str]) -> Any:
            some = rows.head(_ROWS_COMPARED)
            output = self.answer(some.assign(**{column: some[column].replace(spelling)}))
            return output.predicted if output.score is None else output.score

        for column in [self._names[name] or name for name, levels in self._levels.items() if levels.no_gaps]:
            texts = rows[column].unique()
            if others := inputs.other_spellings(texts):
                with suppress(InputError):  # it is told when the rows are asked
                    unknown = answers(column, dict.fromkeys(texts, _NO_CATEGORY))
                    known = [(answers(column, spelling) != unknown).sum() for spelling in ({}, *others)]
                    rows[column] = rows[column].replace([{}, *others][int(np.argmax(known))])
        return rows

    def answer(self, rows: Frame) -> Output:
        def batch(at: slice) -> Output:
            return self._classes.output(self._fitted, inputs.as_form(take_rows(rows, at), self.form))

        if not len(rows):
            methods = self.profile.methods
            return Output(None, np.empty(0) if len(methods) > 1 else None, "predict_proba" in methods)
        try:
            return in_batches(batch, len(rows), max(_BATCH_CELLS // len(self.columns), 1))
        except Exception as error:
            raise self._refusal(
                f"could not predict these rows: {error_text(error)}. Your own model gets the columns as they are, so "
                "it must hold its own preprocessing, as a Pipeline does."
            ) from error

    @cached_property
    def outputs(self) -> dict[str, Output]:
        """For each table. A file's numbers and dates can be read in two ways, and the model gets one that it takes."""
        self._refuse_lost_codes()
        try:
            return self._for_each_table()
        except InputError as first:
            self.typed, self._frames = not self.typed, {}
            try:
                return self._for_each_table()
            except InputError:
                raise first from None

    def _for_each_table(self) -> dict[str, Output]:
        sides = {table: rows for table in SIDES if (rows := self.frame(table)) is not None and len(rows)}
        return {table: self.answer(rows) for table, rows in {"labelled": self.frame(), **sides}.items()}

    def _refuse_lost_codes(self) -> None:
        """Nothing shows whether a frame numbers its categories as the training rows did. An array states numbers."""
        for name, levels in self._levels.items():
            if levels.as_category and levels.known is None and not levels.garbled and self.form == "frame":
                raise self._refusal(_NO_CODES.format(name))

    def unknown_categories(self) -> UnknownCategories | None:
        original, unknown = inputs.original_of(self._dataset), {}
        for name, levels in self._levels.items():
            if levels.known is not None and levels.direct:
                rows: Any = self.frame() if original.from_user else original.frame
                column = rows[original.names[name] if original.names[name] in rows.columns else self._names[name]]
                unknown[name] = inputs.unknown_values(column, levels.known, from_user=original.from_user)
        if not unknown:
            return None
        count = self._dataset.records(np.flatnonzero(np.logical_or.reduce(list(unknown.values()))))
        return UnknownCategories(rows=count, columns=[name for name, new in unknown.items() if new.any()])

    def own_threshold(self) -> float | None:
        """Where its `predict` cuts its score, unless that is the middle."""
        output = self.outputs["labelled"]
        if self._dataset.positive is None or (score := output.score) is None:
            return None

        def flags(count: int) -> Any:
            return self._classes.flags(self._fitted, inputs.as_form(take_rows(self.frame(), slice(count)), self.form))

        declared = own_threshold.declared_threshold(self._fitted, self._dataset)
        if not len(score) or (flagged := flags(_ROWS_COMPARED)) is None:
            return declared
        expected = 0.5 * output.is_probability if declared is None else declared
        if own_threshold.cuts_at(expected, score[:_ROWS_COMPARED], flagged):
            return declared
        if (observed := own_threshold.observed_threshold(score, flags(len(score)))) is None:
            self.notes.append(_NO_THRESHOLD)
        return min(observed, 1.0) if observed and output.is_probability else observed


def saved_model(context: Context, name: str, predictor: SavedPredictor) -> ReviewedModel:
    dataset, model = context.dataset, context.spec.models[name]
    with on_one_core():
        output = predictor.outputs["labelled"]
        notes = predictor.notes + inputs.unchecked_note(dataset, predictor.columns)
    if (unknown := predictor.unknown_categories()) and unknown.rows:
        rows, columns = f"{count_text(unknown.rows)} of the {counted(dataset.records(), 'row')}", unknown.columns
        notes.append(f"In {rows}, {listing(columns, 5)} held a category that it does not know.")
    predictions, cutoff, more = supplied_parts(context, name, output, predictor.outputs)
    where = f" from the file '{model.file.name}'" if model.file else ", handed over already fitted"
    if isinstance(remote := predictor.estimator, RemoteModel):
        where += f", asked under {remote.versions}"
    origin = Origin(
        source="file",
        description=predictor.profile.label + where,
        sha256=model.estimator.sha256 if model.estimator else model.file and loaders.sha256(model.file),
        training_overlap="checked" if name in dataset.trained_on else "unknown",
        score=score_kind(output),
        unknown_categories=unknown,
        notes=notes + more,
    )
    return ReviewedModel(origin, predictions, cutoff, SearchSummary(predictor.profile.params), predictor)
