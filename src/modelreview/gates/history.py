"""Which earlier runs count, and what they tell of this run's gates and data."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from math import isclose

from modelreview.core.estimate import Estimate
from modelreview.result.root import Result
from modelreview.result.verdict import Loosening
from modelreview.spec.gates import Gate


@dataclass(frozen=True)
class EarlierRun:
    """A run with the same target and positive class, or a damaged one that may be such a run."""

    name: str
    as_of: date | None  # None when the damage hides it
    failed: bool = False
    figures: Mapping[str, Estimate] = field(default_factory=dict)
    damage: str | None = None
    gates: Sequence[Gate] = ()
    unlabelled: int = 0
    hashes: frozenset[str] = frozenset()  # see `evidence_of`


def standing(earlier: Sequence[EarlierRun], result: Result) -> list[EarlierRun]:
    """Oldest first. The latest run for a date supersedes the others, as this one does for its own date."""
    latest = {run.as_of: run for run in earlier}
    runs = [run for run in earlier if run.as_of is None or (latest[run.as_of] is run and run.as_of != result.as_of)]
    if runs or result.as_of != result.record.created.astimezone().date():
        return runs
    # Batches that are reviewed on one day, with no date stated, are a history too; one that lacked labels is redone.
    return [run for run in earlier if run.unlabelled <= result.data.unlabelled]


def loosenings(before: Sequence[Gate], after: Sequence[Gate]) -> list[Loosening]:
    """Each gate that is gone, or asks less than it did."""
    return [
        Loosening(before=gate, after=next((other for other in after if other.topic == gate.topic), None))
        for gate in before
        if not any(other.implies(gate) for other in after)
    ]


def evidence_of(sources: Iterable[tuple[str, str]]) -> frozenset[str]:
    """From roles and hashes, those of the files that a new review should bring anew."""
    return frozenset(digest for role, digest in sources if role in ("data", "test", "labels"))


def repeated_review(result: Result, earlier: Sequence[EarlierRun]) -> date | None:
    """The date of an earlier review of the same data. A file that was only saved again is known by its figures."""
    hashes = evidence_of((source.role, source.sha256) for source in result.data.sources)
    return next((run.as_of for run in earlier if run.hashes == hashes or _same_figures(run, result)), None)


def _same_figures(run: EarlierRun, result: Result) -> bool:
    """Figures of labels can be equal by chance; those of scores and errors cannot."""
    names = {"log_loss", "average_precision", "rmse"} & run.figures.keys() & result.model.test.keys()
    pairs = [(result.model.test[name].value, run.figures[name].value) for name in names]
    known = [(now, then) for now, then in pairs if now and then and now != 1]
    return bool(known) and all(isclose(now, then, rel_tol=1e-10) for now, then in known)
