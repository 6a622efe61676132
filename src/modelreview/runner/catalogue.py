"""What a spec can name, as tables whose first row is the header."""

from collections.abc import Callable, Sequence

from modelreview.analysis.checks import CHECKS
from modelreview.families.table import FAMILIES
from modelreview.metrics.table import METRICS
from modelreview.runner.init import examples
from modelreview.spec.loader import read_document

Table = list[Sequence[str]]
_BETTER = {"higher": "higher", "lower": "lower", "zero": "nearer 0"}


def _models() -> Table:

    rows = [(name, ", ".join(family.tasks), family.description) for name, family in FAMILIES.items()]
    return [("Type", "Tasks", "What it is"), *rows]


def _metrics() -> Table:

    rows = [
        (name, ", ".join(sorted(metric.tasks)), _BETTER[metric.better], metric.description)
        for name, metric in METRICS.items()
    ]
    return [("Metric", "Tasks", "Better", "What it is"), *rows]


def _checks() -> Table:

    rows = [(code, check.severity, check.detection) for code, check in CHECKS.items()]
    return [("Code", "Severity", "How it is detected"), *rows]


def _examples() -> Table:

    trees = {name: read_document(path).tree for name, path in examples().items()}
    return [
        ("Example", "Task", "Title"),
        *((name, tree["task"], tree.get("title", "")) for name, tree in trees.items()),
    ]


CATALOGUES: dict[str, Callable[[], Table]] = {
    "models": _models,
    "metrics": _metrics,
    "checks": _checks,
    "examples": _examples,
}
