"""The fixed vocabulary of specs and results."""

from typing import Literal

Task = Literal["binary", "multiclass", "regression", "clustering"]
Part = Literal["train", "cv", "validation", "test"]
ColumnKind = Literal["number", "category", "date"]
Better = Literal["higher", "lower", "zero"]
Severity = Literal["info", "warning", "critical"]
Verdict = Literal["pass", "fail", "none"]
Format = Literal["html", "pdf", "md", "xlsx", "junit", "json"]
FindingCode = Literal[
    "overfit",
    "no-better-than-baseline",
    "target-leak",
    "duplicate-leak",
    "group-leak",
    "time-leak",
    "imbalance",
    "small-test",
    "grid-edge",
    "fit-failed",
    "unseen-category",
    "miscalibrated",
    "score-inverted",
    "residual-pattern",
    "weak-slice",
    "drift",
]
Section = Literal[
    "purpose",
    "data",
    "method",
    "models",
    "tuning",
    "classification",
    "regression",
    "clustering",
    "slices",
    "drivers",
    "over_time",
    "checks",
    "record",
]

BASELINE = "baseline"
MISSING = "(missing)"
CROSSED = " & "
