"""Drift: the data against its reference or, without one, the test rows against the training rows."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from modelreview.analysis.context import Review
from modelreview.analysis.drift.calendar import follows_calendar
from modelreview.analysis.drift.shift import Pair, design_effect, not_testable, shift
from modelreview.core.arrays import Array, Ints
from modelreview.core.dataset import Dataset, SideTable
from modelreview.core.labels import find_label
from modelreview.core.predictions import Output, Predictions, take
from modelreview.result.drift import Drift, DriftBasis, Role
from modelreview.spec.models import Model
from modelreview.spec.root import Spec

_FALSE_ALARMS = 0.005  # the chance, with no shift at all, that any column passes its noise
_CHARTED = 8
_MOST_RECORDS = 1_000_000  # on a side, where a row stands for several


def measure_drift(review: Review) -> tuple[dict[str, Drift], DriftBasis | None]:
    dataset, plan, selected = review.dataset, review.plan, review.selected
    if dataset.reference is None and not (len(plan.train) and len(plan.test) and dataset.task != "clustering"):
        return {}, None
    sides = _Sides(review)
    pairs = {name: [pair] for name, pair in (*sides.features(), *sides.scores(), *sides.target())}
    if review.spec.models[selected].source != "column" and (own := list(sides.model_score())):
        name = own[0].current.name
        pairs[f"{name} of {selected}" if name in pairs else name] = own
    drift = {}
    for name, ways in pairs.items():
        drift[name] = min((shift(pair, _FALSE_ALARMS / len(pairs)) for pair in ways), key=lambda found: found.psi or 0)
        if drift[name].has_moved and drift[name].role == "feature" and tells_the_time(dataset, name):
            drift[name] = not_testable(ways[0], "it follows the calendar, so later rows must differ", expected=True)
    moved_most = sorted(drift, key=lambda name: (not drift[name].has_moved, -(drift[name].psi or 0)))
    return drift | {name: drift[name].without_bins() for name in moved_most[_CHARTED:]}, sides.basis


def knows_inputs(spec: Spec) -> bool:
    """Beside a column of predictions, the table's other columns may be unknown to the model, or follow the outcome."""
    return bool(spec.data.features) or any(model.source != "column" for model in spec.models.values())


def tells_the_time(dataset: Dataset, column: str) -> bool:
    if dataset.time is None or not len(dataset) or dataset.kind(column) == "text":
        return False
    return follows_calendar(dataset.table[column], dataset.time)


def _records(column: pl.Series, count: Ints | None) -> pl.Series:
    """The records that the rows stand for, thinned evenly where they are very many."""
    if count is None or not len(count):
        return column
    ends = np.cumsum(count)
    records = np.linspace(0, ends[-1], min(ends[-1], _MOST_RECORDS), endpoint=False)
    return column.gather(np.searchsorted(ends, records, side="right"))


class _Sides:
    """Cuts each column into its reference rows and its current ones, which include those with no label yet."""

    def __init__(self, review: Review) -> None:
        self._review, self._dataset = review, review.dataset
        d, plan = review.dataset, review.plan
        # A random holdout is as current as the rest. One by time, file or column is what the review is about.
        ordered = d.time is not None or d.stated_part is not None
        self._only_test = 0 < len(plan.test) < len(d) and (d.reference is None or ordered)
        self.basis = DriftBasis(
            against="train" if d.reference is None else "reference",
            reference_rows=d.records(plan.train) if d.reference is None else d.reference.records,
            current_rows=d.records(plan.test if self._only_test else None)
            + (d.unlabelled.records if d.unlabelled else 0),
        )

    def _pair(self, role: Role, own: pl.Series, reference: pl.Series | None, waiting: pl.Series | None) -> Pair:
        d, plan = self._dataset, self._review.plan
        now, count = (own.gather(plan.test), take(d.count, plan.test)) if self._only_test else (own, d.count)
        if waiting is not None and d.unlabelled:
            now = pl.concat([now, waiting])
            count = None if count is None or d.unlabelled.count is None else np.append(count, d.unlabelled.count)
        if d.reference is None:
            reference = _records(own.gather(plan.train), take(d.count, plan.train))
        elif reference is not None:
            reference = _records(reference, d.reference.count)
        noisier = 1 if d.group is None or not len(d) else design_effect(own, d.group)
        return Pair(role, reference, _records(now, count), noisier=noisier)

    def features(self) -> Iterator[tuple[str, Pair]]:
        d = self._dataset

        def column(side: Dataset | SideTable | None, name: str) -> pl.Series | None:
            """Free text is compared by its length."""
            values = None if side is None else side.table.get_column(name, default=None)
            return (
                values.str.len_chars().cast(pl.Float64) if values is not None and values.dtype == pl.String else values
            )

        for name in (*d.features, *d.idle):
            own = column(d, name)
            assert own is not None
            pair = self._pair("feature", own, column(d.reference, name), column(d.unlabelled, name))
            matters = knows_inputs(self._review.spec) or pair.reference is not None
            yield name, replace(pair, matters=matters, may_name=d.may_name(name))

    def target(self) -> Iterator[tuple[str, Pair]]:
        d = self._dataset
        known = None if d.reference is None or d.reference.target is None else self._series(d.reference.target)
        if d.target is not None and len(d) and (d.reference is None or (known is not None and known.count())):
            pair = self._pair("target", self._series(d.target), known, None)
            assert pair.reference is not None
            yield self._review.spec.data.target or "target", replace(pair, reference=pair.reference.drop_nulls())

    def scores(self) -> Iterator[tuple[str, Pair]]:
        """Every column that a model reads. The selected model comes last, and so keeps one that it shares."""
        d, review = self._dataset, self._review
        for model in sorted(d.outputs, key=lambda name: name == review.selected):
            outputs = (side.outputs.get(model) if side is not None else None for side in (d, d.reference, d.unlabelled))
            own, reference, waiting = (self._as_read(review.spec.models[model], o) if o else {} for o in outputs)
            for name, column in own.items():
                pair = self._pair("score", column, reference.get(name), waiting.get(name))
                if d.reference is None and pair.reference is not None and pair.reference.count():
                    pair = replace(pair, reference=pair.reference.drop_nulls())  # training rows need no scores
                yield name, replace(pair, model=model)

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

    def model_score(self) -> Iterator[Pair]:
        """The score, or else the prediction, of a model that was trained or loaded, beside each fair reference.

        Without a stated one there are two: the model's answers for its own training rows, which are too sure, and the
        out-of-fold ones, which come from slightly different models. Only a shift from both is drift.
        """
        d, selected = self._dataset, self._review.selected
        p = self._review.predictions[selected]
        if not (now := [answers for answers in (p.test or p.validation or p.cv, p.unlabelled) if answers]):
            return
        scored = now[0].score is not None and now[0].score.ndim == 1

        def series(answers: Predictions | Output) -> pl.Series:
            values = self._series(np.asarray(answers.score if scored else answers.predicted))
            return values.rename("score" if scored else "prediction")

        # The rows' groups are not at hand, so each group counts as one row.
        noisier = 1 if d.group is None or not len(d) else len(d) / (int(d.group.max()) + 1)
        pair = Pair("score", None, pl.concat(map(series, now)), selected, noisier)
        if d.reference is not None:
            yield replace(pair, reference=series(p.reference) if p.reference else None)
            return
        held_out = p.cv.subset(p.cv.repeat == 0) if p.cv and p.cv.repeat is not None else p.cv or p.validation
        for before in filter(None, (p.train, held_out)):
            yield replace(pair, reference=series(before), look_closer=False)

    def _series(self, values: Array) -> pl.Series:
        """Numbers, or positions among the classes."""
        if values.dtype.kind == "f":
            return pl.Series(values, nan_to_null=True)
        classes = pl.Series(self._dataset.classes, dtype=pl.Enum(self._dataset.classes))
        positions: Ints = values.astype(np.int32)
        return classes.gather(pl.Series(positions).replace(-1, None))
