"""The selected model in a run's folder: the model itself, and model.json, which says how to ask it."""

import pickle
import shutil
from contextlib import closing, nullcontext
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import sklearn
from pydantic import BaseModel

from modelreview.core.dataset import Dataset, Original
from modelreview.core.errors import InputError, Problem
from modelreview.core.labels import label_key
from modelreview.core.names import ColumnKind, Task
from modelreview.core.predictions import Output
from modelreview.modeling.export.estimator import selected_estimator
from modelreview.modeling.export.unpickling import NeedsTrustError, load_without_trust
from modelreview.modeling.outputs import error_text, in_batches, on_one_core
from modelreview.modeling.pipeline import feature_frame
from modelreview.modeling.predictors.classes import ClassMatch
from modelreview.modeling.predictors.introspection import profile
from modelreview.modeling.predictors.saved import SavedPredictor, Settled, opened
from modelreview.modeling.predictors.trained import TrainedPredictor
from modelreview.modeling.stage import Fitted
from modelreview.spec.models import Form, Model
from modelreview.spec.root import Spec

CARD, PICKLE = "model.json", "model.pkl"
_BATCH_ROWS = 50_000


class ModelCard(BaseModel):
    name: str
    file: str | None  # in the run's folder; None for an MLflow folder, which stays where the spec names it
    scikit_learn: str | None  # the version that pickled it; None for a file of the user's
    task: Task
    classes: tuple[str, ...]
    positive: str | None
    threshold: float | None  # a row is positive from this score up
    gives_labels: bool
    columns: list[str]
    kinds: dict[str, ColumnKind]  # of those that are read as the review read them
    levels: dict[str, list[str]] | None = None  # of its categories, where it takes the review's cleaned table
    typed: bool = False  # otherwise: whether it takes numbers and dates as the review reads them
    form: Form = "frame"
    clusters: list[int] | None = None  # the estimator's number for each of the review's clusters


def write_model(folder: Path, spec: Spec, dataset: Dataset, fitted: Fitted) -> None:
    predictor, model = fitted.predictor, spec.models[fitted.selected]
    assert predictor is not None
    file = None if model.file and model.file.is_dir() else f"model{model.file.suffix}" if model.file else PICKLE
    file = "model.native.json" if file == CARD else file
    if file and model.file:
        shutil.copyfile(model.file, folder / file)
    elif file:
        _pickle(selected_estimator(fitted, dataset), folder / file)
    prepared = isinstance(predictor, TrainedPredictor) and predictor.recipe.steps is not None
    known = [name for name in predictor.columns if name in dataset.table.columns]
    typed = predictor.typed if isinstance(predictor, SavedPredictor) else True
    kinds = {name: dataset.kind(name) for name in known if typed or dataset.kind(name) == "category"}
    clusters = None
    if dataset.task == "clustering" and hasattr(predictor.estimator, "predict"):
        own, clustered = predictor.estimator.predict(predictor.frame()), fitted.predictions[fitted.selected].clusters
        assert clustered is not None
        clusters = [int(np.bincount(own[clustered.labels == at]).argmax()) for at in range(clustered.labels.max() + 1)]
    card = ModelCard(
        name=fitted.selected,
        file=file,
        scikit_learn=None if model.file else sklearn.__version__,
        task=dataset.task,
        classes=dataset.classes,
        positive=None if dataset.positive is None else dataset.classes[dataset.positive],
        threshold=fitted.cutoff.value,
        gives_labels=not fitted.cutoff.is_off,
        columns=list(predictor.columns),
        kinds=kinds,
        levels={n: _levels(dataset.table[n]) for n in kinds if kinds[n] == "category"} if prepared else None,
        typed=typed,
        form=predictor.form if isinstance(predictor, SavedPredictor) else getattr(model.estimator, "form", "frame"),
        clusters=clusters,
    )
    (folder / CARD).write_text(card.model_dump_json(indent=2) + "\n", encoding="utf-8")


def _levels(column: pl.Series) -> list[str]:
    assert isinstance(column.dtype, pl.Enum)
    return column.dtype.categories.to_list()


def _pickle(estimator: Any, path: Path) -> None:
    try:
        with path.open("wb") as file:
            pickle.dump(estimator, file, protocol=5)
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        message = f"the selected model cannot be pickled: {error_text(error)}. Put a named function for any lambda."
        raise InputError(Problem(message, place="--save-model")) from error


def saved_answers(card: ModelCard, spec: Spec, table: pl.DataFrame, original: Original, *, trust: bool) -> Output:
    """For every row of a new table. `spec` has the saved model under its name."""
    positive = None if card.positive is None else card.classes.index(card.positive)
    rows = np.arange(len(original.frame))
    dataset = Dataset(card.task, table, tuple(card.kinds), rows, None, card.classes, positive, original=original)
    model = spec.models[card.name]
    fitted = _loaded(card, model, trust=trust)
    with on_one_core(), closing(fitted) if model.python else nullcontext():
        if card.levels is None:
            settled = Settled(card.columns, card.form, card.typed)
            return SavedPredictor(spec, card.name, dataset, fitted, settled).outputs["labelled"]
        table = table.with_columns(_as_trained(table[name], levels) for name, levels in card.levels.items())
        try:
            return _prepared_answers(card, fitted, feature_frame(table, card.columns), dataset)
        except ValueError as error:
            raise InputError(Problem(f"the model could not predict these rows: {error_text(error)}.")) from error


def _loaded(card: ModelCard, model: Model, *, trust: bool) -> Any:
    if card.scikit_learn not in (None, sklearn.__version__):
        message = f"the model was saved under scikit-learn {card.scikit_learn}, and this is {sklearn.__version__}."
        raise InputError(Problem(f"{message} Install that version, or run the review again with --save-model."))
    if trust or not card.scikit_learn or not model.file:
        return opened(card.name, model, trust=trust)
    try:
        return load_without_trust(model.file)
    except NeedsTrustError as error:
        raise InputError(Problem(f"loading this model would run '{error}'. If you trust it, add --trust.")) from error


def _prepared_answers(card: ModelCard, pipeline: Any, frame: Any, dataset: Dataset) -> Output:
    if card.task != "clustering":
        classes = ClassMatch.of(pipeline, profile(pipeline), None, dataset)
        return in_batches(lambda at: classes.output(pipeline, frame.iloc[at]), len(frame), _BATCH_ROWS)
    if card.clusters is None:
        raise ValueError("its method places no new rows, as kmeans and gaussian_mixture do")
    numbers = {own: at for at, own in enumerate(card.clusters)}
    return Output(np.array([numbers.get(own, -1) for own in pipeline.predict(frame).tolist()]))


def _as_trained(column: pl.Series, trained: list[str]) -> pl.Series:
    """A table calls a level by its commonest spelling, and this table may have another."""
    spelt, exact = {label_key(level): level for level in trained}, set(trained)
    levels = [level if level in exact else spelt.get(label_key(level), level) for level in _levels(column)]
    return pl.Series(column.name, levels, pl.Enum(list(dict.fromkeys(levels)))).gather(column.to_physical())
