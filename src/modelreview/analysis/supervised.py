"""Every figure of a supervised review's models, and the comparisons between them."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np

from modelreview.analysis import classification_charts as drawn
from modelreview.analysis.calibration import calibration
from modelreview.analysis.comparisons import across_folds, adjusted, paired
from modelreview.analysis.intervals.estimates import estimate
from modelreview.analysis.intervals.sample import Sample, standard_order
from modelreview.analysis.intervals.units import Dependence
from modelreview.analysis.regression_charts import regression_charts
from modelreview.analysis.slices import Members, class_figures, slice_figures, summarise
from modelreview.analysis.slicing import Slicing, by_columns, by_period
from modelreview.core.dataset import Dataset
from modelreview.core.estimate import Estimate
from modelreview.core.names import BASELINE
from modelreview.core.plan import SplitPlan
from modelreview.core.predictions import ModelPredictions, Predictions
from modelreview.metrics.definition import Metric
from modelreview.metrics.measure import FoldTallies, Tally
from modelreview.result.charts import Charts
from modelreview.result.models import Comparison, Confusion, ModelResult, Slice
from modelreview.spec.root import Spec

HeldOut = Literal["test", "validation", "cv"]
Spread = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]  # `map`, or a pool's


def shown_part(predictions: ModelPredictions) -> tuple[HeldOut, Predictions] | None:
    """The rows that charts and checks are about: the test rows or, without any, other rows that were held out."""
    parts: tuple[HeldOut, ...] = ("test", "validation", "cv")
    for part in parts:
        if p := getattr(predictions, part):
            return part, p if p.repeat is None else p.subset(p.repeat == 0)
    return None


@dataclass(frozen=True)
class Supervised:
    spec: Spec
    dataset: Dataset
    plan: SplitPlan
    metrics: Mapping[str, Metric]
    spread: Spread

    def dependence(self, p: Predictions) -> Dependence:
        return Dependence.among(p.rows, self.dataset.group, self.dataset.time)

    def figures(
        self, models: Mapping[str, ModelResult], predictions: Mapping[str, ModelPredictions], selected: str
    ) -> tuple[dict[str, ModelResult], list[Comparison]]:
        fields = {name: self._without_intervals(predictions[name]) for name in models}
        comparisons: list[Comparison] = []
        if shown := shown_part(predictions[selected]):
            comparisons += self._held_out(shown[0], models, predictions, selected, fields)
        else:
            for name in models:
                fields[name]["test"] = dict.fromkeys(self.metrics, Estimate(None, reason="there are no labelled rows"))
        done = {name: model.model_copy(update=fields[name]) for name, model in models.items()}
        return done, comparisons + self._across_folds(done, selected)

    def _without_intervals(self, predictions: ModelPredictions) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        for part in ("train", "validation"):
            if p := getattr(predictions, part):
                tally = Tally(p)
                fields[part] = {name: tally.measure(metric) for name, metric in self.metrics.items()}
        if predictions.cv:
            folds = FoldTallies(predictions.cv)
            fields["cv"] = {name: folds.score(metric) for name, metric in self.metrics.items()}
        return fields

    @property
    def _compared(self) -> list[Metric]:
        names = [next(iter(self.metrics)), "roc_auc", "accuracy", *(g.metric for g in self.spec.gates if g.beats)]
        return [self.metrics[name] for name in dict.fromkeys(names) if name is not None and name in self.metrics]

    def _held_out(
        self,
        part: HeldOut,
        models: Mapping[str, ModelResult],
        predictions: Mapping[str, ModelPredictions],
        selected: str,
        fields: dict[str, dict[str, Any]],
    ) -> list[Comparison]:
        """Fills in `fields`, one model at a time so that only two are in memory."""
        rows = {name: shown[1] for name in models if (shown := shown_part(predictions[name]))}
        dependence, seed = self.dependence(rows[selected]), self.spec.seed
        slicings = self._slicings() if part == "test" else {}
        order = standard_order(rows[selected])
        lead = Sample(rows[selected].subset(order), dependence, seed)
        differences: dict[str, dict[str, Any]] = {metric.name: {} for metric in self._compared}
        for name in rows:
            sample = lead
            if name != selected:
                sample = rival = Sample(rows[name].subset(order), dependence, seed)
                for metric in self._compared if part != "cv" else []:
                    differences[metric.name][name] = paired(lead, rival, metric)
                if name != BASELINE:
                    sample = Sample(rows[name].subset(standard_order(rows[name])), dependence, seed)
            if part == "test":
                fields[name]["test"] = {key: estimate(sample, metric) for key, metric in self.metrics.items()}
            if not len(sample.predictions):
                continue
            fields[name] |= _confusion(sample.tally)
            if name != BASELINE:
                charts = self._charts(sample, dependence, models[name], predictions[name], part, full=name == selected)
                fields[name] |= {"charts": charts, "classes": class_figures(sample)}
                fields[name] |= self._sliced(sample.predictions, slicings, dependence)
        return [c for metric in self._compared for c in adjusted(selected, differences[metric.name], metric, part)]

    def _across_folds(self, models: Mapping[str, ModelResult], selected: str) -> list[Comparison]:
        if not models[selected].cv or not self.plan.folds or (self.spec.cv and self.spec.cv.folds == "loo"):
            return []
        ratio = float(np.mean([len(fold.held_out) / len(fold.train) for fold in self.plan.folds]))
        rivals = {name: model.cv for name, model in models.items() if name != selected and model.cv}
        comparisons = []
        for metric in self._compared:
            own = models[selected].cv[metric.name]
            differences = {name: across_folds(own, cv[metric.name], metric, ratio) for name, cv in rivals.items()}
            comparisons += adjusted(selected, differences, metric, "cv")
        return comparisons

    def _slicings(self) -> dict[str | None, Slicing]:
        """By name, and the periods under None."""
        table, data = self.dataset.table, self.spec.data
        stated = self.spec.slicings
        slicings: dict[str | None, Slicing] = {}
        slicings.update(zip(stated, self.spread(partial(by_columns, table), stated.values()), strict=True))
        if data.period and data.time:
            slicings[None] = by_period(table[data.time], data.period)
        return slicings

    def _sliced(self, p: Predictions, slicings: Mapping[str | None, Slicing], dependence: Dependence) -> dict[str, Any]:
        def figures(name: str | None) -> tuple[dict[str, Slice], Any]:
            members = Members(slicings[name], p.rows)
            slices = {}
            for label, positions in members:
                part = p.subset(positions)
                # A period lies inside a few of the whole test's blocks of time, so it gets blocks of its own.
                within = self.dependence(part) if name is None else dependence
                slices[label] = slice_figures(part, self.metrics, within, self.spec.seed)
            return slices, summarise(slices, members)

        found = dict(zip(slicings, self.spread(figures, slicings), strict=True))
        fields: dict[str, Any] = {}
        if periods := found.pop(None, None):
            fields = {"periods": periods[0], "periods_skipped": periods[1].skipped}
        fields["slices"] = {name: slices for name, (slices, _) in found.items()}
        fields["slice_summary"] = {name: summary for name, (_, summary) in found.items()}
        return fields

    def _charts(
        self,
        sample: Sample,
        dependence: Dependence,
        model: ModelResult,
        predictions: ModelPredictions,
        part: HeldOut,
        *,
        full: bool,
    ) -> Charts:
        p, tally = sample.predictions, sample.tally
        fields: dict[str, Any] = {}
        if p.task == "regression" and full:
            fields = regression_charts(p)
        elif p.score is not None and (full or p.task == "binary"):
            fields = dict(drawn.curves(tally), calibration=calibration(sample, dependence))
            if p.task == "binary" and full:
                sign = -1 if model.origin.higher_is == "negative" else 1
                chosen = None if model.threshold is None else sign * model.threshold
                fields |= {"scores": drawn.score_histogram(tally), "gains": drawn.gains(tally)}
                fields["sweep"] = drawn.sweep(tally, chosen, part)
                if chooser := model.threshold_choice and model.threshold_choice.part:
                    fields["choice_sweep"] = drawn.sweep(Tally(getattr(predictions, chooser)), chosen, chooser)
        return Charts(part=part, **fields)


def _confusion(tally: Tally) -> dict[str, Confusion]:
    p = tally.predictions
    if not p.classes or p.predicted is None:
        return {}
    whole = (tally.confusion == tally.confusion.round()).all()
    return {
        "confusion": Confusion(
            labels=p.classes, counts=(tally.confusion.astype(int) if whole else tally.confusion).tolist()
        )
    }
