"""Setting a result beside its history and its gates."""

from collections.abc import Sequence
from pathlib import Path

from modelreview.analysis.checks import with_outcome
from modelreview.analysis.checks.check import Found, Observed
from modelreview.core.errors import InputError
from modelreview.core.estimate import Estimate
from modelreview.core.wording import date_text
from modelreview.gates import EarlierRun, with_verdict
from modelreview.gates.history import evidence_of, loosenings, repeated_review
from modelreview.result.root import Result
from modelreview.result.verdict import Change, GateResult, History, PastRun
from modelreview.spec.root import Spec
from modelreview.store.changes import changes_between
from modelreview.store.reading import identity_of, read_result
from modelreview.store.runs import StoredRun, list_runs
from modelreview.store.summary import Identity, Summary

# The most earlier runs that a result carries, so that its size does not grow with the years.
RUNS_KEPT = 36
STALE_DATA = "stale-data"


def judge(result: Result, spec: Spec, out: Path | None) -> Result:
    """Add the waivers, the gates, the verdict and the history."""
    this = identity_of(result)
    runs = list_runs(out) if out else []
    earlier = [run for run in runs if run.identity is None or run.identity.as_of <= result.as_of]
    comparable = [_for_gates(run) for run in earlier if run.identity is None or not run.identity.differs_from(this)]
    if not spec.data.builtin:
        result = _with_stale_data(result, comparable)
    result = with_verdict(result, spec, comparable)

    damaged = [run.name for run in runs if run.damage]
    previous = next((run for run in reversed(comparable) if not run.damage), None)
    changes: list[Change] = []
    if out and previous:
        try:
            changes = changes_between(read_result(out / previous.name), result)
        except InputError:
            damaged, previous = [*damaged, previous.name], None
    looser = previous and not previous.failed and any(item.after for item in loosenings(spec.gates, previous.gates))
    past = [_past(run.name, run.summary, this) for run in earlier if run.summary]
    history = History(
        runs=past[-RUNS_KEPT:],
        left_out=max(len(past) - RUNS_KEPT, 0),
        damaged=damaged,
        previous=previous and previous.name,
        changes=changes,
        loosened=loosenings(previous.gates, spec.gates) if previous else [],
        passed_loosely=previous.as_of if previous and looser else None,
    )
    return result.model_copy(update={"history": history})


def _with_stale_data(result: Result, runs: Sequence[EarlierRun]) -> Result:
    """The one check that needs the history."""
    earlier = [run for run in runs if run.as_of and run.as_of < result.as_of and not run.damage]
    if not (day := repeated_review(result, earlier)):
        new = Observed("The data differs from that of every earlier review.")
        return with_outcome(result, STALE_DATA, new) if earlier else result
    same = f"The data is the same as in the review of {date_text(day)}."
    found = Found(headline="The data is not new.", message=f"{same} These figures say nothing of the time since.")
    return with_outcome(result, STALE_DATA, Observed(same), found)


def _for_gates(run: StoredRun) -> EarlierRun:
    identity, summary = run.identity, run.summary
    if summary is None:
        failed = identity is not None and identity.verdict == "fail"
        return EarlierRun(run.name, identity.as_of if identity else None, failed, damage=run.damage)
    return EarlierRun(
        name=run.name,
        as_of=summary.as_of,
        failed=summary.verdict == "fail",
        figures=summary.figures,
        gates=[GateResult.model_validate(gate).rule for gate in summary.gates],
        unlabelled=summary.data.unlabelled,
        hashes=evidence_of((source.role, source.sha256) for source in summary.data.sources),
    )


def _past(name: str, summary: Summary, this: Identity) -> PastRun:
    model = summary.models[summary.selected]
    return PastRun(
        run=name,
        as_of=summary.as_of,
        verdict=summary.verdict,
        light=summary.light,
        selected=summary.selected,
        rows=summary.data.rows,
        figures=_brief(model.test),
        estimated=_brief(model.estimated),
        batch=model.batch,
        not_comparable=summary.identity.differs_from(this),
    )


def _brief(figures: dict[str, Estimate]) -> dict[str, Estimate]:
    return {metric: Estimate(figure.value, figure.low, figure.high) for metric, figure in figures.items()}
