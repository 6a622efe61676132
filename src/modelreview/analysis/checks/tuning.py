"""Signs that tuning went wrong."""

from modelreview.analysis.checks.check import (
    Check,
    Evidence,
    Found,
    Observed,
    Reports,
    require,
)
from modelreview.core.wording import counted, listing


@Check(
    "grid-edge",
    "warning",
    title="The best setting lies inside the range that was searched",
    criterion="the best value is the lowest or highest that was tried",
    detection="The best candidate has the lowest or highest value tried for a parameter that could go further.",
    why="A better setting may lie just outside the range.",
    remedy="Widen the range on that side, or set search.expand.",
    evidence="tuning",
)
def grid_edge(e: Evidence) -> Reports:
    tuned = {name: (model.tuning, model.candidates) for name, model in e.models.items() if model.tuning}
    require(tuned, "no model was tuned")
    at_an_edge = sum(any(axis.edge for axis in tuning.axes.values()) for tuning, _ in tuned.values())
    yield Observed(f"Of {counted(len(tuned), 'search', 'searches')}, {at_an_edge or 'none'} ended at an edge.")
    for name, (tuning, candidates) in tuned.items():
        best = candidates[tuning.best].params
        edges = {parameter: axis.edge for parameter, axis in tuning.axes.items() if axis.edge}
        if edges:
            shown = {p: f"{best[p]:g}" if isinstance(best[p], float) else best[p] for p in edges}
            places = [f"{p} = {shown[p]} (the {edge}est tried)" for p, edge in edges.items()]
            yield Found(
                severity="warning" if name == e.selected else "info",
                headline=f"The search for {name} ended at the edge of its range.",
                message=f"The best candidate for {name} has {listing(places, 9)}.",
                model=name,
            )


@Check(
    "fit-failed",
    "warning",
    title="Every candidate could be fitted",
    criterion="a candidate raised an error",
    detection="Fitting or scoring a candidate raised an error. Such a candidate cannot win.",
    why="The search covered less than the spec asks for.",
    remedy="Remove or mend the values that the error names.",
)
def fit_failed(e: Evidence) -> Reports:
    require(any(model.candidates for model in e.models.values()), "no model was tuned")
    errors = [candidate.error for model in e.models.values() for candidate in model.candidates]
    yield Observed(f"{errors.count(None):,} of {counted(len(errors), 'candidate')} could be fitted.")
    for name, model in e.models.items():
        if failed := [candidate for candidate in model.candidates if candidate.error is not None]:
            settings = listing(
                [f"{parameter} = {value}" for parameter, value in failed[0].params.items()] or ["no settings"]
            )
            yield Found(
                headline=f"{counted(len(failed), 'candidate')} for {name} could not be fitted.",
                message=f"{len(failed):,} of the {len(model.candidates):,} candidates for {name} failed. The first, "
                f"with {settings}: {failed[0].error}",
                model=name,
            )
