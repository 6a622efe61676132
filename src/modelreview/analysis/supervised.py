"""Every figure of a supervised review's models, and the comparisons between them."""

from collections.abc import Mapping

import numpy as np

from modelreview.analysis.backtest.figures import backtest
from modelreview.analysis.charts.classification import classification_charts
from modelreview.analysis.charts.regression import regression_charts
from modelreview.analysis.comparisons import Difference, across_folds, adjusted, paired
from modelreview.analysis.context import HeldOutModel, Review
from modelreview.analysis.fairness import fairness_figures, lowest_ratio
from modelreview.analysis.guessing import against_guessing, guessed_folds
from modelreview.analysis.inputs_by_outcome import inputs_by_outcome
from modelreview.analysis.intervals.estimates import estimate
from modelreview.analysis.intervals.sample import Sample, standard_order
from modelreview.analysis.samples import figures_of, reference_figures, reference_sample, sample_of, score_threshold
from modelreview.analysis.side_by_side import side_by_side
from modelreview.analysis.slices.figures import class_figures, period_figures, sliced_figures
from modelreview.core.estimate import CvScore, Estimate
from modelreview.core.names import BASELINE
from modelreview.core.predictions import Predictions
from modelreview.metrics.definition import Metric
from modelreview.metrics.measure import FoldTallies, Tally
from modelreview.result.models import Budget, Comparison, Confusion, FitResult, ModelResult
from modelreview.spec.grouping_rules import IMPACT_RATIO

_CHARTS = {"binary": classification_charts, "multiclass": classification_charts, "regression": regression_charts}


def supervised_figures(
    review: Review, fits: Mapping[str, FitResult]
) -> tuple[dict[str, ModelResult], list[Comparison]]:
    """One model at a time, so that only its sample and the selected model's are in memory."""
    selected, seed = review.selected, review.spec.seed
    if not (shown := review.held_out(selected)):
        return {name: _result(review, name, fit, None) for name, fit in fits.items()}, []
    part, rows = shown
    dependence, order = review.dependence(rows), standard_order(rows)
    lead = Sample(ordered := rows.subset(order), dependence, seed)
    compared = _compared_metrics(review)
    differences: dict[str, dict[str, Difference | None]] = {metric.name: {} for metric in compared}
    models = {}
    for name, fit in fits.items():
        sample = lead if name == selected else None
        if name != selected and (own := review.held_out(name)):
            sample = Sample(own[1].beside(ordered, order), dependence, seed)
            for metric in compared if part != "cv" else []:
                found = against_guessing(lead, metric) if name == BASELINE else paired(lead, sample, metric)
                differences[metric.name][name] = found
            if name != BASELINE:
                sample = Sample(own[1].subset(standard_order(own[1])), dependence, seed)
        held_out = HeldOutModel(review, name, fit, part, sample, dependence) if sample and sample.predictions else None
        models[name] = _result(review, name, fit, held_out)
    comparisons = [c for metric in compared for c in adjusted(selected, differences[metric.name], metric, part)]
    return models, comparisons + _across_folds(review, models)


def _result(review: Review, name: str, fit: FitResult, held_out: HeldOutModel | None) -> ModelResult:
    """Each part of a model's result is a line here. The baseline gets its figures, and no detail."""
    predictions, model = review.predictions[name], None if name == BASELINE else held_out
    slices, slice_summary = sliced_figures(model) if model else ({}, {})
    periods, periods_skipped = period_figures(model) if model else ({}, 0)
    part, judged = (held_out.part, held_out.sample) if held_out else (None, None)
    in_full = name == review.selected or fit.origin.source not in ("trained", "baseline")
    trained = sample_of(review, predictions.train) if in_full else None
    grades, tested = backtest(model) if model else ({}, None)
    fairness, groupings = fairness_figures(model) if model else ({}, {})
    test = _test_figures(review, held_out)
    if review.spec.fairness and model and IMPACT_RATIO in test:
        test[IMPACT_RATIO] = lowest_ratio(fairness, review.spec.fairness)
    return ModelResult(
        **fit.fit_fields(),
        test=test,
        train=figures_of(review, trained) if trained else _values(review, predictions.train),
        validation=figures_of(review, judged) if part == "validation" else _values(review, predictions.validation),
        out_of_fold=figures_of(review, judged) if part == "cv" and model else {},
        reference=reference_figures(review, reference_sample(review, name, fit)),
        cv=_cv_scores(review, predictions.cv),
        confusion=_confusion(held_out.sample.tally) if held_out else None,
        classes=class_figures(model.sample) if model else {},
        slices=slices,
        slice_summary=slice_summary,
        periods=periods,
        periods_skipped=periods_skipped,
        budget=_budget(model) if model and model.has_budget else None,
        grades=grades,
        backtest=tested,
        samples=side_by_side(model) if model and model.is_selected else [],
        fairness=fairness,
        fairness_summary=groupings,
        inputs_by_outcome=inputs_by_outcome(review) if name == review.selected else None,
        charts=_CHARTS[review.dataset.task](model) if model else None,
    )


def _test_figures(review: Review, model: HeldOutModel | None) -> dict[str, Estimate]:
    if len(review.dataset) and not len(review.plan.test):
        return {}
    if model is None:
        return dict.fromkeys(review.metrics, Estimate(None, reason="there are no labelled rows"))
    return {name: estimate(model.sample, metric) for name, metric in review.metrics.items()}


def _values(review: Review, p: Predictions | None) -> dict[str, Estimate]:
    """Without intervals."""
    tally = Tally(p) if p else None
    return {name: tally.measure(metric) for name, metric in review.metrics.items()} if tally else {}


def _cv_scores(review: Review, p: Predictions | None) -> dict[str, CvScore]:
    folds = FoldTallies(p) if p else None
    return {name: folds.score(metric) for name, metric in review.metrics.items()} if folds else {}


def _confusion(tally: Tally) -> Confusion | None:
    p = tally.predictions
    if not p.classes or p.predicted is None:
        return None
    whole = (tally.confusion == tally.confusion.round()).all()
    return Confusion(labels=p.classes, counts=(tally.confusion.astype(int) if whole else tally.confusion).tolist())


def _budget(model: HeldOutModel) -> Budget:
    p, records = model.every_row, model.review.dataset.records
    flagged, tied = p.predicted == p.positive, p.score == score_threshold(model.fit)
    return Budget(
        flagged=records(p.rows[flagged]), tied=records(p.rows[tied]), tied_flagged=records(p.rows[tied & flagged])
    )


def _compared_metrics(review: Review) -> list[Metric]:
    names = [review.metric.name, "roc_auc", "accuracy", *(gate.metric for gate in review.spec.gates if gate.rival)]
    return [review.metrics[name] for name in dict.fromkeys(names) if name is not None and name in review.metrics]


def _across_folds(review: Review, models: Mapping[str, ModelResult]) -> list[Comparison]:
    selected, folds, cv = review.selected, review.plan.folds, review.spec.cv
    if not models[selected].cv or not folds or (cv and cv.folds == "loo"):
        return []
    ratio = float(np.mean([len(fold.held_out) / len(fold.train) for fold in folds]))
    rivals = {name: model.cv for name, model in models.items() if name != selected and model.cv}
    comparisons = []
    for metric in _compared_metrics(review):
        own = models[selected].cv[metric.name]
        others = {name: scores[metric.name] for name, scores in rivals.items()}
        if BASELINE in others and (out_of_fold := review.predictions[selected].cv):
            others[BASELINE] = guessed_folds(out_of_fold, metric)
        differences = {name: across_folds(own, other, metric, ratio) for name, other in others.items()}
        comparisons += adjusted(selected, differences, metric, "cv")
    return comparisons
