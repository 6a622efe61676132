"""The fixed vocabulary of specs and results."""

from typing import Literal

Task = Literal["binary", "multiclass", "regression", "clustering"]
ColumnKind = Literal["number", "category", "date", "text"]
Better = Literal["higher", "lower", "zero", "one", "neither"]  # zero, one: the nearer, the better
Severity = Literal["info", "warning", "critical"]
Verdict = Literal["pass", "fail", "none"]
Light = Literal["red", "amber", "green", "grey"]

BASELINE = "baseline"
MISSING = "(missing)"
POOLED = "(small slices together)"
CROSSED = " & "
