"""What `history`, `diff` and `verify` print."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from modelreview.cli.terminal import note, say, table
from modelreview.core.estimate import Estimate
from modelreview.core.system.hashing import file_sha256
from modelreview.core.wording import PLAIN, counted, decimals_for, figure_text, value_text
from modelreview.report.content.words import shorten
from modelreview.store.files import MANIFEST

if TYPE_CHECKING:
    from modelreview.report.formats.history import HistoryRow
    from modelreview.result.verdict import Change
    from modelreview.runner.diff import Difference
    from modelreview.runner.verify import Verification
    from modelreview.store.runs import StoredRun
    from modelreview.store.signatures import Signature

_FAULTS_SHOWN = 25
_WIDEST_VALUE = 70


def show_history(rows: Sequence[HistoryRow], out: Path) -> None:
    if not rows:
        inner = [path for path in sorted(out.iterdir()) if (path / "index.html").is_file()]
        say(f"There are no runs in {out}." + (f" Did you mean {inner[0]}?" if inner else ""))
        return
    metric = next((row.metric for row in rows if row.metric), PLAIN)
    cells = []
    for row in rows:
        first, *further = row.notes or [""]
        count = "" if row.rows is None else f"{row.rows:,}"
        figure = figure_text(row.figure, metric) if row.metric else ""
        cells.append(
            [row.run, str(row.as_of or "unknown"), row.verdict, row.light or "", row.selected, count, figure, first]
        )
        cells += [[*[""] * 7, remark] for remark in further]
    table(["Run", "As of", "Verdict", "Light", "Model", "Rows", metric.label, "Notes"], cells, numbers={5, 6})


def warn_of_damage(runs: Sequence[StoredRun]) -> None:
    for run in runs:
        if run.damage:
            note(f"The run {run.name} is damaged: {run.damage}", label="Warning:", colour="yellow")


def show_difference(difference: Difference) -> None:
    for label, result in (("From:", difference.before), ("To:  ", difference.after)):
        say(f"{result.folder}, as of {result.as_of}", label=label)
    changed = {area: list(changes) for area, changes in groupby(difference.changes, key=lambda change: change.area)}
    for area, changes in changed.items():
        say()
        table([area.capitalize(), "Before", "After"], [(item.name, *_values(item, difference)) for item in changes])
    same = [area for area in ("spec", "data", "versions", "figures", "findings") if area not in changed]
    if same:
        say()
        say(f"No change in: {', '.join(same)}")


def _values(change: Change, difference: Difference) -> tuple[str, str]:
    before, after = change.before, change.after
    if not isinstance(before, float) and not isinstance(after, float):
        return shorten(before or "-", _WIDEST_VALUE), shorten(after or "-", _WIDEST_VALUE)
    metrics = difference.before.metrics | difference.after.metrics
    name = change.name.removesuffix(" (cv)")
    info = metrics.get(name) or metrics.get(name.rpartition(".")[2], PLAIN)
    numbers = [value for value in (before, after) if isinstance(value, float)]
    decimals = max(decimals_for(Estimate(value), info) for value in numbers)
    while decimals < 8 and len(numbers) == 2 and len({value_text(value, info, decimals) for value in numbers}) == 1:
        decimals += 1
    first, second = (
        value_text(value if isinstance(value, float) else None, info, decimals) for value in (before, after)
    )
    return first, second


def show_verification(verification: Verification) -> None:
    faults = verification.faults
    if faults:
        say(str(verification.folder), label="NOT VERIFIED:", colour="red")
    else:
        say(f"{verification.folder}: every file matches the manifest.", label="Verified:", colour="green")
    for fault in faults[:_FAULTS_SHOWN]:
        say(f"  {fault}")
    if len(faults) > _FAULTS_SHOWN:
        say(f"  and {counted(len(faults) - _FAULTS_SHOWN, 'more difference')}")
    for remark in verification.remarks:
        say(remark)
    if not faults:
        say(f"The manifest's own SHA-256 is {file_sha256(verification.folder / MANIFEST)}.")
        say("A manifest is not a signature: it does not show who made the run, and whoever changes a file can write")
        say("a new one. To rule that out, keep this hash in another place, and compare it.")


def show_signatures(path: Path, signatures: Sequence[Signature], faults: Sequence[str]) -> None:
    if faults:
        say(str(path), label="NOT VERIFIED:", colour="red")
        for fault in faults:
            say(f"  {fault}")
        return
    say(f"{path}: {counted(len(signatures), 'signature')}, and no change since.", label="Verified:", colour="green")
    for signature in signatures:
        when = f", by their own clock at {time:%Y-%m-%d %H:%M %Z}" if (time := signature.claimed_time) else ""
        say(f"  Signed by {signature.signer}{when}")
    say("Whether a certificate has been revoked is not checked, as that needs the network.")
