"""A model that was made elsewhere: its answers for every row are known, and are only divided into the parts."""

from collections.abc import Mapping

import numpy as np

from modelreview.core.arrays import Bools, Ints
from modelreview.core.errors import InputError, quoted
from modelreview.core.predictions import ModelPredictions, Output, Predictions, part_of
from modelreview.modeling.context import Context, ReviewedModel, model_predictions
from modelreview.modeling.outputs import score_kind
from modelreview.modeling.predictors.interface import SIDES
from modelreview.modeling.tuning.thresholds import Cutoff, ThresholdPolicy
from modelreview.result.method import Origin

_UNSEEN = "It was not trained here, so its {} figures are held out only if its training data lacked those rows."


def supplied_parts(
    context: Context, name: str, output: Output, sides: Mapping[str, Output | None]
) -> tuple[ModelPredictions, Cutoff, list[str]]:
    """From its answers for all the labelled rows: its predictions, its threshold, and notes on both."""
    dataset, policy = context.dataset, ThresholdPolicy.of(context.spec, name)

    def answers(rows: Ints) -> Predictions:
        return dataset.predictions(rows, output if len(rows) == len(dataset) else part_of(output, rows))

    parts = {"test": answers(context.plan.test)} if len(context.plan.test) else {}
    notes = []
    if dataset.stated_part is not None:  # only then are these the rows that it was trained on
        rows = context.plan.train[~_gaps(part_of(output, context.plan.train), classes=bool(dataset.classes))]
        parts |= {"train": answers(rows)} if len(rows) else {}
    held_out = context.choosing
    if held_out and _gaps(part_of(output, held_out.rows), classes=bool(dataset.classes)).any():
        if policy.is_tuned and output.score is not None:
            message = f"'{name}' has gaps in the training rows, on which its threshold would be chosen."
            raise InputError.at(policy.key, f"{message} Fill them, mark some validation rows, or give a number.")
        held_out = None
        notes.append("It has gaps in the training rows, so it has no cross-validated figures.")
    if held_out:
        parts[context.part] = held_out.in_order(part_of(output, held_out.rows))
        notes.append(_UNSEEN.format("cross-validation" if context.part == "cv" else "validation"))
    cutoff = Cutoff()
    if parts and (held_out or not policy.is_tuned):
        chooser = parts.get(context.part) or next(iter(parts.values()))  # a threshold that is not tuned reads no row
        cutoff = policy.choose(chooser, context.metrics)
        notes += policy.notes(cutoff, chooser)
    elif dataset.task == "binary" and output.score is not None and not policy.is_tuned:
        cutoff = policy.fixed(is_probability=output.is_probability)
    return model_predictions(cutoff, parts, sides), policy.described(cutoff, context.part), notes


def _gaps(output: Output, *, classes: bool) -> Bools:
    if output.score is not None:
        return np.isnan(output.score) if output.score.ndim == 1 else np.isnan(output.score.sum(1))
    assert output.predicted is not None
    return output.predicted < 0 if classes else np.isnan(output.predicted)


def column_model(context: Context, name: str) -> ReviewedModel:
    dataset, model = context.dataset, context.spec.models[name]
    if isinstance(model.probability, dict):
        description = f"Probabilities in the columns {quoted(model.probability.values(), most=6)}"
    else:
        kind = "Probabilities" if model.probability else "Scores" if model.score else "Predictions"
        description = f"{kind} in the column '{model.probability or model.score or model.prediction}'"
    description += {"percent": ", read as percentages", "logit": ", read as logits"}.get(model.written_as or "", "")
    sides = {str(table): side.outputs.get(name) for table in SIDES if (side := getattr(dataset, table))}
    predictions, cutoff, notes = supplied_parts(context, name, dataset.outputs[name], sides)
    origin = Origin(
        source="column",
        description=description,
        training_overlap="unknown",
        score=score_kind(dataset.outputs[name]),
        higher_is=model.higher_is,
        notes=notes,
    )
    return ReviewedModel(origin, predictions, cutoff)
