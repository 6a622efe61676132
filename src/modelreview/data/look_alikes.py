"""Categories that a reader would take for one, such as `North` and `North.`. Only the user can say whether they are."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from modelreview.core.arrays import Ints
from modelreview.core.dataset import Dataset
from modelreview.core.limits import MAX_CLASSES, SMALLEST_SHOWN
from modelreview.core.wording import counted
from modelreview.data.parsing.categories import levels
from modelreview.data.privacy import personal_data

# Cyrillic and Greek letters that are drawn as Latin ones.
_LATIN = str.maketrans("\u0430\u0435\u043e\u0440\u0441\u0443\u0445\u0456\u03bf", "aeopcyxio")


def look_alikes(dataset: Dataset, target: str | None) -> Iterator[str]:
    if dataset.classes and dataset.target is not None:
        for odd, usual in _pairs(dataset.classes, dataset.target):
            yield f"In '{target}', {odd} looks like '{usual}', but is a class of its own; data.recode joins them."
    for column in dataset.table:
        if isinstance(column.dtype, pl.Enum) and column.name != target and len(column.dtype.categories) <= MAX_CLASSES:
            for odd, usual in _pairs(levels(column), column):
                if dataset.may_name(column.name) and not personal_data(column.name, column):
                    yield f"In '{column.name}', {odd} looks like '{usual}', but was read as a category of its own."
                else:
                    yield f"In '{column.name}', some values look alike, but were read as different categories."
                    break


def _skeleton(label: str) -> str:
    """Signs such as + and < stay, as do marks between digits: they tell A+ from A, and 1.5 from 15."""
    letters = unicodedata.normalize("NFKD", label).casefold().translate(_LATIN)
    letters = "".join(sign for sign in letters if unicodedata.category(sign) not in ("Mn", "Cf"))
    return re.sub(r"(?<=[^\W\d])[\s_.-]+(?=[^\W\d])", "", letters.rstrip(".,;:!*'\"` ").lstrip("'\"` "))


def _pairs(labels: Sequence[str], rows: Ints | pl.Series) -> Iterator[tuple[str, str]]:
    """Each spelling, with its rows, beside the commonest one that it looks like."""
    alike: dict[str, list[int]] = {}
    for position, label in enumerate(labels):
        alike.setdefault(_skeleton(label), []).append(position)
    if not (twins := [positions for skeleton, positions in alike.items() if skeleton and len(positions) > 1]):
        return
    codes = rows.drop_nulls().to_physical().to_numpy() if isinstance(rows, pl.Series) else rows[rows >= 0]
    counts = np.bincount(codes, minlength=len(labels))
    for positions in twins:
        usual, *others = sorted(positions, key=lambda position: -counts[position])
        for other in others if counts[usual] >= SMALLEST_SHOWN else ():
            where = counted(int(counts[other]), "row") if counts[other] else "another table"
            yield f"'{labels[other]}' ({where})", labels[usual]
