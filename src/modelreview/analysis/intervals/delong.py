"""DeLong's variance of ROC AUC, extended to weights, groups and three or more classes."""

import math

import numpy as np

from modelreview.analysis.distributions import Z, critical, logistic, logit
from modelreview.analysis.intervals.sample import Sample
from modelreview.analysis.intervals.units import effective_count
from modelreview.core.arrays import Floats
from modelreview.core.estimate import Estimate
from modelreview.metrics.counts import Ranks, total_by
from modelreview.metrics.definition import AreaUnderRoc
from modelreview.metrics.score_metrics import area_under_roc


def _placements(ranks: Ranks) -> tuple[Floats, Floats]:
    """How far a unit of weight at each level pulls the AUC: for a positive row, and for a negative one."""
    auc = area_under_roc(ranks)
    outranked = 1 - (ranks.negative_above - ranks.negative / 2) / ranks.negatives
    outranking = (ranks.positive_above - ranks.positive / 2) / ranks.positives
    return (outranked - auc) / ranks.positives, (outranking - auc) / ranks.negatives


def influence(sample: Sample, formula: AreaUnderRoc) -> Floats:
    """Each row's pull on the AUC. The difference between two models' pulls gives the paired test."""
    tally, p = sample.tally, sample.predictions
    pull = np.zeros(len(p))
    if sample.is_uninformed:
        return pull
    weight = tally.rank_weights(formula)
    for label in tally.ranked_classes:
        ranking = tally.ranking(label)
        if_positive, if_negative = _placements(tally.ranks(label, weight))
        by_row = np.repeat(if_negative, ranking.sizes)
        np.copyto(by_row, np.repeat(if_positive, ranking.sizes), where=ranking.is_positive)
        pull[ranking.order] += by_row
    pull /= len(tally.ranked_classes)
    if weight is not None:
        pull *= weight
        if formula.pairwise:  # each class's total weight is fixed, so only differences within a class count
            pull -= weight * total_by(p.actual, len(p.classes), pull)[p.actual]
    return pull


def variance(sample: Sample, pull: Floats) -> float:
    p, units = sample.predictions, sample.units
    if units.of_row is not None:
        return float(np.square(np.bincount(units.of_row, pull)).sum() * (units.df + 1) / units.df)
    rows = np.bincount(p.actual, minlength=len(p.classes))
    return float(total_by(p.actual, len(p.classes), np.square(pull)) @ (rows / np.maximum(rows - 1, 1)))


def _plain_binary_variance(ranks: Ranks, weight: float) -> float:
    """The same variance from the levels alone, without a pass over the rows."""
    total = 0.0
    for count, pull in zip((ranks.positive, ranks.negative), _placements(ranks), strict=True):
        rows = count.sum() / weight
        total += float(count @ np.square(pull, out=pull)) * weight * rows / max(rows - 1, 1)
    return total


def auc_interval(sample: Sample, formula: AreaUnderRoc, auc: float) -> Estimate:
    p, units = sample.predictions, sample.units
    if sample.is_uninformed:
        return Estimate(auc, auc, auc, 0.0, "exact, as every row has the same score")
    if sample.is_plain and p.positive is not None:
        spread = _plain_binary_variance(sample.tally.ranking(p.positive).ranks, 1 if p.weight is None else p.weight[0])
    else:
        spread = variance(sample, influence(sample, formula))
    if spread < 1e-20 or not 0 < auc < 1 or (p.positive is not None and min(_class_sizes(sample)) < 1.5):
        return _newcombe(sample, auc)
    se = math.sqrt(spread)
    reach = critical(units.df) * se / (auc * (1 - auc))
    low, high = logistic(logit(auc) - reach), logistic(logit(auc) + reach)
    return Estimate(auc, low, high, se, units.named("DeLong, on the logit scale"))


def _class_sizes(sample: Sample) -> list[float]:
    """Each class's number of independent, equal units."""
    p, of_row = sample.predictions, sample.units.of_row
    if sample.is_plain:
        return list(sample.tally.class_totals / (1 if p.weight is None else p.weight[0]))
    weight = np.ones(len(p)) if sample.weight is None else sample.weight
    members = (p.actual == label for label in range(len(p.classes)))
    return [effective_count(weight[m] if of_row is None else np.bincount(of_row[m], weight[m])) for m in members]


def _newcombe(sample: Sample, auc: float) -> Estimate:
    """Every AUC whose own Hanley-McNeil variance reaches the observed one: for when the rows show no spread."""
    sizes = _class_sizes(sample)
    positives = min(sizes) if len(sizes) == 2 else float(np.mean(sizes))
    negatives = sum(sizes) - positives
    distance = np.geomspace(1e-9, 1, 4000)
    area = np.clip(np.concatenate([auc - distance, auc + distance]), 0, 1)
    shared = ((positives + negatives) / 2 - 1) * ((1 - area) / (2 - area) + area / (1 + area))
    spread = area * (1 - area) * (1 + shared) / (positives * negatives)
    kept = np.append(area[np.square(area - auc) <= Z * Z * spread], auc)
    low, high = float(kept.min()), float(kept.max())
    return Estimate(auc, low, high, max(auc - low, high - auc) / Z, sample.units.named("Newcombe's score interval"))
