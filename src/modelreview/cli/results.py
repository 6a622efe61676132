"""What `run` prints at the end."""

from collections.abc import Callable, Sequence

from modelreview.cli.terminal import Colour, note, say, table
from modelreview.core.estimate import Estimate
from modelreview.core.metric_info import MetricInfo
from modelreview.core.names import Light
from modelreview.core.wording import counted, decimals_for, interval_text, value_text
from modelreview.report.content.gate_words import gate_notes, history_notes, verdict_text
from modelreview.result.findings import Finding
from modelreview.result.root import Result
from modelreview.store.files import MANIFEST, PREDICTIONS, SPEC

_VERDICTS = {"pass": "PASS", "fail": "FAIL", "none": "NO VERDICT"}
_COLOURS: dict[Light, Colour] = {"red": "red", "amber": "yellow", "green": "green", "grey": "bold"}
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
    _show_findings([item for item in result.findings if item.waived or item.severity == "info"], say)
    say()
    assert result.folder is not None
    say(str(result.folder), label="Run:")
    for path in sorted(result.folder.iterdir()):
        if path.name not in (MANIFEST, PREDICTIONS, SPEC):
            say(f"  {path}")


def show_trouble(result: Result) -> None:
    """For --quiet and --json: a scheduler's log should say why the light is red or amber."""
    if result.light in ("red", "amber"):
        _show_verdict(result, note)
        note(str(result.folder), label="Run:")


def _show_verdict(result: Result, write: Callable[..., None]) -> None:
    write(verdict_text(result), label=f"{_VERDICTS[result.verdict]} ({result.light}):", colour=_COLOURS[result.light])
    for standing, text in gate_notes(result.gates, result.metrics):
        write(text, label=f"  {standing}:", colour="red" if standing == "Not met" else "yellow")
    _show_findings([item for item in result.findings if not item.waived and item.severity != "info"], write)
    for text in history_notes(result):
        write(text, label="  Note:", colour="yellow")


def _show_findings(findings: Sequence[Finding], write: Callable[..., None]) -> None:
    for finding in findings[:_FINDINGS_SHOWN]:
        kind = "Waived" if finding.waived else finding.severity.capitalize()
        colour = "red" if kind == "Critical" else "yellow"
        write(f"{finding.headline} [{finding.code}]", label=f"  {kind}:", colour=colour)
    if len(findings) > _FINDINGS_SHOWN:
        write(f"  and {counted(len(findings) - _FINDINGS_SHOWN, 'more finding')}")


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
