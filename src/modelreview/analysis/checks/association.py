"""How well one column alone tells a target: by how alike the targets of neighbours in its order are."""

import numpy as np
import polars as pl

from modelreview.core.arrays import Array, Floats, Ints

_MOST_ROWS = 20_000
_FEWEST_ROWS = 2_000
_MOST_CELLS = 2_000_000
_ROWS_OF_A_RARE_CLASS = 100


def shuffled_sample(target: Array, columns: int, seed: int) -> Ints:
    """Shuffled, so that a file which is sorted by its target does not make every column look telling."""
    generator = np.random.default_rng([seed, 4])
    size = min(len(target), int(np.clip(_MOST_CELLS // max(columns, 1), _FEWEST_ROWS, _MOST_ROWS)))
    rows = generator.choice(len(target), size, replace=False)
    if size < len(target) and target.dtype.kind != "f":
        rare = np.flatnonzero(np.bincount(target[rows], minlength=target.max() + 1) < _ROWS_OF_A_RARE_CLASS)
        more = np.flatnonzero(np.isin(target, rare))
        more = generator.permutation(more)[: min(_ROWS_OF_A_RARE_CLASS * len(rare), size)]
        rows = generator.permutation(np.union1d(rows, more))
    return rows


def as_numbers(column: pl.Series) -> Floats:
    """A category's position or a date's count; NaN for a gap."""
    return column.to_physical().cast(pl.Float64).to_numpy()


def ranks(values: Floats) -> Floats:
    _, position, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - counts / 2)[position]


class Neighbours:
    """Classes, or numbers, of rows that are in no particular order."""

    def __init__(self, target: Array) -> None:
        self.target = target
        self.is_classes = target.dtype.kind != "f"
        if self.is_classes:
            counts = np.bincount(target)
            self.chance = 1 - float(np.square(counts / len(target)).sum())
            self._unavoidable = np.count_nonzero(counts) - 1
        else:
            self.chance = 2 * float(target.var())
        # Fewer differences than this between neighbours could all vanish by luck.
        self.is_enough = self.chance > 0 and len(target) * (self.chance if self.is_classes else 1) >= 20

    def unexplained(self, column: Array) -> float:
        """0 when the column fixes the target, and about 1 when it tells nothing."""
        steps = np.diff(self.target[np.argsort(column, kind="stable")])
        differences = np.count_nonzero(steps) - self._unavoidable if self.is_classes else steps @ steps
        return float(differences / (len(steps) * self.chance))

    def tells(self, column: Array, share: float) -> bool:
        """Whether the column explains `share` of the target, and more than luck could."""
        explained = 1 - self.unexplained(column) if self.is_enough else 0
        return explained >= max(share, 4 / np.sqrt(len(column)))
