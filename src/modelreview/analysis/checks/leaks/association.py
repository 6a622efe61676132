"""How well columns tell a target: by how alike the targets of neighbours are, or by a line."""

import numpy as np
import polars as pl

from modelreview.core.arrays import Array, Floats, Ints

_MOST_ROWS = 20_000
_FEWEST_ROWS = 2_000
_MOST_CELLS = 2_000_000
_ROWS_OF_A_RARE_CLASS = 100


def shuffled_sample(target: Array, columns: int, seed: int, most: int = _MOST_ROWS) -> Ints:
    """Shuffled, so that a file which is sorted by its target does not make every column look telling."""
    generator = np.random.default_rng([seed, 4])
    size = min(len(target), most, int(np.clip(_MOST_CELLS // max(columns, 1), _FEWEST_ROWS, _MOST_ROWS)))
    rows = generator.choice(len(target), size, replace=False)
    if size < len(target) and target.dtype.kind != "f":
        rare = np.flatnonzero(np.bincount(target[rows], minlength=target.max() + 1) < _ROWS_OF_A_RARE_CLASS)
        more = np.flatnonzero(np.isin(target, rare))
        more = generator.permutation(more)[: min(_ROWS_OF_A_RARE_CLASS * len(rare), size)]
        rows = generator.permutation(np.union1d(rows, more))
    return rows


def as_numbers(column: pl.Series) -> Floats:
    """A category's position, a date's count or a text's place in the alphabet; NaN for a gap."""
    column = column.rank("dense") if column.dtype == pl.String else column
    return column.to_physical().cast(pl.Float64).to_numpy()


def ranks(values: Floats) -> Floats:
    _, position, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - counts / 2)[position]


def standardised(design: Floats) -> Floats:
    spread = design.std(0)
    return (design - design.mean(0)) / np.where(spread > 0, spread, 1)


def as_points(column: pl.Series) -> Floats:
    """Coordinates for each row, among which distances can be taken. A gap lies apart from every value."""
    values = as_numbers(column)
    known = ~np.isnan(values)
    if not (column.dtype.is_numeric() or column.dtype.is_temporal()):
        level = np.where(known, values + 1, 0).astype(int)
        return np.random.default_rng(0).normal(0, 0.6, (level.max() + 1, 3))[level]
    points = np.full(len(values), -4.0)
    if known.any():
        points[known] = standardised(values[known])
    return points[:, None]


def left_by_a_line(design: Floats, target: Floats) -> tuple[float, Floats]:
    """The share of the variance that least squares leaves, and the standardised coefficients."""
    if not target.std():
        return 1, np.zeros(design.shape[1])
    design = standardised(design)
    target = standardised(target)
    coefficients = np.linalg.lstsq(design.T @ design, design.T @ target)[0].astype(np.float64)
    return float(np.square(target - design @ coefficients).mean()), coefficients


def guessed_by_a_line(design: Floats, target: Ints) -> Ints:
    """Each row's class, by a linear discriminant."""
    design = standardised(design)
    classes, label, sizes = np.unique(target, return_inverse=True, return_counts=True)
    means = np.column_stack([np.bincount(label, column) for column in design.T]) / sizes[:, None]
    within = design - means[label]
    directions = np.linalg.solve(within.T @ within / len(design) + 1e-3 * np.eye(design.shape[1]), means.T)
    return classes[(design @ directions - np.einsum("kd,dk->k", means, directions) / 2 + np.log(sizes)).argmax(1)]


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
