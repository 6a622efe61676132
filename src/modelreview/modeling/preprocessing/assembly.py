"""All the branches side by side, and the steps that follow them."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.compose import ColumnTransformer
from sklearn.decomposition import PCA
from sklearn.feature_selection import SelectKBest, f_classif, f_regression
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import PolynomialFeatures

from modelreview.core.arrays import Ints
from modelreview.core.names import ColumnKind
from modelreview.modeling.preprocessing.branch import Branch, Matrix, Named, Rows
from modelreview.modeling.preprocessing.categories import Levels, Native, OneHot, Ordinal, RareValues, TargetMeans
from modelreview.modeling.preprocessing.numbers import Numbers
from modelreview.modeling.preprocessing.text import Text
from modelreview.modeling.recipe import Steps


class Prepared(NamedTuple):
    """A fold's rows, after preprocessing that was learnt from its training rows."""

    train: Matrix
    held_out: Matrix
    categorical: list[int]  # the columns that hold codes for the estimator itself
    empty: list[str]  # features that were left out
    preprocessor: Any = None  # for a final fit: the same as a Pipeline


def prepare(
    rows: Rows, steps: Steps, kinds: Mapping[str, ColumnKind], gappy: Sequence[str], held_out: Ints
) -> Prepared:
    branches, empty = _branches(rows, steps, kinds, gappy)
    trains, helds = zip(*(branch.matrices(held_out) for branch in branches), strict=True)
    train, held = branches[0].through(_last_steps(rows, steps), _joined(trains, steps), _joined(helds, steps))
    ends = np.cumsum([0, *(part.shape[1] for part in trains)])
    return Prepared(train, held, _native(branches, list(map(slice, ends, ends[1:]))), empty)


def prepare_final(rows: Rows, steps: Steps, kinds: Mapping[str, ColumnKind], gappy: Sequence[str]) -> Prepared:
    branches, empty = _branches(rows, steps, kinds, gappy)
    named = [(f"{type(b).__name__.lower()}_{at}", b.transformer(), b.columns) for at, b in enumerate(branches, start=1)]
    columns = ColumnTransformer(named, sparse_threshold=float(steps.sparse))
    train = columns.fit_transform(rows.frame.take(rows.train), rows.target)
    places = [columns.output_indices_[name] for name, *_ in named]
    if any(isinstance(branch, TargetMeans) for branch in branches):
        parts = zip(branches, places, strict=True)
        train = _joined([b.training_matrix if isinstance(b, TargetMeans) else train[:, at] for b, at in parts], steps)
    last = _last_steps(rows, steps)
    train, none = branches[0].through(last, train, train[:0])
    return Prepared(train, none, _native(branches, places), empty, Pipeline([("columns", columns), *last]))


def _branches(
    rows: Rows, steps: Steps, kinds: Mapping[str, ColumnKind], gappy: Sequence[str]
) -> tuple[list[Branch], list[str]]:
    """With them, the columns that are left out as empty. Columns keep their order, but a polynomial's terms lead."""
    empty = [n for n in gappy if kinds[n] != "category" and rows.frame[n].isna().to_numpy()[rows.train].all()]
    sorts = {name: "number" if kind == "date" else kind for name, kind in kinds.items() if name not in empty}
    if not sorts:
        raise ValueError("every feature is empty in the training rows")
    early = _polynomial(steps) if steps.multiplies_numbers_only else []
    names = sorted(sorts, key=lambda name: sorts[name] != "number") if early else list(sorts)
    branches: list[Branch] = []
    for sort, run in groupby(names, sorts.get):
        columns = list(run)
        if sort == "number":
            branches.append(Numbers(rows, steps, columns, [n for n in columns if kinds[n] == "date"], early))
        elif sort == "text":
            branches += [Text(rows, steps, [name]) for name in columns]
        else:
            branches += _categories(rows, steps, columns)
    return branches, empty


def _categories(rows: Rows, steps: Steps, columns: list[str]) -> Iterator[Branch]:
    levels = {name: Levels(rows.frame[name], rows.train) for name in columns}
    kind: Any = {"onehot": OneHot, "ordinal": Ordinal, "native": Native, "target": TargetMeans}[steps.encode]

    def alone(name: str) -> str | None:
        return name if kind is Ordinal or (kind is not TargetMeans and levels[name].many) else None

    for _, run in groupby(columns, alone):
        names = list(run)
        own = [levels[name] for name in names]
        yield kind(rows, steps, names, own)
        if kind is OneHot and steps.sparse and own[0].many and len(RareValues.recurring(own[0])):
            yield RareValues(rows, steps, names, own)


def _polynomial(steps: Steps) -> Named:
    return [("polynomial", PolynomialFeatures(steps.polynomial, include_bias=False))] * (steps.polynomial > 1)


def _last_steps(rows: Rows, steps: Steps) -> Named:
    named = [] if steps.multiplies_numbers_only else _polynomial(steps)
    if steps.select:
        named.append(("select", SelectKBest(f_classif if rows.classifies else f_regression, k=steps.select)))
    if steps.pca:
        named.append(("pca", PCA(steps.pca, random_state=rows.seed)))
    return named


def _joined(parts: Sequence[Matrix], steps: Steps) -> Matrix:
    if steps.sparse:
        return sparse.hstack([sparse.csr_matrix(part) for part in parts], format="csr")
    dense = [part.toarray() if sparse.issparse(part) else part for part in parts]
    return np.ascontiguousarray(dense[0] if len(dense) == 1 else np.hstack(dense))


def _native(branches: Sequence[Branch], places: Sequence[slice]) -> list[int]:
    pairs = zip(branches, places, strict=True)
    return [column for branch, at in pairs if isinstance(branch, Native) for column in range(at.start, at.stop)]
