"""What is wrong with the answers that a model gives."""

import numpy as np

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
from modelreview.analysis.distributions import differs_from
from modelreview.analysis.intervals.estimates import estimate
from modelreview.analysis.intervals.sample import Sample
from modelreview.core.estimate import Estimate
from modelreview.core.names import BASELINE, Severity
from modelreview.core.predictions import take
from modelreview.core.wording import figure_text, listing, rate_text, value_text
from modelreview.metrics.counts import total_by
from modelreview.metrics.table import METRICS
from modelreview.result.models import Comparison

_SURELY = 0.01  # the p-value under which a model is worse than the baseline
_FAR = 0.1
_HARDLY_ANY = 0.02
_COMMON, _FEWEST_OF_A_CLASS = 0.05, 10
_OVERFITTED = -0.5  # the R² of a flexible model that was trained on noise


@Check(
    "score-inverted",
    "critical",
    title="Scores point the right way",
    criterion="the ranking is clearly backwards, or the probability is never under 0.5",
    detection=(
        "A supplied model's ROC AUC (for labels, balanced accuracy) is under 0.4 and clearly under 0.5, or its "
        "probability never falls below 0.5 though both classes are common."
    ),
    why="The column is probably about the other class, or is the confidence of whichever class was predicted.",
    remedy="Check data.positive and the column. For a score where low means positive, set higher_is: negative.",
)
def score_inverted(e: Evidence) -> Reports:
    require(e.supervised and e.dataset.classes, "there are no classes")
    shown = {name: e.held_out(name) for name, model in e.spec.models.items() if model.source != "trained"}
    supplied = {
        name: rows[1]
        for name, rows in shown.items()
        if rows and (rows[1].score is not None or rows[1].positive is not None)
    }
    require(supplied, "no score, or label for two classes, was supplied from outside")
    unknown = []
    for index, (name, p) in enumerate(sorted(supplied.items(), key=lambda item: item[0] != e.selected)):
        stated, metric = e.spec.models[name], METRICS["balanced_accuracy" if p.score is None else "roc_auc"]
        figure = e.models[name].test.get(metric.name) or estimate(Sample(p, e.dependence(p), e.spec.seed), metric)
        message = None
        if figure.value is None:
            unknown.append(name)
        elif index == 0:
            yield Observed(f"{metric.label} is {value_text(figure.value, metric)} for {name}.")
        if (value := figure.value or 0) < 0.4 and differs_from(figure, 0.5, 0.05 if value <= 0.25 else 0.0033):
            message = f"{metric.label} is {figure_text(figure, metric)} for {name}, where guessing gives a half."
        elif p.task == "binary" and p.is_probability and p.score is not None and p.score.min() >= 0.5:
            rate = float(np.mean(p.actual == p.positive))
            # Where nearly every row is positive, sound probabilities may all be high.
            if 0 < rate < 1 and not (rate > 0.75 and abs(p.score.mean() - rate) < 0.1):
                message = f"The probability from {name} is never below 0.5, yet {rate_text(rate)} of rows are positive."
        if message:
            columns = [c for c in (stated.probability, stated.score, stated.prediction) if isinstance(c, str)]
            yield Found(
                headline=f"The scores of {name} seem to point the wrong way.",
                message=message,
                columns=columns,
                model=name,
            )
    if unknown:
        yield Untested(f"The ranking of {listing(unknown, 3)} cannot be measured, as a class has no rows.")


def _against_baseline(e: Evidence) -> Comparison | None:
    return next((c for c in e.comparisons if c.b == BASELINE and c.metric == e.metric.name), None)


def _leads(e: Evidence, c: Comparison) -> tuple[float, float]:
    """By the interval, as a `beats` gate judges it: how many other models there are has no bearing on the question."""
    low, high = sorted(map(e.metric.lead, (c.low, c.high)))
    return low, high


def _difference(e: Evidence, c: Comparison) -> str:
    gap = f"{value_text(c.difference)} ({value_text(c.low)} to {value_text(c.high)})"
    return f"On the {ROWS_OF[c.part]}, {e.selected} differs from the baseline in {e.metric.label} by {gap}."


def _is_harmful(e: Evidence, c: Comparison) -> bool:
    """A model that is of use can lose to a constant, as on F1 to flagging every row or on MAE to the median."""
    own, guess = (getattr(e.models[name], c.part) for name in (e.selected, BASELINE))
    if e.dataset.task == "regression":
        return bool((own["r2"].value or 0) < (_OVERFITTED if e.selected in e.trained else -_FAR))
    value, floor = own[c.metric].value or 0, guess[c.metric].value or 0
    if e.metric.needs == "probabilities":
        return bool(value > (1 + _FAR) * floor)
    p = require(e.judged, "no model was judged on held-out rows")
    name, chance = ("mcc", 0) if p.score is None else ("roc_auc", 0.5)
    figure = e.models[e.selected].test.get(name) or estimate(Sample(p, e.dependence(p), e.spec.seed), METRICS[name])
    if differs_from(figure, chance, _SURELY):
        return (figure.value or 0) < chance
    return bool(e.metric.merit(value) < e.metric.merit(floor) - _FAR * abs(floor))


def _baseline_finding(e: Evidence, c: Comparison, headline: str, severity: Severity) -> Found:
    message, figure = _difference(e, c), Estimate(c.difference, c.low, c.high)
    return Found(severity=severity, headline=headline, message=message, model=e.selected, figure=figure, row=BASELINE)


@Check(
    "worse-than-baseline",
    "critical",
    title="The model is not worse than a guess",
    criterion="the model is clearly and materially worse than the baseline",
    detection=(
        f"The paired comparison shows the selected model to be worse than the baseline, with p under {_SURELY}. It "
        "must also have an R² under −0.1 (−0.5 if trained here), a loss a tenth above the baseline's, a ranking that "
        "runs backwards, or no ranking and a figure a tenth worse. Lesser cases are left to no-better-than-baseline."
    ),
    why="Ignoring every input would do better than using this model.",
    remedy="Check the sign, the scale and the positive class of the predictions, and that they match their rows.",
    evidence="models",
)
def worse_than_baseline(e: Evidence) -> Reports:
    require(e.supervised, "there is no target to predict")
    if not (c := _against_baseline(e)):
        yield Untested(f"The model could not be compared with a baseline in {e.metric.label}.")
    elif _leads(e, c)[1] < 0 and c.p_value < _SURELY and _is_harmful(e, c):
        yield _baseline_finding(e, c, "The model is worse than a guess.", "critical")
    else:
        yield Observed(_difference(e, c))


@Check(
    "no-better-than-baseline",
    "warning",
    title="The model beats a guess",
    criterion="the interval of the lead over the baseline reaches zero",
    detection="The paired comparison with the baseline does not show the selected model to be better.",
    why="The baseline ignores every input. A model that cannot be told from it has not been shown to be of use.",
    remedy="Look for better inputs or more rows, and check that the target and the positive class are the right ones.",
    evidence="models",
)
def no_better_than_baseline(e: Evidence) -> Reports:
    require(e.supervised, "there is no target to predict")
    is_told = any(finding.code == "worse-than-baseline" for finding in e.findings)
    if not (c := _against_baseline(e)):
        message = f"The model could not be compared with a baseline in {e.metric.label}."
        yield Untested(message)
        yield Found(headline="The model has not been shown to beat a guess.", message=message, model=e.selected)
    elif _leads(e, c)[1] < 0:
        yield _baseline_finding(
            e, c, f"The model is worse than a guess in {e.metric.label}.", "info" if is_told else "warning"
        )
    elif _leads(e, c)[0] <= 0:
        yield _baseline_finding(e, c, "The model is not clearly better than a guess.", "warning")
    else:
        yield Observed(_difference(e, c))


@Check(
    "flags-none",
    "warning",
    title="The model predicts each class",
    criterion="no row is flagged, all but every row is, or a common class is never predicted",
    detection=(
        "No held-out row is predicted to be positive, or those left unflagged are under a fiftieth as many as the "
        f"negative rows. With more classes, one that has {_COMMON:.0%} of the rows is never predicted."
    ),
    why="A model that always gives one answer is of no use, yet has a perfect recall or no false alarms.",
    remedy=(
        "Set threshold to a rule that suits the use: {top: 0.05}, {min_recall: 0.8}, {maximize: f1} or the costs of "
        "each mistake. If only the probabilities are used, set threshold: none."
    ),
    evidence="classification",
)
def flags_none(e: Evidence) -> Reports:
    d = e.dataset
    p = require(e.judged if d.classes else None, "this needs held-out rows of two or more classes")
    require(p.predicted is not None, "the score has no threshold")
    rows, count = d.records(p.rows), take(d.count, p.rows)
    given, actual = (total_by(np.asarray(c), len(d.classes), count).astype(int) for c in (p.predicted, p.actual))
    if p.positive is None or d.task != "binary":
        yield Observed(f"{np.count_nonzero(given):,} of the {len(given):,} classes are predicted.")
        if len(unused := np.flatnonzero((given == 0) & (actual >= max(_FEWEST_OF_A_CLASS, _COMMON * rows)))):
            names = listing((f"'{d.classes[label]}'" for label in unused), 3, "or")
            message = f"{actual[unused].sum():,} of {rows:,} rows are {names}, and {e.selected} says so of none."
            yield Found(headline=f"The model never predicts {names}.", message=message, model=e.selected)
        return
    flagged, positives, threshold = given[p.positive], actual[p.positive], e.models[e.selected].threshold
    yield Observed(f"{flagged:,} of {rows:,} rows are flagged, and {positives:,} are positive.")
    if not flagged or rows - flagged < _HARDLY_ANY * (rows - positives):
        at = "" if threshold is None else f"At the threshold of {threshold:g}, "
        many = "none" if not flagged else "all" if flagged == rows else f"{flagged:,}"
        message = f"{at}{e.selected} flags {many} of {rows:,} rows, of which {positives:,} are positive."
        which = "no rows" if not flagged else "every row" if flagged == rows else "nearly every row"
        yield Found(headline=f"The model flags {which}.", message=message, model=e.selected)
