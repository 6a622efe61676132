"""How a trained model was made, in the report's words."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from modelreview.core.dataset import Dataset
from modelreview.core.predictions import Output
from modelreview.core.wording import count_text, share_text
from modelreview.modeling.execution.jobs import JobResult
from modelreview.modeling.outputs import score_kind
from modelreview.modeling.pipeline import MOST_LEVELS
from modelreview.modeling.recipe import Steps
from modelreview.modeling.tuning.config import ModelConfig
from modelreview.result.method import Origin

_SCALINGS = {
    "standard": "Numbers are standardised",
    "minmax": "Numbers are scaled to lie between 0 and 1",
    "robust": "Numbers are scaled by their median and quartiles",
}
_ENCODINGS = {
    "onehot": f"Categories are one-hot encoded, in at most {MOST_LEVELS} columns each",
    "ordinal": "Categories are numbered in sorted order",
}


def origin(dataset: Dataset, config: ModelConfig, steps: Steps | None, notes: list[str], output: Output) -> Origin:
    held, factory = config.model.estimator, config.model.factory
    made = f", from {Path(factory).name}" if factory else ", handed over unfitted" if held else ""
    return Origin(
        source="trained",
        type=config.model.type,
        description=config.family.label + made,
        sha256=held.sha256 if held else None,
        preprocessing=_in_words(steps, dataset) if steps else ["It takes the columns as they are"],
        score=score_kind(output),
        notes=notes,
    )


def fit_notes(fits: Sequence[JobResult]) -> list[str]:
    notes = []
    if count := sum(fit.unconverged for fit in fits):
        notes.append(
            f"{count_text(count)} of its fits stopped at max_iter before converging. A higher max_iter may help."
        )
    return notes + [
        f"The column '{name}' was empty in the training rows of {count_text(count)} of its fits, which left it out."
        for name, count in Counter(name for fit in fits for name in fit.empty).most_common(10)
    ]


def _in_words(steps: Steps, dataset: Dataset) -> list[str]:
    kinds = {name: dataset.kind(name) for name in dataset.features}
    present, pca = set(kinds.values()), steps.pca or 0
    gaps = any(kind != "category" and dataset.table[name].has_nulls() for name, kind in kinds.items())
    words = [
        "date" in present and "Dates become a count of days, a month, a weekday and an hour",
        gaps and steps.impute and f"Gaps in numbers are filled with the {steps.impute.replace('_', ' ')} value",
        gaps and not steps.impute and "Gaps in numbers are left to the model",
        present - {"category"} and steps.scale and _SCALINGS[steps.scale],
        steps.polynomial > 1 and f"Powers and products of numbers are added, up to degree {steps.polynomial}",
        "category" in present and _ENCODINGS[steps.encode],
        steps.select and f"The {count_text(steps.select)} strongest columns by an F-test are kept",
        pca >= 1 and f"The first {count_text(pca)} principal components are kept",
        0 < pca < 1 and f"Principal components with {share_text(pca)} of the variance are kept",
    ]
    return [phrase for phrase in words if isinstance(phrase, str)]
