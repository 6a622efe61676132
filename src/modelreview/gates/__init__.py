"""Requirements on a result, and the verdict that follows from them."""

from modelreview.gates.decline import EarlierRun, Failure
from modelreview.gates.verdict import evaluate_gates, rejudge_gates, verdict_of

__all__ = ["EarlierRun", "Failure", "evaluate_gates", "rejudge_gates", "verdict_of"]
