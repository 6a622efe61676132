"""The records on which the model was most wrong, as one table."""

from modelreview.core.wording import PLAIN
from modelreview.report.content.blocks import Blocks, Cell, Column, Heading, Table, Text
from modelreview.report.content.cells import value_cell
from modelreview.report.content.context import Context
from modelreview.report.content.explanations.coefficients import contributor, push_text
from modelreview.report.content.rich import sentences
from modelreview.report.content.words import capital, shorten

_ANSWERS = ("actual", "predicted", "score")
_INPUTS_SHOWN = 8

Value = str | float | None


def blocks(context: Context) -> Blocks:
    if not (records := context.result.worst_errors):
        return
    names, shap = records.columns, context.model.shap
    has_id = names[1] != "actual"
    first = 1 + has_id
    past = first + sum(
        name in _ANSWERS and name not in context.result.data.features for name in names[first : first + 3]
    )
    past = max(past, len(names) - len(context.result.data.features))
    reasons = shap.reasons if shap and len(shap.reasons) == len(records.rows) else []
    columns = [Column(names[1] if has_id else "Row", 13 if has_id else 8)]
    columns += [Column(capital(names[at]), 10, not isinstance(records.rows[0][at], str)) for at in range(first, past)]
    columns += [Column("Inputs")] * (past < len(names)) + [Column("Pushed there by", 24)] * bool(reasons)
    rows = []
    for number, row in enumerate(records.rows):
        own = reasons[number] if reasons else []
        inputs = dict(zip(names[past:], row[past:], strict=True))
        shown = list(dict.fromkeys([*(each.column for each in own if each.column in inputs), *inputs]))[:_INPUTS_SHOWN]
        cells = [Cell(shorten(_text(row[1]), 40), note=f"row {row[0]}") if has_id else Cell(_text(row[0]))]
        cells += [Cell(shorten(v, 30)) if isinstance(v, str) else value_cell(v, PLAIN) for v in row[first:past]]
        if inputs:
            listed = (
                f"{shorten(name, 30)}:\N{NO-BREAK SPACE}{shorten(_text(inputs[name]), 60)}" for name in shown if name
            )
            cells.append(Cell(" · ".join(listed), tone="small"))
        if shap and reasons:
            pushes = (f"{shorten(contributor(e), 24)} {'+' * (e.value > 0)}{push_text(shap, e.value)}" for e in own)
            cells.append(Cell(" · ".join(pushes), tone="small"))
        rows.append(cells)
    yield Heading("The worst errors", "worst-errors")
    yield Text("The model was most wrong on these records. Look for what they share, and for faults in the data.")
    more = len(names) - past > _INPUTS_SHOWN
    caption = sentences(
        "The worst comes first. Rows count from 0, as in predictions.parquet.",
        f"Only {_INPUTS_SHOWN} inputs of each are shown; result.json has more." if more else None,
        "The pushes are the largest SHAP values towards the wrong answer." if reasons else None,
    )
    yield Table("Records on which the model was most wrong", columns, rows, caption, most=len(rows))


def _text(value: Value) -> str:
    if value is None:
        return "missing"
    return value if isinstance(value, str) else f"{value:,.8g}".replace("-", "−")
