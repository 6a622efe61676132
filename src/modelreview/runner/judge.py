"""Setting a result beside its history and its gates."""

from collections.abc import Sequence
from pathlib import Path

from modelreview.core.errors import InputError
from modelreview.core.estimate import Estimate
from modelreview.gates import EarlierRun, with_verdict
from modelreview.result.root import Result
from modelreview.result.verdict import History, PastRun
from modelreview.spec.root import Spec
from modelreview.store.changes import changes_between
from modelreview.store.reading import identity_of, read_result
from modelreview.store.runs import StoredRun, list_runs
from modelreview.store.summary import Identity, Summary

# The most earlier runs that a result carries, so that its size does not grow with the years.
RUNS_KEPT = 36


def judge(result: Result, spec: Spec, out: Path) -> Result:
    """Add the waivers, the gates, the verdict and the history."""
    this = identity_of(result)
    runs = list_runs(out)
    earlier = [run for run in runs if run.identity is None or run.identity.as_of <= result.as_of]
    comparable = [run for run in earlier if run.identity is None or not run.identity.differs_from(this)]

    result = with_verdict(result, spec, [_for_gates(run) for run in comparable])

    past = [_past(run.name, run.summary, this) for run in earlier if run.summary]
    history = History(
        runs=past[-RUNS_KEPT:],
        left_out=max(len(past) - RUNS_KEPT, 0),
        damaged=[run.name for run in runs if run.damage],
    )
    return result.model_copy(update={"history": _with_changes(history, past, result, out)})


def _for_gates(run: StoredRun) -> EarlierRun:
    if run.identity is None:
        return EarlierRun(run.name, None, damage=run.damage)
    figures = run.summary.figures if run.summary else {}
    return EarlierRun(run.name, run.identity.as_of, run.identity.verdict == "fail", figures, run.damage)


def _past(name: str, summary: Summary, this: Identity) -> PastRun:
    return PastRun(
        run=name,
        as_of=summary.as_of,
        verdict=summary.verdict,
        selected=summary.selected,
        rows=summary.data.rows,
        figures={metric: Estimate(item.value, item.low, item.high) for metric, item in summary.figures.items()},
        not_comparable=summary.identity.differs_from(this),
    )


def _with_changes(history: History, past: Sequence[PastRun], result: Result, out: Path) -> History:
    previous = next((run.run for run in reversed(past) if not run.not_comparable), None)
    if previous is None:
        return history
    try:
        changes = changes_between(read_result(out / previous), result)
    except InputError:
        return history.model_copy(update={"damaged": [*history.damaged, previous]})
    return history.model_copy(update={"previous": previous, "changes": changes})
