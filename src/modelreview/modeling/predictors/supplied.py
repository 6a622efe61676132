"""A model that was made elsewhere: its answers for every row are known, and are only divided into the parts."""

from typing import Any

import numpy as np

from modelreview.core.arrays import Ints
from modelreview.core.errors import InputError, quoted
from modelreview.core.predictions import ModelPredictions, Output, Predictions
from modelreview.modeling.context import Context, Reviewed
from modelreview.modeling.outputs import part_of
from modelreview.modeling.tuning.thresholds import Cut, Cutter
from modelreview.result.method import Origin
from modelreview.result.models import ModelResult

_UNSEEN = "It was not trained here, so its {} figures are held out only if its training data lacked those rows."


def given_model(
    context: Context, name: str, output: Output, origin: Origin, sides: dict[str, Output | None]
) -> tuple[Reviewed, Cut]:
    dataset, cutter = context.dataset, Cutter.of(context.spec, name)

    def answers(rows: Ints) -> Predictions:
        return dataset.predictions(rows, output if len(rows) == len(dataset) else part_of(output, rows))

    parts: dict[str, Any] = {"test": answers(context.plan.test)} if len(context.plan.test) else {}
    notes = list(origin.notes)
    held_out = context.choosing
    if held_out and _has_gaps(part_of(output, held_out.rows), classes=bool(dataset.classes)):
        if cutter.is_tuned and output.score is not None:
            message = f"'{name}' has gaps in the training rows, on which its threshold would be chosen."
            raise InputError.at(cutter.key, f"{message} Fill them, mark some validation rows, or give a number.")
        held_out = None
        notes.append("It has gaps in the training rows, so it has no cross-validated figures.")
    if held_out:
        parts[context.part] = held_out.in_order(part_of(output, held_out.rows))
        notes.append(_UNSEEN.format("cross-validation" if context.part == "cv" else "validation"))
    cut = Cut()
    if parts and (held_out or not cutter.is_tuned):
        chooser = parts.get(context.part) or parts["test"]  # a threshold that is not tuned reads no row
        cut = cutter.choose(chooser, context.metrics)
        notes += cutter.notes(cut, chooser)
    elif dataset.task == "binary" and output.score is not None and not cutter.is_tuned:
        cut = cutter.fixed(is_probability=output.is_probability)
    score = None if output.score is None else "probability" if output.is_probability else "score"
    result = ModelResult(
        origin=origin.model_copy(update={"score": score, "notes": notes}),
        threshold=cutter.shown(cut),
        threshold_choice=cutter.described(cut, context.part),
    )
    parts = {part: cut.apply(p) for part, p in parts.items()}
    parts.update(sides)
    return Reviewed(result, ModelPredictions(**parts), cut.shortfall), cut


def _has_gaps(output: Output, *, classes: bool) -> bool:
    if output.score is not None:
        return bool(np.isnan(output.score).any())
    assert output.predicted is not None
    return bool((output.predicted < 0 if classes else np.isnan(output.predicted)).any())


def column_model(context: Context, name: str) -> Reviewed:
    dataset, model = context.dataset, context.spec.models[name]
    if isinstance(model.probability, dict):
        description = f"Probabilities in the columns {quoted(model.probability.values(), most=6)}"
    else:
        kind = "Probabilities" if model.probability else "Scores" if model.score else "Predictions"
        description = f"{kind} in the column '{model.probability or model.score or model.prediction}'"
    origin = Origin(source="column", description=description, training_overlap="unknown", higher_is=model.higher_is)
    tables = {"unlabelled": dataset.unlabelled, "reference": dataset.reference}
    sides = {side: table.outputs.get(name) if table else None for side, table in tables.items()}
    return given_model(context, name, dataset.outputs[name], origin, sides)[0]
