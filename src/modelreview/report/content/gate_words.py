"""Gates and the verdict in words. It imports nothing heavy, because the terminal uses it too."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple, replace
from math import isfinite
from typing import Literal

from modelreview.core.estimate import Estimate
from modelreview.core.metric_info import MetricInfo
from modelreview.core.wording import (
    PLAIN,
    counted,
    date_text,
    decimals_for,
    decimals_to_tell,
    listing,
    stated_text,
)
from modelreview.report.content.words import shorten
from modelreview.result.root import Result
from modelreview.result.verdict import GateResult
from modelreview.spec.gates import DriftGate, Gate

Standing = Literal["Met", "Not firm", "Near its limit", "Skipped", "Not met"]


def rule_text(gate: GateResult, metrics: Mapping[str, MetricInfo]) -> str:
    return gate.rule.requirement(_info(gate.rule, metrics))


def decimals_of(gate: GateResult, info: MetricInfo) -> int:
    """Enough that what was observed is never rounded onto the other side of the gate's limit."""
    assert gate.observed is not None
    plain = info.percent or info.highest == 1 or not gate.rule.metric
    decimals = (0 if info.percent else 2) if plain else decimals_for(Estimate(gate.observed), info)
    limits = (*astuple(gate.rule.limits), *astuple(gate.rule.warning_limits(info)))
    for limit in [*filter(isfinite, limits), 0, info.highest or 0]:
        decimals = decimals_to_tell(gate.observed, limit, info, decimals, most=12 if limit else decimals + 2)
    return decimals


def observed_text(gate: GateResult, metrics: Mapping[str, MetricInfo], most: int = 1000) -> str:
    """Such as "North: 48%", with at most `most` letters for the place."""
    where = f"{shorten(gate.where, most)}: " if gate.where and not gate.earlier_run else ""
    if gate.observed is None:
        return "not tested" if gate.status == "skipped" else f"{where}no value"
    info = _info(gate.rule, metrics)
    return where + gate.rule.observation(gate.observed, info, decimals_of(gate, info))


def standing_of(gate: GateResult) -> Standing:
    if gate.status != "pass":
        return "Not met" if gate.status == "fail" else "Skipped"
    return "Near its limit" if gate.warned else "Met" if gate.firm else "Not firm"


def doubt_text(gate: GateResult, metrics: Mapping[str, MetricInfo], noun: str = "rows") -> str | None:
    """Why a gate that was tested is not settled, and what would settle it."""
    if gate.observed is None or (gate.firm and not gate.warned):
        return None
    info, clauses = _info(gate.rule, metrics), []
    if gate.warned:
        limits = gate.rule.warning_limits(info)
        past = limits.low if gate.observed < limits.low or not isfinite(limits.high) else limits.high
        clauses.append(f"past the warning limit of {stated_text(past, info)}")
    if gate.untested and gate.status == "pass":
        clauses.append(f"not tested: {listing(gate.untested)}")
    if not gate.firm and (gate.doubtful or gate.rows_to_settle or not clauses):
        places = [shorten(name, 30) for name in gate.doubtful if gate.doubtful != [gate.where]]
        chance = "chance could change this" if gate.low != gate.high else "not shown to be beyond chance"
        clauses.append(chance + f" for {listing(places, 3)}" * bool(places))
        if gate.rows_to_settle:
            clauses.append(f"about {gate.rows_to_settle:,} test {noun} would settle it")
    return "; ".join(clauses)


def gate_text(gate: GateResult, metrics: Mapping[str, MetricInfo]) -> str:
    """The rule, what was observed, and any reason or doubt, on one line."""
    others = [name for name in gate.failing if name != gate.where]
    also = f"also {listing(others, 4)}" if others else None
    parts = (observed_text(gate, metrics), gate.reason, also, doubt_text(gate, metrics))
    return f"{rule_text(gate, metrics)} ({'; '.join(part.removesuffix('.') for part in parts if part)})"


def concern_text(gate: GateResult, metrics: Mapping[str, MetricInfo]) -> str:
    """What happened, where `gate_text` would begin with a requirement that did not hold."""
    if gate.status != "fail" or gate.observed is None or not isinstance(gate.rule, DriftGate):
        return gate_text(gate, metrics)
    seen = gate.rule.observation(gate.observed, PLAIN, decimals_of(gate, PLAIN))
    doubt = "".join(f"; {part}" for part in (gate.reason, doubt_text(gate, metrics)) if part)
    moved = listing((shorten(name, 40) for name in gate.failing), 4)
    return f"Drift in {moved} (stability index up to {seen}, where {stated_text(gate.rule.max)} is allowed{doubt})"


def gate_notes(gates: Sequence[GateResult], metrics: Mapping[str, MetricInfo]) -> list[tuple[Standing, str]]:
    """Each gate that keeps the light from green, the failed ones first."""
    ranked = sorted(gates, key=lambda gate: gate.status != "fail")
    return [(standing_of(gate), concern_text(gate, metrics)) for gate in ranked if gate.needs_attention]


def history_notes(result: Result) -> list[str]:
    """Whole sentences on limits that have moved."""
    notes = []
    for change in result.history.loosened:
        before = change.before.requirement(_info(change.before, result.metrics))
        what = "A limit was loosened" if change.after else "A requirement was dropped"
        notes.append(f"{what} since the previous review, which asked: {before}.")
    if day := result.history.passed_loosely:
        notes.append(f"The previous review, of {date_text(day)}, had a looser limit, so it does not count as a pass.")
    keys = [change.name.split(".") for change in result.history.changes if change.area == "spec"]
    if any(gate.earlier_run for gate in result.gates) and any("threshold" in (key[0], *key[2:3]) for key in keys):
        notes.append("The threshold was changed since the previous review, and figures of labels move with it.")
    return notes


def verdict_text(result: Result) -> str:
    """Such as "Fails 1 of 4 requirements"."""
    tested = [gate for gate in result.gates if gate.status != "skipped"]
    failed = sum(gate.status == "fail" for gate in tested)
    if (
        result.data.waiting
        and len(tested) < len(result.gates)
        and result.verdict != "fail"
        and not any(gate.rule.metric for gate in tested)
    ):
        return "Waiting for outcomes"
    if failed and not result.data.rows and all(gate.rule.metric for gate in tested if gate.status == "fail"):
        return "Cannot pass yet: waiting for outcomes"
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
    met = {1: "its requirement", 2: "both requirements"}.get(len(tested), f"all {len(tested)} requirements")
    return f"Meets {met}" + ", with reservations" * (result.light == "amber")


def _info(rule: Gate, metrics: Mapping[str, MetricInfo]) -> MetricInfo:
    name = rule.metric or ""
    return metrics.get(name) or replace(PLAIN, label=name)
