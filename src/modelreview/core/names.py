"""The fixed vocabulary of specs and results."""

from typing import Literal

Task = Literal["binary", "multiclass", "regression", "clustering"]
Part = Literal["train", "cv", "validation", "test"]
ColumnKind = Literal["number", "category", "date"]
Better = Literal["higher", "lower", "zero"]
Severity = Literal["info", "warning", "critical"]
Verdict = Literal["pass", "fail", "none"]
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

BASELINE = "baseline"
MISSING = "(missing)"
CROSSED = " & "
