"""Adds the explanations to the selected model's result."""

import hashlib
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from modelreview.analysis.context import Review
from modelreview.analysis.explanations.by_input import errors_by_input
from modelreview.analysis.explanations.decline import fallen_metric, split_decline
from modelreview.analysis.explanations.estimation import estimated_figures
from modelreview.analysis.explanations.rows import StudiedRows, studied_rows
from modelreview.analysis.explanations.segments import weak_segments
from modelreview.analysis.samples import reference_sample
from modelreview.result.explanations import ErrorsByInput, Estimation
from modelreview.result.findings import Finding
from modelreview.result.models import ModelResult

_INPUTS_CHARTED = 6
_MORE_SEEN = 0.1


class Explainer:
    def __init__(self, review: Review, model: ModelResult) -> None:
        self._review, self._model = review, model
        self._supervised = review.dataset.task != "clustering"

    @cached_property
    def _studied(self) -> StudiedRows | None:
        return studied_rows(self._review, self._model) if self._supervised else None

    def before_checks(self) -> ModelResult:
        """With the weak segments, the estimates and the causes of a decline."""
        fields: dict[str, Any] = {}
        if self._supervised and self._review.spec.diagnostics.segments:
            fields["segments"], fields["segment_search"] = weak_segments(self._review, self._model, self._studied)
        if self._supervised and self._review.dataset.reference:
            fields |= self._against_reference()
        self._model = self._model.model_copy(update=fields)
        return self._model

    def after_checks(self, findings: Sequence[Finding]) -> ModelResult:
        """With the errors along the inputs that findings name: the first of each finding before any second one."""
        dataset, named = self._review.dataset, [finding.columns for finding in findings]
        named += [segment.columns for segment in self._model.segments[:1]]
        in_turn = sorted(((at, name) for own in named for at, name in enumerate(own)), key=lambda pair: pair[0])
        gaps = {name for finding in findings if finding.code == "telling-gap" for name in finding.columns}
        charts: dict[str, ErrorsByInput] = {}
        for name in list(dict.fromkeys(name for _, name in in_turn if name in dataset.table))[: 2 * _INPUTS_CHARTED]:
            wanted = len(charts) < _INPUTS_CHARTED and name != self._review.spec.data.target
            if wanted and self._studied and (own := errors_by_input(self._studied, name, of_outcome=name in gaps)):
                charts[name] = own
        return self._model.model_copy(update={"errors_by_input": charts})

    def _against_reference(self) -> dict[str, Any]:
        review, model = self._review, self._model
        fields: dict[str, Any] = {"batch": _batch_hash(review)}
        is_waiting = bool(review.dataset.classes and review.dataset.unlabelled and review.dataset.unlabelled.records)
        metric = fallen_metric(review, model)
        if not (is_waiting or metric):
            return fields
        reference = reference_sample(review, review.selected, model)
        if reference is None or _was_trained_on_reference(review, model):
            why = (
                "the model was trained on the reference's rows" if reference else "the reference has no labelled scores"
            )
            return fields | ({"estimation": Estimation(reason=why)} if is_waiting else {})
        if is_waiting:
            fields["estimated"], fields["estimation"] = estimated_figures(review, model, reference)
        if metric:
            fields["decline"] = split_decline(review, model, metric, reference)
        return fields


def _batch_hash(review: Review) -> str:
    """The same whatever the rows' order, and whichever of them have their labels."""
    own = review.predictions[review.selected]
    scores = [part.score.round(9) for part in (own.test, own.unlabelled) if part and part.score is not None]
    totals = [int(np.nan_to_num(score).view(np.uint64).sum()) for score in scores]
    return hashlib.sha256(str(sum(totals) % 2**64).encode()).hexdigest()[:16] if scores else ""


def _was_trained_on_reference(review: Review, model: ModelResult) -> bool:
    """Its scores there would be too good to learn from. Rows also match by chance, which the other rows show."""
    dataset, own = review.dataset, review.dataset.trained_on.get(review.selected)
    assert dataset.reference is not None
    training = dataset.table[review.plan.train] if model.origin.source == "trained" else own.table if own else None
    fresh = (
        dataset.table[review.plan.test] if len(review.plan.test) or not dataset.unlabelled else dataset.unlabelled.table
    )
    if training is None:
        return False
    if not (names := [n for n in dataset.features if n in training and n in dataset.reference.table and n in fresh]):
        return False

    def seen(table: pl.DataFrame) -> float:
        return len(table.select(names).join(training.select(names), names, "semi", nulls_equal=True)) / max(
            len(table), 1
        )

    return seen(dataset.reference.table) > seen(fresh) + _MORE_SEEN
