"""A spec's runs, for the `history` command and index.html. It must stay light: no NumPy, no Polars."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from modelreview.core.errors import InputError, Problem
from modelreview.core.metric_info import MetricInfo
from modelreview.core.wording import listing
from modelreview.report.content.gate_words import gate_notes
from modelreview.report.formats.history import HistoryRow
from modelreview.result.verdict import GateResult
from modelreview.store.files import RESULT
from modelreview.store.runs import StoredRun, is_run, list_runs
from modelreview.store.summary import Summary


def read_history(out: Path) -> list[StoredRun]:
    """Oldest first."""
    if not out.is_dir():
        raise InputError(Problem(f"{out} is not a folder. Give the folder that holds a spec's runs: reports/<spec>."))
    if is_run(out):
        raise InputError(Problem(f"{out} is one run. Give the folder that holds it: {out.resolve().parent}"))
    return list_runs(out)


def find_run(path: Path) -> Path:
    """The run folder that a user means by `path`."""
    if path.name == RESULT and path.is_file():
        return path.parent
    if is_run(path):
        return path
    if not path.is_dir():
        raise InputError(Problem(f"{path} is not a folder. Give a run's folder: reports/<spec>/<time stamp>."))
    if runs := list_runs(path):
        raise InputError(Problem(f"{path} holds runs. Name one of them; the latest is {path / runs[-1].name}"))
    raise InputError(Problem(f"{path} is not a run: it has no {RESULT}. Runs are in reports/<spec>/<time stamp>."))


def history_rows(runs: Sequence[StoredRun]) -> list[HistoryRow]:
    """Every row gives the latest run's metric, so that a column is about one thing."""
    latest = next((run.summary for run in reversed(runs) if run.summary), None)
    standing = {run.identity.as_of: run.name for run in runs if run.identity}
    return [_row(run, latest, superseded=run.name not in standing.values()) for run in runs]


def _row(run: StoredRun, latest: Summary | None, *, superseded: bool) -> HistoryRow:
    summary = run.summary
    if summary is None or latest is None:
        as_of = run.identity.as_of if run.identity else None
        return HistoryRow(run.name, as_of, "damaged", notes=[f"Damaged: {run.damage}"])
    notes = reasons_for_light(summary)
    if apart := summary.identity.differs_from(latest.identity):
        notes.append(f"Not comparable with the latest run: {apart}")
    if run.lost:
        notes.append(f"Damaged: it has lost {listing(run.lost)}")
    if superseded:
        notes.append("Superseded by a later run for the same date")
    return HistoryRow(
        run=run.name,
        as_of=summary.as_of,
        verdict=summary.verdict,
        light=summary.light,
        title=summary.title,
        selected=summary.selected,
        rows=summary.data.rows,
        metric=MetricInfo(**latest.metrics[latest.metric]),
        figure=summary.figures.get(latest.metric),
        comparable=not apart,
        notes=notes,
        files=run.files,
    )


def reasons_for_light(summary: Summary) -> list[str]:
    """The weightiest first."""
    unsettled = [gate for gate in summary.gates if gate["status"] != "pass" or gate.get("warned") or not gate["firm"]]
    gates = [GateResult.model_validate(gate) for gate in unsettled]
    metrics = {name: MetricInfo(**summary.metrics[name]) for gate in gates if (name := gate.rule.metric)}
    notes = [(standing == "Not met", f"{standing}: {text}") for standing, text in gate_notes(gates, metrics)]
    notes += [
        (finding.severity == "critical", f"{finding.severity.capitalize()}: {finding.headline}")
        for finding in summary.findings
        if finding.severity != "info" and not finding.waived
    ]
    return [text for _, text in sorted(notes, key=lambda note: not note[0])]


def history_records(runs: Sequence[StoredRun], out: Path) -> list[dict[str, Any]]:
    """What `history --json` prints."""
    latest = next((run.identity for run in reversed(runs) if run.summary), None)
    records = []
    for run in runs:
        identity, summary = run.identity, run.summary
        records.append(
            {
                "run": run.name,
                "path": str(out / run.name),
                "as_of": identity and identity.as_of.isoformat(),
                "created": identity and identity.created.isoformat(),
                "verdict": summary and summary.verdict,
                "light": summary and summary.light,
                "selected": summary and summary.selected,
                "rows": summary and summary.data.rows,
                "metric": summary and summary.metric,
                "test": {name: vars(figure) for name, figure in summary.figures.items()} if summary else {},
                "not_comparable": identity.differs_from(latest) if identity and latest else None,
                "damaged": run.damage,
                "lost_files": list(run.lost),
            }
        )
    return records
