"""What a result of format 1 lacks, worked out from what it holds: whether each gate was firm, and the light."""

from math import hypot
from typing import Any

import msgspec
from msgspec import Raw, Struct

from modelreview.core.estimate import Estimate
from modelreview.core.light import light_of
from modelreview.core.names import CROSSED, Light, Verdict

Mapping = dict[str, Any]
# Format 1 let any gate state these at their defaults.
_DEFAULTS = {"confident": False, "since": "last_pass"}


class _Model(Struct):
    """Left unread until a gate needs it."""

    test: Raw = Raw(b"{}")
    slices: Raw = Raw(b"{}")
    slice_summary: Raw = Raw(b"{}")


class _Held(Struct):
    selected: str
    verdict: Verdict
    metrics: dict[str, Mapping]
    models: dict[str, _Model]
    gates: list[Mapping] = []
    findings: list[Mapping] = []
    history: Raw = Raw(b"{}")


def gates_and_light(result_json: bytes) -> tuple[list[Mapping], Light]:
    held = msgspec.json.decode(result_json, type=_Held)
    try:
        gates = [gate | {"rule": _rule(gate["rule"]), "firm": _firm(gate, held)} for gate in held.gates]
        severities = {finding["severity"] for finding in held.findings if finding.get("waived") is None}
    except (KeyError, TypeError) as error:
        raise ValueError(f"a gate or a finding is incomplete: {error}") from error
    return gates, light_of(held.verdict, severities, settled=all(gate["firm"] for gate in gates))


def _rule(rule: Mapping) -> Mapping:
    stated = {key: value for key, value in rule.items() if key not in _DEFAULTS or value != _DEFAULTS[key]}
    return {"since": "last_pass"} | stated if "max_decline" in rule else stated


def _firm(gate: Mapping, held: _Held) -> bool:
    rule, passed = gate["rule"], gate["status"] == "pass"
    if gate["observed"] is None or (passed and gate.get("skipped_slices")):
        return False
    if "drift" in rule or "beats" in rule:
        return not gate.get("reason") if "drift" in rule else passed
    limits = [rule[key] for key in ("min", "max", "max_gap", "max_decline") if key in rule]
    if held.metrics[rule["metric"]]["better"] == "zero" and rule.keys() & {"min", "max"}:
        limits += [-limit for limit in limits]
    clear = [
        figure.low is not None and figure.high is not None and not any(figure.low < x < figure.high for x in limits)
        for figure in _figures(gate, held)
    ]
    return all(clear) if passed else any(clear)


def _figures(gate: Mapping, held: _Held) -> list[Estimate]:
    """Those that the gate set against its limits."""
    rule, model, read = gate["rule"], held.models[held.selected], msgspec.json.decode
    metric, columns = rule["metric"], rule.get("each") or rule.get("between") or []
    slicing = columns if isinstance(columns, str) else CROSSED.join(columns)
    if "between" in rule:
        return [Estimate(**read(model.slice_summary)[slicing]["gaps"][metric]["figure"])]
    if "each" in rule:
        slices = read(model.slices)[slicing]
        return [Estimate(**slices[name]["metrics"][metric]) for name in gate.get("failing") or slices]
    now = Estimate(**read(model.test)[metric])
    if "max_decline" not in rule:
        return [now]
    marks = (run["figures"][metric] for run in read(held.history)["runs"] if run["run"] == gate["earlier_run"])
    then = Estimate(**next(marks, {"value": None}))
    if now.low is None or now.high is None or then.low is None or then.high is None:
        return [Estimate(gate["observed"])]
    reach = hypot(now.high - now.low, then.high - then.low) / 2
    return [Estimate(gate["observed"], gate["observed"] - reach, gate["observed"] + reach)]
