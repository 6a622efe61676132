"""How large the matrix will be, from the kinds of the features."""

import math
from dataclasses import dataclass
from typing import Self

from modelreview.core.dataset import Dataset
from modelreview.modeling.preprocessing.categories import MOST_LEVELS
from modelreview.modeling.preprocessing.text import DENSE_TERMS
from modelreview.modeling.recipe import Steps

_DATE_PARTS = 4
_WORDS_IN_A_TEXT = 50
_SPARSE_BELOW = 0.3  # the share of cells that are not 0, as in ColumnTransformer


@dataclass(frozen=True)
class Shape:
    numbers: int
    levels: tuple[int, ...]  # of each category
    texts: int
    classes: int

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        kinds = {name: dataset.kind(name) for name in dataset.features}
        listed = list(kinds.values())
        levels = tuple(dataset.table[name].n_unique() for name, kind in kinds.items() if kind == "category")
        numbers = listed.count("number") + _DATE_PARTS * listed.count("date")
        return cls(numbers, levels, listed.count("text"), len(dataset.classes))

    def width(self, steps: Steps) -> int:
        """The cells that a row holds in memory, before any are selected."""
        if steps.encode == "onehot" and not steps.sparse:
            categories = sum(min(count, MOST_LEVELS) for count in self.levels)
        else:
            categories = len(self.levels) * (self.classes if steps.encode == "target" and self.classes > 2 else 1)
        others = categories + self.texts * (_WORDS_IN_A_TEXT if steps.sparse else steps.terms or DENSE_TERMS)
        multiplied = self.numbers if steps.multiplies_numbers_only else self.numbers + others
        terms = math.comb(multiplied + min(steps.polynomial, 10_000), multiplied) - 1
        return terms + self.numbers + others - multiplied

    def needs_sparse(self, steps: Steps) -> bool:
        """Whether a dense matrix would have to leave terms or values out."""
        return bool(self.texts) or (steps.encode == "onehot" and max(self.levels, default=0) > MOST_LEVELS)

    def is_mostly_zeros(self, steps: Steps) -> bool:
        return steps.encode == "onehot" and self.numbers + len(self.levels) < _SPARSE_BELOW * self.width(steps)
