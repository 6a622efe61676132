"""The one plan that says which rows train, choose and test."""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from typing import Any

import numpy as np

from modelreview.core.arrays import Ints
from modelreview.core.dataset import TEST, TRAIN, VALIDATION, Dataset
from modelreview.core.errors import InputError, Key, quoted
from modelreview.core.limits import MAX_FOLDED_ROWS, MAX_LEAVE_ONE_OUT
from modelreview.core.plan import Fold, SplitPlan
from modelreview.core.predictions import take
from modelreview.modeling.splits.splitters import LeaveOneOut, Splitter
from modelreview.result.method import FoldSize, Method, PartSummary
from modelreview.spec.metric_rules import thresholds
from modelreview.spec.protocol import CrossValidation, Split, is_tuned
from modelreview.spec.root import Spec

_NONE: Ints = np.empty(0, dtype=np.int64)
_INNER_FOLDS_OF_LOO = 5
_FOLDS_LISTED = 20


def plan_splits(spec: Spec, dataset: Dataset) -> tuple[SplitPlan, Method]:
    classes = dataset.target if spec.task == "classification" else None
    splitter = Splitter(classes, dataset.group, dataset.time, spec.seed, spec.trains)
    if spec.trains:
        _refuse_too_few(spec, dataset)
    holdout, train, validation, test = _parts(spec, dataset, splitter)
    undivided = len(train) + len(validation)
    validation = splitter.apart(validation, test)
    train = splitter.apart(splitter.apart(train, test), validation)
    dropped = undivided - len(train) - len(validation)

    cv, folds = spec.cv or CrossValidation(), _folds(spec, dataset, splitter, train, validation, test)
    plan = SplitPlan(train, validation, test, folds, _fingerprint(dataset, (train, validation, test), folds))
    if spec.trains and spec.task != "clustering":
        _refuse_untrainable(spec, dataset, plan)
    parts = {"train": train, "validation": validation, "test": test}
    once = len(folds) // cv.repeats
    return plan, Method(
        holdout=holdout,
        parts={name: _summary(spec, dataset, rows) for name, rows in parts.items() if len(rows)},
        dropped_for_groups=dropped,
        fingerprint=plan.fingerprint,
        notes=_notes(dataset, plan),
        cv=None if not folds else "loo" if cv.folds == "loo" else splitter.kind,
        folds=once,
        repeats=cv.repeats if folds else 1,
        inner_folds=len(folds[0].inner) if folds else 0,
        fold_sizes=[FoldSize(train=len(f.train), held_out=len(f.held_out)) for f in folds[: min(once, _FOLDS_LISTED)]],
    )


def _parts(spec: Spec, dataset: Dataset, splitter: Splitter) -> tuple[Any, Ints, Ints, Ints]:
    rows: Ints = np.arange(len(dataset), dtype=np.int32)
    split = spec.split or Split()
    if spec.task == "clustering" or not len(rows) or (spec.split is None and not spec.trains) or split.test == 1:
        return "all", _NONE, _NONE, rows

    def count(share: float) -> int:
        return math.ceil(round(share * len(rows), 6))

    holdout, train, validation, test = "none", rows, _NONE, _NONE
    if dataset.stated_part is not None:
        holdout = "column" if split.column else "file"
        train, validation, test = (rows[dataset.stated_part == part] for part in (TRAIN, VALIDATION, TEST))
    elif split.test_share:
        holdout, (train, test) = splitter.kind, splitter.hold_out(rows, count(split.test_share), "test")
    if split.validation_share and not spec.trains and count(split.validation_share) >= len(train):
        train, validation = _NONE, train
    elif split.validation_share:
        if count(split.validation_share) >= len(train):
            message = f"this share of all rows leaves none of the {len(train):,} training rows. Lower it."
            raise InputError.at(("split", "validation"), message)
        train, validation = splitter.hold_out(train, count(split.validation_share), "validation")
    return holdout, train, validation, test


def _folds(
    spec: Spec, dataset: Dataset, splitter: Splitter, train: Ints, validation: Ints, test: Ints
) -> Sequence[Fold]:
    if spec.cv and len(validation):
        message = "the split column marks validation rows, which tune and select in place of folds. Remove 'cv'."
        raise InputError.at(("cv",), message)
    if spec.cv and len(dataset) and not len(train) and not spec.trains:
        raise InputError.at(("cv",), "no model is trained here, so every row is a test row. Remove it.")
    tunes_threshold = any(is_tuned(rule) for _, rule in thresholds(spec))
    if len(validation) or not len(train) or not (spec.trains or spec.cv or tunes_threshold or not len(test)):
        return ()
    cv = spec.cv or CrossValidation()
    if cv.folds == "loo":
        group = dataset.group
        unit = np.arange(len(train)) if group is None else np.unique(group[train], return_inverse=True)[1]
        if not 2 <= (count := int(unit.max()) + 1) <= MAX_LEAVE_ONE_OUT:
            message = f"leave-one-out takes 2 to {MAX_LEAVE_ONE_OUT:,} {splitter.unit_name}, and there are {count:,}."
            raise InputError.at(("cv", "folds"), f"{message} Give a number of folds, such as 10.")
        inner = partial(splitter.folds, count=max(min(_INNER_FOLDS_OF_LOO, count - 1), 2)) if cv.nested else None
        return LeaveOneOut(train, unit, range(count), inner)
    if min(cv.folds, len(train)) * cv.repeats * (cv.folds if cv.nested else 1) * len(train) > MAX_FOLDED_ROWS:
        message = f"so many folds of {len(train):,} rows would not fit in memory. Use fewer folds or repeats."
        raise InputError.at(("cv",), message)
    folds = splitter.folds(train, cv.folds, cv.repeats)
    return [replace(fold, inner=splitter.folds(fold.train, cv.folds)) for fold in folds] if cv.nested else folds


def _refuse_too_few(spec: Spec, dataset: Dataset) -> None:
    if len(dataset) < 2:
        message = f"a model with a 'type' needs rows to learn from, and the data has {len(dataset)} that can be used."
        raise InputError.at(("data",), f"{message} Bring more, or review a saved model or a column of predictions.")
    if spec.task == "classification" and dataset.target is not None:
        counts = np.bincount(dataset.target, minlength=len(dataset.classes))
        if lone := [name for name, count in zip(dataset.classes, counts, strict=True) if count == 1]:
            which = f"the class {quoted(lone)} has" if len(lone) == 1 else f"the classes {quoted(lone)} each have"
            raise InputError.at(
                ("data", "target"),
                f"{which} only one row, which cannot both train and test a model. "
                "Add rows of it, merge it with another class, or remove the row.",
            )


def _refuse_untrainable(spec: Spec, dataset: Dataset, plan: SplitPlan) -> None:
    def check(rows: Ints, key: Key, where: str, way_out: str) -> None:
        if not len(rows) and dataset.time is not None and dataset.group is not None:
            message = f"every group in {where} is also tested later, so no rows are left to train on."
            raise InputError.at(("data", "group"), f"{message} Keep either 'group' or 'time'.")
        if dataset.weight is not None:
            rows = rows[dataset.weight[rows] > 0]
        if not len(rows):
            raise InputError.at(key, f"there is nothing to train on in {where}. {way_out}")
        if spec.task == "classification" and dataset.target is not None and np.ptp(dataset.target[rows]) == 0:
            only = dataset.classes[dataset.target[rows[0]]]
            raise InputError.at(key, f"only the class '{only}' occurs in {where}, so no model can learn. {way_out}")

    check(plan.train, ("split",), "the training rows", "Change the split, or bring more data.")
    way_out = "Use fewer folds or split.validation, or bring more data."
    for fold in plan.folds:
        check(fold.train, ("cv", "folds"), f"the training rows of fold {fold.number + 1}", way_out)
        for inner in () if isinstance(plan.folds, LeaveOneOut) else fold.inner:
            check(inner.train, ("cv", "nested"), f"an inner fold of fold {fold.number + 1}", way_out)


def _fingerprint(dataset: Dataset, parts: Sequence[Ints], folds: Sequence[Fold]) -> str:
    """Over the rows' numbers in the data, so that it names the same records whatever was left out."""
    digest = hashlib.sha256()
    listed = list(parts)
    if isinstance(folds, LeaveOneOut):
        digest.update(folds.unit.astype("<i4").tobytes() + bytes([folds.inner is not None]))
    else:
        listed += [rows for outer in folds for fold in (outer, *outer.inner) for rows in (fold.train, fold.held_out)]
    for rows in listed:
        digest.update(len(rows).to_bytes(8, "little"))
        digest.update(np.ascontiguousarray(dataset.row if len(rows) == len(dataset) else dataset.row[rows], "<i4").data)
    return digest.hexdigest()


def _summary(spec: Spec, dataset: Dataset, rows: Ints) -> PartSummary:
    index = slice(None) if len(rows) == len(dataset) else rows
    target, group, time = (take(values, index) for values in (dataset.target, dataset.group, dataset.time))
    dated = spec.data.time in dataset.table.columns and dataset.kind(spec.data.time or "") == "date"
    weight = take(dataset.weight, index)
    weighted = weight is not None and spec.data.weight is not None and bool(weight.any())
    counts = class_weights = mean = None
    if target is not None and dataset.task != "regression":
        count = take(dataset.count, index)
        counts = {
            name: int(np.count_nonzero(target == at) if count is None else count[target == at].sum())
            for at, name in enumerate(dataset.classes)
        }
        if weight is not None and weighted:
            class_weights = {name: float(weight[target == at].sum()) for at, name in enumerate(dataset.classes)}
    elif target is not None and (weight is None or weight.any()):
        mean = float(np.average(target, weights=weight))
    return PartSummary(
        rows=dataset.records(rows),
        groups=None if group is None else int(np.count_nonzero(np.bincount(group))),
        classes=counts,
        target_mean=mean,
        weight=float(weight.sum()) if weight is not None and weighted else None,
        class_weights=class_weights,
        first=None if time is None else _moment(float(time.min()), dated=dated),
        last=None if time is None else _moment(float(time.max()), dated=dated),
    )


def _moment(value: float, *, dated: bool) -> str:
    if not dated:
        return f"{value:.15g}"
    return (datetime(1970, 1, 1) + timedelta(seconds=value)).isoformat(" ", "seconds").removesuffix(" 00:00:00")


def _notes(dataset: Dataset, plan: SplitPlan) -> list[str]:
    notes = []
    if dataset.time is not None and dataset.group is not None and plan.folds:
        times = np.sort(dataset.time[plan.train])
        earlier = np.searchsorted(times, [dataset.time[fold.held_out].min() for fold in plan.folds])
        if dropped := int(earlier.sum()) - sum(len(fold.train) for fold in plan.folds):
            notes.append(f"Over all folds, {dropped:,} training rows were dropped because the fold tests their group.")
    if isinstance(plan.folds, LeaveOneOut) and dataset.group is not None:
        notes.append("Each fold leaves out one whole group.")
    if dataset.task == "multiclass" and dataset.target is not None and len(plan.train):
        counts = np.bincount(dataset.target[plan.train], minlength=len(dataset.classes))
        if absent := [name for name, count in zip(dataset.classes, counts, strict=True) if not count]:
            notes.append(f"No training row has the class {quoted(absent)}, so no model trained here can predict it.")
    return notes
