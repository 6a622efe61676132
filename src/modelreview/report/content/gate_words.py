"""Gates and the verdict in words. It imports nothing heavy, because the terminal uses it too."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from modelreview.core.estimate import Estimate
from modelreview.core.metric_info import MetricInfo
from modelreview.core.names import BASELINE, CROSSED
from modelreview.core.wording import (
    PLAIN,
    counted,
    decimals_for,
    decimals_to_tell,
    difference_text,
    in_points,
    listing,
    stated_text,
    value_text,
)
from modelreview.result.root import Result
from modelreview.result.verdict import GateResult

_LIMITS = ("min", "max", "max_gap", "max_decline")


def rule_text(gate: GateResult, metrics: Mapping[str, MetricInfo]) -> str:
    """Such as "Recall is at least 60% in each region"."""
    rule = gate.rule
    if rule.get("drift"):
        return f"No input or score has drifted beyond a stability index of {stated_text(rule['max'])}"
    info = _info(rule, metrics)
    clauses = []
    bounds = [
        f"{words} {stated_text(rule[key], info)}"
        for key, words in (("min", "at least"), ("max", "at most"))
        if rule.get(key) is not None
    ]
    if bounds:
        size = " in size" if info.better == "zero" else ""
        each = f" in each {_columns(rule['each'])}" if rule.get("each") else ""
        confident = ", with 95% confidence" if rule.get("confident") else ""
        clauses.append(f"is {' and '.join(bounds)}{size}{each}{confident}")
    if rule.get("beats"):
        rival = "the baseline" if rule["beats"] == BASELINE else rule["beats"]
        clauses.append(f"beats {rival} by more than chance")
    if rule.get("max_gap") is not None:
        clauses.append(f"differs by at most {_points(rule['max_gap'], info)} across {_columns(rule['between'])}")
    if rule.get("max_decline") is not None:
        since = "the first review" if rule.get("since") == "first" else "the last passing review"
        clauses.append(f"is at most {_points(rule['max_decline'], info)} worse than in {since}")
    return f"{info.label} {' and '.join(clauses)}"


def observed_text(gate: GateResult, metrics: Mapping[str, MetricInfo]) -> str:
    """Such as "North: 48%". It is never rounded onto the other side of the gate's limit."""
    rule, value = gate.rule, gate.observed
    if value is None:
        where = f"{gate.where}: " if gate.where and rule.get("max_decline") is None else ""
        return "not tested" if gate.status == "skipped" else f"{where}no value"
    info = PLAIN if rule.get("drift") else _info(rule, metrics)
    if rule.get("drift"):
        decimals = 2
    elif info.percent or info.highest == 1:
        decimals = 0 if info.percent else 2
    else:
        decimals = decimals_for(Estimate(value), info)
    for limit in [rule[key] for key in _LIMITS if rule.get(key) is not None] + [0, info.highest or 0]:
        decimals = decimals_to_tell(value, limit, info, decimals, most=12 if limit else decimals + 2)
    if rule.get("max_decline") is not None:
        moved = difference_text(abs(value), info, decimals)
        return "no change" if value == 0 else f"{'worse' if value > 0 else 'better'} by {moved}"
    if rule.get("beats"):
        return f"{'behind' if value < 0 else 'ahead'} by {difference_text(abs(value), info, decimals)}"
    if rule.get("max_gap") is not None:
        text = difference_text(value, info, decimals)
    else:
        text = value_text(value, info, decimals)
    if rule.get("confident"):
        text = f"{text} at worst"
    return f"{gate.where}: {text}" if gate.where else text


def gate_text(gate: GateResult, metrics: Mapping[str, MetricInfo]) -> str:
    """The rule, what was observed and any reason, on one line."""
    others = [name for name in gate.failing if name != gate.where]
    also = f"also {listing(others, 4)}" if others else None
    observed = "; ".join(part for part in (observed_text(gate, metrics), gate.reason, also) if part)
    return f"{rule_text(gate, metrics)} ({observed.removesuffix('.')})"


def verdict_text(result: Result) -> str:
    """Such as "Fails 1 of 4 requirements"."""
    tested = [gate for gate in result.gates if gate.status != "skipped"]
    failed = sum(gate.status == "fail" for gate in tested)
    if failed:
        return (
            "Fails its requirement" if len(result.gates) == 1 else f"Fails {failed} of {len(result.gates)} requirements"
        )
    if result.verdict == "fail":
        return "Fails on a critical finding"
    if not tested:
        return "No requirement could be tested yet" if result.gates else "No requirements were set"
    if len(tested) < len(result.gates):
        return f"Meets the {counted(len(tested), 'requirement')} that could be tested"
    return {1: "Meets its requirement", 2: "Meets both requirements"}.get(
        len(tested), f"Meets all {len(tested)} requirements"
    )


def sliced_by(gate: GateResult) -> str:
    """The name of the slices that a gate tests; empty for any other gate."""
    columns = gate.rule.get("each") or gate.rule.get("between") or []
    return columns if isinstance(columns, str) else CROSSED.join(columns)


def _info(rule: Mapping[str, Any], metrics: Mapping[str, MetricInfo]) -> MetricInfo:
    return metrics.get(rule["metric"]) or replace(PLAIN, label=rule["metric"])


def _columns(stated: str | list[str]) -> str:
    return stated if isinstance(stated, str) else " and ".join(stated)


def _points(limit: float, info: MetricInfo) -> str:
    return in_points(stated_text(limit, info))
