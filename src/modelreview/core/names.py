"""The fixed vocabulary of specs and results."""

from typing import Literal

Task = Literal["binary", "multiclass", "regression", "clustering"]
ColumnKind = Literal["number", "category", "date"]
Better = Literal["higher", "lower", "zero"]
Severity = Literal["info", "warning", "critical"]
Verdict = Literal["pass", "fail", "none"]
BASELINE = "baseline"
MISSING = "(missing)"
CROSSED = " & "
