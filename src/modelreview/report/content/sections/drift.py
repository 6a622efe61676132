"""How far the data has moved from its reference."""

from modelreview.core.wording import PLAIN, counted, listing, rate_text, share_text, value_text
from modelreview.report.charts.common import named_rows
from modelreview.report.charts.plot import Scale
from modelreview.report.charts.theme import PALE, Pen
from modelreview.report.content.blocks import Blocks, Cell, Chart, Column, Heading, Key, Table, Text
from modelreview.report.content.cells import numeric, value_cell
from modelreview.report.content.context import Context
from modelreview.report.content.rich import sentences
from modelreview.report.content.words import capital, shorten
from modelreview.result.drift import Drift
from modelreview.spec.gates import DriftGate

_SHIFTS = {
    "large": Cell("Large", tone="fail"),
    "moderate": Cell("Moderate", tone="warning"),
    "not_testable": Cell("Not testable", tone="muted"),
    "stable": Cell("Stable", tone="pass"),
}
_ROLES = {"feature": "", "score": "the model's score", "target": "the outcome"}
_COLUMNS_DRAWN = 4


def _ranked(context: Context) -> list[tuple[str, Drift]]:
    def rank(item: tuple[str, Drift]) -> tuple[bool, bool, bool, float]:
        drift = item[1]
        return not drift.became_empty, not drift.untested, not drift.has_moved, -(drift.psi or 0)

    return sorted(context.result.drift.items(), key=rank)


def _moved(context: Context) -> list[tuple[str, Drift]]:
    return [(name, d) for name, d in _ranked(context) if d.has_moved]


def shown_over_time(context: Context) -> bool:
    """Two random parts of one table say nothing about time, so a sentence does for them unless they differ."""
    result, basis = context.result, context.result.drift_basis
    if not basis or not result.drift:
        return False
    by_chance = basis.against == "train" and result.method.holdout in ("random", "stratified", "grouped")
    return not by_chance or bool(_moved(context)) or any(isinstance(gate.rule, DriftGate) for gate in result.gates)


def shifted_far(context: Context) -> bool:
    """Enough for page one. Any shift in the outcome itself is."""
    own = (drift for _, drift in _moved(context) if drift.model in (None, context.result.selected))
    return any(drift.status != "moderate" or drift.role == "target" for drift in own)


def _role(context: Context, drift: Drift) -> str:
    of_a_rival = drift.model not in (None, context.result.selected)
    return f"the score of {shorten(drift.model or '', 30)}" if of_a_rival else _ROLES[drift.role]


def _named(context: Context, name: str, drift: Drift) -> str:
    return f"{role} ({shorten(name, 30)})" if (role := _role(context, drift)) else shorten(name, 30)


def _steady_inputs(context: Context) -> bool:
    tested = any(drift.role == "feature" and drift.psi is not None for drift in context.result.drift.values())
    return tested and all(drift.role != "feature" for _, drift in _moved(context))


def _change_of_level(context: Context) -> str | None:
    """Such as "the mean of sales rose from 144 to 235", where the outcome has shifted."""
    for name, drift in _moved(context):
        if (rate := drift.rate) and context.result.task != "regression":
            way, label = "rose" if rate.current > rate.reference else "fell", shorten(rate.label, 30)
            return f"the rate of “{label}” {way} from {rate_text(rate.reference)} to {rate_text(rate.current)}"
        before, now = drift.mean_reference, drift.mean_current
        if drift.role == "target" and before is not None and now is not None and value_text(before) != value_text(now):
            way = "rose" if now > before else "fell"
            return f"the mean of {shorten(name, 30)} {way} from {value_text(before)} to {value_text(now)}"
    return None


def _unexplained_shift(context: Context) -> str | None:
    """A change of level that no input shows, so that the model had no way to follow it."""
    level = _change_of_level(context)
    return f"{level}, while the inputs stayed much the same" if level and _steady_inputs(context) else None


def cause_of_lean(context: Context) -> str | None:
    """An unexplained shift, if the predictions clearly lag behind it, and by at least half as much."""
    shift, bias = _unexplained_shift(context), context.figure("bias")
    if not shift or context.result.task != "regression" or bias.low is None or bias.high is None:
        return None
    outcome = next(drift for drift in context.result.drift.values() if drift.role == "target")
    lag = (outcome.mean_reference or 0) - (outcome.mean_current or 0)
    return f"The likely cause: {shift}." if min(bias.low / lag, bias.high / lag) > 0.5 else None


def drift_sentence(context: Context) -> str | None:
    basis, drifts = context.result.drift_basis, context.result.drift
    if not basis or not drifts:
        return None
    against = "the reference" if basis.against == "reference" else f"the {context.rows_of('train')}"
    untested = [shorten(name, 30) for name, drift in drifts.items() if drift.untested and not drift.became_empty]
    but = f" Drift could not be tested in {listing(untested, 4)}." if untested else ""
    if shift := _unexplained_shift(context):
        return f"Compared with {against}, {shift}.{but}"
    if moved := _moved(context):
        names = listing((_named(context, name, drift) for name, drift in moved), 4)
        level = _change_of_level(context)
        more = f"; {level}" if level else ", though in none of the inputs" * _steady_inputs(context)
        return f"Compared with {against}, the data has shifted in {names}{more}.{but}"
    if all(drift.status == "not_testable" for drift in drifts.values()):
        return f"No column could be compared with {against}."
    which = "any column" if all(drift.psi is not None for drift in drifts.values()) else "the columns that were tested"
    current = "the data shows" if basis.against == "reference" else f"the {context.rows_of('test')} show"
    return f"Compared with {against}, {current} no clear shift in {which}.{but}"


def blocks(context: Context) -> Blocks:
    basis = context.result.drift_basis
    if not basis or not shown_over_time(context):
        return
    yield Heading("Drift in the data", "drift")
    sizes = f"The comparison is of {context.many(basis.current_rows)} now with {basis.reference_rows:,} before."
    yield Text(sentences(drift_sentence(context), sizes))
    columns = [Column("Column"), Column("Shift", 24), *numeric("Stability index", "By chance", "Distance", width=13)]
    distances = listing(sorted({d.distance_name for d in context.result.drift.values() if d.distance_name}))
    caption = (
        (
            "The stability index (PSI) is 0 for no change; by custom, 0.1 is a moderate shift and 0.25 a large one. "
            "“By chance” is what sampling alone could give at these sizes."
        )
        + " The outcome's rate is tested by itself." * any(drift.rate for _, drift in _moved(context))
        + (f" Distances: {distances}." if distances else "")
    )
    rows = [_row(context, name, drift) for name, drift in _ranked(context)]
    yield Table("The columns that moved most", [*columns, *numeric("Missing", width=15)], rows, caption, most=10)
    charts = [_chart(context, name, drift) for name, drift in _moved(context) if drift.bins][:_COLUMNS_DRAWN]
    for chart in charts:  # those that stand side by side end level
        chart.plot.height = max(each.plot.height for each in charts)
    yield from charts


def _row(context: Context, name: str, drift: Drift) -> list[Cell]:
    shift = _SHIFTS[drift.status]
    if drift.became_empty or drift.untested:
        shift = Cell("Now empty" if drift.became_empty else "Not tested", tone="fail")
    note = drift.reason or ""
    if drift.rate:
        note = f"“{shorten(drift.rate.label, 20)}”: {rate_text(drift.rate.reference)} → {rate_text(drift.rate.current)}"
    elif drift.scope == "outside":
        note = f"{rate_text(drift.outside_share)} of rows are outside the reference's range"
    elif drift.scope == "apart":
        note = "among the values apart from the usual one"
    elif drift.new_categories:
        new = counted(drift.new_categories, "new category", "new categories")
        note = f"{new}, {share_text(drift.new_category_share)} of rows"
    before, now = share_text(drift.missing_reference), share_text(drift.missing_current)
    return [
        Cell(name, note=_role(context, drift)),
        Cell(shift.text, note=capital(note), tone=shift.tone),
        *(value_cell(value, PLAIN, 3) for value in (drift.psi, drift.noise, drift.distance)),
        Cell(now if before == now else f"{before} → {now}", drift.missing_current),
    ]


def _chart(context: Context, name: str, drift: Drift) -> Chart:
    top = max(max(each.reference, each.current) for each in drift.bins)
    x = Scale(f"Share of {shorten(context.noun, 16)}", (0, top * 1.05), percent=True)
    plot = named_rows(x, shorten(name, 20), [each.label for each in drift.bins], 24)
    for row, each in enumerate(drift.bins):
        plot.box((0, each.reference), (row - 0.38, row), PALE, f"{each.label}, before: {share_text(each.reference)}")
    for row, each in enumerate(drift.bins):
        plot.box((0, each.current), (row, row + 0.38), context.accent, f"{each.label}, now: {share_text(each.current)}")
    most = max(drift.bins, key=lambda each: abs(each.current - each.reference))
    most = drift.bins[-1] if drift.scope in ("outside", "new") else drift.rate or most
    change = f"“{shorten(most.label, 30)}” went from {rate_text(most.reference)} to {rate_text(most.current)}."
    legend = [Key("Reference", Pen(PALE), "box"), Key("Now", context.pen, "box")]
    apart = " Gaps and the usual value are left out." * (drift.scope == "apart")
    caption = f"Bars of equal length would mean no shift.{apart} The share of {change}"
    return Chart(f"How {shorten(name, 26)} has shifted", caption, f"In {name}, {change}", plot, legend)
