"""The confusion matrix, and the figures of each class."""

from dataclasses import replace

from modelreview.core.wording import count_text, share_text
from modelreview.metrics.table import METRICS
from modelreview.report.charts.plot import Plot, Scale, rows_of
from modelreview.report.charts.theme import Pen, text_on, tint
from modelreview.report.content.blocks import Blocks, Cell, Chart, Column, Key, Table, Text
from modelreview.report.content.cells import count_cell, figure_cells, numeric, share_cell
from modelreview.report.content.context import Context, merit
from modelreview.report.content.words import quote, short_names
from modelreview.result.models import Confusion

_MOST_IN_A_TABLE = 12
_MOST_NAMED = 24
_MOST_DRAWN = 60
_SHADES = ((0.05, "Under 5%", 0.18), (0.25, "5% to 25%", 0.42), (0.6, "25% to 60%", 0.68), (2, "60% and over", 1.0))
_BY_CLASS = {"recall": "Accuracy (recall)", "precision": "Precision", "f1": "F1", "roc_auc": "ROC AUC"}


def blocks(context: Context) -> Blocks:
    if confusion := context.model.confusion:
        mistakes = _mistakes(confusion)
        yield Text(_alerts(context, confusion) or _summary(context, confusion, mistakes))
        if len(confusion.labels) <= _MOST_IN_A_TABLE:
            yield _matrix(context, confusion)
        else:
            yield _heat_map(context, confusion)
            if mistakes:
                rows = [[Cell(actual), Cell(given), count_cell(count)] for count, actual, given in mistakes]
                columns = [Column("Actual class"), Column("Predicted class"), *numeric("Count", width=12)]
                yield Table("The most common mistakes", columns, rows, most=8)
    if context.result.task == "multiclass" and context.model.classes:
        yield _classes(context)


def _mistakes(confusion: Confusion) -> list[tuple[float, str, str]]:
    found = [
        (count, actual, given)
        for actual, row in zip(confusion.labels, confusion.counts, strict=True)
        for given, count in zip(confusion.labels, row, strict=True)
        if count and actual != given
    ]
    return sorted(found, key=lambda mistake: -mistake[0])


def _alerts(context: Context, confusion: Confusion) -> str | None:
    if not context.model.budget or context.weighted:
        return None
    yes = confusion.labels.index(context.result.data.positive or "")
    (caught, missed), wrong = (confusion.counts[yes][at] for at in (yes, 1 - yes)), confusion.counts[1 - yes][yes]
    return (
        f"At its budget, {context.name} raises {count_text(caught)} true and {count_text(wrong)} false alerts, and "
        f"misses {count_text(missed)} of the {context.shown_rows} {context.positives}."
    )


def _summary(context: Context, confusion: Confusion, mistakes: list[tuple[float, str, str]]) -> str:
    total, wrong = sum(map(sum, confusion.counts)), sum(mistake[0] for mistake in mistakes)
    if context.weighted:
        told = f"By weight, {context.name} gets {share_text(wrong / total)} of the {context.shown_rows} wrong."
    else:
        told = f"Of the {count_text(total)} {context.shown_rows}, {context.name} gets {count_text(wrong)} wrong."
    if len(mistakes) == 1 or (mistakes and mistakes[0][0] > mistakes[1][0]):
        _, actual, given = mistakes[0]
        which = "only" if len(mistakes) == 1 else "most common"
        told += f" Its {which} mistake is to predict {quote(given, 40)} where the truth is {quote(actual, 40)}."
    return told


def _matrix(context: Context, confusion: Confusion) -> Table:
    labels, size = confusion.labels, len(confusion.labels)
    roomy = size <= 5
    numbered = not roomy and short_names(labels, 60 // size) != labels
    headings = [f"({at})" for at in range(1, size + 1)] if numbered else short_names(labels, 120 // size)
    rows = []
    for at, (label, counts) in enumerate(zip(short_names(labels, 40 if roomy else 22), confusion.counts, strict=True)):
        total = sum(counts)
        cells = [_shaded(count, total, context.accent) for count in counts]
        name = Cell(f"{headings[at]} {label}" if numbered else label, tone="strong")
        rows.append([name, *cells, count_cell(total), share_cell(counts[at] / total if total else None)])
    columns = [Column("Actual class", 24 if roomy else 14 + 8 * (max(map(len, labels)) > 8))]
    columns += numeric(*(f"Predicted {name}" if size <= 3 else name for name in headings))
    columns += numeric("Total", "Accuracy", width=12 if roomy else 9.5)
    counted = "sums of weights" if context.weighted else "counts"
    caption = (
        f"A row is the actual class and a column the predicted one, so the right answers lie on the diagonal. "
        f"Cells are {counted}, shaded by their share of the row. Accuracy is the share of each class that is right."
    )
    return Table("Confusion matrix", columns, rows, caption, style="matrix")


def _shaded(count: float, total: float, colour: str) -> Cell:
    if not count:
        return Cell("0", 0, tone="muted")
    shade = tint(colour, 0.08 + 0.92 * count / total)
    return Cell(count_text(count), count, shade=(shade, text_on(shade)))


def _numbers(labels: list[str]) -> dict[str, str]:
    """What stands for each class on a crowded axis; nothing, where the labels are short enough themselves."""
    return {label: str(at) for at, label in enumerate(labels, start=1)} if max(map(len, labels)) > 3 else {}


def _heat_map(context: Context, confusion: Confusion) -> Chart:
    counts, totals = confusion.counts, [sum(row) for row in confusion.counts]
    weakest = sorted(range(len(totals)), key=lambda at: counts[at][at] / totals[at] if totals[at] else 2)
    shown = sorted(weakest[:_MOST_DRAWN])
    numbers, labels = _numbers(confusion.labels), [confusion.labels[at] for at in shown]
    codes = [numbers.get(label, label) for label in labels]
    names = (
        [f"{name} ({code})" for name, code in zip(short_names(labels, 16), codes, strict=True)] if numbers else labels
    )
    ticks = range(0, len(shown), 1 if len(shown) <= 16 else -(-len(shown) // 14))
    by_number = ", by its number" * bool(numbers)
    across = [codes[at] for at in ticks]
    x = Scale(f"Predicted class{by_number}", (-0.5, len(shown) - 0.5), labels=across, ticks=ticks, grid=False)
    named = len(shown) <= _MOST_NAMED
    y = rows_of("Actual class", names) if named else replace(x, title=f"Actual class{by_number}", reverse=True)
    plot = Plot(x, y, height=300)
    marks = [
        (counts[actual][given] / totals[actual], column, row, actual, given)
        for row, actual in enumerate(shown)
        for column, given in enumerate(shown)
        if counts[actual][given]
    ]
    for share, column, row, actual, given in sorted(marks):
        strength = next(strength for limit, _, strength in _SHADES if share < limit)
        note = f"{names[row]} as {names[column]}: {count_text(counts[actual][given])}" if len(marks) < 500 else ""
        plot.box((column - 0.46, column + 0.46), (row - 0.46, row + 0.46), tint(context.accent, strength), note)
    if not marks:
        plot.text((len(shown) / 2, len(shown) / 2), "All were taken for other classes")
    caption = "Each cell is shaded by its share of the actual class, so the right answers lie on the diagonal."
    caption += "" if named or not numbers else " The table of classes gives each one's number."
    if len(shown) < len(totals):
        caption += f" The weakest {len(shown)} of the {len(totals):,} classes are drawn."
    legend = [Key(label, Pen(tint(context.accent, strength)), "box") for _, label, strength in _SHADES]
    alt = f"A heat map of actual against predicted class, for {len(shown)} classes."
    return Chart("Confusion matrix", caption, alt, plot, legend, alone=True)


def _classes(context: Context) -> Table:
    classes = context.model.classes
    infos = {
        metric: METRICS[metric]
        for metric in _BY_CLASS
        if any(metric in part.metrics and part.metrics[metric].value is not None for part in classes.values())
    }
    lead = next(iter(infos), "")
    labels = sorted(classes, key=lambda label: merit(classes[label].metrics[lead].value, infos[lead]) if lead else 0)
    numbers = _numbers(list(classes)) if len(classes) > _MOST_NAMED else {}
    cells = [
        [Cell(label, note=f"number {numbers[label]}" if numbers else "") for label in labels],
        [count_cell(classes[label].rows) for label in labels],
    ]
    cells += [
        figure_cells([classes[label].metrics[metric] for label in labels], info) for metric, info in infos.items()
    ]
    columns = [Column("Class"), *numeric("Rows", width=9), *numeric(*(_BY_CLASS[metric] for metric in infos), width=16)]
    caption = "Each class is set against all the others. Under each figure is its 95% confidence interval."
    return Table("Figures for each class, weakest first", columns, list(zip(*cells, strict=True)), caption, most=12)
