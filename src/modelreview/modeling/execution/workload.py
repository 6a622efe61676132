"""The rows as plain arrays: what a worker is sent once, however many jobs it does."""

import hashlib
import threading
from collections import OrderedDict
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from modelreview.core.arrays import Array, Floats, Ints
from modelreview.core.names import Task
from modelreview.modeling.preprocess import Layout, Preprocessor
from modelreview.modeling.recipe import Steps

LABELLED = "labelled"
_KEPT_BYTES = 512 * 1024**2
_KEPT_FOLDS = 256


def digest_of(*arrays: Array | None) -> str:
    digest = hashlib.sha256()
    for array in arrays:
        digest.update(repr(None if array is None else (array.dtype.str, array.shape)).encode())
        if array is not None:
            digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()


@dataclass
class _Prepared:
    lock: threading.Lock = field(default_factory=threading.Lock)
    done: tuple[Preprocessor, Floats] | None = None


class _Shelf:
    """The folds that were preprocessed last. It travels empty."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._folds: OrderedDict[Any, _Prepared] = OrderedDict()

    def __reduce__(self) -> tuple[Any, ...]:
        return _Shelf, ()

    def place_for(self, key: Any) -> _Prepared:
        with self._lock:
            self._folds.setdefault(key, _Prepared())
            self._folds.move_to_end(key)
            size = sum(fold.done[1].nbytes for fold in self._folds.values() if fold.done)
            while len(self._folds) > 1 and (size > _KEPT_BYTES or len(self._folds) > _KEPT_FOLDS):
                oldest = self._folds.popitem(last=False)[1]
                size -= oldest.done[1].nbytes if oldest.done else 0
            return self._folds[key]


@dataclass(frozen=True)
class Workload:
    task: Task
    layout: Layout
    matrices: dict[str, Floats]  # the labelled rows, and any unlabelled and reference rows
    target: Array | None
    weight: Floats | None
    classes: tuple[str, ...]
    positive: int | None
    seed: int
    width: int  # about how many columns an estimator gets
    folder: str | None  # where a user's own modules may lie
    _shelf: _Shelf = field(default_factory=_Shelf)

    @property
    def classifies(self) -> bool:
        return self.task in ("binary", "multiclass")

    @cached_property
    def digests(self) -> dict[str, str]:
        """For each matrix, a hash of all that answers for it depend on."""
        known = digest_of(self.layout.feature, self.layout.is_category, self.target, self.weight)
        about = repr((self.task, self.classes, self.positive, self.seed, known))
        return {name: about + digest_of(matrix) for name, matrix in self.matrices.items()}

    def prepared(self, steps: Steps, train: Ints) -> tuple[Preprocessor, Floats]:
        """The preprocessing as learnt from these rows, and the rows after it. Every model shares them."""
        fold = self._shelf.place_for((steps, digest_of(train)))
        with fold.lock:
            if fold.done is None:
                preprocessor = Preprocessor(steps, self.layout, self.seed)
                target, weight = (None if array is None else array[train] for array in (self.target, self.weight))
                raw = self.matrices[LABELLED][train]
                matrix = preprocessor.fit_transform(raw, target, weight, classifies=self.classifies)
                matrix.flags.writeable = False
                fold.done = preprocessor, matrix
            return fold.done
