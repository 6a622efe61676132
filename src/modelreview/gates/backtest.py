"""The gate on whether there were more events than the probabilities expected."""

from modelreview.gates.judging import not_computable
from modelreview.result.root import Result
from modelreview.result.verdict import GateResult
from modelreview.spec.gates import BacktestGate


def backtest_gate(gate: BacktestGate, result: Result) -> GateResult:
    return not_computable(gate, "the selected model gives no probabilities of two classes")
