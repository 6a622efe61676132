"""How a trained model was made, in the report's words."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from modelreview.core.dataset import Dataset
from modelreview.core.predictions import Output
from modelreview.core.wording import count_text, share_text
from modelreview.modeling.execution.jobs import JobResult
from modelreview.modeling.outputs import score_kind
from modelreview.modeling.preprocessing.categories import MOST_LEVELS
from modelreview.modeling.preprocessing.text import DENSE_TERMS, SPARSE_TERMS
from modelreview.modeling.recipe import Recipe, Steps
from modelreview.modeling.tuning.config import ModelConfig
from modelreview.result.method import Origin

_SCALINGS = {
    "standard": "Numbers are standardised",
    "minmax": "Numbers are scaled to lie between 0 and 1",
    "robust": "Numbers are scaled by their median and quartiles",
}
_ENCODINGS = {
    "onehot": "Categories are one-hot encoded",
    "ordinal": "Categories are numbered in sorted order",
    "native": "Categories are left to the model, which splits on sets of their values",
    "target": "Categories become the target's smoothed mean for their value, from {}",
}
_CALIBRATIONS = {"isotonic": "isotonic regression", "sigmoid": "a sigmoid"}
_LOGARITHMS = {"log": "the target", "log1p": "1 plus the target"}


def origin(dataset: Dataset, config: ModelConfig, recipe: Recipe, notes: list[str], output: Output) -> Origin:
    held, factory = config.model.estimator, config.model.factory
    made = f", from {Path(factory).name}" if factory else ", handed over unfitted" if held else ""
    words = _in_words(recipe.steps, dataset, config) if recipe.steps else ["It takes the columns as they are"]
    return Origin(
        source="trained",
        type=config.model.type,
        description=config.family.label + made,
        sha256=held.sha256 if held else None,
        preprocessing=words + list(_wrappers(recipe, dataset)),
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


def _inner_folds(dataset: Dataset) -> str:
    if dataset.time is not None:
        return "inner folds in time order"
    return "inner folds of the training rows" if dataset.group is None else "inner folds of whole groups"


def _wrappers(recipe: Recipe, dataset: Dataset) -> Iterator[str]:
    if recipe.calibrate:
        yield f"Its scores are calibrated by {_CALIBRATIONS[recipe.calibrate]}, learnt on {_inner_folds(dataset)}"
    if recipe.logarithm:
        yield (
            f"It is fitted to the logarithm of {_LOGARITHMS[recipe.logarithm]}, and its predictions are turned back, "
            "so they lie nearer the median than the mean"
        )


def _in_words(steps: Steps, dataset: Dataset, config: ModelConfig) -> list[str]:
    kinds = {name: dataset.kind(name) for name in dataset.features}
    present, pca = set(kinds.values()), steps.pca or 0
    gaps = any(kind in ("number", "date") and dataset.table[name].has_nulls() for name, kind in kinds.items())
    pooled = steps.encode in ("onehot", "native") and max(config.shape.levels, default=0) > MOST_LEVELS
    pool = "share a column, beside any of their own" if steps.sparse else "are pooled"
    terms = steps.terms or (SPARSE_TERMS if steps.sparse else DENSE_TERMS)
    runs = "words" if steps.ngrams == 1 else f"runs of up to {steps.ngrams} words"
    words = [
        "date" in present and "Dates become a count of days, a month, a weekday and an hour",
        gaps and steps.impute and f"Gaps in numbers are filled with the {steps.impute.replace('_', ' ')} value",
        gaps and not steps.impute and "Gaps in numbers are left to the model",
        present & {"number", "date"} and steps.scale and _SCALINGS[steps.scale],
        steps.polynomial > 1 and f"Powers and products of numbers are added, up to degree {steps.polynomial}",
        "category" in present and _ENCODINGS[steps.encode].format(_inner_folds(dataset)),
        pooled and f"In a category of over {MOST_LEVELS} values, the rarer ones and unseen ones {pool}",
        "text" in present and f"Text becomes the TF-IDF of up to {count_text(terms)} {runs}",
        steps.select and f"The {count_text(steps.select)} strongest columns by an F-test are kept",
        pca >= 1 and f"The first {count_text(pca)} principal components are kept",
        0 < pca < 1 and f"Principal components with {share_text(pca)} of the variance are kept",
    ]
    return [phrase for phrase in words if isinstance(phrase, str)]
