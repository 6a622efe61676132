"""Rows that are unlike their reference."""

from collections.abc import Iterator

from modelreview.analysis.checks.check import Check, Evidence, Found, NotApplicable, Reports, require
from modelreview.analysis.drift.shift import LARGE, MODERATE
from modelreview.core.wording import listing, rate_text, value_text
from modelreview.result.drift import Drift


def _movement(name: str, moved: Drift) -> str:
    before, now, gaps = moved.mean_reference, moved.mean_current, (moved.missing_reference, moved.missing_current)
    what = "has shifted"
    if abs(gaps[0] - gaps[1]) >= 0.1:
        what = f"went from {rate_text(gaps[0])} to {rate_text(gaps[1])} missing"
    elif before is not None and now is not None and value_text(before) != value_text(now):
        what = f"{'rose' if now > before else 'fell'} from a mean of {value_text(before)} to {value_text(now)}"
    return f"{name} {what} (PSI {value_text(moved.psi or 0)})"


@Check(
    "drift",
    "warning",
    title="The data is like its reference",
    detection=(
        f"A column's population stability index (PSI) reaches {MODERATE} (a note) or {LARGE} (a warning) and is more "
        "than sampling noise could give, or the column has become empty. A shift in the target is always a warning."
    ),
    why="A model that meets rows unlike those it was built on may do worse, often before any labels show it.",
    remedy="Find out whether the population or the data feed has changed. Mend the feed, or retrain.",
    evidence="drift",
)
def drift(e: Evidence) -> Iterator[Found]:
    require(e.drift, "there is no reference, and no training rows to compare with")
    against = "the reference" if e.spec.reference else "the training rows"
    moved = sorted(e.drift, key=lambda name: -(e.drift[name].psi or 0))
    waived = (e.spec.waive["drift"].columns or []) if "drift" in e.spec.waive else []
    for names in ([name for name in moved if name not in waived], [name for name in moved if name in waived]):
        if empty := [name for name in names if e.drift[name].became_empty]:
            message = f"{against.capitalize()} had values in {listing(empty, 11)}, and these rows have none."
            yield Found(headline=f"No values are left in {listing(empty, 5)}.", message=message, columns=empty)
        for status, degree in (("large", "far from"), ("moderate", "away from")):
            if shifted := [name for name in names if e.drift[name].status == status]:
                sizes = [_movement(name, e.drift[name]) for name in shifted]
                yield Found(
                    severity="warning" if status == "large" or e.spec.data.target in shifted else "info",
                    headline=f"The values of {listing(shifted, 4)} have moved {degree} {against}.",
                    message=f"Against {against}: {listing(sizes, 6)}.",
                    columns=shifted,
                )


@Check(
    "stale-data",
    "warning",
    title="The data is not that of an earlier review",
    detection="The data is the same as in a run for an earlier date.",
    why="A feed that has stopped gives the same good figures every time, while the model may be failing.",
    remedy="Check that the file or the query holds the rows for this date.",
    evidence="history",
)
def stale_data(e: Evidence) -> Reports:
    """The runner knows the earlier runs, and gives this check its outcome."""
    raise NotApplicable("there is no earlier review")
