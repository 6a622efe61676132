"""Scoring a table with the model that a run saved."""

import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from modelreview import data
from modelreview.core.errors import InputError, Problem, ReviewError
from modelreview.core.predictions import Output
from modelreview.modeling.export.files import CARD, ModelCard, saved_answers
from modelreview.modeling.predictors.loaders import sha256
from modelreview.runner.history import find_run
from modelreview.spec.loader import read_document
from modelreview.spec.root import Spec
from modelreview.store.files import MANIFEST, RESULT, SPEC
from modelreview.store.manifest import altered_files
from modelreview.store.reading import read_result

_WRITERS = {".csv": pl.DataFrame.write_csv, ".parquet": pl.DataFrame.write_parquet}


def predict(run: Path, source: Path, output: Path, *, trust: bool) -> int:
    """Returns the number of rows."""
    folder = find_run(run).resolve()
    _check_output(output, source)
    if not (folder / CARD).is_file():
        raise InputError(Problem(f"{run} holds no model. Run the review again with --save-model."))
    if altered := altered_files(folder):
        name, fault = next(iter(altered.items()))
        raise InputError(Problem(f"{name} {fault}, so this may not be the model that was reviewed. Restore the run."))
    card = ModelCard.model_validate_json((folder / CARD).read_bytes())
    spec = _spec(folder, card)
    file = spec.models[card.name].file
    if file and not card.file and sha256(file) != read_result(folder).models[card.name].origin.sha256:
        raise InputError(Problem(f"{file} is no longer the model that was reviewed. Restore it."))
    table, original = data.read_features(spec, source.absolute(), card.kinds)
    _write(_table(card, saved_answers(card, spec, table, original, trust=trust)), output)
    return len(original.frame)


def _check_output(output: Path, source: Path) -> None:
    problem = None
    if output.suffix.lower() not in _WRITERS:
        problem = f"'{output.name}' names no format. End it with .csv or .parquet."
    elif output.exists() and source.exists() and output.samefile(source):
        problem = "this would replace the table that is scored. Name another file."
    elif any((place / MANIFEST).is_file() and (place / RESULT).is_file() for place in output.resolve().parents):
        problem = f"{output} is inside a run, which is never changed. Name a file elsewhere."
    if problem:
        raise InputError(Problem(problem, place="--output"))


def _spec(folder: Path, card: ModelCard) -> Spec:
    """How the run read its data, and the saved model in place of its own."""
    tree = read_document(folder / SPEC).tree
    stated = tree["models"][card.name]
    model = {key: stated[key] for key in ("file", "python", "classes", "modules") if key in stated}
    models = {card.name: model | ({"file": card.file} if card.file else {})}
    keys = {"task": tree["task"], "data": tree["data"], "models": models}
    return Spec.model_validate(keys, context={"folder": folder})


def _table(card: ModelCard, answers: Output) -> pl.DataFrame:
    predicted, score = answers.predicted, answers.score
    columns = {}
    if score is not None and score.ndim == 2:
        columns = {f"p_{name}": values for name, values in zip(card.classes, score.T, strict=True)}
    elif score is not None and card.positive is not None:
        columns, positive = {"score": score}, card.classes.index(card.positive)
        cuts = card.gives_labels and card.threshold is not None
        predicted = np.where(score >= (card.threshold or 0), positive, 1 - positive) if cuts else None
    rows = len(score if predicted is None else predicted)  # type: ignore[arg-type]
    labels = pl.repeat(None, rows, dtype=pl.String, eager=True) if predicted is None else pl.Series(predicted)
    if predicted is not None and card.task != "regression":
        labels = labels.cast(pl.String) if card.task == "clustering" else pl.Series(card.classes).gather(labels)
    return pl.DataFrame({"row": np.arange(rows), "predicted": labels, **columns})


def _write(table: pl.DataFrame, output: Path) -> None:
    """The file appears whole or not at all."""
    try:
        output.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=output.parent, prefix=".") as folder:
            _WRITERS[output.suffix.lower()](table, draft := Path(folder, output.name))  # type: ignore[operator]
            draft.replace(output)
    except (OSError, pl.exceptions.PolarsError) as error:
        raise ReviewError(f"cannot write {output}: {getattr(error, 'strerror', None) or error}.") from error
