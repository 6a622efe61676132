"""What is found by working down from the highest scores."""

from bisect import bisect_left

import numpy as np

from modelreview.core.limits import SMALLEST_SHOWN
from modelreview.core.predictions import Predictions
from modelreview.metrics.counts import Ranking, Ranks, run_starts
from modelreview.result.charts import GainsRow

RARE = 0.02  # below this share of positives, even steps would crowd all that matters into the first
_FINE_STEPS = (0.0001, 0.0002, 0.0005, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1)


def gains(ranking: Ranking) -> list[GainsRow]:
    """Tenths of the rows or, where positives are rare, ever smaller shares. Tied rows are shared out in proportion."""
    ranks = ranking.ranks
    if not ranks.positives:
        return []
    whole = float(ranks.positives + ranks.negatives)
    rate, shares = float(ranks.positives) / whole, np.arange(1, 11) / 10
    if rate < RARE:
        shares = np.array(
            [step for step in _FINE_STEPS if step >= min(max(rate / 2, SMALLEST_SHOWN / len(ranking.score)), 0.1)]
        )
    captured = [_found_among(ranks, share * whole) / ranks.positives for share in shares]
    return [
        GainsRow(share=share, captured=part, rate=part * rate / share, lift=part / share)
        for share, part in zip(shares, captured, strict=True)
    ]


def _found_among(ranks: Ranks, flagged: float) -> float:
    """The positive weight among so much weight, from the highest scores down."""
    found, mistaken = ranks.positive_above[::-1], ranks.negative_above[::-1]
    at = bisect_left(range(len(found) - 1), flagged, key=lambda level: found[level] + mistaken[level])
    near = slice(max(at - 1, 0), at + 1)
    return float(np.interp(flagged, np.append(0, found[near] + mistaken[near]), np.append(0, found[near])))


def gains_from_budget(p: Predictions) -> list[GainsRow]:
    """The first row is what was flagged. A budget counts rows, so the shares are of rows even with weights."""
    assert p.score is not None and p.predicted is not None
    order = np.argsort(-p.score, kind="stable")
    weight, is_flagged = np.ones(len(p)) if p.weight is None else p.weight, p.predicted == p.positive
    counts = np.ones(len(p)) if p.count is None else p.count
    columns, starts = (counts, weight, weight * (p.actual == p.positive)), run_starts(p.score[order])
    rows, flagged, found = (np.append(0, np.cumsum(np.add.reduceat(each[order], starts))) for each in columns)
    if not found[-1] or not weight[is_flagged].any():
        return []
    steps = [tuple(float(each[is_flagged].sum()) for each in columns)]
    further = [round(step * rows[-1]) for step in _FINE_STEPS if step * rows[-1] >= 1.5 * steps[0][0] or step == 1]
    further = [count for count in dict.fromkeys(further) if count > steps[0][0]]
    steps += [(count, np.interp(count, rows, flagged), np.interp(count, rows, found)) for count in further]
    return [
        GainsRow(
            share=count / rows[-1],
            rows=int(count),
            captured=hits / found[-1],
            rate=hits / total,
            lift=hits / total * flagged[-1] / found[-1],
        )
        for count, total, hits in steps
    ]
