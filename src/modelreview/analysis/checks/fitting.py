"""A model that does worse on new rows than on its own."""

from collections.abc import Iterator

from modelreview.analysis.checks.check import NOT_TRAINED, Check, Evidence, Found, require
from modelreview.core.names import BASELINE
from modelreview.core.wording import rate_text, value_text
from modelreview.result.models import ModelResult

_LOST = 0.3


def _held_out_values(model: ModelResult, metric: str) -> list[float]:
    figures = (part.get(metric) for part in (model.test, model.validation, model.cv))
    return [figure.value for figure in figures if figure is not None and figure.value is not None]


@Check(
    "overfit",
    "warning",
    title="The model does about as well on new rows as on those it learned from",
    detection=(
        "A model's lead over the baseline on its training rows is set against its lead on held-out rows. It is found "
        f"when {_LOST:.0%} of the lead is lost, and the training figure lies outside the test interval."
    ),
    why="The model has learned noise. Its test figures still hold, but a simpler one may do as well and be steadier.",
    remedy="Regularise it, limit its size, or train on more rows.",
    evidence="models",
)
def overfit(e: Evidence) -> Iterator[Found]:
    metric = e.metric
    floor = _held_out_values(e.models[BASELINE], metric.name) if e.trained else []
    require(floor, NOT_TRAINED)
    for name in e.trained:
        model = e.models[name]
        trained, values = model.train.get(metric.name), _held_out_values(model, metric.name)
        if trained is None or trained.value is None or not values:
            continue
        held_out = max(values, key=metric.merit)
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
