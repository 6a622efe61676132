"""DeLong's variance of ROC AUC, extended to weights, groups and three or more classes."""

import math

import numpy as np

from modelreview.analysis.distributions import Z, critical, logistic, logit
from modelreview.analysis.intervals.sample import Sample
from modelreview.analysis.intervals.shapes import holding
from modelreview.core.arrays import Floats, stretches
from modelreview.core.estimate import Estimate
from modelreview.metrics.counts import Ranks, total_by
from modelreview.metrics.definition import AreaUnderRoc, OfRanks

FEW_EVENTS = 30
_FEW_MISRANKED = 5
_DISTANCES = np.geomspace(1e-9, 1, 4000)


def _placements(ranks: Ranks, some: slice = slice(None)) -> tuple[Floats, Floats]:
    """How far a unit of weight at `some` levels pulls the AUC: for a positive row, and for a negative one."""
    auc, pairs = ranks.area, ranks.positives * ranks.negatives
    if_positive = ranks.negative[some] / 2 - ranks.negative_above[some] + (1 - auc) * ranks.negatives
    if_negative = ranks.positive_above[some] - ranks.positive[some] / 2 - auc * ranks.positives
    return if_positive / pairs, if_negative / pairs


def influence(sample: Sample, formula: AreaUnderRoc) -> Floats:
    """Each row's pull on the AUC. The difference between two models' pulls gives the paired test."""
    tally, p = sample.tally, sample.predictions
    pull = np.zeros(len(p))
    if sample.is_uninformed:
        return pull
    weight = tally.rank_weights(formula)
    labels = tally.ranked_classes(formula.only)
    for label in labels:
        ranking = tally.ranking(label)
        if_positive, if_negative = _placements(tally.ranks(label, weight))
        by_row = np.repeat(if_negative, ranking.sizes)
        np.copyto(by_row, np.repeat(if_positive, ranking.sizes), where=ranking.is_positive)
        pull[ranking.order] += by_row
    pull /= len(labels)
    if weight is not None:
        pull *= weight
        if formula.pairwise:  # each class's total weight is fixed, so only differences within a class count
            pull -= weight * total_by(p.actual, len(p.classes), pull)[p.actual]
    return pull


def variance(sample: Sample, pull: Floats) -> float:
    p, units = sample.predictions, sample.units
    if units.of_row is not None:
        return units.variance(pull)
    rows = total_by(p.actual, len(p.classes), units.repeats)
    squares = np.square(pull) if units.repeats is None else np.square(pull) / units.repeats
    return float(total_by(p.actual, len(p.classes), squares) @ (rows / np.maximum(rows - 1, 1)))


def _plain_binary_variance(ranks: Ranks, weight: float) -> float:
    """The same variance from the levels alone, without a pass over the rows."""
    squares = np.zeros(2)
    for some in stretches(len(ranks.positive)):
        if_positive, if_negative = _placements(ranks, some)
        squares += ranks.positive[some] @ np.square(if_positive), ranks.negative[some] @ np.square(if_negative)
    rows = np.array([ranks.positives, ranks.negatives]) / weight
    return float(squares @ (rows / np.maximum(rows - 1, 1))) * weight


def auc_variance(sample: Sample, formula: AreaUnderRoc) -> float:
    p, labels = sample.predictions, sample.tally.ranked_classes(formula.only)
    if sample.is_plain and len(labels) == 1:
        return _plain_binary_variance(sample.tally.ranking(labels[0]).ranks, 1 if p.weight is None else p.weight[0])
    return variance(sample, influence(sample, formula))


def auc_interval(sample: Sample, formula: AreaUnderRoc, auc: float) -> Estimate:
    units = sample.units
    if sample.is_uninformed:
        return Estimate(auc, auc, auc, 0.0, "exact, as every row has the same score")
    spread, sizes = auc_variance(sample, formula), class_sizes(sample, formula)
    if spread < 1e-20 or not 0 < auc < 1 or (len(sizes) == 2 and min(sizes) < 1.5):
        return _newcombe(sample, sizes, auc)
    se, is_few = math.sqrt(spread), has_few_events(sizes, auc)
    reach = critical(min(units.df, max(sizes.min() - 1, 4)) if is_few else units.df) * se / (auc * (1 - auc))
    low, high = logistic(logit(auc) - reach), logistic(logit(auc) + reach)
    found = Estimate(auc, low, high, se, units.named("DeLong, on the logit scale"))
    return (
        holding(found, _newcombe(sample, sizes, auc), units.named("DeLong, widened for few events"))
        if is_few
        else found
    )


def has_few_events(sizes: Floats, auc: float) -> bool:
    """A few badly ranked events would move the AUC, and the sample may well have none."""
    events = sizes.min() * (len(sizes) - 1)
    return bool(events < FEW_EVENTS or events * min(auc, 1 - auc) < _FEW_MISRANKED)


def class_sizes(sample: Sample, formula: OfRanks) -> Floats:
    """The number of independent, equal rows that each class is worth or, for one class alone, it and the rest."""
    sizes, only = sample.class_sizes, formula.only
    if sample.units.of_row is not None:
        # A group is worth from one row to all of its rows, by how alike the AUC shows them to be.
        pull, rows = influence(sample, AreaUnderRoc(formula.function, only)), sample.ungrouped
        if (together := variance(sample, pull)) > 1e-20:
            sizes = np.maximum(sizes, rows.class_sizes * min(variance(rows, pull) / together, 1))
    return sizes if only is None else np.array([sizes[only], sizes.sum() - sizes[only]])


def _newcombe(sample: Sample, sizes: Floats, auc: float) -> Estimate:
    """Every AUC whose own Hanley-McNeil variance reaches the observed one: for when the rows show no spread."""
    positives = min(sizes) if len(sizes) == 2 else float(np.mean(sizes))
    negatives = sum(sizes) - positives
    area = np.clip(np.concatenate([auc - _DISTANCES, auc + _DISTANCES]), 0, 1)
    shared = ((positives + negatives) / 2 - 1) * ((1 - area) / (2 - area) + area / (1 + area))
    spread = area * (1 - area) * (1 + shared) / (positives * negatives)
    # The model may also be blind to a kind of event that the sample lacks, and rank it by chance.
    blind = auc - (auc - 0.5) * Z * Z / (positives * (len(sizes) - 1) + Z * Z)
    kept = np.append(area[np.square(area - auc) <= Z * Z * spread], [auc, blind])
    low, high = float(kept.min()), float(kept.max())
    return Estimate(auc, low, high, max(auc - low, high - auc) / Z, sample.units.named("Newcombe's score interval"))
