"""Figures for rows that have no labels yet, from scores that are calibrated on the reference."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from modelreview.analysis.context import Review
from modelreview.analysis.distributions import ALPHA, Z
from modelreview.analysis.explanations.calibrator import Calibrator
from modelreview.analysis.explanations.matching import paired_inputs, raked, shifted_inputs
from modelreview.analysis.explanations.rows import inputs_of
from modelreview.analysis.intervals.sample import Sample
from modelreview.analysis.intervals.units import effective_count
from modelreview.analysis.samples import score_threshold
from modelreview.core.arrays import Floats, Ints
from modelreview.core.estimate import Estimate
from modelreview.core.limits import SMALLEST_SHOWN
from modelreview.core.predictions import Predictions
from modelreview.metrics.definition import Metric
from modelreview.metrics.measure import Tally, within_range, without_weightless
from modelreview.result.explanations import Estimation
from modelreview.result.models import ModelResult

METHOD = "expected from scores calibrated on the reference"
_MOST_CLASSES = 50
_CELLS, _CELLS_DRAWN = 400_000, 4_000  # rows times the square of the classes
_ROWS_MATCHED = 50_000
_UNMATCHED_SHARE = 0.3  # of the reference as it is, which steadies the curve where few of its rows are like the batch
_DRAWS, _DRAWS_OF_MANY = 200, 60


def estimated_figures(review: Review, model: ModelResult, reference: Sample) -> tuple[dict[str, Estimate], Estimation]:
    known, batch = reference.predictions, _batch(review, model)
    if known.score is None or batch is None:
        return {}, Estimation(reason="the model gives no scores for these rows")
    if len(known.classes) > _MOST_CLASSES:
        return {}, Estimation(reason=f"there are more than {_MOST_CLASSES} classes")
    counts = np.bincount(known.actual, known.count, len(known.classes))
    rows = len(batch) if batch.count is None else int(batch.count.sum())
    if np.sort(counts)[-2] < SMALLEST_SHOWN:
        return {}, Estimation(reason=f"the reference lacks two classes with {SMALLEST_SHOWN} labelled rows each")
    if rows < SMALLEST_SHOWN:
        return {}, Estimation(reason=f"fewer than {SMALLEST_SHOWN} rows with no label have a score")
    # Figures of calibration would only repeat the assumption, and a user's function may need the rows themselves.
    metrics = {name: m for name, m in review.metrics.items() if not m.custom and m.better != "one"}
    calibrators = _calibrators(review, model, reference, batch)
    classes = len(known.classes)
    some = _spread(batch, max(_CELLS // classes**2, 1_000))
    chances = _chances(some, [own.chance(score) for own, score in zip(calibrators, _scores(some), strict=True)])
    values = _figures(some, chances, metrics)

    generator, draws = np.random.default_rng([review.spec.seed, 18]), _DRAWS if classes < 6 else _DRAWS_OF_MANY
    few = _spread(batch, max(_CELLS_DRAWN // classes**2, 200))
    curves = [own.drawn_chances(score, draws, generator) for own, score in zip(calibrators, _scores(few), strict=True)]
    chances = _chances(few, curves)
    records = _effective_records(review, batch)
    each = max(round(records / len(few)), 1)  # rows that each of the few stands for
    drawn = generator.multinomial(each, chances) / each
    centre = _figures(few, chances.mean(0), metrics)
    deviations = np.array([_figures(few, shares, metrics) for shares in drawn]) - centre
    # Where the rows are worth fewer records than are drawn, their outcomes vary more than the draws show.
    deviations *= np.sqrt(max(each * len(few) / records, 1))
    figures = {
        name: _with_interval(metric, value, own)
        for (name, metric), value, own in zip(metrics.items(), values, deviations.T, strict=True)
        if np.isfinite(value)
    }
    return figures, Estimation(rows=rows, reference_rows=int(counts.sum()))


def _batch(review: Review, model: ModelResult) -> Predictions | None:
    """The unlabelled rows that have a score, in its order, with the labels that the model gives them."""
    dataset, output = review.dataset, review.predictions[review.selected].unlabelled
    if output is None or output.score is None or dataset.unlabelled is None:
        return None
    score, side = output.score.reshape(len(output.score), -1), dataset.unlabelled
    p = Predictions(
        task=dataset.task,
        rows=np.arange(len(score)),
        actual=np.zeros(len(score), dtype=np.int16),
        classes=dataset.classes,
        positive=dataset.positive,
        weight=side.weight,
        count=side.count,
        **vars(output),
    )
    if p.task == "binary" and (threshold := score_threshold(model)) is not None:
        p = p.at_threshold(threshold)
    order = np.argsort(
        score[:, 0] if p.task == "binary" else score.max(1) + np.nanmax(np.abs(score)) * 3 * score.argmax(1)
    )
    return without_weightless(p.subset(order[~np.isnan(score.sum(1))[order]]))


def _scores(p: Predictions) -> Floats:
    """A row for each class that has a score of its own."""
    assert p.score is not None
    return p.score.reshape(len(p), -1).T


def _calibrators(review: Review, model: ModelResult, reference: Sample, batch: Predictions) -> list[Calibrator]:
    """The reference is first weighted to look like the batch, since a score may mean more for some rows than others."""
    dataset = review.dataset
    assert dataset.unlabelled is not None
    known, some = reference.predictions, _spread(batch, _ROWS_MATCHED)
    weight = np.ones(len(known)) if known.weight is None else known.weight
    weight_now = np.ones(len(some)) if some.weight is None else some.weight
    columns = paired_inputs(dataset, inputs_of(review, model), known.rows, dataset.unlabelled.table[some.rows])
    columns = {name: column for name, column in columns.items() if column.unmatched.mean() < 0.5}
    alike = raked([columns[name] for name in shifted_inputs(columns, weight, weight_now)], weight, weight_now)
    weight = alike / alike.sum() + _UNMATCHED_SHARE * weight / weight.sum()
    units = _worth(weight, known.count) * (
        reference.units.count / reference.units.rows if reference.units.kind == "groups" else 1
    )
    labels = range(len(known.classes)) if known.positive is None else [known.positive]
    return [
        Calibrator(score, known.actual == label, weight, is_probability=known.is_probability, units=units)
        for label, score in zip(labels, _scores(known), strict=True)
    ]


def _worth(weight: Floats, count: Ints | None) -> float:
    """As many equal records."""
    return effective_count(weight) if count is None else float(weight.sum() ** 2 / (np.square(weight) / count).sum())


def _effective_records(review: Review, batch: Predictions) -> float:
    records = _worth(np.ones(len(batch)) if batch.weight is None else batch.weight, batch.count)
    assert review.dataset.unlabelled is not None
    table, group = review.dataset.unlabelled.table, review.spec.data.group
    return min(records, table[group].n_unique()) if group and group in table else records


def _spread(p: Predictions, most: int) -> Predictions:
    """Rows of equal weight that stand for all, which are in order."""
    if len(p) <= most and p.weight is None:
        return p
    reached = np.arange(1, len(p) + 1) if p.weight is None else p.weight.cumsum()
    count = most if p.count is not None else min(most, len(p)) if most < 10_000 else most
    chosen = np.searchsorted(reached, (np.arange(count) + 0.5) / count * reached[-1])
    return replace(p.subset(chosen), weight=None, count=None)


def _chances(p: Predictions, by_class: list[Floats]) -> Floats:
    """With the classes on the last axis."""
    if p.positive is not None:
        by_class = [by_class[0], 1 - by_class[0]][:: 1 - 2 * p.positive]
    chances = np.stack(by_class, axis=-1) + 1e-12
    return chances / chances.sum(-1, keepdims=True)


def _figures(p: Predictions, shares: Floats, metrics: Mapping[str, Metric]) -> Floats:
    """Each row counts once for each class, by that class's share of it."""
    row, label = np.nonzero(shares)
    tally = Tally(replace(p.subset(row), actual=label, weight=shares[row, label]))
    return np.array([tally.measure(metric).value for metric in metrics.values()], dtype=float)


def _with_interval(metric: Metric, value: float, deviations: Floats) -> Estimate:
    """The wider of the draws' own tails and the normal curve's, since either can fall short."""
    kept = deviations[np.isfinite(deviations)]
    if len(kept) < len(deviations) / 2:
        return Estimate(value, method=METHOD, reason="these rows may hold too few of a class")
    below, above = np.quantile(kept, [ALPHA / 2, 1 - ALPHA / 2])
    se = float(kept.std())
    low, high = value + min(below, -Z * se), value + max(above, Z * se)
    return Estimate(value, within_range(metric, low), within_range(metric, high), se, METHOD)
