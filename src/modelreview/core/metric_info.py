"""What a reader must know of a metric: its names, its direction and its range."""

import re
from dataclasses import dataclass

from modelreview.core.names import Better


@dataclass(frozen=True, kw_only=True)
class MetricInfo:
    label: str  # such as "ROC AUC"
    plain: str  # what it is to a lay reader, such as "Ranking quality"
    description: str  # one plain sentence
    better: Better
    lowest: float | None = None
    highest: float | None = None
    percent: bool = False  # reads best as a percentage
    custom: bool = False

    @property
    def phrase(self) -> str:
        """The label in mid-sentence: "recall" and "macro recall", but "ROC AUC" and "Brier score"."""
        averaged = re.fullmatch(r"(.+) \((.+)\)", self.label)
        label, before = (averaged[1], f"{averaged[2]} ") if averaged else (self.label, "")
        return before + lower_first(label)


def lower_first(label: str) -> str:
    first = label.partition(" ")[0]
    proper = first.startswith(("Brier", "Cohen", "Matthews", "Davies", "Calinski", "Kolmogorov"))
    return label[:1].lower() + label[1:] if first.isalpha() and first.istitle() and not proper else label
