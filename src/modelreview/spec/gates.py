"""The kinds of gate: each one's keys, the rules between them, and its words. A mapping's keys say which kind it is."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Union, get_args

from pydantic import Discriminator, Tag

from modelreview.core.errors import Key, Problem, quoted
from modelreview.core.metric_info import MetricInfo
from modelreview.core.names import BASELINE, CROSSED
from modelreview.core.wording import difference_text, stated_difference_text, stated_text, value_text
from modelreview.spec.base import Keys, Number, Text

Columns = Text | list[Text]


class _Gate(Keys):
    marks: ClassVar[tuple[str, ...]]  # a mapping with one of these keys is of this kind
    evidence: ClassVar[str]  # the anchor, in the report, of the figures that it is about

    @classmethod
    def misplaced(cls, name: str) -> str | None:
        takers = [kind for kind in KINDS if name in kind.model_fields]
        if any(name in kind.marks for kind in takers):
            return f"{quoted([cls.marks[0], name])} exclude each other. Keep one of them, or write two gates."
        marks = " or ".join(f"'{mark}'" for kind in takers for mark in kind.marks)
        return f"this would have no effect, as it goes with {marks}. Remove it." if takers else None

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
    def limits(self) -> list[float]:
        """The numbers that what is observed is set against."""
        return []

    def problems(self, key: Key) -> Iterator[Problem]:
        yield from ()

    @abstractmethod
    def requirement(self, info: MetricInfo) -> str:
        """Such as "Recall is at least 60% in each region"."""

    def observation(self, value: float, info: MetricInfo, decimals: int) -> str:
        return value_text(value, info, decimals)


class _MetricGate(_Gate):
    metric: Text
    """The metric that is tested."""


def _listed(columns: Columns | None) -> list[str]:
    return [columns] if isinstance(columns, str) else columns or []


class LimitGate(_MetricGate):
    """The figure lies within limits."""

    marks = ("min", "max")
    evidence = "figures"
    min: Number | None = None
    """The lowest value that passes."""
    max: Number | None = None
    """The highest value that passes."""
    confident: bool = False
    """The whole interval must clear `min` or `max`."""
    each: Columns | None = None
    """`min` or `max` must hold in every slice of this column."""

    @property
    def slice_columns(self) -> list[str]:
        return _listed(self.each)

    @property
    def limits(self) -> list[float]:
        return [limit for limit in (self.min, self.max) if limit is not None]

    def problems(self, key: Key) -> Iterator[Problem]:
        if not self.limits:
            marks = [mark for kind in reversed(KINDS) if "metric" in kind.model_fields for mark in kind.marks]
            yield Problem(f"one of {quoted(marks)} is required. Add it.", key)
        elif self.limits != sorted(self.limits):
            yield Problem("no value can pass, as this is above 'max'. Swap them.", (*key, "min"))

    def requirement(self, info: MetricInfo) -> str:
        stated = (("at least", self.min), ("at most", self.max))
        bounds = " and ".join(f"{words} {stated_text(limit, info)}" for words, limit in stated if limit is not None)
        size = " in size" * (info.better == "zero")
        each = f" in each {' and '.join(self.slice_columns)}" * bool(self.each)
        return f"{info.label} is {bounds}{size}{each}{', with 95% confidence' * self.confident}"

    def observation(self, value: float, info: MetricInfo, decimals: int) -> str:
        return value_text(value, info, decimals) + " at worst" * self.confident


class BeatsGate(_MetricGate):
    """The selected model is better than another."""

    marks = ("beats",)
    evidence = "lead"
    beats: Text
    """The paired interval against this model must lie wholly on the better side of zero."""

    @property
    def rival(self) -> str:
        return self.beats

    def requirement(self, info: MetricInfo) -> str:
        return f"{info.label} beats {'the baseline' if self.beats == BASELINE else self.beats} by more than chance"

    def observation(self, value: float, info: MetricInfo, decimals: int) -> str:
        return f"{'behind' if value < 0 else 'ahead'} by {difference_text(abs(value), info, decimals)}"


class GapGate(_MetricGate):
    """The figure is alike in all slices."""

    marks = ("max_gap",)
    evidence = "slices"
    max_gap: Number
    """The widest gap that passes between the slices of `between`."""
    between: Columns
    """The column whose slices `max_gap` compares."""

    @property
    def slice_columns(self) -> list[str]:
        return _listed(self.between)

    @property
    def limits(self) -> list[float]:
        return [self.max_gap]

    def requirement(self, info: MetricInfo) -> str:
        limit = stated_difference_text(self.max_gap, info)
        return f"{info.label} differs by at most {limit} across {' and '.join(self.slice_columns)}"

    def observation(self, value: float, info: MetricInfo, decimals: int) -> str:
        return difference_text(value, info, decimals)


class DeclineGate(_MetricGate):
    """The figure has held up over time."""

    marks = ("max_decline",)
    evidence = "history"
    max_decline: Number
    """The most that the figure may have worsened since an earlier run."""
    since: Literal["first", "last_pass"] = "last_pass"
    """The run that `max_decline` compares with."""

    @property
    def limits(self) -> list[float]:
        return [self.max_decline]

    def requirement(self, info: MetricInfo) -> str:
        since = "the first review" if self.since == "first" else "the last passing review"
        return f"{info.label} is at most {stated_difference_text(self.max_decline, info)} worse than in {since}"

    def observation(self, value: float, info: MetricInfo, decimals: int) -> str:
        moved = difference_text(abs(value), info, decimals)
        return "no change" if value == 0 else f"{'worse' if value > 0 else 'better'} by {moved}"


class DriftGate(_Gate):
    """The inputs and the score are as they were."""

    marks = ("drift",)
    evidence = "drift"
    metric: ClassVar[None] = None
    drift: Literal["psi"]
    """The measure of drift, which is tested for every feature and score."""
    max: Number
    """The highest value that passes."""

    @property
    def limits(self) -> list[float]:
        return [self.max]

    def requirement(self, info: MetricInfo) -> str:
        return f"No input or score has drifted beyond a stability index of {stated_text(self.max)}"


# The first kind that has a mark in a mapping reads it.
Gate = DriftGate | DeclineGate | GapGate | BeatsGate | LimitGate
KINDS: tuple[type[Gate], ...] = get_args(Gate)


def _kind(gate: Any) -> str:
    if not isinstance(gate, dict):
        return type(gate).__name__ if isinstance(gate, _Gate) else LimitGate.__name__
    return next((kind for kind in KINDS if any(gate.get(mark) is not None for mark in kind.marks)), LimitGate).__name__


if TYPE_CHECKING:
    StatedGate = Gate
else:
    StatedGate = Annotated[Union[*(Annotated[kind, Tag(kind.__name__)] for kind in KINDS)], Discriminator(_kind)]
