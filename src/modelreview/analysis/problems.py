"""What the spec asks of the analysis that this data cannot give."""

from modelreview.analysis.backtest.grading import grade_problems
from modelreview.analysis.fairness import fairness_problems
from modelreview.analysis.slices.slicing import slice_problems
from modelreview.core.dataset import Dataset
from modelreview.core.errors import Problem
from modelreview.spec.gates import BacktestGate
from modelreview.spec.metric_rules import thresholds
from modelreview.spec.protocol import ThresholdRule
from modelreview.spec.root import Spec


def analysis_problems(spec: Spec, dataset: Dataset) -> list[Problem]:
    problems = [*slice_problems(spec, dataset), *grade_problems(spec, dataset), *fairness_problems(spec, dataset)]
    message = "this tests probabilities of two classes. For amounts, gate the metric actual_to_expected."
    backtests = [at for at, gate in enumerate(spec.gates) if isinstance(gate, BacktestGate)]
    problems += [Problem(message, ("gates", at, "backtest")) for at in backtests if dataset.task != "binary"]
    message = "a budget may end inside a row, and these stand for too many records to list one by one. Give a number."
    budgets = [key for key, rule in thresholds(spec) if isinstance(rule, ThresholdRule) and rule.top]
    problems += [Problem(message, key) for key in budgets if dataset.count is not None]
    gives_probabilities = any(not model.prediction and not model.score for model in spec.models.values())
    if spec.diagnostics.decision_curve and (dataset.task != "binary" or not gives_probabilities):
        message = "a decision curve needs probabilities of two classes. Give the model's 'probability', or remove this."
        problems.append(Problem(message, ("diagnostics", "decision_curve")))
    return problems
