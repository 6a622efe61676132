"""The search for a rule of one or two inputs under which the errors are larger than expected."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise

import numpy as np

from modelreview.analysis.explanations.bands import Bands
from modelreview.core.arrays import Bools, Floats, Ints
from modelreview.core.limits import SMALLEST_SHOWN
from modelreview.metrics.counts import total_by

_INPUTS_PAIRED = 10
_LARGEST_SHARE = 0.55
# Each is taken off the square of a rule's z-score, so that the plainer rule wins unless the other is clearly better.
_FOR_TWO_ENDS, _FOR_TWO_INPUTS = 2.0, 4.0
_WORTH_MEASURING = 6.0


@dataclass(frozen=True)
class Condition:
    bands: Bands
    members: Bools


Rule = Sequence[Condition]


def best_rule(inputs: Sequence[tuple[Bands, Ints]], excess: Floats) -> Rule | None:
    """`inputs` have each row's band. Only the best few on their own are tried in pairs."""
    sums = (None, excess, np.square(excess))

    def merits(counts: Floats, total: Floats, squares: Floats) -> Floats:
        """The excess over its own noise, which a few large errors cannot inflate."""
        allowed = (counts >= 2 * SMALLEST_SHOWN) & (counts <= _LARGEST_SHARE * len(excess)) & (total > 0)
        return np.where(allowed, np.square(total) / np.maximum(squares, 1e-300), 0)

    singles, found = [], list[tuple[float, Rule]]()
    for bands, code in inputs:
        totals = [total_by(code, bands.size, each) for each in sums]
        members, costs = _conditions(bands, totals[0], totals[1])
        if len(costs):
            merit = merits(*(members @ each for each in totals)) - costs
            singles.append((merit.max(), bands, code, members, costs))
            found.append((merit.max(), [Condition(bands, members[merit.argmax()] > 0)]))
    singles.sort(key=lambda single: -single[0])
    for (_, a, code_a, of_a, cost_a), (_, b, code_b, of_b, cost_b) in combinations(singles[:_INPUTS_PAIRED], 2):
        cell = code_a.astype(np.intp) * b.size + code_b
        tables = (np.bincount(cell, each, a.size * b.size).reshape(a.size, b.size) for each in sums)
        merit = merits(*(of_a @ table @ of_b.T for table in tables)) - cost_a[:, None] - cost_b - _FOR_TWO_INPUTS
        row, column = np.unravel_index(merit.argmax(), merit.shape)
        found.append((merit.max(), [Condition(a, of_a[row] > 0), Condition(b, of_b[column] > 0)]))
    best, rule = max(found, key=lambda pair: pair[0], default=(0, None))
    return rule if best >= _WORTH_MEASURING else None


def _conditions(bands: Bands, counts: Floats, excess: Floats) -> tuple[Floats, Floats]:
    """Which bands each condition (a row) holds, and its cost."""
    named, place = bands.named, np.arange(bands.size)
    has_value = place <= named
    blocks: list[tuple[Bools, float]] = [(np.array([~has_value, has_value]), 0)] if counts[-1] else []
    if bands.edges is not None:
        below = place < np.arange(1, named)[:, None]
        ends = range(1, named, 1 if named <= 12 else 2)
        runs = np.array(sorted({*combinations(ends, 2), *pairwise(range(1, named))})).reshape(-1, 2)
        blocks += [
            (np.stack([below, ~below & has_value], axis=1).reshape(-1, bands.size), 0),
            ((place >= runs[:, :1]) & (place < runs[:, 1:]), _FOR_TWO_ENDS),
        ]
    else:
        level = place == np.arange(named)[:, None]
        blocks.append((level, 0))
        if named > 2:
            worst = np.argsort(-excess[:named] / np.sqrt(counts[:named] + 1), kind="stable")
            blocks.append((has_value & ~level, _FOR_TWO_ENDS))
            blocks += [(bands.only(*worst[:n])[None], _FOR_TWO_ENDS * (n - 1)) for n in range(2, min(named - 1, 5))]
    members, costs = zip(*blocks, strict=True)
    return np.vstack(members, dtype=float), np.repeat(costs, list(map(len, members)))
