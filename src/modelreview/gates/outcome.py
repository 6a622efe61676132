"""What the kinds of gate share."""

from typing import Any

from modelreview.result.verdict import GateResult
from modelreview.spec.gates import Gate

_ROUNDING = 1e-12


def outcome(gate: Gate, passed: bool, observed: float, **details: Any) -> GateResult:
    return GateResult(status="pass" if passed else "fail", rule=gate, observed=observed, **details)


def not_computable(gate: Gate, reason: str, **details: Any) -> GateResult:
    """What cannot be shown to hold does not pass."""
    return GateResult(status="fail", rule=gate, observed=None, reason=reason, **details)


def at_most(value: float, limit: float, scale: float = 0) -> bool:
    """Allows for binary rounding, by which 0.80 - 0.78 exceeds 0.02. `scale` is the size of what was subtracted."""
    return value <= limit + _ROUNDING * max(abs(limit), abs(scale))
