"""What changed from one run to another."""

import json
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any, Literal

from modelreview.core.names import BASELINE
from modelreview.result.root import Result
from modelreview.result.verdict import Change

Facts = dict[str, str | float | None]
Area = Literal["spec", "data", "versions", "figures", "findings", "verdict"]


def changes_between(before: Result, after: Result, *, every_model: bool = False) -> list[Change]:
    """Figures are the selected model's; with `every_model`, the others' follow as `<model>.<metric>`."""
    readers: dict[Area, Callable[[Result], Facts]] = {
        "verdict": lambda result: {"verdict": result.verdict, "light": result.light, "selected model": result.selected},
        "spec": _spec,
        "data": _data,
        "versions": lambda result: dict(result.record.versions),
        "figures": lambda result: _figures(result, every_model and before.selected == after.selected, every_model),
        "findings": _findings,
    }
    changes = []
    for area, read in readers.items():
        old, new = read(before), read(after)
        changes += [
            Change(area=area, name=name, before=old.get(name), after=new.get(name))
            for name in old | new
            if old.get(name) != new.get(name)
        ]
    return changes


def _spec(result: Result) -> Facts:
    facts: Facts = dict(_settings("", result.record.spec))
    facts |= {f"{name} (SHA-256)": digest[:12] for name, digest in result.record.code.items()}
    files = {name: model.origin.sha256 for name, model in result.models.items()}
    return facts | {f"models.{name}.file (SHA-256)": digest[:12] for name, digest in files.items() if digest}


def _settings(key: str, value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict) and value:
        for name, item in value.items():
            yield from _settings(f"{key}.{name}" if key else name, item)
    elif isinstance(value, list) and any(isinstance(item, dict) for item in value):
        for index, item in enumerate(value):
            yield from _settings(f"{key}[{index}]", item)
    elif value is not None:
        yield key, value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _data(result: Result) -> Facts:
    data = result.data
    facts: Facts = {"rows": f"{data.rows:,}", "target": data.target, "positive class": data.positive}
    facts["rows without a label"] = f"{data.unlabelled:,}"
    facts["classes"] = ", ".join(data.classes) if data.classes else None
    files = Counter(source.role for source in data.sources)
    for source in data.sources:
        facts[f"{source.role if files[source.role] == 1 else source.name} (SHA-256)"] = source.sha256[:12]
    return facts | {f"feature {name}": column.kind for name, column in data.columns.items()}


def _figures(result: Result, same_selection: bool, every_model: bool) -> Facts:
    facts: Facts = {metric: figure.value for metric, figure in result.model.test.items()}
    for name, model in result.models.items():
        if every_model and name != BASELINE and not (same_selection and name == result.selected):
            facts |= {f"{name}.{metric}": figure.value for metric, figure in model.test.items()}
            facts |= {f"{name}.{metric} (cv)": score.value for metric, score in model.cv.items() if not model.test}
    if every_model and not result.model.test:
        facts |= {f"{metric} (cv)": score.value for metric, score in result.model.cv.items()}
    return facts


def _findings(result: Result) -> Facts:
    """A column at a time, so that a finding does not seem to have gone when it has spread to another column."""
    facts: Facts = {}
    for finding in result.findings:
        state = "waived" if finding.waived else finding.severity
        for about in finding.columns or [finding.model or ""]:
            facts.setdefault(f"{finding.code} ({about})" if about else finding.code, state)
    return facts
