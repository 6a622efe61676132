"""What `run` prints at the end."""

from collections.abc import Callable, Sequence

from modelreview.cli.terminal import Colour, note, say, table
from modelreview.core.estimate import Estimate
from modelreview.core.metric_info import MetricInfo
from modelreview.core.wording import decimals_for, interval_text, value_text
from modelreview.report.content.gate_words import gate_text, verdict_text
from modelreview.result.root import Result
from modelreview.store.files import MANIFEST, PREDICTIONS, SPEC

_VERDICTS: dict[str, tuple[str, Colour]] = {
    "pass": ("PASS", "green"),
    "fail": ("FAIL", "red"),
    "none": ("NO VERDICT", "bold"),
}
_SECOND_METRIC = {
    "binary": "average_precision",
    "multiclass": "accuracy",
    "regression": "r2",
    "clustering": "davies_bouldin",
}
_FINDINGS_SHOWN = 8


def show_result(result: Result) -> None:
    say(label=result.title)
    say()
    _show_models(result)
    say()
    _show_verdict(result, say)
    minor = [finding for finding in result.findings if finding.severity != "critical" or finding.waived]
    for finding in minor[:_FINDINGS_SHOWN]:
        kind = "Waived" if finding.waived else finding.severity.capitalize()
        say(f"{finding.headline} [{finding.code}]", label=f"  {kind}:", colour="yellow")
    if len(minor) > _FINDINGS_SHOWN:
        say(f"  and {len(minor) - _FINDINGS_SHOWN} more findings")
    say()
    assert result.folder is not None
    say(str(result.folder), label="Run:")
    for path in sorted(result.folder.iterdir()):
        if path.name not in (MANIFEST, PREDICTIONS, SPEC):
            say(f"  {path}")


def show_failure(result: Result) -> None:
    """For --quiet and --json: a scheduler's log should say why the status was 1."""
    if result.verdict == "fail":
        _show_verdict(result, note)
        note(str(result.folder), label="Run:")


def _show_verdict(result: Result, write: Callable[..., None]) -> None:
    label, colour = _VERDICTS[result.verdict]
    write(verdict_text(result), label=f"{label}:", colour=colour)
    for gate in result.gates:
        if gate.status == "fail":
            write(gate_text(gate, result.metrics), label="  Not met:", colour="red")
        elif gate.status == "skipped":
            write(gate_text(gate, result.metrics), label="  Skipped:", colour="yellow")
    for finding in result.findings:
        if finding.severity == "critical" and not finding.waived:
            write(f"{finding.headline} [{finding.code}]", label="  Critical:", colour="red")


def _show_models(result: Result) -> None:
    metric, models = result.metric, result.models.values()
    info = result.metrics[metric]
    columns: dict[str, list[str]] = {}
    cv = [Estimate(model.cv[metric].value) if metric in model.cv else None for model in models]
    if any(cv):
        columns[f"{info.label}, cv"] = _column(cv, info, intervals=False)
    if any(validation := [model.validation.get(metric) for model in models]):
        columns[f"{info.label}, validation"] = _column(validation, info, intervals=False)
    for name in dict.fromkeys([metric, _SECOND_METRIC[result.task]]):
        if any(test := [model.test.get(name) for model in models]):
            about = result.metrics[name]
            heading = about.label if result.task == "clustering" else f"{about.label}, test"
            columns[heading] = _column(test, about, intervals=True)
    names = [f"{name} (selected)" if name == result.selected else name for name in result.models]
    table(["Model", *columns], list(zip(names, *columns.values(), strict=True)), numbers=range(1, len(columns) + 1))


def _column(figures: Sequence[Estimate | None], info: MetricInfo, *, intervals: bool) -> list[str]:
    """With the same number of decimals all the way down."""
    decimals = max((decimals_for(figure, info) for figure in figures if figure and figure.value is not None), default=0)
    cells = []
    for figure in figures:
        value = value_text(figure.value if figure else None, info, decimals)
        interval = interval_text(figure, info, decimals) if intervals else ""
        cells.append(f"{value} ({interval})" if interval else value)
    return cells
