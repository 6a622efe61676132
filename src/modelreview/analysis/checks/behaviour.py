"""What is wrong with the answers that a model gives."""

from collections.abc import Iterator

import numpy as np

from modelreview.analysis.checks.check import ROWS_OF, Check, Evidence, Found, require
from modelreview.analysis.distributions import differs_from
from modelreview.core.estimate import Estimate
from modelreview.core.names import BASELINE
from modelreview.core.wording import figure_text, rate_text, value_text
from modelreview.metrics.table import METRICS


@Check(
    "score-inverted",
    "critical",
    title="Scores point the right way",
    detection=(
        "A supplied model's ROC AUC (for labels, balanced accuracy) is under 0.4 and clearly under 0.5, or its "
        "probability never falls below 0.5 though both classes are common."
    ),
    why="The column is probably about the other class, or is the confidence of whichever class was predicted.",
    remedy="Check data.positive and the column. For a score where low means positive, set higher_is: negative.",
)
def score_inverted(e: Evidence) -> Iterator[Found]:
    supplied = [name for name, model in e.spec.models.items() if model.source != "trained"]
    require(e.supervised and e.dataset.classes and supplied, "no classifier was supplied from outside")
    for name in supplied:
        if not (shown := e.held_out(name)):
            continue
        p, stated = shown[1], e.spec.models[name]
        metric = METRICS["roc_auc" if p.score is not None or p.task != "binary" else "balanced_accuracy"]
        figure = e.models[name].test.get(metric.name)
        message = None
        if (
            figure
            and (value := figure.value or 0) < 0.4
            and differs_from(figure, 0.5, 0.05 if value <= 0.25 else 0.0033)
        ):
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


@Check(
    "no-better-than-baseline",
    "warning",
    title="The model beats a guess",
    detection="The paired comparison with the baseline does not show the selected model to be better.",
    why="The baseline ignores every input. A model that cannot be told from it has not been shown to be of use.",
    remedy="Look for better inputs or more rows, and check that the target and the positive class are the right ones.",
    evidence="models",
)
def no_better_than_baseline(e: Evidence) -> Iterator[Found]:
    against = (c for c in e.comparisons if c.b == BASELINE and c.metric == e.metric.name)
    comparison = require(next(against, None), "the model could not be compared with a baseline")
    # By the interval, as a `beats` gate judges it: how many other models there are has no bearing on this question.
    leads = (comparison.low, comparison.high) if e.metric.better == "higher" else (-comparison.high, -comparison.low)
    if leads[0] <= 0:
        worse = leads[1] < 0
        gap = Estimate(comparison.difference, comparison.low, comparison.high)
        yield Found(
            headline="The model is worse than a guess." if worse else "The model is not clearly better than a guess.",
            message=(
                f"On the {ROWS_OF[comparison.part]}, {e.selected} differs from the baseline in {e.metric.label} by "
                f"{value_text(comparison.difference)} ({value_text(comparison.low)} to {value_text(comparison.high)})."
            ),
            model=e.selected,
            figure=gap,
        )
