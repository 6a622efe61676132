"""What was read, what was left out, and how the parts compare."""

from collections import Counter, defaultdict

from modelreview.core.wording import PLAIN, counted, listing, share_text
from modelreview.report.content.blocks import Blocks, Cell, Column, Facts, Heading, Table, Text
from modelreview.report.content.cells import count_cell, numeric, share_cell, value_cell
from modelreview.report.content.context import PART_NAMES, Context
from modelreview.report.content.rich import sentences
from modelreview.report.content.sections.data import inputs
from modelreview.report.content.sections.drift import drift_sentence, shown_over_time
from modelreview.report.content.sections.purpose import written
from modelreview.report.content.words import capital, quote, sentence, shorten
from modelreview.result.root import Records

TITLE = "Data"
_ROLES = {"id": "Identifier", "group": "Group", "time": "Time", "weight": "Weight", "split": "Split"}
_COLUMNS_ABREAST = 6  # or half as many, where names are long


def blocks(context: Context) -> Blocks:
    result, data = context.result, context.result.data
    used = "and used all of them" if data.rows == data.rows_read else f"and used {data.rows:,}"
    if data.unlabelled and not data.rows:
        used = "with no outcome yet, which can show only whether the data has shifted"
    steady = drift_sentence(context) if not shown_over_time(context) else None
    yield Text(sentences(f"The review read {context.many(data.rows_read)} {used}.", *data.notes, steady))
    if balance := _balance(context):
        yield Facts("Data", [*_facts(context), ("Class balance", balance)])
    else:
        yield Facts("Data", _facts(context))
        yield from _parts(context)
    yield from _inputs(context)
    yield from inputs.blocks(context)
    if result.sample_rows:
        yield Heading("A sample of the records")
        yield from record_tables("Records drawn at random", result.sample_rows)


def _facts(context: Context) -> list[tuple[str, str]]:
    data = context.result.data
    facts: list[tuple[str, str]] = [("Origin", written(context.result.about.data_origin))]
    for source in data.sources:
        term = "Source" if source.role == "data" else capital(source.role)
        facts.append((term, f"{source.name}: {counted(source.rows, 'row')}; {source.read_as}"))
    if data.target:
        classes = f", with the classes {_some([quote(name, 48) for name in data.classes])}" if data.classes else ""
        positive = f". The positive class is {quote(data.positive)}" if data.positive else ""
        facts.append(("Target", f"{data.target}{classes}{positive}" + "." * bool(classes)))
    facts += [(f"{_ROLES.get(role, capital(role))} column", column) for role, column in data.roles.items()]
    if data.features:
        kinds = Counter(column.kind for column in data.columns.values())
        mix = listing(counted(n, kind, "categories" if kind == "category" else "") for kind, n in kinds.items())
        names = _some([shorten(name, 48) for name in data.features])
        known = any(model.origin.source in ("trained", "file") for model in context.result.models.values())
        facts.append(("Inputs" if known else "Other columns", f"{capital(mix)}: {names}." if mix else f"{names}."))
    if data.dropped:
        facts.append(("Rows left out", " ".join(sentence(f"{item.rows:,}: {item.reason}") for item in data.dropped)))
    if data.unmatched_labels:
        facts.append(("Labels not matched", f"{counted(data.unmatched_labels, 'row')} of the labels file."))
    by_reason = defaultdict(list)
    for item in data.left_out:
        by_reason[item.reason.rstrip(".")].append(shorten(item.column, 40))
    if by_reason:
        told = [
            f"{listing(names, 12)} ({'in each case, ' * (len(names) > 1)}{reason})"
            for reason, names in by_reason.items()
        ]
        more = f"; and others, for {counted(len(told) - 12, 'more reason')}" if len(told) > 12 else ""
        facts.append(("Columns left out", f"{'; '.join(told[:12])}{more}."))
    return facts


def _some(names: list[str]) -> str:
    """As many as fill about three lines."""
    return listing(names, max(240 * len(names[:30]) // sum(len(name) + 2 for name in names[:30]), 3))


def _balance(context: Context) -> str | None:
    """One part that has only its two classes' counts to show needs no table."""
    result, parts = context.result, list(context.result.method.parts.values())
    if result.task != "binary" or len(parts) != 1 or parts[0].groups or parts[0].weight or parts[0].first:
        return None
    counts, total = parts[0].classes or {}, max(parts[0].rows, 1)
    return listing(f"{count:,} {quote(label, 48)} ({share_text(count / total)})" for label, count in counts.items())


def _parts(context: Context) -> Blocks:
    result, parts = context.result, context.result.method.parts
    if result.task == "clustering" or not parts:
        return
    each = list(parts.values())
    rows = [[Cell(f"All {context.noun}", tone="strong"), *(count_cell(part.rows) for part in each)]]
    if any(part.groups for part in each):
        rows.append([Cell("Groups"), *(count_cell(part.groups) for part in each)])
    if any(part.weight for part in each):
        rows.append([Cell(f"Total {context.weight_name}"), *(count_cell(part.weight) for part in each)])
    if any(part.first for part in each):
        rows.append([Cell("From"), *(Cell(part.first or "") for part in each)])
        rows.append([Cell("To"), *(Cell(part.last or "") for part in each)])
    if any(part.target_mean is not None for part in each):
        mean = "Weighted mean" if any(part.weight for part in each) else "Mean"
        rows.append([Cell(f"{mean} of {result.data.target}"), *(value_cell(part.target_mean, PLAIN) for part in each)])
    for label in result.data.classes or []:
        counts = [((part.classes or {}).get(label, 0), max(part.rows, 1)) for part in each]
        cells = [Cell(f"{count:,} ({share_text(count / total)})", count) for count, total in counts]
        rows.append([Cell(f"Class {quote(label, 80)}"), *cells])
        if any(part.class_weights for part in each):
            shares = [(part.class_weights or {}).get(label, 0) / part.weight if part.weight else None for part in each]
            rows.append([Cell(f"Its share of the {context.weight_name}"), *map(share_cell, shares)])
    named = {name: f" ({shorten(listing(own, 3), 24)})" for name, own in result.data.samples.items() if own != [name]}
    columns = [Column("Count"), *numeric(*(PART_NAMES[name] + named.get(name, "") for name in parts), width=20)]
    yield Table(
        "Class balance in each part" if result.data.classes else "The parts of the data", columns, rows, most=12
    )


def _inputs(context: Context) -> Blocks:
    data = context.result.data
    gaps = sorted(((name, c) for name, c in data.columns.items() if c.missing), key=lambda item: -item[1].missing)
    if not gaps:
        if data.columns:
            yield Text("No input has missing values.", "note")
        return
    total = max(data.rows or data.rows_read, gaps[0][1].missing)
    rows = [
        [
            Cell(name),
            Cell(c.kind),
            count_cell(c.missing),
            share_cell(c.missing / total if c.missing_weight is None else c.missing_weight),
        ]
        for name, c in gaps
    ]
    columns = [
        Column("Input"),
        Column("Kind", 20),
        *numeric("Missing", "Weighted share" if data.total_weight else "Share", width=20),
    ]
    yield Table("Inputs with missing values", columns, rows, most=8)


def record_tables(title: str, records: Records) -> Blocks:
    """A wide table as several, each of which begins with the row's number."""
    texts = [*records.columns, *(value for row in records.rows for value in row if isinstance(value, str))]
    abreast = _COLUMNS_ABREAST // (2 if max(map(len, texts)) > 40 else 1)
    for start in range(1, len(records.columns), abreast):
        shown = [0, *range(start, min(start + abreast, len(records.columns)))]
        columns = [
            Column(records.columns[at], 0 if at else 9, all(not isinstance(row[at], str) for row in records.rows))
            for at in shown
        ]
        rows = [[_record_cell(row[at]) for at in shown] for row in records.rows]
        yield Table(title if start == 1 else f"{title}, continued", columns, rows, most=len(rows))


def _record_cell(value: str | float | None) -> Cell:
    if isinstance(value, str):
        return Cell(shorten(value, 80))
    return Cell("") if value is None else Cell(f"{value:,.8g}".replace("-", "−"), value)
