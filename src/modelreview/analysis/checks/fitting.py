"""Signs that training or tuning went wrong."""

from collections.abc import Iterator

from modelreview.analysis.checks.check import Found, check, require
from modelreview.analysis.checks.evidence import NOT_TRAINED, Evidence
from modelreview.analysis.checks.wording import counted, listed, percent, value_of
from modelreview.core.names import BASELINE
from modelreview.result.models import ModelResult

_LOST = 0.3


def _held_out_values(model: ModelResult, metric: str) -> list[float]:
    figures = (part.get(metric) for part in (model.test, model.validation, model.cv))
    return [figure.value for figure in figures if figure is not None and figure.value is not None]


@check(
    "overfit",
    "warning",
    title="The model does about as well on new rows as on those it learned from",
    detection=(
        "A model's lead over the baseline on its training rows is set against its lead on held-out rows. It is found "
        f"when {_LOST:.0%} of the lead is lost, and the training figure lies outside the test interval."
    ),
    why="The model has learned noise. Its test figures still hold, but a simpler one may do as well and be steadier.",
    remedy="Regularise it, limit its size, or train on more rows.",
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
                    f"{metric.label} is {value_of(metric, trained.value)} for {name} on its training rows, and at best "
                    f"{value_of(metric, held_out)} on held-out rows: {percent(min(gap / lead, 1))} of its lead "
                    "over the baseline is lost."
                ),
                model=name,
            )


@check(
    "grid-edge",
    "warning",
    title="The best setting lies inside the range that was searched",
    detection="The best candidate has the lowest or highest value tried for a parameter that could go further.",
    why="A better setting may lie just outside the range.",
    remedy="Widen the range on that side, or set search.expand.",
)
def grid_edge(e: Evidence) -> Iterator[Found]:
    tuned = {name: (model.tuning, model.candidates) for name, model in e.models.items() if model.tuning}
    require(tuned, "no model was tuned")
    for name, (tuning, candidates) in tuned.items():
        best = candidates[tuning.best].params
        edges = {parameter: axis.edge for parameter, axis in tuning.axes.items() if axis.edge}
        if edges:
            shown = {p: f"{best[p]:g}" if isinstance(best[p], float) else best[p] for p in edges}
            places = [f"{p} = {shown[p]} (the {edge}est tried)" for p, edge in edges.items()]
            yield Found(
                severity="warning" if name == e.selected else "info",
                headline=f"The search for {name} ended at the edge of its range.",
                message=f"The best candidate for {name} has {listed(places, most=8)}.",
                model=name,
            )


@check(
    "fit-failed",
    "warning",
    title="Every candidate could be fitted",
    detection="Fitting or scoring a candidate raised an error. Such a candidate cannot win.",
    why="The search covered less than the spec asks for.",
    remedy="Remove or mend the values that the error names.",
)
def fit_failed(e: Evidence) -> Iterator[Found]:
    require(any(model.candidates for model in e.models.values()), "no model was tuned")
    for name, model in e.models.items():
        if failed := [candidate for candidate in model.candidates if candidate.error is not None]:
            settings = listed(
                [f"{parameter} = {value}" for parameter, value in failed[0].params.items()] or ["no settings"]
            )
            yield Found(
                headline=f"{counted(len(failed), 'candidate')} for {name} could not be fitted.",
                message=f"{len(failed):,} of the {len(model.candidates):,} candidates for {name} failed. The first, "
                f"with {settings}: {failed[0].error}",
                model=name,
            )
