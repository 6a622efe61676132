"""What every kind of gate declares: its keys and the rules between them, its limits, and its words."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from math import inf
from typing import ClassVar

from modelreview.core.errors import Key, Problem
from modelreview.core.metric_info import MetricInfo
from modelreview.core.names import CROSSED
from modelreview.core.wording import stated_text, value_text
from modelreview.spec.base import Keys, Number, Text

Columns = Text | list[Text]


@dataclass(frozen=True)
class Limits:
    """What is observed must lie between these, ends included."""

    low: float = -inf
    high: float = inf


class GateKeys(Keys):
    marks: ClassVar[tuple[str, ...]]  # a mapping with one of these keys is of this kind
    evidence: ClassVar[str]  # the anchor, in the report, of the figures that it is about

    @property
    @abstractmethod
    def limits(self) -> Limits: ...

    @abstractmethod
    def requirement(self, info: MetricInfo) -> str:
        """Such as "Recall is at least 60% in each region"."""

    def observation(self, value: float, info: MetricInfo, decimals: int) -> str:
        return value_text(value, info, decimals)

    def problems(self, key: Key, info: MetricInfo) -> Iterator[Problem]:
        yield from ()

    def warning_limits(self, info: MetricInfo) -> Limits:
        return Limits()

    @property
    def caution(self) -> int:
        """What must be within the limits: 1 the whole interval, 0 the figure, -1 any part of the interval."""
        return 0

    @property
    def slice_columns(self) -> list[str]:
        return []

    @property
    def slicing(self) -> str:
        """The name, in the result, of the slices that it is about; empty if there are none."""
        return CROSSED.join(self.slice_columns)

    @property
    def rival(self) -> str | None:
        """The model that the selected one is compared with."""
        return None

    @property
    def topic(self) -> tuple[object, ...]:
        """Equal for gates that differ only in how strict they are."""
        return self.marks, getattr(self, "metric", None), self.slicing, self.rival

    def implies(self, other: "GateKeys") -> bool:
        """Whether this asks all that the other does."""
        own, theirs = self.limits, other.limits
        strict = own.low >= theirs.low and own.high <= theirs.high and self.caution >= other.caution
        return self.topic == other.topic and strict


class MetricGate(GateKeys):
    metric: Text
    """The metric that is tested."""

    def unreachable(self, key: Key, distance: float, info: MetricInfo) -> Iterator[Problem]:
        """For a limit on the distance between two figures."""
        if distance < 0:
            yield Problem("this is a distance, so it cannot be below 0. Remove the minus sign.", key)
        elif info.lowest is not None and info.highest is not None and distance >= info.highest - info.lowest:
            yield cannot_fail(key, distance, info)


class GradedGate(MetricGate):
    """One with a warning limit, and a say in what chance may excuse."""

    warn: Number | None = None
    """A stricter limit. Between the two, the gate passes and the light is amber."""
    confident: bool = False
    """The whole 95% interval must be within the limit."""
    beyond_chance: bool = False
    """Fail only if the whole 95% interval is past the limit."""

    @property
    def caution(self) -> int:
        return self.confident - self.beyond_chance

    @property
    def allowance(self) -> str:
        return ", with 95% confidence" * self.confident + ", allowing for chance" * self.beyond_chance

    def warning_limits(self, info: MetricInfo) -> Limits:
        return Limits() if self.warn is None else Limits(high=self.warn)

    def problems(self, key: Key, info: MetricInfo) -> Iterator[Problem]:
        if self.confident and self.beyond_chance:
            yield Problem("'confident', 'beyond_chance' exclude each other. Keep one of them.", (*key, "beyond_chance"))
        yield from idle_warning(key, self.warn, self.limits)


def listed(columns: Columns | None) -> list[str]:
    return [columns] if isinstance(columns, str) else columns or []


def idle_warning(key: Key, warn: float | None, limits: Limits) -> Iterator[Problem]:
    if warn is not None and not limits.low < warn < limits.high:
        side, limit = ("above", limits.low) if warn <= limits.low else ("below", limits.high)
        yield Problem(f"the gate would fail before it warned. Make this {side} {limit:g}.", (*key, "warn"))


def cannot_fail(key: Key, limit: float, info: MetricInfo) -> Problem:
    ends = [f"{words} {end:g}" for words, end in (("least", info.lowest), ("most", info.highest)) if end is not None]
    fraction = info.highest == 1 and 1 < limit <= 100
    way_out = f"For {limit:g}%, write {stated_text(limit / 100)}." if fraction else "Choose a limit inside that range."
    return Problem(f"this cannot fail, as {info.label} is always at {' and at '.join(ends)}. {way_out}", key)
