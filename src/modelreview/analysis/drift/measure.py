"""Drift: the data against its reference or, without one, the test rows against the training rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
import polars as pl

from modelreview.analysis.context import Review
from modelreview.analysis.drift.shift import design_effect, shift
from modelreview.core.arrays import Array, Ints
from modelreview.core.dataset import Dataset, SideTable
from modelreview.core.labels import find_label
from modelreview.core.plan import SplitPlan
from modelreview.core.predictions import ModelPredictions, Output
from modelreview.result.drift import Drift, DriftBasis
from modelreview.spec.models import Model
from modelreview.spec.root import Spec

_FALSE_ALARMS = 0.005  # the chance, with no shift at all, that any column passes its noise
_CHARTED = 8


@dataclass(frozen=True)
class _Pair:
    name: str
    role: Literal["feature", "score", "target"]
    reference: pl.Series | None
    current: pl.Series
    labelled: pl.Series | None = None  # the Dataset's own rows, whose groups are known


def measure_drift(review: Review) -> tuple[dict[str, Drift], DriftBasis | None]:
    spec, dataset, plan, selected = review.spec, review.dataset, review.plan, review.selected
    if dataset.reference is None and not (len(plan.train) and len(plan.test) and dataset.task != "clustering"):
        return {}, None
    sides = _Sides(dataset, plan)
    pairs = {pair.name: [pair] for pair in (*sides.features(), *sides.scores(spec), *sides.target(spec))}
    if spec.models[selected].source != "column" and (own := list(sides.model_score(review.predictions[selected]))):
        pairs[f"{own[0].name} of {selected}" if own[0].name in pairs else own[0].name] = own

    def measured(pair: _Pair) -> Drift:
        return shift(pair.role, pair.reference, pair.current, _FALSE_ALARMS / len(pairs), _noisier(pair, dataset))

    drift = {name: min(map(measured, ways), key=lambda found: found.psi or 0) for name, ways in pairs.items()}
    moved_most = sorted(drift, key=lambda name: (drift[name].status == "stable", -(drift[name].psi or 0)))
    drift |= {name: drift[name].without_bins() for name in moved_most[_CHARTED:]}
    return drift, sides.basis


def _noisier(pair: _Pair, dataset: Dataset) -> float:
    if dataset.group is None or not len(dataset):
        return 1
    if pair.labelled is None:  # the rows' groups are not at hand, so each group counts as one row
        return len(dataset) / (int(dataset.group.max()) + 1)
    return design_effect(pair.labelled, dataset.group)


class _Sides:
    """Cuts each column into its reference rows and its current ones, which include those with no label yet."""

    def __init__(self, dataset: Dataset, plan: SplitPlan) -> None:
        self._dataset, self._plan = dataset, plan
        reference, waiting = dataset.reference, dataset.unlabelled
        # A random holdout is as current as the rest. One by time, file or column is what the review is about.
        ordered = dataset.time is not None or dataset.stated_part is not None
        self._only_test = 0 < len(plan.test) < len(dataset) and (reference is None or ordered)
        self.basis = DriftBasis(
            against="train" if reference is None else "reference",
            reference_rows=len(plan.train if reference is None else reference.table),
            current_rows=len(plan.test if self._only_test else dataset.row) + (len(waiting.table) if waiting else 0),
        )

    def _pairs(
        self,
        role: Literal["feature", "score", "target"],
        own: pl.DataFrame,
        reference: pl.DataFrame | None,
        waiting: pl.DataFrame | None = None,
    ) -> Iterator[_Pair]:
        current = own[self._plan.test] if self._only_test else own
        before = own[self._plan.train] if self._dataset.reference is None else reference
        for column in own:
            name, now = column.name, current[column.name]
            if waiting is not None and (more := waiting.get_column(name, default=None)) is not None:
                now = pl.concat([now, more])
            yield _Pair(name, role, None if before is None else before.get_column(name, default=None), now, column)

    def features(self) -> Iterator[_Pair]:
        d = self._dataset
        if names := [*d.features, *d.idle]:
            reference, waiting = (side.table if side else None for side in (d.reference, d.unlabelled))
            yield from self._pairs("feature", d.table[names], reference, waiting)

    def target(self, spec: Spec) -> Iterator[_Pair]:
        d, name = self._dataset, spec.data.target or "target"
        known = d.reference.target if d.reference else None
        reference = pl.DataFrame() if known is None else self._series(known).drop_nulls().to_frame(name)
        if d.target is not None and len(d) and (d.reference is None or len(reference)):
            yield from self._pairs("target", self._series(d.target).to_frame(name), reference)

    def scores(self, spec: Spec) -> Iterator[_Pair]:
        """Every column that a model reads."""
        d = self._dataset

        def columns(name: str, side: Dataset | SideTable | None) -> pl.DataFrame:
            output = None if side is None else side.outputs.get(name)
            return pl.DataFrame(None if output is None else self._as_read(spec.models[name], output))

        for name in d.outputs:
            yield from self._pairs("score", *(columns(name, side) for side in (d, d.reference, d.unlabelled)))

    def _as_read(self, model: Model, output: Output) -> dict[str, pl.Series]:
        d = self._dataset
        if output.score is None:
            assert model.prediction is not None and output.predicted is not None
            return {model.prediction: self._series(output.predicted)}
        if not isinstance(model.probability, dict):
            sign = -1 if model.higher_is == "negative" else 1
            return {str(model.probability or model.score): self._series(output.score if sign == 1 else -output.score)}
        positions = {column: find_label(label, d.classes) for label, column in model.probability.items()}
        if output.score.ndim == 1:
            return {
                c: self._series(output.score if at == d.positive else 1 - output.score) for c, at in positions.items()
            }
        return {column: self._series(output.score[:, at]) for column, at in positions.items()}

    def model_score(self, predictions: ModelPredictions) -> Iterator[_Pair]:
        """The score, or else the prediction, of a model that was trained or loaded, beside each fair reference.

        Without a stated one there are two: the model's answers for its own training rows, which are too sure, and the
        out-of-fold ones, which come from slightly different models. Only a shift from both is drift.
        """
        p = predictions
        now = [answers for answers in (p.test or p.validation or p.cv, p.unlabelled) if answers]
        held_out = p.cv.subset(p.cv.repeat == 0) if p.cv and p.cv.repeat is not None else p.cv or p.validation
        for before in (p.train, held_out) if self._dataset.reference is None else (p.reference,):
            if now and before:
                scored = before.score is not None and before.score.ndim == 1
                series = [self._series(np.asarray(a.score if scored else a.predicted)) for a in (before, *now)]
                yield _Pair("score" if scored else "prediction", "score", series[0], pl.concat(series[1:]))

    def _series(self, values: Array) -> pl.Series:
        """Numbers, or positions among the classes."""
        if values.dtype.kind == "f":
            return pl.Series(values, nan_to_null=True)
        classes = pl.Series(self._dataset.classes, dtype=pl.Enum(self._dataset.classes))
        positions: Ints = values.astype(np.int32)
        return classes.gather(pl.Series(positions).replace(-1, None))
