"""Held-out rows that are not new to the model."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from modelreview.analysis.checks.check import (
    ROWS_OF,
    Check,
    Evidence,
    Found,
    Observed,
    Reports,
    Untested,
    require,
)
from modelreview.analysis.checks.leaks.copies import Copies, Search, Split
from modelreview.analysis.checks.leaks.without import is_worse, with_and_without
from modelreview.analysis.distributions import ALPHA, differs_from
from modelreview.core.arrays import Ints
from modelreview.core.plan import Fold
from modelreview.core.wording import figure_text, listing, rate_text, value_text


@Check(
    "duplicate-leak",
    "critical",
    title="The test rows are not copies of training rows",
    criterion="held-out rows repeat, closely copy or interpolate training rows, beyond chance",
    detection=(
        "Held-out rows are counted that repeat a training row, are near-copies of one, or lie on a line between two, "
        "unless chance explains that. It is critical when the selected model's figure is clearly worse without them, "
        "when nearly all of a class are copies, or when one class was oversampled."
    ),
    why="A model can remember a row that it has seen, so copies make it look better than it will be on new rows.",
    remedy="Remove the copies, or name a column that they share as data.group. Oversample only after the split.",
)
def duplicate_leak(e: Evidence) -> Reports:
    splits = list(_splits(e)) if e.supervised else []
    if unknown := [model for model, _, split in splits if split is None]:
        matters = e.selected in unknown and e.selected in e.dataset.trained_on
        yield Untested(
            f"The training rows of {listing(unknown, 3)} have no column by which to recognise them.",
            "The test rows could not be set against the training rows." if matters else None,
        )
    for model, rows, split in require(splits, "there are no training rows to set beside held-out ones"):
        if split is None:
            continue
        search = Search(split)
        found = max(
            filter(None, (search.repeats(), search.near_copies())), key=lambda c: c.is_copy.mean(), default=None
        )
        if found:
            yield _finding(e, model, rows, found)
        elif search.matches:
            share = rate_text(search.matches / len(rows))
            yield Observed(f"{share} of {len(rows):,} held-out rows match a training row, as different records may.")
        else:
            yield Observed(f"None of {len(rows):,} held-out rows repeats a training row, and no near-copies were seen.")


def _one_split(e: Evidence) -> Fold | None:
    """Without a holdout, a fifth of the folds stand for one."""
    if e.holdout or not e.plan.folds:
        return e.holdout
    folds = [fold for fold in e.plan.folds if fold.repeat == 0]
    if e.dataset.time is not None:
        return folds[-1]
    held_out = np.sort(np.concatenate([fold.held_out for fold in folds[::5]]))
    return Fold(np.setdiff1d(e.plan.train, held_out), held_out)


def _splits(e: Evidence) -> Iterator[tuple[str, Ints, Split | None]]:
    """A model, the Dataset's rows that judge it, and those beside its training rows."""
    d, is_stated = e.dataset, e.dataset.stated_part is not None
    assert d.target is not None
    if (e.trained or is_stated) and (fold := _one_split(e)) and len(fold.train):
        model, rows = (e.trained or [e.selected])[0], np.concatenate([fold.train, fold.held_out])
        columns = [d.table[name] for name in d.features]
        if output := d.outputs.get(model):  # the same record gets the same answer
            answers = np.asarray(output.predicted if output.score is None else output.score).reshape(len(d), -1)[:, 0]
            columns += [] if np.isnan(answers).any() else [pl.Series(answers, dtype=pl.Float64)]
        columns += [pl.Series(d.weight)] if columns and d.weight is not None else []  # totals of cells differ in it
        table = pl.DataFrame({str(at): column.gather(rows) for at, column in enumerate(columns)})
        split = Split(table, d.target[rows], len(fold.train), is_stated, e.spec.seed)
        yield model, fold.held_out, split if columns else None
    for model, training in d.trained_on.items():
        if not (shown := e.held_out(model)):
            continue
        rows, names = np.sort(shown[1].rows), [name for name in d.features if name in training.table.columns]
        if not names or not len(training.table):
            yield model, rows, None
            continue
        table = pl.concat([training.table[names], d.table[names][rows]], how="vertical_relaxed")
        target = None if training.target is None else np.nan_to_num(np.concatenate([training.target, d.target[rows]]))
        yield model, rows, Split(table, target, len(training.table), True, e.spec.seed)


def _finding(e: Evidence, model: str, rows: Ints, copies: Copies) -> Found:
    d, metric, shown = e.dataset, e.metric, e.held_out(model)
    assert shown is not None and d.target is not None
    seen, count, share = rows[copies.among], int(copies.is_copy.sum()), float(copies.is_copy.mean())
    sources = "two rows" if "between" in copies.kind else "a row"
    of_all = f"the {len(seen):,}" if len(seen) == len(rows) else f"a sample of {len(seen):,}"
    message = (
        f"{count:,} of {of_all} {ROWS_OF[shown[0]]} ({rate_text(share)}) {copies.kind} {sources} that {model} was "
        "trained on."
    )

    label = d.target[seen] if d.classes else np.zeros(len(seen), dtype=int)
    sizes = np.bincount(label)
    shares = (np.bincount(label, copies.is_copy) / sizes.clip(1))[
        classes := np.flatnonzero(sizes >= min(10, sizes.max()))
    ]
    oversampled = (
        shares.max() >= (0.1 if copies.is_partial else 1 / 3) and shares.max() >= 3 * shares.min() and count >= 10
    )
    if oversampled:
        name = d.classes[classes[shares.argmax()]]
        message += f" They are {rate_text(shares.max())} of the class '{name}', as if it had been oversampled."
    p = shown[1].subset(np.isin(shown[1].rows, seen))
    whole, rest = with_and_without(e, p, np.isin(p.rows, seen[copies.is_copy]))
    if share == 1:
        message += " No row remains without them."
    elif rest.value is not None and whole.value is not None and not oversampled:
        message += (
            f" {metric.label} is {value_text(rest.value, metric)} without them, against {figure_text(whole, metric)}."
        )
    is_flattered = is_worse(metric, rest, whole) and differs_from(rest, whole.value or 0, ALPHA)
    is_slight = count < max(5, len(seen) / 100)
    matters = oversampled or (not is_slight and (shares.max() >= 0.9 or is_flattered))
    return Found(
        severity="critical" if matters and model == e.selected else "info" if is_slight else "warning",
        headline="Copied rows flatter the model." if matters else "Some rows are copies.",
        message=message,
        model=model,
        figure=rest,
    )
