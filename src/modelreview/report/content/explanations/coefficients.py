"""A linear model's coefficients, and the SHAP values of any model."""

import math

from modelreview.core.wording import PLAIN, SHARE, counted, difference_text, listing, stated_text
from modelreview.report.charts.common import named_rows
from modelreview.report.charts.plot import Scale
from modelreview.report.charts.theme import tint
from modelreview.report.content.blocks import Blocks, Cell, Chart, Column, Heading, Table, Text
from modelreview.report.content.cells import numeric
from modelreview.report.content.context import Context
from modelreview.report.content.explanations.effects import answer_words
from modelreview.report.content.rich import sentences
from modelreview.report.content.words import quote, shorten
from modelreview.result.explanations import Coefficients, Contribution, Shap, Term

_TERMS_SHOWN = 10


def coefficient_blocks(context: Context) -> Blocks:
    if not (found := context.model.coefficients) or not found.terms:
        return
    yield Heading("Coefficients", "coefficients")
    yield Text(f"The model is linear. Other things equal, {_reading(context, found, found.terms[0])}.")
    several = found.terms[0].label is not None
    last = {"logit": "Odds ratio", "log": "Factor", "identity": "Effect"}[found.link]
    columns = [Column("Input"), Column("Change", 28), *[Column("Class", 14)] * several]
    rows = [
        [
            Cell(term.column),
            Cell(_change(term)),
            *[Cell(term.label or "")] * several,
            _cell(term.coefficient),
            _cell(_effect(found, term)),
        ]
        for term in found.terms
    ]
    unit = {"logit": "the log-odds", "log": "the log of the prediction", "identity": "the model's answer"}[found.link]
    caption = sentences(
        f"A coefficient is the change in {unit} for one of the input's own units, or from one category to another.",
        f"The {last.lower()} is for the change that is named. Neither says what causes the outcome.",
        f"Odds are against the class {quote(found.against)}." if found.against else None,
        f"The intercept is {_cell(found.intercept).text}." if found.intercept is not None else None,
        f"Not listed: {listing(shorten(name, 30) for name in found.without)}." if found.without else None,
        f"{counted(found.left_out, 'lesser term is', 'lesser terms are')} not kept." if found.left_out else None,
    )
    columns += numeric("Coefficient, per unit", last, width=18)
    yield Table("Coefficients in the inputs' own units, strongest input first", columns, rows, caption, _TERMS_SHOWN)


def _effect(found: Coefficients, term: Term) -> float:
    size = term.coefficient * term.step
    return size if found.link == "identity" else math.exp(min(size, 700))


def _cell(value: float) -> Cell:
    """Inputs have units of their own, so these share significant digits and not decimals."""
    text = f"{value:,.0f}" if 100 <= abs(value) < 1e12 else f"{value if abs(value) > 1e-12 else 0:#.3g}"
    return Cell(text.replace("-", "−"), value)


def _change(term: Term) -> str:
    if term.value is None:
        return f"{stated_text(term.step)} more"
    return f"{shorten(term.value, 40)} in place of {shorten(term.against or '', 40)}"


def _reading(context: Context, found: Coefficients, term: Term) -> str:
    name, effect = shorten(term.column, 40), _effect(found, term)
    change = f"{_change(term)} in {name}"
    if found.link == "logit":
        label = context.class_name(term.label or context.result.data.positive or "")
        against = f" against {quote(context.class_name(found.against))}" if found.against else ""
        return f"{change} multiplies the odds of {quote(label)}{against} by {_cell(effect).text}"
    answer = answer_words(context, "prediction" if context.result.task == "regression" else "score", term.label)
    if found.link == "log":
        return f"{change} multiplies the {answer} by {_cell(effect).text}"
    return f"{change} {'raises' if effect > 0 else 'lowers'} the {answer} by {_cell(abs(effect)).text}"


def contributor(contribution: Contribution) -> str:
    return "(other inputs)" if contribution.column is None else contribution.column


def push_text(shap: Shap, value: float) -> str:
    return difference_text(value, SHARE if shap.of in ("probability", "label") else PLAIN)


def shap_blocks(context: Context) -> Blocks:
    if not (shap := context.model.shap) or not shap.mean_size:
        return
    first, answer = shap.mean_size[0], answer_words(context, shap.of)
    yield Heading("What moves single predictions", "shap")
    yield Text(
        f"The {answer} is moved most by {shorten(contributor(first), 40)}: {push_text(shap, first.value)} on average."
    )
    x = Scale("Mean size of the SHAP value", (0, first.value * 1.06), percent=shap.of in ("probability", "label"))
    plot = named_rows(x, "Input", [contributor(each) for each in shap.mean_size], 28)
    notes = [f"{contributor(each)}: {push_text(shap, each.value)}" for each in shap.mean_size]
    for row, (each, note) in enumerate(zip(shap.mean_size, notes, strict=True)):
        plot.box((0, each.value), (row - 0.32, row + 0.32), tint(context.accent, 0.75), note)
    caption = (
        "A SHAP value is an input's share in how far one answer lies from the usual one. A bar is its mean size, up or "
        f"down, over {context.many(shap.rows)}, against a background of {shap.background}."
    )
    yield Chart("SHAP values of the inputs", caption, "; ".join(notes[:5]), plot, alone=True)
