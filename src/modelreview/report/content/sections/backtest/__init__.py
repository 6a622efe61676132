"""What happened against what the model expected: overall, and by grade, slice and period."""

from collections.abc import Mapping
from dataclasses import replace

from modelreview.core.limits import SMALLEST_SHOWN
from modelreview.core.metric_info import MetricInfo
from modelreview.core.wording import (
    PLAIN,
    SHARE,
    counted,
    figure_text,
    listing,
    p_text,
    share_text,
    stated_text,
    value_text,
)
from modelreview.report.content.blocks import Blocks, Cell, Column, Facts, Heading, Table, Text
from modelreview.report.content.cells import count_cell, figure_cell, numeric
from modelreview.report.content.context import Context
from modelreview.report.content.rates import rate_cells, rate_texts
from modelreview.report.content.rich import sentences
from modelreview.report.content.sections.backtest.charts import grade_charts, ratio_trend
from modelreview.report.content.words import capital, shorten
from modelreview.result.backtest import Backtest, Tested

TITLE = "Actual against expected"
_MOST_SLICINGS, _MOST_ROWS, _MOST_GRADES = 6, 12, 30
_GRAVITY = ("red", "amber", "green", "grey")


def blocks(context: Context) -> Blocks:
    model = context.model
    if not (backtest := model.backtest):
        return
    kind = _kind(context)
    yield Heading(f"By {kind}" if model.grades else "Overall", "grades")
    yield Text(sentences(_overall(context, backtest.overall), _by_light(context, kind)))
    parts = {**model.grades, **backtest.pools, "All": backtest.overall}
    table = _table(context, f"by {kind}" if model.grades else "overall", capital(kind) if model.grades else "", parts)
    table.caption, table.most = _how_to_read(context, backtest, kind), _MOST_GRADES
    if len(parts) > _MOST_GRADES:  # what is wrong must not be among the rows that are left out
        table.rows = _table(context, "", "", {"All": backtest.overall} | _worst_first(parts)).rows
    yield table
    if facts := _scale(context, backtest, kind):
        yield Facts(f"The {kind}s as a whole", facts)
    yield from grade_charts(context, kind)
    if backtest.overall.expected is None:
        return
    yield Heading("By slice")
    for name, slices in list(backtest.slices.items())[:_MOST_SLICINGS]:
        shown = slices if len(slices) <= _MOST_ROWS else _worst_first(slices)
        yield from [_table(context, f"by {shorten(name, 50)}", "Slice", shown)] * bool(slices)
    if backtest.periods:
        unit = context.result.record.spec.get("data", {}).get("period", "period")
        latest = dict(list(backtest.periods.items())[:: 1 if len(backtest.periods) <= _MOST_ROWS else -1])
        yield Heading(f"By {unit}")
        yield from ratio_trend(context, backtest.periods, unit)
        yield _table(context, f"by {unit}", capital(unit), latest)


def _worst_first(parts: Mapping[str, Tested]) -> dict[str, Tested]:
    return dict(sorted(parts.items(), key=lambda item: _GRAVITY.index(item[1].light)))


def _unit(context: Context) -> MetricInfo:
    return SHARE if context.result.task == "binary" else PLAIN


def _overall(context: Context, overall: Tested) -> str:
    rows = f"{overall.rows:,} {context.shown_rows}" + f", weighted by {context.weight_name}" * context.weighted
    if overall.expected is None:
        return f"Of the {rows}, {overall.events:,} are positive. A score expects no rate, so only its order is tested."
    observed, expected = rate_texts([overall.observed, overall.expected], _unit(context))
    ratio = figure_text(overall.ratio, context.term("actual_to_expected"))
    measure = (
        "rate of events" if context.result.task == "binary" else f"mean {shorten(context.result.data.target or '', 40)}"
    )
    test = "" if overall.p_value is None else f", with {p_text(overall.p_value, named=True)}"
    return f"Among the {rows}, the {measure} was {observed}, against {expected} expected: a ratio of {ratio}{test}."


def _kind(context: Context) -> str:
    return "band" if any(grade.ends for grade in context.model.grades.values()) else "grade"


def _fault(context: Context) -> str:
    return "more events than expected" if context.result.task == "binary" else "a mean off its prediction"


def _lit(context: Context, light: str) -> str:
    names = [shorten(name, 20) for name, grade in context.model.grades.items() if grade.light == light]
    return f"Grade{'s' * (len(names) > 1)} " * (_kind(context) == "grade") + listing(names, 5) if names else ""


def red_lights_text(context: Context) -> str | None:
    return f"{red} had {_fault(context)}, well beyond chance." if (red := _lit(context, "red")) else None


def _by_light(context: Context, kind: str) -> str | None:
    if not any(grade.expected is not None for grade in context.model.grades.values()):
        return None
    red, amber = red_lights_text(context), _lit(context, "amber")
    told = sentences(red, f"{amber} should be watched." if amber else None)
    return told or f"No {kind} had {_fault(context)} beyond chance."


def _light(part: Tested) -> Cell:
    above = part.observed > (part.expected or 0)
    if part.light == "green":
        cautious = part.ratio.high is not None and part.ratio.high < 1
        return Cell("✓ Green", note="cautious" * cautious, tone="pass")
    return {
        "red": Cell("✗ Red", note=f"{'above' if above else 'below'} expected", tone="fail"),
        "amber": Cell("! Amber", note=f"{'above' if above else 'below'} expected", tone="warning"),
        "grey": Cell("– Grey", note="too few to tell", tone="muted"),
    }[part.light]


def _range(context: Context, part: Tested) -> str:
    if not part.ends:
        return ""
    sign = -1 if context.model.origin.higher_is == "negative" else 1
    info = SHARE if context.model.origin.score == "probability" else PLAIN
    low, high = (
        None if end is None else stated_text(sign * end, replace(info, highest=None)) for end in part.ends[::sign]
    )
    return f"{low} to {high}" if low and high else f"from {low}" if low else f"up to {high}" if high else ""


def _table(context: Context, by: str, heading: str, parts: Mapping[str, Tested]) -> Table:
    each, info = list(parts.values()), _unit(context)
    observed, expected = [part.observed for part in each], [part.expected for part in each]
    overall = context.model.backtest and context.model.backtest.overall
    names = [Cell(name, note=_range(context, part), tone="strong" * (part is overall)) for name, part in parts.items()]
    columns = [Column(heading), *numeric("Rows", "Events" if info.percent else "Not 0", width=9.5)]
    cells = [names, [count_cell(part.rows) for part in each], [count_cell(part.events) for part in each]]
    if None not in expected:
        columns += numeric("Expected", width=11)
        cells.append(rate_cells(expected, info, observed))
    columns += numeric("Observed", width=11)
    cells.append(rate_cells(observed, info, expected))
    if None not in expected:
        columns += numeric("Ratio", width=14)
        cells.append([figure_cell(part.ratio, context.term("actual_to_expected"), 2) for part in each])
        if info.percent:
            columns += numeric("p", width=9.5)
            cells.append([Cell(p_text(part.p_value or 0), part.p_value) for part in each])
        columns.append(Column("Light", 16))
        cells.append([_light(part) for part in each])
    return Table(f"Actual against expected, {by}", columns, list(zip(*cells, strict=True)), most=_MOST_ROWS)


def _how_to_read(context: Context, backtest: Backtest, kind: str) -> str:
    small = f"{counted(backtest.skipped, kind)} with fewer than {SMALLEST_SHOWN} {context.noun} cannot be shown."
    if backtest.overall.expected is None:
        return small * bool(backtest.skipped)
    lights = (
        "The light is amber where that interval leaves out 1, red where a 99% interval does, and grey where it reaches "
        "past 0.5 or 2."
    )
    if backtest.overall.p_value is not None:
        lights = (
            "p is the one-sided Jeffreys test, which takes the rows as independent: it is small when there were too "
            f"many events. The light is red under {backtest.red_below:g} and amber under {backtest.amber_below:g}, "
            "so some lights among many come on by chance. Grey means that even doubled odds could go unnoticed."
        )
    return sentences(
        "The ratio is observed over expected, and under it is its 95% interval.",
        lights,
        f"Such {kind}s are also tested together with their neighbours." if backtest.pools else None,
        f"Bands hold equal shares of {context.weight_name or 'the rows'}; their ends are rounded."
        if kind == "band"
        else None,
        small if backtest.skipped else None,
    )


def _scale(context: Context, backtest: Backtest, kind: str) -> list[tuple[str, str]]:
    grades, facts = context.model.grades, []
    if len(grades) < 2:
        return []
    if test := backtest.hosmer_lemeshow:
        fits = "do not fit" if test.p_value < 0.05 else "show no clear misfit"
        statistic = f"{value_text(test.statistic, PLAIN, 1)} on {test.df} degrees of freedom"
        told = f"{statistic}, {p_text(test.p_value, named=True)}: taken together, and on both sides, the rates {fits}."
        facts.append(("Hosmer-Lemeshow", told))
    if kind == "grade" and backtest.concentration:
        name = max(grades, key=lambda name: grades[name].share)
        told = (
            f"The largest grade, {shorten(name, 30)}, holds {share_text(grades[name].share)}. The Herfindahl index is "
            f"{value_text(backtest.concentration, PLAIN, 3)}, as for {1 / backtest.concentration:.1f} equal grades."
        )
        facts.append(("Concentration", told))
    pairs = {
        real: [
            " and ".join(shorten(n, 20) for n in each.grades)
            for each in backtest.inversions
            if each.beyond_chance == real
        ]
        for real in (True, False)
    }
    order = sentences(
        f"Out of order, beyond chance: {'; '.join(pairs[True][:6])}." if pairs[True] else None,
        f"Out of order, but within chance: {'; '.join(pairs[False][:6])}." if pairs[False] else None,
    )
    return [*facts, ("Order", order or f"What was observed follows the order of the {kind}s throughout.")]
