"""A model that does worse on new rows than on its own, or than it used to."""

import math

from modelreview.analysis.checks.check import (
    NOT_TRAINED,
    Check,
    Evidence,
    Found,
    Observed,
    Reports,
    Untested,
    require,
)
from modelreview.analysis.distributions import Z, critical
from modelreview.core.estimate import Estimate
from modelreview.core.names import BASELINE
from modelreview.core.wording import figure_text, rate_text, value_text
from modelreview.metrics.definition import Metric
from modelreview.result.models import ModelResult

_LOST = 0.3
_DECAYED = 0.15
_FALSE_ALARMS = 0.002


def _held_out_values(model: ModelResult, metric: str) -> list[float]:
    figures = (part.get(metric) for part in (model.test, model.validation, model.cv))
    return [figure.value for figure in figures if figure is not None and figure.value is not None]


@Check(
    "overfit",
    "warning",
    title="The model does about as well on new rows as on those it learned from",
    criterion="30% of the lead over the baseline is lost on held-out rows",
    detection=(
        "A model's lead over the baseline on its training rows is set against its lead on held-out rows. It is found "
        f"when {_LOST:.0%} of the lead is lost, and the training figure lies outside the test interval."
    ),
    why="The model has learned noise. Its test figures still hold, but a simpler one may do as well and be steadier.",
    remedy="Regularise it, limit its size, or train on more rows.",
    evidence="models",
)
def overfit(e: Evidence) -> Reports:
    metric = e.metric
    floor = _held_out_values(e.models[BASELINE], metric.name) if e.trained else []
    require(floor, NOT_TRAINED)
    for name in e.trained:
        model = e.models[name]
        trained, values = model.train.get(metric.name), _held_out_values(model, metric.name)
        if trained is None or trained.value is None or not values:
            if name == e.trained[0]:
                yield Untested(f"{metric.label} is not known for {name} on both its training rows and held-out rows.")
            continue
        held_out = max(values, key=metric.merit)
        if name == e.trained[0]:
            on_own, on_new = value_text(trained.value, metric), value_text(held_out, metric)
            yield Observed(
                f"{metric.label} is {on_own} for {name} on its training rows, and {on_new} on held-out rows."
            )
        gap, lead = (metric.merit(trained.value) - metric.merit(other) for other in (held_out, floor[0]))
        test = model.test.get(metric.name)
        by_chance = test and test.low is not None and test.high is not None and test.low <= trained.value <= test.high
        if lead > 0 and gap >= _LOST * lead and not by_chance:
            yield Found(
                severity="warning" if name == e.selected else "info",
                headline=f"The model {name} does much better on rows it has seen.",
                message=(
                    f"{metric.label} is {value_text(trained.value, metric)} for {name} on its training rows, and at "
                    f"best {value_text(held_out, metric)} on held-out rows: {rate_text(min(gap / lead, 1))} of its "
                    "lead over the baseline is lost."
                ),
                model=name,
            )


@Check(
    "degraded",
    "warning",
    title="The model does as well as on its development rows",
    criterion="15% of the lead over the baseline is lost, beyond chance",
    detection=(
        "A supplied model's figure on the test rows is set against that on its stated training rows and on a labelled "
        "reference; a trained model's, where the split is not random, against its cross-validated one. It is found "
        f"when {_DECAYED:.0%} of its lead over the baseline is lost, beyond chance. "
        "It goes by ROC AUC or Gini, if it can."
    ),
    why="The model was accepted on figures that it no longer reaches: it was overfitted, or the world has moved on.",
    remedy="Look at the drift and the slices for the cause. Go by the test figures, and consider refitting.",
    evidence="samples",
)
def degraded(e: Evidence) -> Reports:
    require(e.supervised and len(e.plan.test), "there are no test rows")
    d, model = e.dataset, e.models[e.selected]
    # Most other metrics move with how common the outcome is.
    ranking = (name for name in ("roc_auc", "gini") if name in model.test and model.test[name].value is not None)
    metric = next((e.metrics[name] for name in ranking if not e.metrics[name].custom), e.metric)
    earlier: dict[str, tuple[Estimate | None, int]] = {}
    if e.selected in e.trained:
        if d.time is not None or d.stated_part is not None:
            score = model.cv.get(metric.name) or model.validation.get(metric.name)
            earlier["cross-validated rows" if model.cv else "validation rows"] = (
                score and Estimate(score.value),
                len(e.plan.validation) or len(e.plan.train),
            )
    else:
        if d.stated_part is not None and len(e.plan.train):
            earlier["training rows"] = model.train.get(metric.name), len(e.plan.train)
        if d.reference and d.reference.target is not None:
            earlier["reference"] = model.reference.get(metric.name), len(d.reference.table)
    require(earlier, "there is no earlier sample with labels")
    now, floor = model.test[metric.name], e.models[BASELINE].test[metric.name].value
    for sample, (then, rows) in earlier.items():
        if then is None or then.value is None or now.value is None or now.se is None or floor is None:
            yield Untested(f"{metric.label} is not known on both the {sample} and the test rows.")
            continue
        before, after = value_text(then.value, metric), figure_text(now, metric)
        told = f"{metric.label} is {before} on the {sample}, and {after} on the test rows."
        yield Observed(told)
        fall, lead = (metric.merit(then.value) - metric.merit(other) for other in (now.value, floor))
        noise = now.se * math.sqrt(len(e.plan.test) / rows) if then.se is None else then.se
        beyond_chance = fall > critical(alpha=2 * _FALSE_ALARMS) * math.hypot(noise, _could_gain(metric, now))
        if lead > 0 and fall >= _DECAYED * lead and beyond_chance:
            yield Found(
                headline=f"The model does worse than on the {sample}.",
                message=f"{told} It has lost {rate_text(min(fall / lead, 1))} of its lead over the baseline.",
                model=e.selected,
            )


def _could_gain(metric: Metric, figure: Estimate) -> float:
    """The standard error on the interval's better side."""
    assert figure.value is not None and figure.low is not None and figure.high is not None
    return (max(metric.merit(figure.low), metric.merit(figure.high)) - metric.merit(figure.value)) / Z
