"""Rows that are unlike their reference, or the same as last time."""

from collections import defaultdict
from itertools import accumulate

from modelreview.analysis.checks.check import (
    Check,
    Evidence,
    Found,
    NotApplicable,
    Observed,
    Reports,
    Untested,
    require,
)
from modelreview.analysis.drift.shift import LARGE, MODERATE
from modelreview.core.names import MISSING
from modelreview.core.wording import counted, listing, rate_text, value_text
from modelreview.result.drift import Drift

_FEWEST_IN_A_REFERENCE = 50


def _movement(name: str, moved: Drift) -> str:
    before, now, gaps = moved.mean_reference, moved.mean_current, (moved.missing_reference, moved.missing_current)
    if rate := moved.rate:
        way = "up" if rate.current > rate.reference else "down"
        return f"{name} is '{rate.label}' in {rate_text(rate.current)} of rows, {way} from {rate_text(rate.reference)}"
    what = "has shifted"
    if moved.scope == "outside":
        what = f"is outside its earlier range in {rate_text(moved.outside_share)} of rows"
    elif moved.scope == "new":
        what = f"has a new category in {rate_text(moved.new_category_share)} of rows"
    elif abs(gaps[0] - gaps[1]) >= 0.1:
        what = f"went from {rate_text(gaps[0])} to {rate_text(gaps[1])} missing"
    elif before is not None and _moved_both_ways(moved):
        what = "has changed in its spread"
    elif before is not None and now is not None and value_text(before) != value_text(now):
        what = f"{'rose' if now > before else 'fell'} from a mean of {value_text(before)} to {value_text(now)}"
    return f"{name} {what} (PSI {value_text(moved.psi or 0)})"


def _moved_both_ways(moved: Drift) -> bool:
    """The two cumulative shares cross, so the means may be the same."""
    bins = [each for each in moved.bins if each.label != MISSING]
    gaps = list(accumulate((each.current - each.reference for each in bins), initial=0.0))
    lesser, greater = sorted((max(gaps), -min(gaps)))
    return lesser > greater / 2


@Check(
    "drift",
    "warning",
    title="The data is like its reference",
    criterion="a PSI of 0.1 or a changed rate of the outcome, beyond chance",
    detection=(
        f"A column's population stability index (PSI) reaches {MODERATE} (a note) or {LARGE} (a warning) and is more "
        "than sampling noise could give, or the column has become empty. A shift in the target, or in an outcome's "
        "rate, is always a warning, and one in another model's score is a note. So that no shift goes unseen, a "
        f"reference that lacks an input, or has under {_FEWEST_IN_A_REFERENCE} rows, is a warning too."
    ),
    why="A model that meets rows unlike those it was built on may do worse, often before any labels show it.",
    remedy="Find out whether the population or the data feed has changed. Mend the feed, or retrain.",
    evidence="drift",
)
def drift(e: Evidence) -> Reports:
    require(e.drift, "there is no reference, and no training rows to compare with")
    yield from _coverage(e)
    against = "the reference" if e.spec.reference else "the training rows"
    waived = (e.spec.waive["drift"].columns or []) if "drift" in e.spec.waive else []
    alike = defaultdict(list)  # a finding is waived whole, so waived columns stand apart
    for name in sorted(e.drift, key=lambda name: -(e.drift[name].psi or 0)):
        if (moved := e.drift[name]).has_moved:
            alike[moved.model not in (None, e.selected), name in waived, moved.status].append(name)
    for (of_a_rival, _, status), names in alike.items():
        if status == "not_testable":
            headline = f"No values are left in {listing(names, 5)}."
            message = f"{against.capitalize()} had values in {listing(names, 11)}, and these rows have none."
        else:
            headline = (
                f"The values of {listing(names, 4)} have moved {'far' if status == 'large' else 'away'} from {against}."
            )
            message = f"Against {against}: {listing((_movement(name, e.drift[name]) for name in names), 6)}."
        is_slight = status == "moderate" and all(e.drift[name].role != "target" for name in names)
        yield Found(
            severity="info" if of_a_rival or is_slight else "warning",
            headline=headline,
            message=message,
            columns=names,
            row=names[0],
        )


def _coverage(e: Evidence) -> Reports:
    psi = {name: found.psi for name, found in e.drift.items() if found.psi is not None}
    moved = sum(found.has_moved for found in e.drift.values())
    if psi:
        most = max(psi, key=psi.__getitem__)
        yield Observed(
            f"Of {counted(len(psi), 'column')} compared, {moved or 'none'} moved. "
            f"The highest PSI is {value_text(psi[most], decimals=3)}, in {most}."
        )
    else:
        yield Untested("No column could be compared.")
    if psi and (reference := e.dataset.reference) and reference.records < _FEWEST_IN_A_REFERENCE:
        few = (
            f"The reference has only {counted(reference.records, 'row')}, so even a large shift could pass for chance."
        )
        yield Untested(few, "The reference is too small to show drift.")
    by_reason = defaultdict(list)
    for name, found in e.drift.items():
        if not found.became_empty and (found.untested or found.missing_reference == 1 > found.missing_current + 0.5):
            by_reason[found.reason].append(name)
    for reason, names in by_reason.items():
        yield Untested(f"Drift in {listing(names)} could not be tested, as {reason}.")
    # Against training rows a gap in the evidence is no one's fault; a stated reference was meant to cover the model.
    lacking = [
        name for name, d in e.drift.items() if d.untested and not d.became_empty and d.model in (None, e.selected)
    ]
    if lacking and e.spec.reference:
        yield Found(
            headline=f"Drift in {listing(lacking, 4)} could not be tested.",
            message=" ".join(f"For {name}, {e.drift[name].reason}." for name in lacking[:6]),
            columns=lacking,
            row=lacking[0],
        )


@Check(
    "stale-data",
    "warning",
    title="The data is not that of an earlier review",
    criterion="the data is that of an earlier date",
    detection="The data is the same as in a run for an earlier date.",
    why="A feed that has stopped gives the same good figures every time, while the model may be failing.",
    remedy="Check that the file or the query holds the rows for this date.",
    evidence="history",
)
def stale_data(e: Evidence) -> Reports:
    """The runner knows the earlier runs, and gives this check its outcome."""
    raise NotApplicable("there is no earlier review")
