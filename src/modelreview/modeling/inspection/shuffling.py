"""A model's answers with one column shuffled at a time, which permutation importance is measured on."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from modelreview.core.arrays import Floats, Ints
from modelreview.core.predictions import Output
from modelreview.modeling.outputs import in_batches, sampled

# Answers for `rows`, each with its value of one feature (-1 for none) taken from a donor row.
Mixed = Callable[[Ints, Ints, Ints], Output]

_MOST_ROWS, _FEWEST_ROWS = 2_000, 200
_ANSWERS = 150_000
_PRODUCTS = 2e10  # for a model that compares each row with all its training rows
_BATCH_CELLS = 4_000_000
_SCREENING_CELLS = 50_000_000  # a wide table is screened on fewer rows


@dataclass(frozen=True)
class Shuffling:
    rows: Ints
    features: int
    measured: int  # fewer than `features` when only those that move the answers most are measured
    repeats: int
    seed: int


def plan_shuffling(rows: Ints, features: int, classes: int, products_a_row: int, seed: int) -> Shuffling:
    """Within a budget of answers, which is smaller for a model that is slow to ask."""
    answers = int(np.clip(min(_PRODUCTS / max(products_a_row, 1), 4e6 / max(classes, 1)), 12_000, _ANSWERS))
    repeats = 5 if answers >= 5 * features * min(len(rows), _FEWEST_ROWS) else 3
    measured = features if features <= 100 and repeats == 5 else min(features, 50, answers // (3 * _FEWEST_ROWS))
    count = min(max(answers // (repeats * measured), _FEWEST_ROWS), _MOST_ROWS)
    return Shuffling(sampled(rows, count, seed), features, measured, repeats, seed)


def shuffled_answers(plan: Shuffling, mixed: Mixed, width: int) -> tuple[Ints, Output]:
    """The features that were shuffled, and the answers: first as the rows are, then by feature and repeat."""
    random = np.random.default_rng([plan.seed, 7])

    def answers(rows: Ints, features: Ints, donors: Ints) -> Output:
        each = [np.full(len(rows), -1), np.repeat(features, len(donors))]
        listed = np.tile(rows, 1 + len(features) * len(donors) // len(rows))
        swapped, given = np.concatenate(each), np.concatenate([rows, np.tile(donors, len(features))])
        batch = max(_BATCH_CELLS // width, 1)
        return in_batches(lambda at: mixed(listed[at], swapped[at], given[at]), len(listed), batch)

    features: Ints = np.arange(plan.features)
    if plan.measured < plan.features:
        few = sampled(plan.rows, min(max(_SCREENING_CELLS // (plan.features * width), 6), 32), plan.seed)
        moved = _movement(answers(few, features, random.choice(plan.rows, len(few))), len(few))
        features = np.sort(np.argsort(-moved, kind="stable")[: plan.measured])
    donors = np.concatenate([random.permutation(plan.rows) for _ in range(plan.repeats)])
    return features, answers(plan.rows, features, donors)


def _movement(output: Output, rows: int) -> Floats:
    values = output.predicted if output.score is None else output.score
    assert values is not None
    blocks = values.reshape(len(values) // rows, -1).astype(np.float64)
    return np.abs(blocks[1:] - blocks[0]).sum(1)
