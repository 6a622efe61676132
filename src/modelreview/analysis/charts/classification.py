"""Chart data for classifiers."""

from typing import Any

import numpy as np

from modelreview.analysis.charts.calibration import calibration
from modelreview.analysis.charts.clinical import net_benefit
from modelreview.analysis.charts.gains import RARE, gains, gains_from_budget
from modelreview.analysis.charts.thinning import extent, short, spaced
from modelreview.analysis.context import HeldOut, HeldOutModel
from modelreview.analysis.samples import score_threshold
from modelreview.core.arrays import Floats, Ints
from modelreview.metrics.counts import Ranking, run_totals
from modelreview.metrics.measure import Tally
from modelreview.result.charts import Charts, Curve, GainsRow, Histogram, Sweep

_POINTS = 150
_MOST_LEVELS = 20_000
_HISTOGRAM_BINS = 20
_THRESHOLDS = 100
_LEAST_DRAWN = 1e-5


def classification_charts(model: HeldOutModel) -> Charts:
    """In full for the selected model, and for the others only what can share a chart with it."""
    fit, tally, p = model.fit, model.sample.tally, model.sample.predictions
    if p.score is None or not (model.is_selected or p.task == "binary"):
        return Charts(part=model.part)
    roc, precision_recall = curves(tally)
    by_threshold = model.is_selected and p.task == "binary"
    chosen, clinical = score_threshold(fit), model.review.spec.diagnostics.decision_curve
    ranking = None if p.positive is None else tally.ranking(p.positive)
    chooser = fit.threshold_choice.part if by_threshold and fit.threshold_choice else None
    predictions = model.review.predictions[model.name]
    return Charts(
        part=model.part,
        roc=roc,
        precision_recall=precision_recall,
        calibration=calibration(
            model.sample,
            model.dependence,
            smooth=by_threshold and (clinical or model.review.is_named("calibration_slope")),
        ),
        scores=score_histogram(tally) if by_threshold else None,
        gains=_gains(model, ranking) if by_threshold and ranking else [],
        net_benefit=net_benefit(ranking) if clinical and ranking and p.is_probability else None,
        sweep=sweep(tally, chosen, model.part, as_labelled=model.has_budget) if by_threshold else None,
        choice_sweep=sweep(Tally(getattr(predictions, chooser)), chosen, chooser) if chooser else None,
    )


def _gains(model: HeldOutModel, ranking: Ranking) -> list[GainsRow]:
    return gains_from_budget(model.every_row) if model.has_budget else gains(ranking)


def _descending(ranking: Ranking) -> tuple[Floats, Floats, Ints]:
    """As the threshold falls: the positive and the negative weight that is flagged, and the first flagged row."""
    ranks = ranking.ranks
    kept = slice(None, None, max(1, len(ranks.positive) // _MOST_LEVELS))
    found, mistaken = (np.append(0, above[kept][::-1]) for above in (ranks.positive_above, ranks.negative_above))
    return found, mistaken, np.concatenate([[len(ranking.score)], ranking.starts[kept][::-1]])


def _curve(x: Floats, y: Floats, score: Floats, starts: Ints, most: int) -> Curve:
    kept = spaced(x, y, most)
    return Curve(x=short(x[kept]), y=short(y[kept]), thresholds=[_cut(score, start) for start in starts[kept].tolist()])


def _cut(score: Floats, start: int) -> float | None:
    """A short number that parts the ascending scores just before `start`."""
    if start == len(score):
        return None
    at = float(score[start])
    below = float(score[start - 1]) if start else at - abs(at) / 10
    rounded = (float(f"{value:.{digits}g}") for digits in range(2, 17) for value in (at, below / 2 + at / 2))
    return next((value for value in rounded if below < value <= at), at)


def curves(tally: Tally) -> tuple[dict[str, Curve], dict[str, Curve]]:
    """ROC and precision-recall, for each class that is ranked and has rows on both sides."""
    roc, precision_recall = {}, {}
    labels = tally.ranked_classes()
    points = _POINTS if len(labels) == 1 else int(np.clip(600 / len(labels), 20, 80))
    for label in labels:
        ranking = tally.ranking(label)
        found, mistaken, starts = _descending(ranking)
        if found[-1] and mistaken[-1]:
            name = tally.predictions.classes[label]
            roc[name] = _curve(mistaken / mistaken[-1], found / found[-1], ranking.score, starts, points)
            precision = found[1:] / (found[1:] + mistaken[1:])
            precision = np.append(precision[0], precision)
            precision_recall[name] = _curve(found / found[-1], precision, ranking.score, starts, points)
    return roc, precision_recall


class _Flagged:
    """The weight of each class at or above any score."""

    def __init__(self, ranking: Ranking) -> None:
        self._ranking = ranking
        self.positives, self.negatives = float(ranking.ranks.positives), float(ranking.ranks.negatives)

    def at(self, thresholds: Floats) -> tuple[Floats, Floats]:
        """`thresholds` ascend."""
        r = self._ranking
        cuts, position = np.unique(np.searchsorted(r.score, thresholds), return_inverse=True)
        inside = cuts[cuts < len(r.score)]

        def above(members: Any) -> Floats:
            between = run_totals(members if r.weight is None else members * r.weight, inside)
            return np.append(np.cumsum(between[::-1])[::-1], 0)[position]

        return above(r.is_positive), above(~r.is_positive)


def sweep(tally: Tally, chosen: float | None, part: HeldOut, *, as_labelled: bool = False) -> Sweep:
    """A budget may flag only some of the rows at its threshold, so its counts are `as_labelled`."""
    p = tally.predictions
    assert p.positive is not None
    ranking = tally.ranking(p.positive)
    score = ranking.score
    if p.is_probability:
        # Round steps, and quantiles for probabilities that crowd near one end.
        places = np.append(np.linspace(0, 1, 21), 1 - np.array([0.02, 0.01, 0.005, 0.002, 0.001])) * (len(score) - 1)
        crowded = [float(f"{value:.2g}") for value in score[places.astype(int)]]
        grid = np.concatenate([np.arange(_THRESHOLDS + 1) / _THRESHOLDS, [value for value in crowded if value < 0.05]])
    else:
        grid = np.array(short(np.linspace(*extent(score[[0, -1]]), _THRESHOLDS + 1)))
        grid[0] = min(grid[0], score[0])
    thresholds = np.unique(grid if chosen is None else np.append(grid, chosen))
    flagged = _Flagged(ranking)
    found, mistaken = flagged.at(thresholds)
    if as_labelled:
        found[thresholds == chosen], mistaken[thresholds == chosen] = tally.confusion[
            [p.positive, 1 - p.positive], p.positive
        ]
    return Sweep(
        part=part,
        thresholds=thresholds.tolist(),
        true_positive=found.tolist(),
        false_positive=mistaken.tolist(),
        false_negative=(flagged.positives - found).clip(min=0).tolist(),
        true_negative=(flagged.negatives - mistaken).clip(min=0).tolist(),
        chosen=None if chosen is None else int(np.searchsorted(thresholds, chosen)),
    )


def score_histogram(tally: Tally) -> Histogram:
    p = tally.predictions
    assert p.positive is not None
    ranking = tally.ranking(p.positive)
    top = 1.0
    if p.is_probability:
        top = next(end for end in (0.01, 0.02, 0.05, 0.1, 0.2, 1.0) if ranking.score[-1] <= end or end == 1)
    ends = (0.0, top) if p.is_probability else extent(ranking.score[[0, -1]])
    edges = ends[0] + (ends[1] - ends[0]) * np.arange(_HISTOGRAM_BINS + 1) / _HISTOGRAM_BINS
    low = max(float(ranking.score[len(ranking.score) // 20]), _LEAST_DRAWN)
    # The probabilities of rare events would nearly all fall in the first of even bins.
    log = p.is_probability and low < top / 100 and tally.class_totals[p.positive] < RARE * tally.class_totals.sum()
    if log:
        edges = np.array([float(f"{edge:.2g}") for edge in np.geomspace(low, top, _HISTOGRAM_BINS + 1)])
    by_class = zip((p.positive, 1 - p.positive), _Flagged(ranking).at(np.append(-np.inf, edges[1:-1])), strict=True)
    shares = {p.classes[label]: short(-np.diff(above, append=0) / above[0]) for label, above in by_class if above[0]}
    return Histogram(edges=edges.tolist() if log else short(edges), shares=shares, log=bool(log))
