"""What a reader must know of a metric: its names, its direction and its range."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from modelreview.core.names import Better

_Values = TypeVar("_Values", bound=Any)  # a number, or an array of them
_IDEALS = {"zero": 0.0, "one": 1.0}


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
    in_text: str = ""  # the label in mid-sentence, where that differs: "recall" or "macro recall"
    same_as: str | None = None  # the metric for which this is another name

    @property
    def span(self) -> float | None:
        return None if self.lowest is None or self.highest is None else self.highest - self.lowest

    @property
    def ideal(self) -> float | None:
        """The best value, for a metric that can miss it on either side."""
        return _IDEALS.get(self.better)

    def compared(self, value: _Values) -> _Values:
        """What a comparison takes the difference of: the value or, if there is an ideal, the distance from that."""
        return value if self.ideal is None else abs(value - self.ideal)

    def lead(self, difference: _Values) -> _Values:
        """A comparison's difference, turned so that it is above 0 when the first model is the better one."""
        return difference * {"higher": 1, "neither": 0}.get(self.better, -1)

    def merit(self, value: _Values) -> _Values:
        """The value turned so that larger is better."""
        return self.lead(self.compared(value))

    @property
    def better_when(self) -> str:
        if self.ideal is not None:
            return f"nearer to {self.ideal:g}"
        return "neither higher nor lower" if self.better == "neither" else self.better

    @property
    def direction(self) -> str:
        return f"{self.better_when} is better"

    @property
    def phrase(self) -> str:
        return self.in_text or self.label


def once_each(names: Iterable[str], metrics: Mapping[str, MetricInfo]) -> list[str]:
    """The names, keeping only the first of those that stand for one figure."""
    first: dict[str, str] = {}
    for name in names:
        first.setdefault((name in metrics and metrics[name].same_as) or name, name)
    return list(first.values())
