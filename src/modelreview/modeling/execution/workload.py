"""The rows: what a worker is sent once, however many jobs it does."""

import hashlib
import threading
from collections import OrderedDict
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
import polars as pl

from modelreview.core.arrays import Array, Floats
from modelreview.core.dataset import Dataset
from modelreview.core.names import Task
from modelreview.core.plan import Fold
from modelreview.core.predictions import take
from modelreview.modeling.pipeline import encoded_width, feature_frame, preprocessor, typed_labels
from modelreview.modeling.predictors.interface import SIDES, Frame
from modelreview.modeling.recipe import Recipe, Steps

_KEPT_BYTES = 512 * 1024**2
_KEPT_FOLDS = 256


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


class Prepared(NamedTuple):
    """The preprocessing as learnt from a fold's training rows, and the fold's rows after it."""

    preprocessor: Any
    train: Floats
    held_out: Floats
    empty: list[str]


@dataclass
class _Slot:
    lock: threading.Lock = field(default_factory=threading.Lock)
    prepared: Prepared | None = None

    @property
    def size(self) -> int:
        return self.prepared.train.nbytes + self.prepared.held_out.nbytes if self.prepared else 0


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
    width: int  # about how many columns an estimator gets
    folder: str | None  # where a user's own modules may lie
    raw: dict[str, Frame]  # the same tables as they came, where a user's own estimator takes them so
    _recent: _RecentFolds = field(default_factory=_RecentFolds, init=False)

    @classmethod
    def of(cls, dataset: Dataset, seed: int, folder: str | None, raw: dict[str, Frame]) -> Self:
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
            width=encoded_width(dataset),
            folder=folder,
            raw=raw,
        )

    @property
    def classifies(self) -> bool:
        return self.task in ("binary", "multiclass")

    @cached_property
    def digests(self) -> dict[str, str]:
        """For each frame, a hash of all that answers for it depend on."""
        about = repr((self.task, self.classes, self.positive, self.seed, digest_of(self.target, self.weight)))
        return {name: about + frame_digest(frame) for name, frame in self.frames.items()}

    @cached_property
    def raw_digest(self) -> list[str]:
        return [name + frame_digest(frame) for name, frame in self.raw.items()]

    def frames_for(self, recipe: Recipe) -> dict[str, Frame]:
        return self.frames if recipe.steps else self.raw

    @cached_property
    def _gappy(self) -> list[str]:
        return [name for name, has_gaps in self.frames["labelled"].isna().any().items() if has_gaps]

    def prepared(self, steps: Steps, fold: Fold, *, final: bool = False) -> Prepared:
        """Every model and candidate with these steps shares it. A final one must be ready for a gap in any column."""
        slot = self._recent.slot((steps, final, digest_of(fold.train, fold.held_out)))
        with slot.lock:
            if slot.prepared is None:
                rows = self.frames["labelled"]
                train, weight = rows.take(fold.train), take(self.weight, fold.train)
                gappy = list(rows) if final else self._gappy
                pipeline, empty = preprocessor(steps, train, weight, gappy, classifies=self.classifies, seed=self.seed)
                matrix = np.ascontiguousarray(pipeline.fit_transform(train, take(self.target, fold.train)))
                matrix.flags.writeable = False
                asked = len(fold.held_out) and not final
                held_out = pipeline.transform(rows.take(fold.held_out)) if asked else matrix[:0]
                slot.prepared = Prepared(pipeline, matrix, held_out, empty)
            return slot.prepared
