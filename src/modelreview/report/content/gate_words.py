"""Gates and the verdict in words. It imports nothing heavy, because the terminal uses it too."""

from collections.abc import Mapping
from dataclasses import replace

from modelreview.core.estimate import Estimate
from modelreview.core.metric_info import MetricInfo
from modelreview.core.wording import (
    PLAIN,
    counted,
    decimals_for,
    decimals_to_tell,
    listing,
)
from modelreview.report.content.words import shorten
from modelreview.result.root import Result
from modelreview.result.verdict import GateResult


def rule_text(gate: GateResult, metrics: Mapping[str, MetricInfo]) -> str:
    return gate.rule.requirement(_info(gate, metrics))


def decimals_of(gate: GateResult, info: MetricInfo) -> int:
    """Enough that what was observed is never rounded onto the other side of the gate's limit."""
    assert gate.observed is not None
    plain = info.percent or info.highest == 1 or not gate.rule.metric
    decimals = (0 if info.percent else 2) if plain else decimals_for(Estimate(gate.observed), info)
    for limit in [*gate.rule.limits, 0, info.highest or 0]:
        decimals = decimals_to_tell(gate.observed, limit, info, decimals, most=12 if limit else decimals + 2)
    return decimals


def observed_text(gate: GateResult, metrics: Mapping[str, MetricInfo], most: int = 1000) -> str:
    """Such as "North: 48%", with at most `most` letters for the place."""
    where = f"{shorten(gate.where, most)}: " if gate.where and not gate.earlier_run else ""
    if gate.observed is None:
        return "not tested" if gate.status == "skipped" else f"{where}no value"
    info = _info(gate, metrics)
    return where + gate.rule.observation(gate.observed, info, decimals_of(gate, info))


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


def _info(gate: GateResult, metrics: Mapping[str, MetricInfo]) -> MetricInfo:
    name = gate.rule.metric or ""
    return metrics.get(name) or replace(PLAIN, label=name)
