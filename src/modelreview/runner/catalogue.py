"""What a spec can name, as tables whose first row is the header."""

from collections.abc import Sequence

from modelreview.analysis.checks import CHECKS
from modelreview.families.table import FAMILIES
from modelreview.metrics.table import METRICS
from modelreview.runner.init import examples
from modelreview.spec.loader import read_document


def catalogue(what: str) -> list[Sequence[str]]:
    if what == "models":
        return [
            ("Type", "Tasks", "What it is"),
            *((f.name, ", ".join(f.tasks), f.description) for f in FAMILIES.values()),
        ]
    if what == "metrics":
        rows = [(m.name, ", ".join(sorted(m.tasks)), m.better_when, m.description) for m in METRICS.values()]
        return [("Metric", "Tasks", "Better", "What it is"), *rows]
    if what == "checks":
        return [
            ("Code", "Severity", "How it is detected"),
            *((c.code, c.severity, c.detection) for c in CHECKS.values()),
        ]
    trees = {name: read_document(path).tree for name, path in examples().items()}
    return [("Example", "Task", "Title"), *((name, tree["task"], tree["title"]) for name, tree in trees.items())]
