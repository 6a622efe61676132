"""The built-in metrics of a task, each once."""

from modelreview.metrics.table import METRICS


def metrics_for(task):
    return [m.on(task) for m in METRICS.values() if task in m.tasks and m.needs != "groups" and not m.same_as]
