"""The gate on whether there were more events than the probabilities expected."""

from modelreview.core.estimate import Estimate
from modelreview.core.limits import SMALLEST_SHOWN
from modelreview.core.wording import count_text, counted
from modelreview.gates.judging import OVERALL, Observed, judged, not_computable
from modelreview.result.root import Result
from modelreview.result.verdict import GateResult
from modelreview.spec.gates import BacktestGate


def backtest_gate(gate: BacktestGate, result: Result) -> GateResult:
    """A grade that is too thin for the test to have power is also tested with its neighbours, or else all together."""
    model = result.model
    if model.backtest is None or (overall := model.backtest.overall).p_value is None:
        return not_computable(gate, "the selected model gives no probabilities of two classes")
    tested = {OVERALL: overall, **model.grades, **model.backtest.pools}
    # No event at all is never too many, however small p is.
    p_values = {
        place: part.p_value if part.events or (part.p_value or 0) >= model.backtest.amber_below else 1.0
        for place, part in tested.items()
    }
    figures = {place: Estimate(p_value, p_value, p_value) for place, p_value in p_values.items()}
    untested = []
    if overall.rows_for_power:
        expected = count_text(round(overall.rows * (overall.expected or 0), 1))
        untested.append(f"{counted(overall.rows, 'row')} with {expected} expected events, too few to show a fault")
    elif model.backtest.skipped and not model.grades:
        untested.append(f"{counted(model.backtest.skipped, 'grade')} of under {SMALLEST_SHOWN} rows")
    found = judged(gate, Observed(figures, untested, model.backtest.skipped, exact=True), result)
    # A p-value has no interval of its own.
    rows = None if found.firm else overall.rows_for_power and int(float(f"{overall.rows_for_power * 1.05:.2g}"))
    return found.model_copy(update={"low": None, "high": None, "rows_to_settle": rows})
