"""How often each group gets the favourable prediction, against a reference group."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from modelreview.analysis.context import HeldOutModel, Review
from modelreview.analysis.distributions import ALPHA, Z, critical
from modelreview.analysis.intervals.estimates import estimate
from modelreview.analysis.intervals.independent import ratio_of
from modelreview.analysis.intervals.sample import Sample
from modelreview.analysis.intervals.units import LIGHT, Dependence
from modelreview.analysis.samples import score_threshold
from modelreview.analysis.slices.figures import Members
from modelreview.analysis.slices.slicing import Slicing, by_column, crossed
from modelreview.core.arrays import Array, Bools, Ints
from modelreview.core.dataset import Dataset
from modelreview.core.errors import Problem, did_you_mean
from modelreview.core.estimate import Estimate
from modelreview.core.labels import find_label
from modelreview.core.limits import SMALLEST_SHOWN
from modelreview.core.names import CROSSED
from modelreview.core.predictions import Predictions
from modelreview.metrics.table import METRICS
from modelreview.result.fairness import Group, Grouping
from modelreview.spec.grouping import Fairness
from modelreview.spec.root import Spec

_SELF = Estimate(1.0, 1.0, 1.0, method="exact, as this is the reference group")


def _favourable(fairness: Fairness, dataset: Dataset) -> int | None:
    """A class of that very name comes first."""
    if (named := find_label(fairness.favourable, dataset.classes)) is not None or dataset.positive is None:
        return named
    return {"positive": dataset.positive, "negative": 1 - dataset.positive}.get(fairness.favourable)


def fairness_problems(spec: Spec, dataset: Dataset) -> Iterator[Problem]:
    if not (fairness := spec.fairness):
        return
    if _favourable(fairness, dataset) is None:
        choices = [*(("positive", "negative") if dataset.task == "binary" else ()), *dataset.classes]
        message = f"there is no class '{fairness.favourable}'. {did_you_mean(fairness.favourable, choices)}"
        yield Problem(message, ("fairness", "favourable"))
    for column, group in fairness.reference.items():
        labels = by_column(dataset.table[column], spec.cut_points.get(column, ())).labels[:-1]
        if len(dataset) and find_label(group, labels) is None:
            message = f"'{column}' has no group '{group}'. {did_you_mean(group, labels)}"
            yield Problem(message, ("fairness", "reference", column))


@dataclass(frozen=True)
class _Decisions:
    """As two classes, of which the favourable one is positive. `rows` count on past the dataset's, if unlabelled."""

    predictions: Predictions
    is_labelled: Bools
    table: pl.DataFrame
    dependence: Dependence
    seed: int

    def records(self, positions: Ints | Bools) -> int:
        count = self.predictions.count
        return len(self.predictions.rows[positions]) if count is None else int(count[positions].sum())

    def share(self, positions: Ints, metric: str) -> Estimate:
        return estimate(Sample(self.predictions.subset(positions), self.dependence, self.seed, LIGHT), METRICS[metric])

    def group(self, positions: Ints, rate: Estimate, ratio: Estimate) -> Group:
        known, rows = positions[self.is_labelled[positions]], self.records(positions)
        if self.records(known) < SMALLEST_SHOWN:
            return Group(rows=rows, rate=rate, impact_ratio=ratio)
        p = self.predictions.subset(known)
        return Group(
            rows=rows,
            rate=rate,
            impact_ratio=ratio,
            actual_rate=float(np.average(p.actual, weights=p.weight)),
            wrongly_refused=self.share(known, "fnr"),
            wrongly_favoured=self.share(known, "fpr"),
        )


def _decisions(model: HeldOutModel, fairness: Fairness, favourable: int) -> _Decisions:
    review, p = model.review, model.sample.predictions
    assert p.predicted is not None
    actual, predicted = ((labels == favourable).view(np.int8) for labels in (p.actual, p.predicted))
    own = replace(p, task="binary", classes=("no", "yes"), positive=1, actual=actual, predicted=predicted, score=None)
    table, side = review.dataset.table.select(fairness.columns), review.dataset.unlabelled
    if (labels := _unlabelled_decisions(model)) is None or side is None:
        return _Decisions(own, np.ones(len(p), dtype=bool), table, model.dependence, review.spec.seed)
    kept = np.flatnonzero(labels >= 0 if side.weight is None else (labels >= 0) & (side.weight > 0))

    def joined(first: Array | None, second: Array | None) -> Array | None:
        return None if first is None or second is None else np.concatenate([first, second[kept]])

    both = replace(
        own,
        rows=np.concatenate([p.rows, len(table) + kept]),
        actual=np.concatenate([actual, np.zeros(len(kept), dtype=np.int8)]),
        predicted=joined(predicted, (labels == favourable).view(np.int8)),
        weight=joined(p.weight, side.weight),
        count=joined(p.count, side.count),
        repeat=None,
        fold=None,
    )
    group = review.dataset.group  # that of an unlabelled row is not known, so it stands alone
    dependence = Dependence.among(
        both.rows, None if group is None else np.append(group, len(table) + np.arange(len(labels))), None
    )
    table = pl.concat([table, side.table.select(fairness.columns)], how="vertical_relaxed")
    return _Decisions(both, np.arange(len(both)) < len(p), table, dependence, review.spec.seed)


def _unlabelled_decisions(model: HeldOutModel) -> Array | None:
    """Those who were refused often have no outcome. They count, unless the test rows are only a sample of the rest."""
    review, dataset = model.review, model.review.dataset
    output, side = review.predictions[model.name].unlabelled, dataset.unlabelled
    if output is None or side is None or len(review.plan.test) < len(dataset):
        return None
    if dataset.weight is not None and side.weight is None:
        return None
    if dataset.positive is None or output.score is None or (threshold := score_threshold(model.fit)) is None:
        return output.predicted
    labels = np.where(output.score >= threshold, dataset.positive, 1 - dataset.positive)
    return np.where(np.isnan(output.score), -1, labels)


def fairness_figures(model: HeldOutModel) -> tuple[dict[str, dict[str, Group]], dict[str, Grouping]]:
    review, fairness = model.review, model.review.spec.fairness
    if not fairness or model.sample.predictions.predicted is None:
        return {}, {}
    favourable = _favourable(fairness, review.dataset)
    assert favourable is not None
    decisions = _decisions(model, fairness, favourable)
    slicings = {
        name: by_column(decisions.table[name], review.spec.cut_points.get(name, ())) for name in fairness.columns
    }
    found = {
        name: _grouped(review, decisions, {column: slicings[column] for column in columns}, favourable)
        for name, columns in fairness.groupings.items()
    }
    return {name: both[0] for name, both in found.items()}, {name: both[1] for name, both in found.items()}


def _grouped(
    review: Review, decisions: _Decisions, slicings: Mapping[str, Slicing], favourable: int
) -> tuple[dict[str, Group], Grouping]:
    p = decisions.predictions
    is_known = np.all([each.code[p.rows] < len(each.labels) - 1 for each in slicings.values()], axis=0)
    known = np.flatnonzero(is_known)
    members = Members(crossed(list(slicings.values())), p.subset(known))
    positions = {label: known[at] for label, at in members}
    rates = {label: decisions.share(at, "selection_rate") for label, at in positions.items()}
    wanted = _stated_references(review, slicings)
    stated = CROSSED.join(wanted.values()) if len(wanted) == len(slicings) else None
    # A crossed reference follows from the columns' own, and may be too small where they are not.
    stated = None if len(slicings) > 1 and stated not in rates else stated
    eligible = [
        label
        for label, at in positions.items()
        if all(slicings[column].labels[slicings[column].code[p.rows[at[0]]]] == own for column, own in wanted.items())
    ] or list(rates)
    reference = stated or max(eligible, key=lambda label: rates[label].value or 0, default=None)
    pairs = 1 if stated else math.comb(len(rates), 2) - math.comb(len(rates) - len(eligible), 2)

    def group(at: Ints, rate: Estimate) -> Group:
        return decisions.group(at, rate, impact_ratio(rate, rates.get(reference or ""), pairs))

    pooled = None if members.pooled is None else known[members.pooled]
    return {label: group(positions[label], rate) for label, rate in rates.items()}, Grouping(
        favourable=review.dataset.classes[favourable],
        reference=reference if reference in rates else None,
        is_stated=stated is not None,
        rows=decisions.records(np.arange(len(p))),
        refused=decisions.records(np.asarray(p.predicted) == 0),
        unlabelled=decisions.records(~decisions.is_labelled),
        unknown=decisions.records(~is_known),
        skipped=members.skipped,
        pooled=None if pooled is None else group(pooled, decisions.share(pooled, "selection_rate")),
    )


def _stated_references(review: Review, slicings: Mapping[str, Slicing]) -> dict[str, str]:
    """For those of the columns that have one, in the data's spelling."""
    stated = review.spec.fairness.reference if review.spec.fairness else {}
    found = {column: find_label(stated[column], each.labels) for column, each in slicings.items() if column in stated}
    return {column: stated[column] if at is None else slicings[column].labels[at] for column, at in found.items()}


def impact_ratio(rate: Estimate, reference: Estimate | None, pairs: int) -> Estimate:
    if reference is None:
        return Estimate(None, reason=f"the reference group has fewer than {SMALLEST_SHOWN} rows")
    if not reference.value:
        return Estimate(None, reason="nobody in the reference group gets the favourable outcome")
    if rate is reference:
        return _SELF
    ratio = ratio_of(rate, reference)
    if pairs < 2 or ratio.value is None or ratio.high is None:
        return ratio
    # The most favoured of several groups is partly so by luck, which makes the others look worse than they are.
    return replace(ratio, high=ratio.value + (ratio.high - ratio.value) * critical(alpha=ALPHA / pairs) / Z)


def lowest_ratio(groups: Mapping[str, Mapping[str, Group]], fairness: Fairness) -> Estimate:
    ratios = [group.impact_ratio for column in fairness.columns for group in groups.get(column, {}).values()]
    absent = Estimate(None, reason="there are no two groups with predicted labels to compare")
    return min((ratio for ratio in ratios if ratio != _SELF), key=lambda r: r.value or 0, default=absent)
