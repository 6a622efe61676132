"""The rows: what a worker is sent once, however many jobs it does."""

import hashlib
import threading
from collections import OrderedDict
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
import polars as pl

from modelreview.core.arrays import Array, Floats, Ints
from modelreview.core.dataset import Dataset
from modelreview.core.errors import InputError
from modelreview.core.names import ColumnKind, Task
from modelreview.core.plan import Fold
from modelreview.core.predictions import take
from modelreview.modeling.pipeline import feature_frame, typed_labels
from modelreview.modeling.predictors.interface import SIDES, Frame
from modelreview.modeling.preprocessing.assembly import Prepared, prepare, prepare_final
from modelreview.modeling.preprocessing.branch import Rows
from modelreview.modeling.preprocessing.shape import Shape
from modelreview.modeling.recipe import Recipe, Steps
from modelreview.modeling.splits.splitters import Splitter

_KEPT_BYTES = 512 * 1024**2
_KEPT_FOLDS = 256
_INNER_FOLDS = 5


def digest_of(*arrays: Array | None) -> str:
    digest = hashlib.sha256()
    for array in arrays:
        digest.update(repr(None if array is None else (array.dtype.str, array.shape)).encode())
        if array is not None:
            digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()


def frame_digest(frame: Frame) -> str:
    if isinstance(frame, pl.DataFrame):
        return hashlib.sha256(frame.serialize()).hexdigest()
    others = frame.select_dtypes(exclude="float")
    hashed = [_hashed(column) for _, column in others.items()]
    codes = [column.array.codes for _, column in others.select_dtypes("category").items()]  # they hold the order
    return repr((list(frame), [str(dtype) for dtype in frame.dtypes])) + digest_of(
        frame.select_dtypes("float").to_numpy(float, na_value=np.nan), *hashed, *codes
    )


def _hashed(column: Any) -> Array:
    """pandas would take 1 and "1" for the same, and refuse a list."""
    return pd.util.hash_pandas_object(column.map(repr) if column.dtype == object else column, index=False).to_numpy()


@dataclass
class _Slot:
    lock: threading.Lock = field(default_factory=threading.Lock)
    prepared: Prepared | None = None

    @property
    def size(self) -> int:
        matrices = (self.prepared.train, self.prepared.held_out) if self.prepared else ()
        return sum(matrix.size * matrix.dtype.itemsize for matrix in matrices)


class _RecentFolds:
    """The folds that were preprocessed last. It travels empty."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._slots: OrderedDict[Any, _Slot] = OrderedDict()

    def __reduce__(self) -> tuple[Any, ...]:
        return _RecentFolds, ()

    def slot(self, key: Any) -> _Slot:
        with self._lock:
            self._slots.setdefault(key, _Slot())
            self._slots.move_to_end(key)
            size = sum(slot.size for slot in self._slots.values())
            while len(self._slots) > 1 and (size > _KEPT_BYTES or len(self._slots) > _KEPT_FOLDS):
                size -= self._slots.popitem(last=False)[1].size
            return self._slots[key]


@dataclass(frozen=True)
class Workload:
    task: Task
    frames: dict[str, Frame]  # the features of the labelled rows, and of any unlabelled and reference rows
    target: Array | None
    weight: Floats | None
    classes: tuple[str, ...]
    labels: Array  # the classes as the user's own values, which the final pipeline predicts
    positive: int | None
    seed: int
    kinds: dict[str, ColumnKind]
    shape: Shape
    splitter: Splitter  # for the folds inside a fit
    folder: str | None  # where a user's own modules may lie
    raw: dict[str, Frame]  # the same tables as they came, where a user's own estimator takes them so
    reuses: bool = True  # whether more than one job takes a fold's matrix
    _recent: _RecentFolds = field(default_factory=_RecentFolds, init=False)
    _logged: dict[str, "Workload"] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, dataset: Dataset, seed: int, folder: str | None, raw: dict[str, Frame]) -> Self:
        classes = dataset.target if dataset.task in ("binary", "multiclass") else None
        tables = {"labelled": dataset.table} | {name: side.table for name in SIDES if (side := getattr(dataset, name))}
        return cls(
            task=dataset.task,
            frames={
                name: feature_frame(table, dataset.features)
                for name, table in tables.items()
                if len(table) and set(dataset.features) <= set(table.columns)
            },
            target=dataset.target,
            weight=dataset.weight,
            classes=dataset.classes,
            labels=typed_labels(dataset.classes),
            positive=dataset.positive,
            seed=seed,
            kinds={name: dataset.kind(name) for name in dataset.features},
            shape=Shape.of(dataset),
            splitter=Splitter(classes, dataset.group, dataset.time, seed),
            folder=folder,
            raw=raw,
        )

    def __getstate__(self) -> dict[str, Any]:
        """A copy, since other threads fill its caches while it is being sent."""
        return vars(self) | {"_logged": {}}

    @property
    def classifies(self) -> bool:
        return self.task in ("binary", "multiclass")

    @cached_property
    def width(self) -> int:
        """About how many columns an estimator gets."""
        return self.shape.width(Steps())

    @cached_property
    def digests(self) -> dict[str, str]:
        """For each frame, a hash of all that answers for it depend on."""
        rows = digest_of(self.target, self.weight, self.splitter.group, self.splitter.time)
        about = repr((self.task, self.classes, self.labels.tolist(), self.positive, self.seed, rows))
        return {name: about + frame_digest(frame) for name, frame in self.frames.items()}

    @cached_property
    def raw_digest(self) -> list[str]:
        return [name + frame_digest(frame) for name, frame in self.raw.items()]

    def frames_for(self, recipe: Recipe) -> dict[str, Frame]:
        return self.frames if recipe.steps else self.raw

    @cached_property
    def _gappy(self) -> list[str]:
        return [name for name, has_gaps in self.frames["labelled"].isna().any().items() if has_gaps]

    def inner_folds(self, rows: Ints) -> list[Fold]:
        """Five or, where the rows, groups or times are too few, as many as there can be."""
        for count in range(_INNER_FOLDS, 1, -1):
            with suppress(InputError):
                if folds := [fold for fold in self.splitter.folds(rows, count) if len(fold.train)]:
                    return folds
        raise ValueError(f"its training rows have too few {self.splitter.unit_name} to be divided again")

    def with_logarithm(self, name: str) -> "Workload":
        """The same rows, with the target on a log scale."""
        assert self.target is not None
        if name not in self._logged:
            self._logged[name] = replace(self, target=getattr(np, name)(self.target))
        return self._logged[name]

    def prepared(self, steps: Steps, fold: Fold, *, final: bool = False) -> Prepared:
        """Every model and candidate with these steps shares it."""
        slot = self._recent.slot((steps, final, digest_of(fold.train, fold.held_out))) if self.reuses else _Slot()
        with slot.lock:
            if slot.prepared is None:
                target, weight = take(self.target, fold.train), take(self.weight, fold.train)
                target = None if self.task == "clustering" else target
                frame = self.frames["labelled"]
                rows = Rows(frame, fold.train, target, weight, self.classifies, self.seed, self.inner_folds)
                given = rows, steps, self.kinds, self._gappy
                slot.prepared = prepare_final(*given) if final else prepare(*given, fold.held_out)
                if isinstance(slot.prepared.train, np.ndarray):
                    slot.prepared.train.flags.writeable = False
            return slot.prepared
