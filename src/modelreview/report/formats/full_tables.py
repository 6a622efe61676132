"""What only the workbook has room for: every figure of every model, and the values behind the charts."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from modelreview.core.estimate import Estimate
from modelreview.report.content.context import PART_NAMES, Context
from modelreview.report.content.sections.method import settings
from modelreview.result.base import Record

Value = str | float | None
_FIGURE = ("Value", "Low", "High", "Standard error", "Method", "Reason")


class Sheet(NamedTuple):
    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[Value]]


def full_tables(context: Context) -> Iterator[Sheet]:
    return (sheet for sheet in (*_of_models(context), *_of_selected(context), *_of_review(context)) if sheet.rows)


def _in_full(figure: Estimate) -> tuple[Value, ...]:
    return figure.value, figure.low, figure.high, figure.se, figure.method, figure.reason


def _of_records(title: str, records: Sequence[Record]) -> Sheet:
    fields = list(type(records[0]).model_fields) if records else []
    rows = [[getattr(record, field) for field in fields] for record in records]
    return Sheet(title, [field.replace("_", " ").capitalize() for field in fields], rows)


def _of_models(context: Context) -> Iterator[Sheet]:
    models = context.result.models.items()
    yield Sheet(
        "All figures",
        ("Model", "Part", "Metric", *_FIGURE),
        [
            (name, part, metric, *_in_full(figure))
            for name, model in models
            for part in PART_NAMES
            for metric, figure in context.figures(model, part).items()
        ],
    )
    yield Sheet(
        "Folds",
        ("Model", "Metric", "Fold", "Value"),
        [
            (name, metric, fold, value)
            for name, model in models
            for metric, score in model.cv.items()
            for fold, value in [("pooled", score.pooled), *((str(at), v) for at, v in enumerate(score.folds, start=1))]
        ],
    )
    yield Sheet(
        "All slices, periods and classes",
        ("Model", "Divided by", "Slice", "Rows", "Metric", *_FIGURE),
        [
            (name, column, label, part.rows, metric, *_in_full(figure))
            for name, model in models
            for column, parts in (*model.slices.items(), ("(period)", model.periods), ("(class)", model.classes))
            for label, part in parts.items()
            for metric, figure in part.metrics.items()
        ],
    )
    yield Sheet(
        "Candidates",
        ("Model", "Settings", context.info.label, "In training", "Step", "Stopped after (folds)", "Error"),
        [
            (
                name,
                settings(each.params, len(each.params)),
                each.value,
                each.train,
                each.step,
                each.stopped_after,
                each.error,
            )
            for name, model in models
            for each in model.candidates
        ],
    )


def _of_selected(context: Context) -> Iterator[Sheet]:
    model, charts = context.model, context.charts
    if confusion := model.confusion:
        rows: list[Sequence[Value]] = [(a, *row) for a, row in zip(confusion.labels, confusion.counts, strict=True)]
        yield Sheet("Confusion counts", ("Actual class", *confusion.labels), rows)
    if charts.calibration:
        bins = [(each.rows, each.predicted, *_in_full(each.observed)) for each in charts.calibration.bins]
        yield Sheet("Calibration", ("Rows", "Predicted", "Observed", *_FIGURE[1:]), bins)
    yield _of_records("Importance", model.drivers.columns if model.drivers else [])
    yield _of_records("Learning curve", model.learning_curve)
    yield _of_records("Elbow", model.elbow)


def _of_review(context: Context) -> Iterator[Sheet]:
    result = context.result
    yield _of_records("All comparisons", result.comparisons)
    yield _of_records("Columns left out", result.data.left_out)
    inputs = [(name, each.kind, each.missing, each.categories) for name, each in result.data.columns.items()]
    yield Sheet("Inputs", ("Input", "Kind", "Missing", "Categories"), inputs)
    found = [(f.code, f.severity, ", ".join(f.columns), f.headline, f.message, f.waived) for f in result.findings]
    yield Sheet("Findings", ("Code", "Severity", "Columns", "Headline", "Evidence", "Waived because"), found)
